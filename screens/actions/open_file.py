"""Choosing a file: a path field over a list of recent files, samples and a folder's contents."""

from dataclasses import dataclass
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.message import Message

from foldwise.screens.dialogs.basic import CANCEL, Dialog
from foldwise.screens.session.places import Place, completion, places
from foldwise.screens.session.state import Session
from foldwise.views.blocks import Grid
from foldwise.widgets import keys
from foldwise.widgets.bars import Labelled
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.text_field import TextField


class Opener(Vertical):
    """Enter goes into a folder, or chooses a file."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING, keys.COMPLETE]
    HINTS: ClassVar[Labelled] = {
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
        self._places: list[Place] = []
        self.field = TextField(placeholder="type a path, or choose below")
        self.field.select_on_focus = False
        self.list = PickList(empty="No such file here. Backspace goes back.")
        self.list.steered = True

    def compose(self) -> ComposeResult:
        yield self.field
        yield self.list

    def list_places(self) -> None:
        typed = self.field.value
        self._places = places(typed, self._session.loading.recent)
        rows = [(place.label, place.kind, place.detail) for place in self._places]
        exact = (at for at, place in enumerate(self._places) if place.text.rstrip("/") == typed)
        self.list.show(Grid((), rows, text_columns=(0, 1, 2)), next(exact, 0) if typed else 0)

    def type(self, text: str) -> None:
        self.field.value = text
        self.field.cursor_position = len(text)

    def on_input_changed(self) -> None:
        self.list_places()

    def on_input_submitted(self) -> None:
        if self.list.index is not None:
            self.list.action_choose()
        elif self.field.value.strip():
            # A path that was dragged into the terminal comes in quotes.
            self.post_message(self.Chosen(self.field.value.strip().strip("'\"")))

    def on_pick_list_selected(self, selected: PickList.Selected) -> None:
        selected.stop()
        place = self._places[selected.index]
        if place.kind == "folder":
            self.type(place.text)
        else:
            self.post_message(self.Chosen(place.text))

    def action_complete(self) -> None:
        typed, index = self.field.value, self.list.index
        longer = completion(typed)
        if self.field.has_focus and index is not None:
            self.type(longer if longer != typed and not index else self._places[index].text)
        self.field.focus()

    async def action_steer(self, move: str) -> None:
        await self.list.run_action(move)


class OpenDialog(Dialog[str]):
    """Closes with the path or sample that was chosen."""

    HINTS: ClassVar[Labelled] = {**Opener.HINTS, **CANCEL}
    DEFAULT_CSS = "OpenDialog Opener { height: 70vh; }"

    def __init__(self, session: Session, title: str = "Open a table") -> None:
        super().__init__(title)
        self._session = session

    def body(self) -> ComposeResult:
        opener = Opener(self._session)
        opener.list_places()
        yield opener

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self.answer(chosen.file)
