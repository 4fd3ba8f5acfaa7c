"""What the Results screen shows for a run with no result: its progress, or why it stopped."""

from collections.abc import Callable

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import State, Status
from foldwise.screens.results.open_run import message_view
from foldwise.screens.session.session import Session
from foldwise.views.blocks import Line, View
from foldwise.views.progress import fitting_line, progress_line, standings_view
from foldwise.widgets.caption import StatusLine


class ProgressLines(Vertical):
    """A running job's progress bar, and what it is fitting. Hidden when no job is running."""

    DEFAULT_CSS = "ProgressLines { height: 2; margin: 1 0; padding-left: 1; }"

    def __init__(self) -> None:
        super().__init__()
        self._bar, self._fitting = StatusLine(), StatusLine()

    def compose(self) -> ComposeResult:
        yield from (self._bar, self._fitting)

    def show_job(self, session: Session, state: State | None, key_of: Callable[[str], str]) -> View:
        """Show the current run's progress, and return the view to put under it."""
        run, training = session.run, session.training
        state = training.active.get(run, state) if run else None
        self.display = state is not None and state.status.active
        if run is None or state is None:
            advice = f"No run yet. Press {key_of('run')} to train a model, or "
            advice += f"{key_of('go_runs')} to open an earlier run."
            return message_view(Line("Starting…" if training.starting else advice, "muted"))
        if state.status.active:
            self._bar.show(progress_line(state), "accent")
            self._fitting.show(fitting_line(state), "muted")
        return _unfinished_view(run, state, key_of)


def _unfinished_view(run: StoredRun, state: State, key_of: Callable[[str], str]) -> View:
    """Return a running job's scores so far, or else why it stopped and what to press."""
    if state.status.active:
        label = run.analysis.metric_label(run.header.metric)
        return standings_view(state, label, run.spec.params)
    form = f"{key_of('go_model')} to change the model and {key_of('run')} to run it"
    if state.status is Status.FAILED:
        why = Line(state.cause or "The run failed.", "danger")
        return message_view(why, Line(f"Press {form}. The form is as you left it.", "muted"))
    cause = state.cause or "Cancelled before any candidate had finished all its folds."
    done = f"{state.done:,} of {state.total:,} fits are kept. " if state.done else ""
    advice = f"{done}Press {key_of('resume')} to do what is left, or {form}."
    return message_view(Line(cause, "warning"), Line(advice, "muted"))
