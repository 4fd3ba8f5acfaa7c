"""The held-out rows behind a view, with their actual and predicted values."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.analyses.supervised.views import held_out_words
from foldwise.engine.explanations.errors import measures, spelled, worst_first
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.views.links import Rows, RowSet
from foldwise.views.result_view import RunContext

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

_DIGITS = 5


def measure_name(result: Result) -> str:
    """Return the heading for what `measures` gives."""
    if result.task is Task.BINARY:
        return f"P({result.positive})"
    return {Task.REGRESSION: "error", Task.MULTILABEL: "wrong"}.get(result.task, "P(predicted)")


def held_rows(
    run: RunContext[Result],
    title: str,
    choose: Callable[[Predictions, Problem], Array],
    first_columns: tuple[str, ...] = (),
) -> Rows:
    """Return the held-out rows that `choose` gives a mask of, the worst predicted first."""
    tested = run.result.test is not None

    def find() -> RowSet:
        problem, rows = run.stored.problem(), predictions_of(run.stored, test=tested)
        found = predicted_rows(run.result, problem, rows.take(choose(rows, problem)))
        start = problem.own_rows if tested and problem.spec.test_file else 0
        return replace(found, first_columns=first_columns, start=start)

    return Rows(f"{title}, {held_out_words(run)}", find)


def fold_rows(run: RunContext[Result], at: int) -> Rows:
    """Return the rows that one fold held out, the worst predicted first. Folds count from 0."""

    def find() -> RowSet:
        rows = predictions_of(run.stored)
        # Leave-one-out pools its folds into one score.
        own = rows.by_fold()[at] if run.result.cv.folds[1:] else rows
        return predicted_rows(run.result, run.stored.problem(), own)

    return Rows(f"Held out in fold {at + 1}", find)


def predicted_rows(result: Result, problem: Problem, rows: Predictions) -> RowSet:
    """Return the table's rows behind some predictions, the worst first."""
    rows = worst_first(rows)
    predicted, measure = spelled(problem, rows.predicted), measures(rows, problem.positive)
    decimals = 3
    if problem.classes is None:
        typical = np.median(abs(rows.actual)) if len(rows) else 1
        decimals = _DIGITS - 1 - int(np.floor(np.log10(typical or 1)))
        predicted = predicted.round(decimals := max(decimals, 0))
    leading = {"actual": spelled(problem, rows.actual), "predicted": predicted}
    leading[measure_name(result)] = measure.round(decimals)
    return RowSet(problem.table, rows.row, leading)
