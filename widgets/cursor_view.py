"""The base of the widgets with a cursor that moves over rows, by keyboard and by mouse."""

from __future__ import annotations

import re
from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.binding import BindingType
from textual.geometry import Size
from textual.message import Message

from foldwise.widgets import keys
from foldwise.widgets.line_view import LineView

_BAR = re.compile(r" ?[\u2580-\u259f│┊├─]| ?#{2}")


def highlighted(line: Text, start: int, width: int, style: str) -> Text:
    """Return `line` with `width` cells in `style`, up to any bar, which would be inverted."""
    line = line.copy()
    line.pad_right(max(start + width - line.cell_len, 0))
    first, last = index_at(line, start), index_at(line, start + width)
    if bar := _BAR.search(line.plain, first + 1, last):
        last = bar.start()
    return Text.assemble(line[:first], (line.plain[first:last], style), line[last:])


def index_at(line: Text, cells: int) -> int:
    """Return the index of the character that starts `cells` from the left."""
    cut = line.copy()
    cut.truncate(cells, overflow="crop")
    return len(cut)


@dataclass
class CursorMessage(Message):
    """The cursor's position, posted when it moves or when its row is chosen."""

    view: CursorView
    row: int
    column: int

    @property
    def control(self) -> CursorView:
        return self.view


class CursorView(LineView, inherit_bindings=False):
    """Scrolling rows with a cursor, between `lines_above` and `lines_below` fixed lines.

    A click moves the cursor, and a click on the cursor chooses, as Enter does.
    """

    BINDINGS: ClassVar[list[BindingType]] = [*keys.VERTICAL, keys.CHOOSE]

    Highlighted: ClassVar[type[CursorMessage]] = CursorMessage
    Selected: ClassVar[type[CursorMessage]] = CursorMessage
    """A widget defines its own two subclasses, since Textual names handlers after them."""

    row = 0
    column = 0
    row_count = 0
    lines_above = 0
    lines_below = 0

    def moved(self) -> None:
        self.post_message(self.Highlighted(self, self.row, self.column))

    def action_choose(self) -> None:
        if self.row_count:
            self.post_message(self.Selected(self, self.row, self.column))

    @property
    def page(self) -> int:
        """How many rows show at once."""
        return max(self.size.height - self.lines_above - self.lines_below, 1)

    def row_at(self, y: int) -> int | None:
        """Return the row displayed `y` lines from the widget's top, or None."""
        row = self.scroll_offset.y + y - self.lines_above
        return row if 0 <= y - self.lines_above < self.page and row < self.row_count else None

    def go_to_row(self, row: int) -> None:
        """Put the cursor on the nearest row to `row`, and bring it into view."""
        before, self.row = self.row, max(min(row, self.row_count - 1), 0)
        self._reveal_row()
        self.refresh()
        if self.row != before:
            self.moved()

    def under_cursor(self, line: Text, focused: bool) -> Text:
        """Return `line` highlighted in the cursor's colour, across the widget's width."""
        padded = line.plain + " " * (self.size.width - line.cell_len)
        return Text.assemble((padded, self.look.cursor(focused)))

    def rearrange(self, size: Size | None = None) -> None:
        self.row = max(min(self.row, self.row_count - 1), 0)
        super().rearrange(size)
        self._reveal_row()

    def action_up(self) -> None:
        self.go_to_row(self.row - 1)

    def action_down(self) -> None:
        self.go_to_row(self.row + 1)

    def action_page_up(self) -> None:
        self.go_to_row(self.row - self.page)

    def action_page_down(self) -> None:
        self.go_to_row(self.row + self.page)

    def action_first(self) -> None:
        self.go_to_row(0)

    def action_last(self) -> None:
        self.go_to_row(self.row_count - 1)

    def on_resize(self) -> None:
        self._reveal_row()  # The rows may have been fitted before the widget had this size.

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def on_click(self, event: events.Click) -> None:
        offset = event.get_content_offset(self)
        if offset is not None and (row := self.row_at(offset.y)) is not None:
            self.clicked(row, offset.x)

    def clicked(self, row: int, x: int) -> None:
        if row == self.row:
            self.action_choose()
        self.go_to_row(row)

    def _reveal_row(self) -> None:
        if self.is_attached and self.size.height:
            top = min(max(self.scroll_offset.y, self.row - self.page + 1), self.row)
            self.scroll_to(y=top, animate=False, force=True)


class CellView(CursorView, inherit_bindings=False):
    """A cursor that also moves over columns, which scroll a whole column at a time."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.VERTICAL, *keys.HORIZONTAL, keys.CHOOSE]

    column_count = 0
    first_column = 0

    def columns_from(self, first: int, step: int = 1) -> int:
        """Return how many whole columns fit, from `first` to the right or (step -1) the left."""
        raise NotImplementedError

    def column_at(self, x: int) -> int | None:
        """Return the column displayed `x` cells from the widget's left, or None."""
        raise NotImplementedError

    def go_to(self, row: int | None = None, column: int | None = None) -> None:
        """Put the cursor on the nearest cell, and bring it into view."""
        before = self.row, self.column
        self.column = self.column if column is None else column
        self._reveal_column()
        self.go_to_row(self.row if row is None else row)
        if self.row == before[0] and self.column != before[1]:
            self.moved()

    def rearrange(self, size: Size | None = None) -> None:
        super().rearrange(size)
        self._reveal_column()

    def action_choose(self) -> None:
        if self.column_count:
            super().action_choose()

    def action_left(self) -> None:
        self.go_to(column=self.column - 1)

    def action_right(self) -> None:
        self.go_to(column=self.column + 1)

    def action_page_left(self) -> None:
        self.go_to(column=self.column - self.columns_from(self.column, -1))

    def action_page_right(self) -> None:
        self.go_to(column=self.column + self.columns_from(self.column))

    def on_mouse_scroll_left(self) -> None:
        self.action_left()

    def on_mouse_scroll_right(self) -> None:
        self.action_right()

    def clicked(self, row: int, x: int) -> None:
        column = self.column_at(x)
        if (row, column) == (self.row, self.column):
            self.action_choose()
        self.go_to(row, column)

    def watch_scroll_y(self, old_value: float, new_value: float) -> None:
        super().watch_scroll_y(old_value, new_value)
        self._reveal_column()  # Other rows may need wider columns.

    def _reveal_column(self) -> None:
        last = max(self.column_count - 1, 0)
        self.column = max(min(self.column, last), 0)
        if self.column_count and self.is_attached and self.size.width:
            earliest = self.column + 1 - self.columns_from(self.column, -1)
            latest = min(self.column, last + 1 - self.columns_from(last, -1))
            self.first_column = max(min(self.first_column, latest), earliest)
