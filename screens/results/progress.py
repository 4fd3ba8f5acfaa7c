"""What the Results screen shows for a run with no result: its progress, or why it stopped."""

from collections.abc import Callable
from dataclasses import replace

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.charts.chart import Plot
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.spec import Task
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Provisional, State, Status
from foldwise.screens.results.arranging import Content
from foldwise.screens.results.open_run import message_view
from foldwise.screens.session.session import Session
from foldwise.views.blocks import Beside, Grid, Line, View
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
            advice = f"No run yet. Press {key_of('run')} to train a model, or "
            advice += f"{key_of('go_runs')} to open an earlier run."
            return Content(
                message_view(Line("Starting…" if training.starting else advice, "muted"))
            )
        if state.status.active:
            self._bar.show(progress_line(state), "accent")
            self._fitting.show(fitting_line(state, on_folds=run.header.task is not None), "muted")
            if provisional and not state.recent:
                return _from_sample(provisional)
            return _so_far(run, state)
        return Content(_stopped_view(state, key_of))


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
    if task is None:
        if any(one.error or one.mean is not None for one in state.recent):
            return Content(scores, [[Card(scores)]])
        return Content(View("Training", (Line("The results will appear here.", "muted"),)))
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
