"""What the Results screen shows for a run with no result: its progress, or why it stopped."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.app import ComposeResult
from textual.containers import Vertical
from textual.geometry import Size

from foldwise.charts.chart import Plot
from foldwise.charts.palette import Role
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.spec import Task
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Provisional, State, Status
from foldwise.screens.background import work
from foldwise.screens.next_steps import Vacancy
from foldwise.screens.results.arranging import Content
from foldwise.screens.results.open_run import message_view
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.screens.setup_panes import chart_rows, is_the_forms, setup_of_run
from foldwise.views.blocks import Beside, Grid, Line, View, charts_in
from foldwise.views.progress import (
    fitting_line,
    fold_plot,
    preview_plot,
    progress_line,
    provisional_plots,
    provisional_view,
    standings_view,
)
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.dashboard import Card

if TYPE_CHECKING:
    from foldwise.views.job_setup import Setup

PROGRESS_LINES = 4
"""The height of `ProgressLines` with its margins."""
_CANDIDATES = 8
_FEW_CANDIDATES = 4
"""How many a small window lists above the curve."""


class ProgressLines(Vertical):
    """A running job's progress bar, and what it is fitting. Hidden when no job is running."""

    DEFAULT_CSS = "ProgressLines { height: 2; margin: 1 0; padding-left: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._bar, self._fitting = StatusLine(), StatusLine()
        self._described: StoredRun | None = None
        self._setup: Setup | None = None

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._fitting)

    def show_job(self, session: Session, state: State | None, room: Size | None) -> Content:
        """Show the current job's progress, and return what to put in the `room` under it."""
        run, training = session.run, session.training
        state = training.active.get(run, state) if run else None
        provisional = training.provisional.of(run)
        if run is None or state is None:
            self._bar.show("Storing the table…", "accent")
            self._fitting.show("")
            return _from_sample(provisional) if provisional else Content(message_view())
        self._bar.show(progress_line(state), "accent")
        self._fitting.show(fitting_line(state, on_folds=run.header.task is not None), "muted")
        if provisional and not state.recent:
            return _from_sample(provisional)
        if run.header.task is None:
            return _with_setup(run, state, self._setup_of(run, session), room)
        return _so_far(run, state)

    def _setup_of(self, run: StoredRun, session: Session) -> Setup | None:
        """Return what the job is working on, once that has been drawn up in a thread."""

        def described(setup: Setup) -> None:
            if run == self._described:
                self._setup = setup
                session.publish(Change.PROGRESS)

        if run != self._described:
            self._described, self._setup = run, None
            if is_the_forms(run, session):
                job = partial(setup_of_run, run, session.problem)
                work(self, job, described, group="setup", failed=lambda _: None)
        return self._setup


def vacancy_of(
    session: Session, state: State | None, title: str, key_of: Callable[[str], str]
) -> Vacancy | None:
    """Return why there is no job to follow, unless there is one. `title` names a stopped run."""
    run, training = session.run, session.training
    state = training.active.get(run, state) if run else None
    if state is not None:
        actions: tuple[str, ...] = ("resume", "go_model", "run", "go_runs")
        return None if state.status.active else Vacancy(title, _why_stopped(state, key_of), actions)
    if training.starting and training.provisional.of(run):
        return None
    actions = ("leaderboard", "run", "compare", "auto", "go_model", "go_runs")
    return Vacancy("Starting…" if training.starting else "No run yet", actions=actions)


def _with_setup(run: StoredRun, state: State, setup: Setup | None, room: Size | None) -> Content:
    """Return any scores of a job that is not supervised, with what it is working on.

    The charts keep their place as the scores arrive, so that little is sent again.
    """
    label = run.analysis.metric_label(run.header.metric)
    scored = any(one.error or one.mean is not None for one in state.recent)
    if setup is None or setup.settings is None:
        scores = View("Training", (Line("The results will appear here.", "muted"),))
        scores = standings_view(state, label, run.spec.params) if scored else scores
        return Content(scores, [[Card(scores)]])
    plots = [replace(plot, title=own.title) for own in setup.charts[:1] for plot in charts_in(own)]
    first = Card(setup.columns)
    view = View("Training", (Beside((setup.settings.blocks[:1], tuple(plots))),))
    if scored or run.header.target:
        few, listed = (
            _padded(standings_view(state, label, run.spec.params, rows), rows)
            for rows in (_FEW_CANDIDATES, _CANDIDATES)
        )
        first, view = Card(listed, width=2), replace(few, blocks=(*few.blocks, *plots))
    return Content(view, [[first, Card(setup.settings)], *chart_rows(setup, room or Size())])


def _from_sample(provisional: Provisional) -> Content:
    scores, plots = provisional_view(provisional), provisional_plots(provisional)
    panes = [[Card(scores)], *([_card(plot)] for plot in plots)]
    return Content(replace(scores, blocks=(*scores.blocks, *plots)), panes)


def _so_far(run: StoredRun, state: State) -> Content:
    """Return a running job's scores so far, with the best candidate's curve.

    Every part is there from the start and keeps its place, so that little is sent again.
    """
    spec, task = run.spec, run.header.task
    label = run.analysis.metric_label(run.header.metric)
    scores = standings_view(state, label, spec.params)
    curve = preview_plot(state, classes=task is not Task.REGRESSION)
    if spec.grid or spec.search or spec.model == AUTO:
        rows, plots = _FEW_CANDIDATES, [curve]
        listed = _padded(standings_view(state, label, spec.params, _CANDIDATES), _CANDIDATES)
        panes = [[Card(listed)], [_card(fold_plot(state, label, spec.folds)), _card(curve)]]
    else:
        rows, plots = 1, [fold_plot(state, label, spec.folds), curve]
        panes = [[Card(_padded(scores, rows))], [*map(_card, plots)]]
    few = _padded(standings_view(state, label, spec.params, rows), rows)
    beside = Beside(tuple((plot,) for plot in plots))
    return Content(replace(few, blocks=(*few.blocks, beside)), panes)


def _padded(scores: View, rows: int) -> View:
    """Return the standings with blank rows for the candidates that are still to come."""
    grid, *rest = scores.blocks or (Grid((" ",), (), "Waiting for the first fold…"),)
    assert isinstance(grid, Grid)
    blank = [("",)] * (rows - len(grid.rows))
    return replace(scores, blocks=(replace(grid, rows=[*grid.rows, *blank]), *rest))


def _card(plot: Plot) -> Card:
    return Card(View(plot.title, (replace(plot, title=""),)))


def _why_stopped(state: State, key_of: Callable[[str], str]) -> list[tuple[str, Role | None]]:
    if state.status is Status.FAILED:
        return [
            (state.cause or "The run failed.", "danger"),
            ("The form is as you left it.", "muted"),
        ]
    cause = state.cause or "Cancelled before any candidate had finished all its folds."
    if state.status is Status.ELIMINATED:
        cause = "Eliminated from the comparison's race, so it has no score on every fold."
    done = f"{state.done:,} of {state.total:,} fits are kept. " if state.done else ""
    return [(cause, "warning"), (f"{done}Press {key_of('resume')} to do what is left.", "muted")]
