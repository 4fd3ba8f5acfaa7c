"""Choosing a file: a path field over a list of recent files, samples and a folder's contents."""

from __future__ import annotations

import time
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.message import Message

from foldwise.datasets.location import without_password
from foldwise.screens.background import import_pandas, work
from foldwise.screens.session.paths import Suggestion, completion, suggestions
from foldwise.screens.session.session import Session
from foldwise.views.blocks import Grid
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.text_field import TextField

if TYPE_CHECKING:
    from foldwise.screens.actions.file_preview import Preview, PreviewPanes


_REST_SECONDS = 0.08
"""Longer than between the repeats of a held key, which so reads no file that it passes."""
_FIELD = 2
_LEAST_PREVIEW = 9
_TALL, _WIDE = 26, 150
_LISTED = 22


class _Files(PickList):
    can_open = True


class Opener(Vertical):
    """A path field above its suggestions. Enter opens a folder or chooses a file.

    Room that the list leaves shows the file under the cursor. Unless `typed`, there is no field.
    """

    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING, keys.COMPLETE]
    HINTS: ClassVar[LabelledKeys] = {
        "move": [keys.LIST_UP, keys.LIST_DOWN],
        "complete": [keys.COMPLETE],
        "open": [keys.ACCEPT],
    }

    @dataclass
    class Chosen(Message):
        file: str

    def __init__(self, session: Session, *, typed: bool = True) -> None:
        super().__init__()
        self._session = session
        self._suggestions: list[Suggestion] = []
        self.field = TextField(placeholder="type a path, or choose below")
        self.field.select_on_focus = False
        self.list = _Files(empty="No such file here. Backspace goes back.")
        self.list.steered = typed
        self.field.display = self.field.can_focus = typed
        self._panes: PreviewPanes | None = None
        self._previewed: Suggestion | None = None

    def compose(self) -> ComposeResult:
        yield self.field
        yield self.list

    def suggest(self) -> None:
        typed = self.field.value
        self._suggestions = suggestions(typed, self._session.loading.recent)
        rows = [(each.label, each.kind, each.detail) for each in self._suggestions]
        exact = (at for at, each in enumerate(self._suggestions) if each.text.rstrip("/") == typed)
        self.list.show(Grid((), rows, text_columns=(0, 1, 2)), next(exact, 0) if typed else 0)
        self._preview()

    def type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def on_resize(self) -> None:
        self._preview()

    def on_pick_list_highlighted(self) -> None:
        self._preview()

    def on_input_changed(self) -> None:
        self.suggest()

    def on_input_submitted(self) -> None:
        if self.list.index is not None:
            self.list.action_choose()
        elif self.field.value.strip():
            # A path that was dragged into the terminal comes in quotes.
            self.post_message(self.Chosen(self.field.value.strip().strip("'\"")))
            self.type(without_password(self.field.value))

    def on_pick_list_selected(self, selected: PickList.Selected) -> None:
        selected.stop()
        each = self._suggestions[selected.row]
        if each.kind == "folder":
            self.type(each.text)
        else:
            self.post_message(self.Chosen(each.text))

    def action_complete(self) -> None:
        typed, index = self.field.value, self.list.index
        longer = completion(typed)
        if self.field.has_focus and index is not None:
            self.type(longer if longer != typed and not index else self._suggestions[index].text)
        self.field.focus()

    async def action_steer(self, move: str) -> None:
        await self.list.run_action(move)

    @property
    def _spare(self) -> int:
        """The lines that the preview gets. They are fixed, so that typing moves no pane."""
        room = self.size.height - _FIELD * self.field.display
        if room >= _TALL:
            return room - min(room // 2, _LISTED)
        return _LEAST_PREVIEW * (len(self._suggestions) + _LEAST_PREVIEW <= room)

    def _preview(self) -> None:
        index = self.list.index
        chosen = self._suggestions[index] if index is not None and self._spare else None

        def read() -> Preview | None:
            time.sleep(_REST_SECONDS)
            if chosen is None or chosen != self._previewed:
                return None
            import_pandas()
            from foldwise.screens.actions.file_preview import preview_of

            return preview_of(chosen)

        if chosen != self._previewed:
            self._previewed = chosen
            work(self, read, self._show_preview, group="preview", tables=False)
        self._place_preview()

    def _show_preview(self, preview: Preview | None) -> None:
        if preview is None:
            return
        if self._panes is None:
            from foldwise.screens.actions.file_preview import PreviewPanes

            self._panes = PreviewPanes()
            self.mount(self._panes.rows, self._panes.columns)
        self._panes.show(preview)
        self._place_preview()

    def _place_preview(self) -> None:
        if panes := self._panes:
            panes.rows.display = self._previewed is not None
            panes.columns.display = panes.rows.display and self.size.width >= _WIDE
            panes.rows.styles.height = self._spare
            panes.columns.styles.height = self.size.height - self._spare
