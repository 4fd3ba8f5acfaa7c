"""A support vector classifier's boundary, margins and support vectors."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass, replace
from itertools import combinations
from typing import Any, TypeAlias

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.dependence import PLANE, Points, axis_limits, varied_values
from foldwise.engine.explanations.mechanisms.knob import model_at, turned
from foldwise.engine.explanations.residuals import sample_of
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError

PLANE_ROWS = 2000
"""The most rows of the model that is fitted on two features for the picture."""
DRAWN_ROWS = 120
MOST_VECTORS = 5000
"""Past this many support vectors, a curved margin's width takes too long to compute."""

Path: TypeAlias = tuple[tuple[float, float], ...]


@dataclass(frozen=True, kw_only=True)
class Machine:
    """A fitted SVM. The width and the weights are those of its boundary between two classes."""

    vectors: dict[str, int]
    """The number of support vectors in each class."""
    width: float | None
    """2 / |w|, on the scaled features, or in the kernel's space."""
    weights: dict[str, float]
    """For a linear kernel, in the columns' own units. A positive sum means the second class."""
    intercept: float | None


@dataclass(frozen=True, kw_only=True)
class Margin:
    pair: tuple[int, int]
    """The positions of the two classes that are drawn."""
    machine: Machine
    refitted: bool
    """Whether the picture is of another model, fitted on the two features alone."""
    boundary: tuple[Path, ...]
    margins: tuple[Path, ...]
    across: tuple[float, float]
    up: tuple[float, float]
    points: Points
    supports: tuple[bool, ...]
    """For each point: whether it is on or inside its margin."""


def has_margin(result: Result) -> bool:
    classifies = result.task in (Task.BINARY, Task.MULTICLASS)
    return result.model == "svm" and classifies and len(result.features) > 1


