"""One page of the Explore screen: a list or a heatmap, and the views that go with its cursor."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Container
from textual.geometry import Size
from textual.widget import Widget

from foldwise.charts.look import PLAIN
from foldwise.charts.matrix import MatrixLayout
from foldwise.charts.text_layout import widest
from foldwise.screens.background import work
from foldwise.views.blocks import Grid, View
from foldwise.views.explore.pages import Entry, Listing, Page, PairGrid
from foldwise.views.lists import measured
from foldwise.widgets.gallery import Gallery, gallery_shape
from foldwise.widgets.heatmap import Heatmap
from foldwise.widgets.pane import Pane
from foldwise.widgets.pick_list import PickList

_FRAME = Size(4, 2)
_LEAST_CHART = Size(44, 13)
_LOWEST_EVIDENCE = 20
_BRIEF_LINES = 4
_BAR = 12
_LEAST_BAR = 6
_HEATMAP_CELL = 7


class PageView(Container):
    """Shares its room between the list and as many of the entries' views as fit."""

    DEFAULT_CSS = """
    PageView { layout: horizontal; }
    PageView.stacked { layout: vertical; }
    """

    def __init__(self) -> None:
        super().__init__()
        self.list, self.heatmap, self.gallery = PickList(), Heatmap(), Gallery()
        self._pane = Pane(self.list, self.heatmap)
        self.page: Page | None = None
        self._computing = False
        self._across, self._count, self._brief = 1, 1, False
        self._drawn: object = None
        self._taken = Size(0, 0)

    @property
    def drawing(self) -> bool:
        """Whether the views of the cursor's entry have yet to be shown."""
        return self._computing or self.gallery.filling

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

    def show(self, page: Page, row: int | None = None) -> None:
        """Show a page, with a list's cursor on `row` or else on the first entry worth a look."""
        self.app.workers.cancel_node(self)
        before, self.page, self._drawn, self._computing = self.page, page, None, False
        self._pane.display = not isinstance(page, View)
        self.list.display = isinstance(page, Listing)
        self.heatmap.display = isinstance(page, PairGrid)
        if isinstance(page, Listing):
            self._pane.set_title(page.title)
            self.list.show(page.grid, page.start if row is None else row)
        elif isinstance(page, PairGrid):
            self._pane.set_title(page.matrix.title)
            if not (isinstance(before, PairGrid) and before.matrix.rows == page.matrix.rows):
                self.heatmap.row, self.heatmap.column = page.start
            self.heatmap.show(replace(page.matrix, title=""))
        else:
            self.gallery.show([page])
            self.gallery.mark(0)
        self.on_resize()

    def on_resize(self) -> None:
        room, page = self.size, self.page
        if not room.area or page is None:
            return
        taken = Size(0, room.height)
        if isinstance(page, Listing):
            taken = _above(page, room) if page.wide else _beside(page, room)
        elif isinstance(page, PairGrid):
            taken = _heatmap_size(page, room)
        stacked = taken.width == room.width
        left = room - ((0, taken.height) if stacked else (taken.width, 0))
        if taken != self._taken and not isinstance(page, View):
            self.gallery.clear()
            self._drawn = None
        self._taken = taken
        if stacked != self.has_class("stacked"):
            # Only this widget's rule changes, and Textual would restyle every pane in it too.
            self.set_class(stacked, "stacked", update=False)
            self.app.stylesheet.update_nodes([self])
        self._pane.styles.width, self._pane.styles.height = taken
        self.gallery.display = bool(left.area)
        self._across, down = gallery_shape(left)
        self._count = self._across * down
        is_alerts = isinstance(page, Listing) and page.enter == "fix"
        self._brief = left.height < (_LOWEST_EVIDENCE if is_alerts else _LEAST_CHART.height)
        if isinstance(page, Listing) and not page.wide:
            self._fit_bars(page, taken.width)
        elif isinstance(page, Listing) and page.enter == "column":
            self._fit_values(page.grid, taken.width)
        self._draw_entries()

    def on_pick_list_highlighted(self) -> None:
        self._draw_entries()

    def on_heatmap_highlighted(self) -> None:
        self._draw_entries()

    def _fit_bars(self, page: Listing, width: int) -> None:
        """Where bars would cut a list's names, leave them out, or a ranking's other columns."""
        grid = page.grid
        if _text_width(grid) + _LEAST_BAR + _FRAME.width + 1 > width:
            grid = _first_columns(grid, 2) if page.ranked else replace(grid, charts=())
        if (grid.header, bool(grid.charts)) != (self.list.grid.header, bool(self.list.grid.charts)):
            self.list.show(grid)

    def _fit_values(self, grid: Grid, width: int) -> None:
        """Leave the last column out of the overview where it would cut the names."""
        short = _first_columns(grid, -1)
        fits = _text_width(short) + _LEAST_BAR + _BAR + _FRAME.width + 2 <= width
        if fits != (self.list.grid.header == grid.header):
            self.list.show(grid if fits else short)

    def _draw_entries(self) -> None:
        """Show the page of views that holds the cursor's. A move within it redraws only titles."""
        page = self.page
        if isinstance(page, View | None) or not self.gallery.display:
            return
        if isinstance(page, Listing):
            row, at, total = 0, self.list.row, len(page.entries)
        else:
            row, at, total = self.heatmap.row, self.heatmap.column, len(page.matrix.columns)
        start = page.start if isinstance(page, Listing) else 0
        first = max(min(at - (at - start) % self._count, total - self._count), 0)
        places = range(total)[first : first + self._count]
        if (wanted := (row, places, self._across, self._brief)) == self._drawn:
            self.app.workers.cancel_node(self)
            self.gallery.mark(at - first)
            self._computing = False
            return
        entries = [
            page.entries[n] if isinstance(page, Listing) else page.entry(row, n) for n in places
        ]
        drawers: Sequence[Callable[[], View]] = [
            own.brief if self._brief and own.brief else own.draw for own in entries
        ]

        def drawn(views: list[View]) -> None:
            self.gallery.show(views, self._across)
            self.gallery.mark(at - first)
            self._drawn, self._computing = wanted, False

        self._computing = True
        work(
            self, lambda: [draw() for draw in drawers], drawn, group="entries", failed=self._failed
        )

    def _failed(self, error: Exception) -> None:
        self._computing = False
        self.notify(str(error), severity="error")


