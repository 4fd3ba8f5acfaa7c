"""The one door to plotext, which turns lines and points into braille.

Its kernel aborts the process on a NaN or on a point far outside the axes, so it is given only
whole dots inside a bare canvas, and never any text.
"""

import threading
from functools import lru_cache

import numpy as np
import plotext

from foldwise.charts.points import Points, cells, segments

_DOTS_ACROSS, _DOTS_DOWN = 2, 4
_DOTTED_STEP = 4
_FIGURE = threading.Lock()  # plotext has one figure for the whole process


def trace_points(points: Points, columns: int, rows: int) -> list[str]:
    """Return `rows` lines of braille with a dot wherever a point falls."""
    taken = cells(points, columns * _DOTS_ACROSS, rows * _DOTS_DOWN)
    y, x = np.nonzero(taken[::-1])
    return _draw(tuple(x.tolist()), tuple(y.tolist()), False, columns, rows).splitlines()


def trace_line(points: Points, columns: int, rows: int) -> list[str]:
    """Return `rows` lines of braille with a line through the points, broken at missing ones."""
    size = np.array([columns * _DOTS_ACROSS, rows * _DOTS_DOWN])
    dots = np.minimum(np.hstack(segments(points)) * np.tile(size, 2), np.tile(size - 1, 2))
    x, y = np.unique(dots.astype(np.int64), axis=0).reshape(-1, 2).T
    return _draw(tuple(x.tolist()), tuple(y.tolist()), True, columns, rows).splitlines()


def trace_dotted(points: Points, columns: int, rows: int) -> list[str]:
    """Return `rows` lines of braille with evenly spaced dots along a line through the points."""
    starts, ends = segments(points)
    lengths = np.abs((ends - starts) * [columns * _DOTS_ACROSS, rows * _DOTS_DOWN]).max(axis=1)
    reached = lengths.cumsum()
    along = np.arange(0, lengths.sum(), _DOTTED_STEP)
    own = np.searchsorted(reached, along, side="right").clip(max=len(reached) - 1)
    left = (reached[own] - along) / np.maximum(lengths[own], 1e-9)
    return trace_points(ends[own] + (starts - ends)[own] * left[:, None], columns, rows)


@lru_cache(maxsize=64)
def _draw(x: tuple[int, ...], y: tuple[int, ...], paired: bool, columns: int, rows: int) -> str:
    """Draw dots; if `paired`, join the first to the second, the third to the fourth, and so on."""
    if not x:
        return ""
    with _FIGURE:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.plot_size(columns, rows)
        figure.axes(False)
        for axis, dots in (("x", columns * _DOTS_ACROSS), ("y", rows * _DOTS_DOWN)):
            figure.ruler(axis).frequency(0)
            figure.ruler(axis).alignment(lim="edge")
            figure.ruler(axis).lim(-0.5, dots - 0.5)
        signal = figure.signal(list(x), list(y), marker="braille")
        for end in range(1, len(x), 2) if paired else ():
            signal.line(end)
        figure.draw(signal)
        return str(figure.build().string(colorless=True))
