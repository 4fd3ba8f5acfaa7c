"""Charts of a table's columns that need no target, for a screen that has no result to show."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice

import numpy as np

from foldwise.charts.chart import Axis, Bars, Chart, Histogram, Plot, Series
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.profiling.relations import is_continuous, points
from foldwise.engine.profiling.timeline import timeline
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, subsample
from foldwise.engine.stats.distribution import distribution, in_order
from foldwise.text.numbers import count
from foldwise.views.explore.columns import FEW_VALUES
from foldwise.views.explore.groups import LONGEST_LABEL
from foldwise.views.explore.over_time import date_columns
from foldwise.views.runs import choices_of

MOST_CHARTS = 7
MOST_POINTS = 1_000
_MOST_ROWS = 20_000
_MOST_TRIED = 30
_MOST_BARS = 12
_GROUPS_OF_ITEMS = ("basket", "user")
"""The options whose column says which rows belong together."""


def is_varied(table: Table, name: str, rows: Ints) -> bool:
    """Return whether a column is numeric, with more than a few values in the first of `rows`."""
    is_numeric = table.columns[name].kind is Kind.NUMERIC
    return is_numeric and table.frame[name].take(rows[:MOST_POINTS]).nunique() > FEW_VALUES


def problem_charts(problem: BaseProblem) -> list[Chart]:
    """Return charts of the training rows: of a target's history, any baskets, and the features."""
    table, rows, choices = problem.table, problem.train, choices_of(problem.spec)

    def named(*options: str) -> list[str]:
        return [name for own in options for name in choices.get(own, ()) if name in table.columns]

    groups, items = named(*_GROUPS_OF_ITEMS), named("item")
    names = dict.fromkeys((*problem.spec.target, *problem.features))
    charts = [*_history(problem), *(_sizes(table, name, rows) for name in groups)]
    charts += [chart for name in items for chart in _commonest(table, name, rows)]
    charts += column_charts(table, [name for name in names if name not in groups + items], rows)
    return [*charts, *(_sizes(table, name, rows) for name in items)][:MOST_CHARTS]


def column_charts(table: Table, names: Sequence[str], rows: Ints) -> list[Chart]:
    """Return a scatter plot of the first two numeric columns, and then a chart of each column."""
    sample, names = np.sort(subsample(rows, _MOST_ROWS)), names[:_MOST_TRIED]
    varied = [name for name in names if is_varied(table, name, sample)]
    charts: list[Chart] = [scatter(table, varied[0], varied[1], sample)] if varied[1:] else []
    # Numeric columns of few values are mostly flags and codes, which say the least.
    names = sorted(names, key=lambda n: table.columns[n].kind is Kind.NUMERIC and n not in varied)
    each = (chart for name in names for chart in _shape(table, name, sample))
    sampled = ", in a sample" if len(sample) < len(rows) else ""
    shapes = islice(each, MOST_CHARTS - len(charts))
    return [*charts, *(replace(chart, title=chart.title + sampled) for chart in shapes)]


def scatter(table: Table, x: str, y: str, rows: Ints) -> Plot:
    ((across, up),) = points(table, (x, y), rows, None, MOST_POINTS)
    return Plot(f"{y} by {x}", (Series(across.tolist(), up.tolist(), style="points"),))


def _history(problem: BaseProblem) -> Iterator[Chart]:
    table, rows, dates = problem.table, problem.train, date_columns(problem.table)
    target = next(iter(problem.spec.target), None)
    if dates and target and table.columns[target].kind is Kind.NUMERIC:
        time = problem.spec.time if problem.spec.time in dates else dates[0]
        line = timeline(table, time, rows)
        means = line.means(as_floats(table.frame[target], rows))
        title = f"History of {target}" + ", as means over time" * line.pooled
        yield Plot(title, (Series(line.seconds.tolist(), means.tolist()),), Axis(time, dates=True))


def _sizes(table: Table, name: str, rows: Ints) -> Chart:
    sizes = table.frame[name].take(rows).value_counts().to_numpy(float)
    return _histogram(f"Rows for each {name}", np.sort(sizes[sizes > 0]), Axis(whole=True))


def _shape(table: Table, name: str, rows: Ints) -> Iterator[Chart]:
    kind = table.columns[name].kind
    if is_continuous(table, name):
        if len(values := in_order(as_floats(table.frame[name], rows))):
            whole = table.frame[name].dtype.kind == "i"
            yield _histogram(name, values, Axis(whole=whole, dates=kind is Kind.DATE))
    elif kind is not Kind.EMPTY:
        yield from _commonest(table, name, rows)


def _commonest(table: Table, name: str, rows: Ints) -> Iterator[Chart]:
    counts = table.frame[name].take(rows).value_counts().head(_MOST_BARS)
    if (sizes := counts[counts > 0].tolist()) and sizes[0] > 1:
        labels = [str(value)[:LONGEST_LABEL] for value in counts.index[: len(sizes)]]
        yield Bars(f"{name}, commonest first", labels, sizes, [*map(count, sizes)])


def _histogram(title: str, ordered: Floats, axis: Axis) -> Histogram:
    if not len(ordered):
        return Histogram(title, (), [()], x=axis)
    shape = distribution(ordered)
    return Histogram(title, shape.edges, [shape.counts], x=axis)
