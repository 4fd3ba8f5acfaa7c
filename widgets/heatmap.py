"""A scrolling heatmap with a cell cursor."""

from __future__ import annotations

from rich.text import Text

from foldwise.charts.chart import Matrix
from foldwise.charts.matrix import MatrixLayout
from foldwise.views.blocks import View
from foldwise.views.text import plain
from foldwise.widgets.cursor_view import CellView, CursorMessage

_EMPTY = Matrix("", (), (), (), "counts")


class Heatmap(CellView):
    """Shows a `Matrix`. The line under it names the cursor's row and column in full."""

    class Highlighted(CursorMessage):
        """The cursor has moved to a cell."""

    class Selected(CursorMessage):
        """A cell was chosen."""

    lines_below = 1

    def __init__(
        self,
        matrix: Matrix | None = None,
        *,
        empty: str = "",
        id: str | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self._fitted = MatrixLayout(_EMPTY, 1, self.look)
        self._title = Text()
        self._height = 0
        self._figure: dict[tuple[int, int, bool], list[Text]] = {}
        self.show(matrix)

    def show(self, matrix: Matrix | None) -> None:
        """Show `matrix`, with the cursor where it was. Posts no message."""
        self.matrix = matrix or _EMPTY
        self.row_count, self.column_count = len(self.matrix.rows), len(self.matrix.columns)
        self.rearrange()

    def plain_text(self) -> str:
        """Return the whole matrix, for copying."""
        return plain(View("", (self.matrix,)), width=100_000)

    def fit(self, width: int, height: int | None) -> int:
        self._fitted = MatrixLayout(self.matrix, width, self.look)
        corner = "" if self._fitted.corner_fits else self.matrix.corner
        title = self.look.words(self.matrix.title, width)
        self._title = Text.assemble((title, "bold"), "  " if title and corner else "")
        self._title += self.look.text(corner, "muted", width - self._title.cell_len)
        self.lines_above = bool(self._title) + self._fitted.header_lines
        self._height = (height or 0) - self.lines_above - self.lines_below
        self._figure = {}
        return self.column_count and self.row_count and self.lines_above + self._body_lines + 1

    def row_at(self, y: int) -> int | None:
        if not self._is_figure:
            return super().row_at(y)
        row = (y - self.lines_above) // self._cell_size[1]
        return row if 0 <= row < self.row_count else None

    def line(self, y: int) -> Text:
        columns = range(self.column_count)[self.first_column :][: self._fitted.across]
        at = y - bool(self._title)
        if self._is_figure and at >= 0 and y < self.lines_above + self._body_lines:
            return self._figure_lines()[at]
        if at >= 0 and y < self.lines_above:
            return self._fitted.header(columns, self.column)[at]
        if y < self.lines_above:
            return self._title
        if (row := self.row_at(y)) is None:
            below = y == self.lines_above + min(self._body_lines, self.page)
            return self._caption(columns) if below else Text()
        if row != self.row:
            return self._fitted.row(row, columns)
        return self._fitted.row(row, columns, self.column, self.look.cell_cursor(self.has_focus))

    def columns_from(self, first: int, step: int = 1) -> int:
        return min(self._fitted.across, self.column_count - first if step > 0 else first + 1)

    def column_at(self, x: int) -> int | None:
        shown = (x - self._fitted.label_width) // self._cell_size[0]
        return self.first_column + shown if 0 <= shown < self._fitted.across else None

    @property
    def _is_figure(self) -> bool:
        return self._fitted.is_figure and self.row_count <= self._height

    @property
    def _cell_size(self) -> tuple[int, int]:
        return self._fitted.cell_size(self._height)

    @property
    def _body_lines(self) -> int:
        return self.row_count * self._cell_size[1]

    def _figure_lines(self) -> list[Text]:
        state = self.row, self.column, self.has_focus
        if state not in self._figure:
            cursor = self.look.cell_cursor(self.has_focus)
            self._figure = {state: self._fitted.figure(self._height, state[:2], cursor)}
        return self._figure[state]

    def _caption(self, columns: range) -> Text:
        look, matrix = self.look, self.matrix
        value = look.words(self._fitted.cells.text(self.row, self.column))
        place = ""
        if len(columns) < self.column_count:
            place = f"  columns {columns.start + 1}-{columns.stop} of {self.column_count}"
        room = (self.size.width - len(value) - len(place) - 7) // 2
        row, column = matrix.rows[self.row], matrix.columns[self.column]
        if len(nouns := matrix.corner.split(" \\ ")) == 2:
            row, column = f"{nouns[0]} {row}", f"{nouns[1]} {column}"
        return Text.assemble(
            look.name(row, room),
            (look.signs(" × "), look.style("muted")),
            look.name(column, room),
            (f"  {value}", "bold"),
            (place, look.style("muted")),
        )
