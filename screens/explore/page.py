"""One page of the Explore screen: a list or a heatmap, and the views that go with its cursor."""

from __future__ import annotations

from dataclasses import replace
from functools import partial

from textual.app import ComposeResult
from textual.containers import Container
from textual.widget import Widget

from foldwise.screens.background import in_thread, work
from foldwise.screens.explore.sharing import Shares, fitted_grid, share
from foldwise.screens.explore.sheet import Cursor, Screenful, Sheet
from foldwise.screens.idle import Idle
from foldwise.views.blocks import View
from foldwise.views.explore.pages import Entry, Listing, Page, PairGrid
from foldwise.widgets.gallery import Gallery
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.pane import FRAME, Pane, set_own_class
from foldwise.widgets.pick_list import PickList


class PageView(Container):
    """Shares its room between the list and as many of the entries' views as fit."""

    DEFAULT_CSS = """
    PageView { layout: horizontal; }
    PageView.stacked { layout: vertical; }
    """

    def __init__(self, idle: Idle) -> None:
        super().__init__()
        self.list, self.heatmap, self.gallery = PickList(), Heatmap(), Gallery()
        self._pane = Pane(self.list, self.heatmap)
        self._idle = idle
        self._sheet: Sheet | None = None
        self._shares: Shares | None = None
        self._drawn: Screenful | None = None
        self.drawing = False
        """Whether the views of the cursor's entry have yet to be shown."""
        self.works_ahead = False
        """Whether to compute the next entries' views before the cursor reaches them."""

    @property
    def page(self) -> Page | None:
        return self._sheet.page if self._sheet else None

    @property
    def entry(self) -> Entry | None:
        """The entry under the cursor."""
        if isinstance(self.page, PairGrid):
            return self.page.entry(self.heatmap.row, self.heatmap.column)
        if isinstance(self.page, Listing) and self.list.index is not None:
            return self.page.entries[self.list.index]
        return None

    @property
    def first_focus(self) -> Widget:
        if isinstance(self.page, PairGrid):
            return self.heatmap
        return self.list if isinstance(self.page, Listing) else self.gallery.current

    def compose(self) -> ComposeResult:
        yield from (self._pane, self.gallery)

    def show(self, sheet: Sheet, row: int | None = None) -> None:
        """Show a page, with a list's cursor on `row` or else on the first entry worth a look."""
        self.app.workers.cancel_node(self)
        before, page = self.page, sheet.page
        self._sheet, self._shares, self.drawing = sheet, None, False
        self._pane.display = not isinstance(page, View)
        self.list.display = isinstance(page, Listing)
        self.heatmap.display = isinstance(page, PairGrid)
        if isinstance(page, Listing):
            self._pane.set_title(page.title)
            self.list.row = sheet.cursor(row)[1]
        elif isinstance(page, PairGrid):
            self._pane.set_title(page.matrix.title)
            if not (isinstance(before, PairGrid) and before.matrix.rows == page.matrix.rows):
                self.heatmap.row, self.heatmap.column = page.start
            self.heatmap.show(replace(page.matrix, title=""))
        self.on_resize()

    async def prepare(self, sheet: Sheet, cursor: Cursor) -> None:
        """Compute and draw the views that a page would show with its cursor there."""
        shares = share(sheet.page, self.size)
        if shares.left.area:
            views = await in_thread(partial(sheet.views, sheet.screenful(cursor, shares)))
            for step in self.gallery.steps_to_prepare(views, shares.left, shares.across):
                await self._idle.pause(self)
                step()

    def on_resize(self) -> None:
        page, room = self.page, self.size or self.app.size
        if page is None or (shares := share(page, room)) == self._shares:
            return
        self._shares, self._drawn = shares, None
        set_own_class(self, "stacked", shares.taken.width == room.width)
        self._pane.styles.width, self._pane.styles.height = shares.taken
        self.gallery.display = bool(shares.left.area)
        if isinstance(page, Listing):
            self.list.show(fitted_grid(page, shares.taken.width), size=shares.taken - FRAME)
        self._draw_entries()

    def on_pick_list_highlighted(self) -> None:
        self._draw_entries()

    def on_heatmap_highlighted(self) -> None:
        self._draw_entries()

    @property
    def _cursor(self) -> Cursor:
        if isinstance(self.page, PairGrid):
            return self.heatmap.row, self.heatmap.column
        return 0, self.list.row if isinstance(self.page, Listing) else 0

    def _draw_entries(self) -> None:
        """Show the screenful of views with the cursor's. A move within it redraws only titles."""
        sheet, shares, cursor = self._sheet, self._shares, self._cursor
        if sheet is None or shares is None or not self.gallery.display:
            return
        wanted = sheet.screenful(cursor, shares)

        def drawn(views: list[View]) -> None:
            if wanted != self._drawn:
                self.gallery.show(views, shares.left, shares.across)
            self.gallery.mark(cursor[1] - wanted.places.start)
            self._drawn, self.drawing = wanted, False
            if self.works_ahead and not isinstance(sheet.page, View):
                self._idle.run(self, partial(self.prepare, sheet, (cursor[0], wanted.places.stop)))

        self.app.workers.cancel_node(self)
        if (views := sheet.known_views(wanted)) is not None:
            drawn(views)
            return
        if self._drawn is None:  # What is there belongs to another page or size.
            self.gallery.clear()
        self.drawing = True
        work(self, partial(sheet.views, wanted), drawn, group="entries", failed=self._failed)

    def _failed(self, error: Exception) -> None:
        self.drawing = False
        self.notify(str(error), severity="error")
