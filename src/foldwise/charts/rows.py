"""Charts with one labelled row for each item: bars, box plots and dots, as text."""

import re
from collections import Counter
from collections.abc import Sequence

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.chart import Axis, Bars, Box, Boxes, Dots
from foldwise.charts.figure import Figure
from foldwise.charts.frame import x_ticks
from foldwise.charts.inline import BarScale
from foldwise.charts.look import Look
from foldwise.charts.scale import Scale, cell_at, drawable
from foldwise.charts.text_layout import flush_left, flush_right, heading, widest
from foldwise.text.numbers import MISSING, aligned

_LONGEST_BAR = 80
_SHORTEST_BAR = 10
_SHORTEST_AXIS = 24
_SOLID = re.compile("[▇█▒]+")
_PITCHES = {Bars: (4, 3, 2), Boxes: (4, 2), Dots: (2,)}
"""The lines that a row may take, with the blank one that follows it."""


def draw_bars(bars: Bars, width: int, look: Look) -> list[Text]:
    """Return the lines of `bars`: label, value, then the bar, leftwards if it is negative."""
    title = heading(bars.title, width, look)
    if not len(bars.labels):
        return title
    notes = _in_columns([look.words(note) for note in bar_notes(bars)])
    notes = [look.words(note, width // 2) for note in notes]
    note_width = widest(notes)
    room = width - note_width - 3
    labels = _labels(bars.labels, max(room * 3 // 5, room - _SHORTEST_BAR), look)
    columns = min(max(room - widest(labels), 3), _LONGEST_BAR)
    ticks = [f"{a}  {flush_right(b, note_width)} " for a, b in zip(labels, notes, strict=True)]
    figure = Figure(columns, len(labels), look, y_ticks=_from_top(ticks), axes="")
    scale = BarScale(bars.values, columns)
    for row, value in enumerate(reversed(list(bars.values))):
        for cells, sign, style in scale.parts(value, look):
            figure.rectangle(cells, range(row, row + 1), sign, style)
    lines = figure.lines()
    for line in lines:
        line.rstrip()
    return title + lines


def bar_notes(bars: Bars) -> Sequence[str]:
    """Return what is written beside each bar."""
    return bars.notes if len(bars.notes) else aligned(bars.values)


def whole_width(chart: Bars | Boxes | Dots, look: Look) -> int:
    """Return the least width at which no label of `chart` is shortened."""
    labels = [box.label for box in chart.boxes] if isinstance(chart, Boxes) else chart.labels
    width = widest([look.words(label) for label in labels])
    if isinstance(chart, Bars):
        return width + widest([look.words(note) for note in bar_notes(chart)]) + 3 + _SHORTEST_BAR
    return width + 1 + _SHORTEST_AXIS


def row_count(chart: Bars | Boxes | Dots) -> int:
    return len(chart.boxes if isinstance(chart, Boxes) else chart.labels)


def pitch_within(chart: Bars | Boxes | Dots, most: int) -> int:
    """Return how many lines each row of `chart` takes, if it may take up to `most`."""
    return next((own for own in _PITCHES[type(chart)] if own <= most), 1)


def label_line(pitch: int) -> int:
    """Return which of a row's lines has its label."""
    return max(pitch - 2, 0) // 2


def thickened(row: Text, pitch: int) -> list[Text]:
    """Return a drawn row on `pitch` lines: its solid parts repeated, and then a blank line."""
    if pitch <= 2:
        return [row, Text()][:pitch]
    solid = Text()
    for run in _SOLID.finditer(row.plain):
        solid.append(" " * (cell_len(row.plain[: run.start()]) - len(solid)))
        solid.append(row[run.start() : run.end()])
    lines = [(row if at == label_line(pitch) else solid).copy() for at in range(pitch - 1)]
    for line in lines[1:]:
        line.plain = line.plain.replace("▇", "█")
    return [*lines, Text()]


def draw_boxes(boxes: Boxes, width: int, look: Look) -> list[Text]:
    """Return the lines of `boxes`: whiskers, the middle half with its median, and outliers."""
    scale = boxes_scale(boxes)
    figure = _figure([box.label for box in boxes.boxes], scale, width, look)
    for position, box in enumerate(boxes.boxes):
        draw_box(figure, figure.rows - 1 - position, box, scale, position, look)
    return heading(boxes.title, width, look) + figure.lines()


def boxes_scale(boxes: Boxes) -> Scale:
    """Return the scale that all the boxes share."""
    values = (value for box in boxes.boxes for value in (*five_numbers(box), *box.outliers))
    return Scale.fit(Axis(), values)


def five_numbers(box: Box) -> tuple[float, ...]:
    """Return a box's whisker ends and quartiles in order, or nothing if one is missing."""
    numbers = (box.low, box.q1, box.median, box.q3, box.high)
    return numbers if all(map(drawable, numbers)) else ()


def draw_dots(dots: Dots, width: int, look: Look) -> list[Text]:
    """Return the lines of `dots`. Where several fall in one cell, the dot is heavier."""
    scale = dots_scale(dots)
    figure = _figure(dots.labels, scale, width, look)
    one, several = "o@" if look.ascii else "•●"
    style = look.series(0)
    for row, values in enumerate(reversed(list(dots.values))):
        hits = Counter(cell_at(scale.position(v), figure.columns) for v in values if drawable(v))
        figure.points(((at, row) for at in range(0, figure.columns, 2)), "·", look.style("faint"))
        if not hits:
            figure.points([(0, row)], MISSING, look.style("muted"))
            continue
        figure.rectangle(range(min(hits), max(hits)), range(row, row + 1), "─", style)
        figure.points(((at, row) for at in hits), one, style)
        figure.points(((at, row) for at, times in hits.items() if times > 1), several, style)
    return heading(dots.title, width, look) + figure.lines()


def dots_scale(dots: Dots) -> Scale:
    """Return the scale that all the rows of dots share."""
    return Scale.fit(Axis(), (value for row in dots.values for value in row), margin=0.04)


def draw_box(figure: Figure, row: int, box: Box, scale: Scale, colour: int, look: Look) -> None:
    """Draw `box` along one row of the figure."""

    def column_of(value: float) -> int:
        return cell_at(scale.position(value), figure.columns)

    if not (numbers := five_numbers(box)):
        figure.points([(0, row)], MISSING, look.style("muted"))
        return
    low, q1, median, q3, high = map(column_of, numbers)
    style, rows = look.series(colour), range(row, row + 1)
    outliers = {(column_of(outlier), row) for outlier in box.outliers if drawable(outlier)}
    figure.points(sorted(outliers), "o" if look.ascii else "•", look.style("muted"))
    figure.rectangle(range(low, high), rows, "─", style)
    figure.points([(high, row)], "┤", style)
    figure.points([(low, row)], "├", style)
    figure.rectangle(range(q1, q3 + 1), rows, "▒", style)
    figure.points([(median, row)], "█", style)


def _in_columns(notes: Sequence[str]) -> Sequence[str]:
    """Line up notes of two numbers each, such as a count and its share."""
    pairs = [note.split() for note in notes]
    if any(len(pair) != 2 for pair in pairs):
        return notes
    width = widest([second for _, second in pairs])
    return [f"{first} {flush_right(second, width)}" for first, second in pairs]


def _labels(labels: Sequence[str], most: int, look: Look) -> list[str]:
    names = look.names(labels, max(most, 1))
    width = widest(names)
    return [flush_left(name, width) for name in names]


def _from_top(labels: Sequence[str]) -> dict[int, str]:
    return dict(enumerate(reversed(labels)))


def _figure(labels: Sequence[str], scale: Scale, width: int, look: Look) -> Figure:
    """Return a figure with a row for each label, above an axis for `scale`."""
    names = _labels(labels, max(width // 3, width - 1 - _SHORTEST_AXIS), look)
    names = [name and f"{name} " for name in names]
    columns = max(width - widest(names), 1)
    ticks = x_ticks(scale, columns, look)
    return Figure(columns, len(names), look, x_ticks=ticks, y_ticks=_from_top(names), axes="x")
