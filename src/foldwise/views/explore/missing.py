"""Missing values: in which columns, in which rows, and what they say about the target."""

from functools import partial

import numpy as np

from foldwise.charts.chart import Bars
from foldwise.engine.profiling.groups import Grouping
from foldwise.engine.profiling.missing_patterns import rows_lacking
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import ColumnSummary
from foldwise.text.numbers import count, percent
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.explore.formatting import rates_note
from foldwise.views.explore.groups import along_rows, group_link, groups_grid, rows_of
from foldwise.views.links import Link, Rows

MOST_BARS = 100


def incomplete_columns(profile: Profile) -> list[ColumnSummary]:
    """Return the columns that have missing values, the worst first."""
    columns = (column for column in profile.summary.columns.values() if column.missing)
    return sorted(columns, key=lambda column: -column.missing)


def missing_view(profile: Profile) -> View:
    """Return the missing values by column, and the columns that lack them in the same rows."""
    rows, columns = profile.summary.rows, incomplete_columns(profile)
    if not columns and any(alert.code == "sentinel" for alert in profile.alerts):
        doubt = "No cell is blank, but some numbers may stand for missing. See Alerts."
        return View("Missing", (Line(doubt, "warning"),))
    if not columns:
        return View("Missing", (Line("No cell is missing.", "good"),))
    most, worst = f", the worst {MOST_BARS}" if columns[MOST_BARS:] else "", columns[:MOST_BARS]
    bars = Bars(
        f"Missing by column{most}",
        [column.name for column in worst],
        [column.missing for column in worst],
        [f"{column.missing:,} {percent(column.missing / rows):>4}" for column in worst],
    )
    blocks: list[Block] = [*_headline(profile), bars]
    if any(len(each.columns) > 1 for each in profile.missing_patterns.patterns):
        blocks.append(_patterns_grid(profile, "Missing together"))
    return View("Missing", tuple(blocks))


def patterns_view(profile: Profile) -> View:
    """Return the sets of columns that are missing in the same rows."""
    table, patterns = profile.table, profile.missing_patterns.patterns

    def opens(at: int) -> Rows:
        names = patterns[at].columns
        find = partial(rows_lacking, table, names)
        return rows_of(table, f"Rows that lack just {', '.join(names)}", find, *names)

    grid = _patterns_grid(profile)
    lacks = np.zeros(len(table.frame), dtype=bool)
    for column in incomplete_columns(profile):
        lacks |= table.frame[column.name].isna().to_numpy()
    chart, link = along_rows(table, np.where(lacks, 0, -1), ["Incomplete"], "missing values")
    blocks: tuple[Block, ...] = (*_headline(profile), grid)
    return View("Missing together", blocks, (Link(grid, opens), link), lambda: (chart,))


def missing_column_view(profile: Profile, name: str) -> View:
    """Return the target with and without a column's value, and where in the table it is missing."""
    table = profile.table
    lacks = table.frame[name].isna().to_numpy()
    grouping = Grouping(name, ("(missing)", "filled"), np.where(lacks, 0, 1), binned=True)
    targets = profile.targets.by_group(grouping) if profile.targets else []
    grid = groups_grid(grouping, targets)
    chart, link = along_rows(table, -grouping.codes, [f"{name} (missing)"], "missing values", name)
    blocks: tuple[Block, ...] = (grid, *rates_note(profile, targets), chart)
    return View(name, blocks, (group_link(grid, table, grouping), link))


def _headline(profile: Profile) -> list[Line]:
    summary, complete = profile.summary, profile.missing_patterns.complete
    columns = f"{len(incomplete_columns(profile)):,} of {count(len(summary.columns), 'column')}"
    return [
        Line(f"Values are missing in {columns}."),
        Line(f"Complete rows: {complete:,} ({percent(complete / summary.rows)})."),
    ]


def _patterns_grid(profile: Profile, title: str = "") -> Grid:
    rows = [
        (count(each.rows), percent(each.rows / profile.summary.rows), ", ".join(each.columns))
        for each in profile.missing_patterns.patterns
    ]
    return Grid(("rows", "share", "lack just these"), rows, title, text_columns=(2,), wrap=True)
