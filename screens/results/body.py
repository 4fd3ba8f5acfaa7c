"""The part of the Results screen under its headline, arranged for the size of the window."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from textual.app import ComposeResult
from textual.containers import Container, Horizontal
from textual.geometry import Size
from textual.widget import Widget

from foldwise.charts.look import Look
from foldwise.runs.store.run import StoredRun
from foldwise.screens.results.position import ViewPosition
from foldwise.screens.results.view_pane import ViewPane
from foldwise.views.blocks import View
from foldwise.views.layout import lay_out
from foldwise.widgets.appearance import look_of
from foldwise.widgets.dashboard import LEAST_PLOT, Card, Cards, Dashboard, stretches
from foldwise.widgets.pane import FRAME, Pane
from foldwise.widgets.side_list import SideList

_CARD = Size(46, 17)
"""The room for each pane that fills space beside a small view."""
_LEAST_VIEW_WIDTH = 70
_FILLED = 0.6


@dataclass(frozen=True)
class Content:
    """A view, with what a larger window shows in its place or beside it."""

    view: View
    panes: Cards = ()
    related: Callable[[], Sequence[Card]] = tuple
    """Returns panes for any space that the view leaves, the most useful first."""


class ResultsBody(Horizontal):
    """The list of views down the side, the current view, and further panes."""

    DEFAULT_CSS = """
    ResultsBody { height: 1fr; }
    ResultsBody > #side { padding: 0; }
    ResultsBody > .beside { layout: horizontal; }
    """

    def __init__(self, position: ViewPosition) -> None:
        super().__init__()
        self._position = position
        self.side, self.view_pane, self.dashboard = SideList(), ViewPane(), Dashboard()
        self._side_frame = Pane(self.side, title="Views", id="side")
        self._frame = Pane(self.view_pane, framed=False)
        self._stage = Container(self._frame, self.dashboard)

    def compose(self) -> ComposeResult:
        yield from (self._side_frame, self._stage)

    @property
    def shows_view(self) -> bool:
        """Whether the view itself is shown, and not panes in its place."""
        return self._frame.display

    @property
    def target(self) -> Widget | None:
        """The widget that takes the keys when a view is opened."""
        if self.shows_view:
            return self.view_pane.target
        return self.side if self._side_frame.display else None

    def show(
        self, content: Content, run: StoredRun | None, size: Size | None, *, listed: bool
    ) -> None:
        """Show `content` in panes within `size`, or bare if that is None.

        `listed` says whether the run has views to list.
        """
        self._side_frame.display = listed and size is not None
        self._frame.framed = size is not None
        if size and listed:
            views = self._position.views
            self.side.show([(v.group, v.title) for v in views], views.index(self._position.view))
            width = self.side.wanted_width + 2
            self._side_frame.styles.width = width
            size = Size(size.width - width, size.height)
        self._frame.display = not (size and content.panes)
        if size and content.panes:
            self.dashboard.show(content.panes, size)
            return
        self._frame.set_title(content.view.title or (self._position.view.title if listed else ""))
        self.view_pane.show(content.view, run, size and size - FRAME)
        self._share(content, size)

    def _share(self, content: Content, size: Size | None) -> None:
        """Give related panes the space below the view, or else beside it, if there is enough."""
        used = self.view_pane.used(size - FRAME) if size else None
        width = height = None
        cards: Cards = ()
        spare, look = Size(), look_of(self.app)

        def filling(room: Size) -> Cards:
            return _in_rows(content.related(), room, look)

        if size and used is not None:
            below = Size(size.width, size.height - used.height - FRAME.height)
            own_width = max(used.width + FRAME.width + 1, _LEAST_VIEW_WIDTH)
            beside = Size(size.width - own_width, size.height)
            if below.height >= LEAST_PLOT and (cards := filling(below)):
                height, spare = size.height - below.height, below
            elif beside.width >= _CARD.width and (cards := filling(beside)):
                width, spare = own_width, beside
        if self._stage.has_class("beside") != bool(width):
            # Only the stage's rule changes, and Textual would restyle every pane in it too.
            self._stage.set_class(bool(width), "beside", update=False)
            self.app.stylesheet.update_nodes([self._stage])
        self._frame.styles.width, self._frame.styles.height = width, height
        self.dashboard.show(cards, spare)


def _in_rows(cards: Sequence[Card], size: Size, look: Look) -> Cards:
    """Return as many of the cards as fit, in equal rows, without any too short for its pane."""
    if not cards:
        return ()
    across, down = _grid_for(len(cards), size)
    pane = Size(size.width // across, size.height // down) - FRAME

    def fills(card: Card) -> bool:
        blocks = card.view.blocks
        if stretches(blocks):
            return True
        return len(lay_out(blocks, pane.width, pane.height, look).lines) >= pane.height * _FILLED

    cards = [*filter(fills, cards)] or cards
    across, down = _grid_for(len(cards), size)
    return [cards[row * across :][:across] for row in range(down)]


def _grid_for(cards: int, size: Size) -> tuple[int, int]:
    """Return how many panes go across and down."""
    across = max(min(size.width // _CARD.width, 3), 1)
    down = max(min(size.height // _CARD.height, -(-cards // across)), 1)
    return min(across, cards // down), down
