"""Checks of the estimators' parameters and training data."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, Literal

import numpy as np
from sklearn.utils import check_array, check_scalar
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import validate_data

from foldwise.engine.predictions import Array


def check_count(value: object, name: str, least: int) -> None:
    """Raise an error unless the parameter is an integer of at least `least`."""
    check_scalar(value, name, Integral, min_val=least)


def check_range(
    value: float,
    name: str,
    low: float,
    high: float,
    closed: Literal["left", "right", "both", "neither"],
) -> None:
    """Raise an error unless the parameter is a number in the interval."""
    check_scalar(value, name, Real, min_val=low, max_val=high, include_boundaries=closed)
    if np.isnan(value):
        raise ValueError(f"{name} must be a number, not NaN.")


def categorical_positions(features: Sequence[int] | None) -> list[int]:
    """Return the `categorical_features` parameter as a list."""
    if features is not None and np.ndim(features) != 1:
        raise TypeError(f"categorical_features must be a list of positions, not {features!r}.")
    return [] if features is None else list(features)


def training_data(
    classifier: Any, X: Any, y: Any, sample_weight: Any, **accepted: Any
) -> tuple[Any, Array, Array]:
    """Return the features, class codes and weights of the rows whose weight is above zero.

    It sets the classifier's `classes_`. The keywords go to scikit-learn's `validate_data`.
    """
    X, y = validate_data(classifier, X, y, dtype=np.float64, **accepted)
    check_classification_targets(y)
    weight = row_weights(sample_weight, len(y))
    classifier.classes_, y = np.unique(y, return_inverse=True)
    counted = weight > 0
    return X[counted], y[counted], weight[counted]


def row_weights(sample_weight: Any, rows: int) -> Array:
    """Return a checked weight for each row."""
    if sample_weight is None or isinstance(sample_weight, Real):
        sample_weight = np.full(rows, 1.0 if sample_weight is None else sample_weight)
    weight: Array = check_array(
        sample_weight,
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="sample_weight",
    )
    if weight.shape != (rows,):
        raise ValueError(f"sample_weight has shape {weight.shape}, but there are {rows} rows.")
    if not weight.any():
        raise ValueError("Every sample weight is zero. At least one must be positive.")
    return weight
