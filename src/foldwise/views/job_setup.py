"""What a job with no folds to plot is working on: its settings, columns and history."""

from foldwise.charts.chart import Axis, Plot, Series
from foldwise.datasets.reading import Kind
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.profiling.timeline import timeline
from foldwise.engine.stats.arrays import as_floats
from foldwise.runs.store.header import Header
from foldwise.text.numbers import count
from foldwise.text.safe import shorten
from foldwise.views.blocks import Grid, View
from foldwise.views.explore.formatting import alert_line
from foldwise.views.explore.over_time import date_columns
from foldwise.views.explore.setup import columns_view
from foldwise.views.runs import choices_of

_LONGEST_VALUE = 40


def settings_view(problem: BaseProblem, header: Header) -> View:
    """Return the method, the rows and the options that were given, and then any alerts."""
    sizes = {"rows": problem.rows.train, "sealed": problem.rows.test}
    sizes["left out"] = problem.rows.left_out
    rows = [("method", header.model), *((name, count(n)) for name, n in sizes.items() if n)]
    rows += [
        (name, shorten(", ".join(values), _LONGEST_VALUE) or "yes")
        for name, values in choices_of(problem.spec).items()
    ]
    grid = Grid((), rows, text_columns=(0, 1))
    return View("Settings", (grid, *map(alert_line, problem.alerts)))


def data_view(problem: BaseProblem) -> View:
    """Return a numeric target's history if the table has dates, and otherwise the columns."""
    table, rows, dates = problem.table, problem.train, date_columns(problem.table)
    target = next(iter(problem.spec.target), None)
    if not (dates and target and table.columns[target].kind is Kind.NUMERIC):
        return columns_view(problem)
    time = problem.spec.time if problem.spec.time in dates else dates[0]
    line = timeline(table, time, rows)
    means = line.means(as_floats(table.frame[target], rows))
    series = Series(line.seconds.tolist(), means.tolist())
    title = f"History of {target}" + ", as means over time" * line.pooled
    return View(title, (Plot("", (series,), Axis(time, dates=True), Axis()),))
