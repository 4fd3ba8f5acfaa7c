"""A demo's caption, in rows of its own under every screen."""

from collections.abc import Sequence
from dataclasses import dataclass

from rich.console import Console
from rich.text import Text
from textual.widget import Widget

from foldwise.text.safe import literal
from foldwise.widgets.appearance import look_of
from foldwise.widgets.frame.bars import Hint


@dataclass(frozen=True, kw_only=True)
class Narrated:
    heading: str = ""
    pressed: str = ""
    """The keys that the demo pressed for this step."""
    caption: str = ""
    hints: Sequence[Hint] = ()


def rows_for(captions: Sequence[str], width: int, console: Console) -> int:
    """Return the height that holds the rule and the longest of the captions."""
    return 1 + max(len(literal(caption).wrap(console, max(width - 2, 20))) for caption in captions)


class Narration(Widget):
    """A demo's caption. It sits in the screen's bottom padding, so it covers no other widget."""

    DEFAULT_CSS = """
    Narration {
        layer: narration;
        position: absolute;
        overlay: screen;
        padding: 0 1;
        background: $foreground 14%;
    }
    """
    ALLOW_SELECT = False

    _narrated = Narrated()

    def show(self, narrated: Narrated, rows: int) -> None:
        """Show the caption in `rows` rows. With 0 it is hidden, and the padding is removed."""
        self._narrated, self.display = narrated, rows > 0
        self.styles.height, self.styles.offset = rows, (0, self.app.size.height - rows)
        self.screen.styles.padding = (0, 0, rows, 0)
        self.refresh()

    def render(self) -> Text:
        look, own, width = look_of(self.app), self._narrated, self.size.width
        right = Text()
        for hint in own.hints:
            right += Text.assemble("  ", (look.words(hint.key), look.strong), f" {hint.label}")
        left = Text.assemble((look.words(own.heading), look.strong), " ")
        room = width - left.cell_len - right.cell_len - 10
        if own.pressed and room > 1:
            left += Text.assemble(" keys: ", (look.words(own.pressed, room), "bold"), " ")
        rule = look.text("─" * max(width - left.cell_len - right.cell_len, 0), "accent")
        heading = left + rule + right
        heading.truncate(width)
        return Text("\n", end="").join([heading, look.text(own.caption)])
