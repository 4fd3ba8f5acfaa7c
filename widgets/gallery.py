"""Several views side by side, each in a titled pane."""

from __future__ import annotations

from collections.abc import Sequence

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
        for panel, view in zip(self._shown, views, strict=True):
            self._panes[panel].styles.height = f"{min(sum(map(_lines, view.blocks)) + 2, 24)}fr"
            panel.show(view)

    def mark(self, current: int) -> None:
        """Make one of the views the current one, which its title shows if there are others."""
        had_focus = self.current.has_focus
        for at, panel in enumerate(self._shown):
            marked = at == current and len(self._shown) > 1
            self._panes[panel].set_title("▸ " * marked + (panel.view.title if panel.view else ""))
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
