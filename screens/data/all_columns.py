"""The pane of all the columns, in the width that a narrow table leaves in a wide window."""

from __future__ import annotations

from functools import partial
from typing import Any

from foldwise.datasets.table import Table
from foldwise.screens.background import work
from foldwise.views.blocks import View
from foldwise.widgets.pane import Pane
from foldwise.widgets.view_panel import ViewPanel

_LEAST_WIDTH = 44
_OPTIONS_WIDTH = 104
_MOST_COLUMNS = 12
_MEASURED_ROWS = 100
_CELL = range(10, 41)
"""The widths of a column of the table."""
_AROUND_CELLS = 22
"""The frame, the row numbers and a target's longer heading."""


class ColumnsPane(Pane):
    """Hidden unless the table's cells leave enough of the width that they share with it."""

    def __init__(self) -> None:
        self._panel = ViewPanel()
        super().__init__(self._panel)
        self._panel.can_focus, self._panel.fills, self.display = False, True, False
        self._described: tuple[Table, Any] | None = None
        self._room = self._taken = self._least_taken = 0

    def show(self, table: Table, problem: Any, room: int, *, beside: bool) -> None:
        """Describe the table or its problem, in what the table leaves of the width `room`.

        Unless the table is all that it is `beside`, a list of options needs its width too.
        """
        self._least_taken = 0 if beside else _OPTIONS_WIDTH
        self._room = room if len(table.columns) <= _MOST_COLUMNS else 0
        if self._room and self._described != (table, problem):
            if self._described and self._described[0].name != table.name:
                self._taken = 0  # Another table's columns must not show meanwhile.
            self._described = table, problem
            work(self, partial(_describe, table, problem), self._show, group="columns")
        self._place()

    def hide(self) -> None:
        self._room = 0
        self._place()

    def _show(self, found: tuple[View, int]) -> None:
        view, self._taken = found
        self.set_title(view.title)
        self._panel.show(view)
        self._place()

    def _place(self) -> None:
        spare = self._room - max(self._taken, self._least_taken)
        self.display = bool(self._taken) and spare >= _LEAST_WIDTH
        if self.display:
            self.styles.width = spare


def _describe(table: Table, problem: Any) -> tuple[View, int]:
    """Return the view, and about how wide the table's cells are."""
    from foldwise.views.explore.setup import columns_view, table_view

    view = columns_view(problem) if problem else table_view(table)
    view.filler()  # It is cached, so drawing computes nothing.
    head = table.frame.head(_MEASURED_ROWS)
    widest = (max(len(name), *(len(str(cell)) for cell in head[name])) for name in table.columns)
    return view, _AROUND_CELLS + sum(min(max(own, _CELL[0]), _CELL[-1]) + 2 for own in widest)
