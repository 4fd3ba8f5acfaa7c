"""The record of one row: every value, beside its column's name."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import Ints
from foldwise.runs.store.run import StoredRun
from foldwise.screens.dialogs.basic import CLOSE, Dialog
from foldwise.text.safe import literal
from foldwise.views.blocks import View
from foldwise.views.links import RowSet
from foldwise.views.record import record_grid
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.view_panel import ViewPanel


@dataclass(frozen=True, eq=False)
class ListedRows:
    """Rows that were opened from a view."""

    rows: RowSet
    table: Table
    """Just these rows, with their leading columns."""
    run: StoredRun | None = None
    """The run whose view they were opened from, if any."""
    source: str | None = None
    """The file that they are the predictions of, if any."""


class RecordDialog(Dialog[None]):
    """Shows row `order[at]` of the listed rows. Left and right go to its neighbours in `order`."""

    DEFAULT_CSS = """
    RecordDialog ViewPanel, RecordDialog ViewPanel:focus {
        height: auto;
        max-height: 76vh;
        border-left: none;
    }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        keys.LEFT,
        keys.RIGHT,
        *keys.bound_to("close", keys.ACCEPT, keys.QUIT),
    ]
    HINTS: ClassVar[LabelledKeys] = {"previous, next row": [keys.LEFT, keys.RIGHT], **CLOSE}

    def __init__(self, listed: ListedRows, order: Ints, at: int) -> None:
        self._listed, self._order, self.at = listed, order, at
        view = self._view()
        super().__init__(view.title)
        self._panel = ViewPanel(view)

    def body(self) -> ComposeResult:
        yield self._panel

    def hints(self) -> LabelledKeys:
        return self.HINTS if len(self._order) > 1 else CLOSE

    def action_left(self) -> None:
        self._go(self.at - 1)

    def action_right(self) -> None:
        self._go(self.at + 1)

    def _go(self, at: int) -> None:
        if 0 <= at < len(self._order):
            self.at = at
            self._panel.show(view := self._view())
            self.query_one("#dialog").border_title = literal(view.title)

    def _view(self) -> View:
        rows, row = self._listed.rows, int(self._order[self.at])
        grid = record_grid(self._listed.table, row, marked=len(rows.leading))
        return View(f"Row {rows.positions[row] - rows.start + 1:,}", (grid,))
