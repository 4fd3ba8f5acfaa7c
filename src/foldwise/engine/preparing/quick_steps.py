"""Stand-ins for the library's slowest steps, for folds whose models are only scored.

They take a matrix of numbers, in which categories are numbered, and give the same result.
"""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin

from foldwise.engine.predictions import Array


class SideBySide(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A `ColumnTransformer` for dense branches, which fits them in place."""

    def __init__(self, branches: list[tuple[str, Any, list[int]]]) -> None:
        self.branches = branches

    def fit_transform(self, X: Array, y: Any = None) -> Array:
        self.n_features_in_ = X.shape[1]
        return self._joined(X, lambda step, own: step.fit_transform(own, y))

    def transform(self, X: Array) -> Array:
        return self._joined(X, lambda step, own: step.transform(own))

    def _joined(self, X: Array, apply: Callable[[Any, Array], Array]) -> Array:
        parts = ((step, X[:, columns]) for _, step, columns in self.branches)
        return np.hstack(
            [own if step == "passthrough" else apply(step, own) for step, own in parts]
        )


class MedianImputer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Finds the medians by selection, where the library sorts. An empty column gets zeros."""

    def fit(self, X: Array, y: Any = None) -> Self:
        known = (column[~np.isnan(column)] for column in X.T)
        self.medians_ = [np.median(each) if len(each) else 0.0 for each in known]
        return self

    def transform(self, X: Array) -> Array:
        return np.where(np.isnan(X), self.medians_, X)


class OneHot(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Gives a column for each fitted level, with the gap last, and zeros for an unseen one."""

    def fit(self, X: Array, y: Any = None) -> Self:
        self.levels_ = [np.unique(column) for column in _gaps_last(X).T]
        return self

    def transform(self, X: Array) -> Array:
        pairs = zip(_gaps_last(X).T, self.levels_, strict=True)
        return np.hstack([column[:, None] == levels for column, levels in pairs], dtype=float)


class Ordinal(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Numbers the fitted levels in order. A fitted gap is `missing`, and anything unseen is -1."""

    def __init__(self, missing: float) -> None:
        self.missing = missing

    def fit(self, X: Array, y: Any = None) -> Self:
        self.levels_ = [np.unique(column) for column in _gaps_last(X).T]
        return self

    def transform(self, X: Array) -> Array:
        codes = np.empty(X.shape)
        for place, (column, levels) in enumerate(zip(_gaps_last(X).T, self.levels_, strict=True)):
            nearest = np.searchsorted(levels[:-1], column)
            known = np.where(np.isinf(levels), self.missing, np.arange(len(levels)))
            codes[:, place] = np.where(levels[nearest] == column, known[nearest], -1)
        return codes


def _gaps_last(X: Array) -> Array:
    return np.nan_to_num(X, nan=np.inf)
