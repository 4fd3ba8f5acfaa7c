"""Histograms, as text."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, groupby

from rich.text import Text

from foldwise.charts.chart import Axis, Band, Histogram, Plot, Series
from foldwise.charts.figure import Figure
from foldwise.charts.frame import Frame, Key
from foldwise.charts.look import Look
from foldwise.charts.plots import PlotLayers, draw_rules, rule_keys
from foldwise.charts.rows import draw_box
from foldwise.charts.scale import Scale, drawable

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_MARGIN = 7


class Bins:
    """A histogram's bins and scales, with neighbours merged so that there are at most `most`."""

    def __init__(self, histogram: Histogram, most: int) -> None:
        self._histogram = histogram
        self.edges: list[float] = []
        self.counts: list[list[float]] = []
        """For each bin, its count in each group."""
        self.selected: int | None = None
        if len(histogram.edges) >= 2 and all(map(drawable, histogram.edges)):
            self._merge(most)
        heights = [max(c, default=0) if histogram.overlaid else sum(c) for c in self.counts]
        whole = all(height % 1 == 0 for height in heights)
        self.x = Scale.fit(histogram.x, [*self.edges, *(rule.x for rule in histogram.rules)])
        self.y = Scale.fit(Axis(whole=whole), (0, max(heights, default=0) or 1))

    def outlines(self) -> Plot:
        """Return the groups as stepped lines, with the area under the first one shaded."""
        x = [edge for edge in self.edges for _ in range(2)][1:-1]
        labels = [*self._histogram.groups, *[""] * len(self._histogram.counts)]
        series = tuple(
            Series(x, [count for count in counts for _ in range(2)], labels[group], colour=group)
            for group, counts in enumerate(zip(*self.counts, strict=True))
        )
        return Plot("", series, bands=tuple(Band(x, [0] * len(x), s.y) for s in series[:1]))

    def _merge(self, most: int) -> None:
        histogram = self._histogram
        total = len(histogram.edges) - 1
        step = total if histogram.edges[0] == histogram.edges[-1] else math.ceil(total / most)
        self.counts = [
            [
                sum(max(count, 0) for count in counts[start : start + step] if drawable(count))
                for counts in histogram.counts
            ]
            for start in range(0, total, step)
        ]
        self.edges = [*histogram.edges[:-1:step], histogram.edges[-1]]
        if self.edges[0] == self.edges[-1]:
            self.edges = [self.edges[0] - 0.5, self.edges[0] + 0.5]
        if histogram.selected is not None and 0 <= histogram.selected < total:
            self.selected = histogram.selected // step


def draw_histogram(histogram: Histogram, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `histogram`. A bin that is not empty is always visible."""
    bins = Bins(histogram, most=max(width - _WIDEST_MARGIN, 1))
    outlines = PlotLayers(bins.outlines(), bins.x, bins.y, look) if histogram.overlaid else None
    fills = [Key(look.fill(n), look.series(n), label) for n, label in enumerate(histogram.groups)]
    keys = outlines.keys() if outlines else fills
    legend = [*keys, *rule_keys(histogram.rules, look)]
    frame = Frame(
        histogram.title, bins.x, bins.y, legend, width, height - len(histogram.boxes), look
    )
    # Bars of equal width read better, unless they would leave much of the frame empty.
    spare = frame.columns % max(len(bins.counts), 1)
    figure = frame.figure(frame.columns - (spare if spare <= frame.columns / 4 else 0))
    draw_rules(figure, histogram.rules, bins.x, range(figure.rows), look)
    if outlines:
        outlines.draw(figure)
    for position, columns in _columns(bins, figure.columns).items():
        heights = [count / bins.y.high * figure.rows for count in bins.counts[position]]
        if not outlines:
            _draw_bar(figure, columns, heights, figure.columns >= 2 * len(bins.counts), look)
        if position == bins.selected:
            _draw_cursor(
                figure, columns, max(heights, default=0) if outlines else sum(heights), look
            )
    # Rules go behind the bars, except in the top row, so that the tallest bar cannot hide one.
    draw_rules(figure, histogram.rules, bins.x, range(figure.rows)[-1:], look)
    return frame.around(figure, _boxes(histogram, bins.x, keys, frame.margin, figure.columns, look))


def _columns(bins: Bins, width: int) -> dict[int, range]:
    """Return the columns of each bin that has any."""
    starts = [bins.x.position(edge) for edge in bins.edges]
    runs = groupby(range(width), lambda column: bisect_right(starts, (column + 0.5) / width) - 1)
    columns = {position: list(run) for position, run in runs if 0 <= position < len(bins.counts)}
    return {position: range(run[0], run[-1] + 1) for position, run in columns.items()}


def _draw_bar(
    figure: Figure, columns: range, heights: Sequence[float], gap: bool, look: Look
) -> None:
    """Stack the groups from the bottom. With `gap`, a thin line parts this bar from the next."""
    tops = list(accumulate(heights))
    total = min(sum(heights), figure.rows)
    cells = []
    for row in range(math.ceil(total)):
        filled = min(total - row, 1)
        group = min(bisect_right(tops, row + filled / 2), len(heights) - 1)
        eighths = max(round(filled * 8), 0 if row else 1)
        if len(heights) > 1 and eighths >= 4:
            cells.append((look.fill(group), group))
        elif len(heights) == 1 or not row:
            cells.append((_EIGHTHS[eighths], group))
    rows = range(0)
    for (sign, group), run in groupby(cells):
        rows = range(rows.stop, rows.stop + len(list(run)))
        figure.rectangle(columns, rows, sign, look.series(group))
        if gap and sign == "█":
            figure.rectangle(columns[-1:], rows, "▉", look.series(group))


def _draw_cursor(figure: Figure, columns: range, height: float, look: Look) -> None:
    """Mark the selected bar with an arrow above it, which needs no colour, and brighten it."""
    top = math.ceil(min(height, figure.rows))
    figure.points([(columns[len(columns) // 2], top)], "▼", "bold")
    if look.colours == "full":
        figure.highlight(columns, range(top), look.palette.text)


def _boxes(
    histogram: Histogram, x: Scale, keys: Sequence[Key], margin: int, columns: int, look: Look
) -> list[Text]:
    """Return a line for each box plot, after the legend sign of its group."""
    lines = []
    for group, box in enumerate(histogram.boxes):
        figure = Figure(columns, 1, look, axes="")
        draw_box(figure, 0, box, x, group, look)
        key = keys[group] if group < len(keys) and margin else Key("", "", "")
        sign = look.signs(key.sign).rjust(margin)
        lines.append(Text.assemble((sign, key.style), " ", *figure.lines()))
    return lines
