"""Detects columns whose scale or offset would lose floating-point precision."""

from collections.abc import Iterable

import numpy as np

from foldwise.engine.models.entry import TREE_SPREAD
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.stats.arrays import Floats, as_floats, evenly_spaced

_MOST_SPREAD = 1e9
"""Boosters square sums of the target in single precision."""
_MOST_OFFSET = 1e4
"""The largest mean, in standard deviations, that leaves three digits in float32."""
_MOST_RATIO = 1e6
_SAMPLE = 2000


def sampled(problem: BaseProblem, column: str) -> Floats:
    """Return a column's values in a sample of the training rows, without the missing ones."""
    values = as_floats(problem.table.frame[column], evenly_spaced(problem.fitted, _SAMPLE))
    return values[~np.isnan(values)]


def differ_widely(columns: Iterable[Floats]) -> bool:
    """Return whether the columns' standard deviations are far from each other or from 1."""
    spreads = [1.0, *(values.std() for values in columns if len(values) and np.ptp(values))]
    return max(spreads) > _MOST_RATIO * min(spreads)


def loses_precision(values: Floats, least_spread: float = TREE_SPREAD) -> bool:
    """Return whether these values must be standardised for trees, which work in float32.

    >>> loses_precision(np.array([1.0, 2.0])), loses_precision(np.array([1e9 + 1, 1e9 + 2]))
    (False, True)
    """
    if not len(values) or not np.ptp(values):
        return False
    spread = values.std()
    return not (max(least_spread, abs(values.mean()) / _MOST_OFFSET) <= spread <= _MOST_SPREAD)
