"""The column under the cursor: in a pane beside the table, or in one line under it."""

from __future__ import annotations

import time
from collections.abc import Callable
from functools import lru_cache
from importlib import import_module
from typing import TYPE_CHECKING

from rich.text import Text

from foldwise.charts.inline import sparkline
from foldwise.datasets.table import Table
from foldwise.screens.background import work
from foldwise.widgets.line_view import LineView

if TYPE_CHECKING:
    from foldwise.views.explore.column_preview import ColumnPreview

_REST_SECONDS = 0.05
"""Longer than between the repeats of a held key, which so draws no column that it passes."""
_SPARKLINE = 12
_REMEMBERED = 16
_FOR_PANES = ("plotext", "foldwise.charts.histogram", "foldwise.screens.data.steps")
"""Imported in the thread, so that showing the panes does not hold up a key."""


class ColumnLine(LineView, can_focus=False):
    """Describes a column in one line. It computes in a thread, and tells `on_preview` too."""

    DEFAULT_CSS = "ColumnLine { height: 1; }"

    def __init__(self, on_preview: Callable[[ColumnPreview], None]) -> None:
        super().__init__()
        self._on_preview = on_preview
        self._preview: ColumnPreview | None = None
        self._asked: tuple[Table, object, str] | None = None
        self._compute = lru_cache(_REMEMBERED)(_preview)

    def describe(self, table: Table, problem: object, name: str, *, charts: bool) -> None:
        if self._asked and self._asked[:2] != (table, problem):
            self._compute = lru_cache(_REMEMBERED)(_preview)  # Let go of the earlier table.
        elif self._asked == (table, problem, name):
            return
        self._asked, compute = (table, problem, name), self._compute

        def job() -> ColumnPreview:
            time.sleep(_REST_SECONDS)
            if charts:
                for module in _FOR_PANES:
                    import_module(module)
            return compute(table, problem, name)

        work(self, job, self._show, group="preview")

    @property
    def preview(self) -> ColumnPreview | None:
        return self._preview

    def fit(self, width: int, height: int | None) -> int:
        return 1

    def line(self, y: int) -> Text:
        if y or self._preview is None:
            return Text()
        look, preview = self.look, self._preview
        name = look.name(preview.view.title, self.size.width // 3)
        line = Text.assemble(
            " ", (name, "bold"), " ", sparkline(preview.heights, _SPARKLINE, look), " "
        )
        return line + look.text(preview.words, "muted", self.size.width - line.cell_len)

    def _show(self, preview: ColumnPreview) -> None:
        self._preview = preview
        self.refresh()
        self._on_preview(preview)


def _preview(table: Table, problem: object, name: str) -> ColumnPreview:
    from foldwise.engine.profiling.targets import Targets
    from foldwise.views.explore.column_preview import preview_column

    return preview_column(table, name, Targets.of(problem))
