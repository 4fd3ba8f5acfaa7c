"""A support vector classifier that is not calibrated."""

from typing import Any

import numpy as np
from scipy.special import softmax
from sklearn.svm import SVC


class PlainSVC(SVC):  # type: ignore[misc]
    """An SVC whose probabilities only rank rows by their distance from the boundary."""

    def predict_proba(self, X: Any) -> Any:
        scores = self.decision_function(X)
        if scores.ndim == 1:
            return softmax(np.column_stack([-scores, scores]) / 2, axis=1)
        # Where the classes' votes tie, the likeliest must still be the one that SVC predicts.
        predicted = np.searchsorted(self.classes_, self.predict(X))
        scores[np.arange(len(scores)), predicted] = scores.max(axis=1) + 1e-9
        return softmax(scores, axis=1)
