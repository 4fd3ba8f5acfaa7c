"""Choosing the probability from which a row counts as positive."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.spec import Task
from foldwise.engine.threshold_rule import Costs, parse_rule
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

DEFAULT_THRESHOLD = 0.5
HOLDOUT_PARTS = 5


@dataclass(frozen=True, eq=False)
class Sweep:
    """The weight of the rows called positive, rightly and wrongly, as the threshold falls.

    A row is positive at or above the threshold. The first threshold is above every probability,
    and the last is the least of them.
    """

    threshold: Array
    tp: Array
    fp: Array

    @staticmethod
    def of(is_positive: Array, probability: Array, weight: Array | None = None) -> Sweep:
        """Return the sweep over every distinct probability."""
        # Rows that come in falling order already cost a stable sort next to nothing.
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
        """Return at most `most` places in the sweep, evenly spaced along its ROC curve."""
        if len(self.threshold) <= most:
            return np.arange(len(self.threshold))
        travelled = self.tpr + self.fpr
        return np.unique(np.searchsorted(travelled, np.linspace(0, travelled[-1], most)))

    def position(self, rule: float | str | Costs) -> int:
        """Return the place in the sweep that `rule` picks; of equals, the highest threshold."""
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


def apply_threshold(
    problem: Problem, predictions: Predictions, rule: str
) -> tuple[Predictions, float]:
    """Return out-of-fold predictions labelled by `rule`, and the final model's threshold.

    No row is labelled by a threshold that it helped to choose: each fold's comes from the other
    rows. The final threshold is chosen on them all.
    """
    if problem.task is not Task.BINARY or predictions.probability is None:
        raise InputError(
            f"A threshold needs a target with two classes, and this one is {problem.task}. "
            "Leave the threshold out.",
            "threshold",
        )
    positive = problem.positive
    assert positive is not None
    probability = predictions.probability[:, positive]
    parsed = parse_rule(rule)
    if isinstance(parsed, float):
        final, thresholds = parsed, np.full(len(predictions), parsed)
    else:
        order = np.argsort(-probability, kind="stable")
        falling = predictions.take(order)
        final, thresholds = _choose(falling, positive, parsed), np.empty(len(predictions))
        parts = _parts(predictions)[order]
        for part in np.unique(parts):
            others = falling.take(~np.isin(falling.row, falling.row[parts == part]))
            thresholds[order[parts == part]] = _choose(others, positive, parsed)
    labels = np.where(probability >= thresholds, positive, 1 - positive)
    return replace(predictions, predicted=labels.astype(predictions.predicted.dtype)), final


def _parts(predictions: Predictions) -> Array:
    """Return the folds; a lone holdout is dealt into parts, to have others to choose on."""
    if predictions.fold.min() < predictions.fold.max():
        return predictions.fold
    return np.arange(len(predictions)) % HOLDOUT_PARTS


def _choose(rows: Predictions, positive: int, rule: str | Costs) -> float:
    if not len(rows) or rows.probability is None:
        return DEFAULT_THRESHOLD
    sweep = Sweep.of(rows.actual == positive, rows.probability[:, positive], rows.weight)
    if not sweep.has_both_classes:
        return DEFAULT_THRESHOLD
    return float(sweep.threshold[sweep.position(rule)])