def _first_columns(grid: Grid, stop: int) -> Grid:
    return replace(grid, header=grid.header[:stop], rows=[row[:stop] for row in grid.rows])


def _text_width(grid: Grid) -> int:
    return sum(widest(cells) + 1 for cells in zip(grid.header, *measured(grid.rows), strict=True))


def _beside(page: Listing, room: Size) -> Size:
    """Return the size of a list at the left. It cuts names only to leave room for a chart."""
    grid = page.grid
    whole = _text_width(grid) + _FRAME.width + 1
    most = max(room.width - _LEAST_CHART.width, room.width * 2 // 5)
    if page.ranked:
        most = max(most, min(whole + _LEAST_BAR, room.width // 2))
    bars = _BAR + len(grid.header) if room.width > 2 * _LEAST_CHART.width else _LEAST_BAR
    return room.with_width(
        min(whole + bars if page.ranked or whole + _LEAST_BAR <= most else whole, most)
    )


def _above(page: Listing, room: Size) -> Size:
    whole = len(page.entries) + bool(page.grid.header) + _FRAME.height
    if room.height >= 2 * _LEAST_CHART.height or page.enter == "fix":
        return room.with_height(min(whole, room.height // 2 + 1))
    fits_chart = whole + _LEAST_CHART.height <= room.height
    return room.with_height(whole if fits_chart else room.height - _BRIEF_LINES)


def _heatmap_size(page: PairGrid, room: Size) -> Size:
    """Return the size of a heatmap, which leaves room for pairs wherever it can do without."""
    count, names = len(page.matrix.rows), widest(page.matrix.rows)
    width = names + count * max(_HEATMAP_CELL, min(names + 2, 14)) + _FRAME.width + 1
    headings = MatrixLayout(page.matrix, room.width - _FRAME.width, PLAIN).header_lines
    lines = _FRAME.height + headings + 1
    for cell in (5, 3, 1):
        if lines + cell * count + _LEAST_CHART.height + 2 * cell <= room.height:
            return room.with_height(lines + cell * count)
    if width + _LEAST_CHART.width <= room.width or room.width >= 4 * _LEAST_CHART.width:
        return room.with_width(min(width, room.width - _LEAST_CHART.width - _BAR))
    spare = room.height - lines - count
    return room.with_height(lines + count) if spare >= _LEAST_CHART.height - 3 else room
