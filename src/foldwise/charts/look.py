"""What a terminal can show, and the styles and signs that suit it."""

from __future__ import annotations

import locale
import os
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, TypeAlias

from rich.text import Text

from foldwise.charts.palette import (
    BASIC_ROLES,
    BASIC_SERIES,
    PALETTES,
    Palette,
    Role,
    ThemeName,
    shade,
)
from foldwise.text.ascii import redraw_in_ascii, spell_in_ascii
from foldwise.text.safe import kept_distinct, safe, shorten, shorten_middle, shorten_phrase

if TYPE_CHECKING:
    from rich.console import Console

Colours: TypeAlias = Literal["full", "basic", "none"]

_FAINTEST_SHADE = 0.04
_MARKERS = "●▲■◆▼○□◇"
_ASCII_MARKERS = "ox+*#@$&"
_FILLS = "█▒▓░"
_ASCII_FILLS = "#=%:/"
_LETTERS = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"


@dataclass(frozen=True, kw_only=True)
class Look:
    """The theme, the terminal's colours (256 count as full), and whether it shows only ASCII."""

    theme: ThemeName = "dark"
    colours: Colours = "full"
    blends: bool = True
    """Whether the terminal has true colour, which blended shades need."""
    ascii: bool = False

    @classmethod
    def of(cls, console: Console, *, theme: ThemeName = "dark", ascii: bool = False) -> Look:
        """Return the look for what `console` writes to, be it a terminal or a pipe."""
        colours: Colours = "full"
        if console.no_color or console.color_system is None:
            colours = "none"
        elif console.color_system in ("standard", "windows"):
            colours = "basic"
        return cls(theme=theme, colours=colours, blends=console.color_system != "256", ascii=ascii)

    @property
    def palette(self) -> Palette:
        return PALETTES[self.theme]

    @property
    def tints(self) -> bool:
        """Whether a faintly coloured background can be shown."""
        return self.colours == "full" and self.blends

    def style(self, role: Role) -> str:
        """Return the Rich style of a role."""
        if self.colours == "none":
            return "dim" if role in ("muted", "faint") else ""
        return (self.palette.roles if self.colours == "full" else BASIC_ROLES)[role]

    @property
    def strong(self) -> str:
        """The Rich style for emphasis: a key, the active tab or a marked row."""
        return f"bold {self.style('accent')}".strip()

    def series(self, position: int) -> str:
        """Return the Rich style of the series or class at `position`."""
        if self.colours == "none":
            return ""
        colours = self.palette.series if self.colours == "full" else BASIC_SERIES
        return colours[position % len(colours)]

    def marker(self, position: int) -> str:
        """Return the marker of the series or class at `position`."""
        markers = _ASCII_MARKERS if self.ascii else _MARKERS
        markers += "".join(letter for letter in _LETTERS if letter not in "ox")
        return markers[position % len(markers)]

    def fill(self, position: int) -> str:
        """Return the texture of an area that belongs to the class at `position`."""
        fills = _ASCII_FILLS if self.ascii else _FILLS
        return fills[position] if position < len(fills) else self.marker(position)

    def shade(self, strength: float) -> str:
        """Return the Rich style of a heatmap cell of `strength`, from -1 to 1."""
        if abs(strength) < _FAINTEST_SHADE:
            return ""
        if self.colours == "full":
            return "{} on {}".format(*shade(self.palette, strength, stepped=not self.blends))
        hue = self.series(0 if strength >= 0 else 1)
        if abs(strength) >= 0.6:
            return f"reverse {hue}".strip()
        return f"bold {hue}".strip() if abs(strength) >= 0.3 else ""

    def cursor(self, focused: bool) -> str:
        """Return the Rich style of a cursor, which is stronger in the focused widget."""
        if focused:
            return f"bold reverse {self.style('accent')}".strip()
        return f"on {self.palette.surface}" if self.colours == "full" else "underline"

    def cell_cursor(self, focused: bool) -> str:
        """Return the Rich style of a cursor in a heatmap, distinct from every shade."""
        if not focused:
            return "bold underline"
        if self.colours != "full":
            return "bold underline reverse"
        return f"bold {self.palette.background} on {self.palette.text}"

    def signs(self, drawn: str) -> str:
        """Return our own lines and signs as this terminal can show them, at the same width."""
        return redraw_in_ascii(drawn) if self.ascii else drawn

    def words(self, text: str, width: int | None = None) -> str:
        """Return any text as one safe line that this terminal can show, within `width` cells."""
        shown = spell_in_ascii(safe(text)) if self.ascii else safe(text)
        return shown if width is None else shorten(shown, width, self.signs("…"))

    def phrase(self, text: str, width: int) -> str:
        """Return several words as `words` does, but never cut within a number."""
        return shorten_phrase(self.words(text), width, self.signs("…"))

    def name(self, text: str, width: int) -> str:
        """Return a name as `words` does, but cut in the middle, so that similar ones differ."""
        return shorten_middle(self.words(text), width, self.signs("…"))

    def names(self, texts: Sequence[str], width: int) -> list[str]:
        """Return names within `width` cells, shortened so that different ones still differ."""
        whole = [self.words(text) for text in texts]
        short = {name: self.name(name, width) for name in whole}
        distinct = kept_distinct(short, width, self.signs("…")) if width > 2 else short
        return [distinct[name] for name in whole]

    def text(self, text: str, role: Role | None = None, width: int | None = None) -> Text:
        """Return `words` as Rich text in the style of `role`."""
        return Text.assemble((self.words(text, width), self.style(role) if role else ""), end="")


PLAIN = Look(colours="none")
"""For text that is copied or piped."""


def locale_is_utf8() -> bool:
    """Return whether the user's locale is UTF-8."""
    # Read the variables first: SSH passes on locales that the server may not have installed.
    everything, characters, language = map(os.environ.get, ("LC_ALL", "LC_CTYPE", "LANG"))
    if characters == "C.UTF-8" and language:  # Python sets this itself, in place of the C locale.
        characters = None
    name = everything or characters or language or ""
    if "." not in name and name not in ("C", "POSIX", "UTF-8"):
        name = locale.getencoding()
    return "utf8" in name.lower().replace("-", "")
