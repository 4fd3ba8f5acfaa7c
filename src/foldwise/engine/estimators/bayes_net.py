"""Tree-augmented naive Bayes (Friedman, Geiger and Goldszmidt, 1997)."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.special import softmax, xlogy
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.levels import bin_edges
from foldwise.engine.estimators.validation import (
    categorical_positions,
    check_count,
    check_range,
    training_data,
)
from foldwise.engine.predictions import Array


class TreeAugmentedNB(ProbabilisticClassifier):
    """Naive Bayes in which each feature also depends on one other, its parent.

    The links are the spanning tree with the most mutual information given the class, rooted at the
    first feature. `parents_` has -1 for that root, and `information_` each link's bits. Numeric
    features are cut into `bins` bins of equal weight. An unseen level is ignored.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> TreeAugmentedNB().fit(X, [0, 1, 1, 0]).predict(X).tolist()
    [0, 1, 1, 0]
    """

    def __init__(
        self, categorical_features: Sequence[int] | None = None, alpha: float = 1.0, bins: int = 5
    ) -> None:
        self.categorical_features = categorical_features
        self.alpha = alpha
        self.bins = bins

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_range(self.alpha, "alpha", 0, np.inf, closed="neither")
        check_count(self.bins, "bins", 2)
        X, y, weight = training_data(self, X, y, sample_weight)
        coded = categorical_positions(self.categorical_features)
        self.edges_ = [
            None if feature in coded else bin_edges(values, weight, self.bins)
            for feature, values in enumerate(X.T)
        ]
        self.levels_ = [np.unique(values) for values in self._binned(X)]
        codes, sizes = self._codes(X), [len(levels) for levels in self.levels_]
        self.class_prior_ = np.bincount(y, weight, len(self.classes_)) / weight.sum()

        def counts(parent: int, feature: int) -> Array:
            """Return the weight of rows by class, the parent's level and the feature's."""
            given, size = (codes[parent], sizes[parent]) if parent >= 0 else (0, 1)
            shape = (len(self.classes_), size, sizes[feature])
            cells = (y * size + given) * sizes[feature] + codes[feature]
            return np.bincount(cells, weight, int(np.prod(shape))).reshape(shape)

        # Prim's algorithm. Rounding lets the order of the features settle ties.
        self.parents_, best = np.full(len(sizes), -1), np.full(len(sizes), -1.0)
        newest, waiting = 0, list(range(1, len(sizes)))
        while waiting:
            for feature in waiting:
                if (bits := round(_information(counts(newest, feature)), 10)) > best[feature]:
                    self.parents_[feature], best[feature] = newest, bits
            newest = waiting.pop(int(best[waiting].argmax()))
        self.information_ = best.clip(min=0)

        self.log_likelihoods_ = []
        for feature, parent in enumerate(self.parents_):
            table = counts(parent, feature)
            # Position -1 serves unseen levels: the parent's are pooled, and the feature's add 0.
            table = np.concatenate([table, table.sum(axis=1, keepdims=True)], axis=1) + self.alpha
            logs = np.log(table / table.sum(axis=2, keepdims=True))
            self.log_likelihoods_.append(np.pad(logs, ((0, 0), (0, 0), (0, 1))))
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        codes = self._codes(validate_data(self, X, dtype=np.float64, reset=False))
        with np.errstate(divide="ignore"):
            joint = np.log(self.class_prior_)[:, None]
        for own, parent, table in zip(codes, self.parents_, self.log_likelihoods_, strict=True):
            joint = joint + table[:, codes[parent] if parent >= 0 else 0, own]
        return np.asarray(softmax(joint.T, axis=1))

    def _binned(self, X: Array) -> list[Array]:
        pairs = zip(X.T, self.edges_, strict=True)
        return [x if edges is None else np.searchsorted(edges, x) for x, edges in pairs]

    def _codes(self, X: Array) -> list[Array]:
        """Return each feature's levels as positions, with -1 for an unseen one."""
        pairs = zip(self._binned(X), self.levels_, strict=True)
        return [np.where(np.isin(x, seen), np.searchsorted(seen, x), -1) for x, seen in pairs]


def _information(counts: Array) -> float:
    """Return the mutual information of the last two axes given the first, in bits."""
    parts = (counts, counts.sum(axis=(1, 2)), counts.sum(axis=1), counts.sum(axis=2))
    joint, classes, first, second = (xlogy(part, part).sum() for part in parts)
    return float((joint + classes - first - second) / counts.sum() / np.log(2))
