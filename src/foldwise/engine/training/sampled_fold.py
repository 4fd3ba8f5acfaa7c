"""A small copy of one fold, which gives a provisional score long before a slow run's folds do."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from foldwise.datasets.table import Table
from foldwise.engine.models.catalogue import MODELS, default_model
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Fold, TrainTestSplit, Validation
from foldwise.engine.result import Split
from foldwise.engine.search.space import grid_points
from foldwise.engine.spec import Range
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.training.plan import plan_search
from foldwise.engine.units import Candidate

FEWEST_ROWS = 2000
SLOW_SECONDS = 0.5
SLOW_ROWS = 100_000
"""A run is slow if a fit is expected to take that long, or if its table has this many rows."""
_SAMPLE_SECONDS = 0.5
_ROWS = (20_000, 10_000, 5000, 2500, 1000, 500)
_FEWEST_AT_FULL_EFFORT = 5000
_SCORED = 10_000
_SCORED_SLOWLY = 1000
_POOLED_EVERY = 5


@dataclass(frozen=True, eq=False)
class SampledFold:
    problem: Problem
    """It has one fold, and its table holds only that fold's sampled rows."""
    candidate: Candidate
    baseline: float | None
    """The score on the same rows of the best baseline, which knows the fold's unsampled rows."""
    train_rows: int
    """The number of training rows in the run itself."""


def sampled_fold(problem: Problem) -> SampledFold | None:
    """Return a sample of both sides of a fold, or None if no sample would be much quicker."""
    if len(problem.train) < FEWEST_ROWS:
        return None
    typical = _typical_candidate(problem)
    seconds = fit_cost(problem, typical).seconds
    if seconds < SLOW_SECONDS and len(problem.table.frame) < SLOW_ROWS:
        return None
    for candidate in _cheaper(problem, typical):
        if (cost := fit_cost(problem, candidate).seconds) <= min(_SAMPLE_SECONDS, seconds / 2):
            break
    if cost > seconds / 2:
        return None
    from foldwise.engine.scoring.baselines import best_baseline  # A quick run does without it.

    known, valid = _sides(problem)
    fitted = known[np.isin(known, problem.sample(known, candidate.rows))]  # in order of time
    most = _SCORED_SLOWLY if MODELS[candidate.model].slow_predictions else _SCORED
    random = np.random.default_rng(problem.spec.seed)
    size = min(most, 4 * len(fitted), len(valid))
    scored = valid[np.sort(random.choice(len(valid), size, replace=False))]
    # A baseline has no use for groups except within time, and finding them takes a while.
    split = problem.split if problem.split.time else Split()
    naive = best_baseline(replace(problem, split=split, validation=_one_fold(known, scored)))[1]
    return SampledFold(
        _with_only(problem, fitted, scored),
        replace(candidate, rows=None),
        naive.metrics[problem.metric],
        len(problem.train),
    )


def _typical_candidate(problem: Problem) -> Candidate:
    """Return the middle of the search's space, or for auto the task's default model."""
    if problem.model not in MODELS:
        return Candidate(default_model(problem.task))
    search = plan_search(problem)
    listed = {
        name: grid_points(replace(values, points=3)) if isinstance(values, Range) else values
        for name, values in search.space.items()
    }
    return search.candidate(search.first or {n: own[len(own) // 2] for n, own in listed.items()})


def _cheaper(problem: Problem, candidate: Candidate) -> Iterator[Candidate]:
    """Yield the candidate on ever fewer rows, and with few trees once the rows become few."""
    model = MODELS[candidate.model]
    params, least = model.defaults(problem.task) | candidate.params, {}
    if model.effort and isinstance(own := params[model.effort.parameter], int):
        least = {model.effort.parameter: min(own, model.effort.least)}
    sizes = [rows for rows in _ROWS if 2 * rows <= len(problem.train)]
    yield from (replace(candidate, rows=rows) for rows in sizes if rows >= _FEWEST_AT_FULL_EFFORT)
    yield from (Candidate(candidate.model, candidate.params | least, rows) for rows in sizes)


def _sides(problem: Problem) -> tuple[Array, Array]:
    """Return the training and validation rows of the last fold, which in time is the largest."""
    if not problem.validation.pooled:
        return problem.folds[-1].train, problem.folds[-1].valid
    valid = np.concatenate([fold.valid for fold in problem.folds[::_POOLED_EVERY]])
    return problem.train[~np.isin(problem.train, valid)], valid


def _one_fold(fitted: Array, scored: Array) -> Validation:
    return Validation(folds=(Fold.of(fitted, scored),), splitters=(), words="a sample")


def _with_only(problem: Problem, fitted: Array, scored: Array) -> Problem:
    """Return the problem on a table of just these rows, which is cheap to send to a process."""
    rows, table, split = np.append(fitted, scored), problem.table, problem.split
    wanted = {*problem.features, *problem.spec.target, split.group, split.time}
    columns = {name: column for name, column in table.columns.items() if name in wanted}
    frame = pd.DataFrame({name: _taken(table.frame[name], rows) for name in columns})
    places = np.arange(len(rows))
    return replace(
        problem,
        table=Table(name=table.name, frame=frame, columns=columns),
        spec=replace(problem.spec, nested=False, self_train=False),
        target=replace(problem.target, y=problem.y[rows]),
        weight=None if problem.weight is None else problem.weight[rows],
        own_rows=len(rows),
        fittable=None,
        unlabelled=None,
        split=replace(split, copies=False),
        division=TrainTestSplit(train=places, test=places[:0]),
        validation=_one_fold(*np.split(places, [len(fitted)])),
        inner_folds={},
    )


def _taken(column: pd.Series, rows: Array) -> pd.Series:
    taken = column.iloc[rows].reset_index(drop=True)
    is_category = isinstance(taken.dtype, pd.CategoricalDtype)
    return taken.cat.remove_unused_categories() if is_category else taken
