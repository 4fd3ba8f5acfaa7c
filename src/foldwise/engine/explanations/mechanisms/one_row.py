"""How k-nearest neighbours and naive Bayes reach their prediction for one training row."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.dependence import Points
from foldwise.engine.explanations.features import features
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

OFFERED_ROWS = 1000
SHOWN_FEATURES = 3
DRAWN_ROWS = 120

Cell = float | str | None


@dataclass(frozen=True)
class RowNumbers:
    numbers: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class Neighbour:
    row: int | None
    """Its number from 1, or None for a row that SMOTE made."""
    distance: float
    say: float
    """Its share of the vote."""
    target: float | str
    cells: tuple[Cell, ...]
    guessed: bool = False
    """Whether self-training gave it its class."""


@dataclass(frozen=True, kw_only=True)
class Surroundings:
    """A row, its neighbours and some other training rows, over two numeric features."""

    across: str
    up: str
    own: Points
    nearest: Points
    others: Points


@dataclass(frozen=True, kw_only=True)
class Neighbours:
    columns: tuple[str, ...]
    """The features in each row's `cells`."""
    own: Neighbour
    nearest: tuple[Neighbour, ...]
    vote: dict[str, float]
    """Each class's share, largest first. Empty for regression."""
    mean: float | None
    surroundings: Surroundings | None = None


@dataclass(frozen=True, kw_only=True)
class Factor:
    feature: str
    value: Cell
    logs: tuple[float, ...]
    """The natural logarithm of its likelihood in each class."""


@dataclass(frozen=True, kw_only=True)
class BayesProduct:
    classes: tuple[str, ...]
    actual: str
    priors: tuple[float, ...]
    factors: tuple[Factor, ...]
    logs: tuple[float, ...]
    """The natural logarithm of each class's whole product."""
    posteriors: tuple[float, ...]


@explanation("row-numbers", follows_test=False)
def row_numbers(context: Context) -> RowNumbers:
    """Return the numbers, from 1, of the first training rows."""
    return RowNumbers(tuple((np.sort(context.problem.train)[:OFFERED_ROWS] + 1).tolist()))


@explanation("neighbours", follows_test=False)
def neighbours(context: Context, row: int) -> Neighbours:
    """Return the nearest other training rows. The row itself, and its resampled copies, abstain."""
    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.inspection import fitted_parts as parts
    from foldwise.engine.inspection.linear_form import class_names

    problem, pipeline = context.problem, context.pipeline
    position = parts.training_position(problem, row)
    model, transformers = parts.estimator_of(pipeline)
    rows, y = parts.final_rows(problem, context.result, pipeline)
    if "resample" in bare_pipeline(pipeline).named_steps:
        data = parts.training_matrix(problem, pipeline, rows, y)
        rows, y = data.rows, data.y
    asked = min(model.n_neighbors + np.count_nonzero(rows == position), len(rows))
    [distances], [found] = model.kneighbors(
        parts.prepared(pipeline, problem.X.iloc[[position]]), asked
    )
    others = np.flatnonzero(rows[found] != position)[: model.n_neighbors]
    distances, found = distances[others], found[others]
    says = np.ones(len(found))
    if model.weights == "distance":
        says = 1 / distances if distances.all() else (distances == 0).astype(float)
    says /= says.sum()

    vote: dict[str, float] = defaultdict(float)
    mean, labels = None, np.r_[problem.labelled(np.array([position])), y[found]]
    if problem.classes:
        own, *targets = class_names(problem, labels)
        for name, say in zip(targets, says.tolist(), strict=True):
            vote[name] += say
    else:
        own, *targets = labels.astype(float).tolist()
        value = np.array([[says @ parts.as_fitted(transformers, y[found])]])
        for transformer in reversed(transformers):
            value = transformer.inverse_transform(value)
        mean = float(value.item())
    columns = tuple(features.compute(context).kinds)[:SHOWN_FEATURES]

    def describe(at: int, distance: float, say: float, target: float | str) -> Neighbour:
        real = at != parts.SYNTHETIC
        cells = tuple(_cell(problem, at, name) if real else None for name in columns)
        number = at + 1 if real else None
        guessed = real and problem.unlabelled is not None and at in problem.unlabelled
        return Neighbour(
            row=number, distance=distance, say=say, target=target, cells=cells, guessed=guessed
        )

    return Neighbours(
        columns=columns,
        own=describe(position, 0.0, 0.0, own),
        nearest=tuple(
            map(describe, rows[found].tolist(), distances.tolist(), says.tolist(), targets)
        ),
        vote=dict(sorted(vote.items(), key=lambda each: (-each[1], each[0]))),
        mean=mean,
        surroundings=_surroundings(context, position, rows[found][rows[found] != parts.SYNTHETIC]),
    )


