"""How a page of the Explore screen shares its room between its list and its entries' views."""

from dataclasses import dataclass, replace

from textual.geometry import Size

from foldwise.charts.look import PLAIN
from foldwise.charts.matrix import MatrixLayout
from foldwise.charts.text_layout import widest
from foldwise.views.blocks import Grid
from foldwise.views.explore.pages import Listing, Page, PairGrid
from foldwise.views.lazy_list import measured
from foldwise.widgets.gallery import gallery_shape
from foldwise.widgets.pane import FRAME

_LEAST_CHART = Size(44, 13)
_LOWEST_EVIDENCE = 20
_LOWEST_ALERT = 17
_BRIEF_LINES = 4
_BAR = 12
_LEAST_BAR = 6
_HEATMAP_CELL = 7


@dataclass(frozen=True)
class Shares:
    taken: Size
    """The size of the list or the heatmap."""
    left: Size
    """The room for the views: `count` of them, in `across` columns."""
    across: int
    count: int
    brief: bool
    """Whether that room is too low for charts."""


def share(page: Page, room: Size) -> Shares:
    taken = Size(0, room.height)
    if isinstance(page, Listing):
        taken = _above(page, room) if page.wide else _beside(page, room)
        if not page.wide and _wastes_less_above(page, taken, room):
            taken = _above(page, room)
    elif isinstance(page, PairGrid):
        taken = _heatmap_size(page, room)
    left = room - ((0, taken.height) if taken.width == room.width else (taken.width, 0))
    across, down = gallery_shape(left)
    is_alerts = isinstance(page, Listing) and page.enter == "fix"
    brief = left.height < (_LOWEST_ALERT if is_alerts else _LEAST_CHART.height)
    return Shares(taken, left, across, across * down, brief)


def fitted_grid(page: Listing, width: int) -> Grid:
    """Return a list's grid for a pane of `width`, without what would cut its names.

    That is its bars, or a ranking's other columns, or the last column of the overview.
    """
    grid = page.grid
    if not page.wide and _text_width(grid) + _LEAST_BAR + FRAME.width + 1 > width:
        return _first_columns(grid, 2) if page.ranked else replace(grid, charts=())
    if page.wide and page.enter == "column":
        short = _first_columns(grid, -1)
        return grid if _text_width(short) + _LEAST_BAR + _BAR + FRAME.width + 2 <= width else short
    return grid


def _first_columns(grid: Grid, stop: int) -> Grid:
    return replace(grid, header=grid.header[:stop], rows=[row[:stop] for row in grid.rows])


def _text_width(grid: Grid) -> int:
    return sum(widest(cells) + 1 for cells in zip(grid.header, *measured(grid.rows), strict=True))


def _beside(page: Listing, room: Size) -> Size:
    """Return the size of a list at the left. It cuts names only to leave room for a chart."""
    grid = page.grid
    whole = _text_width(grid) + FRAME.width + 1
    most = max(room.width - _LEAST_CHART.width, room.width * 2 // 5)
    if page.ranked:
        most = max(most, min(whole + _LEAST_BAR, room.width // 2))
    bars = _BAR + len(grid.header) if room.width > 2 * _LEAST_CHART.width else _LEAST_BAR
    return room.with_width(
        min(whole + bars if page.ranked or whole + _LEAST_BAR <= most else whole, most)
    )


def _wastes_less_above(page: Listing, beside: Size, room: Size) -> bool:
    """Return whether a short list leaves less room empty above its views than beside them."""
    lines = len(page.entries) + 1 + FRAME.height
    under = room.height - lines
    return under >= _LOWEST_EVIDENCE and (room.width - beside.width) * lines < beside.width * under


def _above(page: Listing, room: Size) -> Size:
    whole = len(page.entries) + bool(page.grid.header) + FRAME.height
    if room.height >= 2 * _LEAST_CHART.height or page.enter != "column":
        return room.with_height(min(whole, room.height // 2 + 1))
    fits_chart = whole + _LEAST_CHART.height <= room.height
    return room.with_height(whole if fits_chart else room.height - _BRIEF_LINES)


def _heatmap_size(page: PairGrid, room: Size) -> Size:
    """Return the size of a heatmap, which leaves room for pairs wherever it can do without."""
    count, names = len(page.matrix.rows), widest(page.matrix.rows)
    width = names + count * max(_HEATMAP_CELL, min(names + 2, 14)) + FRAME.width + 1
    headings = MatrixLayout(page.matrix, room.width - FRAME.width, PLAIN).header_lines
    lines = FRAME.height + headings + 1
    for cell in (5, 3, 1):
        if lines + cell * count + _LEAST_CHART.height + 2 * cell <= room.height:
            return room.with_height(lines + cell * count)
    if width + _LEAST_CHART.width <= room.width or room.width >= 4 * _LEAST_CHART.width:
        return room.with_width(min(width, room.width - _LEAST_CHART.width - _BAR))
    spare = room.height - lines - count
    return room.with_height(lines + count) if spare >= _LEAST_CHART.height - 3 else room
