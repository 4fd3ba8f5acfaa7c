"""Columns two at a time."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.charts.chart import Matrix, Plot, Series
from foldwise.datasets.table import Table
from foldwise.engine.profiling.profile import Profile
from foldwise.engine.profiling.relations import Groups, is_continuous, points
from foldwise.engine.stats.correlations import METHODS, Method, Pair
from foldwise.text.numbers import fixed
from foldwise.views.blocks import Beside, Block, Line, View
from foldwise.views.explore.by_class import classes_of, overlaid
from foldwise.views.explore.columns import FEW_VALUES
from foldwise.views.explore.formatting import axis_of, rows_used
from foldwise.views.explore.target import MOST_POINTS, MOST_STACKED, against, levels_in_order

MOST_SCATTERED = 5


def pairs_title(profile: Profile, method: Method) -> str:
    """Return the measure's name, with the rows and columns that it covers."""
    pairs = profile.pairs(method)
    cut = f", the first {len(pairs.names):,} columns" if pairs.beyond_limit else ""
    return f"{METHODS[method]}, on {rows_used(profile, pairs.rows)}{cut}"


def heatmap(profile: Profile, method: Method) -> Matrix:
    pairs = profile.pairs(method)
    title = pairs_title(profile, method)
    return Matrix(title, pairs.names, pairs.names, list(pairs.values), "correlation")


def pair_view(profile: Profile, method: Method, pair: Pair) -> View:
    """Return two numbers as a scatter coloured by class, or one by the other's levels."""
    title = f"{pair.second} against {pair.first}"
    measured = f"{METHODS[method]} {fixed(pair.value, 2)}, on {rows_used(profile)}"
    columns = profile.summary.columns
    x, y = pair.first, pair.second
    if method != "cramers_v":
        # On a column with few values, the points of a scatter would hide each other.
        if min(columns[x].distinct, columns[y].distinct) > FEW_VALUES:
            plot = _scatter(profile, x, y, MOST_POINTS, legend=True)
            return View(title, (replace(plot, title=measured),))
        x, y = (x, y) if columns[y].distinct <= FEW_VALUES else (y, x)
    chart, links = against(profile, x, y, levels_in_order(profile, y, MOST_STACKED))
    return View(f"{y} against {x}", (Line(measured, "muted"), chart), links)


def scatterable(table: Table) -> list[str]:
    """Return the columns that can be an axis."""
    return [name for name in table.columns if is_continuous(table, name)]


def default_scattered(profile: Profile) -> tuple[str, ...]:
    """Return three columns worth a first look: the strongest against the target, if one is set."""
    columns, suited = profile.summary.columns, scatterable(profile.table)
    names = [each.column for each in profile.strengths if each.column in suited] or suited
    names.sort(key=lambda name: (name in profile.left_out, columns[name].distinct <= FEW_VALUES))
    numeric = [each.name for each in profile.outcomes if not isinstance(each.values, Groups)]
    return tuple(dict.fromkeys([*names[: 3 - len(numeric)], *numeric]))


def scatter_matrix(profile: Profile, names: Sequence[str], *, diagonal: bool) -> View:
    """Return the whole matrix, with histograms on its `diagonal`, or else only the part below."""

    def cell(x: str, y: str) -> Block:
        if x == y:
            return overlaid(profile, y, legend=False)
        return _scatter(profile, x, y, 400, legend=(x, y) == (names[0], names[1]))

    rows = [
        Beside(tuple((cell(x, y),) for x in (names if diagonal else names[:at])))
        for at, y in enumerate(names)
        if diagonal or at
    ]
    return View("Scatter matrix", tuple(rows))


def _scatter(profile: Profile, x: str, y: str, most: int, *, legend: bool) -> Plot:
    classes = classes_of(profile)
    clouds = points(profile.table, (x, y), profile.rows, classes, most)
    labels = classes.labels if classes and legend else [""] * len(clouds)
    series = tuple(
        Series(xs.tolist(), ys.tolist(), labels[at], "points", at)
        for at, (xs, ys) in enumerate(clouds)
    )
    columns = profile.summary.columns
    return Plot("", series, axis_of(columns[x], x), axis_of(columns[y], y))
