"""The base of the widgets that draw themselves a line at a time."""

from collections.abc import Iterable
from functools import lru_cache
from typing import Self

from rich.console import Console
from rich.segment import Segment
from rich.style import Style
from rich.text import Span, Text
from textual import events
from textual.color import TRANSPARENT
from textual.geometry import Region, Size
from textual.scroll_view import ScrollView
from textual.strip import Strip

from foldwise.charts.look import Look
from foldwise.charts.text_layout import wrap
from foldwise.widgets.appearance import look_of


class LineView(ScrollView, can_focus=True, inherit_bindings=False):
    """A vertically scrolling widget that draws only the visible lines.

    A subclass lays out its content in `fit`, which runs whenever the size or theme changes, and
    returns each line from `line`. The text `empty` is shown when there is no content.
    """

    ALLOW_MAXIMIZE = False
    ALLOW_SELECT = False
    DEFAULT_CSS = """
    LineView {
        width: 1fr;
        height: 1fr;
        overflow: hidden auto;
        scrollbar-size-vertical: 1;
    }
    """

    def __init__(self, *, empty: str = "", id: str | None = None, classes: str = "") -> None:
        self._strips: dict[int, Strip] = {}
        self._drawing_at: Size | None = None
        super().__init__(id=id, classes=classes)
        self.empty = empty
        self.look = Look()
        self._notice: list[str] | None = []
        self._base, self._drawn_size = Style(), Size()
        self._fitted_to: Size | None = None

    @property
    def size(self) -> Size:
        # Lines ask for it often, and Textual works it out each time.
        return self._drawing_at or super().size

    def fit(self, width: int, height: int | None) -> int:
        """Lay out the content for this size, and return its number of lines: 0 if it is empty."""
        raise NotImplementedError

    def line(self, y: int) -> Text:
        """Return the line displayed `y` lines from the widget's top."""
        raise NotImplementedError

    def on_mount(self) -> None:
        self.app.theme_changed_signal.subscribe(self, lambda _: self.rearrange())
        self.rearrange()

    def on_resize(self) -> None:
        self._fit_to_size()

    def on_show(self) -> None:
        self._fit_to_size()

    def on_hide(self, event: events.Hide) -> None:
        if self.has_focus and all(node.display for node in self.ancestors_with_self):
            event.prevent_default()  # It is back already, and Textual would move the focus on.

    def rearrange(self, size: Size | None = None) -> None:
        """Lay out the content again, and redraw. `size` is one that the widget is about to get."""
        grows = self.styles.height is not None and self.styles.height.is_auto
        width, height = size = size or self.size
        if not self.is_attached or not width:
            self._notice, self._fitted_to = [], None  # Hidden: draw nothing until it has a size.
            self.refresh(layout=grows)
            return
        self._fitted_to = size
        lines = self._fit_or_notice(width, None if grows else height)
        if lines > height:
            lines = self._fit_or_notice(width - 1, None if grows else height)  # for the scrollbar
        self.virtual_size = Size(width - 1, lines)
        # Textual would add the scrollbar only at the next layout, and not scroll until then.
        if (scrolls := lines > height) != self.show_vertical_scrollbar:
            self.show_vertical_scrollbar = self.vertical_scrollbar.display = scrolls
        self.scroll_to(y=self.scroll_y, animate=False)
        self.refresh(layout=grows)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if self._fitted_to and width == self._fitted_to.width:
            return self.virtual_size.height
        return self._fit_or_notice(width, None)

    def refresh(
        self, *regions: Region, repaint: bool = True, layout: bool = False, recompose: bool = False
    ) -> Self:
        if repaint:
            self._strips.clear()
        return super().refresh(*regions, repaint=repaint, layout=layout, recompose=recompose)

    def render_lines(self, crop: Region) -> list[Strip]:
        size = self._drawing_at = self.size
        if size != self._fitted_to:  # It did not get the size that it was promised.
            self.call_later(self._fit_to_size)
        if size != self._drawn_size or not self._strips:
            self._strips.clear()
            self._base, self._drawn_size = self.rich_style, size
        try:
            if any(self.gutter) or crop.width != size.width:
                return super().render_lines(crop)
            # With no border or padding to add, Textual's own way only makes copies.
            new = [y for y in crop.line_range if y not in self._strips]
            self._strips.update(zip(new, self._filtered(map(self.render_line, new)), strict=True))
            return [self._strips[y] for y in crop.line_range]
        finally:
            self._drawing_at = None

    def render_line(self, y: int) -> Strip:
        if self._notice is None:
            text = self.line(y)
        else:
            text = self.look.text(self._notice[y] if y < len(self._notice) else "", "muted")
        return self._strip(text, self._base, self._drawn_size.width)

    def prepare_lines(self, lines: Iterable[Text], width: int) -> None:
        """Render lines that a widget like this one may soon show, so that showing them is quick."""
        base = self.rich_style
        for strip in self._filtered(self._strip(line, base, width) for line in lines):
            strip.render(self.app.console)

    def _fit_to_size(self) -> None:
        if self.size != self._fitted_to:
            self.rearrange()

    def _strip(self, text: Text, base: Style, width: int) -> Strip:
        return _strip(text.plain, text.style, tuple(text.spans), base, width, self.app.console)

    def _filtered(self, strips: Iterable[Strip]) -> list[Strip]:
        filtered, background = list(strips), self.visual_style.background or TRANSPARENT
        for own in self.get_line_filters() if filtered else ():
            filtered = [strip.apply_filter(own, background) for strip in filtered]
        return filtered

    def _fit_or_notice(self, width: int, height: int | None) -> int:
        self.look = look_of(self.app)
        lines = self.fit(max(width, 1), height)
        self._notice = None if lines else wrap(self.look.words(self.empty), width)
        return lines or (len(self._notice or ()) if self.empty else 0)


@lru_cache(maxsize=2048)
def _strip(
    plain: str,
    style: str | Style,
    spans: tuple[Span, ...],
    base: Style,
    width: int,
    console: Console,
) -> Strip:
    """Return a line as a strip, which in turn keeps its filtered form and its escape codes."""
    segments = Text(plain, style, spans=list(spans)).render(console)
    return Strip(Segment.apply_style(segments, base)).adjust_cell_length(width, base)
