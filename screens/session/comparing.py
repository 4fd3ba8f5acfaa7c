"""Starting and following the session's comparison."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from textual.timer import Timer

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.leaderboard import Leaderboard, Standings
from foldwise.engine.comparison_options import BASELINE
from foldwise.errors import FoldwiseError
from foldwise.runs.store.comparisons import Comparison, comparisons, find_comparison
from foldwise.runs.store.state import Provisional
from foldwise.screens.background import work
from foldwise.screens.session.state import LEADERBOARD, Change, SessionState
from foldwise.screens.session.training import Training

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.problem import Problem
    from foldwise.runs.store.run import StoredRun

_POLL_SECONDS = 1.0
"""A new ranking redraws most of the screen, so poll slowly enough for a slow connection."""


class Comparing:
    """Polls the `current` comparison. `board` is its latest leaderboard, or None until read."""

    def __init__(self, session: SessionState, training: Training) -> None:
        self._session, self._app, self._training = session, session.app, training
        self._standings: Standings | None = None
        self._timer: Timer | None = None
        self.board: Leaderboard | None = None

    @property
    def current(self) -> Comparison | None:
        return self._standings.comparison if self._standings else None

    @property
    def active(self) -> bool:
        return self.board is not None and self.board.status.active

    @property
    def provisional(self) -> Provisional | None:
        """The form's model's provisional score, until more than the baseline is ranked."""
        rows = self.board.rows if self.board else ()
        if not self.active or any(row.mean is not None and row.model != BASELINE for row in rows):
            return None
        return self._training.provisional.of(self.current)

    def includes(self, run: StoredRun | None) -> bool:
        return bool(run and self.board and run.id in self.board.plan.runs.values())

    def start(self, *, race: bool = False) -> None:
        """Compare models with the form's options, resuming an identical earlier comparison."""
        self._training.when_ready(partial(self._submit, race=race))

    def select(self, comparison: Comparison) -> None:
        """Make `comparison` the current one, and follow it until it ends."""
        if comparison != self.current:
            self._standings, self.board = Standings(comparison), None
        self.refresh()

    def restore(self, comparison_id: str, *, even_ended: bool) -> None:
        """Select the comparison that was current when the app last closed."""
        found = find_comparison(self._session.store.root, comparison_id)
        if found and (even_ended or found.active):
            self.select(found)

    def show(self, run: StoredRun | None) -> None:
        """Show the leaderboard that includes `run`, or else the current or the latest one."""

        def found(known: list[Comparison]) -> None:
            own = (each for each in known if run and run.id in each.plan.runs.values())
            fallback = self.current if self.current in known else next(iter(known), None)
            if comparison := next(own, fallback):
                self.select(comparison)
            self._session.go(LEADERBOARD)

        job = partial(comparisons, self._session.store.root)
        work(self._app, job, found, group="comparisons", tables=False)

    def cancel(self) -> None:
        if self.current:
            job = partial(comparing.cancel, self.current)
            work(self._app, job, group="cancel comparison", tables=False)

    def resume(self) -> None:
        if self.current:
            job = partial(comparing.resume, self.current)
            work(self._app, job, self.select, group="resume comparison", tables=False)

    def skip_a_poll(self) -> None:
        """Leave a slow connection one more interval, in which to send something else."""
        if self._timer and self.active:
            self._timer.stop()
            self._timer = self._app.set_interval(2.1 * _POLL_SECONDS, self.refresh)

    def refresh(self) -> None:
        """Read the leaderboard again, and keep doing so for as long as it is active."""
        if self._timer:
            self._timer.stop()
        if self._standings:
            work(
                self._app,
                self._standings.read,
                self._set_board,
                group="board",
                failed=self._read_failed,
            )

    def _submit(
        self, table: Table, problem: Problem, test_table: Table | None, *, race: bool
    ) -> None:
        store = self._session.store

        def job(agreed: bool) -> Comparison:
            self._training.provisional.ask(problem)
            lineup = comparer_of(problem.spec.analysis).line_up(problem, agreed=agreed)
            lineup = replace(lineup, race=race)
            if known := comparing.earlier(store, lineup, table):
                return known if known.active else comparing.resume(known)
            return comparing.submit(store, lineup, table, test_table)

        self._training.queue(job, self.select, LEADERBOARD)

    def _set_board(self, board: Leaderboard) -> None:
        was_active, changed, self.board = self.active, board != self.board, board
        if changed:
            self._session.publish(Change.PROGRESS)
        if self.active:
            self._timer = self._app.set_interval(_POLL_SECONDS, self.refresh)
        elif was_active and self._app.current_mode != LEADERBOARD:
            key = next(iter(self._session.keys["leaderboard"].spelled), "The palette")
            self._app.notify(f"Comparison {board.id}: {board.status}. {key} shows it.")

    def _read_failed(self, error: FoldwiseError) -> None:
        deleted = self.current is not None and not self.current.path.exists()
        self._standings = self.board = None
        self._session.publish(Change.PROGRESS)
        if not deleted:
            self._app.notify(str(error), severity="error")
