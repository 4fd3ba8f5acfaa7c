"""A classifier that passes precomputed decision values to scikit-learn's calibration."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from foldwise.engine.predictions import Array


class PrecomputedClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Returns its input as its decision values."""

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: Array) -> Array:
        return X[:, 0] if X.shape[1] == 1 else X

    predict = decision_function
