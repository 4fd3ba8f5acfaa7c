"""A one-line text input."""

from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from foldwise.datasets.location import may_show_password
from foldwise.text.safe import safe
from foldwise.widgets import keys


class TextField(Input):
    """An input whose cursor does not blink, so that an idle app sends nothing to the terminal."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.bound_to("submit", keys.ACCEPT)]

    def watch_value(self, value: str) -> None:
        self.password = may_show_password(value)

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(safe(value), safe(placeholder), compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        """Replace control characters, so that pasted text cannot send terminal escape codes."""
        return value if value.isprintable() else safe(value)
