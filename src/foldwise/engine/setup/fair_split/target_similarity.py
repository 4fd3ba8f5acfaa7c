"""Measures how similar the target is within groups and between neighbours in time."""

from collections.abc import Callable

import numpy as np

from foldwise.engine.predictions import Array
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints, ranks

MOST_ROWS = 20_000
"""The sample size, which is enough to detect any similarity that matters."""
MOST_LABELS = 8
SHUFFLED_CELLS = 1_000_000
SHUFFLES = (30, 300)


def as_scores(y: Array, task: Task) -> Floats:
    """Return the target as centred series with total variance 1, one series per array row.

    Numeric values become ranks, to limit the effect of outliers. Classes become indicators.
    """
    if task is Task.REGRESSION:
        scores = ranks(y.astype(float))[None]
    elif task is Task.MULTILABEL:
        scores = y.T[np.argsort(-y.var(axis=0), kind="stable")[:MOST_LABELS]].astype(float)
    else:
        counts = np.bincount(y)
        commonest = np.argsort(-counts, kind="stable")[: MOST_LABELS if len(counts) > 2 else 1]
        scores = (y == commonest[:, None]).astype(float)
    return standardised(scores)


def standardised(scores: Floats) -> Floats:
    """Return the series centred, with variances that add up to 1. Constant series become zero."""
    centred: Floats = scores - scores.mean(axis=1, keepdims=True)
    spread = float(np.sqrt(centred.var(axis=1).sum()))
    return centred / spread if spread > 1e-9 else np.zeros_like(centred)


def means(scores: Floats, codes: Ints) -> Floats:
    """Return each series' mean for each code. Every code from 0 up must occur."""
    return np.array([np.bincount(codes, series) for series in scores]) / np.bincount(codes)


def within(scores: Floats, codes: Ints) -> float:
    """Return the share of the variance that rows with one code have in common (the ICC)."""
    sizes = np.bincount(codes)
    left = ((scores - means(scores, codes)[:, codes]) ** 2).sum() / (len(codes) - len(sizes))
    return 1 - float(left) if scores.any() else 0.0


def adjacent(scores: Floats, codes: Ints) -> float:
    """Return the share of the variance that rows with successive codes have in common."""
    levels = means(scores, codes)
    sizes = np.bincount(codes)
    weights = np.minimum(sizes[1:], sizes[:-1])
    return float((levels[:, 1:] * levels[:, :-1]).sum(axis=0) @ weights / weights.sum())


def beyond_chance(
    statistic: Callable[[Floats], float], scores: Floats, blocks: Ints | None = None
) -> bool:
    """Return whether the statistic is significant in a permutation test, at about 1 in 300.

    Rows are shuffled within `blocks`, which must be sorted.
    """
    observed, size = statistic(scores), scores.shape[1]
    random, shuffled = np.random.default_rng(0), []
    for _ in range(int(np.clip(SHUFFLED_CELLS // scores.size, *SHUFFLES))):
        order = np.argsort(random.random(size) + (0 if blocks is None else blocks))
        shuffled.append(statistic(scores[:, order]))
        if shuffled[-1] >= observed - 1e-12:
            return False
    return bool(observed > np.mean(shuffled) + 3 * np.std(shuffled))


def recoded(values: Array) -> Ints:
    """Return a code from 0 up for each distinct value, in the values' order."""
    return np.unique(values, return_inverse=True)[1]


def whole_groups(codes: Ints) -> Ints:
    """Return the positions of some whole groups, about `MOST_ROWS` in all and at least 50 groups.

    Of groups that are too large for that, the first rows are taken.
    """
    if len(codes) <= MOST_ROWS:
        return np.arange(len(codes))
    sizes = np.bincount(codes)
    order = np.random.default_rng(0).permutation(len(sizes))
    largest = MOST_ROWS // min(50, len(sizes))
    chosen = np.zeros(len(sizes), dtype=bool)
    chosen[order[np.cumsum(np.minimum(sizes[order], largest)) <= MOST_ROWS]] = True
    rows = np.flatnonzero(chosen[codes])
    rows = rows[np.argsort(codes[rows], kind="stable")]
    place = np.arange(len(rows)) - np.searchsorted(codes[rows], codes[rows])
    return np.sort(rows[place < largest])
