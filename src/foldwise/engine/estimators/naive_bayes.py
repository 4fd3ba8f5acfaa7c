"""Naive Bayes over numbers, categories and words at once."""

from collections.abc import Sequence
from numbers import Real
from typing import Any, ClassVar, Self

import numpy as np
from scipy import sparse
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.naive_bayes import CategoricalNB, GaussianNB, MultinomialNB
from sklearn.utils._param_validation import Interval
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from foldwise.engine.predictions import Array


class MixedNB(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """The product of scikit-learn's Gaussian, categorical and multinomial likelihoods.

    The columns at `categorical_features` hold a code for each level, those in the slice
    `count_features` hold word counts or frequencies, and the rest are numbers. An unseen level
    and a constant number are no evidence for any class.

    >>> model = MixedNB(categorical_features=[1])
    >>> model.fit([[1.0, 0], [1.2, 0], [3.0, 1], [3.3, 1]], list("aabb")).predict([[3.1, -1]])[0]
    np.str_('b')
    """

    _parameter_constraints: ClassVar[dict[str, Any]] = {
        "categorical_features": ["array-like", None],
        "count_features": [slice, None],
        "alpha": [Interval(Real, 0, None, closed="neither")],
        "var_smoothing": [Interval(Real, 0, None, closed="left")],
    }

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
        self._validate_params()
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64)
        check_classification_targets(y)
        weight = _check_sample_weight(sample_weight, X, dtype=np.float64, ensure_non_negative=True)
        self.classes_, y = np.unique(y, return_inverse=True)
        counted = weight > 0
        X, y, weight = X[counted], y[counted], weight[counted]
        self._present = np.unique(y)
        self.class_prior_ = np.bincount(y, weight, len(self.classes_)) / weight.sum()

        columns = np.arange(X.shape[1])
        coded = [] if self.categorical_features is None else list(self.categorical_features)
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

    def predict(self, X: Any) -> Array:
        likeliest = self.predict_proba(X).argmax(axis=1)
        return np.asarray(self.classes_[likeliest])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _dense(X: Any) -> Array:
    return np.asarray(X.toarray() if sparse.issparse(X) else X)
