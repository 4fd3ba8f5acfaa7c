"""A table of any size. Only the visible cells are fetched."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from rich.text import Text

from foldwise.charts.text_layout import flush_left, flush_right, widest
from foldwise.text.safe import safe
from foldwise.views.grid import on_the_point
from foldwise.widgets.cursor_view import CellView, CursorMessage

Fetch: TypeAlias = Callable[[range, range], Sequence[Sequence[str | None]]]
"""Returns the cells of the given rows and columns, row by row. None is a missing value."""

_WIDEST_TEXT = 28
_WIDEST_NAME = 20
_GAP = 2
_MISSING = "·"
_FORMULA = re.compile(r' *(?:[=@"]|[+-](?![\d.,]*(?:e[+-]?\d+)?$))')


@dataclass(frozen=True)
class TableColumn:
    name: str
    kind: str = ""
    """Written under the name."""
    numeric: bool = False
    """Numbers align right, and are never shortened."""


class TableView(CellView):
    """A table with a cell cursor. Columns widen as longer cells appear, but never shrink."""

    class Highlighted(CursorMessage):
        """The cursor has moved to a cell."""

    class Selected(CursorMessage):
        """A cell was chosen."""

    lines_above = 2
    pinned: int | None = None
    """The column that stays in view at the left, once the table has scrolled past it."""

    def __init__(self, *, empty: str = "", id: str | None = None, classes: str = "") -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self.columns: Sequence[TableColumn] = ()
        self._width = 0
        self._widths: dict[int, int] = {}
        self._longest: dict[int, int] = {}
        self._window = range(0)
        self._fetched: dict[int, list[str | None]] = {}
        self._laid_out: tuple[range, int] | None = None
        self._layout: tuple[int, list[tuple[int, int]]] = (0, [])
        self._in_view: dict[int, list[str | None]] = {}
        self.show((), 0, lambda rows, columns: ())

    def show(
        self,
        columns: Sequence[TableColumn],
        row_count: int,
        fetch: Fetch,
        row_numbers: Sequence[int] | None = None,
    ) -> None:
        """Show a table, with the cursor where it was. Posts no message.

        `row_numbers` says where each row of a sorted or filtered table came from, counting from 0.
        """
        if [own.name for own in columns] != [own.name for own in self.columns]:
            self._widths.clear()
            self._longest.clear()
        self.columns, self._fetch, self._laid_out = columns, fetch, None
        self.row_count, self.column_count = row_count, len(columns)
        self._row_numbers = range(row_count) if row_numbers is None else row_numbers
        self.rearrange()

    def plain_text(self) -> str:
        """Return the rows in view with all their columns, separated by tabs, for copying."""
        rows = [
            [own.name for own in self.columns],
            *self._fetch(self.rows_in_view, self._all_columns),
        ]
        return "\n".join("\t".join(_as_field(cell or "") for cell in row) for row in rows)

    def fit(self, width: int, height: int | None) -> int:
        self._width, self._laid_out = width, None
        self._fetched.clear()
        return self.row_count and self.column_count and self.lines_above + self.row_count

    def line(self, y: int) -> Text:
        look, row = self.look, self.row_at(y)
        if row is None and y >= self.lines_above:
            return Text()
        if self._laid_out != (view := (self.rows_in_view, self.first_column)):
            self._laid_out, self._layout = view, (self._margin, self._shown())
            self._in_view = {column: self._cells(column) for column, _ in self._layout[1]}
        margin_width, shown = self._layout
        if row is None:
            hidden = self.first_column > self._pins(self.first_column) and not y
            margin = look.signs("‹") if hidden else ""
        else:
            margin = f"{self._row_numbers[row] + 1:,}"
        line = Text(style=look.cursor(False) if row == self.row and look.colours == "full" else "")
        line.append(flush_right(margin, margin_width - 1) + " ", look.style("muted"))
        for column, width in shown:
            if row is None:
                text, style = self._heading(column, y)
            else:
                text, style = self._cell(row, y - self.lines_above, column)
            flush = flush_right if self.columns[column].numeric else flush_left
            line.append(f" {flush(look.words(text, width), width)}", style)
            if column < self.first_column:
                line.append(look.signs("│"), look.style("faint"))
            else:
                line.append(" ", style)
        line.pad_right(self._width - line.cell_len)
        if not y and shown[-1][0] < self.column_count - 1:
            line.truncate(self._width - 1)
            line.append(look.signs("›"), look.style("accent"))
        return Text.assemble(line)

    def columns_from(self, first: int, step: int = 1) -> int:
        room, count = self._width - self._margin, 0
        for column in self._all_columns[first::step]:
            room -= self._column_width(column) + _GAP
            if room < self._pinned_width(min(first, column)):
                break
            count += 1
        return max(count, 1)

    def column_at(self, x: int) -> int | None:
        edge = self._margin
        for column, width in self._shown():
            if edge <= x < edge + width + _GAP:
                return column
            edge += width + _GAP
        return None

    @property
    def _all_columns(self) -> range:
        return range(self.column_count)

    @property
    def rows_in_view(self) -> range:
        return range(self.row_count)[self.scroll_offset.y :][: self.page]

    @property
    def _margin(self) -> int:
        largest = max([self.row_count, *(self._row_numbers[row] + 1 for row in self.rows_in_view)])
        return len(f"{largest:,}") + 1

    def _shown(self) -> list[tuple[int, int]]:
        """Return the columns in view with their widths. The last may be text that is cut short."""
        whole = self._all_columns[self.first_column :][: self.columns_from(self.first_column)]
        pinned = self._pinned_width(self.first_column)
        room = self._width - self._margin - _GAP - pinned
        shown = [(column, min(self._column_width(column), max(room, 1))) for column in whole]
        room -= sum(width + _GAP for _, width in shown)
        if whole.stop < self.column_count and room >= 4 and not self.columns[whole.stop].numeric:
            shown.append((whole.stop, room))
        elif room > 0:
            # Long text may use the room that is left, in the last columns first.
            for at, (column, width) in reversed(list(enumerate(shown))):
                more = max(min(self._longest[column] - width, room), 0)
                shown[at], room = (column, width + more), room - more
        return (
            [(self.pinned, pinned - _GAP), *shown] if pinned and self.pinned is not None else shown
        )

    def _pins(self, first: int) -> bool:
        return self.pinned is not None and self.pinned < first

    def _pinned_width(self, first: int) -> int:
        """Return the cells that the pinned column takes when the others start at `first`."""
        if self.pinned is None or not self._pins(first):
            return 0
        width = self._column_width(self.pinned)
        return _GAP + (width if self.columns[self.pinned].numeric else min(width, self._width // 4))

    def _heading(self, column: int, y: int) -> tuple[str, str]:
        if y:
            return self.columns[column].kind, self.look.style("muted")
        accent = self.look.style("accent") if column == self.column else ""
        name = self.look.name(self.columns[column].name, self._column_width(column))
        return name, f"bold {accent}".strip()

    def _cell(self, row: int, line: int, column: int) -> tuple[str, str]:
        cell = self._in_view[column][line]
        style = self.look.style("faint") if cell is None else ""
        if (row, column) == (self.row, self.column):
            style = self.look.cursor(self.has_focus)
        return _MISSING if cell is None else cell, style

    def _column_width(self, column: int) -> int:
        self._cells(column)
        return self._widths[column]

    def _cells(self, column: int) -> list[str | None]:
        """Return a column's cells in the rows in view, and widen it to hold them."""
        if self._window != self.rows_in_view:
            self._window = self.rows_in_view
            self._fetched.clear()
        if column not in self._fetched:
            rows = self._fetch(self._window, range(column, column + 1)) if self._window else ()
            # Long text is cut first, so that a huge cell costs no more than a short one.
            cells = [row[0] and self.look.words(row[0][: 8 * _WIDEST_TEXT]) for row in rows]
            if (own := self.columns[column]).numeric:
                lined_up = on_the_point([cell or "" for cell in cells])
                cells = [cell and padded for cell, padded in zip(cells, lined_up, strict=True)]
            longest = widest([cell or "" for cell in cells])
            self._fetched[column] = cells
            self._longest[column] = max(self._longest.get(column, 0), longest)
            self._widths[column] = max(
                self._widths.get(column, 1),
                longest if own.numeric else min(longest, _WIDEST_TEXT),
                min(widest([self.look.words(own.name), self.look.words(own.kind)]), _WIDEST_NAME),
            )
        return self._fetched[column]


def _as_field(cell: str) -> str:
    """Return a cell that a spreadsheet pastes as one field, and never as a formula."""
    text = safe(cell)
    return f"'{text}" if _FORMULA.match(text) else text
