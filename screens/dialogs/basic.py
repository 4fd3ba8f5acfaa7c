"""Dialogs that ask or tell. Open one with `app.push_screen(dialog, callback)`."""

from collections.abc import Callable
from typing import ClassVar, Generic, TypeVar

from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen

from foldwise.errors import FoldwiseError
from foldwise.text.safe import literal
from foldwise.widgets import keys
from foldwise.widgets.bars import KeyBar, Labelled, hints_for
from foldwise.widgets.caption import Caption
from foldwise.widgets.text_field import TextField

T = TypeVar("T")

CANCEL: Labelled = {"cancel": [keys.CLOSE]}
CLOSE: Labelled = {"close": [keys.CLOSE]}


def if_answered(then: Callable[[T], object]) -> Callable[[T | None], None]:
    """Return a dialog's callback that passes on an answer, and does nothing after Esc."""

    def closed(answer: T | None) -> None:
        if answer is not None:
            then(answer)

    return closed


class Dialog(ModalScreen[T | None], Generic[T]):
    """A titled box with `body` in it and `HINTS` below. Esc closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.CLOSE]
    HINTS: ClassVar[Labelled] = CLOSE

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = literal(self.heading)
            yield from self.body()
            yield KeyBar(hints_for(self.app, self.HINTS), keep=1)

    def action_close(self) -> None:
        self.answer(None)

    def answer(self, result: T | None) -> None:
        """Close with `result`, unless a second key or click comes too late."""
        if self.is_active:
            self.dismiss(result)


class _Words(VerticalScroll, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.running("scroll_up", keys.UP),
        *keys.running("scroll_down", keys.DOWN),
        *keys.running("scroll_home", keys.FIRST),
        *keys.running("scroll_end", keys.LAST),
        keys.PAGE_UP,
        keys.PAGE_DOWN,
    ]


class MessageDialog(Dialog[None]):
    """Words to read."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.running("close", keys.ACCEPT, keys.QUIT)]

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title)
        self.text = text

    def body(self) -> ComposeResult:
        yield _Words(Caption(self.text))


class ErrorDialog(MessageDialog):
    """What went wrong, and the way out."""

    def __init__(self, error: FoldwiseError) -> None:
        super().__init__(error.title, str(error))


class Confirm(Dialog[bool]):
    """A question. It closes with True on a yes; Enter is one only if nothing can be lost."""

    BINDINGS: ClassVar[list[BindingType]] = [
        keys.YES,
        keys.ACCEPT,
        *keys.running("close", keys.NO),
    ]
    HINTS: ClassVar[Labelled] = {"yes": [keys.YES], "no": [keys.NO]}

    def __init__(self, title: str, text: str, *, destructive: bool = False) -> None:
        super().__init__(title)
        self.text, self.destructive = text, destructive

    def body(self) -> ComposeResult:
        yield _Words(Caption(self.text))

    def action_yes(self) -> None:
        self.answer(True)

    def action_accept(self) -> None:
        if not self.destructive:
            self.answer(True)


class Prompt(Dialog[str]):
    """A line of text. While `check` raises an expected error, that shows and Enter waits."""

    HINTS: ClassVar[Labelled] = {"accept": [keys.ACCEPT], **CANCEL}

    def __init__(
        self,
        title: str,
        value: str = "",
        help: str = "",
        *,
        check: Callable[[str], object] | None = None,
    ) -> None:
        super().__init__(title)
        self._field = TextField(value)
        self._help, self._check = help, check

    def body(self) -> ComposeResult:
        yield self._field
        yield Caption(self._help, "muted")

    def on_input_changed(self) -> None:
        self.query_one(Caption).show(self._help, "muted")

    def on_input_submitted(self) -> None:
        try:
            if self._check:
                self._check(self._field.value)
        except FoldwiseError as error:
            self.query_one(Caption).show(str(error), "danger")
        else:
            self.answer(self._field.value)
