"""The check for held-out rows that have a duplicate in the training rows."""

from __future__ import annotations

from typing import TYPE_CHECKING

from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.metrics import METRICS
from foldwise.engine.score_checks.check import ScoredRun, check
from foldwise.engine.spec import Task
from foldwise.text import numbers

if TYPE_CHECKING:
    from foldwise.engine.predictions import Array

NOTABLE_SHARE = 0.02
"""A rise in error counts as notable above this share of the baseline's error."""


@check(
    "copies-in-training",
    Severity.WARNING,
    help="Some held-out rows equal, in every column but the keys, a row that the model was "
    "fitted to. A flexible model remembers those, so the usual score flatters it. If the copies "
    "are the same record twice, trust the score without them; if new rows will often repeat old "
    "ones, the usual score is fair.",
)
def copies_in_training(run: ScoredRun) -> Finding | None:
    from foldwise.engine.scoring.scores import score

    problem, result = run.problem, run.result
    rows = run.held_out
    if result.model == "baseline" or not (seen := _seen_in_training(run)).any():
        return None
    fix = Fix("Drop the duplicate rows", {"drop_duplicates": True})
    noun = "validation rows" if run.test is None else "test rows"
    if seen.all():
        return Finding(
            f"All the {noun} have a copy in training, so no score is of new rows.", fix=fix
        )
    name = "rmse" if result.task is Task.REGRESSION else "accuracy"
    usual = score(result.task, rows, problem.positive, [name])[name]
    fresh = score(result.task, rows.take(~seen), problem.positive, [name])[name]
    baseline = result.baseline.metrics[name]
    if usual is None or fresh is None or baseline is None:
        return None
    worse = METRICS[name].loss(fresh) - METRICS[name].loss(usual)
    baseline_error = baseline if result.task is Task.REGRESSION else 1 - baseline
    return Finding(
        f"{seen.sum():,} of {len(rows):,} {noun} {'has' if seen.sum() == 1 else 'have'} a copy in "
        f"training: {METRICS[name].label} is {numbers.score(usual)} on all, and "
        f"{numbers.score(fresh)} on the "
        f"other {(~seen).sum():,}.",
        fix=fix,
        severity=Severity.INFO if worse <= NOTABLE_SHARE * baseline_error else None,
    )


def _seen_in_training(run: ScoredRun) -> Array:
    """Return, for each held-out prediction, whether its model was fitted to a copy of its row."""
    import numpy as np

    problem = run.problem
    held_out = run.held_out
    seen = np.zeros(len(held_out), dtype=bool)
    if run.test is None:
        rows, groups = problem.training_copies
    else:
        rows, groups = problem.copies_among(np.append(problem.train, problem.test))
    if not len(rows):
        return seen
    group_of = np.full(len(problem.table.frame), -1)
    group_of[rows] = groups
    copied = np.flatnonzero(group_of[held_out.row] >= 0)
    for fold in np.unique(held_out.fold[copied]):
        fitted = problem.folds[fold].train if run.test is None else problem.train
        entries = copied[held_out.fold[copied] == fold]
        seen[entries] = np.isin(group_of[held_out.row[entries]], group_of[fitted])
    return seen
