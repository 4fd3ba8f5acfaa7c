"""Rows with the same spread as a table's but no clusters: the baseline of a clustering."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from foldwise.analyses.matrix import with_covariance
from foldwise.engine.predictions import Array

SHAPES = ("cloud", "box")
_FLAT = -0.75
"""Excess kurtosis for each dimension is 0 for a Gaussian, and -1.2 for a box."""
_FEW_VALUES = 12
"""A numeric column with no more values than this keeps them, since gaps between them are usual."""


def structureless(X: Array, categories: Array, shape: str, seed: int) -> Array:
    """Return rows like X's, whose numbers form one cloud or fill one box.

    `categories` gives each column the number of the category that it encodes, or 0 for a number.
    Each category is shuffled by itself. A cloud keeps the numbers' correlations and skew, and a
    box their covariances. Rows with tails get a cloud in either case.
    """
    random, drawn = np.random.RandomState(seed), X.copy()
    for category in np.unique(categories[categories > 0]):
        own = categories == category
        drawn[:, own] = random.permutation(X[:, own])
    numbers = np.flatnonzero(categories == 0)
    if not len(numbers):
        return drawn
    scores = ndtri(rankdata(X[:, numbers], axis=0) / (len(X) + 1))
    normal = with_covariance(scores, random.standard_normal(scores.shape))
    shares = ndtr(normal / np.maximum(scores.std(axis=0), 1e-12))
    continuous = []
    for column, share in zip(numbers, shares.T, strict=True):
        values = np.sort(X[:, column])
        if np.count_nonzero(np.diff(values)) < min(_FEW_VALUES, len(X) // 3):
            drawn[:, column] = np.quantile(values, share, method="inverted_cdf")
        else:
            drawn[:, column] = np.interp(share, np.linspace(0, 1, len(X)), with_one_peak(values))
            continuous.append(column)
    if shape == "box" and continuous and _lacks_tails(box := X[:, continuous]):
        uniform = random.uniform(-np.sqrt(3), np.sqrt(3), box.shape)
        drawn[:, continuous] = box.mean(axis=0) + with_covariance(box, uniform)
    return drawn


def _lacks_tails(X: Array) -> bool:
    """Return whether the rows could fill a box, going by Mardia's kurtosis.

    A box scores higher than a cloud, so it would be an unfair baseline for rows that have tails.
    """
    whitened, lengths, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    whitened = whitened[:, lengths > 1e-9 * lengths[0]] * np.sqrt(len(X))
    rank = whitened.shape[1]
    excess = np.mean(np.square(whitened).sum(axis=1) ** 2) - rank * (rank + 2)
    return bool(excess < _FLAT * rank)


def with_one_peak(values: Array) -> Array:
    """Return the sorted values of the nearest distribution that has a single peak (Grenander's).

    The gaps between sorted values then shrink up to the peak, and grow after it.
    """
    gaps, tried = np.diff(values), []
    for peak in np.linspace(1, len(gaps) - 1, 11).astype(int):
        before = isotonic_regression(gaps[:peak], increasing=False).x
        after = isotonic_regression(gaps[peak:]).x
        tried.append(np.cumsum(np.concatenate([values[:1], before, after])))
    best: Array = min(tried, key=lambda own: np.abs(own - values).sum())
    return best
