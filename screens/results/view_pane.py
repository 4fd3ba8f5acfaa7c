"""Shows one view, with a cursor where the view has something to open."""

from __future__ import annotations

from functools import partial

from textual.app import ComposeResult
from textual.geometry import Size
from textual.widget import Widget

from foldwise.charts.chart import Matrix
from foldwise.charts.look import Look
from foldwise.charts.matrix import MatrixLayout
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.rows import RowBrowser, find_rows
from foldwise.screens.background import work
from foldwise.views.blocks import Block, Branch, Grid, Line, View, charts_in
from foldwise.views.layout import lay_out
from foldwise.views.layout_cache import page_of
from foldwise.views.links import Link, Listing, Rows
from foldwise.views.text import plain
from foldwise.widgets.appearance import look_of
from foldwise.widgets.dashboard import stretches
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.outline import Outline
from foldwise.widgets.pane import Box
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.view_panel import ViewPanel, Zoom

_AROUND_A_MATRIX = 4
"""The extra lines of a matrix: its title, header and caption, and a blank one."""
_AROUND_ROWS = 4
_REST_OF_SCREEN = 5
_LEAST_MATRIX = 15
"""The lines that a matrix may take, even where that is over half of the room."""
_LEAST_FILLER = 9
_LONG_GRID = 60
"""A longer linked table gets a widget that draws only the rows in view, under a fixed header."""


class ViewPane(Box):
    """A tree, a listing, or a lone linked matrix or long table gets a widget of its own."""

    SCOPED_CSS = False
    DEFAULT_CSS = """
    ViewPane { height: 1fr; }
    ViewPane > .around { height: auto; max-height: 45%; }
    .-bare > ViewPane > .own { margin-left: 1; }
    .-bare > ViewPane > #whole:focus { border-left: blank; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.view: View | None = None
        self._whole = ViewPanel(id="whole")
        self._heatmap, self._outline = Heatmap(classes="own"), Outline(classes="own")
        self._list, self._browser = PickList(classes="own"), RowBrowser().add_class("own")
        self._above, self._below = ViewPanel(classes="around"), ViewPanel(classes="around")
        self._above.can_focus = self._below.can_focus = False
        self._main: Widget = self._whole
        self._run: StoredRun | None = None
        self._room = Size()

    def compose(self) -> ComposeResult:
        yield from (self._whole, self._above, self._heatmap, self._outline)
        yield from (self._list, self._browser, self._below)

    @property
    def target(self) -> Widget:
        """The part that takes keys."""
        return self._browser.view if self._main is self._browser else self._main

    def show(self, view: View, run: StoredRun | None, room: Size | None, size: Size | None) -> None:
        """Show a view of `run`. It has `size` of `room`, or the whole window if those are None."""
        self._whole.fills = room is not None
        room = room or Size(self.app.size.width, self.app.size.height - _REST_OF_SCREEN)
        if (view, room) == (self.view, self._room) and run is self._run:
            return
        self.view, self._run, self._room = view, run, room
        self.app.workers.cancel_node(self)
        above: tuple[Block, ...] = ()
        below: tuple[Block, ...] = ()
        if (at := _own_widget_at(view)) is None:
            self._main = self._whole
            self._whole.show(view, size=size)
        else:
            above, below = view.blocks[:at], view.blocks[at + 1 :]
            if listing := next((own for own in view.links if isinstance(own, Listing)), None):
                above += (Line(listing.rows.title),)
                self._main = self._show_rows(listing.rows)
            else:
                self._main = self._show_block(view, at)
        for child in self.children:
            child.display = child is self._main
        spare = None if at is None or below else self._spare_lines(view, size or room)
        below = tuple(view.filler()) if spare else below
        self._below.styles.height = self._below.styles.max_height = spare
        for panel, blocks in ((self._above, above), (self._below, below)):
            panel.display = bool(blocks)
            panel.show(View(view.title, blocks))

    def prepare(self, view: View, size: Size | None) -> None:
        """Draw a view that may be shown next, so that `show` is quick."""
        if _own_widget_at(view) is None:
            bare = self.size - self._whole.gutter.totals
            self._whole.prepare(view, size or bare, fill=size is not None)

    @property
    def has_chart(self) -> bool:
        return bool(self.view and charts_in(self.view))

    @property
    def has_cursor(self) -> bool:
        """Whether a cell or a row is under a cursor of the view's own widget, for Enter to open."""
        return self._main in (self._heatmap, self._list, self._outline, self._browser)

    @property
    def lists_rows(self) -> bool:
        return self._main is self._browser

    def on_heatmap_selected(self, cell: Heatmap.Selected) -> None:
        self._open(cell.row, cell.column)

    def on_pick_list_selected(self, chosen: PickList.Selected) -> None:
        self._open(chosen.row)

    def on_outline_selected(self) -> None:
        self._open(*self._outline.path)

    async def choose(self) -> None:
        await self.target.run_action("choose")

    def sort(self) -> None:
        self._browser.action_sort()

    def zoom(self) -> None:
        if self._whole.display:
            self._whole.action_zoom()
        elif self.view:
            self.app.push_screen(Zoom(self.view, None))

    def plain_text(self) -> str:
        """Return the whole view as text, or of a listing the rows in view, for copying."""
        if self.lists_rows:
            return self._browser.view.plain_text()
        return plain(self.view, max(self.size.width, 80)) if self.view else ""

    def _spare_lines(self, view: View, size: Size) -> int | None:
        """Return the lines that a view leaves free, if they are enough for a plot."""
        used = room_used(view, size, look_of(self.app))
        spare = size.height - used.height if used else 0
        return spare if spare >= _LEAST_FILLER else None

    def _show_block(self, view: View, at: int) -> Widget:
        if isinstance(block := view.blocks[at], Matrix):
            self._heatmap.show(block)
            self._heatmap.styles.max_height = _matrix_height(
                view, block, self._room, look_of(self.app)
            )
            return self._heatmap
        if isinstance(block, Grid):
            self._list.show(block, 0)
            return self._list
        assert isinstance(block, Branch)
        self._outline.show(block, self._room.height - _AROUND_ROWS)
        return self._outline

    def _show_rows(self, rows: Rows) -> Widget:
        browser = self._browser
        browser.show(None, "Reading the rows…")
        work(self, partial(find_rows, rows, self._run), browser.show, group="rows")
        return browser

    def _open(self, *position: int) -> None:
        for link in self.view.links if self.view else ():
            if isinstance(link, Link) and (target := link.opens(*position)):
                self.post_message(ViewPanel.Opened(target))


