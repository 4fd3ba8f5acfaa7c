"""Groups of rows as a table of counts and means, and the links to their rows."""

from collections.abc import Callable, Sequence

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.profiling.groups import Grouping
from foldwise.engine.profiling.targets import GroupMeans
from foldwise.engine.stats.arrays import Ints
from foldwise.text.numbers import aligned, count, percent
from foldwise.views.blocks import BarColumn, Grid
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
    sizes, total = grouping.counts[listed].tolist(), max(int(grouping.counts.sum()), 1)
    means = [*targets, *others]
    columns = [
        [grouping.labels[at][:LONGEST_LABEL] for at in listed.tolist()],
        [count(size) for size in sizes],
        [percent(size / total) for size in sizes],
        *(mean_cells(each, listed) for each in means),
    ]
    charts = [BarColumn(sizes, after=2), *(mean_bars(each, listed, 3) for each in targets[:1])]
    header = (grouping.column, "rows", "share", *map(mean_heading, means))
    shown = charts if len(targets) == 1 else charts[:1]
    return Grid(header, list(zip(*columns, strict=True)), charts=tuple(shown))


def mean_heading(means: GroupMeans) -> str:
    return f"mean {means.column}" if means.label is None else f"{means.column} {means.label}"


def mean_cells(means: GroupMeans, listed: Ints) -> list[str]:
    values = [None if np.isnan(value) else value for value in means.values[listed].tolist()]
    return aligned(values) if means.label is None else [percent(value) for value in values]


def mean_bars(means: GroupMeans, listed: Ints, after: int) -> BarColumn:
    return BarColumn(means.values[listed].tolist(), after, full=None if means.label is None else 1)


def rows_of(table: Table, title: str, find: Callable[[], Ints], *first: str) -> Rows:
    """Return what opens the rows that `find` gives, with the columns `first` at the left."""
    return Rows(title, lambda: RowSet(table, np.sort(find()), first_columns=first))


def group_title(grouping: Grouping, group: int) -> str:
    """Return words for a group, such as `Sex = male` or `Age 20 to 30`."""
    label = grouping.labels[group][:LONGEST_LABEL]
    is_value = not grouping.binned and label != "(missing)"
    return f"{grouping.column}{' =' * is_value} {label}"


def group_link(block: object, table: Table, grouping: Grouping, *also: str) -> Link:
    """Return the link from each row or bar of a block to the rows of its group."""

    def opens(group: int) -> Rows:
        title = group_title(grouping, group)
        return rows_of(table, title, lambda: grouping.members(group), grouping.column, *also)

    return Link(block, opens)
