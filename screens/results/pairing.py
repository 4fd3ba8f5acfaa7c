"""Choosing the second run of a view that compares two."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from foldwise.engine.comparison_options import BASELINE
from foldwise.errors import FoldwiseError
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import RunSummary
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.open_run import OpenRun
from foldwise.text.numbers import score
from foldwise.views.progress import with_target

_MOST_READ = 20


class Pairing:
    """Until the user chooses, the other run is the latest on the same table and target."""

    def __init__(self, screen: BaseScreen, run: OpenRun, redraw: Callable[[], None]) -> None:
        self._screen, self._run, self._redraw = screen, run, redraw
        self._session = screen.session

    def guess(self) -> None:
        """Pair the open run with the likeliest other, if that has not been tried."""
        run, open_run, store = self._session.run, self._run, self._session.store

        def find(run: StoredRun) -> tuple[bool, StoredRun | None]:
            others = _others(store, run)
            return not others, _likeliest(store, run, others)

        def found(answer: tuple[bool, StoredRun | None]) -> None:
            if run is self._session.run and open_run.context and open_run.context.other is None:
                open_run.is_alone, other = answer
                if other:
                    with suppress(FoldwiseError):  # The user can still choose one.
                        open_run.pair_with(other, guessed=True)
                self._redraw()

        if run and open_run.is_alone is None:
            open_run.is_alone = False
            work(self._screen, partial(find, run), found, group="likeliest", failed=lambda _: None)

    def ask(self) -> None:
        if run := self._session.run:
            work(
                self._screen, partial(_others, self._session.store, run), self._pick, group="others"
            )

    def _pick(self, others: list[RunSummary]) -> None:
        def chosen(reference: str) -> None:
            with errors_shown(app):
                self._run.pair_with(self._session.store.find(reference))
                self._redraw()

        app = self._screen.app
        rows = {
            one.run: (
                one.name or one.model or "",
                with_target(one.table, one.target),
                score(one.score),
            )
            for one in others
        }
        if rows:
            app.push_screen(Pick("Set beside which run?", rows), if_answered(chosen))
        else:
            app.notify("There is no other finished run yet. Change the model and run again.")


def _others(store: Store, run: StoredRun) -> list[RunSummary]:
    """Return the other scored runs of the same analysis, those of the same target first."""
    this = run.summary()
    listed = sorted(store.summaries(), key=lambda one: one.target != this.target)
    scored = (one for one in listed if one.score is not None and one.run != this.run)
    return [one for one in scored if one.analysis == this.analysis]


def _likeliest(store: Store, run: StoredRun, others: list[RunSummary]) -> StoredRun | None:
    """Return the latest run of this table and target, if possible on the same rows."""
    this = run.summary()
    alike = [one for one in others if (one.table, one.target) == (this.table, this.target)]
    if not alike:
        return None
    rows = run.result().rows

    def unlikeliness(one: RunSummary) -> tuple[bool, ...]:
        other_rows = store.run(one.run).result().rows != rows
        return one.model == BASELINE, other_rows, one.score == this.score

    return store.run(min(alike[:_MOST_READ], key=unlikeliness).run)
