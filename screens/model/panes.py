"""The panes beside the Model form on a large window: the field, columns, rows and alerts."""

from __future__ import annotations

from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical

from foldwise.analyses.fields import Field
from foldwise.screens.background import work
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.widgets.pane import Pane
from foldwise.widgets.view_panel import ViewPanel

_TWO_COLUMNS_FROM = 170
_FEW_CHOICES = 6


class FormPanes(Horizontal):
    """Shows what the form's choices come to. The form keeps the focus, so none of these has it."""

    DEFAULT_CSS = """
    FormPanes {
        & > Vertical { width: 1fr; }
        #field { height: 12; }
        #rows { height: 2fr; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._panels = {name: ViewPanel() for name in ("field", "columns", "rows", "alerts")}
        self._panes = {name: Pane(panel, id=name) for name, panel in self._panels.items()}
        self._more = Vertical(self._panes["rows"], self._panes["alerts"])
        for panel in self._panels.values():
            panel.can_focus = False
        self._problem: Any = None
        self._drawn: Any = None

    def compose(self) -> ComposeResult:
        yield Vertical(self._panes["columns"], self._panes["field"])
        yield self._more

    def fit(self, shown: bool, width: int) -> None:
        """Show or hide the panes, for a window of this width."""
        self.display, self._more.display = shown, width >= _TWO_COLUMNS_FROM
        self.styles.width = "56%" if self._more.display else "42%"
        self.show_problem(self._problem)

    def show_field(self, field: Field | None, words: str) -> None:
        """Explain a field, and list its choices if they have descriptions."""
        if not self.display:
            return
        blocks: list[Block] = [Line(line) for line in words.splitlines()]
        if field and any(field.choices.values()):
            names = list(field.choices)
            at = names.index(field.shown) if field.shown in names else 0
            first = max(at - 2, 0) if names[_FEW_CHOICES:] else 0
            rows = [(name, *field.choices[name]) for name in names[first:]]
            grid = Grid((), rows, text_columns=(0, 1), marked=(at - first,), asides=(1,))
            blocks.append(grid)
        self._show("field", View(field.label if field else "Form", tuple(blocks)))

    def show_problem(self, problem: Any) -> None:
        self._problem = problem
        if problem is None:
            self.app.workers.cancel_node(self)
            self._drawn = None
            for name in ("columns", "rows", "alerts"):
                self._show(name, View(name.title(), ()))
        elif self.display and problem is not self._drawn:
            self._drawn = problem
            work(self, lambda: _views(problem), self._show_all, group="panes")

    def _show_all(self, views: dict[str, View]) -> None:
        for name, view in views.items():
            self._show(name, view)

    def _show(self, name: str, view: View) -> None:
        if name != "field" or view != self._panels[name].view:
            self._panes[name].set_title(view.title)
            self._panels[name].show(view)


def _views(problem: Any) -> dict[str, View]:
    from foldwise.views.explore.setup import alerts_view, columns_view, rows_view

    return {
        "columns": columns_view(problem),
        "rows": rows_view(problem),
        "alerts": alerts_view(problem),
    }
