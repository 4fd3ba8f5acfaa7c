"""Starting the form's job, and following the jobs that this app has started or opened."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from textual.screen import Screen
from textual.timer import Timer

from foldwise.analyses.fields import retargeted
from foldwise.engine.options import change
from foldwise.engine.spec import Spec
from foldwise.errors import CostlyError, FoldwiseError
from foldwise.registry import analysis_names, find_analysis
from foldwise.runs.jobs import control
from foldwise.runs.store.locks import Lock
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import State, Status
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Confirm, ErrorDialog, if_answered, if_confirmed
from foldwise.screens.dialogs.targets import pick_target
from foldwise.screens.session.loading import Loading
from foldwise.screens.session.provisional import ProvisionalScore
from foldwise.screens.session.state import Change, SessionState

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

T = TypeVar("T")
Start: TypeAlias = "Callable[[Table, Any, Table | None], None]"
"""Submits a job, given the table, the form's problem and any test table."""

_POLL_SECONDS = 0.05
_POLLS_PER_REDRAW = 22
"""A job's end is shown at once, and its progress at most once a second, for slow connections."""


class Training:
    """Starts and polls jobs. `active` has the latest state of each queued or running one."""

    def __init__(
        self, session: SessionState, loading: Loading, cancel_comparison: Callable[[], None]
    ) -> None:
        self._session, self._app = session, session.app
        self._loading, self._cancel_comparison = loading, cancel_comparison
        self.active: dict[StoredRun, State] = {}
        self.starting = False
        """Whether a job has been requested but is not in the store yet."""
        self.once_started: Callable[[], object] | None = None
        self.provisional = ProvisionalScore(session)
        self._submitting = False
        self._replaced: StoredRun | None = None
        """The run that was current until a slow job's provisional score took its place."""
        self._asked_on: Screen[object] | None = None
        self._timer: Timer | None = None
        self._polls = 0
        self._worker: Lock | None = None

    @property
    def job(self) -> StoredRun | None:
        """The job that cancel and skip act on: the current run if active, or else the latest."""
        current = self._session.run
        return current if current in self.active else next(reversed(self.active), None)

    def start_worker(self) -> None:
        """Start the worker early, so that its libraries are loaded before the first job."""

        def keep(worker: Lock) -> None:
            self._worker = worker

        job = partial(control.warm_up, self._session.store)
        # An unusable store is reported later, when the user starts a job.
        work(self._app, job, keep, group="worker", failed=lambda _: None, tables=False)

    def start(self, options: Mapping[str, Any] | None = None) -> None:
        """Run the form's spec. `options` override it for this job only."""
        self.when_ready(partial(self._train, options or {}), any_goal=not options)

    def when_ready(self, start: Start, *, any_goal: bool = False) -> None:
        """Call `start` once the problem is built, first asking for a target if one is missing.

        With `any_goal`, that dialog also offers the other analyses.
        """
        session = self._session
        if self.starting:
            return
        if session.field_errors:
            session.go("model")
            self._app.notify(next(iter(session.field_errors.values())), severity="error")
        elif session.table is None and not session.is_reading:
            session.go("data")
            self._app.notify("Open a table first.")
        else:
            self._begin()
            session.when_built(partial(self._start_built, start, any_goal))

    def rerun(self, run: StoredRun, respec: Callable[[Spec], Spec]) -> None:
        """Start a new run on the stored tables of `run`, with the spec `respec(run.spec)`."""

        def job(agreed: bool) -> StoredRun:
            spec = respec(run.spec)
            spec = replace(spec, name=None, yes=agreed or spec.yes)
            return self._store_job(run.table(), spec, run.test_table())

        if not self.starting:
            self._submit(job)

    def queue(self, job: Callable[[bool], T], select: Callable[[T], None], screen: str) -> None:
        """Submit a run or a comparison, pass it to `select`, and switch to `screen`.

        If `job(False)` raises `CostlyError` and the user confirms, `job(True)` is called.
        """
        started = partial(self._started, select, screen)

        def attempt(agreed: bool) -> None:
            self._begin()
            self._submitting, self._replaced = True, None
            self.provisional.forget()
            work(self._app, partial(job, agreed), started, group="submit", failed=refused)

        def refused(error: FoldwiseError) -> None:
            self._end()
            self.provisional.forget()
            if self._replaced and self._session.run is None:
                self.select(self._replaced)
            if isinstance(error, CostlyError):
                words = f"{error.reason}\n\nRun it anyway?"
                question = Confirm(error.title, words, destructive=True)
                self._app.push_screen(question, if_confirmed(partial(attempt, True)))
            else:
                self._app.push_screen(ErrorDialog(error))

        attempt(False)

    def forget_start(self) -> None:
        """Cancel a requested job that is still waiting for its table."""
        if self.starting and not self._submitting:
            self._session.when_built(None)
            self._end()

    def cancel(self, run: StoredRun | None = None) -> None:
        """Cancel `run`, or else whatever is starting, running or being compared."""
        if run is None and self._submitting:
            self.once_started = self.cancel
        elif run is None and self.starting:
            self.forget_start()
        elif run := run or self.job:
            self.watch(run)
            work(self._app, partial(control.cancel, run), group=f"cancel {run.id}", tables=False)
        else:
            self._cancel_comparison()

    def skip(self, run: StoredRun) -> None:
        """Skip the candidate that has been fitting longest."""

        def skipped(candidate: object) -> None:
            self._app.notify("Skipping that candidate." if candidate else "Nothing to skip now.")

        work(self._app, partial(control.skip, run), skipped, group="skip", tables=False)

    def select(self, run: StoredRun | None) -> None:
        """Make `run` the session's current run, and poll it if it is active."""
        self._session.run = run
        if run is not None:
            self.watch(run)
        self._session.publish(Change.RUN)

    def watch(self, run: StoredRun) -> None:
        """Poll the state of `run` until it ends."""
        state = run.state()
        if state.status.active:
            self.active[run] = state
            self._timer = self._timer or self._app.set_interval(_POLL_SECONDS, self._poll)

    def _begin(self) -> None:
        if not self.starting:
            self.starting, self._asked_on = True, self._app.screen_stack[0]
            self._session.publish(Change.PROGRESS)

    def _end(self) -> None:
        self.starting, self._submitting, self.once_started = False, False, None
        self._session.publish(Change.PROGRESS)

    def _start_built(self, start: Start, any_goal: bool) -> None:
        session = self._session
        table, problem, test_table = session.table, session.problem, session.test_table
        if table is None or problem is None:
            self._end()
            self._explain_no_problem(start, any_goal)
        else:
            start(table, problem, test_table)

    def _train(
        self, options: Mapping[str, Any], table: Table, problem: Any, test_table: Table | None
    ) -> None:
        def job(agreed: bool) -> StoredRun:
            spec = change(problem.spec, {**options, "yes": agreed or problem.spec.yes})
            built = problem if spec == problem.spec else None
            return self._store_job(table, spec, test_table, built)

        self._submit(job)

    def _store_job(
        self, table: Table, spec: Spec, test_table: Table | None, problem: Any = None
    ) -> StoredRun:
        store, ask = self._session.store, partial(self.provisional.ask, make_way=self._make_way)
        return control.submit(store, table, spec, test_table, problem=problem, on_checked=ask)

    def _make_way(self) -> None:
        """Show an empty Results screen, since a large table takes a while to store."""
        if self._submitting and not self.once_started:
            self._replaced = self._session.run
            self.select(None)
            if self._app.screen is self._asked_on:
                self._asked_on = None
                self._session.go("results")

    def _submit(self, job: Callable[[bool], StoredRun]) -> None:
        self.queue(job, self.select, "results")

    def _explain_no_problem(self, start: Start, any_goal: bool) -> None:
        session = self._session
        names = [name for name in analysis_names() if any_goal and name != session.spec.analysis]
        goals = {f"or {each.title}": each for each in map(find_analysis, names)}
        rows = {label: each.help for label, each in goals.items()}

        def chosen(label: str) -> None:
            if label in goals:
                self._loading.set_spec(change(session.spec, {"analysis": goals[label].name}))
            else:
                self._loading.set_spec(retargeted(session.spec, (label,)))
            self.when_ready(start)

        if session.problem_error:
            session.go("model")
            self._app.notify(str(session.problem_error), severity="error")
        elif session.table is not None:
            table = session.table
            likely = next((label for label, each in goals.items() if each.is_likely(table)), None)
            self._app.push_screen(pick_target(table, likely, rows), if_answered(chosen))

    def _started(self, select: Callable[[T], None], screen: str, job: T) -> None:
        once_started, self.provisional.job = self.once_started, job
        self._end()
        if self._session.spec.name:  # run names are unique
            self._loading.set_spec(replace(self._session.spec, name=None))
        select(job)
        if once_started:
            once_started()
        elif self._app.screen is self._asked_on:
            self._session.go(screen)

    def _poll(self) -> None:
        self._polls += 1
        for run, before in list(self.active.items()):
            state = run.state()
            if (state.status, state.awaits_model) != (before.status, before.awaits_model):
                self._status_changed(run, state)
            elif state != before and self._polls % _POLLS_PER_REDRAW == 0:
                self.active[run] = state
                self._session.publish(Change.PROGRESS)
        if not self.active and self._timer:
            self._timer.stop()
            self._timer = None

    def _status_changed(self, run: StoredRun, state: State) -> None:
        current = run == self._session.run
        self.active[run] = state
        if not state.status.active:
            del self.active[run]
            if not (current and self._app.current_mode == "results"):
                failed = state.status in (Status.FAILED, Status.INTERRUPTED)
                message = f"Run {run.id}: {state.status}. {state.cause or ''}"
                self._app.notify(message, severity="error" if failed else "information")
        self._session.publish(Change.PROGRESS, *([Change.RUN] if current else []))
