"""Self-training, which learns from rows with no target by labelling them itself."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.base import clone


def self_trained(pipeline: Any, X: Any, y: Any, unlabelled: Any) -> Any:
    """Fit, label the rows that the model is over 75% sure of, and repeat up to ten times.

    That is what SelfTrainingClassifier does, but it cannot pass a DataFrame on to a pipeline.
    """
    y = np.asarray(y)
    model = clone(pipeline).fit(X, y)
    for _ in range(10):
        if not len(unlabelled):
            break
        probability = model.predict_proba(unlabelled)
        if not (sure := probability.max(axis=1) > 0.75).any():
            break
        X, unlabelled = pd.concat([X, unlabelled[sure]]), unlabelled[~sure]
        y = np.append(y, model.classes_[probability[sure].argmax(axis=1)])
        model = clone(pipeline).fit(X, y)
    return model
