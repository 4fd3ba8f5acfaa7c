"""A panel that shows a `View`, and a full-screen zoom for its charts."""

from typing import ClassVar

from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen

from foldwise.charts.chart import Chart
from foldwise.views.blocks import View, charts_in
from foldwise.views.layout import Page, lay_out
from foldwise.views.text import plain
from foldwise.widgets import keys
from foldwise.widgets.bars import Hint, KeyBar, hints_for
from foldwise.widgets.line_view import LineView


class ViewPanel(LineView):
    """Shows a `View` without its title, and scrolls when it must. A click on a chart zooms it."""

    DEFAULT_CSS = """
    ViewPanel { border-left: blank; }
    ViewPanel:focus { border-left: vkey $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [*keys.VERTICAL, keys.ZOOM]

    def __init__(
        self,
        view: View | None = None,
        *,
        empty: str = "",
        id: str | None = None,
        classes: str = "",
    ) -> None:
        super().__init__(empty=empty, id=id, classes=classes)
        self.view = view
        self._page = Page()
        self._pages: dict[object, Page] = {}
        self._zoom: Zoom | None = None

    def show(self, view: View | None, empty: str | None = None) -> None:
        """Show `view`, or the text `empty` if None. The scroll is kept if the title is the same."""
        if not (view and self.view and view.title == self.view.title) and self.is_attached:
            self.scroll_to(y=0, animate=False)
        self.view = view
        self.empty = self.empty if empty is None else empty
        self._pages.clear()
        self.rearrange()
        if view and self._zoom and self._zoom.is_attached:
            self._zoom.show(view)

    def plain_text(self) -> str:
        """Return the whole view as text, for copying."""
        return plain(self.view, max(self.size.width, 80)) if self.view else ""

    def fit(self, width: int, height: int | None) -> int:
        room = (width, height, self.look)
        if room not in self._pages:
            # Keep two layouts at most: with and without a scrollbar.
            self._pages = dict(list(self._pages.items())[-1:])
            self._pages[room] = self.compose_page(width, height)
        self._page = self._pages[room]
        return len(self._page.lines)

    def compose_page(self, width: int, height: int | None) -> Page:
        return lay_out(self.view.blocks if self.view else (), width, height, self.look)

    def line(self, y: int) -> Text:
        y += self.scroll_offset.y
        return self._page.lines[y] if y < len(self._page.lines) else Text()

    def action_up(self) -> None:
        self._scroll_by(-1)

    def action_down(self) -> None:
        self._scroll_by(1)

    def action_page_up(self) -> None:
        self._scroll_by(1 - self.size.height)

    def action_page_down(self) -> None:
        self._scroll_by(self.size.height - 1)

    def action_first(self) -> None:
        self._scroll_by(-self.virtual_size.height)

    def action_last(self) -> None:
        self._scroll_by(self.virtual_size.height)

    def action_zoom(self) -> None:
        """Zoom the largest chart in view, or else the whole view."""
        top, bottom = self.scroll_offset.y, self.scroll_offset.y + self.size.height
        largest = max(
            self._page.charts,
            key=lambda at: at.width * (min(at.y + at.height, bottom) - max(at.y, top)),
            default=None,
        )
        self.zoom_to(largest.chart if largest else None)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            x, y = offset + self.scroll_offset
            for at in self._page.charts:
                if 0 <= x - at.x < at.width and 0 <= y - at.y < at.height:
                    self.zoom_to(at.chart)

    def zoom_to(self, chart: Chart | None) -> None:
        if self.view:
            self._zoom = Zoom(self.view, chart)
            self.app.push_screen(self._zoom)

    def _scroll_by(self, lines: int) -> None:
        if not self.max_scroll_y:
            raise SkipAction  # With nothing to scroll, the screen may have a use for the key.
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)


class _ZoomedPanel(ViewPanel):
    DEFAULT_CSS = "_ZoomedPanel:focus { border-left: blank; }"

    def compose_page(self, width: int, height: int | None) -> Page:
        return lay_out(self.view.blocks if self.view else (), width, height, self.look, fill=True)

    def zoom_to(self, chart: Chart | None) -> None:
        if self.screen.is_active:
            self.screen.dismiss()


class Zoom(ModalScreen[None]):
    """One chart of a view on the full screen. Left and right go through the others."""

    DEFAULT_CSS = """
    Zoom { background: $background; }
    Zoom > KeyBar { padding: 0 1; background: $surface; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        keys.LEFT,
        keys.RIGHT,
        keys.COPY,
        *keys.bound_to("dismiss", keys.BACK, keys.QUIT),
        *keys.bound_to("app.help", keys.HELP),
    ]

    def __init__(self, view: View, chart: Chart | None) -> None:
        super().__init__()
        self._view = view
        self._position = next((n for n, own in enumerate(charts_in(view)) if own is chart), 0)
        self._panel = _ZoomedPanel()
        self._bar = KeyBar()

    def compose(self) -> ComposeResult:
        yield self._panel
        yield self._bar

    def on_mount(self) -> None:
        self._panel.focus()
        self.show(self._view)

    def show(self, view: View) -> None:
        """Show the chart of `view` that has the current position."""
        self._view, charts = view, charts_in(view)
        self._position %= max(len(charts), 1)
        self._panel.show(View(str(self._position), (charts[self._position],)) if charts else view)
        self._show_hints()

    def on_key(self) -> None:
        self._show_hints()

    def action_left(self) -> None:
        self._position -= 1
        self.show(self._view)

    def action_right(self) -> None:
        self._position += 1
        self.show(self._view)

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._panel.plain_text())
        self._show_hints(Hint("Copied to your clipboard.", ""))

    def _show_hints(self, *notice: Hint) -> None:
        """Show the key hints and any notice, since the zoom covers the screen's own notice line."""
        charts = len(charts_in(self._view))
        sideways = [keys.LEFT, keys.RIGHT] if charts > 1 else []
        labelled = {
            "back": [keys.BACK],
            f"chart {self._position + 1} of {charts}": sideways,
            "copy": [keys.COPY],
            "help": [keys.HELP],
        }
        self._bar.show([*hints_for(self.app, labelled), *notice], keep=len(notice))
