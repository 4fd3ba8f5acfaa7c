"""Columns one at a time: their statistics, shapes and value counts."""

from collections.abc import Sequence
from functools import partial

from foldwise.charts.chart import Histogram
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Fix
from foldwise.engine.profiling.groups import Grouping, group_between, group_rows
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import TOP, ColumnSummary
from foldwise.engine.stats.distribution import Distribution, allows, untransformed
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import Block, Grid, Line, SparkColumn, View
from foldwise.views.explore.formatting import alert_line, axis_of, box_of, figure, rates_note, spell
from foldwise.views.explore.groups import along_rows, group_link, groups_grid
from foldwise.views.links import Link
from foldwise.views.lists import more

FEW_VALUES = 8
"""Numbers with no more distinct values than this are counted, like levels."""
_SUMMARY_VALUES = 6
_LONGEST_VALUE = 60
_MOST_MEANS = 3
_MOST_VALUES = 100
"""More would be slow to lay out at each move of the cursor, so a last row opens them all."""
_MOST_STACKED = 6
_WIDEST_BRIEF = 62

_WIDEST_FIGURES = 36
"""Longer statistics would not fit in one row beside the list of columns, at 80 columns."""


def statistics_grids(columns: Sequence[ColumnSummary], rows: int) -> list[Grid]:
    """Return tables of the numbers, the other columns and the numbers' shapes, where any exist."""
    numbers, shapes, histograms, others = [], [], [], []
    for column in columns:
        if (shape := column.shape) and column.kind is Kind.NUMERIC:
            values = (shape.mean, shape.std, shape.min, shape.q1, shape.median, shape.q3, shape.max)
            figures = (figure(shape, value, 3) for value in values)
            numbers.append((column.name, count(column.missing), *figures))
            counts = count(column.distinct), count(shape.outliers)
            shapes.append((column.name, *counts, fixed(shape.skew, 2)))
            histograms.append(shape.counts)
        else:
            counts = count(column.missing), count(column.distinct)
            others.append((column.name, column.kind, *counts, value_summary(column, rows)))
    header = ("numeric", "missing", "mean", "std", "min", "q1", "median", "q3", "max")
    grids = [
        Grid(header, numbers),
        Grid(("other", "kind", "missing", "distinct", "values"), others, text_columns=(0, 1, 4)),
        Grid(
            ("shape", "distinct", "outliers", "skew"),
            shapes,
            charts=(SparkColumn(histograms, 3, "histogram"),),
        ),
    ]
    return [grid for grid in grids if grid.rows]


def value_summary(column: ColumnSummary, rows: int) -> str:
    """Return a column's range, or its commonest values with their shares."""
    if (shape := column.shape) and (column.distinct > FEW_VALUES or column.kind is Kind.DATE):
        ends = f"{spell(column, shape.min)} to {spell(column, shape.max)}"
        return ends if column.kind is Kind.DATE else f"{ends}, mean {spell(column, shape.mean)}"
    top = [(v if isinstance(v, str) else f"{v:.15g}", n) for v, n in column.top[:_SUMMARY_VALUES]]
    if top and top[0][1] == 1:
        return ", ".join(value[:_LONGEST_VALUE] for value, _ in top)
    # "3 26%, 2 25%" would not say which figure is the value.
    gap = ": " if any(value[-1:].isdigit() for value, _ in top) else " "
    return ", ".join(f"{value[:_LONGEST_VALUE]}{gap}{percent(n / rows)}" for value, n in top)


def facts_line(column: ColumnSummary, rows: int) -> Line:
    missing = f"{count(column.missing)} missing ({percent(column.missing / max(rows, 1))})"
    facts = (column.kind, f"{count(column.distinct)} distinct")
    return Line(", ".join((*facts, missing if column.missing else "none missing")), "muted")


def figure_lines(column: ColumnSummary) -> list[Line]:
    """Return the range and centre of a numeric or date column, in short lines."""
    if (shape := column.shape) is None:
        return []
    ends = Line(f"{spell(column, shape.min)} to {spell(column, shape.max)}")
    if column.kind is Kind.DATE:
        return [ends]
    return [ends, Line(f"median {spell(column, shape.median)}, mean {spell(column, shape.mean)}")]


