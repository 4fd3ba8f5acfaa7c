"""The only module that calls plotext, which draws the axes, ticks, lines, bars and cells.

plotext aborts the process on a NaN or on a point far outside the axes, and measures some
characters differently from Rich. So it is given only finite positions inside the canvas, and a
placeholder of the same width for each piece of text. Each style travels as a numbered colour.
"""

import math
import re
import threading
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, Literal, NamedTuple, TypeAlias

from rich.cells import cell_len, set_cell_size
from rich.text import Text

from foldwise.charts.look import Look

BRAILLE = "braille"
"""The sign that places a dot within a cell, 2 across by 4 down."""

Position: TypeAlias = tuple[float, float]
"""A column and a row of the canvas. The centre of the bottom left cell is (0, 0)."""

_Shape: TypeAlias = Literal["points", "segments", "rectangle", "text"]
_LOCK = threading.Lock()  # plotext has one figure for the whole process
_RESET = "\x1b[0m"
_COLOUR = re.compile(r"\x1b\[38;2;(\d+);(\d+);(\d+)m")
_ESCAPE = re.compile(r"\x1b\[[\d;]*m")
_EDGE = 0.45  # how far from a cell's centre a position may lie


class _Mark(NamedTuple):
    shape: _Shape
    positions: tuple[Position, ...]
    sign: str
    style: str


class _Axis(NamedTuple):
    cells: int
    ticks: tuple[tuple[int, str], ...]
    line: bool
    style: str


class Figure:
    """A canvas of `columns` by `rows` cells, with tick labels by cell.

    `axes` names the axis lines to draw. Labels must be safe text already. Later marks cover
    earlier ones, except that braille dots in one cell are merged.
    """

    def __init__(
        self,
        columns: int,
        rows: int,
        look: Look,
        *,
        x_ticks: Mapping[int, str] | None = None,
        y_ticks: Mapping[int, str] | None = None,
        axes: Literal["xy", "x", "y", ""] = "xy",
        x_on_top: bool = False,
        y_style: str = "",
    ) -> None:
        self.columns, self.rows = max(columns, 1), max(rows, 1)
        self._look, self._x_on_top = look, x_on_top
        self._x = _Axis(self.columns, _ticks(x_ticks), "x" in axes, look.style("muted"))
        self._y = _Axis(self.rows, _ticks(y_ticks), "y" in axes, y_style)
        self._marks: list[_Mark] = []
        self._highlights: list[tuple[range, range, str]] = []

    def points(self, positions: Iterable[Position], sign: str, style: str) -> None:
        """Draw `sign` at each position."""
        self._add("points", [[position] for position in positions], sign, style)

    def segments(self, ends: Iterable[tuple[Position, Position]], style: str) -> None:
        """Draw a braille line between each pair of positions."""
        self._add("segments", ends, BRAILLE, style)

    def rectangle(self, columns: range, rows: range, sign: str, style: str) -> None:
        """Fill a block of cells with `sign`."""
        if columns and rows:
            corners = (columns[0], rows[0]), (columns[-1], rows[-1])
            self._add("rectangle", [corners], sign, style)

    def text(self, column: int, row: int, text: str, style: str) -> None:
        """Write safe `text`, centred on a cell."""
        if cell_len(text):
            self._add("text", [[(column, row)]], text, style)

    def highlight(self, columns: range, rows: range, style: str) -> None:
        """Add `style` to a block of cells, whatever is drawn there."""
        self._highlights.append((columns, rows, style))

    def lines(self) -> list[Text]:
        """Return the figure as lines of text, from the top."""
        look, marks = self._look, tuple(self._marks)
        built = _build(self._x, self._y, self._x_on_top, look.style("faint"), marks)
        lines = [Text.assemble(*((look.signs(s), style) for s, style in runs)) for runs in built]
        bottom = self.rows - 1 + bool(self._x_on_top and self._x.ticks)
        for columns, rows, style in self._highlights:
            for line in (lines[bottom - row] for row in rows):
                start = len(line) - self.columns
                line.stylize(style, start + columns.start, start + columns.stop)
        return lines

    def _add(
        self, shape: _Shape, parts: Iterable[Iterable[Position]], sign: str, style: str
    ) -> None:
        """Keep the parts whose positions are all finite, and move those inside the canvas."""
        right, top = self.columns - 1 + _EDGE, self.rows - 1 + _EDGE
        positions = tuple(
            (min(max(float(x), -_EDGE), right), min(max(float(y), -_EDGE), top))
            for part in map(tuple, parts)
            if all(math.isfinite(x) and math.isfinite(y) for x, y in part)
            for x, y in part
        )
        if positions:
            self._marks.append(_Mark(shape, positions, sign, style))


