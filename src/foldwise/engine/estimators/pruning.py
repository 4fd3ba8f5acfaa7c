"""A feature selector that drops features highly correlated with an earlier one."""

from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, OneToOneFeatureMixin, TransformerMixin
from sklearn.utils.extmath import safe_sparse_dot
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.validation import check_range
from foldwise.engine.predictions import Array

BLOCK = 256
"""How many features have their correlations computed at a time."""


class CorrelationPruner(OneToOneFeatureMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Drops each feature whose correlation with an earlier kept feature is above `threshold`.

    The measure is the absolute value of Pearson's r, over the rows where both features are present.

    >>> CorrelationPruner(0.9).fit([[1, -2, 5], [2, -4, 1], [3, -6, 4]]).get_support().tolist()
    [True, False, True]
    """

    def __init__(self, threshold: float = 0.9) -> None:
        self.threshold = threshold

    def fit(self, X: Any, y: Any = None) -> Self:
        check_range(self.threshold, "threshold", 0, 1, closed="both")
        X = validate_data(
            self, X, accept_sparse="csc", dtype=np.float64, ensure_all_finite="allow-nan"
        )
        if sparse.issparse(X) and np.isnan(X.data).any():
            X = X.toarray()
        present = None
        if not sparse.issparse(X):
            absent = np.isnan(X)
            # Subtracting one of its own values keeps a large or constant feature precise.
            X = np.where(absent, 0, X - X[absent.argmin(axis=0), np.arange(X.shape[1])])
            present = (~absent).astype(float) if absent.any() else None
        self.support_ = np.ones(X.shape[1], dtype=bool)
        for start in range(0, X.shape[1], BLOCK):
            close = abs(_correlations(X, present, slice(start, start + BLOCK))) > self.threshold
            for feature, others in enumerate(close, start):
                if self.support_[feature]:
                    self.support_[feature + 1 :] &= ~others[feature + 1 :]
        return self

    def get_support(self, indices: bool = False) -> Array:
        """Return a mask of the features that are kept, or their positions."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def transform(self, X: Any) -> Any:
        kept = self.get_support(indices=True)
        X = validate_data(self, X, accept_sparse="csr", ensure_all_finite="allow-nan", reset=False)
        return X[:, kept]

    def get_feature_names_out(self, input_features: Any = None) -> Array:
        return np.asarray(super().get_feature_names_out(input_features)[self.get_support()])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags


def _correlations(X: Any, present: Array | None, block: slice) -> Array:
    """Return r between each feature of `block` and every feature; 0 where either is constant."""

    def cross(first: Any, second: Any) -> Array:
        return np.asarray(safe_sparse_dot(first[:, block].T, second, dense_output=True))

    squared = X.power(2) if sparse.issparse(X) else X**2
    if present is None:
        rows = X.shape[0]
        sum_y, sum_yy = (np.asarray(part.sum(axis=0)).ravel() for part in (X, squared))
        sum_x, sum_xx = sum_y[block, None], sum_yy[block, None]
    else:
        rows = cross(present, present)
        sum_x, sum_xx = cross(X, present), cross(squared, present)
        sum_y, sum_yy = cross(present, X), cross(present, squared)
    spread_x, spread_y = rows * sum_xx - sum_x**2, rows * sum_yy - sum_y**2
    varies = (spread_x > 1e-12 * rows * sum_xx) & (spread_y > 1e-12 * rows * sum_yy)
    scale = np.sqrt(np.where(varies, spread_x * spread_y, np.inf))
    return np.asarray(np.clip((rows * cross(X, X) - sum_x * sum_y) / scale, -1, 1))
