"""Checking a run on new rows: their drift, its scores, and a new run that has them too."""

from __future__ import annotations

import time
from dataclasses import replace
from typing import ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.screen import ModalScreen

from foldwise.analyses.supervised.monitoring.pages import DRIFT, SCORES, Check, Page, page
from foldwise.errors import FoldwiseError
from foldwise.recipe.files import absolute
from foldwise.registry import SUPERVISED
from foldwise.runs.jobs import control
from foldwise.runs.jobs.requests import ask
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import RunSummary
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Confirm, MessageDialog, if_answered, if_confirmed
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.session.session import Session
from foldwise.text.numbers import score
from foldwise.views.blocks import Line, View
from foldwise.widgets import keys
from foldwise.widgets.frame.bars import KeyBar, hints_for
from foldwise.widgets.pane import Pane
from foldwise.widgets.tab_strip import TabStrip
from foldwise.widgets.view_panel import ViewPanel


def check_a_file(session: Session, run: StoredRun) -> None:
    """Ask for a file of new rows, and show how the run fares on them."""

    def chosen(file: str) -> None:
        session.app.push_screen(CheckScreen(session, run, absolute(file)))

    session.app.push_screen(OpenDialog(session, "Check the model on new rows"), if_answered(chosen))


class CheckScreen(ModalScreen[None]):
    """A tab for drift, one for the scores, and one for each view of the scored rows."""

    DEFAULT_CSS = """
    CheckScreen { background: $background; }
    CheckScreen > KeyBar { padding: 0 1; background: $surface; }
    CheckScreen ViewPanel, CheckScreen ViewPanel:focus { border-left: none; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("step(-1)", keys.LEFT, keys.PREVIOUS),
        *keys.bound_to("step(1)", keys.RIGHT, keys.NEXT),
        *keys.bound_to("dismiss", keys.BACK, keys.QUIT),
        *(keys.CHOOSE, keys.RETRAIN, keys.COPY, keys.HELP),
    ]

    def __init__(self, session: Session, run: StoredRun, source: str) -> None:
        super().__init__()
        self._session, self._run = session, run
        self._check = Check(source=source, started=time.time_ns())
        self._can_score = run.header.analysis == SUPERVISED
        self._titles = {DRIFT: "Drift"} | ({SCORES: "Scores"} if self._can_score else {})
        self._chosen: dict[str, str] = {}
        self._page: Page | None = None
        self._training = self._retrained = False
        self._tabs, self._panel, self._bar = TabStrip(), ViewPanel(), KeyBar()

    def compose(self) -> ComposeResult:
        run = self._run
        title = f"Run {run.name or run.id} on {self._check.source.rpartition('/')[2]}"
        yield Pane(self._tabs, self._panel, title=title)
        yield self._bar

    def on_mount(self) -> None:
        self._tabs.show(list(self._titles.values()))
        self._panel.focus()
        self._request()

    def on_tab_strip_changed(self) -> None:
        self._request()

    def on_key(self, key: events.Key) -> None:
        """The screens' own keys for tabs work here too."""
        for action, by in (("previous_tab", -1), ("next_tab", 1)):
            if key.key in self._session.keys[action].names:
                self._tabs.step(by)

    def action_step(self, by: int) -> None:
        self._tabs.step(by)

    def action_choose(self) -> None:
        def picked(value: str) -> None:
            self._chosen[self._tab] = value
            self._request()

        if (shown := self._page) is None:
            return
        if shown.needs_look:
            self._change(replace(self._check, may_look=True))
        elif shown.choice:
            pick = Pick(f"Choose the {shown.choice}", shown.options, self._chosen.get(self._tab))
            self.app.push_screen(pick, if_answered(picked))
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

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self._panel.plain_text())

    def action_help(self) -> None:
        if self._page and self._page.help:
            self.app.push_screen(MessageDialog(f"Help: {self._titles[self._tab]}", self._page.help))

    @property
    def _tab(self) -> str:
        return list(self._titles)[self._tabs.active]

    def _change(self, check: Check) -> None:
        self._check = check
        self._request()

    def _request(self) -> None:
        if self._training:
            return
        check, tab, chosen = self._check, self._tab, self._chosen.get(self._tab)

        def job() -> Page:
            return ask(self._run, page, check, tab, chosen).result()

        self._wait("Comparing the rows…" if self._tab == DRIFT else "Scoring the rows…")
        work(self, job, self._show, group="page", failed=self._failed)

    def _wait(self, words: str) -> None:
        self._page = None
        self._panel.show(None, words)
        self._show_hints()

    def _show(self, shown: Page) -> None:
        self._page = shown
        self._titles |= shown.tabs
        self._tabs.show(list(self._titles.values()))
        self._panel.show(shown.view)
        self._show_hints()

    def _failed(self, error: FoldwiseError) -> None:
        self._training = False
        self._panel.show(View("Error", (Line(str(error), "warning"),)))
        self._show_hints()

    def _show_hints(self) -> None:
        shown, choose = self._page, ""
        if shown and shown.needs_look:
            choose = "score them"
        elif shown:
            choose = shown.choice or ("compare" if self._tab == SCORES else "")
        labelled = {
            "tabs": [keys.LEFT, keys.RIGHT] if len(self._titles) > 1 else [],
            choose: [keys.CHOOSE] if choose else [],
            "add rows and retrain": [] if self._training or self._retrained else [keys.RETRAIN],
            "help": [keys.HELP],
            "back": [keys.BACK],
        }
        self._bar.show(hints_for(self.app, labelled), keep=1)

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
