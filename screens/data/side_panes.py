"""The panes beside the Data screen's table: the column under the cursor, and the steps."""

from __future__ import annotations

from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, TypeVar

from textual.app import ComposeResult
from textual.widget import Widget

from foldwise.datasets.table import Table
from foldwise.screens.data.column_pane import ColumnLine
from foldwise.screens.session.session import Session
from foldwise.widgets.pane import FRAME, Box, Pane, is_roomy

if TYPE_CHECKING:
    from foldwise.screens.data.steps import Steps
    from foldwise.views.explore.column_preview import ColumnPreview
    from foldwise.widgets.view_panel import ViewPanel

W = TypeVar("W", bound=Widget)


class SidePanes(Box):
    """Describes the cursor's column: in panes if there is room or they are wanted.

    Otherwise `line` does, which the screen puts under the table.
    """

    DEFAULT_CSS = "SidePanes { width: 30%; min-width: 41; max-width: 56; }"

    def __init__(self, session: Session, new_steps: Callable[[], Steps]) -> None:
        super().__init__()
        self._session, self._new_steps = session, new_steps
        self._column, self._recipe = Pane(), Pane(title="Steps")
        self.line = ColumnLine(self._show_column)
        self.display = self._recipe.display = False
        self.wanted: bool | None = None
        """Whether the user has asked for the panes. By default a large window has them."""

    def compose(self) -> ComposeResult:
        yield from (self._column, self._recipe)

    def show(self, table: Table, column: str) -> None:
        session, line = self._session, self.line
        wanted = is_roomy(session.app.size) if self.wanted is None else self.wanted
        was, self.display, line.display = self.display, wanted, not wanted
        if not session.building:
            line.describe(table, session.problem, column, charts=wanted)
        if not was and line.preview:
            self._show_column(line.preview)
        self._show_steps()

    @cached_property
    def _panel(self) -> ViewPanel:
        from foldwise.widgets.view_panel import ViewPanel

        return self._mount_in(self._column, ViewPanel())

    @cached_property
    def _steps(self) -> Steps:
        return self._mount_in(self._recipe, self._new_steps())

    def _mount_in(self, pane: Pane, widget: W) -> W:
        self.call_later(pane.mount(widget))
        return widget

    def _show_column(self, preview: ColumnPreview) -> None:
        if self.display:
            self._column.set_title(preview.view.title)
            self._panel.show(preview.view)
            self._show_steps()

    def _show_steps(self) -> None:
        window = self._session.app.size
        described = self.line.preview is not None  # Its thread imports what the steps need.
        self._recipe.display = described and self.display and is_roomy(window)
        if self._recipe.display:
            self._recipe.styles.height = min(self._steps.show() + FRAME.height, window.height // 3)
