"""The rows on their first two principal components, coloured by any column."""

from functools import partial

from foldwise.charts.chart import Plot
from foldwise.datasets.reading import Kind
from foldwise.engine.profiling.maps import MAPPED_ROWS, MOST_COLOURS, colour_groups, project
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.sketch import Sketch
from foldwise.engine.stats.arrays import subsample
from foldwise.text.numbers import count
from foldwise.views.blocks import Grid, Line, SparkColumn, View
from foldwise.views.explore.formatting import rows_used
from foldwise.views.explore.pages import Choices, Entry, Listing, Page
from foldwise.views.maps import coloured_points, component_axis

MOST_COLUMNS = 500
MAP_HELP = (
    "The rows on the two directions in which the standardised numeric columns vary most: their "
    "first principal components. The target plays no part, so colours that lie apart are easy to "
    "learn. The goal `find components` says whether the components beat shuffled data."
)


def map_page(profile: Profile, _: Choices) -> Page:
    """Return the map, once for each column that can colour it."""
    table, rows = profile.table, subsample(profile.rows, MAPPED_ROWS)
    targets = [outcome.name for outcome in profile.outcomes]
    names = [
        name
        for name, column in table.columns.items()
        if column.kind in (Kind.NUMERIC, Kind.BOOLEAN)
        and name not in (*targets, *profile.spec.drop)
        and name not in profile.left_out
    ]
    if (found := project(table, names[:MOST_COLUMNS], rows)) is None:
        return View("Map", (Line("A map needs two numeric columns that vary.", "muted"),))
    used = "the first " * (len(names) > MOST_COLUMNS) + count(len(names[:MOST_COLUMNS]), "column")

    def coloured(name: str) -> View:
        groups = colour_groups(table, name, rows)
        codes = groups.codes.tolist()
        series = coloured_points(found.x.tolist(), found.y.tolist(), codes, groups.labels)
        x, y = map(component_axis, (1, 2), found.shares)
        return View(f"By {name}", (Plot(f"{rows_used(profile, len(rows))}, {used}", series, x, y),))

    columns = profile.summary.columns
    entries = [Entry(name, partial(coloured, name), (name,)) for name in columns]
    few = (name for name, own in reversed(columns.items()) if 1 < own.distinct <= MOST_COLOURS)
    first = next(iter(targets), None) or next(few, None) or names[0]
    start = list(columns).index(first) if first in columns else 0
    shapes = SparkColumn([Sketch(table, name) for name in columns], 0, "shape")
    grid = Grid(("column",), [(name,) for name in columns], charts=(shapes,))
    return Listing("Colour by", grid, entries, start, enter="zoom")
