"""Choosing the probability from which a row counts as positive."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.spec import Task
from foldwise.engine.stats.scored_rows import Sweep
from foldwise.engine.threshold_rule import Costs, Top, parse_rule
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

DEFAULT_THRESHOLD = 0.5
HOLDOUT_PARTS = 5


def apply_threshold(
    problem: Problem, predictions: Predictions, rule: str
) -> tuple[Predictions, float]:
    """Return out-of-fold predictions labelled by `rule`, and the final model's threshold.

    No row is labelled by a threshold that it helped to choose: each fold's comes from the other
    rows. The final threshold is chosen on them all. A count of top rows reads no actual class, so
    it gives every fold the same threshold.
    """
    if problem.task is not Task.BINARY or predictions.probability is None:
        raise InputError(
            f"A threshold needs a target with two classes, and this one is {problem.task}. "
            "Leave the threshold out.",
            "threshold",
        )
    positive = problem.positive
    assert positive is not None
    parsed = parse_rule(rule)
    if isinstance(parsed, Top):
        parsed = top_threshold(predictions, positive, parsed)
    if isinstance(parsed, float):
        final, thresholds = parsed, np.full(len(predictions), parsed)
    else:
        order = np.argsort(-predictions.probability[:, positive], kind="stable")
        falling = predictions.take(order)
        final, thresholds = _choose(falling, positive, parsed), np.empty(len(predictions))
        parts = _parts(predictions)[order]
        for part in np.unique(parts):
            others = falling.take(~np.isin(falling.row, falling.row[parts == part]))
            thresholds[order[parts == part]] = _choose(others, positive, parsed)
    return relabelled(predictions, positive, thresholds), final


def labelled_as_a_part(problem: Problem, predictions: Predictions, rule: str) -> Predictions:
    """Return some folds' predictions labelled by a rule that is meant for all the folds."""
    if isinstance(top := parse_rule(rule), Top):
        scored = np.concatenate([fold.valid for fold in problem.folds])
        rule = f"top:{100 * top_count(top, scored) / len(scored)}%"
    return apply_threshold(problem, predictions, rule)[0]


def relabelled(predictions: Predictions, positive: int, threshold: Array | float) -> Predictions:
    """Return the predictions with the rows that reach the threshold labelled positive."""
    assert predictions.probability is not None
    labels = np.where(predictions.probability[:, positive] >= threshold, positive, 1 - positive)
    return replace(predictions, predicted=labels.astype(predictions.predicted.dtype))


def top_threshold(predictions: Predictions, positive: int, top: Top) -> float:
    """Return the probability that the top rows reach. Rows that tie with the last one join them."""
    assert predictions.probability is not None
    return float(np.sort(predictions.probability[:, positive])[-top_count(top, predictions.row)])


def top_count(top: Top, scored: Array) -> int:
    """Return how many predictions of the scored rows are in the top. Repeated folds repeat rows."""
    rows = len(np.unique(scored))
    if top.of(rows) > rows:
        raise InputError(
            f"There are only {rows:,} rows to take the top {top.of(rows):,} from. Ask for fewer, "
            "or for a share, as in top:10%.",
            "threshold",
        )
    return round(top.of(rows) * len(scored) / rows)


def _parts(predictions: Predictions) -> Array:
    """Return each prediction's fold. A single holdout is divided into parts to act as folds."""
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
