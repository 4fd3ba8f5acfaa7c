"""Widgets that show a few lines of plain text."""

from collections.abc import Sequence

from rich.text import Text
from textual.widget import Widget

from foldwise.charts.palette import Role
from foldwise.widgets.appearance import look_of

_SIGNS: dict[Role | None, str] = {"good": "✓ ", "warning": "! ", "danger": "✗ "}


class Caption(Widget):
    """Paragraphs of text, never read as markup. Warnings and errors start with a symbol."""

    DEFAULT_CSS = "Caption { height: auto; }"

    def __init__(self, text: str = "", role: Role | None = None, *, id: str | None = None) -> None:
        super().__init__(id=id)
        self._parts: Sequence[tuple[str, Role | None]] = [(text, role)]

    @property
    def text(self) -> str:
        return "\n".join(text for text, _ in self._parts)

    def show(self, text: str, role: Role | None = None) -> None:
        self.show_all([(text, role)])

    def show_all(self, parts: Sequence[tuple[str, Role | None]]) -> None:
        if parts != self._parts:
            self._parts = parts
            self.refresh(layout=bool(self.styles.height and self.styles.height.is_auto))

    def render(self) -> Text:
        look = look_of(self.app)
        return Text("\n", end="").join(
            look.text(line, role)
            for text, role in self._parts
            for line in (look.signs(_SIGNS.get(role, "")) + text).split("\n")
        )


class StatusLine(Caption):
    """A one-line caption that ends in an ellipsis when it is too long."""

    DEFAULT_CSS = "StatusLine { height: 1; text-wrap: nowrap; text-overflow: ellipsis; }"
