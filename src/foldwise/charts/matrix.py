"""Confusion matrices and heatmaps: a figure where there is room, and otherwise a table."""

from functools import cached_property

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.chart import Matrix
from foldwise.charts.figure import Figure
from foldwise.charts.look import Look
from foldwise.charts.scale import drawable
from foldwise.charts.text_layout import flush_left, flush_right, heading, widest
from foldwise.text.numbers import MISSING, fixed, number, percent, score

_STRONGEST = 0.8
_LEAST_LABEL = 14
_LEAST_HEADING = 6
_WIDEST_HEADING = 16
_ROOMY_CELL = 7
_LARGEST_FIGURE = 12  # rows or columns
_CELL_HEIGHTS = (9, 7, 5, 3, 2)  # odd where possible, so that a number sits in the middle


class Cells:
    """The text and the shade of each cell of a matrix."""

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix
        self._totals: dict[int, float] = {}

    def text(self, row: int, column: int, terse: bool = False) -> str:
        """Return a cell's number. `terse` omits leading zeros, separators and percent signs."""
        value, scale = self._matrix.values[row][column], self._matrix.scale
        if not drawable(value) or (scale in ("shares", "correlation") and abs(value) > 1.001):
            return MISSING
        if scale == "correlation":
            written = fixed(value, 2)
            return written.replace("0.", ".").replace("1.00", "1") if terse else written
        if scale in ("scores", "errors"):
            return score(value)
        if not terse:
            return number(value) if scale == "counts" else percent(value)
        if not value:
            return "·"
        return number(value).replace(",", "") if scale == "counts" else fixed(value * 100, 0)

    def strength(self, row: int, column: int) -> float:
        """Return how strongly a cell is shaded, from -1 to 1. The best score is the strongest."""
        matrix = self._matrix
        value = matrix.values[row][column]
        if not drawable(value):
            return 0
        if matrix.scale == "correlation":
            share = 0 if matrix.rows[row] == matrix.columns[column] else value
        elif matrix.scale == "shares":
            share = value
        elif matrix.scale == "counts":
            if row not in self._totals:
                self._totals[row] = sum(filter(drawable, matrix.values[row]))
            share = value / (self._totals[row] or 1)
        else:
            low, high = self._range
            share = (value - low if matrix.scale == "scores" else high - value) / (high - low or 1)
        return _STRONGEST * max(-1.0, min(float(share), 1.0))

    def width(self, terse: bool) -> int:
        """Return the width of the widest number."""
        if self._matrix.scale == "correlation":
            return len("-.99" if terse else "-0.99")
        rows, columns = range(len(self._matrix.rows)), range(len(self._matrix.columns))
        return widest([self.text(row, column, terse) for row in rows for column in columns])

    @cached_property
    def _range(self) -> tuple[float, float]:
        values = [value for row in self._matrix.values for value in row if drawable(value)]
        return min(values), max(values)


