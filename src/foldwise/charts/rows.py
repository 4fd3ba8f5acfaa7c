"""Charts with one labelled row a thing: bars, box plots and dots, as text."""

from collections import Counter
from collections.abc import Sequence

from rich.text import Text

from foldwise.charts.canvas import Canvas, flush_left, flush_right, heading, widest
from foldwise.charts.chart import Axis, Bars, Box, Boxes, Dots
from foldwise.charts.frame import ruler
from foldwise.charts.look import Look
from foldwise.charts.scale import Scale, cell_at, drawable
from foldwise.text.numbers import MISSING, aligned

_LONGEST_BAR = 80


def draw_bars(bars: Bars, width: int, look: Look) -> list[Text]:
    """Return the lines of `bars`: label, value, then the bar, leftwards if it is negative."""
    notes = _in_columns([look.words(note) for note in bar_notes(bars)])
    notes = [look.words(note, width // 2) for note in notes]
    note_width = widest(notes)
    labels = _labels(bars.labels, (width - note_width - 3) * 3 // 5, look)
    room = min(max(width - widest(labels) - note_width - 3, 2), _LONGEST_BAR)
    values = [float(value) if drawable(value) else 0.0 for value in bars.values]
    low, high = min([0.0, *values]), max([0.0, *values])
    room -= low < 0  # for the line at zero
    left = max(min(round(room * (-low / (high - low))), room - (high > 0)), 1) if low < 0 else 0
    lines = heading(bars.title, width, look)
    for label, note, value in zip(labels, notes, values, strict=True):
        length = round(room * (abs(value) / (high - low))) if value else 0
        line = Text.assemble(label, "  ", flush_right(note, note_width), " ")
        if low < 0:
            bar = ("▇" * min(length, left) or "▕") if value < 0 else ""
            line.append(look.signs(bar.rjust(left)), look.series(1))
            line.append(look.signs("│"), look.style("faint"))
        if value > 0:
            line.append(look.signs("▇" * min(length, room - left) or "▏"), look.series(0))
        lines.append(line)
    return lines


def bar_notes(bars: Bars) -> Sequence[str]:
    """Return what is written beside each bar."""
    return bars.notes if len(bars.notes) else aligned(bars.values)


def draw_boxes(boxes: Boxes, width: int, look: Look) -> list[Text]:
    """Return the lines of `boxes`: whiskers, the middle half with its median, and outliers."""
    labels = _labels([box.label for box in boxes.boxes], width // 3, look)
    scale = boxes_scale(boxes)
    canvas = Canvas(max(width - _indent(labels), 1), len(labels))
    for row, box in enumerate(boxes.boxes):
        draw_box(canvas, row, box, scale, look)
    return _on_ruler(boxes.title, labels, canvas, scale, look)


def boxes_scale(boxes: Boxes) -> Scale:
    """Return the scale that all the boxes share."""
    values = (value for box in boxes.boxes for value in (*five_numbers(box), *box.outliers))
    return Scale.fit(Axis(), values)


def five_numbers(box: Box) -> tuple[float, ...]:
    """Return a box's whisker ends and quartiles in order, or nothing if one is missing."""
    numbers = (box.low, box.q1, box.median, box.q3, box.high)
    return numbers if all(map(drawable, numbers)) else ()


def draw_dots(dots: Dots, width: int, look: Look) -> list[Text]:
    """Return the lines of `dots`. Where several fall together, the dot is heavier."""
    labels = _labels(dots.labels, width // 3, look)
    scale = dots_scale(dots)
    canvas = Canvas(max(width - _indent(labels), 1), len(labels))
    one, several = "o@" if look.ascii else "•●"
    for row, values in enumerate(dots.values):
        hits = Counter(cell_at(scale.position(v), canvas.width) for v in values if drawable(v))
        for column in range(0, canvas.width, 2):
            canvas.put(column, row, "·", look.style("faint"))
        for column in range(min(hits, default=0), max(hits, default=0)):
            canvas.put(column, row, "─", look.series(0))
        for column, times in hits.items():
            canvas.put(column, row, one if times == 1 else several, look.series(0))
        if not hits:
            canvas.put(0, row, MISSING, look.style("muted"))
    return _on_ruler(dots.title, labels, canvas, scale, look)


def dots_scale(dots: Dots) -> Scale:
    """Return the scale that all the rows of dots share."""
    return Scale.fit(Axis(), (value for row in dots.values for value in row), margin=0.04)


def draw_box(canvas: Canvas, row: int, box: Box, scale: Scale, look: Look) -> None:
    """Draw `box` along one row of the canvas."""

    def column_of(value: float) -> int:
        return cell_at(scale.position(value), canvas.width)

    if not (numbers := five_numbers(box)):
        canvas.put(0, row, MISSING, look.style("muted"))
        return
    low, q1, median, q3, high = map(column_of, numbers)
    style = look.series(row)
    for outlier in filter(drawable, box.outliers):
        canvas.put(column_of(outlier), row, "o" if look.ascii else "•", look.style("muted"))
    for column in range(low, high + 1):
        whisker = "├" if column == low else "┤" if column == high else "─"
        canvas.put(column, row, "▒" if q1 <= column <= q3 else whisker, style)
    canvas.put(median, row, "█", style)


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


def _indent(labels: Sequence[str]) -> int:
    return widest(labels) and widest(labels) + 1


def _on_ruler(
    title: str, labels: Sequence[str], canvas: Canvas, scale: Scale, look: Look
) -> list[Text]:
    indent = _indent(labels)
    rows = [
        Text.assemble(flush_left(label, indent), line)
        for label, line in zip(labels, canvas.lines(look), strict=True)
    ]
    titles = heading(title, indent + canvas.width, look)
    return [*titles, *rows, *ruler(scale, indent, canvas.width, look)]
