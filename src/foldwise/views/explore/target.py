"""Columns against the target, on the training rows."""

import math

import numpy as np

from foldwise.charts.chart import Axis, Bars, Box, Boxes, Histogram, Matrix, Plot, Series
from foldwise.datasets.reading import Kind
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
from foldwise.engine.stats.arrays import Floats, as_floats
from foldwise.text.numbers import fixed
from foldwise.views.blocks import Block, Line, View
from foldwise.views.explore.columns import FEW_VALUES
from foldwise.views.explore.marks import axis_of, box_of, rows_used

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
    blocks = [
        Line(f"{name} against {strength.target}"),
        Line(f"{measured}on {rows_used(profile)}", "muted"),
        *against(profile, name, strength.target, y),
    ]
    if reason := profile.left_out.get(name):
        blocks.append(Line(f"Left out: {reason}.", "info"))
    return View(name, tuple(blocks))


def against(profile: Profile, name: str, other: str, y: Floats | Groups) -> list[Block]:
    """Return the charts that suit a column and another's values on the profile's rows."""
    table, column = profile.table, profile.summary.columns[name]
    coded = column.kind is Kind.NUMERIC and column.distinct <= FEW_VALUES
    if coded or not is_continuous(table, name):
        levels = levels_of(table, name, profile.rows, MOST_LEVELS)
        levels = _in_order(levels) if coded else levels
        if isinstance(y, Groups):
            return [_shares(levels, y, other)]
        shapes = found.shapes if (found := split(y, levels)) else {}
        return [Boxes(other, tuple(box_of(label, shape) for label, shape in shapes.items()))]
    if not isinstance(y, Groups):
        (xy,) = points(table, (name, other), profile.rows, None, MOST_POINTS)
        series = Series(xy[0].tolist(), xy[1].tolist(), style="points")
        return [Plot("", (series,), axis_of(column, name), Axis(other))]
    if not (found := split(as_floats(table.frame[name], profile.rows), y)):
        return [Line(f"{name} is empty in these rows.", "muted")]
    # A class with no values keeps its place, and so the others keep their colours.
    boxes = tuple(
        box_of(label, found.shapes[label]) if label in found.shapes else Box(label, *_NO_VALUES)
        for label in y.labels
    )
    if len(y.labels) > MOST_STACKED:
        return [Boxes("", boxes)]
    return [Histogram("", found.edges, found.counts, y.labels, axis_of(column), boxes)]


def _in_order(levels: Groups) -> Groups:
    """Return levels that are numbers from the least up, with any gaps last."""
    places = {label: at for at, label in enumerate(levels.labels)}
    labels = sorted(places, key=lambda label: math.inf if label == "(missing)" else float(label))
    return Groups(labels, np.argsort([places[label] for label in labels])[levels.codes])


def _shares(levels: Groups, classes: Groups, name: str) -> Matrix:
    sizes, shares = cross(levels, classes)
    rows = [f"{label} ({size:,})" for label, size in zip(levels.labels, sizes, strict=True)]
    title = f"Each level's rows, by {name}"
    return Matrix(title, rows, classes.labels, shares.tolist(), "shares")
