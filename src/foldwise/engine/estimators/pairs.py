"""Features made by arithmetic on two columns, which trees need many splits to approximate.

Exported scripts contain a copy of the class, so it must use nothing else from foldwise.
"""

from itertools import combinations
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone
from sklearn.pipeline import make_pipeline, make_union
from sklearn.preprocessing import FunctionTransformer


class Pairs(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Adds the `count` sums, differences, products and ratios most important to the model `judge`.

    It tries all pairs of the `columns` most important numeric features, on a sample of `rows`.
    """

    def __init__(self, judge: Any, count: int, columns: int, rows: int) -> None:
        self.judge = judge
        self.count = count
        self.columns = columns
        self.rows = rows

    def fit(self, X: Any, y: Any) -> Any:
        sample = np.random.default_rng(0).permutation(len(X))[: self.rows]
        X, y = X[sample], np.asarray(y)[sample]
        numbers = [i for i, column in enumerate(X.T) if len(np.unique(column)) > 5]
        if len(numbers) > self.columns:
            gain = clone(self.judge).fit(X, y).feature_importances_
            numbers = sorted(numbers, key=lambda i: -gain[i])[: self.columns]
        pairs = np.array(list(combinations(numbers, 2)), int).reshape(-1, 2)
        tried = self._union([pairs] * 4).fit_transform(X)
        gain = clone(self.judge).fit(tried, y).feature_importances_[X.shape[1] :]
        kept = (gain > 0) & (np.argsort(np.argsort(-gain)) < self.count)
        self.union_ = self._union([pairs[own] for own in kept.reshape(4, -1)]).fit(X)
        return self

    def transform(self, X: Any) -> Any:
        return self.union_.transform(X)

    def _union(self, pairs_by_operation: list[Any]) -> Any:
        # An angle orders the rows as a ratio does, and never divides by zero.
        operations = (np.add, np.subtract, np.multiply, np.arctan2)
        parts = [
            make_pipeline(
                FunctionTransformer(np.take, kw_args={"indices": pairs, "axis": 1}),
                FunctionTransformer(operation.reduce, kw_args={"axis": 2}),
            )
            for operation, pairs in zip(operations, pairs_by_operation, strict=True)
        ]
        return make_union(FunctionTransformer(), *parts)
