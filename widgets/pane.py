"""A titled frame around widgets, lit while one of them has the focus."""

from textual.containers import Vertical
from textual.geometry import Region, Size
from textual.reactive import Reactive
from textual.strip import Strip
from textual.widget import Widget

from foldwise.text.safe import literal

ROOMY = Size(110, 30)
FRAME = Size(4, 2)
"""The cells that a pane's border and padding take."""


def is_roomy(size: Size) -> bool:
    """Return whether a window has room for a side list and several panes."""
    return size.width >= ROOMY.width and size.height >= ROOMY.height


def set_own_class(widget: Widget, name: str, wanted: bool) -> None:
    """Add or remove a class that styles only `widget`. Textual would restyle all that is in it."""
    if widget.has_class(name) != wanted:
        widget.set_class(wanted, name, update=False)
        widget.app.stylesheet.update_nodes([widget])


class Box(Vertical):
    """A container that never scrolls, and so needs no second layout when its size changes."""

    virtual_size = Reactive(Size(), repaint=False)


class Pane(Box):
    """The focused pane's title is in reverse video, so that it shows without colour too.

    Set `framed` to False on a small window: the frame and the title then take no room.
    """

    DEFAULT_CSS = """
    Pane {
        width: 1fr;
        height: 1fr;
        padding: 0 1;
        border: round $faint;
        border-title-color: $foreground;
        border-title-style: bold;
        border-subtitle-color: $muted;
    }
    Pane.-lit {
        border: round $accent;
        border-title-color: $accent;
        border-title-style: bold reverse;
    }
    Pane.-bare, Pane.-bare.-lit { border: none; padding: 0; }
    Pane.-framed ViewPanel, Pane.-framed ViewPanel:focus { border-left: none; }
    """

    def __init__(
        self, *children: Widget, title: str = "", framed: bool = True, id: str | None = None
    ) -> None:
        super().__init__(*children, id=id)
        self._titles = ("", "")
        self.framed = framed
        self.set_title(title)

    @property
    def framed(self) -> bool:
        return self.has_class("-framed")

    @framed.setter
    def framed(self, framed: bool) -> None:
        self.set_class(framed, "-framed", update=False)
        self.set_class(not framed, "-bare", update=self.is_attached)  # Mounting styles it.

    def on_descendant_focus(self) -> None:
        # With `:focus-within`, Textual would restyle every widget in the pane.
        set_own_class(self, "-lit", self.has_focus_within)

    def on_descendant_blur(self) -> None:
        self.on_descendant_focus()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Render the lines between the top and the bottom only once, since all are the same."""
        if crop.height <= 3:
            return super().render_lines(crop)
        x, y, width, height = crop
        top, middle = super().render_lines(Region(x, y, width, 2))
        return [
            top,
            *[middle] * (height - 2),
            *super().render_lines(Region(x, y + height - 1, width, 1)),
        ]

    def place(self, region: Region) -> None:
        """Give a pane that is positioned absolutely its place in its parent."""
        self.styles.offset = region.offset
        self.styles.width, self.styles.height = region.size

    def set_title(self, title: str, note: str = "") -> None:
        """Write `title` in the top border and `note` in the bottom one. Neither is markup."""
        if (title, note) != self._titles:
            self._titles = title, note
            self.border_title = literal(title) if title else None
            self.border_subtitle = literal(note) if note else None
