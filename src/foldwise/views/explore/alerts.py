"""A table's alerts, each with its fix and the chart behind it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache, partial
from typing import cast

import numpy as np

from foldwise.charts.chart import Histogram
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks import CHECKS
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.relations import is_continuous
from foldwise.engine.profiling.sketch import Sketch
from foldwise.engine.stats.arrays import Ints
from foldwise.engine.stats.copies import find_copies
from foldwise.text.numbers import count
from foldwise.views.blocks import Block, Grid, Line, SparkColumn, View
from foldwise.views.explore.columns import column_view, value_summary
from foldwise.views.explore.data_charts import column_charts, scatter
from foldwise.views.explore.formatting import alert_line, as_flags, is_fixed
from foldwise.views.explore.groups import along_rows, rows_of
from foldwise.views.explore.missing import missing_column_view
from foldwise.views.explore.pages import Choices, Entry, Listing, Page
from foldwise.views.explore.target import against
from foldwise.views.links import Link
from foldwise.views.prose import SIGNS

_MOST_COLUMNS = 20
_MOST_FURTHER = 3


def alerts_page(profile: Profile, _: Choices) -> Page:
    if not (alerts := profile.alerts):
        more = "" if profile.problem else " Leaks and imbalance show once there is a target."
        return View("Alerts", (Line(f"No alerts.{more}", "good"),))
    rows = [(f"{SIGNS[alert.severity.value]} {alert.code}", alert.message) for alert in alerts]
    entries = [
        Entry(
            " ".join(row),
            partial(_alert_view, profile, alert, evidence=True),
            tuple(alert.columns),
            alert.fix,
            partial(_alert_view, profile, alert, evidence=False),
        )
        for row, alert in zip(rows, alerts, strict=True)
    ]
    grid = Grid((), rows, text_columns=(0, 1), asides=(1,))
    return Listing(count(len(alerts), "alert"), grid, entries, wide=True, enter="fix")


def _alert_view(profile: Profile, alert: Alert, *, evidence: bool) -> View:
    """Return an alert, its fix and its chart. Without `evidence`, its columns take few lines."""
    blocks: list[Block] = [alert_line(alert)]
    if alert.code in CHECKS:
        blocks.append(Line(CHECKS[alert.code].help, "muted"))
    if fix := alert.fix:
        label = "Agree, and clear this alert" if is_fixed(profile, alert) else fix.label
        blocks += [Line(f"Fix: {label}."), Line(as_flags(fix), "muted")]
    title = f"{alert.code}: {', '.join(alert.columns)}".removesuffix(": ")
    names = [name for name in alert.columns if name in profile.summary.columns]
    if evidence:
        charts, links = _evidence(profile, alert.code, names)
        return View(title, (*blocks, *charts), links, cache(partial(_further, profile, names)))
    if alert.code == "duplicates":
        copies = _copies(profile)
        grid = Grid((), [("rows that have a copy", count(len(copies)))])
        link = Link(grid, lambda _: rows_of(profile.table, "Rows that have a copy", lambda: copies))
    elif names:
        link = _to_columns(profile, names[:_MOST_COLUMNS])
    else:
        return View(title, tuple(blocks))
    return View(title, (*blocks, cast(Block, link.block)), (link,))


def _evidence(
    profile: Profile, code: str, names: Sequence[str]
) -> tuple[tuple[Block, ...], tuple[Link, ...]]:
    """Return the chart that shows what an alert says, with its links."""
    table = profile.table
    if code == "duplicates":
        link = _to_copies(profile)
        return (cast(Block, link.block),), (link,)
    if not names:
        return (), ()
    if code == "collinear" and names[1:] and all(is_continuous(table, n) for n in names[:2]):
        return (scatter(table, names[0], names[1], profile.rows),), ()
    if code == "leak" and (target := next(iter(profile.outcomes), None)):
        chart, links = against(profile, names[0], target.name, target.values)
    elif code == "mostly-missing":
        view = missing_column_view(profile, names[0])
        return view.blocks, tuple(own for own in view.links if isinstance(own, Link))
    else:
        own = column_view(profile, names[0]).links[:1]
        if not own:
            return (), ()
        chart, links = cast(Block, own[0].block), (cast(Link, own[0]),)
    if isinstance(chart, Histogram):  # Elsewhere its pane's title names the column.
        chart = replace(chart, title=names[0])
        links = tuple(replace(link, block=chart) for link in links)
    return (chart,), links


def _further(profile: Profile, names: Sequence[str]) -> list[Block]:
    """Return charts of the target, or else of other columns, for a pane that has room to spare."""
    targets = [outcome.name for outcome in profile.outcomes]
    others = [name for name in targets or profile.table.columns if name not in names]
    charts = column_charts(profile.table, others[:_MOST_FURTHER], profile.rows)
    return [replace(chart, title=f"See also: {chart.title}") for chart in charts]


def _to_columns(profile: Profile, names: Sequence[str]) -> Link:
    """Return the link of a line for each column, which opens the rows with that column first."""
    table, summary = profile.table, profile.summary
    rows = [
        (name, count(own.missing), count(own.distinct), value_summary(own, summary.rows))
        for name in names
        for own in [summary.columns[name]]
    ]
    shapes = SparkColumn([Sketch(table, name) for name in names], 0, "shape")
    header = ("column", "missing", "distinct", "values")
    grid = Grid(header, rows, text_columns=(0, 3), asides=(3,), charts=(shapes,))
    every = partial(np.arange, summary.rows)
    return Link(grid, lambda at: rows_of(table, f"Every row of {names[at]}", every, names[at]))


def _copies(profile: Profile) -> Ints:
    return find_copies(profile.table, [outcome.name for outcome in profile.outcomes]).rows


def _to_copies(profile: Profile) -> Link:
    """Return the link of a chart of where the rows that have a copy lie."""
    table = profile.table
    codes = np.full(len(table.frame), -1)
    codes[_copies(profile)] = 0
    return along_rows(table, codes, ["Copies"], "copies")[1]
