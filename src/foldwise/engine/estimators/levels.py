"""Class counts for each level of each feature, from which multiway splits are chosen."""

import numpy as np

from foldwise.engine.predictions import Array


def bin_edges(values: Array, weight: Array, bins: int) -> Array:
    """Return the upper edges of all but the last of at most `bins` bins of about equal weight."""
    present = ~np.isnan(values)
    values, weight = values[present], weight[present]
    distinct = np.unique(values)
    if len(distinct) <= bins:
        return distinct[:-1]
    shares = np.arange(1, bins) / bins
    edges = np.quantile(values, shares, weights=weight, method="inverted_cdf")
    # Keep an edge below the largest value, even if that value fills several bins.
    return np.unique(np.minimum(edges, distinct[-2]))


class Levels:
    """The levels of all features, in one sequence. Each feature's last level means missing.

    `edges` holds the bin edges of each numeric feature, and None for each category.
    """

    def __init__(self, X: Array, y: Array, classes: int, edges: list[Array | None]) -> None:
        self.edges = edges
        self._classes = classes
        self._cells = np.empty(X.shape, dtype=np.intp)
        bounds = [0]
        for feature, (values, cuts) in enumerate(zip(X.T, edges, strict=True)):
            levels = values if cuts is None else np.searchsorted(cuts, values)
            absent = np.isnan(values)
            missing = int(levels[~absent].max(initial=-1)) + 1
            levels = np.where(absent, missing, levels)
            self._cells[:, feature] = (bounds[-1] + levels) * classes + y
            bounds.append(bounds[-1] + missing + 1)
        self.bounds = np.array(bounds)

    @staticmethod
    def binned(
        X: Array, y: Array, weight: Array, is_categorical: Array, classes: int, bins: int
    ) -> "Levels":
        """Return the levels of `X`, with each numeric feature cut at its quantiles."""
        edges = [
            None if categorical else bin_edges(values, weight, bins)
            for values, categorical in zip(X.T, is_categorical, strict=True)
        ]
        return Levels(X, y, classes, edges)

    def count(self, rows: Array, weight: Array) -> Array:
        """Return the weight of `rows` in each level and class."""
        cells = self._cells[rows].ravel()
        size = self.bounds[-1] * self._classes
        counts = np.bincount(cells, np.repeat(weight, len(self.edges)), size)
        return counts.reshape(-1, self._classes)

    def of(self, feature: int, by_level: Array) -> Array:
        """Return one feature's part of an array that has one entry per level."""
        return by_level[self.bounds[feature] : self.bounds[feature + 1]]

    def total(self, by_level: Array) -> Array:
        """Return the sum over each feature's levels."""
        return np.add.reduceat(by_level, self.bounds[:-1])
