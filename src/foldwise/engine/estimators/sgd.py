"""Stochastic gradient descent on a loss that gives no probabilities, such as the perceptron's."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.linear_model import SGDClassifier


class PlainSGDClassifier(SGDClassifier):  # type: ignore[misc]
    """An SGDClassifier whose probabilities only rank rows by their distance from the boundary."""

    def predict_proba(self, X: Any) -> Any:
        scores = self.decision_function(X)
        if scores.ndim == 1:
            scores = np.column_stack([-scores, scores]) / 2
        return softmax(scores, axis=1)
