"""Changes to a finished run: opening its test set, and saving a threshold, a choice or a name."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial

from foldwise.analyses.supervised import changes
from foldwise.engine.threshold_rule import parse_rule
from foldwise.errors import FoldwiseError, ModelPendingError
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.screens.background import work
from foldwise.screens.base import BaseScreen
from foldwise.screens.dialogs.basic import Confirm, ErrorDialog, Prompt, if_answered, if_confirmed
from foldwise.screens.dialogs.picking import Pick
from foldwise.text.numbers import count


class RunEditor:
    """Confirms a change with the user, has the worker make it, then calls `on_edited(run)`."""

    def __init__(self, screen: BaseScreen, on_edited: Callable[[StoredRun], None]) -> None:
        self._screen, self._on_edited = screen, on_edited
        self._opening: StoredRun | None = None
        """The last run whose test set the user agreed to open. It may not be scored yet."""

    def open_test(self, run: StoredRun, then: Callable[[], None]) -> None:
        text = (
            f"The model will be scored on {count(run.result().rows.test, 'row')} that it has "
            "never seen. Do this once, when you have stopped choosing: each choice made after a "
            "look makes the test score less fair."
        )
        if looks := run.looks():
            text += f"\n\nThese rows have been looked at {count(looks, 'time')} already."

        def confirmed() -> None:
            self._opening = run
            self._edit(run, "Scoring the test set…", requests.open_test, then)

        self._screen.app.push_screen(Confirm("Open the test set?", text), if_confirmed(confirmed))

    def ask_costs(self, then: Callable[[str], None]) -> None:
        """Prompt for the costs of the two errors, and call `then` with their threshold rule."""

        def entered(costs: str) -> None:
            then(f"cost:{costs.strip()}")

        help = "What a false positive and a false negative cost, such as 1,5."
        prompt = Prompt("Least cost", "", help, check=lambda costs: parse_rule(f"cost:{costs}"))
        self._screen.app.push_screen(prompt, if_answered(entered))

    def save_threshold(self, run: StoredRun, rule: str) -> None:
        request = partial(changes.set_threshold, rule=rule)
        save = partial(self._edit, run, "Saving the threshold…", request)
        result = run.result()
        is_open = result.rows.test and not run.analysis.can_open_test(result)
        if not is_open and run != self._opening:
            save()
            return
        text = "The test set will be scored again at this threshold, which counts as another look."
        self._screen.app.push_screen(Confirm("Save the threshold?", text), if_confirmed(save))

    def save_choices(
        self, run: StoredRun, values: Mapping[str, str], names: Mapping[str, str] | None = None
    ) -> None:
        """Save those of a view's values that the analysis can save, such as k."""
        choices = {name: values[name] for name in run.analysis.saved_choices if name in values}
        request = partial(requests.revise, choices=choices, names=names or {})
        saved = [f"{name} = {value}" for name, value in choices.items()]
        self._edit(run, f"Saving {'the name' if names else ', '.join(saved)}…", request)

    def ask_name(self, run: StoredRun, values: Mapping[str, str]) -> None:
        """Ask which thing to name, such as a cluster, and its name. This saves `values` too."""
        app, named = self._screen.app, run.analysis.nameable(run.result(), values)

        def picked(key: str) -> None:
            def entered(name: str) -> None:
                self.save_choices(run, values, {key: name})

            prompt = Prompt(f"Name {key}", named[key], "Leave it empty for no name.")
            app.push_screen(prompt, if_answered(entered))

        unnamed = next((key for key, name in named.items() if not name), None)
        rows = {key: (name,) for key, name in named.items()}
        app.push_screen(Pick("Name which one?", rows, unnamed), if_answered(picked))

    def _edit(
        self,
        run: StoredRun,
        notice: str,
        request: Callable[[StoredRun], object],
        then: Callable[[], None] = lambda: None,
    ) -> None:
        screen = self._screen

        def done(_: object) -> None:
            screen.show_notice("")
            if screen.session.run == run:
                then()
                self._on_edited(run)

        def failed(error: FoldwiseError) -> None:
            self._opening = None
            screen.show_notice("")
            screen.app.push_screen(ErrorDialog(error))

        screen.notify(str(ModelPendingError()) if run.state().awaits_model else notice)
        work(screen, lambda: requests.ask(run, request).result(), done, group="edit", failed=failed)
