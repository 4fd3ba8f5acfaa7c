"""A line of text to type in."""

from typing import ClassVar

from textual.binding import BindingType
from textual.widgets import Input

from foldwise.text.safe import safe
from foldwise.widgets import keys


class TextField(Input):
    """One line high, with a steady cursor so that an idle app sends nothing to the terminal."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.running("submit", keys.ACCEPT)]

    def __init__(self, value: str = "", placeholder: str = "") -> None:
        super().__init__(safe(value), safe(placeholder), compact=True)
        self.cursor_blink = False

    def validate_value(self, value: str) -> str:
        """Keep control characters, pasted or from a table, away from the terminal."""
        return value if value.isprintable() else safe(value)
