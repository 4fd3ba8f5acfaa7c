"""Scores from predictions. They equal scikit-learn's, but what is undefined is None, never 0."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Metrics, Scores
from foldwise.engine.spec import Task
from foldwise.engine.stats.scored_rows import ScoredRows

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem


def score(
    task: Task,
    predictions: Predictions,
    positive: int | None = None,
    names: Sequence[str] | None = None,
    quantile: float | None = None,
) -> Metrics:
    """Return the named metrics, or all of the task's, over all the predictions together.

    >>> actual, predicted = np.array([3, -0.5, 2, 7]), np.array([2.5, 0, 2, 8.5])
    >>> rows = Predictions(row=np.arange(4), fold=np.zeros(4), actual=actual, predicted=predicted)
    >>> score(Task.REGRESSION, rows)["mse"]
    0.6875
    """
    scored = ScoredRows(predictions, positive, quantile)
    names = names or metrics_for(task, quantile)
    with np.errstate(all="ignore"):
        values = {name: float(METRICS[name].compute(scored)) for name in names}
    return {name: value if np.isfinite(value) else None for name, value in values.items()}


def score_for(
    problem: Problem, predictions: Predictions, names: Sequence[str] | None = None
) -> Metrics:
    """Return `score` for a problem's task, positive class and quantile."""
    return score(problem.task, predictions, problem.positive, names, problem.quantile)


def mean_score(name: str, folds: Sequence[float | None]) -> float | None:
    """Return the mean over the folds in which the metric is defined."""
    known = [value for value in folds if value is not None]
    if not known or (METRICS[name].needs_every_fold and len(known) < len(folds)):
        return None
    return float(np.mean(known))


def summarise(problem: Problem, predictions: Predictions, *, folded: bool = True) -> Scores:
    """Return the scores by fold, or without `folded`, of all the predictions together."""
    matrix = confusion(problem, predictions)
    if not folded or problem.validation.pooled:
        metrics = score_for(problem, predictions)
        if folded:
            metrics |= {name: None for name in metrics if METRICS[name].ranks_rows}
        return Scores(metrics=metrics, confusion=matrix)
    folds = tuple(score_for(problem, fold) for fold in predictions.by_fold())
    means, spread = {}, {}
    for name in metrics_for(problem.task, problem.quantile):
        values = [fold[name] for fold in folds]
        known = [value for value in values if value is not None]
        means[name] = mean_score(name, values)
        spread[name] = float(np.std(known)) if means[name] is not None and known[1:] else None
    return Scores(metrics=means, spread=spread, folds=folds, confusion=matrix)


def confusion(problem: Problem, predictions: Predictions) -> tuple[tuple[int, ...], ...] | None:
    """Return the confusion matrix, or None for regression and multilabel."""
    if not (size := len(problem.target.labels)):
        return None
    cells = predictions.actual.astype(np.int64) * size + predictions.predicted
    return tuple(map(tuple, np.bincount(cells, minlength=size**2).reshape(size, size).tolist()))
