"""Lines, scatters and decision regions, as text."""

import re
from collections.abc import Sequence

import numpy as np
from rich.text import Text

from foldwise.charts.canvas import Canvas
from foldwise.charts.chart import Plot, Regions, Series
from foldwise.charts.frame import Frame, Key
from foldwise.charts.look import Look
from foldwise.charts.palette import blend
from foldwise.charts.points import Points, cells, inside, locate, scales
from foldwise.charts.scale import cell_at
from foldwise.charts.trace import trace_dotted, trace_line, trace_points

_FEW_POINTS = 60
_HATCHES = "·/\\-|:~'"


def draw_plot(plot: Plot, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `plot`. Where series share it, each has a marker as well as a colour."""
    x, y = scales(plot)
    located = [(series, locate(series, x, y)) for series in plot.series]
    signs = _signs(located, look)
    keys = [
        Key(signs[series.style, series.colour], _style(series, look), series.label)
        for series in plot.series
        if series.label
    ]
    frame = Frame(plot.title, x, y, list(dict.fromkeys(keys)), width, height, look)
    canvas = Canvas(frame.columns, frame.rows)

    def of_style(style: str) -> list[tuple[Series, Points]]:
        return [(series, points) for series, points in located if series.style == style]

    for series, points in of_style("guide"):
        dotted = trace_dotted(points, canvas.width, canvas.height)
        _stamp(
            canvas,
            [re.sub(r"\S", ".", row) for row in dotted] if look.ascii else dotted,
            series,
            look,
        )
    _scatter(canvas, of_style("points"), signs, look)
    _lines(canvas, of_style("line"), signs, look)
    for series, points in of_style("marker"):
        for row, column in np.argwhere(cells(points, canvas.width, canvas.height)):
            canvas.put(column, row, signs["marker", series.colour], _style(series, look))
    return frame.around(canvas)


def draw_regions(regions: Regions, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `regions`: each class's area is hatched, under its points."""
    x, y = scales(Plot("", regions.points, regions.x, regions.y))
    keys = [
        Key(look.marker(position) + _hatch(position), look.series(position), label)
        for position, label in enumerate(regions.classes)
    ]
    frame = Frame(regions.title, x, y, keys, width, height, look)
    canvas = Canvas(frame.columns, frame.rows)
    winners = _densest([(series, locate(series, x, y)) for series in regions.points], canvas)
    for row in range(canvas.height if len(regions.cells) else 0):
        band = regions.cells[cell_at(1 - (row + 0.5) / canvas.height, len(regions.cells))]
        for column in range(canvas.width):
            area = int(band[cell_at((column + 0.5) / canvas.width, len(band))])
            hatch, behind = _area_styles(area, look)
            if (own := winners.get((column, row))) is not None:
                canvas.put(column, row, look.marker(own), f"{look.series(own)} {behind}".strip())
            else:
                sign = " " if (column + row) % 2 else _hatch(area)
                canvas.put(column, row, sign, f"{hatch} {behind}".strip())
    return frame.around(canvas)


def _signs(located: Sequence[tuple[Series, Points]], look: Look) -> dict[tuple[str, int], str]:
    """Return the sign of each style and colour: its own marker, unless it has no rival."""
    lines = {series.colour for series, _ in located if series.style == "line"}
    clouds = {series.colour for series, _ in located if series.style == "points"}
    dots = sum(len(inside(points)) for series, points in located if series.style == "points")
    lone_dot = "o" if look.ascii else "•" if dots <= _FEW_POINTS else "⠪"
    rivals = len(lines) > 1 or len(clouds) > 1
    signs: dict[tuple[str, int], str] = {}
    for series, _ in located:
        marker = look.marker(series.colour)
        signs[series.style, series.colour] = {
            "line": marker if len(lines) > 1 else "─",
            "points": marker if len(clouds) > 1 else lone_dot,
            "guide": "··",
            "marker": "X" if rivals or look.ascii else "●",
        }[series.style]
    return signs


def _style(series: Series, look: Look) -> str:
    if series.style == "marker":
        return "bold"
    return look.style("muted") if series.style == "guide" else look.series(series.colour)


def _stamp(canvas: Canvas, lines: list[str], series: Series, look: Look) -> list[tuple[int, int]]:
    """Put braille on the canvas, and return the cells that it took."""
    style = _style(series, look)
    taken = [
        (column, row)
        for row, line in enumerate(lines)
        for column, sign in enumerate(line)
        if sign != " "
    ]
    for column, row in taken:
        canvas.put(column, row, lines[row][column], style)
    return taken


def _scatter(
    canvas: Canvas,
    clouds: Sequence[tuple[Series, Points]],
    signs: dict[tuple[str, int], str],
    look: Look,
) -> None:
    if clouds and signs["points", clouds[0][0].colour] == "⠪":
        together = np.vstack([points for _, points in clouds])
        _stamp(canvas, trace_points(together, canvas.width, canvas.height), clouds[0][0], look)
        return
    for (column, row), colour in _densest(clouds, canvas).items():
        canvas.put(column, row, signs["points", colour], look.series(colour))


def _lines(
    canvas: Canvas,
    lines: Sequence[tuple[Series, Points]],
    signs: dict[tuple[str, int], str],
    look: Look,
) -> None:
    paths = []
    for series, points in lines:
        traced = trace_line(points, canvas.width, canvas.height)
        traced = traced or trace_points(points, canvas.width, canvas.height)
        paths.append(sorted(_stamp(canvas, traced, series, look), key=lambda c: (c[0], -c[1])))
    # Markers come last and at staggered places, so that lines that coincide all show.
    for order, ((series, _), path) in enumerate(zip(lines, paths, strict=True)):
        sign = signs["line", series.colour]
        repeats = 0 if sign == "─" or not path else max(1, min(3, len(path) // (4 * len(lines))))
        for repeat in range(repeats):
            along = (repeat + (order + 0.5) / len(lines)) / repeats
            canvas.put(*path[cell_at(along, len(path))], sign, _style(series, look))


def _densest(clouds: Sequence[tuple[Series, Points]], canvas: Canvas) -> dict[tuple[int, int], int]:
    """Give each cell to the series with most of its own points there, so that rare ones show."""
    if not clouds:
        return {}
    shares = np.array(
        [cells(points, canvas.width, canvas.height) / max(len(points), 1) for _, points in clouds]
    )
    best = shares.argmax(axis=0)
    return {
        (column, row): clouds[best[row, column]][0].colour
        for row, column in np.argwhere(shares.any(axis=0)).tolist()
    }


def _hatch(position: int) -> str:
    return _HATCHES[position % len(_HATCHES)]


def _area_styles(position: int, look: Look) -> tuple[str, str]:
    """Return the style of an area's hatching, and of its background."""
    if look.colours != "full" or not look.blends:
        return f"dim {look.series(position)}", ""
    paper, hue = look.palette.background, look.series(position)
    return blend(paper, hue, 0.4), f"on {blend(paper, hue, 0.16)}"
