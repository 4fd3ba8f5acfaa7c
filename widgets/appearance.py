"""The running app's colours and character set, and the filter for ASCII mode."""

from typing import Any

from rich.segment import Segment
from textual.app import App
from textual.color import Color
from textual.filter import LineFilter

from foldwise.charts.look import Look
from foldwise.charts.palette import PALETTES, ThemeName
from foldwise.text.ascii import redraw_in_ascii


class AsciiFilter(LineFilter):
    """Redraws every character in ASCII, Textual's own borders and scrollbars included."""

    def apply(self, segments: list[Segment], background: Color) -> list[Segment]:
        return [Segment(redraw_in_ascii(text), style, control) for text, style, control in segments]


def look_of(app: App[Any]) -> Look:
    """Return the `Look` for the app's current theme, terminal and ASCII mode."""
    nearest: ThemeName = "dark" if app.current_theme.dark else "light"
    theme = next((name for name in PALETTES if name == app.theme), nearest)
    plain_font = any(isinstance(own, AsciiFilter) for own in app.get_line_filters())
    if app.no_color:
        return Look(theme=theme, colours="none", ascii=plain_font)
    if app.is_headless:  # Screenshots are the same whatever terminal asked for them.
        return Look(theme=theme, ascii=plain_font)
    return Look.of(app.console, theme=theme, ascii=plain_font)
