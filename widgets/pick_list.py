"""A table's rows as a list to choose from."""

from __future__ import annotations

from dataclasses import replace

from rich.text import Text
from textual.geometry import Size

from foldwise.charts.text_layout import heading
from foldwise.views.blocks import Grid, View
from foldwise.views.grid import GridLayout
from foldwise.widgets.cursor_view import CursorMessage, CursorView, highlighted


class PickList(CursorView):
    """Shows a `Grid`, one line per row. Columns that do not fit are dropped from the right."""

    steered = False
    """Whether a text field moves the cursor, which then shows as if it had focus."""

    class Highlighted(CursorMessage):
        """The cursor has moved to a row."""

    class Selected(CursorMessage):
        """A row was chosen."""

    def __init__(
        self,
        grid: Grid | None = None,
        *,
        empty: str = "",
        id: str | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self._fitted: GridLayout | None = None
        self._above: list[Text] = []
        self._lines: dict[int, Text] = {}
        self.show(grid or Grid((), ()))

    def show(self, grid: Grid, index: int | None = None, size: Size | None = None) -> None:
        """Show `grid`, with the cursor on `index` or where it was. Posts no message."""
        self.grid = replace(grid, wrap=False)
        self.row_count = len(grid.rows)
        self.row = self.row if index is None else index
        self.rearrange(size)

    @property
    def index(self) -> int | None:
        """The row under the cursor, or None if there are no rows."""
        return self.row if self.row_count else None

    @index.setter
    def index(self, index: int) -> None:
        self.go_to_row(index)

    def plain_text(self) -> str:
        """Return every row and column, for copying."""
        from foldwise.views.text import plain  # It imports every chart, which slows start-up.

        return plain(View("", (self.grid,)), width=1000)

    def fit(self, width: int, height: int | None) -> int:
        self._fitted, self._lines = GridLayout(self.grid, width, self.look), {}
        self._above = heading(self.grid.title, width, self.look)
        self._above += self._fitted.header(self._fitted.pages[0])
        self.lines_above = len(self._above)
        return self.row_count and self.lines_above + self.row_count

    def line(self, y: int) -> Text:
        if y < len(self._above):
            return self._above[y]
        if self._fitted is None or (row := self.row_at(y)) is None:
            return Text()
        if row not in self._lines:
            if len(self._lines) > 2 * self.page:
                self._lines.clear()
            (self._lines[row],) = self._fitted.row(row, self._fitted.pages[0])
        line = self._lines[row].copy()
        if row != self.row:
            return line
        focused = self.has_focus or self.steered
        if self.grid.charts:
            return highlighted(line, 0, self.size.width, self.look.cursor(focused))
        return self.under_cursor(line, focused)
