"""A list of views down the side of a larger window, in place of tabs."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len
from rich.text import Text

from foldwise.widgets.cursor_view import CursorMessage, CursorView


class SideList(CursorView):
    """Entries under the headings of their groups. The cursor is on the active entry.

    An entry is a (group, label) pair. One with no group, or alone in its group, has no heading.
    A first entry that is named like its group is the heading. In the messages,
    `row` is the entry's index.
    """

    class Highlighted(CursorMessage):
        """Another entry has become the active one."""

    class Selected(CursorMessage):
        """Enter was pressed on the active entry."""

    def __init__(self, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._entries: Sequence[tuple[str, str]] = ()
        self._lines: list[tuple[str, int | None]] = []
        """Each line's text, with its entry's index unless it is a heading."""

    @property
    def active(self) -> int:
        return (self._lines[self.row][1] or 0) if self._lines else 0

    @property
    def wanted_width(self) -> int:
        """The width at which no label is cut, with the cursor's mark and a scrollbar."""
        return max((cell_len(text) for text, _ in self._lines), default=0) + 2

    def show(self, entries: Sequence[tuple[str, str]], active: int) -> None:
        """Show these entries, with the cursor on `active`. Posts no message."""
        if (entries, active) == (self._entries, self.active):
            return
        self._entries, self._lines = entries, []
        for group, members in groupby(range(len(entries)), lambda at: entries[at][0]):
            own = list(members)
            indent = "  " if group and len(own) > 1 else ""
            if entries[own[0]][1] == group:
                self._lines.append((group, own.pop(0)))
            elif indent:
                self._lines.append((group, None))
            self._lines += [(indent + entries[at][1], at) for at in own]
        self.row_count = len(self._lines)
        self.row = next((y for y, (_, at) in enumerate(self._lines) if at == active), 0)
        self.rearrange()

    def moved(self) -> None:
        self.post_message(self.Highlighted(self, self.active, 0))

    def action_choose(self) -> None:
        self.post_message(self.Selected(self, self.active, 0))

    def go_to_row(self, row: int) -> None:
        """Put the cursor on the entry nearest to a line, passing over a heading."""
        row = max(min(row, self.row_count - 1), 0)
        if self._lines and self._lines[row][1] is None:
            self.scroll_to(y=min(self.scroll_offset.y, row), animate=False)
            row += -1 if 0 < row == self.row - 1 else 1
        super().go_to_row(row)

    def fit(self, width: int, height: int | None) -> int:
        return self.row_count

    def line(self, y: int) -> Text:
        if (row := self.row_at(y)) is None:
            return Text()
        look, (text, entry) = self.look, self._lines[row]
        if row != self.row:
            return look.text(f" {text}", "muted" if entry is None else None, self.size.width)
        line = Text.assemble((look.signs("▸") + look.words(text, self.size.width - 1), look.strong))
        return self.under_cursor(line, True) if self.has_focus else line
