"""Shared fits for ridge, lasso and elastic net: one Gram matrix serves every alpha."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array
from foldwise.engine.shared_fits import Matrices


def _centred(fold: Matrices, intercept: bool) -> tuple[Array, Array, Array, float]:
    """Return X and y centred and weighted, the rows to predict centred alike, and y's mean."""
    x_mean = np.average(fold.X, axis=0, weights=fold.weight) if intercept else 0.0
    y_mean = float(np.average(fold.y, weights=fold.weight)) if intercept else 0.0
    X, y = fold.X - x_mean, fold.y - y_mean
    if fold.weight is not None:
        X *= np.sqrt(fold.weight)[:, None]
        y *= np.sqrt(fold.weight)
    return X, y, fold.scored - x_mean, y_mean


def ridge(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Solve for every alpha from one product of the rows: X'X, or XX' for a wide table."""
    if not fold.dense:
        return
    X, y, scored, mean = _centred(fold, models[0].fit_intercept)
    if X.shape[1] <= X.shape[0]:
        product, right = X.T @ X, X.T @ y
    else:
        product, right, scored = X @ X.T, y, scored @ X.T
    values, vectors = np.linalg.eigh(product)
    rotated = vectors.T @ right
    for model in models:
        # Rounding in the smallest eigenvalues would outweigh so weak a penalty.
        if model.alpha + values[0] <= values[-1] * 1e-10:
            return
        yield scored @ (vectors @ (rotated / (values + model.alpha))) + mean


def coordinate_descent(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Run coordinate descent for each alpha on one precomputed X'X.

    Each alpha starts from zero, as a plain fit does. A warm start would stop at another point
    within the tolerance, which changes the scores on collinear tables.
    """
    from sklearn.linear_model import enet_path

    rows, width = fold.X.shape
    if not fold.dense or width > rows:
        return
    X, y, scored, mean = _centred(fold, models[0].fit_intercept)
    if fold.weight is not None:
        to_mean_one = np.sqrt(rows / fold.weight.sum())
        X, y = X * to_mean_one, y * to_mean_one
    gram, right = X.T @ X, X.T @ y
    for model in models:
        _, coefficients, _ = enet_path(
            X,
            y,
            l1_ratio=model.l1_ratio,
            alphas=[model.alpha],
            precompute=gram,
            Xy=right,
            copy_X=False,
            check_input=False,
            max_iter=model.max_iter,
            tol=model.tol,
        )
        yield scored @ coefficients[:, 0] + mean
