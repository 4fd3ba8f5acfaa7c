"""Choosing a file: a path field over a list of recent files, samples and a folder's contents."""

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.message import Message

from foldwise.datasets.location import without_password
from foldwise.screens.dialogs.basic import CANCEL, Dialog
from foldwise.screens.session.paths import Suggestion, completion, suggestions
from foldwise.screens.session.session import Session
from foldwise.views.blocks import Grid
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.text_field import TextField


class Opener(Vertical):
    """A path field above its suggestions. Enter opens a folder or chooses a file."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING, keys.COMPLETE]
    HINTS: ClassVar[LabelledKeys] = {
        "move": [keys.LIST_UP, keys.LIST_DOWN],
        "complete": [keys.COMPLETE],
        "open": [keys.ACCEPT],
    }

    @dataclass
    class Chosen(Message):
        file: str

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self._suggestions: list[Suggestion] = []
        self.field = TextField(placeholder="type a path, or choose below")
        self.field.select_on_focus = False
        self.list = PickList(empty="No such file here. Backspace goes back.")
        self.list.steered = True

    def compose(self) -> ComposeResult:
        yield self.field
        yield self.list

    def suggest(self) -> None:
        typed = self.field.value
        self._suggestions = suggestions(typed, self._session.loading.recent)
        rows = [(each.label, each.kind, each.detail) for each in self._suggestions]
        exact = (at for at, each in enumerate(self._suggestions) if each.text.rstrip("/") == typed)
        self.list.show(Grid((), rows, text_columns=(0, 1, 2)), next(exact, 0) if typed else 0)

    def type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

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


class OpenDialog(Dialog[str]):
    """Closes with the path or sample that was chosen."""

    HINTS: ClassVar[LabelledKeys] = {**Opener.HINTS, **CANCEL}
    DEFAULT_CSS = "OpenDialog Opener { height: 70vh; }"

    def __init__(self, session: Session, title: str = "Open a table") -> None:
        super().__init__(title)
        self._session = session

    def body(self) -> ComposeResult:
        opener = Opener(self._session)
        opener.suggest()
        yield opener

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self.answer(chosen.file)
