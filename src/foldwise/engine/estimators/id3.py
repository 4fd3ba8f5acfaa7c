"""Quinlan's ID3: multiway splits by information gain."""

from collections.abc import Sequence

import numpy as np

from foldwise.engine.estimators.levels import Levels
from foldwise.engine.estimators.multiway import (
    Chooser,
    MultiwayTree,
    Split,
    first_best,
    information,
    number_branches,
)
from foldwise.engine.estimators.validation import (
    check_count,
)
from foldwise.engine.predictions import Array


class ID3Classifier(MultiwayTree):
    """An unpruned tree with a branch for every level of the most informative feature.

    Numeric features are cut into `bins` quantile bins, and missing values are a level. A row with
    a level that a node never saw gets that node's class proportions.

    >>> tree = ID3Classifier(categorical_features=[0]).fit([[0], [1], [2]], ["a", "b", "a"])
    >>> tree.get_n_leaves()
    3
    """

    def __init__(
        self,
        max_depth: int | None = None,
        min_samples_split: int = 2,
        bins: int = 5,
        categorical_features: Sequence[int] | None = None,
    ) -> None:
        self.max_depth = max_depth
        self.min_samples_split = min_samples_split
        self.bins = bins
        self.categorical_features = categorical_features

    def _check_parameters(self) -> None:
        check_count(self.min_samples_split, "min_samples_split", 2)
        check_count(self.bins, "bins", 2)

    def _chooser(self, X: Array, y: Array, weight: Array) -> Chooser:
        levels = Levels.binned(X, y, weight, self.is_categorical_, len(self.classes_), self.bins)

        def choose(rows: Array, weight: Array) -> Split | None:
            if max(len(rows), weight.sum()) < self.min_samples_split:
                return None
            counts = levels.count(rows, weight)
            used = counts.sum(axis=1) > 0
            divides = levels.total(used) > 1
            if not divides.any():
                return None
            before = information(levels.of(0, counts).sum(axis=0))
            gains = (before - levels.total(information(counts))) / weight.sum()
            best = first_best(np.where(divides, gains, -np.inf))
            branches = number_branches(levels.of(best, used))
            return Split(best, levels.edges[best], branches, max(float(gains[best]), 0.0))

        return choose
