"""Changing the run that is shown: opening its test set, and moving and saving its threshold."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from functools import partial

from foldwise.analyses.supervised.views.threshold import step, threshold
from foldwise.engine.result import Result
from foldwise.engine.threshold_rule import parse_rule
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Confirm, ErrorDialog, Prompt
from foldwise.screens.results.browsing import RunBrowser
from foldwise.screens.results.fetching import Unanswered
from foldwise.text.numbers import count


class RunEditor(RunBrowser):
    """The actions that have the worker change a run, and those that lead up to them."""

    _opening: StoredRun | None = None
    """The last run whose test set the user agreed to open, which the worker may still be at."""

    def action_open_test(self) -> None:
        if not (self.shown and (run := self.session.run)):
            return
        text = (
            f"The model will be scored on {count(self.shown.result.rows.test, 'row')} that it has "
            "never seen. Do this once, when you have stopped choosing: each choice made after a "
            "look makes the test score less fair."
        )
        if looks := run.looks():
            text += f"\n\nThese rows have been looked at {count(looks, 'time')} already."

        def answered(yes: bool | None) -> None:
            if yes:
                self._opening = run
                self._edit(run, "Scoring the test set…", requests.open_test)

        self.app.push_screen(Confirm("Open the test set?", text), answered)

    def action_lower_threshold(self) -> None:
        self._step_threshold(1)

    def action_raise_threshold(self) -> None:
        self._step_threshold(-1)

    def action_youden(self) -> None:
        self.settle("at", "youden")

    def action_closest(self) -> None:
        self.settle("at", "closest")

    def action_best_f1(self) -> None:
        self.settle("at", "f1")

    def action_least_cost(self) -> None:
        def chosen(costs: str | None) -> None:
            self.settle("at", costs and f"cost:{costs.strip()}")

        words = "What a false positive and a false negative cost, such as 1,5."
        prompt = Prompt("Least cost", "", words, check=lambda costs: parse_rule(f"cost:{costs}"))
        self.app.push_screen(prompt, chosen)

    def action_save_threshold(self) -> None:
        if not (self.shown and (run := self.session.run)):
            return
        setting = partial(requests.set_threshold, rule=self.settled["at"])
        edit = partial(self._edit, run, "Saving the threshold…", setting)
        if self.shown.result.test is None and run != self._opening:
            edit()
            return
        text = "The test set will be scored again at this threshold, which counts as another look."
        self.app.push_screen(
            Confirm("Save the threshold?", text), lambda yes: edit() if yes else None
        )

    def _step_threshold(self, steps: int) -> None:
        if self.shown:
            # Until the stops are in, there is nowhere to step to.
            with suppress(Unanswered, FoldwiseError):
                self.settle("at", step(self.shown, self.settled["at"], steps))

    def _edit(self, run: StoredRun, notice: str, request: Callable[[StoredRun], Result]) -> None:
        """Have the worker change a run's result, and then show the new one."""

        def done(_: Result) -> None:
            self.say("")
            if self.session.run == run:
                self.place.reset(threshold)
                if request is requests.open_test and self.place.view is threshold:
                    self.place.go(self.place.views[0])  # the threshold never shows the test set
                self.session.select(StoredRun(run.folder))  # its spec is read again

        def failed(error: FoldwiseError) -> None:
            self._opening = None
            self.say("")
            self.app.push_screen(ErrorDialog(error))

        self.notify(notice)
        work(self, lambda: requests.ask(run, request).result(), done, group="edit", failed=failed)