class MatrixLayout:
    """A matrix fitted to a width, of which `across` columns show at a time.

    As room runs out, headings alternate between two lines, numbers become terse, headings are
    replaced by row numbers, row names are shortened, and finally only some columns are shown.
    """

    def __init__(self, matrix: Matrix, width: int, look: Look) -> None:
        self.cells = Cells(matrix)
        self._matrix, self._look, self._room = matrix, look, width
        count = max(len(matrix.columns), 1)
        names = [look.words(name) for name in matrix.rows]
        headings = [look.words(name) for name in matrix.columns]
        corner = look.words(matrix.corner)
        whole_label = widest(names)
        if names == headings and (width - whole_label - 1) // count <= min(
            whole_label, _LEAST_HEADING
        ):
            whole_label += len(f"{count} ")  # the rows will be numbered
        names_fit = (width - whole_label - 1) // count > self.cells.width(terse=True)
        least_label = whole_label if names_fit else min(widest(names), _LEAST_LABEL, width // 3)
        room = (width - least_label - 1) // count

        self._terse = room <= self.cells.width(terse=False)
        digits = self.cells.width(self._terse)
        wanted = max(digits + 2, widest(headings) + 2, _ROOMY_CELL)
        self.cell_width = max(min(wanted, room), digits + 1)
        if self._terse and room == digits > 2 and self._can_pack(matrix, digits):
            self.cell_width = digits

        short = [look.name(name, self.cell_width - 1) for name in headings]
        numbers = [""] * len(names)
        cut = self.cell_width <= _LEAST_HEADING or len(set(short)) < len(set(headings))
        if short != headings and cut and names == headings:
            short = [str(position + 1) for position in range(len(names))]
            numbers = [f"{n:>{widest(short[-1:])}} " for n in short]
            least_label = min(widest(numbers) + widest(names), _LEAST_LABEL + 4, width // 3)
        elif short != headings and cut:
            short = look.names(headings, min(_WIDEST_HEADING, width // 2))
        self._staggered = headings if short != headings and not cut else []
        self.header_lines = 1 + bool(self._staggered)
        self.cell_width = max(self.cell_width, widest(short) + 1)
        self._headings = short

        spare = width - 1 - count * self.cell_width
        most_label = (
            spare if spare >= least_label else max(width // 4, min(whole_label, width // 3))
        )
        self._labels = [
            look.words(number + name, max(most_label, 1))
            for number, name in zip(
                numbers, look.names(names, max(most_label - widest(numbers), 1)), strict=True
            )
        ]
        self.corner_fits = cell_len(corner) <= most_label
        self._corner = corner if self.corner_fits else ""
        self.label_width = widest([self._corner, *self._labels]) + 1
        self.across = max(min((width - self.label_width) // self.cell_width, count), 1)
        self._padding = self.cell_width >= max(digits, widest(short)) + 2

    @property
    def width(self) -> int:
        return self.label_width + self.across * self.cell_width

    @property
    def is_figure(self) -> bool:
        """Whether the matrix is small enough to be drawn whole, as a figure."""
        rows, columns = len(self._matrix.rows), len(self._matrix.columns)
        small = 0 < rows <= _LARGEST_FIGURE and 0 < columns <= _LARGEST_FIGURE
        return small and not self._terse and self.across == columns and self.width <= self._room

    def cell_size(self, height: int) -> tuple[int, int]:
        """Return the width and height of a figure's cells, for `height` lines of them."""
        if not self.is_figure or self._look.colours == "none":  # Tall cells need their shading.
            return self.cell_width, 1
        widest_cell = (self._room - self.label_width) // len(self._matrix.columns)
        for lines in _CELL_HEIGHTS:
            if lines * len(self._matrix.rows) <= height and 2 * lines <= widest_cell:
                return max(self.cell_width, min(4 * lines + 2, widest_cell)), lines
        return self.cell_width, 1

    def figure(self, height: int, selected: tuple[int, int] | None, cursor: str) -> list[Text]:
        """Return the headings and up to `height` lines of cells, with `cursor` on `selected`."""
        look, cells = self._look, self.cells
        wide, high = self.cell_size(height)
        across = [range(n * wide, (n + 1) * wide) for n in range(len(self._headings))]
        down = [range(n * high, (n + 1) * high) for n in reversed(range(len(self._labels)))]
        middles = [columns[(wide - 1) // 2] for columns in across]
        labels = [flush_left(label, self.label_width) for label in self._labels]
        figure = Figure(
            len(across) * wide,
            len(down) * high,
            look,
            x_ticks={at: name or " " for at, name in zip(middles, self._headings, strict=True)},
            y_ticks={rows[high // 2]: label for rows, label in zip(down, labels, strict=True)},
            axes="",
            x_on_top=True,
        )
        digits = cells.width(terse=False)
        for row, rows in enumerate(down):
            for column, columns in enumerate(across):
                style, written = self._style(row, column), look.signs(cells.text(row, column))
                figure.rectangle(columns, rows, " ", style)
                figure.text(middles[column], rows[high // 2], flush_right(written, digits), style)
                if (row, column) == selected:
                    # A whole tall cell in the cursor's colour would read as the strongest shade.
                    margin = max((wide - digits - 2) // 2, 0) * (high > 1)
                    line = rows[high // 2 :][:1]
                    figure.highlight(columns[margin : wide - margin], line, cursor)
        header, *body = figure.lines()
        if self._staggered:
            return [*self._two_headers(range(len(across)), wide), *body]
        corner = (flush_left(self._corner, self.label_width), look.style("muted"))
        return [Text.assemble(corner, header[self.label_width :]), *body]

    def header(self, columns: range, current: int | None = None) -> list[Text]:
        """Return the lines of headings over `columns`."""
        if self._staggered:
            return self._two_headers(columns, self.cell_width, current)
        muted = self._look.style("muted")
        line = Text.assemble((flush_left(self._corner, self.label_width), muted))
        for column in columns:
            shown = flush_right(self._headings[column] + " " * self._padding, self.cell_width)
            line.append(shown, "bold" if column == current else muted)
        return [line]

    def _two_headers(self, columns: range, wide: int, current: int | None = None) -> list[Text]:
        """Return the headings on alternate lines, where each has the width of two columns."""
        look, muted = self._look, self._look.style("muted")
        lines = [Text(), Text.assemble((self._corner, muted))]
        for at, column in enumerate(columns):
            line = lines[at % 2]
            middle = self.label_width + at * wide + wide // 2
            first = max(line.cell_len + 1, middle - wide)
            last = self._room if at + 2 >= len(columns) else min(middle + wide, self._room)
            name = look.name(self._staggered[column], max(min(last - first, 2 * wide), 1))
            start = max(min(middle - cell_len(name) // 2, last - cell_len(name)), first)
            line.append(" " * (start - line.cell_len))
            line.append(name, "bold" if column == current else muted)
        return lines

    def row(self, row: int, columns: range, current: int | None = None, cursor: str = "") -> Text:
        """Return a row's line, with the style `cursor` on its column `current`."""
        parts: list[tuple[str, str]] = []
        padded = self._padding
        for column in reversed(columns):
            written = self._look.signs(self.cells.text(row, column, self._terse))
            shown = flush_right(written + " " * padded, self.cell_width)
            # A number that fills its cell pushes the one before it left, so that none touch.
            padded = self._padding or not shown.startswith(" ")
            parts.append((shown, cursor if column == current else self._style(row, column)))
        label = flush_left(self._labels[row], self.label_width)
        return Text.assemble((label, "" if current is None else "bold"), *reversed(parts))

    def _style(self, row: int, column: int) -> str:
        strength = self.cells.strength(row, column)
        return self._look.shade(strength) if strength else self._look.style("muted")

    def _can_pack(self, matrix: Matrix, digits: int) -> bool:
        """Return whether cells need no gap, because no row has two full-width numbers."""
        columns = range(len(matrix.columns))
        return all(
            sum(len(self.cells.text(row, column, True)) == digits for column in columns) <= 1
            for row in range(len(matrix.rows))
        )


def draw_matrix(matrix: Matrix, width: int, height: int, look: Look) -> list[Text]:
    """Return the lines of `matrix`.

    A small one grows towards `height`. Columns that do not fit follow in further blocks.
    """
    layout = MatrixLayout(matrix, width, look)
    lines = heading(matrix.title, width, look)
    if not layout.corner_fits:
        lines.append(look.text(matrix.corner, "muted", width))
    cursor = look.cell_cursor(focused=True)
    if layout.is_figure:
        return lines + layout.figure(
            height - len(lines) - layout.header_lines, matrix.selected, cursor
        )
    selected = dict([matrix.selected] if matrix.selected else [])
    everything = range(len(matrix.columns))
    blocks = -(-len(everything) // layout.across)
    across = -(-len(everything) // blocks) if blocks else 1
    for start in everything[::across]:
        columns = everything[start : start + across]
        if start:
            lines.append(Text())
        lines += layout.header(columns)
        lines += [
            layout.row(row, columns, selected.get(row), cursor) for row in range(len(matrix.rows))
        ]
    return lines
