"""Tells whether a category was made by binning a numeric target."""

from itertools import pairwise
from math import isqrt

import numpy as np

from foldwise.engine.stats.arrays import Floats, Ints, as_codes, evenly_spaced, ranks

VALLEY = 0.45
"""Groups are natural if the density at their border is under this share of that inside."""
TREND = 0.95


def by_mean(x: Floats, y: Floats) -> Floats:
    """Return the levels renumbered in the order of their means of y."""
    codes = as_codes(x)
    means = np.bincount(codes, y) / np.bincount(codes)
    return np.where(np.isnan(x), np.nan, means.argsort().argsort()[codes])


def nearly_bands(x: Floats, y: Floats) -> bool:
    """Return whether the levels of x cover separate ranges of y, apart from a few rows."""
    levels = by_mean(x, y).astype(np.int64)
    sizes = np.bincount(levels)
    others = len(y) - sizes.max()
    if len(sizes) > len(y) / 10 or others < 15:
        return False

    def misplaced(rows: Ints) -> int:
        # Ties in y are put in the worst order, so that they count against the bands.
        own = levels[rows]
        return int(np.count_nonzero(own[np.lexsort((-own, y[rows]))] != np.sort(own)))

    rows = np.arange(len(y))
    if misplaced(evenly_spaced(rows, 200)) > 30:
        return False
    return bool(misplaced(rows) <= 0.06 * others) and not _trends(y)


def _trends(y: Floats) -> bool:
    return bool(abs(np.corrcoef(ranks(y), np.arange(len(y)))[0, 1]) > TREND)


def cut_from(x: Floats, y: Floats) -> bool:
    """Return whether x, whose levels cover separate ranges of y, was made by binning y.

    Bin edges pass through dense values, whereas natural groups thin out at their borders.
    """
    if _trends(y):
        return False  # a time period separates any target that has a trend
    # A flag such as "closed" may force the target to zero, and is then its cause.
    for end in (y == y.min(), y == y.max()):
        if np.array_equal(end, x == x[end.argmax()]) and len(np.unique(x)) == 2:
            return False
    values, first = np.unique(y, return_index=True)
    gaps, borders = np.diff(values), np.diff(x[first]) != 0
    if not borders.any() or np.median(gaps[borders]) > 4 * gaps[~borders].mean():
        return False
    ordered, step = np.sort(y), float(np.median(gaps))
    bands = np.split(ordered, np.searchsorted(ordered, values[1:][borders]))

    def density(low: float, high: float) -> float:
        rows = np.searchsorted(ordered, high, "right") - np.searchsorted(ordered, low)
        return float(rows / (high - low + step))

    def depth(below: Floats, above: Floats) -> float:
        near = isqrt(min(len(below), len(above)))
        middles = (
            density(band[len(band) // 4], band[-1 - len(band) // 4]) for band in (below, above)
        )
        return density(below[-near], above[near - 1]) / min(middles)

    return bool(np.median([depth(*pair) for pair in pairwise(bands)]) > VALLEY)
