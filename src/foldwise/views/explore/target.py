"""Columns against the target, on the training rows."""

import math
from collections.abc import Mapping

import numpy as np

from foldwise.charts.chart import Axis, Bars, Box, Boxes, Histogram, Matrix, Plot, Series
from foldwise.datasets.reading import Kind
from foldwise.engine.profiling.groups import group_between
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.relations import (
    Groups,
    Strength,
    cross,
    is_continuous,
    levels_of,
    points,
    split,
)
from foldwise.engine.profiling.summary import ColumnSummary
from foldwise.engine.stats.arrays import Floats, Mask, as_floats
from foldwise.engine.stats.distribution import Distribution
from foldwise.text.numbers import fixed, p_value
from foldwise.views.blocks import Block, Line, View
from foldwise.views.explore.columns import FEW_VALUES
from foldwise.views.explore.formatting import axis_of, box_of, rows_used
from foldwise.views.explore.groups import group_link, rows_of
from foldwise.views.links import Link, Rows

MOST_LEVELS = 12
MOST_STACKED = 8
MOST_POINTS = 2000
_NO_VALUES = (math.nan, math.nan, math.nan, math.nan, math.nan)


def ranking_bars(profile: Profile, most: int) -> Bars:
    """Return the columns that say most about the target."""
    strengths = [each for each in profile.strengths if each.value is not None][:most]
    several = len(profile.outcomes) > 1
    return Bars(
        f"Strength against {'the targets' if several else profile.outcomes[0].name}, "
        f"on {rows_used(profile)}",
        [f"{each.column} → {each.target}" if several else each.column for each in strengths],
        [abs(each.value or 0) for each in strengths],
        [fixed(each.value, 2) for each in strengths],
    )


def target_view(profile: Profile, strength: Strength) -> View:
    """Return a column's distribution by class, or the target's against the column."""
    name, y = strength.column, next(o.values for o in profile.outcomes if o.name == strength.target)
    measured = "" if strength.value is None else f"{strength.measure} {fixed(strength.value, 2)}, "
    measured += f"on {rows_used(profile)}"
    if profile.p_values and (p := profile.p_values[profile.strengths.index(strength)]) is not None:
        measured += f", p {p_value(p)}"
    chart, links = against(profile, name, strength.target, y)
    blocks = [Line(measured, "muted"), chart]
    if reason := profile.left_out.get(name):
        blocks.append(Line(f"Left out: {reason}.", "info"))
    return View(f"{name} against {strength.target}", tuple(blocks), links)


def against(
    profile: Profile, name: str, other: str, y: Floats | Groups
) -> tuple[Block, tuple[Link, ...]]:
    """Return the chart of a column and another's values on the profile's rows, with its links."""
    table, column, rows = profile.table, profile.summary.columns[name], profile.rows

    def opens(title: str, chosen: Mask) -> Rows:
        return rows_of(
            table, f"{title}, of {rows_used(profile)}", lambda: rows[chosen], name, other
        )

    if _is_coded(column) or not is_continuous(table, name):
        levels = levels_in_order(profile, name, MOST_LEVELS)
        if not isinstance(y, Groups):
            shapes = found.shapes if (found := split(y, levels)) else {}
            boxes = Boxes(other, _boxes(levels, shapes))
            return boxes, (Link(boxes, lambda at: opens(*_members(name, levels, at))),)

        def opens_cell(row: int, at: int) -> Rows:
            level, of_level = _members(name, levels, row)
            label, of_class = _members(other, y, at)
            return opens(f"{level} and {label}", of_level & of_class)

        matrix = _shares(levels, y, other)
        return matrix, (Link(matrix, opens_cell),)
    if not isinstance(y, Groups):
        (xy,) = points(table, (name, other), rows, None, MOST_POINTS)
        series = Series(xy[0].tolist(), xy[1].tolist(), style="points")
        return Plot("", (series,), axis_of(column, name), Axis(other)), ()
    if not (found := split(as_floats(table.frame[name], rows), y)):
        return Line(f"{name} is empty in these rows.", "muted"), ()
    by_class = _boxes(y, found.shapes)
    if len(y.labels) > MOST_STACKED:
        boxes = Boxes("", by_class)
        return boxes, (Link(boxes, lambda at: opens(*_members(other, y, at))),)
    chart = Histogram("", found.edges, found.counts, y.labels, axis_of(column), by_class)
    return chart, (group_link(chart, table, group_between(table, name, found.edges, rows), other),)


def _members(name: str, groups: Groups, at: int) -> tuple[str, Mask]:
    return f"{name} = {groups.labels[at]}", groups.codes == at


def _boxes(groups: Groups, shapes: Mapping[str, Distribution]) -> tuple[Box, ...]:
    """Return a box for each group. An empty group keeps its place, so that colours match."""
    return tuple(
        box_of(label, shapes[label]) if label in shapes else Box(label, *_NO_VALUES)
        for label in groups.labels
    )


def _is_coded(column: ColumnSummary) -> bool:
    return column.kind is Kind.NUMERIC and column.distinct <= FEW_VALUES


def levels_in_order(profile: Profile, name: str, most: int) -> Groups:
    """Return a column's levels by frequency, or its few numbers ascending. Missing comes last."""
    levels = levels_of(profile.table, name, profile.rows, most)
    if not _is_coded(profile.summary.columns[name]):
        return levels
    places = {label: at for at, label in enumerate(levels.labels)}
    labels = sorted(places, key=lambda label: math.inf if label == "(missing)" else float(label))
    return Groups(labels, np.argsort([places[label] for label in labels])[levels.codes])


def _shares(levels: Groups, classes: Groups, name: str) -> Matrix:
    sizes, shares = cross(levels, classes)
    rows = [f"{label} ({size:,})" for label, size in zip(levels.labels, sizes, strict=True)]
    title = f"Each level's rows, by {name}"
    return Matrix(title, rows, classes.labels, shares.tolist(), "shares")
