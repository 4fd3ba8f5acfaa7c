"""Views of a table or a problem before training: its columns, rows and alerts."""

from functools import cache, partial
from itertools import islice

import numpy as np

from foldwise.charts.chart import Axis, Bars, Histogram
from foldwise.datasets.table import Table
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.profiling.browsing import spelled
from foldwise.engine.profiling.relations import Groups, TargetSummary, rank_columns, split
from foldwise.engine.profiling.sketch import Sketch, key_column
from foldwise.engine.profiling.targets import Targets
from foldwise.engine.stats.arrays import Ints, as_floats, subsample
from foldwise.engine.stats.distribution import distribution, in_order
from foldwise.text.numbers import count, fixed, percent
from foldwise.text.safe import shorten
from foldwise.views.blocks import Block, Grid, Line, SparkColumn, View
from foldwise.views.explore.data_charts import column_charts, is_varied, problem_charts, scatter
from foldwise.views.explore.formatting import alert_line
from foldwise.views.explore.groups import along_rows
from foldwise.views.explore.target import MOST_STACKED

_MOST_COLUMNS = 200
_MOST_CLASSES = 20
_MOST_CHARTS = 3
_SHOWN_VALUES = 4
_HEAD = 30
_LONGEST_VALUE = 40
_RANKED_ROWS = 10_000


def columns_view(problem: BaseProblem) -> View:
    """Return each column's shape and use, with the strongest features first."""
    table, features = problem.table, problem.features[:_MOST_COLUMNS]
    strengths: dict[str, str] = {}
    charts: list[Block] = []
    if targets := Targets.of(problem):
        some = np.sort(subsample(targets.rows, _RANKED_ROWS))
        rows = targets.rows[np.isin(targets.rows, some)]
        outcomes = targets.within(some).outcomes
        ranked = rank_columns(table, features, rows, outcomes)
        numeric = (each.column for each in ranked if is_varied(table, each.column, rows))
        charts = [
            c
            for name in islice(numeric, _MOST_CHARTS)
            for c in _against(table, name, rows, outcomes[0])
        ]
        strengths = {each.column: fixed(each.value, 2) for each in ranked}
    charts = charts or [*problem_charts(problem)]
    uses = dict.fromkeys(problem.spec.target, "target")
    uses |= strengths or {name: str(table.columns[name].kind) for name in features}
    uses |= problem.left_out
    cells = list(uses.items())[:_MOST_COLUMNS]
    shapes = SparkColumn([list(Sketch(table, name)) for name, _ in cells], 0, "shape")
    header = ("column", "strength" if strengths else "use")
    grid = Grid(header, cells, text_columns=(0, 1), asides=(1,), charts=(shapes,))
    left_out = f", {len(problem.left_out):,} left out" if problem.left_out else ""
    return View(count(len(problem.features), "feature") + left_out, (grid,), (), lambda: charts)


def table_view(table: Table) -> View:
    """Return each column's shape, kind and first values, for a table that has no target yet."""
    names = list(table.columns)[:_MOST_COLUMNS]
    cells = [(name, str(table.columns[name].kind), first_values(table, name)) for name in names]
    shapes = SparkColumn([list(Sketch(table, name)) for name in names], 0, "shape")
    header = ("column", "kind", "values")
    grid = Grid(header, cells, text_columns=(0, 1, 2), asides=(2,), charts=(shapes,))
    key, rows = key_column(table), np.arange(len(table.frame))
    charts = cache(partial(column_charts, table, [name for name in names if name != key], rows))
    return View(count(len(table.columns), "column"), (grid,), (), charts)


def first_values(table: Table, name: str) -> str:
    """Return a few of the distinct values in a column: from its first rows, and then further on."""
    column = table.frame[name]
    # The first rows of a sorted table may all hold one value.
    some = (*column.head(_HEAD), *column.iloc[:: max(len(column) // _HEAD, 1)])
    values = dict.fromkeys(filter(None, map(spelled, some)))
    first = islice(values, _SHOWN_VALUES)
    return ", ".join(shorten(own[: _LONGEST_VALUE + 1], _LONGEST_VALUE) for own in first)


def _against(table: Table, name: str, rows: Ints, target: TargetSummary) -> list[Block]:
    """Return a numeric feature's chart against the target, unless there are many classes."""
    title, y = f"{target.name} by {name}", target.values
    if not isinstance(y, Groups):
        return [scatter(table, name, target.name, rows)]
    found = split(as_floats(table.frame[name], rows), y) if len(y.labels) <= MOST_STACKED else None
    return [Histogram(title, found.edges, found.counts, y.labels)] if found else []


def rows_view(problem: BaseProblem) -> View:
    """Return how the rows are shared out, and the target on the training rows."""
    rows = problem.rows
    sizes = {"training": rows.train, "test, sealed": rows.test, **rows.reasons}
    blocks = [_counted("", {name: size for name, size in sizes.items() if size})]
    filler: list[Block] = []
    if targets := Targets.of(problem):
        first = targets.outcomes[0]
        if isinstance(y := first.values, Groups) and len(y.labels) <= MOST_STACKED:
            codes = np.full(len(problem.table.frame), -1, dtype=np.int8)
            codes[targets.rows] = y.codes
            filler.append(along_rows(problem.table, codes, y.labels, first.name)[0])
        blocks += [_target_chart(outcome) for outcome in targets.outcomes[:_MOST_CLASSES]]
    return View("Rows", tuple(blocks), (), lambda: filler)


def alerts_view(problem: BaseProblem) -> View:
    lines = tuple(map(alert_line, problem.alerts))
    return View("Alerts", lines or (Line("No alerts.", "good"),))


def _target_chart(outcome: TargetSummary) -> Block:
    title, y = f"{outcome.name}, in the training rows", outcome.values
    if not isinstance(y, Groups):
        shape = distribution(in_order(y))
        return Histogram(title, shape.edges, [shape.counts], x=Axis())
    sizes = np.bincount(y.codes, minlength=len(y.labels))
    largest = np.sort(np.argsort(-sizes, kind="stable")[:_MOST_CLASSES])
    return _counted(title, {y.labels[at]: int(sizes[at]) for at in largest}, len(y.codes))


def _counted(title: str, sizes: dict[str, int], total: int = 0) -> Block:
    total = total or sum(sizes.values())
    notes = [f"{size:,} {percent(size / total):>4}" for size in sizes.values()]
    return Bars(title, list(sizes), list(sizes.values()), notes)
