"""Columns over time, for a table that has dates."""

import math
from functools import partial

from foldwise.charts.chart import Axis, Plot, Series
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.relations import Groups
from foldwise.engine.profiling.timeline import Timeline, timeline
from foldwise.engine.stats.arrays import Floats, as_floats
from foldwise.views.blocks import Grid, Line, SparkColumn, View
from foldwise.views.explore.formatting import rows_used
from foldwise.views.explore.pages import Choices, Entry, Listing, Page

_MOST_COLUMNS = 200


def date_columns(table: Table) -> list[str]:
    return [name for name, column in table.columns.items() if column.kind is Kind.DATE]


def time_page(profile: Profile, _: Choices) -> Page:
    """Return the target and each numeric column along the split's time, or the first date."""
    table, rows = profile.table, profile.rows
    if not (dates := date_columns(table)):
        return View("Time", (Line("The table has no dates.", "muted"),))
    ordered_by = profile.problem.split.time if profile.problem else None
    line = timeline(table, ordered_by if ordered_by in dates else dates[0], rows)
    means: dict[str, Floats] = {}
    for outcome in profile.outcomes:
        if not isinstance(y := outcome.values, Groups):
            means[outcome.name] = line.means(y)
        elif profile.targets and (at := profile.targets.positive) is not None:
            means[f"{outcome.name} {y.labels[at]}"] = line.means((y.codes == at).astype(float))
    targets = [outcome.name for outcome in profile.outcomes]
    numeric = [
        n for n, own in table.columns.items() if own.kind is Kind.NUMERIC and n not in targets
    ]
    for name in sorted(numeric, key=profile.left_out.__contains__)[:_MOST_COLUMNS]:
        means[name] = line.means(as_floats(table.frame[name], rows))
    means.setdefault("(rows)", line.periods.counts.astype(float))
    entries = [Entry(n, partial(_view, profile, line, n, own), (n,)) for n, own in means.items()]
    trends = SparkColumn([_above_least(own) for own in means.values()], 0, "trend")
    grid = Grid(("column",), [(name,) for name in means], charts=(trends,))
    return Listing(f"Over {line.periods.column}", grid, entries, enter="zoom")


def _above_least(values: Floats) -> list[float]:
    """Return heights that show the changes, however far from zero the values lie."""
    known = [value for value in values.tolist() if math.isfinite(value)]
    least, span = min(known, default=0), max(known, default=0) - min(known, default=0)
    return [value - least + (span / 20 or 1) for value in known]


def _view(profile: Profile, line: Timeline, name: str, values: Floats) -> View:
    how = "The mean of each period, on" if line.pooled and name != "(rows)" else "On"
    series = Series(line.seconds.tolist(), values.tolist())
    plot = Plot("", (series,), Axis(line.periods.column, dates=True), Axis())
    return View(f"{name} over time", (Line(f"{how} {rows_used(profile)}", "muted"), plot))