def column_view(profile: Profile, name: str, transform: str | None = None) -> View:
    """Return one column's statistics and shape, or its shape under a transform."""
    table, column = profile.table, profile.summary.columns[name]
    blocks: list[Block] = [facts_line(column, profile.summary.rows)]
    links: list[Link] = []
    filler: list[Block] = []
    shape = column.shape
    if shape and column.kind is Kind.DATE:
        quartiles = ("first", shape.min), ("median", shape.median), ("last", shape.max)
        blocks.append(Line(", ".join(f"{what} {spell(column, at)}" for what, at in quartiles)))
        blocks.append(chart := Histogram("", shape.edges, [shape.counts], x=axis_of(column)))
        links.append(group_link(chart, table, group_between(table, name, shape.edges)))
    elif shape and column.distinct > FEW_VALUES:
        figures, chart, skew = _shape(profile, name, shape, transform)
        blocks += [*figures, chart, skew]
        edges = untransformed(transform, chart.edges, shape.min)
        links.append(group_link(chart, table, group_between(table, name, edges)))
    elif column.distinct:
        most = _MOST_VALUES if column.top[0][1] > 1 else TOP
        grid, grouping, notes = _counted(profile, name, most)
        left_out = column.distinct + bool(column.missing) - len(grid.rows)
        rest, to_all = more(left_out, f"Every value of {name}", partial(_every, profile, name))
        blocks += [*(_statistics(shape) if shape else ()), grid, *rest, *notes]
        links += [group_link(grid, table, grouping), *to_all]
        if 1 < len(grouping.labels) <= _MOST_STACKED:
            chart, link = along_rows(table, grouping.codes, grouping.labels, "values", name)
            filler.append(chart)
            links.append(link)
    return View(name, (*blocks, *_alert_lines(profile, name)), tuple(links), lambda: filler)


def _counted(profile: Profile, name: str, most: int | None) -> tuple[Grid, Grouping, list[Line]]:
    """Return the table of a column's `most` commonest values, their groups, and its notes."""
    grouping = group_rows(profile.table, name, most=most and most + 1)
    related = profile.summary.columns[name].distinct <= len(profile.rows) / 2
    means = profile.targets.by_group(grouping) if profile.targets and related else []
    grid = groups_grid(grouping, means[:_MOST_MEANS], order=range(len(grouping.labels))[:most])
    return grid, grouping, rates_note(profile, means)


def _every(profile: Profile, name: str) -> Link:
    grid, grouping, _ = _counted(profile, name, None)
    return group_link(grid, profile.table, grouping)


def brief_column_view(profile: Profile, name: str) -> View:
    """Return one column's statistics or commonest values, in two lines."""
    column = profile.summary.columns[name]
    if column.shape and column.kind is Kind.NUMERIC:
        return View(name, tuple(_statistics(column.shape, _WIDEST_BRIEF)))
    return View(name, (Line(value_summary(column, profile.summary.rows)),))


def _alert_lines(profile: Profile, name: str) -> list[Line]:
    return [alert_line(alert) for alert in profile.alerts if name in alert.columns]


def transform_fix(profile: Profile, name: str, transform: str | None) -> Fix | None:
    """Return the change that has models use a previewed transform, if the column allows it."""
    column = profile.summary.columns[name]
    if column.kind is not Kind.NUMERIC or column.distinct <= FEW_VALUES or not column.shape:
        return None
    if transform is None or not allows(transform, column.shape.min):
        return None
    target = any(outcome.name == name for outcome in profile.outcomes)
    options = {"target_transform": transform} if target else {"transform": [f"{name}={transform}"]}
    return Fix(f"Use the {transform} of {name}", options)


def _statistics(shape: Distribution, widest: int = _WIDEST_FIGURES) -> list[Block]:
    spread = {"min": shape.min, "q1": shape.q1, "median": shape.median, "q3": shape.q3}
    values = {"mean": shape.mean, "std": shape.std, **spread, "max": shape.max}
    cells = {name: figure(shape, value) for name, value in values.items()}
    if sum(map(len, cells.values())) <= widest:
        return [Grid(tuple(cells), [list(cells.values())], text_columns=())]
    lines = ("mean", "std", "median"), ("min", "q1", "q3", "max")
    return [Line(" · ".join(f"{name} {cells[name]}" for name in line)) for line in lines]


def _shape(
    profile: Profile, name: str, own: Distribution, transform: str | None
) -> tuple[list[Block], Histogram, Line]:
    previews = profile.previews(name)
    shape, title = own, ""
    if transform in previews:
        shape = previews[transform]
        shift = "1 + " if transform == "log" and own.min == 0 else ""
        title = f"Preview: {transform}({shift}{name})"
    elif transform:
        title = f"No {transform} of negative values; shown as it is"
    skews = ", ".join(f"{how} {fixed(new.skew, 1)}" for how, new in previews.items())
    if shape is not own:
        skews = f"was {fixed(own.skew, 1)}"
    return (
        _statistics(shape),
        Histogram(title, shape.edges, [shape.counts], boxes=(box_of("", shape),)),
        Line(f"{count(shape.outliers, 'outlier')}; skew {fixed(shape.skew, 1)} ({skews})", "muted"),
    )
