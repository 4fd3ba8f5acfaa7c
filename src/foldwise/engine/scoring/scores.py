"""Scores from predictions. They equal scikit-learn's, but what is undefined is None, never 0."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.metrics import metrics_for
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Metrics, Scores
from foldwise.engine.scoring.threshold import Sweep
from foldwise.engine.spec import Task

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

RANK_METRICS = ("roc_auc", "average_precision")
"""Metrics that compare rows with each other, and so cannot be pooled over different models."""
_NEED_PREDICTIONS = ("precision", "mcc")
"""Metrics that a model can make undefined. Skipping those folds would flatter it."""
_EPSILON = float(np.finfo(float).eps)


def score(
    task: Task,
    predictions: Predictions,
    positive: int | None = None,
    names: Sequence[str] | None = None,
) -> Metrics:
    """Return the named metrics, or all of the task's, over all the predictions together.

    >>> actual, predicted = np.array([3, -0.5, 2, 7]), np.array([2.5, 0, 2, 8.5])
    >>> rows = Predictions(row=np.arange(4), fold=np.zeros(4), actual=actual, predicted=predicted)
    >>> score(Task.REGRESSION, rows)["mse"]
    0.6875
    """
    scorer = _Amounts(predictions) if task is Task.REGRESSION else _Classes(predictions, positive)
    with np.errstate(all="ignore"):
        values = {name: float(getattr(scorer, name)()) for name in names or metrics_for(task)}
    return {name: value if np.isfinite(value) else None for name, value in values.items()}


def mean_score(name: str, folds: Sequence[float | None]) -> float | None:
    """Return the mean over the folds whose rows allow the metric."""
    known = [value for value in folds if value is not None]
    if not known or (name in _NEED_PREDICTIONS and len(known) < len(folds)):
        return None
    return float(np.mean(known))


def summarise(problem: Problem, predictions: Predictions, *, folded: bool = True) -> Scores:
    """Return the scores of out-of-fold predictions, or with `folded` off, of one model's."""
    task, positive = problem.task, problem.positive
    matrix = confusion(problem, predictions)
    if not folded or problem.validation.pooled:
        metrics = score(task, predictions, positive)
        if folded:
            metrics |= {name: None for name in RANK_METRICS if name in metrics}
        return Scores(metrics=metrics, confusion=matrix)
    folds = tuple(score(task, fold, positive) for fold in predictions.by_fold())
    means, spread = {}, {}
    for name in metrics_for(task):
        values = [fold[name] for fold in folds]
        known = [value for value in values if value is not None]
        means[name] = mean_score(name, values)
        spread[name] = float(np.std(known)) if means[name] is not None and known[1:] else None
    return Scores(metrics=means, spread=spread, folds=folds, confusion=matrix)


def confusion(problem: Problem, predictions: Predictions) -> tuple[tuple[int, ...], ...] | None:
    """Return the rows counted by actual and predicted class, if each has one class."""
    if not (size := len(problem.target.labels)):
        return None
    cells = predictions.actual.astype(np.int64) * size + predictions.predicted
    return tuple(map(tuple, np.bincount(cells, minlength=size**2).reshape(size, size).tolist()))


@dataclass(frozen=True)
class _Amounts:
    rows: Predictions

    def _mean(self, values: Array) -> float:
        return float(np.average(values, weights=self.rows.weight))

    def mse(self) -> float:
        return self._mean((self.rows.actual - self.rows.predicted) ** 2)

    def rmse(self) -> float:
        return float(np.sqrt(self.mse()))

    def mae(self) -> float:
        return self._mean(np.abs(self.rows.actual - self.rows.predicted))

    def r2(self) -> float:
        actual = self.rows.actual
        variance = self._mean((actual - self._mean(actual)) ** 2)
        return 1 - self.mse() / variance if np.ptp(actual) and variance else np.nan


