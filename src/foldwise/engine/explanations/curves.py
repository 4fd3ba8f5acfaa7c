"""ROC, precision-recall and calibration curves, each class against the rest."""

from dataclasses import dataclass

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.errors import InputError

CURVE_POINTS = 120
CALIBRATION_BINS = 10
ROWS_A_BIN = 10


@dataclass(frozen=True)
class Curve:
    x: tuple[float, ...]
    y: tuple[float, ...]

    @staticmethod
    def of(x: Array, y: Array) -> "Curve":
        """Return the points, rounded far below what a chart can show."""
        return Curve(tuple(x.round(5).tolist()), tuple(y.round(5).tolist()))


@dataclass(frozen=True, kw_only=True)
class ClassCurves:
    """One class against the rest, with all folds' rows pooled."""

    label: str
    position: int
    share: float
    roc: Curve
    roc_auc: float
    precision_recall: Curve
    average_precision: float
    calibration: Curve
    """The mean probability and the share of positives, in bins of equally many rows."""
    calibration_error: float
    brier: float
    fpr: float
    """With `recall` and `precision`, the point on the curves at the run's threshold."""
    recall: float
    precision: float | None


@dataclass(frozen=True)
class Curves:
    classes: tuple[ClassCurves, ...]
    """For a binary task, only the positive class."""
    absent: tuple[str, ...]
    """The classes with no curve, because none or all of these rows belong to them."""


def is_classification(result: Result) -> bool:
    return result.task is not Task.REGRESSION


@explanation("curves", eager=is_classification)
def curves(context: Context) -> Curves:
    result, rows = context.result, context.held_out
    if rows.probability is None or result.classes is None:
        raise InputError("This run predicts no probabilities, so it has no such curve.")
    found, absent = [], []
    for position, label in enumerate(result.classes):
        if result.task is Task.BINARY and label != result.positive:
            continue
        if one := _class_curves(rows, rows.probability[:, position], position, label):
            found.append(one)
        else:
            absent.append(label)
    return Curves(tuple(found), tuple(absent))


def _class_curves(
    rows: Predictions, probability: Array, position: int, label: str
) -> ClassCurves | None:
    actual, predicted = rows.one_against_rest(position)
    weight = np.ones(len(rows)) if rows.weight is None else rows.weight
    sweep = Sweep.of(actual, probability, weight)
    if not sweep.has_both_classes:
        return None
    called = sweep.tp + sweep.fp
    precision = np.divide(sweep.tp, called, out=np.ones(len(called)), where=called > 0)
    kept = sweep.places(CURVE_POINTS)
    tp, fp = weight @ (actual & predicted), weight @ (~actual & predicted)
    calibration, calibration_error = _calibration(actual, probability, weight)
    return ClassCurves(
        label=label,
        position=position,
        share=float(sweep.tp[-1] / called[-1]),
        roc=Curve.of(sweep.fpr[kept], sweep.tpr[kept]),
        roc_auc=float(np.trapezoid(sweep.tpr, sweep.fpr)),
        precision_recall=Curve.of(sweep.tpr[kept[1:]], precision[kept[1:]]),
        average_precision=float(np.diff(sweep.tpr) @ precision[1:]),
        calibration=calibration,
        calibration_error=calibration_error,
        brier=float(np.average((probability - actual) ** 2, weights=weight)),
        fpr=float(fp / sweep.fp[-1]),
        recall=float(tp / sweep.tp[-1]),
        precision=float(tp / (tp + fp)) if tp + fp else None,
    )


def _calibration(actual: Array, probability: Array, weight: Array) -> tuple[Curve, float]:
    """Return the reliability curve, and its mean distance from the diagonal."""
    count = int(np.clip(len(actual) // ROWS_A_BIN, 2, CALIBRATION_BINS))
    edges = np.quantile(probability, np.linspace(0, 1, count + 1)[1:-1])
    bins = np.searchsorted(edges, probability)
    total = np.bincount(bins, weight)
    filled = total > 0
    promised = np.bincount(bins, weight * probability)[filled] / total[filled]
    observed = np.bincount(bins, weight * actual)[filled] / total[filled]
    error = np.average(np.abs(promised - observed), weights=total[filled])
    return Curve.of(promised, observed), float(error)
