"""Checks on whether a run's scores can be trusted.

To add an alert, write a function under `@check` and list it in `CHECKS`.
"""

from __future__ import annotations

from typing import TYPE_CHECKING

from foldwise.engine.alert import Alert
from foldwise.engine.result import Result
from foldwise.engine.score_checks import choices, copies, scores
from foldwise.engine.score_checks.check import ScoreCheck, ScoredRun

if TYPE_CHECKING:
    from foldwise.engine.predictions import Predictions
    from foldwise.engine.problem.problem import Problem

CHECKS: dict[str, ScoreCheck] = {
    check.code: check
    for check in (
        scores.no_better_than_baseline,
        scores.too_good,
        copies.copies_in_training,
        scores.overfit,
        scores.misleading_accuracy,
        scores.underfit,
        scores.unstable_folds,
        scores.drop_on_test,
        choices.many_looks,
        choices.grid_edge,
    )
}
"""In order of importance."""


def check_scores(
    problem: Problem, result: Result, predictions: Predictions, test: Predictions | None = None
) -> tuple[Alert, ...]:
    """Return the alerts about a run, given its out-of-fold and any test predictions."""
    run = ScoredRun(problem, result, predictions, test)
    return tuple(check.report(found) for check in CHECKS.values() if (found := check.find(run)))
