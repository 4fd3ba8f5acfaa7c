"""Showing a run: its progress until it ends, and then its views."""

from __future__ import annotations

from dataclasses import replace

from textual import events
from textual.app import ComposeResult

from foldwise.analyses.supervised.views.folds import folds, intervals_view
from foldwise.analyses.supervised.views.overview import headline, headline_metrics, overview
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.errors import FoldwiseError, InputError
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import State, Status
from foldwise.screens.base import BaseScreen
from foldwise.screens.results.fetching import Fetcher, Question, Unanswered
from foldwise.screens.results.position import ViewPosition
from foldwise.screens.results.stage import Stage
from foldwise.screens.session.state import Change, Session
from foldwise.text.safe import shorten
from foldwise.views.blocks import Line, View
from foldwise.views.progress import fitting_line, progress_line, standings_view
from foldwise.views.result_view import ResultView, Room, RunContext
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.tab_strip import TabStrip

ROOMY_HEIGHT = 30
LARGE = (170, 48)


class RunBrowser(BaseScreen):
    """What the Results screen shows. `RunEditor` and `ResultsScreen` add what its keys do."""

    AUTO_FOCUS = ""
    DEFAULT_CSS = """
    RunBrowser > #body > StatusLine { padding-left: 1; }
    RunBrowser #progress { margin-top: 1; }
    RunBrowser #fitting { margin-bottom: 1; }
    RunBrowser #views { padding-left: 2; }
    """

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.place, self.stage = ViewPosition(), Stage()
        self.fetcher = Fetcher(self, self.redraw)
        self.shown: RunContext | None = None
        """The current run, if it has a result."""
        self.state: State | None = None
        self.settled: dict[str, str] = {}
        """The value of each choice of the view, once it is known."""
        self.wanted: Question | None = None
        """What the view needs, and waits for the user's word to compute."""
        self.failed = False
        self._withdrawn: set[Question] = set()
        self._headline = StatusLine(id="headline")
        self._tabs, self._views = TabStrip(id="tabs"), TabStrip(id="views")
        self._progress, self._fitting = StatusLine(id="progress"), StatusLine(id="fitting")

    def body(self) -> ComposeResult:
        yield from (self._headline, self._tabs, self._views, self._progress, self._fitting)
        yield self.stage

    def follow(self, changed: set[Change]) -> None:
        if Change.RUN in changed:
            self._open(self.session.run)
        if changed & {Change.RUN, Change.LOOK} or self.shown is None:
            self.redraw()

    def on_resize(self, event: events.Resize) -> None:
        self.stage.styles.margin = (int(event.size.height >= ROOMY_HEIGHT), 0, 0, 0)
        self._show_headline()
        if self.shown and self.shown.room != self._room:
            self.shown = replace(self.shown, room=self._room)
            self.redraw()

    def explain(self) -> tuple[str, str] | None:
        if self.shown is None:
            return None
        view = self.place.view
        names = headline_metrics(self.shown.result) if view is overview else []
        if "metric" in self.settled:
            names = [self.settled["metric"]]
        if view in (folds, intervals_view):
            names = list(dict.fromkeys((*names, *metrics_for(self.shown.result.task))))
        metrics = (f"{METRICS[name].label}: {METRICS[name].help}" for name in names)
        return view.title, "\n".join((view.help, *metrics))

    def clipping(self) -> tuple[str, str] | None:
        return ("this view", self.stage.plain_text()) if self.shown else None

    def go(self, view: ResultView) -> None:
        self.place.go(view)
        self.redraw()

    def settle(self, choice: str, value: str | None) -> None:
        """Give one of the view's choices a value, unless its dialog was closed without one."""
        if value is not None:
            self.place.chosen[choice] = value
            self.redraw()

    def withdraw(self) -> None:
        """Stop computing. What was withdrawn waits to be asked for, even if it is cheap."""
        self._withdrawn |= self.fetcher.pending.keys()
        self.fetcher.cancel()
        self.redraw()

    def on_tab_strip_changed(self, changed: TabStrip.Changed) -> None:
        if changed.tabs is self._tabs:
            self.go(self.place.last_in(self.place.groups[changed.index]))
        else:
            self.go(self.place.siblings[changed.index])

    def redraw(self) -> None:
        shown, place = self.shown, self.place
        self.settled, self.wanted, self.failed = {}, None, False
        self._show_headline()
        self._tabs.display = self._views.display = shown is not None
        if shown is None:
            self._show_progress()
        else:
            self._progress.display = self._fitting.display = False
            self._tabs.show(place.groups, place.groups.index(place.view.group))
            titles = [view.title for view in place.siblings]
            calm = place.view is overview or len(titles) == 1
            self._views.show([] if calm else titles, place.siblings.index(place.view))
            cells_open = place.named(place.view.cell_view) is not None
            self.stage.show(self._view_or_reason(shown), cells_open=cells_open)
        self.refresh_footer()

    @property
    def _room(self) -> Room:
        width, height = self.app.size
        if width >= LARGE[0] and height >= LARGE[1]:
            return "large"
        return "usual" if height >= ROOMY_HEIGHT else "small"

    def _open(self, run: StoredRun | None) -> None:
        before, self.shown = self.shown, None
        self.state = run.state() if run else None
        same_run = bool(run and before and before.id == run.id)
        if not same_run:
            self.fetcher.cancel()
            self.fetcher.forget()
        if run is None or self.state is None or self.state.status.active or not run.has_result:
            return
        try:
            self.shown = replace(
                self.fetcher.shown(run), other=before and before.other, room=self._room
            )
        except FoldwiseError as error:
            self.state = State(status=Status.FAILED, cause=str(error))
        else:
            if self.shown.other and self.shown.other.id == run.id:
                self.shown = replace(self.shown, other=None)
            self.place.enter(self.shown.result, same_run=same_run)

    def _view_or_reason(self, shown: RunContext) -> View:
        view, go_on = self.place.view, self.key_of("go_on")
        if view.paired and shown.other is None:
            return _words(Line(f"Press {go_on} to choose the run to set beside this one.", "muted"))
        try:
            try:
                self.settled = view.settle(shown, self.place.chosen)
                return view.draw(shown, self.settled)
            except Unanswered as unanswered:
                return self._await(unanswered.question)
        except InputError as error:
            return _words(Line(str(error), "info"))
        except FoldwiseError as error:
            self.failed = True
            return _words(Line(str(error), "danger"), Line(f"Press {go_on} to try again.", "muted"))

    def _await(self, question: Question) -> View:
        """Ask the worker, or else ask the user whether to, and say which."""
        about = Line(self.place.view.help, "muted")
        waits = question.explanation.costly or question in self._withdrawn
        if waits and question not in self.fetcher.pending:
            self.wanted = question
            press = f"Press {self.key_of('go_on')} to compute this. It may take a while."
            return _words(Line(press, "info"), about)
        self.fetcher.ask(question)
        return _words(Line(f"Computing… {self.key_of('cancel')} stops it.", "info"), about)

    def _show_headline(self) -> None:
        run, width = self.session.run, max(self.size.width - 3, 20)
        self._headline.display = run is not None
        if self.shown:
            self._headline.show(headline(self.shown.result, width))
        elif run:
            summary = run.summary()
            subject = f"{summary.model} → {summary.target} · " if summary.model else ""
            facts = f"run {run.id} · {(self.state or summary).status}"
            self._headline.show(shorten(subject, max(width - len(facts), 12)) + facts)

    def _show_progress(self) -> None:
        run, training = self.session.run, self.session.training
        state = training.active.get(run, self.state) if run else None
        active = state is not None and state.status.active
        self._progress.display = self._fitting.display = active
        if run is None or state is None:
            advice = f"No run yet. Press {self.key_of('run')} to train a model, or "
            advice += f"{self.key_of('go_runs')} to open an earlier run."
            self.stage.show(_words(Line("Starting…" if training.starting else advice, "muted")))
        elif active:
            self._progress.show(progress_line(state), "accent")
            self._fitting.show(fitting_line(state), "muted")
            self.stage.show(standings_view(state, run.header.metric, run.spec.params))
        else:
            self.stage.show(self._stopped(state))

    def _stopped(self, state: State) -> View:
        """Say why a run has no result, and what to press."""
        form = f"{self.key_of('go_model')} to change the model and {self.key_of('run')} to run it"
        if state.status is Status.FAILED:
            why = Line(state.cause or "The run failed.", "danger")
            return _words(why, Line(f"Press {form}. The form is as you left it.", "muted"))
        cause = state.cause or "Cancelled before any candidate had finished all its folds."
        done = f"{state.done:,} of {state.total:,} fits are kept. " if state.done else ""
        advice = f"{done}Press {self.key_of('resume')} to do what is left, or {form}."
        return _words(Line(cause, "warning"), Line(advice, "muted"))


def _words(*lines: Line) -> View:
    return View("", (Line(""), *lines))
