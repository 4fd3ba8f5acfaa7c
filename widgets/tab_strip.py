"""One line of tabs, which scrolls to keep the active one in view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from rich.cells import cell_len
from rich.text import Text
from textual import events
from textual.message import Message

from foldwise.widgets.line_view import LineView


class TabStrip(LineView, can_focus=False):
    """Tabs with the active one in brackets. The screen's keys call `step`; a click picks a tab."""

    DEFAULT_CSS = "TabStrip { height: 1; }"

    @dataclass
    class Changed(Message):
        """Another tab has become the active one."""

        tabs: TabStrip
        index: int

        @property
        def control(self) -> TabStrip:
            return self.tabs

    def __init__(
        self, labels: Sequence[str] = (), *, id: str | None = None, classes: str = ""
    ) -> None:
        super().__init__(id=id, classes=classes)
        self._active = 0
        self._first = 0
        self._line = Text()
        self._ends: list[tuple[int, int]] = []
        self.show(labels)

    def show(self, labels: Sequence[str], active: int | None = None) -> None:
        """Show these tabs, with `active` or the same position active. Posts no message."""
        self.labels = tuple(labels)
        self._active = max(min(self._active if active is None else active, len(labels) - 1), 0)
        self.rearrange()

    @property
    def active(self) -> int:
        return self._active

    @active.setter
    def active(self, index: int) -> None:
        if index != self._active and 0 <= index < len(self.labels):
            self.show(self.labels, index)
            self.post_message(self.Changed(self, index))

    def step(self, by: int) -> None:
        """Move `by` tabs to the right, wrapping around at the ends."""
        if self.labels:
            self.active = (self._active + by) % len(self.labels)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            self.active = next((tab for end, tab in self._ends if offset.x < end), self._active)

    def fit(self, width: int, height: int | None) -> int:
        look = self.look
        names = [look.words(label, max(width - 10, 1)) for label in self.labels]
        shown = self._in_view([cell_len(name) + 2 for name in names], width)
        self._line, self._ends = Text(), []

        def add(text: str, style: str, tab: int) -> None:
            self._line.append(text, style)
            self._ends.append((self._line.cell_len, tab))

        if shown.start:
            add(look.signs(f"‹{shown.start} "), look.style("accent"), shown.start - 1)
        for tab in shown:
            if tab == self._active:
                add(f"[{names[tab]}]", look.strong, tab)
            else:
                add(f" {names[tab]} ", look.style("muted"), tab)
        if more := len(names) - shown.stop:
            add(look.signs(f" {more}›"), look.style("accent"), shown.stop)
        return 1

    def line(self, y: int) -> Text:
        return Text() if y else self._line

    def _in_view(self, widths: Sequence[int], width: int) -> range:
        """Return the tabs that fit, scrolling just enough to show the active one's neighbours."""
        count = len(widths)

        def fits(start: int, stop: int) -> bool:
            arrows = sum(len(str(hidden)) + 2 for hidden in (start, count - stop) if hidden)
            return sum(widths[start:stop]) + arrows <= width

        start = min(self._first, max(self._active - 1, 0))
        while start < self._active and not fits(start, min(self._active + 2, count)):
            start += 1
        while start and fits(start - 1, count):
            start -= 1
        stops = (stop for stop in range(count, self._active, -1) if fits(start, stop))
        self._first = start
        return range(start, next(stops, min(self._active + 1, count)))
