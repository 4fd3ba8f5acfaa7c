"""Several views side by side, each in a titled pane."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import accumulate, pairwise

from textual.app import ComposeResult
from textual.geometry import Region, Size

from foldwise.charts.chart import Bars, Boxes, Matrix
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.widgets.pane import FRAME, Box, Pane
from foldwise.widgets.view_panel import ViewPanel

_MOST = 3
"""Across, and down."""
_LEAST_PANE = Size(50, 18)
_CHART_LINES = 13
_TALLEST = 24
_LOWEST = 4


def gallery_shape(room: Size) -> tuple[int, int]:
    """Return how many panes fit across and down."""
    across, down = (have // need for have, need in zip(room, _LEAST_PANE, strict=True))
    return max(min(across, _MOST), 1), max(min(down, _MOST), 1)


class Gallery(Box):
    """Shows views down each column in turn. Only the current one takes the focus."""

    DEFAULT_CSS = "Gallery > Pane { position: absolute; }"

    def __init__(self) -> None:
        super().__init__()
        self._panels = [ViewPanel() for _ in range(_MOST * _MOST)]
        self._panes = [*map(Pane, self._panels)]
        self._views: Sequence[View] = ()
        self.current = self._panels[0]
        for pane in self._panes[1:]:
            pane.display = False

    def compose(self) -> ComposeResult:
        yield from self._panes

    def show(self, views: Sequence[View], size: Size, across: int = 1) -> None:
        """Show `views` in up to `across` columns, in a space of `size`."""
        self._views = views
        for at, pane in enumerate(self._panes):
            pane.display = at < len(views)
        for at, region in enumerate(_regions(views, size, across)):
            self._panes[at].place(region)
            self._panels[at].show(views[at], size=region.size - FRAME)

    def clear(self) -> None:
        """Empty the panes, but leave them in place, so that the focus stays."""
        for panel in self._panels:
            if panel.view:
                panel.show(None)

    def steps_to_prepare(
        self, views: Sequence[View], size: Size, across: int = 1
    ) -> Iterator[Callable[[], None]]:
        """Yield the short steps that make showing these views quick."""
        for view, region in zip(views, _regions(views, size, across), strict=True):
            yield partial(self.current.prepare, view, region.size - FRAME)

    def mark(self, current: int) -> None:
        """Make one of the views the current one, which its title shows if there are others."""
        had_focus = self.screen.focused is self.current  # `has_focus` follows it late.
        for at, (panel, view) in enumerate(zip(self._panels, self._views, strict=False)):
            marked = at == current and len(self._views) > 1
            self._panes[at].set_title("▸ " * marked + view.title)
            panel.can_focus = at == current
            self.current = panel if at == current else self.current
        if had_focus:
            self.screen.set_focus(self.current)


def _regions(views: Sequence[View], size: Size, across: int) -> list[Region]:
    across = max(min(across, len(views)), 1)
    each, more = divmod(len(views), across)
    regions: list[Region] = []
    for column, (left, right) in enumerate(_shares([1] * across, size.width)):
        own = views[len(regions) :][: each + (column < more)]
        wanted = [min(sum(map(_lines, view.blocks)) + FRAME.height, _TALLEST) for view in own]
        regions += [Region.from_corners(left, a, right, b) for a, b in _shares(wanted, size.height)]
    return regions


def _shares(weights: Sequence[int], room: int) -> list[tuple[int, int]]:
    """Return the start and end of each part of `room`. None is shorter than `_LOWEST`."""
    low = {at for at, weight in enumerate(weights) if weight * room < _LOWEST * sum(weights)}
    total = sum(weight for at, weight in enumerate(weights) if at not in low) or 1
    rest = room - _LOWEST * len(low)
    parts = (_LOWEST * total if at in low else own * rest for at, own in enumerate(weights))
    return [*pairwise(end // total for end in accumulate(parts, initial=0))]


def _lines(block: Block) -> int:
    """Return about how many lines a block would like, so that a short table gets a low pane."""
    match block:
        case Line():
            return 1 + len(block.text) // _LEAST_PANE.width
        case Grid():
            return len(block.rows) + 2
        case Matrix():
            return 2 * len(block.rows) + 4
        case Boxes():
            return len(block.boxes) + 4
        case Bars():
            return len(block.labels) + 2
    return _CHART_LINES
