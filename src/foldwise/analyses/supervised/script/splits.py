"""The script's folds, drawn by the same splitters as the run's."""

from __future__ import annotations

import numpy as np

from foldwise.analyses.supervised.script.groups import groups_of, times_of
from foldwise.analyses.supervised.script.rows import in_sorted_order, strata
from foldwise.codegen.call import Call, build
from foldwise.codegen.source import Source
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Validation, draws_groups_as_rows


def draw_folds(source: Source, problem: Problem) -> list[str]:
    """Return the statements that set `cv`: a splitter if that is enough, or else its folds."""
    validation, by = problem.validation, groups(problem)
    if is_plain(problem, validation):
        return [source.assign("cv", validation.splitters[0])]
    lines = [source.assign("splitters", list(validation.splitters)), *_draws(source, problem)]
    if _times_repeat(problem):
        lines += [
            "# A fold learns only from times before the first that it scores.",
            f"times = {times_of(problem, 'train')}.to_numpy()",
            "cv = [(fit[times[fit] < times[held[0]]], held) for fit, held in cv]",
        ]
    if problem.split.time and by:
        isin = source.name("numpy:isin")
        lines += [
            "# A fold learns nothing of the groups that it scores.",
            f"groups = pd.factorize({by})[0]",
            f"cv = [(fit[~{isin}(groups[fit], groups[held])], held) for fit, held in cv]",
        ]
    fit = "fit[fittable[fit]]" if problem.spec.fit_where else "fit"
    if _drops_folds(problem, validation):
        classes = len(problem.target.labels)
        can_learn = f"y_train.iloc[{fit}].nunique() > 1" if classes else f"len({fit})"
        lines.append(f"cv = [(fit, held) for fit, held in cv if {can_learn}]")
    if problem.spec.fit_where:
        lines += ["whole_folds = cv", f"cv = [({fit}, held) for fit, held in whole_folds]"]
    return lines


def _draws(source: Source, problem: Problem) -> list[str]:
    validation, by = problem.validation, groups(problem)
    if _scores_some_groups(problem, validation):
        both = source.name("numpy:intersect1d")
        return [
            "# Each fold scores some of the groups in one period.",
            f"draws = zip(splitters[0].split(X_train), splitters[1].split(X_train, groups={by}))",
            f"cv = [(fit, {both}(period, some)) for (fit, period), (_, some) in draws]",
            "cv = [(fit, held) for fit, held in cv if len(held)]",
        ]
    if by and draws_groups_as_rows(validation):
        positions = source.name("numpy:flatnonzero")
        return [
            "# There are many groups, so each is drawn as one row of its rarest class.",
            f"groups = {by}",
            'rarest = y_train.groupby(y_train).transform("size").groupby(groups).min()',
            "draws = (some for each in splitters for _, some in each.split(rarest, rarest))",
            "masks = (groups.isin(rarest.index[some]) for some in draws)",
            f"cv = [({positions}(~held), {positions}(held)) for held in masks]",
        ]
    return [f"cv = [fold for each in splitters for fold in each.{_split(problem)}]"]


def untrimmed_folds(problem: Problem) -> str:
    """Return the variable that holds the folds as they are before --fit-where trims them."""
    return "whole_folds" if problem.spec.fit_where else "cv"


def each_fold(problem: Problem) -> str:
    """Return an expression that yields each fold's positions to fit on and to score."""
    return f"cv.{_split(problem)}" if is_plain(problem, problem.validation) else "cv"


def groups(problem: Problem) -> str | None:
    """Return the expression for the training rows' groups, if they have any."""
    return groups_of(problem, "train")


def inner_splitter(problem: Problem) -> Call | None:
    """Return the one splitter that draws the folds inside every fold, if there is one."""
    inner = [problem.inner(fold) for fold in range(len(problem.folds))]
    alike = all(each.splitters == inner[0].splitters for each in inner)
    plain = all(is_plain(problem, each) and not each.pooled for each in inner)
    return inner[0].splitters[0] if alike and plain else None


def is_plain(problem: Problem, validation: Validation) -> bool:
    """Return whether the folds are just what one splitter draws from the labels."""
    if len(validation.splitters) > 1 or not in_sorted_order(problem):
        return False
    if problem.spec.fit_where:
        return False
    if groups(problem) and (problem.split.time or draws_groups_as_rows(validation)):
        return False
    return not (_times_repeat(problem) or _drops_folds(problem, validation))


def _split(problem: Problem) -> str:
    by = None if problem.split.time else groups(problem)
    arguments = ("X_train", strata(problem, "y_train"), by)
    return f"split({', '.join(filter(None, arguments))})"


def _times_repeat(problem: Problem) -> bool:
    times = problem.splitter.times
    return times is not None and not np.diff(times[problem.train]).all()


def _scores_some_groups(problem: Problem, validation: Validation) -> bool:
    return bool(problem.split.time) and len(validation.splitters) > 1


def _drops_folds(problem: Problem, validation: Validation) -> bool:
    rows, every = validation.folds[0].rows, problem.splitter.groups
    own = None if every is None else every[rows]
    splitters = validation.splitters[:1] if problem.split.time else validation.splitters
    drawn = sum(build(splitter).get_n_splits(rows, None, own) for splitter in splitters)
    return bool(drawn > len(validation.folds))