@dataclass(frozen=True)
class _Classes:
    """Each class, or label, is scored against the rest; past two, the scores are averaged."""

    rows: Predictions
    positive: int | None

    @cached_property
    def _weight(self) -> Array:
        return np.ones(len(self.rows)) if self.rows.weight is None else self.rows.weight

    @cached_property
    def _counts(self) -> tuple[Array, Array, Array]:
        """The weight of the hits, of the actual rows and of the predicted rows, by class."""
        actual, predicted, weight = self.rows.actual, self.rows.predicted, self._weight
        if actual.ndim == 2:
            return weight @ (actual * predicted), weight @ actual, weight @ predicted
        size = max(int(actual.max()), int(predicted.max()), 1) + 1
        return (
            np.bincount(actual, weight * (actual == predicted), size),
            np.bincount(actual, weight, size),
            np.bincount(predicted, weight, size),
        )

    def _average(self, part: Array, whole: Array) -> float:
        if self.positive is not None:
            return float(part[self.positive] / whole[self.positive])
        # As in scikit-learn, a class that occurs and is never hit counts as 0 in a macro average.
        _, actual, predicted = self._counts
        occurs = actual + predicted > 0
        return float(np.nan_to_num(part / whole)[occurs].mean()) if occurs.any() else np.nan

    def accuracy(self) -> float:
        right = (self.rows.actual == self.rows.predicted).reshape(len(self.rows), -1).all(axis=1)
        return float(np.average(right, weights=self._weight))

    def balanced_accuracy(self) -> float:
        if self.rows.actual.ndim == 2:
            return (self.recall() + self.specificity()) / 2
        hits, actual, _ = self._counts
        return float((hits / actual)[actual > 0].mean())

    def precision(self) -> float:
        return self._average(self._counts[0], self._counts[2])

    def recall(self) -> float:
        return self._average(self._counts[0], self._counts[1])

    def specificity(self) -> float:
        hits, actual, predicted = self._counts
        others = self._weight.sum() - actual
        return self._average(others - (predicted - hits), others)

    def f1(self) -> float:
        hits, actual, predicted = self._counts
        return self._average(2 * hits, actual + predicted)

    def mcc(self) -> float:
        hits, actual, predicted = self._counts
        total = self._weight.sum()
        if self.rows.actual.ndim == 2:
            spread = np.sqrt(actual * predicted * (total - actual) * (total - predicted))
            each = (total * hits - actual * predicted) / spread
            return float(np.nan_to_num(each).mean()) if np.isfinite(each).any() else np.nan
        if np.count_nonzero(actual) < 2 or np.count_nonzero(predicted) < 2:
            return np.nan
        spread = np.sqrt((total**2 - predicted @ predicted) * (total**2 - actual @ actual))
        return float((total * hits.sum() - actual @ predicted) / spread)

    @cached_property
    def _sweeps(self) -> list[tuple[Array, Array]]:
        """The true and false positives as the threshold falls, for each class that has both."""
        probability = self.rows.probability
        if probability is None:
            return []
        sweeps = []
        for column in range(probability.shape[1]) if self.positive is None else [self.positive]:
            is_hit, _ = self.rows.one_against_rest(column)
            if is_hit.any() and not is_hit.all():
                sweep = Sweep.of(is_hit, probability[:, column], self.rows.weight)
                sweeps.append((sweep.tp, sweep.fp))
        return sweeps

    def roc_auc(self) -> float:
        areas = [np.trapezoid(tp, fp) / (tp[-1] * fp[-1]) for tp, fp in self._sweeps]
        return float(np.mean(areas)) if areas else np.nan

    def average_precision(self) -> float:
        areas = [np.diff(tp) @ (tp[1:] / (tp + fp)[1:]) / tp[-1] for tp, fp in self._sweeps]
        return float(np.mean(areas)) if areas else np.nan

    def log_loss(self) -> float:
        if self.rows.probability is None:
            return np.nan
        truth = self.rows.probability_of_truth()
        losses = -np.log(np.clip(truth, _EPSILON, 1 - _EPSILON)).mean(axis=1)
        return float(np.average(losses, weights=self._weight))
