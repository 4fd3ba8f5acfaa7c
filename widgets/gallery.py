"""Several views side by side, each in a titled pane."""

from __future__ import annotations

import asyncio
from collections.abc import Sequence
from contextlib import suppress

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.geometry import Size

from foldwise.charts.chart import Bars, Boxes, Matrix
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.widgets.pane import Pane
from foldwise.widgets.view_panel import ViewPanel

_MOST = 3
"""Across, and down."""
_LEAST_PANE = Size(50, 18)
_CHART_LINES = 13
_TALLEST = 24
_LAYOUT_SECONDS = 0.5


def gallery_shape(room: Size) -> tuple[int, int]:
    """Return how many panes fit across and down."""
    across, down = (have // need for have, need in zip(room, _LEAST_PANE, strict=True))
    return max(min(across, _MOST), 1), max(min(down, _MOST), 1)


class Gallery(Horizontal):
    """Shows views down each column in turn. Only the current one takes the focus."""

    DEFAULT_CSS = """
    Gallery > Vertical { width: 1fr; }
    Gallery Pane { min-height: 4; }
    """

    def __init__(self) -> None:
        super().__init__()
        self._panels = [[ViewPanel() for _ in range(_MOST)] for _ in range(_MOST)]
        self._panes = {panel: Pane(panel) for column in self._panels for panel in column}
        self._columns = [Vertical(*map(self._panes.__getitem__, own)) for own in self._panels]
        self._shown: list[ViewPanel] = []
        self._views: Sequence[View] = ()
        self._layout: object = None
        self.filling = False
        """Whether the views are waiting for their panes to be laid out."""
        self.current = self._panels[0][0]
        for column in self._columns[1:]:
            column.display = False
        for pane in list(self._panes.values())[1:]:
            pane.display = False

    def compose(self) -> ComposeResult:
        yield from self._columns

    def show(self, views: Sequence[View], across: int = 1) -> None:
        """Show `views` in up to `across` columns."""
        across = max(min(across, len(views)), 1)
        each, more = divmod(len(views), across)
        counts = [(each + (at < more)) * (at < across) for at in range(_MOST)]
        self._shown = [p for own, n in zip(self._panels, counts, strict=True) for p in own[:n]]
        for column, count in zip(self._columns, counts, strict=True):
            column.display = bool(count)
        for panel, pane in self._panes.items():
            pane.display = panel in self._shown
        heights = [min(sum(map(_lines, view.blocks)) + 2, _TALLEST) for view in views]
        for panel, height in zip(self._shown, heights, strict=True):
            self._panes[panel].styles.height = f"{height}fr"
        self._views, layout = views, (counts, heights if max(counts) > 1 else [])
        if layout == self._layout and not self.filling:
            self._fill()
        else:
            self.clear()
            self._layout, self.filling = layout, True
            self.run_worker(self._fill_when_laid_out, exclusive=True)  # type: ignore[arg-type]

    def clear(self) -> None:
        """Empty the panes before their sizes change, so that no chart is drawn twice."""
        self._layout = None
        for panel in self._panes:
            if panel.view:
                panel.show(None)

    async def _fill_when_laid_out(self) -> None:
        laid_out = asyncio.Event()
        self.call_after_refresh(laid_out.set)
        with suppress(TimeoutError):  # A hidden screen is not refreshed.
            await asyncio.wait_for(laid_out.wait(), _LAYOUT_SECONDS)
        self._fill()

    def _fill(self) -> None:
        self.filling = False
        for panel, view in zip(self._shown, self._views, strict=True):
            panel.show(view)

    def mark(self, current: int) -> None:
        """Make one of the views the current one, which its title shows if there are others."""
        had_focus = self.current.has_focus
        for at, panel in enumerate(self._shown):
            marked = at == current and len(self._shown) > 1
            self._panes[panel].set_title("▸ " * marked + self._views[at].title)
            panel.can_focus = at == current
            self.current = panel if at == current else self.current
        if had_focus:
            self.screen.set_focus(self.current)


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
