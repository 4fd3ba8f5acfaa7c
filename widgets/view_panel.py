"""A panel that shows a `View`, and a full-screen zoom for its charts."""

from __future__ import annotations

from dataclasses import dataclass
from typing import ClassVar

from rich.text import Text
from textual import events
from textual.actions import SkipAction
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.geometry import Size
from textual.message import Message
from textual.screen import ModalScreen

from foldwise.views.blocks import Block, View, charts_in
from foldwise.views.layout import Page
from foldwise.views.layout_cache import page_of
from foldwise.views.links import Link, Target
from foldwise.views.text import plain
from foldwise.widgets import keys
from foldwise.widgets.appearance import look_of
from foldwise.widgets.frame.bars import Hint, KeyBar, hints_for
from foldwise.widgets.line_view import LineView
from foldwise.widgets.link_cursor import LinkCursor


class ViewPanel(LineView):
    """Shows a `View` without its title, and scrolls when it must. A click on a chart zooms it.

    The view's linked blocks get a cursor, and Enter on it posts `Opened`.
    """

    DEFAULT_CSS = """
    ViewPanel { border-left: blank; }
    ViewPanel:focus { border-left: vkey $primary; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.VERTICAL,
        *(keys.LEFT, keys.RIGHT, keys.CHOOSE, keys.ZOOM),
    ]

    fills = False
    """Whether plots take all the height, past a good shape."""

    @dataclass
    class Opened(Message):
        """Enter was pressed on something that leads to `target`."""

        target: Target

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
        self.cursor = LinkCursor()
        self._page = Page()
        self._zoom: Zoom | None = None

    def show(self, view: View | None, empty: str | None = None, size: Size | None = None) -> None:
        """Show `view`, or the text `empty` if None. The scroll is kept if the title is the same.

        `size` is the size that the panel will have, if that is known.
        """
        if not (view and self.view and view.title == self.view.title) and self.is_attached:
            self.scroll_to(y=0, animate=False)
            self.cursor = LinkCursor()
        self.view = view
        self.empty = self.empty if empty is None else empty
        self.rearrange(size)
        if view and self._zoom and self._zoom.is_attached:
            self._zoom.show(view)

    def plain_text(self) -> str:
        """Return the whole view as text, for copying."""
        return plain(self.view, max(self.size.width, 80)) if self.view else ""

    def fit(self, width: int, height: int | None) -> int:
        self._page = self.compose_page(width, height)
        links = self.view.links if self.view else ()
        self.cursor.place([own for own in links if isinstance(own, Link)], self._page, self.look)
        return len(self._page.lines)

    def compose_page(self, width: int, height: int | None) -> Page:
        return (
            page_of(self.view, width, height, self.look, fill=self.fills) if self.view else Page()
        )

    def prepare(self, view: View, size: Size, *, fill: bool = False) -> None:
        """Draw a view that a panel of `size` may show next, so that showing it is quick."""
        (width, height), look = size, look_of(self.app)
        page = page_of(view, width, height, look, fill=fill)
        if len(page.lines) > height:
            page = page_of(view, width - 1, height, look, fill=fill)  # for the scrollbar
        self.prepare_lines(page.lines[:height], width)

    def line(self, y: int) -> Text:
        y += self.scroll_offset.y
        line = self._page.lines[y] if y < len(self._page.lines) else Text()
        return self.cursor.over(line, y, self.look) if self.cursor and self.has_focus else line

    @property
    def can_open(self) -> bool:
        """Whether the view has a cursor, for Enter to open."""
        return bool(self.view and any(isinstance(own, Link) for own in self.view.links))

    def on_focus(self) -> None:
        self.refresh()

    def on_blur(self) -> None:
        self.refresh()

    def action_up(self) -> None:
        self._move_by(-1)

    def action_down(self) -> None:
        self._move_by(1)

    def action_left(self) -> None:
        self.action_right(-1)

    def action_right(self, columns: int = 1) -> None:
        if not self.cursor.moves_sideways:
            raise SkipAction
        self.cursor.move(0, columns)
        self.refresh()

    def action_page_up(self) -> None:
        self._move_by(1 - self.size.height)

    def action_page_down(self) -> None:
        self._move_by(self.size.height - 1)

    def action_first(self) -> None:
        self._move_by(-self.virtual_size.height)

    def action_last(self) -> None:
        self._move_by(self.virtual_size.height)

    def action_choose(self) -> None:
        if not self.cursor:
            raise SkipAction
        if target := self.cursor.target():
            self.post_message(self.Opened(target))

    def action_zoom(self) -> None:
        """Zoom the largest chart in view, or else the whole view."""
        top, bottom = self.scroll_offset.y, self.scroll_offset.y + self.size.height
        largest = max(
            self._page.charts,
            key=lambda at: at.width * (min(at.y + at.height, bottom) - max(at.y, top)),
            default=None,
        )
        self.zoom_to(largest.block if largest else None)

    def on_click(self, event: events.Click) -> None:
        if (offset := event.get_content_offset(self)) is not None:
            x, y = offset + self.scroll_offset
            if (row := self.cursor.row_at(x, y)) is not None:
                if row == self.cursor.row:
                    self.action_choose()
                self.cursor.move(row - self.cursor.row, 0)
                self.refresh()
                return
            for at in self._page.charts:
                if 0 <= x - at.x < at.width and 0 <= y - at.y < at.height:
                    self.zoom_to(at.block)

    def zoom_to(self, chart: Block | None) -> None:
        if self.view:
            self._zoom = Zoom(self.view, chart)
            self.app.push_screen(self._zoom)

    def _move_by(self, lines: int) -> None:
        """Move the cursor, or scroll if there is none or it can go no further."""
        if self.cursor.move(lines, 0):
            shown = self.cursor.lines
            top = min(max(self.scroll_offset.y, shown.stop - self.size.height), shown.start)
            self.scroll_to(y=top, animate=False)
            self.refresh()
            return
        if not self.max_scroll_y and not self.cursor:
            raise SkipAction  # With nothing to scroll, the screen may have a use for the key.
        self.scroll_to(y=self.scroll_offset.y + lines, animate=False)


class _ZoomedPanel(ViewPanel):
    DEFAULT_CSS = "_ZoomedPanel:focus { border-left: blank; }"
    fills = True

    def zoom_to(self, chart: Block | None) -> None:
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

    def __init__(self, view: View, chart: Block | None) -> None:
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
