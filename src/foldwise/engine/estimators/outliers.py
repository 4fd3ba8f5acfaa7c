"""The estimators that help to find anomalies. Exported scripts hold them in full."""

from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.ensemble import IsolationForest
from sklearn.neighbors import LocalOutlierFactor

from foldwise.engine.predictions import Array


class LevelShares(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Encodes each level as the log of its share of the rows. An unseen one counts as half a row.

    A category is then one column, in which rare levels are far from the rest.
    """

    def fit(self, X: Any, y: Any = None) -> Self:
        self.counts_ = [levels.value_counts() for levels in self._levels(X)]
        return self

    def transform(self, X: Any) -> Array:
        shares = [
            levels.map(counts).fillna(0.5).to_numpy(dtype=float) / counts.sum()
            for levels, counts in zip(self._levels(X), self.counts_, strict=True)
        ]
        return np.asarray(np.log(np.column_stack(shares)))

    def _levels(self, X: Any) -> list[Any]:
        return [column.astype("str").fillna("") for _, column in pd.DataFrame(X).items()]


class OutlierForest(BaseEstimator):  # type: ignore[misc]
    """An isolation forest that also notices one far-out value in its first `numbers` columns.

    A tree cannot tell how far a value lies beyond the rows that it saw. So a row's score is at
    least the chance that one random split parts a value from the middle 98% of its column.
    """

    def __init__(self, forest: IsolationForest, numbers: int) -> None:
        self.forest = forest
        self.numbers = numbers

    def fit(self, X: Array, y: Any = None) -> Self:
        self.forest_ = clone(self.forest).fit(X)
        self.low_, self.high_ = np.quantile(X[:, : self.numbers], [0.01, 0.99], axis=0)
        return self

    def score_samples(self, X: Array) -> Array:
        """Return minus each row's score."""
        varied = np.flatnonzero(self.high_ > self.low_)
        values, low, high = X[:, varied], self.low_[varied], self.high_[varied]
        inside = (high - low) / (np.maximum(values, high) - np.minimum(values, low))
        floor = 1 - inside.min(axis=1, initial=1)
        scores: Array = np.minimum(self.forest_.score_samples(X), -floor)
        return scores


class OutlierFactor(BaseEstimator):  # type: ignore[misc]
    """The local outlier factor, for fitted rows and new ones alike.

    A row is fitted at most `n_neighbors` times. More copies would have an infinite density, which
    would make every row near them an extreme outlier.
    """

    def __init__(self, n_neighbors: int = 20) -> None:
        self.n_neighbors = n_neighbors

    def fit(self, X: Array, y: Any = None) -> Self:
        keys = self._keys(X)
        kept = (keys.groupby(keys).cumcount() < self.n_neighbors).to_numpy()
        search = "auto" if X.shape[1] <= 6 else "brute"  # trees are slow in many dimensions
        self.model_ = LocalOutlierFactor(self.n_neighbors, algorithm=search, novelty=True)
        factors = self.model_.fit(X[kept]).negative_outlier_factor_
        self.scores_ = pd.Series(factors).groupby(keys[kept].to_numpy()).first()
        return self

    def score_samples(self, X: Array) -> Array:
        """Return minus each row's factor. A fitted row is not its own neighbour."""
        scores: Array = self._keys(X).map(self.scores_).to_numpy(dtype=float, copy=True)
        if (new := np.isnan(scores)).any():
            scores[new] = self.model_.score_samples(X[new])
        return scores

    def _keys(self, X: Array) -> Any:
        return pd.util.hash_pandas_object(pd.DataFrame(X + 0.0), index=False)
