"""Lines, scatters, bands and decision regions, as text."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import cycle, groupby
from typing import TypeAlias

import numpy as np
from rich.text import Text

from foldwise.charts.chart import Band, Plot, Regions, Rule, Series
from foldwise.charts.figure import BRAILLE, Figure
from foldwise.charts.frame import Frame, Key
from foldwise.charts.look import Look
from foldwise.charts.palette import blend
from foldwise.charts.points import Points, along, cells, envelope, inside, locate, scales, segments
from foldwise.charts.scale import Scale, cell_at, drawable

_Cell: TypeAlias = tuple[int, int]
_Located: TypeAlias = Sequence[tuple[Series, Points]]

_FEW_POINTS = 60
_LARGE_AREA, _CELLS_A_POINT = 2_000, 25
"""In a plot this large and this sparse, small dots would be lost."""
_HATCHES = "·/\\-|:~'"
_BRAILLE_KEY = "⠪"
_DOTS = np.array([2, 4])  # across and down a braille cell
_GUIDE_STEP = 4  # dots
_FEW_VERTICES = 10


def draw_plot(plot: Plot, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `plot`. Several series differ by marker as well as by colour."""
    x, y = scales(plot)
    layers = PlotLayers(plot, x, y, look, width * height)
    frame = Frame(plot.title, x, y, layers.keys(), width, height, look)
    figure = frame.figure()
    layers.draw(figure)
    return frame.around(figure)


