"""Rows of titled panes that fill a space between them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import TypeAlias

from textual import events
from textual.actions import SkipAction
from textual.geometry import Region, Size
from textual.timer import Timer

from foldwise.charts.draw import Stretching
from foldwise.charts.look import Look
from foldwise.views.blocks import Block, View, leaves
from foldwise.views.layout import Page
from foldwise.views.layout_cache import page_of
from foldwise.views.links import Target
from foldwise.widgets.appearance import look_of
from foldwise.widgets.pane import FRAME, Box, Pane
from foldwise.widgets.view_panel import ViewPanel

LEAST_PLOT = 12
"""The lines that a pane needs for a legible plot, with its frame."""
_BETWEEN_PLOTS = 1.5
"""Seconds. It is longer than between a job's updates, each of which redraws a plot too."""


@dataclass(frozen=True)
class Card:
    """What one pane shows, under the view's title. Enter on it opens `target`."""

    view: View
    target: Target | None = None
    width: int = 1
    """Its share of the row's width."""


Cards: TypeAlias = Sequence[Sequence[Card]]


def stretches(blocks: Sequence[Block]) -> bool:
    """Return whether any of the blocks is a plot, which fills any height."""
    return any(isinstance(block, Stretching) for block in leaves(blocks))


class _CardPanel(ViewPanel):
    """Shows as much as fits of a card that opens in full, and scrolls any other."""

    fills = True
    target: Target | None = None

    @property
    def can_open(self) -> bool:
        return self.target is not None

    def compose_page(self, width: int, height: int | None) -> Page:
        page = super().compose_page(width, height)
        return Page(page.lines[:height], page.placed) if self.target else page

    def action_choose(self) -> None:
        if self.target is None:
            raise SkipAction
        self.post_message(self.Opened(self.target))

    def on_click(self, event: events.Click) -> None:
        if self.target:
            event.prevent_default()
            self.action_choose()


class Dashboard(Box):
    """Rows with a plot share the height that the other rows leave. Panes are made as needed."""

    DEFAULT_CSS = "Dashboard > Pane { position: absolute; }"

    def __init__(self) -> None:
        super().__init__()
        self._panes: list[tuple[Pane, _CardPanel]] = []
        self._places: list[tuple[str, Region]] = []
        self._waiting: dict[_CardPanel, View] = {}
        self._timer: Timer | None = None

    def show(self, rows: Cards, size: Size, *, live: bool = False) -> None:
        """Show these cards in a space of `size`. With none, the dashboard is hidden.

        If they are a `live` job's, changed plots are redrawn in turn, for slow connections.
        """
        rows = [row for row in rows if row]
        self.display = bool(rows)
        placed = _placed(rows, size, look_of(self.app)) if rows else []
        before, self._places = self._places, [(card.view.title, at) for card, at in placed]
        in_turn = live and before == self._places
        waiting = {}
        self.add_panes(len(placed))
        for at, (pane, _) in enumerate(self._panes):
            pane.display = at < len(placed)
        for (pane, panel), (card, region) in zip(self._panes, placed, strict=False):
            pane.place(region)
            pane.set_title(card.view.title)
            panel.target = card.target
            if not (in_turn and stretches(card.view.blocks)):
                panel.show(card.view, size=region.size - FRAME)
            elif panel.view != card.view:
                waiting[panel] = card.view
        # Those that were waiting already keep their turn.
        self._waiting = {own: waiting[own] for own in (*self._waiting, *waiting) if own in waiting}
        self._show_next_plot()

    def _show_next_plot(self) -> None:
        if self._timer:
            self._timer.stop()
        if panel := next(iter(self._waiting), None):
            panel.show(self._waiting.pop(panel))
        if self._waiting:
            self._timer = self.set_interval(_BETWEEN_PLOTS, self._show_next_plot)

    def add_panes(self, count: int) -> None:
        """Make hidden panes, until there are `count` in all."""
        while len(self._panes) < count:
            pane = Pane(panel := _CardPanel())
            pane.display = False
            self._panes.append((pane, panel))
            self.mount(pane)

    def steps_to_prepare(self, rows: Cards, size: Size) -> Iterator[Callable[[], None]]:
        """Yield the short steps that make showing these cards quick."""
        if rows := [row for row in rows if row]:
            placed = _placed(rows, size, look_of(self.app))
            self.add_panes(len(placed))
            for (_, panel), (card, region) in zip(self._panes, placed, strict=False):
                yield partial(panel.prepare, card.view, region.size - FRAME, fill=True)


def _placed(rows: Cards, size: Size, look: Look) -> list[tuple[Card, Region]]:
    placed, y = [], 0
    for row, height in zip(rows, _heights(rows, size, look), strict=True):
        for card, (left, right) in zip(row, _spans(row, size.width), strict=True):
            placed.append((card, Region(left, y, right - left, height)))
        y += height
    return placed


def _spans(row: Sequence[Card], width: int) -> list[tuple[int, int]]:
    ends = list(accumulate((card.width for card in row), initial=0))
    return list(pairwise(width * end // ends[-1] for end in ends))


def _heights(rows: Cards, size: Size, look: Look) -> list[int]:
    def needed(row: Sequence[Card]) -> int:
        return FRAME.height + max(
            len(page_of(card.view, right - left - FRAME.width, None, look).lines)
            for card, (left, right) in zip(row, _spans(row, size.width), strict=True)
        )

    growing = [at for at, row in enumerate(rows) if any(stretches(c.view.blocks) for c in row)]
    heights = [LEAST_PLOT if at in growing else needed(row) for at, row in enumerate(rows)]
    while sum(heights) > size.height:
        heights[heights.index(max(heights))] -= 1
    while sum(heights) < size.height:
        heights[min(growing or range(len(rows)), key=heights.__getitem__)] += 1
    return heights
