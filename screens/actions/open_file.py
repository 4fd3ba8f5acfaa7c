"""The dialog in which a file is chosen."""

from __future__ import annotations

from typing import ClassVar

from textual.app import ComposeResult

from foldwise.screens.actions.opener import Opener
from foldwise.screens.dialogs.basic import CANCEL, Dialog
from foldwise.screens.session.session import Session
from foldwise.widgets.frame.bars import LabelledKeys

_WIDE_SCREEN = 110


class OpenDialog(Dialog[str]):
    """Closes with the path or sample that was chosen."""

    HINTS: ClassVar[LabelledKeys] = {**Opener.HINTS, **CANCEL}
    DEFAULT_CSS = "OpenDialog { Opener { height: 70vh; } .wide Opener { height: 80vh; } }"

    def __init__(self, session: Session, title: str = "Open a table") -> None:
        super().__init__(title)
        self._session = session

    def body(self) -> ComposeResult:
        opener = Opener(self._session)
        opener.suggest()
        yield opener

    def on_resize(self) -> None:
        self.query_one("#dialog").set_class(self.size.width >= _WIDE_SCREEN, "wide")

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self.answer(chosen.file)
