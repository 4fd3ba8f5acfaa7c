"""Checking a run on new rows: their drift, its scores, and a new run that has them too."""

from __future__ import annotations

import time
from dataclasses import replace
from pathlib import Path
from typing import ClassVar

from textual.binding import BindingType

from foldwise.analyses.supervised.monitoring.pages import DRIFT, SCORES, Check, Page, page
from foldwise.errors import FoldwiseError
from foldwise.recipe.files import absolute
from foldwise.registry import SUPERVISED
from foldwise.runs.jobs import control
from foldwise.runs.jobs.requests import Pending, ask
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import RunSummary
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.actions.pages import PagesScreen
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Confirm, MessageDialog, if_answered, if_confirmed
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.session.session import Session
from foldwise.text.numbers import score
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import LabelledKeys


def check_a_file(session: Session, run: StoredRun) -> None:
    """Ask for a file of new rows, and show how the run fares on them."""

    def chosen(file: str) -> None:
        session.app.push_screen(CheckScreen(session, run, absolute(file)))

    session.app.push_screen(OpenDialog(session, "Check the model on new rows"), if_answered(chosen))


class CheckScreen(PagesScreen):
    """A tab for drift, one for the scores, and one for each view of the scored rows."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.RETRAIN]

    def __init__(self, session: Session, run: StoredRun, source: str) -> None:
        self._can_score = run.header.analysis == SUPERVISED
        titles = {DRIFT: "Drift"} | ({SCORES: "Scores"} if self._can_score else {})
        super().__init__(session, f"Run {run.name or run.id} on {Path(source).name}", titles)
        self._run, self._check = run, Check(source=source, started=time.time_ns())
        self._training = self._retrained = False

    def action_choose(self) -> None:
        if (shown := self._page) is None or shown.choice:
            super().action_choose()
        elif shown.needs_look:
            self._change(replace(self._check, may_look=True))
        elif self._tab == SCORES:
            work(self, self._session.store.summaries, self._pick_other, group="others")

    def action_retrain(self) -> None:
        text = "A new run will make the same choices, with these rows added. This run is kept."
        if self._can_score:
            text += (
                " Both are then scored on the rows that neither was fitted to, which is a look at "
                "the new run's test set."
            )
        if not (self._training or self._retrained):
            question = Confirm("Train again with these rows?", text)
            self.app.push_screen(question, if_confirmed(self._retrain))

    def _change(self, check: Check) -> None:
        self._check = check
        self._request()

    def _ask(self, tab: str, chosen: str | None) -> Pending[Page]:
        return ask(self._run, page, self._check, tab, chosen)

    def _request(self) -> None:
        if not self._training:
            super()._request()

    def _failed(self, error: FoldwiseError) -> None:
        self._training = False
        super()._failed(error)

    def _own_hints(self) -> LabelledKeys:
        hints = dict(super()._own_hints())
        if (shown := self._page) and shown.needs_look:
            hints = {"score them": [keys.CHOOSE]}
        elif shown and self._tab == SCORES:
            hints = {"compare": [keys.CHOOSE]}
        is_done = self._training or self._retrained
        return hints | {"add rows and retrain": [] if is_done else [keys.RETRAIN]}

    def _pick_other(self, summaries: list[RunSummary]) -> None:
        def picked(reference: str) -> None:
            other = self._session.store.run(reference).folder
            self._change(replace(self._check, others=(other,), may_look=False))

        this = self._run.summary()
        others = {
            one.run: (one.name or one.model or "", one.table or "", score(one.score))
            for one in summaries
            if one.score is not None
            and (one.analysis, one.target) == (this.analysis, this.target)
            and one.run != this.run
        }
        if others:
            self.app.push_screen(Pick("Compare with which run?", others), if_answered(picked))
        else:
            text = "No other finished run predicts this target. Train one, or retrain this one."
            self.app.push_screen(MessageDialog("Compare", text))

    def _retrain(self) -> None:
        session, run, source = self._session, self._run, self._check.source

        def submit(agreed: bool) -> StoredRun:
            from foldwise.analyses.supervised.monitoring.appending import with_appended

            table, spec, test_table = with_appended(run, [source])
            spec = replace(spec, yes=agreed or spec.yes)
            return control.submit(session.store, table, spec, test_table)

        session.training.queue(submit, self._started, "results")

    def _started(self, new: StoredRun) -> None:
        def finish() -> None:
            control.follow(new)
            new.result()  # raises if the run has no result

        def finished(_: None) -> None:
            self._training, self._retrained = False, True
            self._tabs.show(list(self._titles.values()), list(self._titles).index(SCORES))
            self._change(replace(self._check, others=(new.folder,), may_look=True))

        self._session.select(new)
        if not self.is_attached:
            return
        if not self._can_score:
            self.dismiss()
            self._session.go("results")
            return
        self._training = True
        self._wait(f"Training run {new.id}. It goes on if you leave.")
        work(self, finish, finished, group="page", failed=self._failed)
