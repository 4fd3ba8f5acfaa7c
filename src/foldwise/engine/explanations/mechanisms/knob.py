"""The run's model with one parameter changed, quickly enough to follow a key."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.learning import Point
from foldwise.engine.option_types import read_value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

HURRY = 150
"""Counts each fit as this many, so that a step takes a few seconds at most."""


@dataclass(frozen=True, kw_only=True)
class KnobScores:
    scores: Point
    own: float | None
    """The held-out score of the run's own setting, on the same rows."""
    sampled: int | None
    """The training rows in each fit, if they were sampled to save time."""


def turned(context: Context, knob: str) -> Candidate:
    """Return the best candidate with a setting such as `C=10`, or as it is for an empty one."""
    from foldwise.engine.training.build_result import winner_of

    winner, (name, _, value) = winner_of(context.result), knob.partition("=")
    return replace(winner, params=winner.params | {name: read_value(value)}) if knob else winner


def model_at(context: Context, knob: str) -> Any:
    """Return the final model, or one fitted again with a setting such as `C=10`."""
    from foldwise.engine.inspection.refits import affordable_rows, refit
    from foldwise.quiet import ignoring_warnings

    if not knob:
        return context.pipeline
    problem, candidate = context.problem, turned(context, knob)
    rows = problem.sample(problem.train, affordable_rows(problem, [candidate], HURRY))
    try:
        with ignoring_warnings():
            return refit(problem, context.result, candidate, rows)
    except ValueError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"The model cannot be fitted with {knob}: {cause}.", "view") from error


@explanation("knob-scores", follows_test=False)
def knob_scores(context: Context, knob: str) -> KnobScores:
    from foldwise.engine.inspection.refits import affordable_rows, few_folds, fold_scores, shrunk
    from foldwise.quiet import ignoring_warnings

    problem, result = context.problem, context.result
    candidate, folds = turned(context, knob), few_folds(problem)
    most = affordable_rows(problem, [candidate], HURRY)
    sampled = any(len(problem.to_fit(fold.train)) > most for fold in folds)
    parts, own = [shrunk(problem, fold, most) for fold in folds], result.cv.metrics[result.metric]
    with ignoring_warnings():
        scores = Point(knob, *fold_scores(problem, result, [candidate], parts)[0])
        if sampled or result.nested or len(folds) != len(problem.folds):
            own = fold_scores(problem, result, [turned(context, "")], parts)[0][1]
    return KnobScores(scores=scores, own=own, sampled=most if sampled else None)
