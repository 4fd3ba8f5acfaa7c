"""A stand-in for a classifier whose decisions are already known."""

from typing import Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin

from foldwise.engine.predictions import Array


class PrecomputedClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Its decisions are its input, so that the library's own calibration can be used on them."""

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_ = np.unique(y)
        return self

    def decision_function(self, X: Array) -> Array:
        return X[:, 0] if X.shape[1] == 1 else X

    predict = decision_function
