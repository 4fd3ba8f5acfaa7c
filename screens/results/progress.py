"""What the Results screen shows for a run with no result: its progress, or why it stopped."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.charts.chart import Plot
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.spec import Task
from foldwise.registry import BUILT_IN, find_analysis
from foldwise.runs.store.header import stored_options
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Provisional, State, Status
from foldwise.screens.background import work
from foldwise.screens.results.arranging import Content
from foldwise.screens.results.open_run import message_view
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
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
from foldwise.widgets.dashboard import Card, stretches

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
        self._setup: tuple[View, ...] = ()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._fitting)

    def show_job(
        self, session: Session, state: State | None, key_of: Callable[[str], str]
    ) -> Content:
        """Show the current run's progress, and return what to put under it."""
        run, training = session.run, session.training
        state = training.active.get(run, state) if run else None
        self.display = state is not None and state.status.active
        provisional = training.provisional.of(run)
        if run is None and training.starting and provisional:
            self.display = True
            self._bar.show("Storing the table…", "accent")
            self._fitting.show("")
            return _from_sample(provisional)
        if run is None or state is None:
            if training.starting:
                return Content(message_view(Line("Starting…", "muted")))
            return Content(_no_run_view(session.spec.analysis, key_of))
        if state.status.active:
            self._bar.show(progress_line(state), "accent")
            self._fitting.show(fitting_line(state, on_folds=run.header.task is not None), "muted")
            if provisional and not state.recent:
                return _from_sample(provisional)
            if run.header.task is None:
                return _with_setup(run, state, self._setup_of(run, session))
            return _so_far(run, state)
        return Content(_stopped_view(state, key_of))

    def _setup_of(self, run: StoredRun, session: Session) -> tuple[View, ...]:
        """Return what the job is working on, once that has been drawn up in a thread."""

        def described(views: tuple[View, ...]) -> None:
            if run == self._described:
                self._setup = views
                session.publish(Change.PROGRESS)

        if run != self._described:
            self._described, self._setup, problem = run, (), session.problem
            # Only the form's own problem will do: the stored one would load the table again.
            agreed = problem and replace(problem.spec, yes=run.spec.yes)
            if agreed and stored_options(agreed) == run.header.options:
                job = partial(_describe, run, problem)
                work(self, job, described, group="setup", failed=lambda _: None)
        return self._setup


def _describe(run: StoredRun, problem: Any) -> tuple[View, ...]:
    from foldwise.views.job_setup import data_view, settings_view

    return data_view(problem), settings_view(problem, run.header)


def _no_run_view(current: str, key_of: Callable[[str], str]) -> View:
    """Return what to press, and what each goal does."""
    advice = f"No run yet. Press {key_of('run')} to train a model, or "
    advice += f"{key_of('go_runs')} to open an earlier run."
    goals = [find_analysis(name) for name in BUILT_IN]
    grid = Grid(
        (),
        [(goal.title, goal.help) for goal in goals],
        f"The goal is the first field of the form ({key_of('go_model')})",
        text_columns=(0, 1),
        marked=tuple(at for at, goal in enumerate(goals) if goal.name == current),
        wrap=True,
    )
    return View("", (*message_view(Line(advice, "muted")).blocks, grid))


def _with_setup(run: StoredRun, state: State, setup: tuple[View, ...]) -> Content:
    """Return any scores of a job that is not supervised, with what it is working on.

    The history keeps its place as the scores arrive, so that little is sent again.
    """
    label = run.analysis.metric_label(run.header.metric)
    scores = View("Training", (Line("The results will appear here.", "muted"),))
    if scored := any(one.error or one.mean is not None for one in state.recent):
        scores = standings_view(state, label, run.spec.params)
    if not setup:
        return Content(scores, [[Card(scores)]])
    data, settings = setup
    if stretches(data.blocks):
        few, listed = (
            _padded(standings_view(state, label, run.spec.params, rows), rows)
            for rows in (_FEW_CANDIDATES, _CANDIDATES)
        )
        plots = (replace(plot, title=data.title) for plot in charts_in(data))
        panes = [[Card(listed, width=2), Card(settings)], [Card(data)]]
        return Content(replace(few, blocks=(*few.blocks, *plots)), panes)
    panes = [[Card(data), Card(settings)], [Card(scores)] * scored]
    both = View("Training", (Beside((data.blocks, settings.blocks[:1])),))
    return Content(scores if scored else both, panes)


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


def _stopped_view(state: State, key_of: Callable[[str], str]) -> View:
    """Return why a job stopped, and what to press."""
    form = f"{key_of('go_model')} to change the model and {key_of('run')} to run it"
    if state.status is Status.FAILED:
        why = Line(state.cause or "The run failed.", "danger")
        return message_view(why, Line(f"Press {form}. The form is as you left it.", "muted"))
    cause = state.cause or "Cancelled before any candidate had finished all its folds."
    if state.status is Status.ELIMINATED:
        cause = "Eliminated from the comparison's race, so it has no score on every fold."
    done = f"{state.done:,} of {state.total:,} fits are kept. " if state.done else ""
    advice = f"{done}Press {key_of('resume')} to do what is left, or {form}."
    return message_view(Line(cause, "warning"), Line(advice, "muted"))
