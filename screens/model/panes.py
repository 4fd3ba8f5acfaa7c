"""The panes beside the Model form on a large window: the field, columns, rows and alerts."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Horizontal, Vertical
from textual.widget import Widget

from foldwise.analyses.fields import Field
from foldwise.screens.background import work
from foldwise.views.blocks import Block, Grid, Line, View, charts_in
from foldwise.widgets.dashboard import LEAST_PLOT, stretches
from foldwise.widgets.pane import FRAME, Box, Pane
from foldwise.widgets.view_panel import ViewPanel

_TWO_COLUMNS_FROM = 170
_FEW_CHOICES = 6
_LEAST_LIST = 6
_NO_TARGET = "The table is checked once it has a target."


class UnderForm(Box):
    """Holds the form's pane, and gives the lines that a short form leaves to a view."""

    DEFAULT_CSS = "UnderForm { width: 1fr; ViewPanel { scrollbar-size-vertical: 0; } }"

    def __init__(self) -> None:
        super().__init__()
        self._panel = ViewPanel()
        self._pane, self._panel.can_focus, self._panel.fills = Pane(self._panel), False, True
        self._pane.display, self._rows = False, 0
        self._form: list[Widget] = []

    def holding(self, form: Widget) -> UnderForm:
        self._form = [form]
        return self

    def compose(self) -> ComposeResult:
        yield from (*self._form, self._pane)

    def show(self, view: View | None) -> None:
        self._pane.set_title(view.title if view else "")
        self._panel.show(view)
        self.on_resize()

    def leave(self, rows: int) -> None:
        """Keep this many lines for the form."""
        self._rows = rows
        self.on_resize()

    def on_resize(self) -> None:
        spare, view = self.size.height - self._rows - FRAME.height, self._panel.view
        least = LEAST_PLOT if view and stretches(view.blocks) else _LEAST_LIST
        self._pane.display = view is not None and spare >= least
        if self._pane.display:
            self._pane.styles.height = spare


class FormPanes(Horizontal):
    """Shows what the form's choices come to. The form keeps the focus, so none of these has it."""

    DEFAULT_CSS = """
    FormPanes {
        & > Vertical { width: 1fr; }
        #field { height: 12; }
        #alerts { height: auto; max-height: 50%; }
        #alerts > ViewPanel { height: auto; max-height: 100%; }
    }
    """

    def __init__(self) -> None:
        super().__init__()
        self._panels = {name: ViewPanel() for name in ("field", "columns", "rows", "alerts")}
        self._panes = {name: Pane(panel, id=name) for name, panel in self._panels.items()}
        self._more = Vertical(self._panes["rows"], self._panes["alerts"])
        for panel in self._panels.values():
            panel.can_focus = False
        self._panels["rows"].fills = True
        self.under_form = UnderForm()
        self._is_wide, self._has_more = False, True
        self._problem: Any = None
        self._drawn: Any = None

    def compose(self) -> ComposeResult:
        yield Vertical(self._panes["columns"], self._panes["field"])
        yield self._more

    def fit(self, shown: bool, width: int) -> None:
        """Show or hide the panes, for a window of this width."""
        self._drawn = self._drawn if shown == self.display else None
        self.display, self._is_wide = shown, width >= _TWO_COLUMNS_FROM
        self._share_width()
        self.show_problem(self._problem)

    def show_field(self, field: Field | None, words: str) -> None:
        """Explain a field, and list its choices if they have descriptions."""
        if not self.display:
            return
        blocks: list[Block] = [Line(line) for line in words.splitlines()]
        if field and any(field.choices.values()):
            names = list(field.choices)
            at = names.index(field.shown) if field.shown in names else 0
            first = max(min(at - 2, len(names) - _FEW_CHOICES), 0)
            rows = [(name, *field.choices[name]) for name in names[first:]]
            grid = Grid((), rows, text_columns=(0, 1), marked=(at - first,), asides=(1,))
            blocks.append(grid)
        self._show("field", View(field.label if field else "Form", tuple(blocks)))

    def show_problem(self, problem: Any) -> None:
        """Describe a problem, or a table that has none."""
        self._problem = problem
        if problem is None:
            self.app.workers.cancel_node(self)
            self._drawn = None
            for name in ("columns", "rows", "alerts"):
                self._show(name, View(name.title(), ()))
            self.under_form.show(None)
        elif problem is not self._drawn:
            self._drawn = problem
            work(self, partial(_views, problem, beside=self.display), self._show_all, group="panes")

    def _share_width(self) -> None:
        self._more.display = self._is_wide and self._has_more
        self.styles.width = "56%" if self._more.display else "42%"

    def _show_all(self, views: dict[str, View]) -> None:
        self.under_form.show(views.pop("under", None))
        self._has_more = "rows" in views
        self._share_width()
        for name, view in views.items():
            self._show(name, view)

    def _show(self, name: str, view: View) -> None:
        if name != "field" or view != self._panels[name].view:
            self._panes[name].set_title(view.title)
            self._panels[name].show(view)


def _views(problem: Any, *, beside: bool) -> dict[str, View]:
    """Return each pane's view. With no panes `beside` the form, the columns go under it."""
    from foldwise.datasets.table import Table
    from foldwise.engine.profiling.targets import Targets
    from foldwise.views.explore.setup import alerts_view, rows_view
    from foldwise.views.job_setup import setup_of

    is_table = isinstance(problem, Table)
    has_target = not is_table and Targets.of(problem) is not None
    if has_target and not beside:  # Its form fills a small window.
        return {}
    setup = setup_of(problem)
    if not beside:
        return {"under": setup.columns}
    charts = [replace(chart, title=own.title) for own in setup.charts for chart in charts_in(own)]
    views = {} if has_target or not charts else {"under": setup.charts[0]}
    rest = charts[len(views) :]
    views["columns"] = replace(setup.columns, filler=lambda: rest[:2])
    if not (has_target or rest[2:]):  # A second column of panes would be nearly empty.
        alerts = () if is_table or not problem.alerts else alerts_view(problem).blocks
        columns = views["columns"]
        return views | {"columns": replace(columns, blocks=(*columns.blocks, *alerts))}
    if is_table:
        more = View("More columns", tuple(rest[2:4]))
        return views | {"rows": more, "alerts": View("Alerts", (Line(_NO_TARGET, "muted"),))}
    rows = rows_view(problem)
    rows = rows if has_target else replace(rows, filler=lambda: rest[2:])
    return views | {"rows": rows, "alerts": alerts_view(problem)}
