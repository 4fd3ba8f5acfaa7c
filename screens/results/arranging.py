"""How a larger window shares its room between a view and further panes."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from textual.geometry import Size

from foldwise.charts.look import Look
from foldwise.screens.results.view_pane import room_used
from foldwise.views.blocks import Block, View, charts_in
from foldwise.views.layout_cache import page_of
from foldwise.widgets.dashboard import LEAST_PLOT, Card, Cards, stretches
from foldwise.widgets.pane import FRAME

_CARD = Size(46, 17)
"""The room for each pane that fills space beside a small view."""
_LEAST_VIEW_WIDTH = 70
_FILLED = 0.6
_LONE_PLOT = Size(110, 44)
"""A view of one plot gains nothing from more room than this, so further panes go beside it."""


@dataclass(frozen=True)
class Content:
    """A view, with what a larger window shows in its place or beside it."""

    view: View
    panes: Cards = ()
    related: Callable[[], Sequence[Card]] = tuple
    """Returns panes for any space that the view leaves, the most useful first."""
    filler: Callable[[], Sequence[Block]] = tuple
    """Returns a plot for space that is too small for panes, if the view has none of its own."""


@dataclass(frozen=True)
class Arrangement:
    """The view's pane and the other panes, each with its size."""

    view: View | None
    """None if the cards take its place."""
    size: Size | None = None
    """None in a small window, where the view has no frame."""
    cards: Cards = ()
    spare: Size = Size()  # noqa: RUF009 - a tuple


def arrange(content: Content, size: Size | None, look: Look) -> Arrangement:
    """Give related panes the space below the view, or else beside it, if there is enough."""
    view = content.view
    if size and content.panes:
        return Arrangement(None, None, content.panes, size)
    if size and (used := _room_wanted(view, size, look)) is not None:
        below = Size(size.width, size.height - used.height - FRAME.height)
        own_width = max(used.width + FRAME.width + 1, _LEAST_VIEW_WIDTH)
        beside = Size(size.width - own_width, size.height)
        if below.height >= LEAST_PLOT and (cards := _in_rows(content.related(), below, look)):
            return Arrangement(view, size.with_height(size.height - below.height), cards, below)
        if beside.width >= _CARD.width and (
            cards := _in_rows(content.related(), beside, look, only_full=stretches(view.blocks))
        ):
            return Arrangement(view, size.with_width(own_width), cards, beside)
    return Arrangement(replace(view, filler=lambda: view.filler() or content.filler()), size)


def _room_wanted(view: View, size: Size, look: Look) -> Size | None:
    if not stretches(view.blocks):
        return room_used(view, size - FRAME, look)
    is_lone = len(charts_in(view)) == 1 and size.height >= _LONE_PLOT.height
    return size.with_width(max(_LONE_PLOT.width, size.width * 3 // 5)) if is_lone else None


def _in_rows(cards: Sequence[Card], size: Size, look: Look, *, only_full: bool = False) -> Cards:
    """Return as many of the cards as fit, in equal rows, without any too short for its pane.

    If all are too short they are kept, unless `only_full`.
    """
    if not cards:
        return ()
    across, down = _grid_for(len(cards), size)
    pane = Size(size.width // across, size.height // down) - FRAME

    def fills(card: Card) -> bool:
        if stretches(card.view.blocks):
            return True
        return len(page_of(card.view, *pane, look).lines) >= pane.height * _FILLED

    if not (full := [*filter(fills, cards)]) and only_full:
        return ()
    cards = full or cards
    across, down = _grid_for(len(cards), size)
    if (across, down) == (3, 1) and size.height >= 2 * _CARD.height:  # They would be slivers.
        wide, *others = sorted(cards[:3], key=lambda card: not stretches(card.view.blocks))
        return [[wide], others]
    return [cards[row * across :][:across] for row in range(down)]


def _grid_for(cards: int, size: Size) -> tuple[int, int]:
    """Return how many panes go across and down."""
    across = max(min(size.width // _CARD.width, 3), 1)
    down = max(min(size.height // _CARD.height, -(-cards // across)), 1)
    return min(across, cards // down), down
