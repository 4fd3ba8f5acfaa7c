"""Charts as SVG, with the same scales, ticks, colours and markers as their text."""

import io
import re
import threading
import zlib
from collections.abc import Sequence
from itertools import cycle
from typing import Any

import matplotlib.style
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patches import Patch

from foldwise.charts.chart import (
    Axis,
    Bars,
    Box,
    Boxes,
    Dots,
    Histogram,
    Plot,
    Regions,
    Rule,
    Series,
)
from foldwise.charts.histogram import Bins
from foldwise.charts.look import Look
from foldwise.charts.palette import LIGHT, blend
from foldwise.charts.points import Points, envelope, locate, scales, segments, sparse
from foldwise.charts.rows import bar_notes, boxes_scale, dots_scale, five_numbers
from foldwise.charts.scale import Scale, drawable
from foldwise.quiet import ignoring_warnings

Drawn = Plot | Regions | Histogram | Bars | Boxes | Dots
_Legend = list[tuple[Artist, str]]

_LOOK = Look(theme="light")
_MUTED, _FAINT = LIGHT.roles["muted"], LIGHT.roles["faint"]
_MARKERS = "o^sDvPXp"
_HATCHES = ("", "///", "...", "\\\\\\", "xxx", "---")
_WIDTH, _HEIGHT, _ROW = 5.6, 3.7, 0.26  # inches
_LONGEST_LABEL = 32
_MOST_KEYS = 30
_BAND_STEPS = 400
_RULE_STYLES = (":", "-", "-.")
_MOST_ROWS = 100
_STYLE: dict[str, Any] = {
    "svg.fonttype": "none",  # Real text: it can be searched, and the browser has every script.
    "text.parse_math": False,
    "font.size": 9,
    "font.sans-serif": ["DejaVu Sans", "Verdana"],
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": _FAINT,
    "axes.labelcolor": _MUTED,
    "axes.axisbelow": True,
    "grid.color": LIGHT.surface,
    "text.color": LIGHT.text,
    "xtick.color": _MUTED,
    "ytick.color": _MUTED,
    "hatch.linewidth": 0.5,
}
_STYLING = threading.Lock()  # matplotlib has one style for the whole process


def svg(chart: Drawn, name: str = "") -> str:
    """Return `chart`, without its title, as an `<svg>` element: the same bytes every time.

    Charts on one page need different `name`s, from which the ids inside them are made.
    """
    salt = {"svg.hashsalt": str(zlib.crc32(name.encode()))}
    # The warnings are of glyphs missing from a font that only measures the text.
    with _STYLING, matplotlib.style.context(["default", _STYLE | salt]), ignoring_warnings():
        figure = Figure((_WIDTH, _HEIGHT))
        axes = figure.add_axes((0.12, 0.14, 0.85, 0.82))
        _add_legend(axes, _draw(axes, chart))
        written = io.StringIO()
        metadata = dict.fromkeys(("Creator", "Date", "Format", "Type"))
        figure.savefig(
            written, format="svg", metadata=metadata, bbox_inches="tight", transparent=True
        )
    document = written.getvalue()
    # Every figure numbers its groups from 1, and a page may hold an id only once.
    return re.sub(r'<g id="[^"]*"', "<g", document[document.index("<svg") :])


def _draw(axes: Axes, chart: Drawn) -> _Legend:
    """Draw `chart` in the unit square, to which a `Scale` maps every value."""
    match chart:
        case Plot():
            x, y = scales(chart)
            _frame(axes, x, y)
            return _plot(axes, chart, x, y)
        case Regions():
            return _regions(axes, chart)
        case Histogram():
            return _histogram(axes, chart)
        case Bars():
            _bars(axes, chart)
        case Boxes():
            _boxes(axes, chart)
        case Dots():
            _dots(axes, chart)
    return []


def _frame(axes: Axes, x: Scale, y: Scale | None) -> None:
    for axis, scale in ((axes.xaxis, x), (axes.yaxis, y)):
        if scale is not None:
            ticks = scale.ticks(7)
            axis.set_ticks([at for at, _ in ticks], [_LOOK.words(text, 14) for _, text in ticks])
            axis.set_label_text(_LOOK.words(scale.axis.label, 60))
            axis.grid(True)
    axes.set(xlim=(-0.02, 1.02), ylim=(-0.02, 1.02))


