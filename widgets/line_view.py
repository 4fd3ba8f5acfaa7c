"""The base of the widgets that draw themselves a line at a time."""

from rich.segment import Segment
from rich.style import Style
from rich.text import Text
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
        super().__init__(id=id, classes=classes)
        self.empty = empty
        self.look = Look()
        self._notice: list[str] | None = []
        self._base, self._line_width = Style(), 0
        self._ready_for: Size | None = None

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
        if self.size != self._ready_for:
            self.rearrange()

    def on_show(self) -> None:
        self.on_resize()

    def arrange_for(self, size: Size) -> None:
        """Lay out the content for the size that the widget is about to get, to draw it once."""
        lines = self._fit_or_notice(*size) if self.is_attached and size != self.size else None
        if lines is None or lines > size.height or self.show_vertical_scrollbar:
            self.rearrange()
            return
        self._ready_for, self.virtual_size = size, Size(size.width - 1, lines)
        self.refresh()
        self.call_after_refresh(self.on_resize)  # in case it does not get that size after all

    def rearrange(self) -> None:
        """Lay out the content again, and redraw."""
        self._ready_for = None
        grows = self.styles.height is not None and self.styles.height.is_auto
        if not self.is_attached or not self.size.width:
            self._notice = []  # Hidden: draw nothing until it has been fitted to a size.
            self.refresh(layout=grows)
            return
        width, height = self.size
        lines = self._fit_or_notice(width, None if grows else height)
        if lines > height:
            lines = self._fit_or_notice(width - 1, None if grows else height)  # for the scrollbar
        self.virtual_size = Size(width - 1, lines)
        # Textual would add the scrollbar only at the next layout, and not scroll until then.
        scrolls = lines > self.container_size.height
        if scrolls != self.show_vertical_scrollbar:
            self.show_vertical_scrollbar = self.vertical_scrollbar.display = scrolls
        self.scroll_to(y=self.scroll_y, animate=False)
        self.refresh(layout=grows)

    def get_content_height(self, container: Size, viewport: Size, width: int) -> int:
        if width == self.size.width:
            return self.virtual_size.height
        return self._fit_or_notice(width, None)

    def render_lines(self, crop: Region) -> list[Strip]:
        # Cached, since they are as slow to compute as a line is to draw.
        self._base, self._line_width = self.rich_style, self.size.width
        return super().render_lines(crop)

    def render_line(self, y: int) -> Strip:
        if self._notice is None:
            text = self.line(y)
        else:
            text = self.look.text(self._notice[y] if y < len(self._notice) else "", "muted")
        strip = Strip(Segment.apply_style(text.render(self.app.console), self._base))
        return strip.crop_extend(0, self._line_width, self._base)

    def _fit_or_notice(self, width: int, height: int | None) -> int:
        self.look = look_of(self.app)
        lines = self.fit(max(width, 1), height)
        self._notice = None if lines else wrap(self.look.words(self.empty), width)
        return lines or (len(self._notice or ()) if self.empty else 0)
