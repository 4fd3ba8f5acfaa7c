"""Groups of rows as a table of counts and means, and the links to their rows."""

from collections.abc import Callable, Sequence
from itertools import pairwise

import numpy as np

from foldwise.charts.chart import Axis, Histogram
from foldwise.datasets.table import Table
from foldwise.engine.profiling.groups import Grouping
from foldwise.engine.profiling.targets import GroupMeans
from foldwise.engine.stats.arrays import Floats, Ints
from foldwise.engine.stats.distribution import BINS
from foldwise.text.numbers import aligner, count, percent
from foldwise.views.blocks import BarColumn, Grid
from foldwise.views.lazy_list import lazy, measured
from foldwise.views.links import Link, Rows, RowSet

LONGEST_LABEL = 200


def groups_grid(
    grouping: Grouping,
    targets: Sequence[GroupMeans] = (),
    others: Sequence[GroupMeans] = (),
    order: Sequence[int] | None = None,
) -> Grid:
    """Return a row for each group in `order`: its size, the target's rate or mean, other means."""
    listed = np.arange(len(grouping.labels)) if order is None else np.asarray(order, dtype=int)
    sizes, total = grouping.counts[listed], max(int(grouping.counts.sum()), 1)
    means = [*targets, *others]
    cells = [mean_cells(each, listed) for each in means]

    def row(at: int) -> tuple[str, ...]:
        label, size = grouping.labels[listed[at]][:LONGEST_LABEL], int(sizes[at])
        return label, count(size), percent(size / total), *(own[at] for own in cells)

    columns = (sizes, *(each.values[listed] for each in means))
    rows = lazy(len(listed), row, [row(at) for own in columns for at in _ends(own)])
    charts = [
        BarColumn(_bar_values(sizes), after=2),
        *(mean_bars(each, listed, 3) for each in targets[:1]),
    ]
    header = (grouping.column, "rows", "share", *map(mean_heading, means))
    shown = charts if len(targets) == 1 else charts[:1]
    return Grid(header, rows, charts=tuple(shown))


def mean_heading(means: GroupMeans) -> str:
    return f"mean {means.column}" if means.label is None else f"{means.column} {means.label}"


def mean_cells(means: GroupMeans, listed: Ints) -> Sequence[str]:
    values = means.values[listed]
    spell = percent if means.label is not None else aligner(measured(_bar_values(values)))
    return lazy(len(values), lambda at: spell(float(values[at])))


def mean_bars(means: GroupMeans, listed: Ints, after: int) -> BarColumn:
    return BarColumn(
        _bar_values(means.values[listed]), after, full=None if means.label is None else 1
    )


def _bar_values(values: Floats | Ints) -> Sequence[float]:
    return lazy(len(values), values.item, values[_ends(values)].tolist())


def _ends(values: Floats | Ints) -> list[int]:
    """Return the positions of the least and the greatest value, if any is known."""
    return [] if np.isnan(values).all() else [int(np.nanargmin(values)), int(np.nanargmax(values))]


def rows_of(table: Table, title: str, find: Callable[[], Ints], *first: str) -> Rows:
    """Return what opens the rows that `find` gives, with the columns `first` at the left."""
    return Rows(title, lambda: RowSet(table, np.sort(find()), first_columns=first))


def group_title(grouping: Grouping, group: int) -> str:
    """Return words for a group, such as `Sex = male` or `Age 20 to 30`."""
    label = grouping.labels[group][:LONGEST_LABEL]
    is_value = not grouping.binned and label != "(missing)"
    return f"{grouping.column}{' =' * is_value} {label}"


def along_rows(
    table: Table, codes: Ints, groups: Sequence[str], what: str, *first: str
) -> tuple[Histogram, Link]:
    """Return how many rows of each group each stretch of the table has. Code -1 is no group."""
    edges = np.linspace(0, len(codes), min(BINS, len(codes)) + 1).round().astype(int).tolist()
    parts = [np.bincount(codes[a:b] + 1, minlength=len(groups) + 1)[1:] for a, b in pairwise(edges)]
    axis = Axis(f"{what} along the table's rows", whole=True)
    chart = Histogram("", edges, np.transpose(parts).tolist(), groups if groups[1:] else (), axis)

    def opens(at: int) -> Rows:
        low, high = edges[at], edges[at + 1]
        title = f"{'Rows' if groups[1:] else f'{groups[0]}, in rows'} {low + 1:,} to {high:,}"
        return rows_of(table, title, lambda: low + np.flatnonzero(codes[low:high] >= 0), *first)

    return chart, Link(chart, opens)


def group_link(block: object, table: Table, grouping: Grouping, *also: str) -> Link:
    """Return the link from each row or bar of a block to the rows of its group."""

    def opens(group: int) -> Rows:
        title = group_title(grouping, group)
        return rows_of(table, title, lambda: grouping.members(group), grouping.column, *also)

    return Link(block, opens)