def _surroundings(context: Context, position: int, nearest: Array) -> Surroundings | None:
    """Return the picture, over the two most telling numeric features that the row has."""
    from foldwise.engine.stats.arrays import subsample

    problem, known = context.problem, features.compute(context)
    names = [n for n in known.of_kind(Kind.NUMERIC) if _cell(problem, position, n) is not None]
    if len(names := sorted(names, key=lambda name: name in known.stepped)[:2]) < 2:
        return None

    def points(rows: Array) -> Points:
        values = problem.X.iloc[rows][names].to_numpy(dtype=float)
        whole = ~np.isnan(values).any(axis=1)
        x, y = values[whole].T.tolist()
        classes = problem.y[rows[whole]].tolist() if problem.classes else ()
        return Points(x=tuple(x), y=tuple(y), classes=tuple(classes))

    others = np.setdiff1d(subsample(problem.train, DRAWN_ROWS), [position, *nearest])
    return Surroundings(
        across=names[0],
        up=names[1],
        own=points(np.array([position])),
        nearest=points(nearest),
        others=points(others),
    )


@explanation("bayes-product", follows_test=False)
def bayes_product(context: Context, row: int) -> BayesProduct:
    """Return the priors, and each feature's likelihood. Densities are in the column's units."""
    from scipy.special import softmax

    from foldwise.engine.fitting.pipelines import bare_pipeline
    from foldwise.engine.inspection import fitted_parts as parts
    from foldwise.engine.inspection.linear_form import class_names

    problem, pipeline = context.problem, context.pipeline
    position = parts.training_position(problem, row)
    model, terms = parts.estimator_of(pipeline)[0], origins(bare_pipeline(pipeline))
    [values] = parts.dense(parts.prepared(pipeline, problem.X.iloc[[position]]))
    present = model.class_prior_ > 0
    by_name: dict[str, Array] = {}
    for column, logs in _log_likelihoods(model, values, present).items():
        term = terms[column]
        name = term.columns[0] if term.role in ("word", "code") else term.name
        by_name[name] = by_name.get(name, 0) + logs - np.log(term.scale)
    total = np.log(model.class_prior_[present]) + sum(by_name.values())
    if not np.isfinite(total).all():
        raise InputError("These features do not vary, so they have no likelihoods.", "view")
    own = {term.name: term.unscaled(v) for term, v in zip(terms, values.tolist(), strict=True)}
    factors = (
        Factor(
            feature=name,
            value=_cell(problem, position, name) if name in problem.features else own[name],
            logs=tuple(logs.tolist()),
        )
        for name, logs in by_name.items()
    )
    return BayesProduct(
        classes=tuple(class_names(problem, model.classes_[present])),
        actual=(problem.classes or ())[problem.y[position]],
        priors=tuple(model.class_prior_[present].tolist()),
        factors=tuple(factors),
        logs=tuple(total.tolist()),
        posteriors=tuple(softmax(total).tolist()),
    )


def _log_likelihoods(model: Any, values: Array, present: Array) -> dict[int, Array]:
    from foldwise.engine.estimators.naive_bayes import MixedNB, gaussian_log_densities

    if isinstance(model, MixedNB):
        return model.log_likelihoods(values)
    return dict(enumerate(gaussian_log_densities(model, values)[present].T))


def _cell(problem: Problem, position: int, name: str) -> Cell:
    column = problem.X[name].iloc[[position]]
    if column.isna().item():
        return None
    return float(column.item()) if column.dtype.kind in "iuf" else str(column.astype(str).item())
