"""Message, confirmation and prompt dialogs. Open one with `app.push_screen(dialog, callback)`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any, ClassVar, Generic, TypeVar

from textual.app import App, ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical, VerticalScroll
from textual.screen import ModalScreen

from foldwise.errors import FoldwiseError
from foldwise.text.safe import literal
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import KeyBar, LabelledKeys, hints_for
from foldwise.widgets.text_field import TextField

T = TypeVar("T")

CANCEL: LabelledKeys = {"cancel": [keys.CLOSE]}
CLOSE: LabelledKeys = {"close": [keys.CLOSE]}


def if_answered(then: Callable[[T], object]) -> Callable[[T | None], None]:
    """Return a dialog callback that calls `then` with the result, unless it was cancelled."""

    def closed(answer: T | None) -> None:
        if answer is not None:
            then(answer)

    return closed


def if_confirmed(then: Callable[[], None]) -> Callable[[bool | None], None]:
    """Return a callback for `Confirm` that calls `then` on yes."""
    return lambda yes: then() if yes else None


@contextmanager
def errors_shown(app: App[Any]) -> Iterator[None]:
    """Show a `FoldwiseError` that the block raises in an error dialog."""
    try:
        yield
    except FoldwiseError as error:
        app.push_screen(ErrorDialog(error))


class Dialog(ModalScreen[T | None], Generic[T]):
    """A titled box with `body` in it and `HINTS` below. Esc closes it with None."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.CLOSE]
    HINTS: ClassVar[LabelledKeys] = CLOSE

    def __init__(self, title: str) -> None:
        super().__init__()
        self.heading = title

    def body(self) -> ComposeResult:
        yield from ()

    def compose(self) -> ComposeResult:
        with Vertical(id="dialog") as box:
            box.border_title = literal(self.heading)
            yield from self.body()
            yield KeyBar(hints_for(self.app, self.hints()), keep=1)

    def hints(self) -> LabelledKeys:
        return self.HINTS

    def action_close(self) -> None:
        self.answer(None)

    def answer(self, result: T | None) -> None:
        """Close with `result`. A repeated key or click after closing is ignored."""
        if self.is_active:
            self.dismiss(result)


class _ScrollingText(VerticalScroll, inherit_bindings=False):
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("scroll_up", keys.UP),
        *keys.bound_to("scroll_down", keys.DOWN),
        *keys.bound_to("scroll_home", keys.FIRST),
        *keys.bound_to("scroll_end", keys.LAST),
        keys.PAGE_UP,
        keys.PAGE_DOWN,
    ]


class MessageDialog(Dialog[None]):
    """Shows a message."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.bound_to("close", keys.ACCEPT, keys.QUIT)]

    def __init__(self, title: str, text: str) -> None:
        super().__init__(title)
        self.text = text

    def body(self) -> ComposeResult:
        yield _ScrollingText(Caption(self.text))


class ErrorDialog(MessageDialog):
    """Shows an error's title and message."""

    def __init__(self, error: FoldwiseError) -> None:
        super().__init__(error.title, str(error))


class Confirm(Dialog[bool]):
    """A yes/no question that closes with True on yes. Enter means yes unless `destructive`."""

    BINDINGS: ClassVar[list[BindingType]] = [
        keys.YES,
        keys.ACCEPT,
        *keys.bound_to("close", keys.NO),
    ]
    HINTS: ClassVar[LabelledKeys] = {"yes": [keys.YES], "no": [keys.NO]}

    def __init__(self, title: str, text: str, *, destructive: bool = False) -> None:
        super().__init__(title)
        self.text, self.destructive = text, destructive

    def body(self) -> ComposeResult:
        yield _ScrollingText(Caption(self.text))

    def action_yes(self) -> None:
        self.answer(True)

    def action_accept(self) -> None:
        if not self.destructive:
            self.answer(True)


class Prompt(Dialog[str]):
    """Asks for a line of text. If `check` rejects it, the dialog shows why and stays open."""

    HINTS: ClassVar[LabelledKeys] = {"accept": [keys.ACCEPT], **CANCEL}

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
