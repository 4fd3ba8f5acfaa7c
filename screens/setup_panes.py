"""Panes about what the form would work on, for a screen that has no scores to show."""

from __future__ import annotations

import pkgutil
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import TYPE_CHECKING, Any

from textual.app import ComposeResult
from textual.geometry import Size

from foldwise.registry import find_analysis
from foldwise.runs.store.header import stored_options
from foldwise.screens.background import work
from foldwise.screens.session.session import Session
from foldwise.views.links import OtherView, Target
from foldwise.views.progress import with_target
from foldwise.widgets.dashboard import LEAST_PLOT, Card, Cards, Dashboard
from foldwise.widgets.pane import Box
from foldwise.widgets.view_panel import ViewPanel

if TYPE_CHECKING:
    from foldwise.analyses.form import SpecForm
    from foldwise.datasets.table import Table
    from foldwise.runs.store.run import StoredRun
    from foldwise.views.job_setup import Setup

_LEAST_HEIGHT = 6
_CHART_WIDTH = 38
_MOST_ACROSS = _FEW_COLUMNS = 3
_TWO_ROWS = 2 * LEAST_PLOT - 2
_THREE_ROWS = 44


@dataclass(frozen=True)
class Plan:
    """What the form would run, in words, and its views."""

    setup: Setup
    words: str = ""
    cost: str = ""


def plan_of(table: Table, problem: Any) -> Plan:
    """Return the plan for a problem, or for a table that has none. Call it in a thread."""
    from foldwise.views.job_setup import setup_of

    if problem is None:
        return Plan(setup_of(table))
    analysis = find_analysis(problem.spec.analysis)
    form: SpecForm = pkgutil.resolve_name(analysis.form)(problem.spec, table, problem, None)
    fields = {field.key: field for own in form.sections().values() for field in own}
    method = fields["model"].shown if "model" in fields else ""
    target = ", ".join(problem.spec.target)
    folds = fields["folds"].remark if "folds" in fields else ""
    parts = (
        with_target(method, target) if target else analysis.title,
        not target and method,
        folds,
    )
    return Plan(setup_of(problem, method), " · ".join(filter(None, parts)), form.cost())  # type: ignore[arg-type]


def setup_of_run(run: StoredRun, problem: Any) -> Setup:
    """Return the views of what a run works on. Call it in a thread."""
    from foldwise.views.job_setup import setup_of

    return setup_of(problem, run.header.model)


def is_the_forms(run: StoredRun, session: Session) -> bool:
    """Return whether the form's problem is the run's, which so need not be loaded again."""
    if session.problem is None:
        return False
    return stored_options(replace(session.problem.spec, yes=run.spec.yes)) == run.header.options


def chart_rows(setup: Setup, size: Size, target: Target | None = None) -> Cards:
    """Return the rows of charts that fit under one row of other panes, in a space of `size`."""
    across = max(min(size.width // (_CHART_WIDTH * 3 // 2), _MOST_ACROSS), 1)
    cards = [Card(view, target) for view in setup.charts]
    if size.height < _THREE_ROWS or len(cards) < 3:
        return [cards[:across]]
    across = min(across, -(-len(cards) // 2))
    return [cards[:across], cards[across:][:across]]


class SetupPanes(Box):
    """The form's columns, settings and charts, as many as fit. Enter on one goes to Explore."""

    def __init__(self, session: Session, on_plan: Callable[[], None] = lambda: None) -> None:
        super().__init__()
        self._session, self._on_plan = session, on_plan
        self._dashboard = Dashboard()
        self._described: tuple[Table, Any] | StoredRun | None = None
        self.plan: Plan | None = None

    def compose(self) -> ComposeResult:
        yield self._dashboard

    def update(self) -> None:
        """Describe the session's problem or table, if it has changed."""
        session = self._session
        if session.table is None:
            self.workers.cancel_node(self)
            self._described = self.plan = None
            self.on_resize()
        elif not session.building and self._described != (session.table, session.problem):
            self._described = session.table, session.problem
            work(self, partial(plan_of, session.table, session.problem), self._show, group="plan")

    def describe(self, run: StoredRun) -> None:
        """Describe a stored run's problem in place of the form's."""

        def plan() -> Plan:
            return Plan(setup_of_run(run, run.problem()))

        if self._described != run:
            self._described, self.plan = run, None
            self.on_resize()
            work(self, plan, self._show, group="plan", failed=lambda _: None)

    def on_resize(self) -> None:
        cards: Cards = ()
        if self.plan and self.size.height >= _LEAST_HEIGHT:
            # Explore shows the form's table, which may not be a stored run's.
            explore = OtherView("explore") if isinstance(self._described, tuple) else None
            cards = _cards(self.plan.setup, self.size, explore)
        self._dashboard.show(cards, self.size)

    def on_view_panel_opened(self, opened: ViewPanel.Opened) -> None:
        opened.stop()
        self._session.go("explore")

    def _show(self, plan: Plan) -> None:
        self.plan = plan
        self.on_resize()
        self._on_plan()


def _cards(setup: Setup, size: Size, explore: Target | None) -> Cards:
    first = [Card(view, explore) for view in (setup.columns, setup.settings) if view]
    if size.height >= _TWO_ROWS:
        return [first, *chart_rows(setup, size, explore)]
    charts = [Card(view, explore, width) for view, width in zip(setup.charts, (3, 2), strict=False)]
    if charts and setup.column_count <= _FEW_COLUMNS:  # Their list would leave its pane empty.
        return [charts]
    cards = [first[0], *(replace(card, width=1) for card in charts[:1]), *first[1:]]
    return [cards[: max(size.width // _CHART_WIDTH, 1)]]
