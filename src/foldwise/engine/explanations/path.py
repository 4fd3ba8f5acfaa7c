"""How a penalised regression's coefficients shrink as the penalty grows."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.coefficients import SHRUNKEN
from foldwise.engine.predictions import Array
from foldwise.engine.result import Result
from foldwise.errors import InputError

ALPHAS = 25
MOST_LINES = 6
MOST_CELLS = 2_000_000


@dataclass(frozen=True, kw_only=True)
class CoefficientPath:
    alphas: tuple[float, ...]
    """In increasing order."""
    lines: dict[str, tuple[float, ...]]
    """The standardised coefficients of the terms that are largest at the run's own alpha."""
    terms: int
    alpha: float
    rows: int


def has_path(result: Result) -> bool:
    return result.model in SHRUNKEN


@explanation("path", costly=True, follows_test=False)
def path(context: Context) -> CoefficientPath:
    from sklearn.base import clone

    from foldwise.engine.inspection.linear_form import spreads
    from foldwise.engine.preprocessing.feature_origins import origins
    from foldwise.engine.stats.arrays import subsample

    problem = context.problem
    if not has_path(context.result):
        raise InputError("Only ridge, lasso and elastic net have a coefficient path.")
    last = context.pipeline[-1]
    rows = subsample(problem.fitted, max(MOST_CELLS // last.n_features_in_, 2000))
    # A target encoder's `fit_transform` differs from its `transform`, so fit the steps again.
    pipeline, y = clone(context.pipeline), problem.y[rows]
    matrix = problem.X.iloc[rows]
    for _, step in pipeline.steps[:-1]:
        matrix = step.fit_transform(matrix, y)
    if hasattr(last, "transformer_"):
        y = last.transformer_.transform(y[:, None]).ravel()
    # Ridge's loss is a sum over rows, so weight the sample up to the full table.
    weight = np.full(len(rows), len(problem.fitted) / len(rows))
    if problem.weight is not None:
        weight *= problem.weight[rows]

    model = clone(getattr(last, "regressor_", last))
    own, spread = float(model.alpha), spreads(matrix)
    alphas = _alphas(model, matrix, y, weight, spread)
    if "warm_start" in model.get_params():
        model.set_params(warm_start=True, max_iter=min(model.max_iter, 1000))
    falling = [
        model.set_params(alpha=a).fit(matrix, y, weight).coef_ * spread for a in alphas[::-1]
    ]
    lines = np.array(falling[::-1]).T
    largest = np.lexsort((-abs(lines).max(axis=1), -abs(lines[:, abs(alphas - own).argmin()])))
    terms = origins(pipeline)
    return CoefficientPath(
        alphas=tuple(alphas.tolist()),
        lines={terms[at].name: tuple(lines[at].tolist()) for at in largest[:MOST_LINES]},
        terms=len(terms),
        alpha=own,
        rows=len(rows),
    )


def _alphas(model: Any, matrix: Any, y: Array, weight: Array, spread: Array) -> Array:
    """Return alphas from almost no penalty to full shrinkage, including the model's own."""
    if share := getattr(model, "l1_ratio", 0):
        pull = matrix.T @ (weight * (y - np.average(y, weights=weight))) / weight.sum()
        top, decades = abs(pull).max() / share, 3 if share == 1 else 5
    else:
        rows = 1 if hasattr(model, "l1_ratio") else weight.sum()
        top, decades = 100 * rows * (spread**2).max(), 6
    ends = [end for end in (top / 10**decades, top, model.alpha) if end > 0] or [1.0]
    alphas = np.geomspace(min(ends), max(ends), ALPHAS)
    return np.union1d(alphas, [model.alpha]) if model.alpha else alphas
