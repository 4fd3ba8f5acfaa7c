"""A short summary of one column, for the pane beside the table and for a derived column."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from foldwise.charts.chart import Histogram
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.groups import Grouping, group_between, group_rows
from foldwise.engine.profiling.relations import Strength
from foldwise.engine.profiling.sketch import Sketch
from foldwise.engine.profiling.summary import ColumnSummary, summarise_column
from foldwise.engine.profiling.targets import Targets
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.explore.columns import facts_line, figure_lines, value_summary
from foldwise.views.explore.formatting import axis_of
from foldwise.views.explore.groups import (
    LONGEST_LABEL,
    along_rows,
    group_link,
    groups_grid,
    mean_bars,
    mean_cells,
    mean_heading,
)
from foldwise.views.explore.target import MOST_STACKED
from foldwise.views.links import Link
from foldwise.views.lists import more

_MOST_VALUES = 12
_TOP_NUMBERS = 3


@dataclass(frozen=True)
class ColumnPreview:
    view: View
    """For a narrow pane."""
    brief: View
    """The same without charts, for a small pane."""
    heights: list[float]
    words: str
    """The summary in one line, to follow a sparkline of `heights`."""


def preview_column(table: Table, name: str, targets: Targets | None) -> ColumnPreview:
    """Return a column's shape, missing values, commonest values and relation to the target."""
    column, rows = summarise_column(table, name), len(table.frame)
    related = targets if targets and name not in targets.names else None
    strength = related.strength(table, name) if related else None
    blocks: list[Block] = [facts_line(column, rows)]
    blocks += [_strength_line(strength)] if strength else []
    links: list[Link] = []
    if (shape := column.shape) and column.distinct > _MOST_VALUES:
        chart = Histogram("", shape.edges, [shape.counts], x=axis_of(column))
        blocks += [*figure_lines(column), *_repeated(column, rows), chart]
        links.append(group_link(chart, table, group_between(table, name, shape.edges)))
        quartiles = sorted({shape.min, shape.q1, shape.median, shape.q3, shape.max})
        grouping = group_between(table, name, quartiles) if related else None
    else:
        grouping = group_rows(table, name, most=_MOST_VALUES + 1) if column.distinct else None
    if grouping:
        grid = _values_grid(grouping, related if strength and strength.value is not None else None)
        blocks.append(grid)
        links.append(group_link(grid, table, grouping))
        left_out = 0 if grouping.binned else column.distinct + bool(column.missing) - _MOST_VALUES
        rest, to_all = more(
            left_out, f"Every value of {name}", partial(_every_value, table, name, related)
        )
        blocks += rest
        links += to_all
    words = [f"strength {fixed(strength.value, 2)}"] if strength and strength.value else []
    words += [f"{percent(column.missing / rows)} missing"] if column.missing else []
    filler: list[Block] = []
    if shape and 2 < column.distinct <= _MOST_VALUES:
        filler.append(Histogram("", shape.edges, [shape.counts], x=axis_of(column)))
    elif grouping and not grouping.binned and 1 < len(grouping.labels) <= MOST_STACKED:
        labels = [label[:LONGEST_LABEL] for label in grouping.labels]
        filler.append(along_rows(table, grouping.codes, labels, name)[0])
    view = View(name, tuple(blocks), tuple(links), lambda: filler)
    texts = (own for own in blocks if not isinstance(own, Histogram))
    brief = View(name, tuple(replace(b, charts=()) if isinstance(b, Grid) else b for b in texts))
    return ColumnPreview(
        view, brief, list(Sketch(table, name)), " · ".join((*words, value_summary(column, rows)))
    )


def _every_value(table: Table, name: str, targets: Targets | None) -> Link:
    grouping = group_rows(table, name)
    means = targets.by_group(grouping) if targets else []
    return group_link(groups_grid(grouping, means), table, grouping)


def _strength_line(strength: Strength) -> Line:
    if strength.value is None:
        return Line(f"No strength against {strength.target}", "muted")
    return Line(f"Strength {fixed(strength.value, 2)} against {strength.target}")


def _repeated(column: ColumnSummary, rows: int) -> list[Line]:
    top = [(value, n) for value, n in column.top[:_TOP_NUMBERS] if n > 1]
    if column.kind is not Kind.NUMERIC or not top:
        return []
    return [Line("top " + ", ".join(f"{v:.8g} ({percent(n / rows)})" for v, n in top), "muted")]


def _values_grid(grouping: Grouping, targets: Targets | None) -> Grid:
    """Return the first groups. The bars are of the target's rate or mean, or else of the sizes."""
    listed = np.arange(len(grouping.labels))[:_MOST_VALUES]
    labels = [label[:LONGEST_LABEL] for label in grouping.labels[:_MOST_VALUES]]
    sizes = grouping.counts[listed].tolist()
    means = targets.by_group(grouping) if targets else []
    if len(means) == 1:
        header, last = mean_heading(means[0]), mean_cells(means[0], listed)
        bars = mean_bars(means[0], listed, 2)
    else:
        header, last = "share", [percent(size / len(grouping.codes)) for size in sizes]
        bars = BarColumn(sizes, 2)
    rows = list(zip(labels, map(count, sizes), last, strict=True))
    return Grid(("", "rows", header), rows, charts=(bars,))
