"""Permutation importance: how much worse held-out rows score with one column shuffled."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

ROWS = (100, 2000)
"""The bounds on the number of held-out rows that are sampled."""
REPEATS = 5
BATCH_CELLS = 1_000_000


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


@explanation("importance", costly=True)
def importance(context: Context) -> Importances:
    from foldwise.engine.inspection.probing import affordable_predictions
    from foldwise.engine.scoring.scores import score_for

    problem, metric = context.problem, METRICS[context.result.metric]
    each = affordable_predictions(problem) // len(problem.features)
    models = list(models_and_rows(context, int(np.clip(each // 2, *ROWS))))
    rows = sum(len(held) for _, held in models)
    repeats = int(np.clip(each // rows, 1, REPEATS))
    shuffles = [None, *(name for name in problem.features for _ in range(repeats))]
    random = np.random.default_rng(problem.spec.seed)
    by_model = [_shuffled(problem, model, held, shuffles, random) for model, held in models]
    scores = [
        score_for(problem, Predictions.join(parts), [metric.name])[metric.name]
        for parts in zip(*by_model, strict=True)
    ]
    intact, *shuffled = (np.nan if found is None else metric.loss(found) for found in scores)
    if np.isnan(intact):
        raise InputError(
            f"These held-out rows have no {metric.label}, so importances cannot be computed."
        )
    losses = np.reshape(shuffled, (-1, repeats)) - intact
    found = [
        Importance(
            feature=name,
            value=float(loss.mean()) if np.isfinite(loss).all() else None,
            spread=float(loss.std()) if np.isfinite(loss).all() and repeats > 1 else None,
        )
        for name, loss in zip(problem.features, losses, strict=True)
    ]
    found.sort(key=lambda one: np.inf if one.value is None else -one.value)
    return Importances(features=tuple(found), rows=rows, repeats=repeats)


def models_and_rows(context: Context, most: int) -> Iterator[tuple[Any, Array]]:
    """Yield models with rows that they were not fitted on, until there are about `most` rows."""
    from foldwise.engine.inspection.refits import few_folds, on_folds, refit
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
    for fold in reversed(folds):
        held = _sample(problem, fold.valid, most)
        try:
            model = refit(problem, result, winner_of(result), fold.train)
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


def _shuffled(
    problem: Problem,
    model: Any,
    rows: Array,
    shuffles: list[str | None],
    random: np.random.Generator,
) -> Iterator[Predictions]:
    """Yield the predictions of `rows` with each named feature shuffled, or with none.

    Rows that are held out by group or time may all share a value, which a shuffle among them
    would leave as it is. They get the values of training rows instead.
    """
    import pandas as pd

    from foldwise.engine.fitting.pipelines import predictions_of
    from foldwise.engine.inspection.probing import probe

    X, count = problem.X.iloc[rows], len(rows)
    apart = bool(problem.split.group or problem.split.time)
    donors = np.union1d(problem.train, rows) if apart else rows
    step = max(BATCH_CELLS // X.size, 1)
    for start in range(0, len(shuffles), step):
        batch = shuffles[start : start + step]
        intact = np.tile(np.arange(count), len(batch))
        sources = {name: rows[intact] for name in batch if name is not None}
        for copy, name in enumerate(batch):
            if name is not None:
                drawn = random.choice(donors, count, False) if apart else random.permutation(rows)
                sources[name][copy * count : (copy + 1) * count] = drawn
        stacked = X.iloc[intact].reset_index(drop=True)
        for name, source in sources.items():
            stacked[name] = pd.Series(problem.X[name].array.take(source))
        predicted = predictions_of(problem, rows[intact], probe(problem, model, stacked))
        yield from map(predicted.take, np.split(np.arange(len(intact)), len(batch)))
