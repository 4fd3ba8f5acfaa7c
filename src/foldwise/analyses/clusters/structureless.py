"""Rows with the same spread as a table's but no clusters: the baseline of a clustering."""

from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import ndtr, ndtri
from scipy.stats import rankdata

from foldwise.analyses.matrix import principal_axes, stretched
from foldwise.engine.predictions import Array

SHAPES = ("cloud", "box")
_FLAT = -0.75
"""Excess kurtosis for each dimension is 0 for a Gaussian, and -1.2 for a box."""
_FEW_VALUES = 12
"""A numeric column with no more values than this keeps them, since gaps between them are usual."""


class Template:
    """What every draw needs to know of the rows X, which takes longer to find than a draw.

    `categories` gives each column the number of the category that it encodes, or 0 for a number.
    """

    def __init__(self, X: Array, categories: Array) -> None:
        self.X, self.categories = X, categories
        self.numbers = np.flatnonzero(categories == 0)
        self.sorted = np.sort(X[:, self.numbers].T)
        steps = np.count_nonzero(np.diff(self.sorted), axis=1)
        self.is_continuous = steps >= min(_FEW_VALUES, len(X) // 3)
        for at in np.flatnonzero(self.is_continuous):
            self.sorted[at] = with_one_peak(self.sorted[at])

    @cached_property
    def cloud_axes(self) -> Array:
        """The axes of the numbers' normal scores, scaled to give each column unit variance."""
        scores = ndtri(rankdata(self.X[:, self.numbers], axis=0) / (len(self.X) + 1))
        return np.asarray(principal_axes(scores) / np.maximum(scores.std(axis=0), 1e-12))

    @cached_property
    def box_axes(self) -> Array | None:
        box = self.X[:, self.numbers[self.is_continuous]]
        return principal_axes(box) if box.size and _lacks_tails(box) else None


def structureless(like: Template, shape: str, seed: int) -> Array:
    """Return rows like the template's, whose numbers form one cloud or fill one box.

    Each category is shuffled by itself. A cloud keeps the numbers' correlations and skew, and a
    box their covariances. Rows with tails get a cloud in either case.
    """
    X, categories, numbers = like.X, like.categories, like.numbers
    random, drawn = np.random.RandomState(seed), X.copy()
    for category in np.unique(categories[categories > 0]):
        own = categories == category
        drawn[:, own] = random.permutation(X[:, own])
    if not len(numbers):
        return drawn
    shares = ndtr(stretched(random.standard_normal((len(X), len(numbers))), like.cloud_axes))
    evenly = np.linspace(0, 1, len(X))
    for at, (share, values) in enumerate(zip(shares.T, like.sorted, strict=True)):
        if like.is_continuous[at]:
            drawn[:, numbers[at]] = np.interp(share, evenly, values)
        else:
            drawn[:, numbers[at]] = np.quantile(values, share, method="inverted_cdf")
    if shape == "box" and like.box_axes is not None:
        continuous = numbers[like.is_continuous]
        uniform = random.uniform(-np.sqrt(3), np.sqrt(3), (len(X), len(continuous)))
        drawn[:, continuous] = X[:, continuous].mean(axis=0) + stretched(uniform, like.box_axes)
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
