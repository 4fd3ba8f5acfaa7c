"""Where a model fails: the rows that it gets wrong, and its score by group."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.features import FEW_VALUES, features
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Metrics
from foldwise.engine.spec import Task
from foldwise.errors import InputError, suggest

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.profiling.relations import Groups

MOST_ROWS = 100
MOST_COLUMNS = 60
LONGEST_CELL = 200
MOST_GROUPS = 30
BINS = 5


@dataclass(frozen=True, kw_only=True)
class ErrorRow:
    row: int
    """The row number from 1, in the table or in the test file."""
    actual: str | float
    predicted: str | float
    measure: float | None
    """The residual, the predicted class's probability, or the number of wrong labels."""
    cells: tuple[str | float | None, ...]


@dataclass(frozen=True, kw_only=True)
class ErrorRows:
    columns: tuple[str, ...]
    cases: tuple[ErrorRow, ...]
    """The worst first."""
    total: int
    """How many rows match, including those that are not listed."""


@dataclass(frozen=True, kw_only=True)
class GroupScore:
    label: str
    rows: int
    metrics: Metrics
    bias: float | None
    """The mean residual."""


@dataclass(frozen=True)
class GroupScores:
    groups: tuple[GroupScore, ...]
    overall: GroupScore


@explanation("worst")
def worst(context: Context) -> ErrorRows:
    rows = context.held_out
    wrong = (rows.actual != rows.predicted).reshape(len(rows), -1).any(axis=1)
    return _cases(context, rows.take(wrong))


@explanation("cell")
def cell(context: Context, actual: str, predicted: str) -> ErrorRows:
    """List the rows of one cell of the confusion matrix."""
    rows, classes = context.held_out, context.result.classes
    if classes is None or rows.actual.ndim == 2:
        raise InputError("This run has no confusion matrix. See its worst errors instead.")
    for label in (actual, predicted):
        if label not in classes:
            raise InputError(f'There is no class "{label}". {suggest(label, classes)}', "view")
    inside = (rows.actual == classes.index(actual)) & (rows.predicted == classes.index(predicted))
    return _cases(context, rows.take(inside))


@explanation("by-group")
def by_group(context: Context, column: str) -> GroupScores:
    """Score the held-out rows of each level of a column, or of each band of its numbers."""
    problem, rows = context.problem, context.held_out
    groups = _groups(problem, problem.table.find(column, "view"), rows.row)
    parts = ((label, rows.take(groups.codes == at)) for at, label in enumerate(groups.labels))
    scores = tuple(_group_score(context, label, part) for label, part in parts if len(part))
    return GroupScores(scores, _group_score(context, "all", rows))


def _cases(context: Context, rows: Predictions) -> ErrorRows:
    problem = context.problem
    order = np.argsort(-_badness(rows), kind="stable")
    # Repeated folds predict a row several times: it is listed once, at its worst.
    firsts = np.sort(np.unique(rows.row[order], return_index=True)[1])
    shown = rows.take(order[firsts[:MOST_ROWS]])
    known = features.compute(context)
    names = [name for name, kind in known.others.items() if kind is Kind.TEXT][:1]
    columns = list(dict.fromkeys([*names, *known.kinds, *known.others]))[:MOST_COLUMNS]
    cells = problem.table.frame[columns].iloc[shown.row].itertuples(index=False, name=None)
    start = problem.own_rows if context.test is not None and problem.spec.test_file else 0
    cases = (
        ErrorRow(
            row=int(shown.row[at]) - start + 1,
            actual=_spelled(problem, shown.actual[at]),
            predicted=_spelled(problem, shown.predicted[at]),
            measure=_measure(shown, at),
            cells=tuple(map(_cell, values)),
        )
        for at, values in enumerate(cells)
    )
    return ErrorRows(columns=tuple(columns), cases=tuple(cases), total=len(firsts))


def _badness(rows: Predictions) -> Array:
    if rows.probability is None:
        return np.asarray(abs(rows.actual - rows.predicted))
    if rows.actual.ndim == 2:
        return np.asarray(abs(rows.actual - rows.probability).sum(axis=1))
    return np.asarray(1 - rows.probability[np.arange(len(rows)), rows.actual])


def _measure(rows: Predictions, at: int) -> float:
    if rows.probability is None:
        return float(rows.actual[at] - rows.predicted[at])
    if rows.actual.ndim == 2:
        return float(np.count_nonzero(rows.actual[at] != rows.predicted[at]))
    return float(rows.probability[at, rows.predicted[at]])


def _spelled(problem: Problem, y: Any) -> str | float:
    if problem.classes is None:
        return float(y)
    if problem.task is Task.MULTILABEL:
        return ", ".join(problem.classes[at] for at in np.flatnonzero(y)) or "(none)"
    return problem.classes[int(y)]


def _cell(value: Any) -> str | float | None:
    import pandas as pd

    if pd.isna(value):
        return None
    if isinstance(value, float):
        return float(value)
    text = str(value)
    return (
        text.removesuffix(" 00:00:00") if isinstance(value, pd.Timestamp) else text[:LONGEST_CELL]
    )


def _groups(problem: Problem, name: str, rows: Array) -> Groups:
    import pandas as pd

    from foldwise.engine.profiling.relations import Groups, is_continuous, levels_of

    if not is_continuous(problem.table, name):
        return levels_of(problem.table, name, rows, MOST_GROUPS)
    values = problem.table.frame[name].iloc[rows].reset_index(drop=True)
    codes = pd.factorize(values, sort=True)[0]
    if codes.max() >= FEW_VALUES:
        cuts = np.quantile(codes[codes >= 0], np.arange(1, BINS) / BINS, method="inverted_cdf")
        codes = np.where(codes < 0, -1, np.searchsorted(cuts, codes))
    labels = []
    for code in range(codes.max() + 1):
        band = values[codes == code]
        ends = (_cell(band.min()), _cell(band.max()))
        spelled = (f"{end:.6g}" if isinstance(end, float) else str(end) for end in ends)
        labels.append(" to ".join(dict.fromkeys(spelled)))
    return Groups([*labels, "(missing)"], np.where(codes < 0, len(labels), codes))


def _group_score(context: Context, label: str, rows: Predictions) -> GroupScore:
    from foldwise.engine.scoring.scores import score

    problem, metric = context.problem, context.result.metric
    regression = problem.task is Task.REGRESSION
    plain = ["mae"] if regression else ["accuracy", "precision", "recall"]
    weighs = rows.weight is None or rows.weight.any()
    names = list(dict.fromkeys([metric, *plain]))
    errors = rows.actual - rows.predicted
    return GroupScore(
        label=label,
        rows=len(np.unique(rows.row)),
        metrics=score(problem.task, rows, problem.positive, names)
        if weighs
        else dict.fromkeys(names),
        bias=float(np.average(errors, weights=rows.weight)) if regression and weighs else None,
    )
