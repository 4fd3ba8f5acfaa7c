"""Partial dependence, fitted curves and decision boundaries of the final model."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.mechanisms.knob import model_at
from foldwise.engine.explanations.residuals import SCATTER_POINTS, sample_of
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.spec import Task
from foldwise.errors import InputError, suggest

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

STEPS = 25
MOST_LEVELS = 15
MOST_ROWS = 500
CURVE_STEPS = 120
PLANE = (80, 40)
MOVABLE = (Kind.NUMERIC, Kind.DATE, Kind.CATEGORY, Kind.BOOLEAN)


@dataclass(frozen=True, kw_only=True)
class Dependence:
    """The mean prediction, with the feature set to each value in all of the rows."""

    numbers: tuple[float, ...]
    """The grid of a numeric feature, or of a date in days since 1970."""
    levels: tuple[str, ...]
    """The grid of a categorical feature: its most common levels."""
    means: dict[str, tuple[float, ...]]
    """The mean prediction or class probability at each grid value, by target or class."""
    rows: int


@dataclass(frozen=True, kw_only=True)
class Points:
    """Held-out rows to plot: one or two features, and the actual value or class index."""

    x: tuple[float, ...]
    y: tuple[float, ...]
    classes: tuple[int, ...] = ()


@dataclass(frozen=True, kw_only=True)
class FittedCurve:
    x: tuple[float, ...]
    predicted: tuple[float, ...]
    points: Points


@dataclass(frozen=True, kw_only=True)
class Boundary:
    cells: tuple[tuple[int, ...], ...]
    """Positions in the classes, with the first row at the bottom."""
    across: tuple[float, float]
    up: tuple[float, float]
    points: Points


@explanation("dependence", follows_test=False)
def dependence(context: Context, feature: str) -> Dependence:
    from foldwise.engine.inspection.probing import affordable_predictions, probe, with_values
    from foldwise.engine.stats.arrays import subsample

    problem = context.problem
    values = varied_values(problem, feature, MOVABLE)
    is_level = problem.table.columns[feature].kind in (Kind.CATEGORY, Kind.BOOLEAN)
    if is_level:
        counts = values.value_counts()
        grid = sorted(counts[counts > 0].index[:MOST_LEVELS])
    elif values.nunique() <= STEPS:
        grid = sorted(values.drop_duplicates())
    else:
        low, high = values.quantile([0.02, 0.98])
        low, high = (low, high) if low < high else (values.min(), values.max())
        grid = [low + (high - low) * share for share in np.linspace(0, 1, STEPS)]
    rows = subsample(problem.train, min(MOST_ROWS, affordable_predictions(problem) // STEPS))
    moved = [value for value in grid for _ in rows]
    X = with_values(problem.X.iloc[np.tile(rows, len(grid))].reset_index(drop=True), feature, moved)
    output = probe(problem, context.pipeline, X)
    outputs = output.predicted if output.probability is None else output.probability
    weight = None if problem.weight is None else problem.weight[rows]
    means = np.average(outputs.reshape(len(grid), len(rows), -1), axis=1, weights=weight)
    labels = problem.classes or problem.spec.target
    shown = range(len(labels)) if problem.positive is None else [problem.positive]
    return Dependence(
        numbers=() if is_level else tuple(_as_numbers(X[feature])[:: len(rows)].tolist()),
        levels=tuple(map(str, grid)) if is_level else (),
        means={labels[at]: tuple(means[:, at].tolist()) for at in shown},
        rows=len(rows),
    )


@explanation("fitted-curve")
def fitted_curve(context: Context, feature: str, knob: str = "") -> FittedCurve:
    """Predict along one feature, with the others at their typical values."""
    from foldwise.engine.inspection.probing import probe, typical_rows, with_values

    problem = context.problem
    if problem.task is not Task.REGRESSION:
        raise InputError("Only a regression has a fitted curve. See the dependence instead.")
    values = varied_values(problem, feature, (Kind.NUMERIC,))
    x = np.linspace(values.min(), values.max(), CURVE_STEPS)
    X = with_values(typical_rows(problem, len(x)), feature, x)
    predicted = probe(problem, model_at(context, knob), X).predicted
    rows, (across,) = held_out_values(context, feature)
    points = Points(x=tuple(across.tolist()), y=tuple(rows.actual.astype(float).tolist()))
    return FittedCurve(x=tuple(x.tolist()), predicted=tuple(predicted.tolist()), points=points)


@explanation("boundary")
def boundary(context: Context, across: str, up: str, knob: str = "") -> Boundary:
    """Return the predicted class over the plane of two features."""
    problem = context.problem
    if problem.task not in (Task.BINARY, Task.MULTICLASS):
        raise InputError("A decision boundary needs one class a row. See the dependence instead.")
    cells, limits = over_plane(problem, model_at(context, knob), across, up)
    rows, values = held_out_values(context, across, up)
    return Boundary(
        cells=tuple(map(tuple, cells.tolist())),
        across=limits[0],
        up=limits[1],
        points=Points(
            x=tuple(values[0].tolist()),
            y=tuple(values[1].tolist()),
            classes=tuple(rows.actual.tolist()),
        ),
    )


def over_plane(
    problem: Problem, model: Any, across: str, up: str
) -> tuple[Array, list[tuple[float, float]]]:
    """Return predictions over two features, with the others typical, and the two axes' limits."""
    from foldwise.engine.inspection.probing import probe, typical_rows, with_values

    if across == up:
        raise InputError(f'Choose two different features: both axes are "{up}".', "view")
    limits = [axis_limits(varied_values(problem, name, (Kind.NUMERIC,))) for name in (across, up)]
    edges = [np.linspace(*ends, cells + 1) for ends, cells in zip(limits, PLANE, strict=True)]
    x, y = np.meshgrid(*((each[1:] + each[:-1]) / 2 for each in edges))
    X = with_values(with_values(typical_rows(problem, x.size), across, x.ravel()), up, y.ravel())
    return probe(problem, model, X).predicted.reshape(x.shape), limits


def varied_values(problem: Problem, feature: str, kinds: tuple[Kind, ...]) -> Any:
    """Return a feature's training values, or raise an InputError if it cannot be varied."""
    from foldwise.engine.inspection.probing import training_values

    suited = [name for name in problem.features if problem.table.columns[name].kind in kinds]
    if feature not in suited:
        raise InputError(f'"{feature}" cannot be shown here. {suggest(feature, suited)}', "view")
    values = training_values(problem, feature)
    if values.nunique() < 2:
        raise InputError(f'"{feature}" does not vary in the training rows.', "view")
    return values


def axis_limits(values: Any) -> tuple[float, float]:
    """Return a feature's range, without the far outliers that would squash the rest."""
    low, high = values.quantile([0.01, 0.99])
    reach = (high - low) / 4 or np.inf
    return float(max(values.min(), low - reach)), float(min(values.max(), high + reach))


def _as_numbers(column: Any) -> Array:
    from foldwise.engine.stats.arrays import as_floats

    return as_floats(column) / (86_400 if column.dtype.kind == "M" else 1)


def held_out_values(context: Context, *names: str) -> tuple[Predictions, Array]:
    """Return a sample of the held-out rows that have these features, and their values."""
    rows = context.held_out.once_each()
    values = context.problem.X[list(names)].iloc[rows.row].to_numpy(dtype=float)
    filled = np.flatnonzero(~np.isnan(values).any(axis=1))
    kept = filled[sample_of(len(filled), SCATTER_POINTS)]
    return rows.take(kept), values[kept].T