class PlotLayers:
    """The bands, rules and series of a plot, each with its sign."""

    def __init__(self, plot: Plot, x: Scale, y: Scale, look: Look, area: int = 0) -> None:
        self._plot, self._x, self._y, self._look = plot, x, y, look
        self._located = [(series, locate(series, x, y)) for series in plot.series]
        self._signs = _signs(self._located, look, area)

    def keys(self) -> list[Key]:
        """Return the legend's entries."""
        plot, look = self._plot, self._look
        keys = [Key(self._sign(s), self._style(s), s.label) for s in plot.series]
        keys += [Key(_band_sign(look), look.series(b.colour), b.label) for b in plot.bands]
        return list(dict.fromkeys(key for key in keys + rule_keys(plot.rules, look) if key.label))

    def draw(self, figure: Figure) -> None:
        """Draw the layers from the back. A line never hides a point."""
        look = self._look
        for band in self._plot.bands:
            self._draw_band(figure, band)
        draw_rules(figure, self._plot.rules, self._x, range(figure.rows), look)
        for series, points in self._of("guide"):
            dotted = along(points, _size(figure) * _DOTS, _GUIDE_STEP)
            figure.points(
                _dots(dotted, figure), "." if look.ascii else BRAILLE, self._style(series)
            )
        clouds = self._of("points")
        in_braille = any(self._sign(series) == _BRAILLE_KEY for series, _ in clouds)
        for series, points in clouds if in_braille else ():
            figure.points(_dots(points, figure), BRAILLE, self._style(series))
        occupied = _densest(clouds, figure)
        for series, points in self._of("line"):
            # Merged with a guide or another line, its dots would blur into one thick curve.
            figure.points((cell for cell in _path(points, figure) if cell not in occupied), " ", "")
            ends = np.hstack([_snap(end, figure) for end in segments(points)])
            pairs = [((a, b), (c, d)) for a, b, c, d in np.unique(ends, axis=0).tolist()]
            figure.segments(pairs, self._style(series))
            if not pairs:
                figure.points(_dots(points, figure), BRAILLE, self._style(series))
        for colour, own in _by_value({} if in_braille else occupied).items():
            figure.points(own, self._signs["points", colour], look.series(colour))
        self._mark_lines(figure, occupied, in_braille)
        for series, points in self._of("marker"):
            figure.points(_cells_of(points, figure), self._sign(series), self._style(series))

    def _mark_lines(self, figure: Figure, occupied: dict[_Cell, int], in_braille: bool) -> None:
        """Put each line's marker on it, and a sign where only that shows it among the points."""
        look, lines = self._look, self._of("line")
        one_cloud = len(set(occupied.values())) == 1
        marked: set[_Cell] = set()
        for order, (series, points) in enumerate(lines):
            path = _path(points, figure)
            if one_cloud and (look.ascii or (in_braille and look.colours == "none")):
                crossed = [cell for cell in path if cell in occupied]
                figure.points(crossed, "*" if look.ascii else "•", self._style(series))
            free = [cell for cell in path if cell not in occupied]
            if self._sign(series) == "─" or not free:
                continue
            # The markers are staggered, so that lines that coincide all show.
            own = [cell for cell in _cells_of(points, figure) if cell not in occupied]
            if max(len(lines), 3) <= len(own) and len(points) <= _FEW_VERTICES:
                # Between so few points, a marker would be read as one more.
                turns = own[order :: len(lines)]
                places = [cell for cell in own if cell in turns or cell not in marked]
            else:
                repeats = max(1, min(3, len(free) // (4 * len(lines))))
                shares = ((at + (order + 0.5) / len(lines)) / repeats for at in range(repeats))
                places = [free[cell_at(share, len(free))] for share in shares]
            marked.update(places)
            figure.points(places, self._sign(series), self._style(series))

    def _draw_band(self, figure: Figure, band: Band) -> None:
        look = self._look
        tint = _tint(band.colour, 0.25, look)
        for column, low, high in envelope(band, self._x, self._y, figure.columns):
            rows = range(cell_at(low, figure.rows), cell_at(high, figure.rows) + 1)
            if tint:
                figure.highlight(range(column, column + 1), rows, tint)
            else:
                style = f"dim {look.series(band.colour)}".strip()
                figure.rectangle(range(column, column + 1), rows, _band_sign(look), style)

    def _of(self, style: str) -> _Located:
        return [(series, points) for series, points in self._located if series.style == style]

    def _sign(self, series: Series) -> str:
        return self._signs[series.style, series.colour]

    def _style(self, series: Series) -> str:
        if series.style == "marker":
            return "bold"
        look = self._look
        return look.style("muted") if series.style == "guide" else look.series(series.colour)


def draw_rules(figure: Figure, rules: Sequence[Rule], x: Scale, rows: range, look: Look) -> None:
    """Draw the vertical lines that fall within the axis."""
    for rule, sign in zip(rules, _rule_signs(rules, look), strict=True):
        if drawable(rule.x) and 0 <= (position := x.position(rule.x)) <= 1:
            column = cell_at(position, figure.columns)
            figure.rectangle(range(column, column + 1), rows, sign, look.style("muted"))


def rule_keys(rules: Sequence[Rule], look: Look) -> list[Key]:
    """Return a legend entry for each label among `rules`."""
    signed = zip(rules, _rule_signs(rules, look), strict=True)
    keys = (Key(sign, look.style("muted"), rule.label) for rule, sign in signed if rule.label)
    return list(dict.fromkeys(keys))


def draw_regions(regions: Regions, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `regions`: each class's area is hatched, under its points."""
    x, y = scales(Plot("", regions.points, regions.x, regions.y))
    keys = [
        Key(look.marker(position) + _hatch(position), look.series(position), label)
        for position, label in enumerate(regions.classes)
    ]
    frame = Frame(regions.title, x, y, keys, width, height, look)
    figure = frame.figure()
    hatched: dict[_Cell, int] = {}
    for row in range(figure.rows if len(regions.cells) else 0):
        source = regions.cells[cell_at((row + 0.5) / figure.rows, len(regions.cells))]
        shares = ((column + 0.5) / figure.columns for column in range(figure.columns))
        areas = [int(source[cell_at(share, len(source))]) for share in shares]
        hatched |= {(column, row): areas[column] for column in range(row % 2, figure.columns, 2)}
        columns = range(0)
        for area, run in groupby(areas):
            columns = range(columns.stop, columns.stop + len(list(run)))
            figure.highlight(columns, range(row, row + 1), _tint(area, 0.16, look))
    for area, own in _by_value(hatched).items():
        hue = look.series(area)
        style = blend(look.palette.background, hue, 0.4) if look.tints else f"dim {hue}".strip()
        figure.points(own, _hatch(area), style)
    clouds = [(series, locate(series, x, y)) for series in regions.points]
    for colour, own in _by_value(_densest(clouds, figure)).items():
        figure.points(own, look.marker(colour), look.series(colour))
    return frame.around(figure)


def _signs(located: _Located, look: Look, area: int) -> dict[tuple[str, int], str]:
    """Return the sign of each style and colour. Only several of one style need markers."""
    lines = {series.colour for series, _ in located if series.style == "line"}
    clouds = {series.colour for series, _ in located if series.style == "points"}
    dots = sum(len(inside(points)) for series, points in located if series.style == "points")
    lone_dot = "o" if look.ascii else "•" if dots <= _FEW_POINTS else _BRAILLE_KEY
    is_sparse = area >= max(_LARGE_AREA, dots * _CELLS_A_POINT)
    if is_sparse and not look.ascii and all(series.style != "marker" for series, _ in located):
        lone_dot = "●"
    several = len(lines) > 1 or len(clouds) > 1
    signs: dict[tuple[str, int], str] = {}
    for series, _ in located:
        marker = look.marker(series.colour)
        signs[series.style, series.colour] = {
            "line": marker if len(lines) > 1 else "─",
            "points": marker if len(clouds) > 1 else lone_dot,
            "guide": "··",
            "marker": "X" if several or look.ascii else "●",
        }[series.style]
    return signs


def _rule_signs(rules: Sequence[Rule], look: Look) -> list[str]:
    labels = dict.fromkeys(rule.label for rule in rules)
    signs = dict(zip(labels, cycle("|!;" if look.ascii else "┊│║"), strict=False))
    return [signs[rule.label] for rule in rules]


def _size(figure: Figure) -> Points:
    return np.array([figure.columns, figure.rows], dtype=np.float64)


def _snap(points: Points, figure: Figure) -> Points:
    """Return the position on the canvas of the braille dot nearest to each point."""
    dots = _size(figure) * _DOTS
    snapped: Points = (np.minimum(points * dots, dots - 1) // 1 + 0.5) / _DOTS - 0.5
    return snapped


def _dots(points: Points, figure: Figure) -> list[tuple[float, float]]:
    """Return the position of each braille dot that holds a point, once."""
    taken = np.argwhere(cells(points, figure.columns * _DOTS[0], figure.rows * _DOTS[1]))
    return [(x, y) for x, y in ((taken + 0.5) / _DOTS - 0.5).tolist()]


def _cells_of(points: Points, figure: Figure) -> list[_Cell]:
    """Return the cells that hold a point, from left to right."""
    taken = np.argwhere(cells(points, figure.columns, figure.rows))
    return [(column, row) for column, row in taken.tolist()]


def _path(points: Points, figure: Figure) -> list[_Cell]:
    """Return the cells that a line passes through, from left to right."""
    dots = _size(figure) * _DOTS
    # plotext joins the centres of dots, and the last dot includes the edge.
    centres = (np.floor(np.where(points == 1, 1 - 1e-9, points) * dots) + 0.5) / dots
    return _cells_of(np.vstack([along(centres, dots, 1), points]), figure)


def _densest(clouds: _Located, figure: Figure) -> dict[_Cell, int]:
    """Return each cell's colour: that of the series with the largest share of its points there."""
    if not clouds:
        return {}
    shares = np.array(
        [cells(points, figure.columns, figure.rows) / max(len(points), 1) for _, points in clouds]
    )
    best = shares.argmax(axis=0)
    return {
        (column, row): clouds[best[column, row]][0].colour
        for column, row in np.argwhere(shares.any(axis=0)).tolist()
    }


def _by_value(values: dict[_Cell, int]) -> dict[int, list[_Cell]]:
    grouped = defaultdict(list)
    for cell, value in values.items():
        grouped[value].append(cell)
    return grouped


def _hatch(position: int) -> str:
    return _HATCHES[position % len(_HATCHES)]


def _band_sign(look: Look) -> str:
    return ":" if look.ascii else "░"


def _tint(colour: int, strength: float, look: Look) -> str:
    """Return the style of a faintly coloured background, if the terminal can show one."""
    if not look.tints:
        return ""
    return f"on {blend(look.palette.background, look.series(colour), strength)}"