def _ticks(labels: Mapping[int, str] | None) -> tuple[tuple[int, str], ...]:
    return tuple(sorted(tick for tick in (labels or {}).items() if cell_len(tick[1])))


class _Styles:
    """Numbers the styles and texts of a figure, and finds them again in plotext's output."""

    def __init__(self) -> None:
        import plotext

        self._plotext = plotext
        self._entries: list[tuple[str, str]] = []

    def pixel(self, style: str, text: str = "") -> Any:
        self._entries.append((style, text))
        return self._plotext.pixel(foreground=tuple((len(self._entries) - 1).to_bytes(3)))

    def placeholder(self, text: str, style: str) -> Any:
        return self._plotext.colorize("x" * cell_len(text), self.pixel(style, text))

    def runs(self, line: str) -> tuple[tuple[str, str], ...]:
        """Return a line of plotext's output as pieces of text with their Rich styles."""
        runs = []
        for piece in line.split(_RESET):
            colour, drawn = _COLOUR.search(piece), _ESCAPE.sub("", piece)
            number = int.from_bytes(map(int, colour.groups())) if colour else None
            style, text = ("", "") if number is None else self._entries[number]
            if drawn:
                runs.append((set_cell_size(text, len(drawn)) if text else drawn, style))
        return tuple(runs)


@lru_cache(maxsize=64)
def _build(
    x: _Axis, y: _Axis, x_on_top: bool, axis_style: str, marks: tuple[_Mark, ...]
) -> tuple[tuple[tuple[str, str], ...], ...]:
    import plotext  # here, so that the first frame does not wait for it

    styles = _Styles()
    margin = max((cell_len(label) for _, label in y.ticks), default=0)
    with _LOCK:
        plotext.terminal.limit(False, False)
        figure = plotext.figure
        figure.clear()
        figure.theme("colorless")
        figure.plot_size(margin + y.line + x.cells, y.cells + x.line + bool(x.ticks))
        figure.axes(False)
        for name, axis, side in (("x", x, int(x_on_top)), ("y", y, 0)):
            figure.axes(axis.line, pixel=styles.pixel(axis_style), axis=name, side=side)
            figure.ruler(name, [0, 1]).frequency(0)
            for ruler in (figure.ruler(name, own) for own in {0, side}):
                ruler.alignment(lim="edge").lim(-0.5, axis.cells - 0.5)
            figure.ruler(name, side).ticks(
                [cell for cell, _ in axis.ticks],
                [styles.placeholder(label, axis.style) for _, label in axis.ticks],
            )
        for shape, positions, sign, style in marks:
            across, up = map(list, zip(*positions, strict=True))
            if shape == "text":
                label = styles.placeholder(sign, style)
                figure.draw(figure.text(*positions[0], label, alignment="center"))
                continue
            marker = plotext.marker(sign, styles.pixel(style))
            make = figure.rectangle if shape == "rectangle" else figure.signal
            signal = make(across, up, marker=marker)
            for end in range(1, len(across), 2) if shape == "segments" else ():
                signal.line(end)
            figure.draw(signal)
        drawn: str = figure.build().string()
    return tuple(map(styles.runs, drawn.splitlines()))
