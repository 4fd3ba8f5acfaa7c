"""Every row of a list that a view shows the start of."""

from __future__ import annotations

from textual.app import ComposeResult

from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.rows import open_rows
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CLOSE, Dialog
from foldwise.text.numbers import count
from foldwise.views.blocks import Grid
from foldwise.views.links import Link, Rows, Target, WholeList
from foldwise.widgets import keys
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pick_list import PickList

_AROUND_THE_LIST = 6


class WholeListDialog(Dialog[Target]):
    """Opens the rows behind a row over itself, and closes with any other target."""

    def __init__(self, whole: WholeList, run: StoredRun | None) -> None:
        super().__init__(whole.title)
        self._whole, self._run = whole, run
        self._list, self._place = PickList(empty="Listing…"), StatusLine()
        self._link: Link | None = None

    def body(self) -> ComposeResult:
        yield from (self._list, self._place)

    def hints(self) -> LabelledKeys:
        return {"open": [keys.CHOOSE], **CLOSE} if self._whole.leads_on else CLOSE

    def on_mount(self) -> None:
        box = self.query_one("#dialog").styles
        box.width, box.max_width = "100%", 140
        work(self, self._whole.find, self._show, group="list")

    def on_resize(self) -> None:
        lines = self._list.row_count + bool(self._list.grid.header)
        self._list.styles.height = max(min(lines, self.size.height - _AROUND_THE_LIST), 2)

    def on_pick_list_highlighted(self) -> None:
        self._place.show(f"{self._list.row + 1:,} of {count(self._list.row_count)}", "muted")

    def on_pick_list_selected(self, chosen: PickList.Selected) -> None:
        target = self._link.opens(chosen.row) if self._link else None
        if isinstance(target, Rows):
            open_rows(self, target, self._run)
        elif target:
            self.answer(target)

    def _show(self, link: Link) -> None:
        assert isinstance(link.block, Grid)
        self._link = link
        self._list.show(link.block, 0)
        self.on_resize()
        self.on_pick_list_highlighted()
