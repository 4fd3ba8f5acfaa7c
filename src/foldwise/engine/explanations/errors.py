"""Where a model fails: the rows that it gets wrong, and its score by group."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.features import FEW_VALUES, features
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Metrics, Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError, suggest
from foldwise.text.numbers import number

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.profiling.relations import Groups

MOST_ROWS = 100
MOST_COLUMNS = 60
LONGEST_CELL = 200
MOST_GROUPS = 30
BINS = 5
FEW_ROWS = 20
RESAMPLES = 200
WORSE_BY = 0.2
"""How much further from a perfect score than the others a group must be to stand out."""


@dataclass(frozen=True, kw_only=True)
class ErrorRow:
    row: int
    """The row number from 1, in the table or in the test file."""
    actual: str | float
    predicted: str | float
    measure: float | None
    """The residual, the number of wrong labels, or a probability: see `measures`."""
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
    interval: tuple[float, float] | None = None
    """The 95% bootstrap interval of the first metric."""
    is_worse: bool = False
    """Whether it scores clearly worse than the other groups do."""


@dataclass(frozen=True)
class GroupScores:
    groups: tuple[GroupScore, ...]
    overall: GroupScore


@explanation("worst")
def worst(context: Context) -> ErrorRows:
    return _cases(context, context.held_out.take(is_wrong(context.held_out)))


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
def by_group(context: Context, column: str, metric: str | None = None) -> GroupScores:
    """Score the held-out rows of each level of a column, or of each band of its numbers."""
    problem, rows = context.problem, context.held_out
    groups = groups_of(problem, problem.table.find(column, "view"), rows.row)
    parts = ((label, rows.take(groups.codes == at)) for at, label in enumerate(groups.labels))
    metric = metric or context.result.metric
    scores = [_group_score(context, metric, label, part) for label, part in parts if len(part)]
    judged = (replace(one, is_worse=_is_worse(one, scores, metric)) for one in scores)
    return GroupScores(tuple(judged), _group_score(context, metric, "all", rows))


def group_metrics(result: Result) -> list[str]:
    """Return the metrics that groups are scored by, the run's own first."""
    plain = ["mae"] if result.task is Task.REGRESSION else ["accuracy", "precision", "recall"]
    return list(dict.fromkeys([result.metric, *plain]))


def is_wrong(rows: Predictions) -> Array:
    return np.asarray((rows.actual != rows.predicted).reshape(len(rows), -1).any(axis=1))


def worst_first(rows: Predictions) -> Predictions:
    """Return the rows by falling error. One that several folds predict is kept at its worst."""
    order = np.argsort(-_badness(rows), kind="stable")
    return rows.take(order[np.sort(np.unique(rows.row[order], return_index=True)[1])])


def measures(rows: Predictions, positive: int | None) -> Array:
    """Return each row's residual, number of wrong labels, or probability.

    The probability is the positive class's if there is one, and else the predicted class's.
    """
    if rows.probability is None:
        return np.asarray(rows.actual - rows.predicted, dtype=float)
    if rows.actual.ndim == 2:
        return np.asarray((rows.actual != rows.predicted).sum(axis=1), dtype=float)
    which = rows.predicted if positive is None else positive
    return np.asarray(rows.probability[np.arange(len(rows)), which], dtype=float)


def spelled(problem: Problem, y: Array) -> Array:
    """Return values of the target as numbers, or as the names of their classes."""
    if problem.classes is None:
        return y.astype(float)
    names = np.array(problem.classes, dtype=object)
    if problem.task is Task.MULTILABEL:
        return np.array([", ".join(names[row == 1]) or "(none)" for row in y], dtype=object)
    return np.asarray(names[y.astype(int)])


def _cases(context: Context, rows: Predictions) -> ErrorRows:
    problem, rows = context.problem, worst_first(rows)
    shown = rows.take(np.arange(min(len(rows), MOST_ROWS)))
    actual, predicted = (spelled(problem, y).tolist() for y in (shown.actual, shown.predicted))
    measure = measures(shown, problem.positive).tolist()
    known = features.compute(context)
    names = [name for name, kind in known.others.items() if kind is Kind.TEXT][:1]
    columns = list(dict.fromkeys([*names, *known.kinds, *known.others]))[:MOST_COLUMNS]
    cells = problem.table.frame[columns].iloc[shown.row].itertuples(index=False, name=None)
    start = problem.own_rows if context.test is not None and problem.spec.test_file else 0
    cases = (
        ErrorRow(
            row=int(shown.row[at]) - start + 1,
            actual=actual[at],
            predicted=predicted[at],
            measure=measure[at],
            cells=tuple(map(_cell, values)),
        )
        for at, values in enumerate(cells)
    )
    return ErrorRows(columns=tuple(columns), cases=tuple(cases), total=len(rows))


def _badness(rows: Predictions) -> Array:
    if rows.probability is None:
        return np.asarray(abs(rows.actual - rows.predicted))
    if rows.actual.ndim == 2:
        return np.asarray(abs(rows.actual - rows.probability).sum(axis=1))
    return np.asarray(1 - rows.probability[np.arange(len(rows)), rows.actual])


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


def groups_of(problem: Problem, name: str, rows: Array) -> Groups:
    """Return the level of a column, or the band of its values, for each of the rows."""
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
        written = (number(end, 6) if isinstance(end, float) else str(end) for end in ends)
        labels.append(" to ".join(dict.fromkeys(written)))
    return Groups([*labels, "(missing)"], np.where(codes < 0, len(labels), codes))


def _group_score(context: Context, metric: str, label: str, rows: Predictions) -> GroupScore:
    from foldwise.engine.scoring.scores import score_for

    problem = context.problem
    regression = problem.task is Task.REGRESSION
    weighs = rows.weight is None or rows.weight.any()
    names = list(dict.fromkeys([metric, *group_metrics(context.result)]))
    errors = rows.actual - rows.predicted
    return GroupScore(
        label=label,
        rows=len(np.unique(rows.row)),
        metrics=score_for(problem, rows, names) if weighs else dict.fromkeys(names),
        bias=float(np.average(errors, weights=rows.weight)) if regression and weighs else None,
        interval=_interval(problem, rows, metric) if weighs else None,
    )


def _interval(problem: Problem, rows: Predictions, metric: str) -> tuple[float, float] | None:
    from foldwise.engine.scoring.bootstrap import FEWEST_UNITS, middle, resampled_scores, units_of

    if len(np.unique(rows.row)) < FEW_ROWS:
        return None
    # A level may be a single site or period, whose own rows are then what varies.
    units = units_of(problem, rows)
    units = units if len(np.unique(units)) >= FEWEST_UNITS else rows.row
    ends = middle(resampled_scores(metric, [(problem, rows)], units, RESAMPLES)[:, 0])
    # With no mistake to draw again, the bootstrap would claim certainty.
    return ends if ends and ends[0] < ends[1] else None


def _is_worse(group: GroupScore, groups: list[GroupScore], name: str) -> bool:
    """The other groups' mean is the yardstick, since a pooled ROC AUC is above every group's."""
    metric, own = METRICS[name], group.metrics[name]
    others = [
        (v, one.rows) for one in groups if one is not group and (v := one.metrics[name]) is not None
    ]
    if own is None or group.interval is None or not others:
        return False
    rest = sum(value * rows for value, rows in others) / sum(rows for _, rows in others)
    shortfall = 1 - rest if metric.higher_is_better else rest
    clearly = min(map(metric.loss, group.interval)) > metric.loss(rest)
    return clearly and metric.loss(own) - metric.loss(rest) > WORSE_BY * shortfall
