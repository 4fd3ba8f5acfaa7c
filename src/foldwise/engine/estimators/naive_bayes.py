"""Naive Bayes for a mix of numeric, categorical and word-count features."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.validation import (
    categorical_positions,
    check_range,
    training_data,
)
from foldwise.engine.predictions import Array


class MixedNB(ProbabilisticClassifier):
    """The product of scikit-learn's Gaussian, categorical and multinomial likelihoods.

    The columns at `categorical_features` hold a code for each level, those in the slice
    `count_features` hold word counts or frequencies, and the rest are numeric. Unseen levels and
    constant numeric features are ignored.

    >>> model = MixedNB(categorical_features=[1])
    >>> model.fit([[1.0, 0], [1.2, 0], [3.0, 1], [3.3, 1]], list("aabb")).predict([[3.1, -1]])[0]
    np.str_('b')
    """

    def __init__(
        self,
        categorical_features: Sequence[int] | None = None,
        count_features: slice | None = None,
        alpha: float = 1.0,
        var_smoothing: float = 1e-9,
    ) -> None:
        self.categorical_features = categorical_features
        self.count_features = count_features
        self.alpha = alpha
        self.var_smoothing = var_smoothing

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_range(self.alpha, "alpha", 0, np.inf, closed="neither")
        check_range(self.var_smoothing, "var_smoothing", 0, np.inf, closed="left")
        if not isinstance(self.count_features, slice | None):
            raise TypeError(f"count_features must be a slice, not {self.count_features!r}.")
        X, y, weight = training_data(self, X, y, sample_weight, accept_sparse="csr")
        self._present = np.unique(y)
        self.class_prior_ = np.bincount(y, weight, len(self.classes_)) / weight.sum()

        columns = np.arange(X.shape[1])
        coded = categorical_positions(self.categorical_features)
        self._coded, self._counts = columns[coded], columns[self.count_features or slice(0)]
        numbers = np.setdiff1d(columns, np.r_[self._coded, self._counts])
        self._numbers = numbers[np.ptp(_dense(X[:, numbers]), axis=0) > 0]

        self.gaussian_ = self.categorical_ = self.multinomial_ = None
        if len(self._numbers):
            gaussian = GaussianNB(var_smoothing=self.var_smoothing)
            self.gaussian_ = gaussian.fit(_dense(X[:, self._numbers]), y, weight)
        if len(self._coded):
            # Smoothing counts the levels, so codes that never occur must not be among them.
            coded_as = [np.unique_inverse(codes) for codes in _dense(X[:, self._coded]).T]
            self.levels_ = [each.values for each in coded_as]
            levels = np.column_stack([each.inverse_indices for each in coded_as])
            self.categorical_ = CategoricalNB(alpha=self.alpha).fit(levels, y, weight)
        if len(self._counts):
            self.multinomial_ = MultinomialNB(alpha=self.alpha).fit(X[:, self._counts], y, weight)
        return self

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        prior = np.log(self.class_prior_[self._present])
        joint = np.tile(prior, (X.shape[0], 1))
        if self.gaussian_ is not None:
            joint += self.gaussian_.predict_joint_log_proba(_dense(X[:, self._numbers])) - prior
        if self.multinomial_ is not None:
            joint += self.multinomial_.predict_joint_log_proba(X[:, self._counts]) - prior
        if self.categorical_ is not None:
            coded, evidence = _dense(X[:, self._coded]).T, self.categorical_.feature_log_prob_
            for codes, levels, by_level in zip(coded, self.levels_, evidence, strict=True):
                seen = np.isin(codes, levels)
                joint[seen] += by_level[:, np.searchsorted(levels, codes[seen])].T
        probability = np.zeros((X.shape[0], len(self.classes_)))
        probability[:, self._present] = softmax(joint, axis=1)
        return probability

    def log_likelihoods(self, row: Array) -> dict[int, Array]:
        """Return, for each column that has a say in one row, its log likelihood in each class."""
        found: dict[int, Array] = {}
        if self.categorical_ is not None:
            evidence = self.categorical_.feature_log_prob_
            for column, levels, by_level in zip(self._coded, self.levels_, evidence, strict=True):
                if row[column] in levels:
                    found[column] = by_level[:, np.searchsorted(levels, row[column])]
        if self.gaussian_ is not None:
            densities = gaussian_log_densities(self.gaussian_, row[self._numbers])
            found |= zip(self._numbers.tolist(), densities.T, strict=True)
        if self.multinomial_ is not None:
            counted = self.multinomial_.feature_log_prob_ * row[self._counts]
            found |= zip(self._counts.tolist(), counted.T, strict=True)
        return found

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def gaussian_log_densities(model: GaussianNB, row: Array) -> Array:
    """Return the log density of each of a row's values, with one row for each class."""
    with np.errstate(all="ignore"):
        squares = (row - model.theta_) ** 2 / model.var_
        return np.asarray(-(np.log(2 * np.pi * model.var_) + squares) / 2)


def _dense(X: Any) -> Array:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)
