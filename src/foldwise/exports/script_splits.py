"""The script's folds, drawn by the same splitters as the run's."""

from __future__ import annotations

from foldwise.engine.call import Call, build
from foldwise.engine.posing.problem import Problem
from foldwise.engine.posing.splits import Validation
from foldwise.exports.script_rows import column, in_sorted_order, strata
from foldwise.exports.source import Source


def draw_folds(source: Source, problem: Problem) -> list[str]:
    """Return the statements that set `cv`: a splitter if that is enough, or else its folds."""
    validation, time = problem.validation, problem.split.time
    if is_plain(problem, validation):
        return [source.assign("cv", validation.splitters[0])]
    lines = [
        source.assign("splitters", list(validation.splitters)),
        f"cv = [fold for each in splitters for fold in each.{_split(problem)}]",
    ]
    if time and _times_repeat(problem):
        lines += [
            "# A fold learns only from times before the first that it scores.",
            f"times = {column('train', time)}.to_numpy()",
            "cv = [(fit[times[fit] < times[held[0]]], held) for fit, held in cv]",
        ]
    if _drops_folds(problem, validation):
        can_learn = "y_train.iloc[fit].nunique() > 1" if len(problem.target.labels) else "len(fit)"
        lines.append(f"cv = [(fit, held) for fit, held in cv if {can_learn}]")
    return lines


def each_fold(problem: Problem) -> str:
    """Return an expression that yields each fold's positions to fit on and to score."""
    return f"cv.{_split(problem)}" if is_plain(problem, problem.validation) else "cv"


def groups(problem: Problem) -> str | None:
    """Return the expression for the training rows' groups, if they have any."""
    return problem.split.group and column("train", problem.split.group)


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
    return not (_times_repeat(problem) or _drops_folds(problem, validation))


def _split(problem: Problem) -> str:
    arguments = ("X_train", strata(problem, "y_train"), groups(problem))
    return f"split({', '.join(filter(None, arguments))})"


def _times_repeat(problem: Problem) -> bool:
    time = problem.split.time
    return time is not None and not problem.table.frame[time].iloc[problem.train].is_unique


def _drops_folds(problem: Problem, validation: Validation) -> bool:
    rows, every = validation.folds[0].rows, problem.splitter.groups
    own = None if every is None else every[rows]
    drawn = sum(build(splitter).get_n_splits(rows, None, own) for splitter in validation.splitters)
    return bool(drawn > len(validation.folds))
