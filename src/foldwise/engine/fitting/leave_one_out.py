"""Leave-one-out predictions for least squares from a single fit.

A left-out row's residual is its residual in the full fit divided by one minus its leverage. That
holds only if preprocessing does not depend on the row. Standard scaling does, but for ridge it only
changes each column's penalty, so the normal equations are corrected row by row.
"""

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.models.entry import MAX_LEVELS
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.branches import ModelBranches
from foldwise.engine.preprocessing.pipeline import branches_of
from foldwise.engine.preprocessing.rank import rank_tolerance
from foldwise.engine.problem.problem import Problem
from foldwise.engine.units import Candidate

_CELLS_AT_ONCE = 1_000_000


def has_closed_form(problem: Problem, candidate: Candidate) -> bool:
    """Return whether one fit gives a candidate's predictions on every fold."""
    spec = problem.spec
    if spec.cv != "loo" or spec.nested or problem.weight is not None:
        return False
    if problem.splitter.groups is not None or problem.fittable is not None:
        return False
    if (
        not MEMBERS[candidate.model].closed_form_loo
        or candidate.params.get("fit_intercept") is False
    ):
        return False
    branches = branches_of(problem, candidate)
    steps, X = branches.steps, problem.X.iloc[problem.train]
    numbers, categories = branches.numbers, branches.categories
    learns = (
        steps.selects
        or steps.pca
        or steps.splines
        or steps.prune_correlated
        or steps.target_transform
    )
    if learns or branches.of_kind(Kind.TEXT, Kind.DATE) or branches.sparse:
        return False
    # Least squares predicts the same on any scale; a penalty does not.
    scales = _scales(branches)
    penalised = candidate.model == "ridge" and candidate.params.get("alpha") != 0
    return (
        (not penalised or scales <= {"none"} or scales == {"standard"})
        and len(X) > 2 * (branches.numeric_terms + sum(map(branches.levels, categories)))
        and not X[numbers].isna().any(axis=None)
        and all(steps.transform.of(name, "none") != "yeo-johnson" for name in numbers)
        and all(steps.encode.of(name, "onehot") == "onehot" for name in categories)
        and all(steps.impute.of(name, "constant") != "mode" for name in categories)
        and all(X[name].nunique(dropna=False) < MAX_LEVELS for name in categories)
    )


def left_out_predictions(branches: ModelBranches, X: Array, y: Array, alpha: float) -> Array:
    """Return each row's leave-one-out prediction, given all the rows preprocessed.

    It is NaN for a row that alone decides a coefficient, such as the only one of its level.
    """
    if alpha and _scales(branches) == {"standard"}:
        return _by_corrected_sums(X, y, alpha, scaled=branches.numeric_terms)
    return _by_leverage(X, y, alpha, rank_tolerance(branches.problem))


def _scales(branches: ModelBranches) -> set[str]:
    return {branches.steps.scale.of(name, "standard") for name in branches.numbers}


def _by_corrected_sums(X: Array, y: Array, alpha: float, scaled: int) -> Array:
    """Solve ridge's equations without each row. The first `scaled` columns are standardised."""
    rows, width = X.shape
    mean = y.mean()
    X, y = X - X.mean(axis=0), y - mean
    gram, right, predictions = X.T @ X, X.T @ y, np.full(rows, np.nan)
    if alpha <= gram.max() * 1e-10:  # rounding would outweigh so weak a penalty
        return predictions
    # Leaving a row out moves the means away from it by this factor.
    further = rows / (rows - 1)
    squares, each = np.diag(gram), np.arange(width)
    follows_variance = (each < scaled) & (squares > 1)  # a constant is left as it is
    size = max(1, _CELLS_AT_ONCE // width**2)
    for start in range(0, rows, size):
        some = np.arange(start, min(start + size, rows))
        variances = np.where(follows_variance, (squares - further * X[some] ** 2) / (rows - 1), 1)
        sound = variances.min(axis=1) > 1e-5
        x, own = X[some[sound]], y[some[sound]]
        systems = gram - further * x[:, :, None] * x[:, None, :]
        systems[:, each, each] += alpha * variances[sound]
        slopes = np.linalg.solve(systems, (right - further * x * own[:, None])[..., None])[..., 0]
        predictions[some[sound]] = mean - own / (rows - 1) + further * (x * slopes).sum(axis=1)
    return predictions


def _by_leverage(X: Array, y: Array, alpha: float, tolerance: float) -> Array:
    basis, sizes, _ = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    if alpha:
        kept = sizes**2 / (sizes**2 + alpha)
    else:
        kept = (sizes > sizes[0] * tolerance).astype(float)
    errors = y - y.mean() - basis @ (kept * (basis.T @ (y - y.mean())))
    room = 1 - 1 / len(y) - basis**2 @ kept
    predictions: Array = y - errors / np.where(room > 1e-5, room, np.nan)
    return predictions
