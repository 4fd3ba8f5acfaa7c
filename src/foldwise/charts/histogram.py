"""Histograms, as text."""

import math
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate, pairwise

from rich.text import Text

from foldwise.charts.canvas import Canvas
from foldwise.charts.chart import Axis, Histogram
from foldwise.charts.frame import Frame, Key
from foldwise.charts.look import Look
from foldwise.charts.rows import draw_box
from foldwise.charts.scale import Scale, drawable

_EIGHTHS = " ▁▂▃▄▅▆▇█"
_WIDEST_MARGIN = 7


def draw_histogram(histogram: Histogram, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `histogram`. A bin with any rows in it shows, however few."""
    edges, stacks = bins(histogram, most=max(width - _WIDEST_MARGIN, 1))
    x, y = histogram_scales(histogram, edges, stacks)
    keys = [
        Key(look.fill(position), look.series(position), label)
        for position, label in enumerate(histogram.groups)
    ]
    frame = Frame(histogram.title, x, y, keys, width, height - len(histogram.boxes), look)
    # Bars of equal width read better, unless they would leave much of the frame empty.
    spare = frame.columns % max(len(stacks), 1)
    canvas = Canvas(frame.columns - (spare if spare <= frame.columns / 4 else 0), frame.rows)
    starts = [x.position(edge) for edge in edges]
    found = [bisect_right(starts, (at + 0.5) / canvas.width) - 1 for at in range(canvas.width + 1)]
    for column, (own, following) in enumerate(pairwise(found)):
        if 0 <= own < len(stacks):
            rows = [count / y.high * canvas.height for count in stacks[own]]
            parted = own != following and canvas.width >= 2 * len(stacks)
            _draw_column(canvas, column, rows, parted, look)
    strip = Canvas(canvas.width, len(histogram.boxes))
    for row, box in enumerate(histogram.boxes):
        draw_box(strip, row, box, x, look)
    return frame.around(canvas, strip.lines(look), keys)


def bins(histogram: Histogram, most: int) -> tuple[list[float], list[list[float]]]:
    """Return the edges and each bin's count by group, joining neighbours to get `most` bins."""
    if len(histogram.edges) < 2 or not all(map(drawable, histogram.edges)):
        return [], []
    count = len(histogram.edges) - 1
    step = math.ceil(count / most)
    stacks = [
        [
            sum(max(count, 0) for count in counts[start : start + step] if drawable(count))
            for counts in histogram.counts
        ]
        for start in range(0, count, step)
    ]
    edges = [*histogram.edges[:-1:step], histogram.edges[-1]]
    if edges[0] == edges[-1]:
        return [edges[0] - 0.5, edges[0] + 0.5], [list(map(sum, zip(*stacks, strict=True)))]
    return edges, stacks


def histogram_scales(
    histogram: Histogram, edges: Sequence[float], stacks: Sequence[Sequence[float]]
) -> tuple[Scale, Scale]:
    """Return the scales of the values and of the counts, for the result of `bins`."""
    totals = [sum(stack) for stack in stacks]
    whole = all(total % 1 == 0 for total in totals)
    tallest = max(totals, default=0) or 1
    return Scale.fit(histogram.x, edges), Scale.fit(Axis(whole=whole), (0, tallest))


def _draw_column(
    canvas: Canvas, column: int, rows: Sequence[float], parted: bool, look: Look
) -> None:
    """Stack the groups, each `rows` high, from the bottom. A `parted` column ends its bar."""
    tops = list(accumulate(rows))
    total = min(sum(rows), canvas.height)
    for level in range(math.ceil(total)):
        filled = min(total - level, 1)
        group = min(bisect_right(tops, level + filled / 2), len(rows) - 1)
        eighths = max(round(filled * 8), 0 if level else 1)
        textured = len(rows) > 1 and eighths >= 4
        if len(rows) == 1 or textured or not level:
            sign = look.fill(group) if textured else _EIGHTHS[eighths]
            sign = "▉" if parted and sign == "█" else sign
            canvas.put(column, canvas.height - 1 - level, sign, look.series(group))