@explanation("margin", follows_test=False)
def margin(context: Context, across: str, up: str, knob: str = "") -> Margin:
    from contourpy import contour_generator

    from foldwise.engine.inspection.fitted_parts import estimator_of, prepared

    problem, names = context.problem, [across, up]
    if across == up:
        raise InputError(f'Choose two different features: both axes are "{up}".', "view")
    columns = [varied_values(problem, name, (Kind.NUMERIC,)) for name in names]
    drawn = final = model_at(context, knob)
    rows, pair = problem.sample(problem.train, PLANE_ROWS), _closest_pair(context, final)
    of_pair = problem.X.index[np.isin(problem.y, pair)]
    parts = [column[column.index.isin(of_pair)] for column in columns]
    limits = [axis_limits(p if p.nunique() > 1 else c) for p, c in zip(parts, columns, strict=True)]
    if refitted := len(problem.features) > 2:
        drawn = _on_plane(context, knob, names, rows)
    svc, sides = estimator_of(drawn)[0], _sides(context, drawn, pair)

    def decide(x: Array, y: Array) -> Array:
        import pandas as pd

        X = pd.DataFrame({across: x, up: y})[[n for n in problem.features if n in names]]
        return _decision(svc, sides, prepared(drawn, X))

    x, y = np.meshgrid(*(np.linspace(*ends, n) for ends, n in zip(limits, PLANE, strict=True)))
    contours = contour_generator(x, y, decide(x.ravel(), y.ravel()).reshape(x.shape))

    def paths(*levels: float) -> tuple[Path, ...]:
        lines: list[Any] = [line for level in levels for line in contours.lines(level)]
        return tuple(tuple(map(tuple, line.tolist())) for line in lines)

    values = problem.X[names].iloc[rows].to_numpy(dtype=float)
    kept = np.flatnonzero(np.isin(problem.y[rows], pair) & ~np.isnan(values).any(axis=1))
    if not len(kept):
        raise InputError(f'No training row has both "{across}" and "{up}".', "view")
    classes = problem.y[rows[kept]]
    reach = np.where(classes == pair[1], 1, -1) * decide(*values[kept].T)
    supports = reach <= 1 + svc.tol
    # Too many points would hide the lines. Support vectors get up to half of the places.
    shown = np.concatenate(
        [
            part[sample_of(len(part), len(kept) if len(kept) <= DRAWN_ROWS else DRAWN_ROWS // 2)]
            for part in (np.flatnonzero(supports), np.flatnonzero(~supports))
        ]
    )
    xs, ys = values[kept[shown]].T.tolist()
    return Margin(
        pair=pair,
        machine=_machine(context, final, pair),
        refitted=refitted,
        boundary=paths(0),
        margins=paths(-1, 1),
        across=limits[0],
        up=limits[1],
        points=Points(x=tuple(xs), y=tuple(ys), classes=tuple(classes[shown].tolist())),
        supports=tuple(supports[shown].tolist()),
    )


def _on_plane(context: Context, knob: str, names: list[str], rows: Array) -> Any:
    """Fit on two features alone, since no slice of a wider model shows rows on its margins."""
    from foldwise.engine.fitting.pipelines import fit
    from foldwise.quiet import ignoring_warnings

    problem, candidate = context.problem, turned(context, knob)
    whole: dict[str, Any] = dict.fromkeys(("select", "select_by", "pca", "prune_correlated"))
    steps = replace(problem.spec.preparation, **whole)
    spec = replace(problem.spec, preparation=steps, calibrate=False, self_train=False)
    plane = replace(problem, spec=spec, features=tuple(n for n in problem.features if n in names))
    params = {name: value for name, value in candidate.params.items() if name not in whole}
    with ignoring_warnings():
        return fit(plane, replace(candidate, params=params), rows)


def _known(context: Context, model: Any) -> list[int]:
    """Return the position among the run's classes of each class that the model knows."""
    labels = context.problem.target.labels.tolist()
    return [labels.index(label) for label in model.classes_.tolist()]


def _closest_pair(context: Context, model: Any) -> tuple[int, int]:
    """Return the two classes that are most often confused. A positive class comes second."""
    if (positive := context.problem.positive) is not None:
        return 1 - positive, positive
    confusion = np.array(context.result.cv.confusion)
    pairs = combinations(sorted(_known(context, model)), 2)
    return max(pairs, key=lambda pair: confusion[pair] + confusion[pair[::-1]])


def _sides(context: Context, model: Any, pair: tuple[int, int]) -> tuple[int, int]:
    """Return where a pair of classes is among the model's own."""
    known = _known(context, model)
    return known.index(pair[0]), known.index(pair[1])


def _column(svc: Any, sides: tuple[int, int]) -> tuple[int, int]:
    """Return a pair's position among the one-against-one machines, and the sign of its second."""
    pairs = list(combinations(range(len(svc.classes_)), 2))
    # scikit-learn's positive side is the later class of two, but the earlier one among more.
    later = 1 if len(pairs) == 1 else -1
    return pairs.index((min(sides), max(sides))), later if sides[0] < sides[1] else -later


def _decision(svc: Any, sides: tuple[int, int], matrix: Any) -> Array:
    column, sign = _column(svc, sides)
    scores = copy(svc).set_params(decision_function_shape="ovo").decision_function(matrix)
    return np.asarray(sign * scores.reshape(len(scores), -1)[:, column])


def _machine(context: Context, model: Any, pair: tuple[int, int]) -> Machine:
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.inspection.fitted_parts import dense, estimator_of

    svc, sides = estimator_of(model)[0], _sides(context, model, pair)
    (column, sign), weights, intercept, squared = _column(svc, sides), {}, None, 0.0
    if svc.kernel == "linear":
        w, terms = sign * dense(svc.coef_)[column], origins(bare_pipeline(model))
        own = w / [term.scale for term in terms]
        intercept = float(sign * svc.intercept_[column] - own @ [term.offset for term in terms])
        weights = {terms[at].name: float(own[at]) for at in np.argsort(-abs(w), kind="stable")}
        squared = float(w @ w)
    elif len(svc.support_) <= MOST_VECTORS:
        # |w|² is the sum of each vector's signed multiplier times its own decision value.
        owner, dual = np.repeat(np.arange(len(svc.classes_)), svc.n_support_), dense(svc.dual_coef_)
        scores = _decision(svc, sides, svc.support_vectors_)
        for side, other, direction in ((*sides, -1), (*sides[::-1], 1)):
            multipliers = abs(dual[other - (other > side), owner == side])
            squared += direction * float(multipliers @ scores[owner == side])
    classes = [(context.result.classes or ())[at] for at in _known(context, model)]
    return Machine(
        vectors=dict(zip(classes, svc.n_support_.tolist(), strict=True)),
        width=2 / squared**0.5 if squared > 0 else None,
        weights=weights,
        intercept=intercept,
    )