def _add_legend(axes: Axes, entries: _Legend) -> None:
    keys = {_LOOK.name(label, _LONGEST_LABEL): artist for artist, label in entries if label}
    if len(keys) > _MOST_KEYS:
        more = {f"and {len(keys) - _MOST_KEYS} more": Patch(visible=False)}
        keys = dict(list(keys.items())[:_MOST_KEYS]) | more
    if keys:
        across = max(1, 66 // (max(map(len, keys)) + 7))
        axes.legend(
            keys.values(),
            keys,
            loc="upper center",
            bbox_to_anchor=(0.5, -0.16),
            ncols=across,
            frameon=False,
        )


def _plot(axes: Axes, plot: Plot, x: Scale, y: Scale) -> _Legend:
    legend = [(_series(axes, series, x, y), series.label) for series in plot.series]
    for band in plot.bands:
        edges = np.full((2, _BAND_STEPS), np.nan)
        for step, low, high in envelope(band, x, y, _BAND_STEPS):
            edges[:, step] = low, high
        across = (np.arange(_BAND_STEPS) + 0.5) / _BAND_STEPS
        colour = _LOOK.series(band.colour)
        area = axes.fill_between(across, edges[0], edges[1], color=colour, alpha=0.2, lw=0)
        legend.append((area, band.label))
    return legend + _rules(axes, plot.rules, x)


def _rules(axes: Axes, rules: Sequence[Rule], x: Scale) -> _Legend:
    styles = dict(zip(dict.fromkeys(r.label for r in rules), cycle(_RULE_STYLES), strict=False))
    return [
        (axes.axvline(at, color=LIGHT.text, lw=1, ls=styles[rule.label]), rule.label)
        for rule in rules
        if drawable(rule.x) and 0 <= (at := x.position(rule.x)) <= 1
    ]


def _series(axes: Axes, series: Series, x: Scale, y: Scale) -> Artist:
    points, colour = locate(series, x, y), _LOOK.series(series.colour)
    marker = _MARKERS[series.colour % len(_MARKERS)]
    style: dict[str, Any]
    if series.style == "marker":
        shown = sparse(points)
        style = {"ls": "", "marker": "o", "ms": 8, "color": LIGHT.text, "mec": "white", "zorder": 5}
    elif series.style == "points" or len(points) == 1:
        shown = sparse(points)
        size, alpha = (3, 0.55) if len(shown) > 100 else (5, 0.85)
        style = {"ls": "", "marker": marker, "ms": size, "color": colour, "alpha": alpha, "mew": 0}
    else:
        shown = _path(*segments(points))
        style = {"color": colour, "lw": 1.7, "marker": marker, "ms": 4.5, "zorder": 3}
        style["markevery"] = slice(len(shown) // 8, None, max(len(shown) // 4, 1))
        if not series.label or len(shown) <= 12:
            style["markevery"] = None if 2 < len(shown) <= 12 else []
        if series.style == "guide":
            style = {"color": _MUTED, "lw": 0.9, "ls": "--"}
    return axes.plot(shown[:, 0], shown[:, 1], **style)[0]


def _path(starts: Points, ends: Points) -> Points:
    """Return segments as one line, with NaN between those that do not meet."""
    path: list[list[float]] = []
    for start, end in zip(starts.round(4).tolist(), ends.round(4).tolist(), strict=True):
        if path and path[-1] != start:
            path.append([np.nan, np.nan])
        path += [end] if path and path[-1] == start else [start, end]
    return np.array(path).reshape(-1, 2)


def _regions(axes: Axes, regions: Regions) -> _Legend:
    x, y = scales(Plot("", regions.points, regions.x, regions.y))
    _frame(axes, x, y)
    axes.grid(False)
    cells = np.asarray(regions.cells)
    for position in np.unique(cells).tolist():
        # Padding closes the outline of an area that reaches the edge.
        area = np.pad(cells == position, 1).astype(float)
        across, up = ((np.arange(size) - 0.5) / (size - 2) for size in area.shape[::-1])
        axes.contourf(across, up, area, [0.5, 1], colors=[_tint(position)])
    for series in regions.points:
        _series(axes, series, x, y)
    return [(_region_key(position), label) for position, label in enumerate(regions.classes)]


def _tint(position: int) -> str:
    return blend("#ffffff", _LOOK.series(position), 0.18)


def _region_key(position: int) -> Artist:
    marker, colour = _MARKERS[position % len(_MARKERS)], _LOOK.series(position)
    return Line2D([], [], color=_tint(position), lw=9, marker=marker, ms=5, mfc=colour, mew=0)


def _histogram(axes: Axes, histogram: Histogram) -> _Legend:
    bins = Bins(histogram, most=200)
    x = bins.x
    _frame(axes, x, bins.y)
    starts = np.clip([x.position(edge) for edge in bins.edges], 0, 1)
    if histogram.overlaid:
        legend = _plot(axes, bins.outlines(), x, bins.y)
    else:
        legend = list(zip(_stacked(axes, bins, starts), histogram.groups, strict=False))
    if bins.selected is not None:
        left, right = starts[bins.selected : bins.selected + 2]
        axes.axvspan(left, right, fill=False, edgecolor=LIGHT.text, lw=1.2)
    top = 1.02 + 0.1 * len(histogram.boxes)
    for position, box in enumerate(histogram.boxes):
        _box(axes, box, x, position, top - 0.05 - 0.1 * position, 0.06)
    axes.set_ylim(0, top)
    return legend + _rules(axes, histogram.rules, x)


def _stacked(axes: Axes, bins: Bins, starts: Points) -> list[Artist]:
    """Draw the groups as stacked bars, and return one bar of each for the legend."""
    bottom = np.zeros(len(bins.counts))
    drawn: list[Artist] = []
    for position, counts in enumerate(np.array(bins.counts).T / bins.y.high):
        bars = axes.bar(starts[:-1], counts, np.diff(starts), bottom, align="edge")
        hatch = _HATCHES[position % len(_HATCHES)]
        for bar in bars:
            bar.set(facecolor=_LOOK.series(position), edgecolor="white", lw=0.5, hatch=hatch)
        drawn.append(bars[0])
        bottom = bottom + counts
    return drawn


def _rows(axes: Axes, labels: Sequence[str], scale: Scale) -> range:
    """Set up a row for each label, from the top, and return the rows that are drawn."""
    rows = range(min(len(labels), _MOST_ROWS))
    _frame(axes, scale, None)
    axes.set_yticks(rows, [_LOOK.name(labels[row], _LONGEST_LABEL) for row in rows])
    axes.tick_params(axis="y", length=0, labelcolor=LIGHT.text)
    axes.set_ylim(max(len(rows), 1) - 0.4, -0.6)
    axes.set_position((0.25, 0, 0.65, _ROW * (len(rows) + 0.5) / _HEIGHT))
    if len(rows) < len(labels):
        axes.set_xlabel(f"the first {len(rows)} of {len(labels):,}")
    return rows


def _bars(axes: Axes, bars: Bars) -> None:
    scale, notes = Scale.fit(Axis(), [0, *bars.values]), bar_notes(bars)
    zero = scale.position(0)
    for row in _rows(axes, bars.labels, scale):
        if drawable(value := bars.values[row]):
            length = scale.position(value) - zero
            axes.barh(row, length, 0.7, zero, color=_LOOK.series(int(value < 0)))
        axes.text(1.04, row, _LOOK.words(notes[row], _LONGEST_LABEL), va="center")


def _boxes(axes: Axes, boxes: Boxes) -> None:
    scale = boxes_scale(boxes)
    for row in _rows(axes, [box.label for box in boxes.boxes], scale):
        _box(axes, boxes.boxes[row], scale, row, row, 0.6)


def _box(axes: Axes, box: Box, scale: Scale, position: int, y: float, height: float) -> None:
    if not (numbers := five_numbers(box)):
        return
    colour = _LOOK.series(position)
    low, q1, median, q3, high = np.clip([scale.position(value) for value in numbers], 0, 1)
    outliers = np.unique([scale.position(v) for v in box.outliers if drawable(v)]).clip(-1, 2)
    axes.plot([low, high], [y, y], color=colour, marker="|", zorder=1)
    axes.barh(y, q3 - q1, height, q1, color=_tint(position), edgecolor=colour, zorder=2)
    axes.plot([median, median], [y - height / 2, y + height / 2], color=colour, lw=2, zorder=3)
    axes.plot(outliers, [y] * len(outliers), ".", color=_MUTED, ms=4)


def _dots(axes: Axes, dots: Dots) -> None:
    scale = dots_scale(dots)
    for row in _rows(axes, dots.labels, scale):
        at = sorted({round(scale.position(v), 3) for v in dots.values[row] if drawable(v)})
        axes.plot(at, [row] * len(at), "o-", color=_LOOK.series(0), lw=0.8, alpha=0.75, mew=0)
