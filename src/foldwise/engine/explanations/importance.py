"""Permutation importance: how much worse held-out rows score with one column shuffled."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.features import features
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

ROWS = (100, 2000)
"""The bounds on the number of held-out rows that are sampled."""
REPEATS = 5
MOST_SHUFFLED = 500
"""Each shuffle predicts whole rows, so shuffling every feature takes quadratic time."""
SHUFFLED_IF_SLOW = 50
"""How many of more features than that are shuffled, for a model that predicts slowly."""


@dataclass(frozen=True, kw_only=True)
class Importance:
    feature: str
    value: float | None
    """The mean drop in score."""
    spread: float | None
    """Its standard deviation over the shuffles."""


@dataclass(frozen=True, kw_only=True)
class Importances:
    features: tuple[Importance, ...]
    """The most important first."""
    rows: int
    repeats: int
    skipped: int = 0
    """How many features of a wide table were not shuffled."""


@explanation("importance", costly=True)
def importance(context: Context) -> Importances:
    from foldwise.engine.fitting.pipelines import ModelOutput, predictions_of
    from foldwise.engine.inspection.probing import affordable_predictions, predicts_slowly
    from foldwise.engine.scoring.scores import score_for

    problem, metric = context.problem, METRICS[context.result.metric]
    each = affordable_predictions(problem) // len(problem.features)
    models = list(models_and_rows(context, int(np.clip(each // 2, *ROWS))))
    rows = sum(len(held) for _, held in models)
    repeats = int(np.clip(each // rows, 1, REPEATS))
    random = np.random.default_rng(problem.spec.seed)
    is_slow = len(problem.features) > MOST_SHUFFLED and predicts_slowly(problem)
    chosen = leading_features(context, *models[0], SHUFFLED_IF_SLOW if is_slow else MOST_SHUFFLED)
    by_model = [_shuffled(problem, model, held, chosen, repeats, random) for model, held in models]
    outputs = [
        ModelOutput(*each)
        for each in zip(*map(np.hstack, zip(*by_model, strict=True)), strict=True)
    ]
    first = predictions_of(problem, np.hstack([held for _, held in models]), outputs[0])
    scores = [
        score_for(problem, replace(first, **vars(output)), [metric.name])[metric.name]
        for output in outputs
    ]
    intact, *shuffled = (np.nan if found is None else metric.loss(found) for found in scores)
    if np.isnan(intact):
        raise InputError(
            f"These held-out rows have no {metric.label}, so importances cannot be computed."
        )
    losses = np.reshape(shuffled, (-1, repeats)) - intact
    found = [
        Importance(
            feature=problem.features[at],
            value=float(loss.mean()) if np.isfinite(loss).all() else None,
            spread=float(loss.std()) if np.isfinite(loss).all() and repeats > 1 else None,
        )
        for at, loss in zip(chosen, losses, strict=True)
    ]
    found.sort(key=lambda one: np.inf if one.value is None else -one.value)
    skipped = len(problem.features) - len(chosen)
    return Importances(features=tuple(found), rows=rows, repeats=repeats, skipped=skipped)


def leading_features(context: Context, model: Any, rows: Array, most: int) -> Array:
    """Return the positions of the features that a model relies on most, in the table's order.

    If the model has no weights to say so, they are those most related to the target.
    """
    from foldwise.engine.contributions.parts import as_one_part

    problem, count = context.problem, len(context.problem.features)
    if count <= most:
        return np.arange(count)
    part = as_one_part(problem, model)
    weights = getattr(part.rest, "feature_importances_", None)
    if isinstance(slopes := getattr(part.rest, "coef_", None), np.ndarray):
        prepared = part.prepare(problem.X.iloc[rows])
        spread = prepared.std(axis=0) if isinstance(prepared, np.ndarray) else 1
        weights = abs(np.atleast_2d(slopes)).sum(axis=0) * spread
    if weights is not None and part.owners is not None:
        sizes = np.bincount(part.owners, weights, count)
    else:
        strengths = features.compute(context).strengths
        sizes = np.array([strengths[name] or 0 for name in problem.features])
    return np.sort(np.argsort(-sizes, kind="stable")[:most])


def models_and_rows(context: Context, most: int) -> Iterator[tuple[Any, Array]]:
    """Yield models with rows that they were not fitted on, until there are about `most` rows."""
    from foldwise.engine.inspection.refits import few_folds, on_folds, refit_fold
    from foldwise.engine.training.build_result import winner_of

    problem, result = context.problem, context.result
    if context.test is not None:
        yield context.pipeline, _sample(problem, context.test.row, most)
        return
    folds = few_folds(problem)
    if problem.split.group:  # one fold's few groups may be unlike the rest
        most //= len(folds)
    problem, rows = on_folds(problem, folds), 0
    # By time, the last folds are the most like the final model.
    for number, fold in reversed(list(enumerate(folds))):
        held = _sample(problem, fold.valid, most)
        try:
            model = refit_fold(problem, result, winner_of(result), number)
        except ValueError as error:
            raise InputError(f"The model cannot be fitted again on a fold: {error}") from error
        yield model, held
        if (rows := rows + len(held)) >= most / 2 and not problem.split.group:
            return


def _sample(problem: Problem, rows: Array, most: int) -> Array:
    """Return about `most` of the rows, with some of each class among them."""
    from foldwise.engine.stats.arrays import subsample

    if len(rows) <= most or not len(problem.target.labels):
        return subsample(rows, most)
    y = problem.y[rows]
    classes = (rows[y == label] for label in np.unique(y))
    return np.concatenate([subsample(part, -(-len(part) * most // len(rows))) for part in classes])


def _donors(
    problem: Problem, rows: Array, repeats: int, random: np.random.Generator
) -> tuple[Array, Array]:
    """Return the rows to take values from, and positions among them by feature, repeat and row.

    They begin with `rows`. Rows that are held out by group or time may all share a value, which
    a shuffle among them would leave as it is. They get the values of training rows instead.
    """
    pool, first = rows, 0
    if problem.split.group or problem.split.time:
        drawn = random.permutation(np.union1d(problem.train, rows))[: len(rows) * repeats]
        pool, first = np.concatenate([rows, drawn]), len(rows)
    shuffles = len(problem.features) * repeats
    donors = [first + random.permutation(len(pool) - first)[: len(rows)] for _ in range(shuffles)]
    return pool, np.reshape(donors, (-1, repeats, len(rows)))


def _shuffled(
    problem: Problem,
    model: Any,
    rows: Array,
    chosen: Array,
    repeats: int,
    random: np.random.Generator,
) -> list[Array]:
    """Return the predictions of `rows`, and any probabilities, with the shuffle as the first axis.

    The intact rows come first. They are prepared once, unless that mixes their columns.
    """
    import pandas as pd

    from foldwise.engine.contributions.parts import as_one_part
    from foldwise.engine.fitting.pipelines import model_output
    from foldwise.engine.inspection.probing import explaining_failure

    pool, donors = _donors(problem, rows, repeats, random)
    X, own = problem.X.iloc[pool], np.arange(len(rows))
    # A row often gets its own value back, or the same one twice. Each outcome is predicted once.
    keys = [own[None]]
    for feature in chosen.tolist():
        codes, values = X.iloc[:, feature].array.factorize(use_na_sentinel=False)
        examples = np.empty(len(values), dtype=np.intp)
        examples[codes] = np.arange(len(codes))
        given = codes[donors[feature]]
        changed = ((feature + 1) * len(pool) + examples[given]) * len(rows) + own
        keys.append(np.where(given == codes[own], own, changed))
    places, distinct = pd.factorize(np.concatenate(keys).ravel())
    shape = (len(problem.features) + 1, len(pool), len(rows))
    feature_from_one, donor, row = np.unravel_index(distinct, shape)

    part = as_one_part(problem, model)
    with explaining_failure():
        batches = part.swapped(part.prepare(X), row, donor, feature_from_one - 1)
        outputs = [model_output(problem, part.rest, batch) for batch in batches]
    fields = zip(*((each.predicted, each.probability) for each in outputs), strict=True)
    by_shuffle = places.reshape(-1, len(rows))
    return [np.concatenate(part).take(by_shuffle, axis=0) for part in fields if part[0] is not None]
