"""A series' points as positions on two scales, clipped and thinned for drawing."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from foldwise.charts.chart import Axis, Band, Plot, Series
from foldwise.charts.scale import LARGEST, Scale

Points: TypeAlias = NDArray[np.float64]
"""A row of x and y for each point. The chart shows 0 to 1, and NaN marks a missing value."""

_MOST_VERTICES = 2000
_MOST_POINTS = 3000
_FAR = 1e9


def scales(plot: Plot) -> tuple[Scale, Scale]:
    """Return the x and y scales that hold everything in `plot`."""
    x = [*(part.x for part in plot.series), *(band.x for band in plot.bands)]
    y = [series.y for series in plot.series]
    y += [edge for band in plot.bands for edge in (band.low, band.high)]
    return _fit(plot.x, [*x, [rule.x for rule in plot.rules]]), _fit(plot.y, y)


def locate(series: Series, x: Scale, y: Scale) -> Points:
    """Return where the points of `series` fall."""
    return np.column_stack([_positions(series.x, x), _positions(series.y, y)])


def inside(points: Points) -> Points:
    """Return the points that the chart shows, allowing for rounding at its edges."""
    shown: Points = points[(np.abs(points - 0.5) <= 0.5 + 1e-9).all(axis=1)]
    return shown.clip(0, 1)


def segments(points: Points) -> tuple[Points, Points]:
    """Return the starts and ends of the parts of a line that the chart shows."""
    points = _thin(points)
    starts, ends = points[:-1], points[1:]
    known = np.isfinite(starts + ends).all(axis=1)
    starts, moves = starts[known], (ends - starts)[known]
    # How far along each segment it enters and leaves the square (Liang and Barsky).
    with np.errstate(all="ignore"):
        low, high = (-1e-9 - starts) / moves, (1 + 1e-9 - starts) / moves
    enters = np.minimum(low, high).max(axis=1, keepdims=True, initial=0)
    leaves = np.maximum(low, high).min(axis=1, keepdims=True, initial=1)
    shown = (enters <= leaves).ravel()
    starts, moves = starts[shown], moves[shown]
    return (starts + enters[shown] * moves).clip(0, 1), (starts + leaves[shown] * moves).clip(0, 1)


def along(points: Points, size: Points, step: float) -> Points:
    """Return points every `step` along a line, on a chart that is `size` across and up."""
    starts, ends = segments(points)
    lengths = np.abs((ends - starts) * size).max(axis=1)
    reached = lengths.cumsum()
    distances = np.arange(0, lengths.sum(), step)
    own = np.searchsorted(reached, distances, side="right").clip(max=len(reached) - 1)
    remaining = (reached[own] - distances) / np.maximum(lengths[own], 1e-9)
    spaced: Points = ends[own] + (starts - ends)[own] * remaining[:, None]
    return spaced


def envelope(band: Band, x: Scale, y: Scale, columns: int) -> Iterator[tuple[int, float, float]]:
    """Yield each of `columns` that shows part of `band`, with the band's bottom and top there."""
    across, low, high = _positions(band.x, x), _positions(band.low, y), _positions(band.high, y)
    order = np.argsort(across, kind="stable")[: np.isfinite(across).sum()]
    if not order.size:
        return
    centres = (np.arange(columns) + 0.5) / columns
    reach = 0.5 / columns
    covered = (centres >= across[order[0]] - reach) & (centres <= across[order[-1]] + reach)
    edges = [np.interp(centres, across[order], edge[order]) for edge in (low, high)]
    bottom, top = np.minimum(*edges), np.maximum(*edges)
    for column in np.flatnonzero(covered & (top > 0) & (bottom < 1)).tolist():
        yield column, max(bottom[column], 0), min(top[column], 1)


def cells(points: Points, columns: int, rows: int) -> NDArray[np.int64]:
    """Return how many of the points fall in each cell, by column and by row from the bottom."""
    size = np.array([columns, rows])
    column, row = np.minimum(inside(points) * size, size - 1).astype(np.int64).T
    return np.bincount(column * rows + row, minlength=rows * columns).reshape(columns, rows)


def sparse(points: Points) -> Points:
    """Return the visible points, with dense areas thinned and isolated points kept."""
    points, grain = inside(points), 1024
    while len(points) > _MOST_POINTS:
        places = (points * grain).astype(np.int64) @ [grain + 1, 1]
        points = points[np.sort(np.unique(places, return_index=True)[1])]
        grain = grain * 3 // 4
    return points


def _thin(points: Points) -> Points:
    """Keep the ends of a long line, and the highest and lowest point of each stretch of it."""
    if len(points) <= _MOST_VERTICES:
        return points
    stretches = np.array_split(np.arange(len(points)), _MOST_VERTICES // 2)
    heights = np.nan_to_num(points[:, 1], nan=0.5)
    turns = [rows[pick(heights[rows])] for rows in stretches for pick in (np.argmin, np.argmax)]
    kept: Points = points[np.unique([0, *turns, len(points) - 1])]
    return kept


def _usable(values: Sequence[float], log: bool) -> NDArray[np.float64]:
    numbers = np.asarray(values, dtype=np.float64)
    least = 2 / LARGEST if log else -LARGEST
    return np.where((numbers >= least) & (numbers <= LARGEST), numbers, np.nan)


def _fit(axis: Axis, values: Iterable[Sequence[float]]) -> Scale:
    usable = [_usable(own, axis.log) for own in values]
    known = [own[~np.isnan(own)] for own in usable]
    if axis.limits is None and all((own % 1 == 0).all() for own in known):
        axis = replace(axis, whole=True)
    return Scale.fit(axis, [end for own in known if own.size for end in (own.min(), own.max())])


def _positions(values: Sequence[float], scale: Scale) -> NDArray[np.float64]:
    numbers = _usable(values, scale.axis.log)
    with np.errstate(over="ignore"):
        offsets = (np.log10(numbers) if scale.axis.log else numbers) - scale.low
        return np.clip(offsets / (scale.high - scale.low), -_FAR, _FAR)
