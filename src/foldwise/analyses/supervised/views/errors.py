"""Where a model fails."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from itertools import permutations
from typing import TYPE_CHECKING

import numpy as np

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.classes import has_confusion, held_out_confusion
from foldwise.analyses.supervised.views.held_rows import held_rows, measure_name
from foldwise.datasets.reading import Kind
from foldwise.engine.explanations.errors import (
    FEW_ROWS,
    MOST_COLUMNS,
    ErrorRows,
    by_group,
    cell,
    group_metrics,
    groups_of,
    is_wrong,
    worst,
)
from foldwise.engine.explanations.features import features
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import MISSING, count, number, score
from foldwise.text.safe import shorten
from foldwise.text.wording import listed
from foldwise.views.blocks import BarColumn, Grid, Line, View
from foldwise.views.links import Link, Listing, Rows
from foldwise.views.result_view import Choice, RunContext, result_view

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

PAGE = 3
CELL_WIDTH = 24


def _pages(run: RunContext[Result]) -> Sequence[str]:
    known = run.explain(features)
    total = min(len(known.kinds) + len(known.others), MOST_COLUMNS)
    return [f"{start + 1}-{min(start + PAGE, total)}" for start in range(0, total, PAGE)]


def _classes(run: RunContext[Result]) -> Sequence[str]:
    return run.result.classes or ()


def _opening_at(side: int) -> Callable[[RunContext[Result]], Sequence[str]]:
    """Return a function that lists the classes, from one side of the first error cell with rows."""

    def options(run: RunContext[Result]) -> Sequence[str]:
        classes, counts = _classes(run), held_out_confusion(run.result)
        cells = permutations(range(len(classes)), 2)
        start = next((pair for pair in cells if counts[pair[0]][pair[1]]), (0, 0))[side]
        return [*classes[start:], *classes[:start]]

    return options


def _group_columns(run: RunContext[Result]) -> Sequence[str]:
    known = run.explain(features)
    kinds = known.kinds | known.others
    levels = [name for name, kind in kinds.items() if kind in (Kind.CATEGORY, Kind.BOOLEAN)]
    numbers = [name for name, kind in kinds.items() if kind in (Kind.NUMERIC, Kind.DATE)]
    return [*levels, *numbers, *run.result.target]


COLUMNS = Choice("columns", _pages)


@result_view(
    "worst",
    "Worst",
    Group.ERRORS,
    lists_rows=True,
    choices=(COLUMNS,),
    help="The held-out rows that the model got most wrong: the largest errors, or the mistakes "
    "that it was surest of. Beside them are their values, with the most telling columns first. "
    "Look for what they share: a wrong label, a slip in the data, or a kind of row that needs a "
    "new feature.",
)
def worst_view(run: RunContext[Result], columns: str) -> View:
    found = run.explain(worst)
    if not found.cases:
        return View("Worst errors", (Line(f"No row is wrong, {held_out_words(run)}.", "good"),))
    noun = "row" if run.result.task is Task.REGRESSION else "wrong row"
    title = f"The worst {len(found.cases)} of {count(found.total, noun)}, {held_out_words(run)}"
    grid, first = _grid(run, found, columns, title), found.columns[_start(run, columns) :]
    whole = f"{count(found.total, noun)}, the worst first"
    rows = held_rows(run, whole, lambda held, _: is_wrong(held), first)
    return View("Worst errors", (grid,), (Listing(grid, rows),))


@result_view(
    "rows",
    "Rows",
    Group.ERRORS,
    lists_rows=True,
    order=2,
    applies=has_confusion,
    choices=(Choice("actual", _opening_at(0)), Choice("predicted", _opening_at(1)), COLUMNS),
    help="The held-out rows in one cell of the confusion matrix, starting with those that gave "
    "their actual class the least probability. Row numbers count from 1, as on the Data screen.",
)
def rows_view(run: RunContext[Result], actual: str, predicted: str, columns: str) -> View:
    found = run.explain(cell, actual=actual, predicted=predicted)
    shown = f"{len(found.cases)} of " if len(found.cases) < found.total else ""
    title = f"Actual {actual}, predicted {predicted}: {shown}{count(found.total, 'row')}"
    if not found.cases:
        return View("Rows", (Line(f"{title}, {held_out_words(run)}.", "muted"),))
    grid = _grid(run, found, columns, f"{title}, {held_out_words(run)}")
    row, column = map(_classes(run).index, (actual, predicted))
    rows = held_rows(
        run,
        f"Actual {actual}, predicted {predicted}: {count(found.total, 'row')}",
        lambda held, _: (held.actual == row) & (held.predicted == column),
        found.columns[_start(run, columns) :],
    )
    return View("Rows", (grid,), (Listing(grid, rows),))


@result_view(
    "by-category",
    "By category",
    Group.ERRORS,
    order=1,
    choices=(
        Choice("column", _group_columns),
        Choice("metric", lambda run: group_metrics(run.result)),
    ),
    help="The held-out score within each level of a column, which need not be a feature. Numbers "
    "and dates are cut into bands. A good overall score can hide a group that is served badly: "
    "one is marked if its whole interval is worse than the other groups' score, and by much. "
    "Bias is the mean of actual less predicted, so above zero the model guesses too low there. "
    "Scores of a few rows are mostly luck, and a group of one class has no ROC AUC.",
)
def by_category(run: RunContext[Result], column: str, metric: str) -> View:
    found = run.explain(by_group, column=column, metric=metric)
    groups, regression = (*found.groups, found.overall), run.result.task is Task.REGRESSION
    first, *others = (METRICS[name].label for name in found.overall.metrics)
    rows = []
    for group in groups:
        own, *more = map(score, [*group.metrics.values(), *([group.bias] if regression else [])])
        interval = " to ".join(map(score, group.interval or ())) or MISSING
        rows.append((group.label, count(group.rows), own, interval, *more))
    bars = BarColumn([group.metrics[metric] for group in groups], after=2)
    grid = Grid(
        (column, "rows", first, "95% interval", *others, *["bias"] * regression),
        rows,
        f"Scores by {column}, {held_out_words(run)}",
        text_columns=(0, 3),
        marked=tuple(at for at, group in enumerate(groups) if group.is_worse),
        charts=() if run.room == "small" else (bars,),
    )

    def its_rows(at: int) -> Rows:
        def inside(held: Predictions, problem: Problem) -> Array:
            groups = groups_of(problem, column, held.row)
            wanted = [n for n, label in enumerate(groups.labels) if label == rows[at][0]]
            return np.isin(groups.codes, wanted) | (at == len(found.groups))

        return held_rows(run, f"{column}: {rows[at][0]}", inside, (column,))

    few = any(group.rows < FEW_ROWS for group in found.groups)
    notes = [Line(f"Scores of fewer than {FEW_ROWS} rows are mostly luck.", "muted")] * few
    if worse := [group.label for group in found.groups if group.is_worse]:
        notes.insert(0, Line(f"Clearly worse in {first}: {listed(worse)}.", "warning"))
    return View("Scores by category", (grid, *notes), (Link(grid, its_rows),))


def _start(run: RunContext[Result], page: str) -> int:
    return _pages(run).index(page) * PAGE


def _grid(run: RunContext[Result], found: ErrorRows, page: str, title: str) -> Grid:
    start = _start(run, page)
    shown = slice(start, start + PAGE)
    measure = measure_name(run.result)
    header = ("row", "actual", "predicted", measure, *found.columns[shown])
    write = number if run.result.task is Task.MULTILABEL else score
    rows = [
        (
            *(str(case.row), _spelled(case.actual), _spelled(case.predicted, 4)),
            *(write(case.measure), *map(_spelled, case.cells[shown])),
        )
        for case in found.cases
    ]
    known = run.explain(features)
    kinds = known.kinds | known.others
    words = [4 + at for at, n in enumerate(found.columns[shown]) if kinds[n] is not Kind.NUMERIC]
    labels = [1, 2] if run.result.classes else []
    return Grid(header, rows, title, text_columns=(*labels, *words))


def _spelled(value: str | float | None, digits: int = 6) -> str:
    if isinstance(value, str):
        return shorten(value, CELL_WIDTH)
    return MISSING if value is None else number(value, digits)
