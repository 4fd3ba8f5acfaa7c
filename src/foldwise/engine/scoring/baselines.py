"""The baselines: the mean, a quantile, the majority class, or by time the latest value."""

import math
from collections.abc import Iterator
from itertools import chain, combinations
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.engine.fitting.pipelines import from_probabilities, from_values, predictions_of
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import BaselineRule, Scores
from foldwise.engine.scoring.scores import summarise
from foldwise.engine.spec import Task

INSPECTED_ROWS = 50_000
"""The latest training rows in which series and lagged targets are looked for."""
_PAIRED_COLUMNS = 6
_NEARLY_ALL = 0.9


def best_baseline(problem: Problem) -> tuple[BaselineRule, Scores]:
    """Return the rule that scores best on the folds, and its scores. A tie goes to the simpler."""

    def on_folds(rule: BaselineRule) -> tuple[BaselineRule, Scores]:
        folds = enumerate(problem.folds)
        parts = [baseline(problem, rule, fold.train, fold.valid, i) for i, fold in folds]
        return rule, summarise(problem, Predictions.join(parts))

    def losses(scored: tuple[BaselineRule, Scores]) -> list[float]:
        # Every constant has the same ROC AUC, so accuracy decides between them.
        scores = ((name, scored[1].metrics.get(name)) for name in (problem.metric, "accuracy"))
        return [np.inf if s is None else METRICS[name].loss(s) for name, s in scores]

    return min(map(on_folds, _rules(problem)), key=losses)


def baseline(
    problem: Problem, rule: BaselineRule, known: Array, scored: Array, fold: int = 0
) -> Predictions:
    """Return a rule's predictions for the scored rows. Only the `known` rows' targets are read."""
    times, latest = problem.splitter.times, known
    if rule.latest and times is not None:
        latest = known[times[known] == times[known].max()]
    values = np.tile(_means(problem, latest, np.zeros(len(latest), dtype=int), 1), (len(scored), 1))
    if rule.quantile:
        # As in DummyRegressor, only the quantile of unweighted rows is interpolated.
        weight = None if problem.weight is None else problem.weight[known]
        method: Any = "linear" if weight is None else "inverted_cdf"
        values[:] = np.quantile(problem.y[known], rule.quantile, weights=weight, method=method)
    if rule.series and times is not None:
        codes = _series_codes(problem.table.frame, rule.series, np.append(known, scored))
        own, wanted = np.split(codes, [len(known)])
        last = np.full(codes.max() + 1, -1)
        np.maximum.at(last, own, times[known])
        newest = times[known] == last[own]
        found = _means(problem, known[newest], own[newest], len(last))[wanted]
        values = np.where(np.isnan(found), values, found)
    if rule.column:
        given = problem.table.frame[rule.column].to_numpy(dtype=float)[scored, None]
        values = np.where(np.isnan(given), values, given)
    if problem.task is Task.REGRESSION:
        return predictions_of(problem, scored, from_values(values), fold)
    output = from_probabilities(problem, values, problem.target.labels)
    return predictions_of(problem, scored, output, fold)


def _means(problem: Problem, rows: Array, codes: Array, size: int) -> Array:
    """Return the mean target, or the classes' shares, for each code. NaN if it has no rows."""
    y = problem.y[rows]
    weight = np.ones(len(rows)) if problem.weight is None else problem.weight[rows]
    if classes := len(problem.target.labels):
        sums = np.bincount(codes * classes + y, weight, size * classes).reshape(size, classes)
    else:
        sums = np.column_stack([np.bincount(codes, weight * c, size) for c in np.atleast_2d(y.T)])
    with np.errstate(invalid="ignore"):
        means: Array = sums / np.bincount(codes, weight, size)[:, None]
    return means


def _rules(problem: Problem) -> Iterator[BaselineRule]:
    yield BaselineRule(
        quantile=problem.quantile if METRICS[problem.metric].needs_quantile else None
    )
    if problem.splitter.times is None:
        return
    yield BaselineRule(latest=True)
    rows = problem.train[-INSPECTED_ROWS:]
    # A scored group is never among the known rows, so it has no latest value of its own.
    group = problem.split.group
    series = (group,) if group else _find_series(problem, rows, problem.splitter.times[rows])
    if series and not group:
        yield BaselineRule(latest=True, series=series)
    if problem.task is Task.REGRESSION and (column := _find_lag(problem, rows, series)):
        yield BaselineRule(latest=True, column=column)


def _find_series(problem: Problem, rows: Array, times: Array) -> tuple[str, ...]:
    """Return one or two columns that identify a series: they rarely repeat at one time."""
    frame = problem.table.frame
    if not (simultaneous := _equal_pairs(times)):
        return ()
    unused = {*problem.spec.target, problem.split.time, problem.spec.weight}
    levels = {
        name: frame[name].iloc[rows].nunique() for name in frame.columns if name not in unused
    }
    few = [
        name for name in sorted(levels, key=levels.__getitem__) if 1 < levels[name] <= len(rows) / 2
    ]
    for names in chain(combinations(few, 1), combinations(few[:_PAIRED_COLUMNS], 2)):
        codes = _series_codes(frame, names, rows)
        by_chance = simultaneous * _equal_pairs(codes) / math.comb(len(rows), 2)
        if 10 * (1 + _equal_pairs(times * len(rows) + codes)) <= by_chance:
            return names
    return ()


def _equal_pairs(codes: Array) -> int:
    counts = np.unique_counts(codes).counts
    return int(counts @ (counts - 1)) // 2


def _find_lag(problem: Problem, rows: Array, series: tuple[str, ...]) -> str | None:
    """Return a feature that holds the target of the row before, in the same series."""
    frame, y = problem.table.frame, problem.y[rows]
    before = pd.Series(y).groupby(_series_codes(frame, series, rows)).shift().to_numpy()
    changed = ~np.isnan(before) & (before != y)
    for name in problem.features if changed.any() else ():
        if problem.table.columns[name].kind is Kind.NUMERIC:
            values = frame[name].to_numpy(dtype=float)[rows[changed]]
            if np.mean(values == before[changed]) >= _NEARLY_ALL:
                return name
    return None


def _series_codes(frame: pd.DataFrame, names: tuple[str, ...], rows: Array) -> Array:
    codes = np.zeros(len(rows), dtype=int)
    for name in names:
        own, found = pd.factorize(frame[name].iloc[rows], use_na_sentinel=False)
        codes = pd.factorize(codes * len(found) + own)[0]
    return codes
