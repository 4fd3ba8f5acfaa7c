"""Bootstrap intervals on the test set's scores."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.scoring.bootstrap import ENDS, LEAST_DEFINED, block_length, draws
from foldwise.engine.scoring.scores import score_for
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

RESAMPLES = 1000
MOST_DRAWN = 5000
FEW_UNITS = 50
"""With fewer test groups or periods than this, the folds' are resampled too."""
_TINY = 1e-300

Bounds: TypeAlias = dict[str, tuple[float, float]]


@dataclass(frozen=True)
class Intervals:
    bounds: Bounds
    """The 95% interval of each metric that has one."""
    resamples: int
    period: int = 1
    """The length of the resampled blocks of consecutive rows, in a split by time."""
    borrowed: bool = False
    """Whether the folds' groups or periods were drawn too, as the test set has few."""


@explanation("intervals")
def intervals(context: Context) -> Intervals:
    """Bootstrap the test scores, resampling whole groups, duplicates or time blocks."""
    problem, test, opened = context.problem, context.test, context.result.test
    if test is None or opened is None:
        raise InputError("The test set is sealed, so its scores have no intervals yet.")
    whole = {name: value for name, value in opened.scores.metrics.items() if value is not None}
    earlier = context.out_of_fold
    # Keep each row once, in fold order, which is time order in a split by time.
    earlier = earlier.take(np.sort(np.unique(earlier.row, return_index=True)[1]))
    both = Predictions.join([earlier, test])
    period = min(block_length(both), len(test)) if problem.split.time else 1
    units = _units(problem, both, len(earlier), period)
    own = units[len(earlier) :]
    count = len(np.unique(own))
    bounds = _percentiles(problem, test, own, whole) if count > 1 else {}
    borrowed = count < min(FEW_UNITS, len(test)) and len(np.unique(units)) > 2
    if borrowed:
        for name, (low, high) in _borrowed(problem, both, units, count, whole).items():
            own_low, own_high = bounds.get(name, (low, high))
            bounds[name] = (min(low, own_low), max(high, own_high))
    elif count < 2:
        raise InputError("The test set is one row or one group, which is too few to resample.")
    return Intervals(bounds, RESAMPLES, period, borrowed)


def _units(problem: Problem, rows: Predictions, first_test: int, period: int) -> Array:
    """Return a code for each prediction. Those with equal codes are resampled together."""
    groups, place = problem.splitter.groups, np.arange(len(rows)) - first_test
    if period > 1 or groups is None:
        # Periods start at the test set, and their length divides it evenly.
        tested = len(rows) - first_test
        periods = place * (tested // period) // tested
        if groups is None or periods[-1] < len(np.unique(groups[rows.row[first_test:]])):
            return periods
    return np.asarray(groups[rows.row])


def _percentiles(
    problem: Problem, test: Predictions, units: Array, whole: dict[str, float]
) -> Bounds:
    """Return the percentile intervals.

    Past `MOST_DRAWN` rows a resample is smaller than the test set, and the spread is scaled down
    by the root of the ratio (the m-out-of-n bootstrap), so that the time stops growing.
    """
    count = len(np.unique(units))
    drawn = min(count, max(MOST_DRAWN * count // len(test), 30))
    bounds = {}
    for name, ends in _resampled(problem, test, units, drawn).items():
        if name in whole:
            low, high = whole[name] + (ends - whole[name]) * np.sqrt(drawn / count)
            bounds[name] = (float(low), float(high))
    return bounds


def _borrowed(
    problem: Problem, rows: Predictions, units: Array, count: int, whole: dict[str, float]
) -> Bounds:
    """Return intervals from resampling `count` units out of all held-out ones, folds included."""
    from scipy.special import ndtri, stdtrit

    pool = len(np.unique(units))
    # The pool is a sample too, so its spread is widened as in a t interval.
    widening = stdtrit(pool - 1, ENDS[1]) / ndtri(ENDS[1]) * np.sqrt(pool / (pool - 1))
    centres, bounds = score_for(problem, rows), {}
    for name, ends in _resampled(problem, rows, units, count).items():
        if name in whole and (centre := centres[name]) is not None:
            forward, back = _even_scale(name)
            reach = abs(forward(ends) - forward(np.array(centre))).max() * widening
            found = back(forward(np.array(whole[name])) + np.array([-reach, reach]))
            if np.isfinite(found).all():
                bounds[name] = (float(found.min()), float(found.max()))
    return bounds


def _even_scale(name: str) -> tuple[Callable[[Array], Array], Callable[[Array], Array]]:
    """Return a variance-stabilising transform for a metric, and its inverse."""
    if not METRICS[name].higher_is_better:
        return lambda error: np.log(np.maximum(error, _TINY)), np.exp
    if METRICS[name].lowest == -np.inf:
        return lambda r2: np.log(np.maximum(1 - r2, _TINY)), lambda log: 1 - np.exp(log)
    least = METRICS[name].lowest
    return (
        lambda share: np.arcsin(np.sqrt(np.clip((share - least) / (1 - least), 0, 1))),
        lambda angle: least + (1 - least) * np.sin(np.clip(angle, 0, np.pi / 2)) ** 2,
    )


def _resampled(problem: Problem, rows: Predictions, units: Array, drawn: int) -> dict[str, Array]:
    """Return each metric's 2.5th and 97.5th percentiles over resamples of `drawn` units."""
    samples = [
        score_for(problem, rows.take(entries))
        for entries in draws(units, drawn, RESAMPLES, problem.spec.seed)
    ]
    known = {name: [s[name] for s in samples if s[name] is not None] for name in samples[0]}
    return {
        name: np.quantile(np.array(scores), ENDS)
        for name, scores in known.items()
        if len(scores) >= LEAST_DEFINED * RESAMPLES
    }
