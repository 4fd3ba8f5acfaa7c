"""The provisional score of the job that was started last."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING

from foldwise.registry import find_analysis
from foldwise.runs.jobs.requests import Pending, ask_without_run
from foldwise.runs.store.state import Provisional
from foldwise.screens.background import work
from foldwise.screens.session.state import Change, SessionState
from foldwise.views.progress import provisional_line

if TYPE_CHECKING:
    from foldwise.engine.problem.base import BaseProblem

_PATIENCE = 30.0
"""The seconds after which a fit that was meant to be quick is stopped."""


class ProvisionalScore:
    """The worker is sent only a sample, so it need not wait until the table has been stored."""

    def __init__(self, session: SessionState) -> None:
        self._session = session
        self._pending: Pending[Provisional | None] | None = None
        self._found: Provisional | None = None
        self.job: object = None
        """The run or comparison that it belongs to, or None until that has been stored."""

    def of(self, job: object) -> Provisional | None:
        return self._found if job == self.job else None

    def ask(self, problem: BaseProblem, make_way: Callable[[], None] | None = None) -> None:
        """Ask for the score, if the job is slow enough to have one. Call this in a thread.

        `make_way` clears a screen for it. Without that, it is a notice until the job is stored.
        """
        if fit := find_analysis(problem.spec.analysis).provisional_fit(problem):
            self._pending = ask_without_run(self._session.store.root, fit)
            self._session.app.call_later(self._wait, self._pending, make_way)

    def forget(self) -> None:
        if self._pending:
            self._pending.cancel()
        self._pending = self._found = self.job = None

    def _wait(
        self, pending: Pending[Provisional | None], make_way: Callable[[], None] | None
    ) -> None:
        def received(found: Provisional | None) -> None:
            if found and pending is self._pending:
                self._found = found
                self._session.publish(Change.PROGRESS)
                if not (make_way or self.job):
                    app.notify(provisional_line(found))

        app = self._session.app
        if make_way:
            make_way()
        app.set_timer(_PATIENCE, pending.cancel)
        work(app, pending.result, received, group="provisional", failed=lambda _: None)
