"""Bootstrap intervals for one metric, with several models scored on the same resamples."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.scoring.scores import score_for

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

LEAST_DEFINED = 0.9
"""The share of resamples in which a metric must be defined for it to have an interval."""
PERIOD_MEMORIES = 3
"""A resampled block is this many times the errors' autocorrelation time."""
FEWEST_UNITS = 10
ENDS = (0.025, 0.975)
_MOST_DRAWN = 2000


def units_of(problem: Problem, rows: Predictions) -> Array:
    """Return a code for each prediction. Those of one group, period or row are drawn together."""
    groups, times = problem.splitter.groups, problem.splitter.times
    if times is not None and not problem.split.group:
        order = np.argsort(times[rows.row], kind="stable")
        if (period := block_length(rows.take(order))) > 1:
            return np.argsort(order) // period
    return rows.row if groups is None else np.asarray(groups[rows.row])


def resampled_scores(
    metric: str, models: Sequence[tuple[Problem, Predictions]], units: Array, resamples: int
) -> Array:
    """Return each model's scores, a row for each resample. All are NaN if the units are too few.

    The models must have predicted the same rows. Past `_MOST_DRAWN` rows a resample is smaller,
    and its spread is scaled down to match, so that the time stops growing.
    """
    scorers = [_scorer(metric, *model) for model in models]

    def scores(entries: Array) -> list[float | None]:
        return [scorer(entries) for scorer in scorers]

    if (count := len(np.unique(units))) < FEWEST_UNITS:
        return np.full((1, len(models)), np.nan)
    drawn = min(count, max(_MOST_DRAWN * count // len(units), 30))
    whole = np.array(scores(np.arange(len(units))), dtype=float)
    samples = draws(units, drawn, resamples, models[0][0].spec.seed)
    found = np.array([scores(entries) for entries in samples], dtype=float)
    return np.asarray(whole + (found - whole) * np.sqrt(drawn / count))


def _scorer(metric: str, problem: Problem, rows: Predictions) -> Callable[[Array], float | None]:
    """Return a function that scores the entries at some positions."""
    if not METRICS[metric].ranks_rows or rows.probability is None or problem.positive is None:
        return lambda at: score_for(problem, rows.take(at), [metric])[metric]
    # Sorting a resample's ranks is far quicker than sorting its probabilities.
    order = np.argsort(-rows.probability[:, problem.positive], kind="stable")
    ranked, ranks = rows.take(order), np.argsort(order)
    return lambda at: score_for(problem, ranked.take(np.sort(ranks[at])), [metric])[metric]


def middle(scores: Array) -> tuple[float, float] | None:
    """Return the middle 95% of resampled scores, or None if too many are undefined."""
    if np.isfinite(scores).mean() < LEAST_DEFINED:
        return None
    low, high = np.nanquantile(scores, ENDS)
    return float(low), float(high)


def draws(units: Array, drawn: int, resamples: int, seed: int) -> Iterator[Array]:
    """Yield the positions in each resample of `drawn` whole units."""
    random = np.random.default_rng(seed)
    order, sizes = np.argsort(units, kind="stable"), np.unique_counts(units).counts
    starts = np.cumsum(sizes) - sizes
    for _ in range(resamples):
        picked = random.integers(len(sizes), size=drawn)
        yield order[picked if len(sizes) == len(units) else _ranges(starts[picked], sizes[picked])]


def block_length(rows: Predictions) -> int:
    """Return the block length for the bootstrap, from the autocorrelation of the errors."""
    if rows.probability is None:
        errors = abs(rows.actual - rows.predicted)
    else:
        errors = 1 - rows.probability_of_truth().mean(axis=1)
    power = abs(np.fft.rfft(errors - errors.mean(), 2 * len(errors))) ** 2
    alike = np.fft.irfft(power)[: len(errors)]
    lags = int(np.argmax(np.append(alike, 0) <= 0))
    if lags < 2 or alike[1] < 2 * alike[0] / np.sqrt(len(errors)):
        return 1
    return int(PERIOD_MEMORIES * (1 + 2 * alike[1:lags].sum() / alike[0]))


def _ranges(starts: Array, sizes: Array) -> Array:
    """Return the ranges with these starts and sizes, end to end."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.asarray(shifts + np.arange(len(shifts)))
