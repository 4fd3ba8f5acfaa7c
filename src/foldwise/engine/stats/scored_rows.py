"""The weighted counts and means that metrics are computed from."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.threshold_rule import Costs


@dataclass(frozen=True, eq=False)
class Sweep:
    """The weighted true and false positives at each threshold, from high to low.

    A row is positive at or above the threshold. The first threshold is above every probability, and
    the last is the smallest probability.
    """

    threshold: Array
    tp: Array
    fp: Array

    @staticmethod
    def of(is_positive: Array, probability: Array, weight: Array | None = None) -> Sweep:
        """Return the sweep over every distinct probability."""
        # A stable sort is nearly free if the rows are already sorted.
        order = np.argsort(-probability, kind="stable")
        falling = probability[order].astype(float)
        weights = np.ones(len(order)) if weight is None else weight[order]
        ends = np.append(np.flatnonzero(np.diff(falling)), len(order) - 1)
        return Sweep(
            threshold=np.append(np.nextafter(falling[0], np.inf), falling[ends]),
            tp=np.append(0.0, np.cumsum(weights * is_positive[order])[ends]),
            fp=np.append(0.0, np.cumsum(weights * ~is_positive[order])[ends]),
        )

    @property
    def has_both_classes(self) -> bool:
        return bool(self.tp[-1] > 0 and self.fp[-1] > 0)

    @property
    def tpr(self) -> Array:
        rate: Array = self.tp / self.tp[-1]
        return rate

    @property
    def fpr(self) -> Array:
        rate: Array = self.fp / self.fp[-1]
        return rate

    def places(self, most: int) -> Array:
        """Return at most `most` indices into the sweep, evenly spaced along the ROC curve."""
        if len(self.threshold) <= most:
            return np.arange(len(self.threshold))
        travelled = self.tpr + self.fpr
        return np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], most)))

    def position(self, rule: float | str | Costs) -> int:
        """Return the index of the threshold that `rule` picks. A tie goes to the highest."""
        missed = self.tp[-1] - self.tp
        match rule:
            case "youden":
                loss = self.fpr - self.tpr
            case "closest":
                loss = np.hypot(self.fpr, 1 - self.tpr)
            case "f1":
                loss = -self.tp / (2 * self.tp + self.fp + missed)
            case Costs(false_positive, false_negative):
                loss = false_positive * self.fp + false_negative * missed
            case _:
                return max(int(np.count_nonzero(self.threshold >= float(rule))) - 1, 0)
        return int(np.argmin(loss))


@dataclass(frozen=True)
class ScoredRows:
    """Predictions, as a metric reads them. Each class or label is counted against the rest."""

    rows: Predictions
    positive: int | None
    quantile: float | None = None

    @cached_property
    def weight(self) -> Array:
        return np.ones(len(self.rows)) if self.rows.weight is None else self.rows.weight

    @property
    def errors(self) -> Array:
        return np.asarray(self.rows.actual - self.rows.predicted)

    @property
    def multilabel(self) -> bool:
        return self.rows.actual.ndim == 2

    def mean(self, values: Array) -> float:
        """Return the weighted mean of one value for each row."""
        return float(np.average(values, weights=self.rows.weight))

    @cached_property
    def counts(self) -> tuple[Array, Array, Array]:
        """The weight of the true positives, the actual rows and the predicted rows, by class."""
        actual, predicted, weight = self.rows.actual, self.rows.predicted, self.weight
        if self.multilabel:
            return weight @ (actual * predicted), weight @ actual, weight @ predicted
        size = max(int(actual.max()), int(predicted.max()), 1) + 1
        return (
            np.bincount(actual, weight * (actual == predicted), size),
            np.bincount(actual, weight, size),
            np.bincount(predicted, weight, size),
        )

    def ratio(self, part: Array, whole: Array) -> float:
        """Return the positive class's ratio, or else the macro average over the classes."""
        if self.positive is not None:
            return float(part[self.positive] / whole[self.positive])
        # As in scikit-learn, a class that occurs but is never predicted right counts as 0.
        occurs = self.counts[1] + self.counts[2] > 0
        return float(np.nan_to_num(part / whole)[occurs].mean()) if occurs.any() else np.nan

    def area(self, under: Callable[[Array, Array], float]) -> float:
        """Return the mean over classes of a function of the cumulative true and false positives."""
        areas = [under(sweep.tp, sweep.fp) for sweep in self._sweeps]
        return float(np.mean(areas)) if areas else np.nan

    @cached_property
    def _sweeps(self) -> list[Sweep]:
        if (probability := self.rows.probability) is None:
            return []
        columns = range(probability.shape[1]) if self.positive is None else [self.positive]
        actual = ((self.rows.one_against_rest(at)[0], probability[:, at]) for at in columns)
        return [Sweep.of(y, p, self.rows.weight) for y, p in actual if y.any() and not y.all()]
