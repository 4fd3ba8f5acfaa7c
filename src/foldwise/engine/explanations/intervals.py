"""Bootstrap intervals on the test set's scores."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array
from foldwise.engine.training.scoring import score
from foldwise.errors import InputError

RESAMPLES = 1000
MOST_DRAWN = 5000
LEAST_DEFINED = 0.9
"""The share of resamples in which a metric must be defined for it to have an interval."""


@dataclass(frozen=True)
class Intervals:
    bounds: dict[str, tuple[float, float]]
    """The 95% percentile interval of each metric that has one."""
    resamples: int


@explanation("intervals")
def intervals(context: Context) -> Intervals:
    """Resample the test rows, or whole groups if the run has them, since those go together.

    Past `MOST_DRAWN` rows a resample is smaller than the test set, and the spread is scaled down
    by the root of the ratio (the m-out-of-n bootstrap), so that the time stops growing.
    """
    problem, test, opened = context.problem, context.test, context.result.test
    if test is None or opened is None:
        raise InputError("The test set is sealed, so its scores have no intervals yet.")
    units = np.arange(len(test))
    if problem.split.group:
        units = problem.table.frame[problem.split.group].iloc[test.row].factorize(False, False)[0]
    order, sizes = np.argsort(units, kind="stable"), np.bincount(units)
    if len(sizes) < 2:
        raise InputError("The test set is one row or one group, which is too few to resample.")
    drawn = min(len(sizes), max(MOST_DRAWN * len(sizes) // len(test), 30))
    random = np.random.default_rng(problem.spec.seed)
    starts = np.cumsum(sizes) - sizes
    samples = []
    for _ in range(RESAMPLES):
        picked = random.integers(len(sizes), size=drawn)
        entries = order[_ranges(starts[picked], sizes[picked])]
        samples.append(score(problem.task, test.take(entries), problem.positive))
    bounds = {}
    for name, whole in opened.scores.metrics.items():
        scores = [value for sample in samples if (value := sample[name]) is not None]
        if whole is not None and len(scores) >= LEAST_DEFINED * RESAMPLES:
            ends = np.quantile(scores, (0.025, 0.975))
            low, high = whole + (ends - whole) * np.sqrt(drawn / len(sizes))
            bounds[name] = (float(low), float(high))
    return Intervals(bounds, RESAMPLES)


def _ranges(starts: Array, sizes: Array) -> Array:
    """Return the ranges with these starts and sizes, end to end."""
    shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
    return np.asarray(shifts + np.arange(len(shifts)))
