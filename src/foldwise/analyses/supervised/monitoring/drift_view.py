"""Drift as a verdict, a table of columns, and each column's two distributions."""

from collections.abc import Sequence
from functools import partial

from foldwise.analyses.supervised.monitoring.drifting import Drift
from foldwise.charts.chart import Axis, Histogram
from foldwise.datasets.names import find_column
from foldwise.datasets.reading import Kind
from foldwise.engine.drift.columns import ColumnDrift
from foldwise.text.numbers import count, fixed, percent
from foldwise.text.wording import listed
from foldwise.views.blocks import BarColumn, Beside, Block, Grid, Line, View

_LISTED = (3, 15)
"""The fewest and the most columns in the table."""
_DRAWN, _MOST_DRAWN = 2, 8
_MOST_LEVELS = 8


def by_impact(drift: Drift) -> list[ColumnDrift]:
    """Return the columns with the drifted ones first, sorted by distance times importance."""
    return sorted(drift.columns, key=lambda c: -(1 + (drift.impact(c) or 0)) if c.drifted else 0)


def drift_view(drift: Drift, columns: Sequence[str] = ()) -> View:
    """Return the verdict, the table, and charts of `columns` or else of the top drifted ones."""
    ranked = by_impact(drift)
    moved = [column for column in ranked if column.drifted]
    known = {column.name: column for column in ranked}
    named = [known[find_column(name, known, "the comparison", "column")] for name in columns]
    shown = ranked[: min(max(len(moved), _LISTED[0]), _LISTED[1])]
    charts = named or moved[:_DRAWN]
    rest = [
        own
        for own in ranked
        if all(own is not drawn for drawn in charts) and (own.edges or own.levels)
    ]
    blocks: tuple[Block, ...] = (
        _verdict(drift, moved),
        _grid(drift, shown),
        *_in_pairs(charts),
        Line(_footnote(drift, len(shown)), "muted"),
    )
    # A view is sent from the worker to the app, which a lambda could not be.
    return View("Drift", blocks, filler=partial(list, _in_pairs(rest[:_MOST_DRAWN])))


def _in_pairs(columns: Sequence[ColumnDrift]) -> list[Block]:
    charts = [(_chart(column),) for column in columns]
    return [Beside(tuple(charts[at : at + _DRAWN])) for at in range(0, len(charts), _DRAWN)]


def _verdict(drift: Drift, moved: list[ColumnDrift]) -> Line:
    apart = f"Telling the rows apart scores AUC {fixed(drift.auc, 2)}; 0.5 is chance."
    apart = apart if drift.auc is not None else ""
    if not drift.drifted:
        return Line(f"No drift. {apart}".strip(), "good")
    if not moved:
        return Line(f"Drifted, though no column has by itself. {apart}", "warning")
    some = f"{len(moved):,} of {count(len(drift.columns), 'column')}"
    if drift.importance:
        share = sum(drift.importance[column.name] for column in moved)
        some += f", with {percent(share)} of the model's importance"
    return Line(f"Drifted: {some}. {apart}".strip(), "warning")


def _grid(drift: Drift, shown: list[ColumnDrift]) -> Grid:
    rows = []
    for column in shown:
        weight = [percent(drift.importance[column.name])] if drift.importance else []
        rows.append((column.name, fixed(column.distance, 2), *weight, column.change))
    header = ("column", "distance", *(["importance"] if drift.importance else []), "change")
    return Grid(
        header,
        rows,
        text_columns=(0, len(header) - 1),
        marked=tuple(at for at, column in enumerate(shown) if column.drifted),
        charts=(BarColumn([column.distance for column in shown], after=1, full=1),),
    )


def _chart(column: ColumnDrift) -> Block:
    if column.edges:
        title = f"{column.name}{', length' * (column.kind is Kind.TEXT)}: % of rows"
        shares = [[100 * share for share in side] for side in (column.before, column.after)]
        axis = Axis(dates=column.kind is Kind.DATE)
        return Histogram(title, column.edges, shares, ("before", "after"), axis, overlaid=True)
    levels = zip(column.levels, column.before, column.after, strict=True)
    most = sorted(levels, key=lambda level: -abs(level[1] - level[2]))[:_MOST_LEVELS]
    names, before, after = zip(*most, strict=True)
    full = max(*before, *after)
    return Grid(
        ("", "before", "after"),
        list(zip(names, map(percent, before), map(percent, after), strict=True)),
        column.name,
        charts=(BarColumn(before, after=1, full=full), BarColumn(after, after=2, full=full)),
    )


def _footnote(drift: Drift, shown: int) -> str:
    sides = zip(drift.names, drift.rows, strict=True)
    before, after = (f"{name}, {count(rows, 'row')}" for name, rows in sides)
    text = f"Before: {before}. After: {after}."
    if rest := len(drift.columns) - shown:
        text += f" {count(rest, 'more column')} compared."
    if drift.left_out:
        text += f" Not compared: {listed(f'{n} ({why})' for n, why in drift.left_out.items())}."
    return text
