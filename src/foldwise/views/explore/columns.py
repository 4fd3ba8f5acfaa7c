"""Columns one at a time: their statistics, shapes and gaps."""

from collections.abc import Sequence

from foldwise.charts.chart import Bars, Histogram
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Fix
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.summary import ColumnSummary
from foldwise.engine.stats.distribution import Distribution, allows
from foldwise.text.numbers import count, fixed, percent
from foldwise.views.blocks import Block, Grid, Line, SparkColumn, View
from foldwise.views.explore.marks import alert_line, axis_of, box_of, figure, spell

FEW_VALUES = 8
"""Numbers with no more distinct values than this are counted, like levels."""
MOST_BARS = 100

_WIDEST_FIGURES = 41
"""Longer statistics would not fit in one row beside the list of columns, at 80 columns."""


def statistics_grids(columns: Sequence[ColumnSummary]) -> list[Grid]:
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
            others.append((column.name, column.kind, *counts, _gist(column)))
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


def _gist(column: ColumnSummary) -> str:
    if shape := column.shape:
        return f"{spell(column, shape.min)} to {spell(column, shape.max)}"
    return ", ".join(f"{value} ({rows:,})" for value, rows in column.top[:4])


def column_view(profile: Profile, name: str, transform: str | None = None) -> View:
    """Return one column's statistics and shape, or its shape under a transform."""
    column, rows = profile.summary.columns[name], profile.summary.rows
    missing = f"{count(column.missing)} missing ({percent(column.missing / max(rows, 1))})"
    facts = (column.kind, missing if column.missing else "none missing")
    blocks: list[Block] = [Line(f"{name}: {', '.join(facts)}, {count(column.distinct)} distinct")]
    if (shape := column.shape) is None:
        blocks += _value_counts(column, rows)
    elif column.kind is Kind.DATE:
        quartiles = ("first", shape.min), ("median", shape.median), ("last", shape.max)
        blocks.append(Line(", ".join(f"{what} {spell(column, at)}" for what, at in quartiles)))
        blocks.append(Histogram("", shape.edges, [shape.counts], x=axis_of(column)))
    elif column.distinct <= FEW_VALUES:
        blocks += [*_statistics(shape), *_value_counts(column, rows)]
    else:
        blocks += _shape(profile, name, shape, transform)
    blocks += [alert_line(alert) for alert in profile.alerts if name in alert.columns]
    return View(name, tuple(blocks))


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


def _statistics(shape: Distribution) -> list[Block]:
    spread = {"min": shape.min, "q1": shape.q1, "median": shape.median, "q3": shape.q3}
    values = {"mean": shape.mean, "std": shape.std, **spread, "max": shape.max}
    cells = {name: figure(shape, value) for name, value in values.items()}
    if sum(map(len, cells.values())) <= _WIDEST_FIGURES:
        return [Grid(tuple(cells), [list(cells.values())], text_columns=())]
    lines = ("mean", "std", "median"), ("min", "q1", "q3", "max")
    return [Line(" · ".join(f"{name} {cells[name]}" for name in line)) for line in lines]


def _shape(profile: Profile, name: str, own: Distribution, transform: str | None) -> list[Block]:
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
    return [
        *_statistics(shape),
        Histogram(title, shape.edges, [shape.counts], boxes=(box_of("", shape),)),
        Line(f"{count(shape.outliers, 'outlier')}; skew {fixed(shape.skew, 1)} ({skews})", "muted"),
    ]


def _value_counts(column: ColumnSummary, rows: int) -> list[Block]:
    top = sorted(column.top) if column.shape else column.top
    bars = [(value if isinstance(value, str) else f"{value:.15g}", n) for value, n in top]
    if others := column.distinct - len(top):
        bars.append((f"({count(others, 'other')})", rows - column.missing - sum(n for _, n in top)))
    if column.missing:
        bars.append(("(missing)", column.missing))
    return [_counted("", bars, rows)] if bars else []


def _counted(title: str, bars: Sequence[tuple[str, int]], rows: int) -> Bars:
    notes = [f"{n:,} {percent(n / rows):>4}" for _, n in bars]
    return Bars(title, [label for label, _ in bars], [n for _, n in bars], notes)


def missing_view(profile: Profile) -> View:
    """Return the gaps by column, and the columns that have them in the same rows."""
    rows, gaps = profile.summary.rows, profile.missing_patterns
    missing = [(c.name, c.missing) for c in profile.summary.columns.values() if c.missing]
    if not missing and any(alert.code == "sentinel" for alert in profile.alerts):
        doubt = "No cell is blank, but some numbers may stand for missing. See Alerts."
        return View("Missing", (Line(doubt, "warning"),))
    if not missing:
        return View("Missing", (Line("No cell is missing.", "good"),))
    missing.sort(key=lambda bar: -bar[1])
    most = f", the worst {MOST_BARS}" if len(missing) > MOST_BARS else ""
    patterns = [
        (count(each.rows), percent(each.rows / rows), ", ".join(each.columns))
        for each in gaps.patterns
    ]
    blocks: list[Block] = [
        Line(
            f"Gaps in {len(missing):,} of {count(len(profile.summary.columns), 'column')}. "
            f"Complete rows: {gaps.complete:,} ({percent(gaps.complete / rows)})."
        ),
        _counted(f"Missing by column{most}", missing[:MOST_BARS], rows),
    ]
    if any(len(each.columns) > 1 for each in gaps.patterns):
        header = ("rows", "share", "lack just these")
        blocks.append(Grid(header, patterns, "Missing together", text_columns=(2,)))
    return View("Missing", tuple(blocks))
