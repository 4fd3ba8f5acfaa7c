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
    from foldwise.views.explore.glance import Glance

_REST_SECONDS = 0.05
"""Longer than between the repeats of a held key, which so draws no column that it passes."""
_SPARKLINE = 12
_FOR_PANES = ("charts.histogram", "screens.data.steps")
"""Imported in the thread, so that showing the panes does not hold up a key."""


class ColumnLine(LineView, can_focus=False):
    """Describes a column in one line. It computes in a thread, and tells `on_glance` too."""

    DEFAULT_CSS = "ColumnLine { height: 1; }"

    def __init__(self, on_glance: Callable[[Glance], None]) -> None:
        super().__init__()
        self._on_glance = on_glance
        self._glance: Glance | None = None
        self._asked: tuple[Table, object, str] | None = None
        self._compute = lru_cache(64)(_glance)

    def describe(self, table: Table, problem: object, name: str, *, charts: bool) -> None:
        if self._asked and self._asked[:2] != (table, problem):
            self._compute = lru_cache(64)(_glance)  # Let go of the earlier table.
        elif self._asked == (table, problem, name):
            return
        self._asked, compute = (table, problem, name), self._compute

        def job() -> Glance:
            time.sleep(_REST_SECONDS)
            if charts:
                for module in _FOR_PANES:
                    import_module(f"foldwise.{module}")
            return compute(table, problem, name)

        work(self, job, self._show, group="glance")

    @property
    def glance(self) -> Glance | None:
        return self._glance

    def fit(self, width: int, height: int | None) -> int:
        return 1

    def line(self, y: int) -> Text:
        if y or self._glance is None:
            return Text()
        look, glance = self.look, self._glance
        name = look.name(glance.view.title, self.size.width // 3)
        line = Text.assemble(
            " ", (name, "bold"), " ", sparkline(glance.heights, _SPARKLINE, look), " "
        )
        return line + look.text(glance.words, "muted", self.size.width - line.cell_len)

    def _show(self, glance: Glance) -> None:
        self._glance = glance
        self.refresh()
        self._on_glance(glance)


def _glance(table: Table, problem: object, name: str) -> Glance:
    from foldwise.engine.profiling.targets import Targets
    from foldwise.views.explore.glance import glance

    return glance(table, name, Targets.of(problem))