def room_used(view: View, room: Size, look: Look) -> Size | None:
    """Return how much of `room` a view takes, or None if it fills any room."""
    if stretches(view.blocks):
        return None
    for link in view.links:
        if isinstance(link, Listing) and isinstance(link.block, Grid):
            return room.with_height(len(link.block.rows) + _AROUND_ROWS)
    height = len(page_of(view, room.width, None, look).lines)
    if (at := _own_widget_at(view)) is not None and isinstance(matrix := view.blocks[at], Matrix):
        height += _matrix_height(view, matrix, room, look) - len(matrix.rows) - 2
    # Sentences wrap to any width, so only the other blocks count.
    figures = [block for block in view.blocks if not isinstance(block, Line)]
    widths = (line.cell_len for line in lay_out(figures, room.width, None, look).lines)
    return Size(max(widths, default=0), height)


def _matrix_height(view: View, matrix: Matrix, room: Size, look: Look) -> int:
    """Return the lines that a matrix can use, so that what follows it stays close."""
    others = lay_out([own for own in view.blocks if own is not matrix], room.width - 2, None, look)
    free = room.height - len(others.lines) - _AROUND_A_MATRIX
    most = min(free, max(room.height // 2, _LEAST_MATRIX))
    _, cell = MatrixLayout(matrix, room.width, look).cell_size(most)
    return len(matrix.rows) * cell + _AROUND_A_MATRIX


def _own_widget_at(view: View) -> int | None:
    """Return the position of the block that needs a widget of its own, if any."""
    for at, block in enumerate(view.blocks):
        links = [link for link in view.links if link.block is block]
        scrolls = isinstance(block, Matrix) or (
            isinstance(block, Grid) and len(block.rows) > _LONG_GRID and not block.wrap
        )
        if (
            isinstance(block, Branch)
            or any(isinstance(link, Listing) for link in links)
            or (scrolls and links and len(view.links) == 1)
        ):
            return at
    return None
