"""The base class of the screens: the top bar, the footer and the global actions."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import TYPE_CHECKING, ClassVar

from textual import events
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.geometry import Size
from textual.screen import Screen
from textual.widgets import Input

from foldwise.charts.palette import Role
from foldwise.engine.models.catalogue import AUTO
from foldwise.engine.options import OPTIONS
from foldwise.errors import FoldwiseError, ModelPendingError
from foldwise.screens.key import Key
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change
from foldwise.screens.session.status import status_of
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import Bar, Hint, KeyBar, TopBar, hints_for
from foldwise.widgets.key_names import is_typed, spell

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun
    from foldwise.screens.next_steps import NextSteps, Vacancy
    from foldwise.views.links import Target
    from foldwise.widgets.view_panel import ViewPanel

SCREENS = ("data", "explore", "model", "results", "runs")
SMALLEST = (60, 16)
_DEFAULT_BUDGET = 30


class BaseScreen(Screen[None]):
    """A subclass yields its widgets from `body` and updates them in `follow`.

    An action of the key table is available if the screen has a method `action_<name>` and
    `can(name)` is true.
    """

    BINDINGS: ClassVar[list[BindingType]] = [
        *keys.bound_to("app.focus_next", keys.NEXT),
        *keys.bound_to("app.focus_previous", keys.PREVIOUS),
    ]
    FOOTER: ClassVar[tuple[str, ...]] = ()
    """The actions that the footer shows, the most useful first."""
    TAB: ClassVar[str | None] = None
    """The tab to highlight in the top bar, for a screen that has none of its own."""
    AUTO_FOCUS: ClassVar[str | None] = "#body *"

    def __init__(self, session: Session) -> None:
        super().__init__()
        self.session = session
        self._pending_changes = set(Change)
        self._key_bar, self._footer_is_stale = KeyBar(), False
        self._notice = Caption(id="notice")
        self._next_steps: NextSteps | None = None

    @property
    def window(self) -> Size:
        """The window's size, less the padding that a demo's caption takes."""
        return self.app.size - self.styles.padding.totals

    def body(self) -> ComposeResult:
        yield from ()

    def follow(self, changed: set[Change]) -> None:
        """Update the widgets after these changes. A hidden screen gets them when it is shown."""

    def prepare(self) -> None:
        """Catch up with the changes while hidden, so that being shown is quick."""
        self._follow_changes()

    def can(self, action: str) -> bool:
        """Return whether one of this screen's actions applies just now."""
        return True

    def keys_must_wait(self, keys: Sequence[str]) -> bool:
        """Return whether these queued keys must wait for content that is still loading."""
        return False

    def help_text(self) -> tuple[str, str] | None:
        """Return the title and text that the help shows for the focused part of the screen."""
        return None

    def copyable(self) -> tuple[str, str] | None:
        """Return a description of what the copy key would copy, and the text itself."""
        return None

    def footer(self) -> tuple[str, ...]:
        return self.FOOTER

    def chosen_run(self) -> StoredRun | None:
        """Return the run that predicting and exporting act on."""
        return self.session.run

    def compose(self) -> ComposeResult:
        tabs = [replace(self.hint(f"go_{name}"), label=name.title()) for name in SCREENS]
        yield TopBar(tabs, f"go_{self.TAB or self.id}")
        with Vertical(id="body"):
            yield from self.body()
        yield self._key_bar
        yield self._notice
        yield Caption(id="too-small")

    def on_mount(self) -> None:
        self.session.changed.subscribe(self, self._on_change, immediate=True)
        self.watch(self, "focused", self.refresh_footer, init=False)

    def on_screen_resume(self, event: events.ScreenResume) -> None:
        event.refresh_styles = False  # Only a new theme changes them, and that refreshes them.
        self.call_later(self._apply_changes)

    def on_screen_suspend(self) -> None:
        self.show_notice("")

    def on_resize(self, event: events.Resize) -> None:
        (width, height), (least_width, least_height) = event.size, SMALLEST
        notice = self.query_one("#too-small", Caption)
        notice.display = width < least_width or height < least_height
        notice.show(
            f"This window is {width}×{height}.\nfoldwise needs {least_width}×{least_height}, and "
            "is best at 80×24 or more."
        )

    async def on_bar_clicked(self, clicked: Bar.Clicked) -> None:
        await self.perform(clicked.action)

    def on_view_panel_opened(self, opened: ViewPanel.Opened) -> None:
        self.open_target(opened.target)

    def open_target(self, target: Target, run: StoredRun | None = None) -> None:
        """Open the rows or the list that a link leads to."""
        from foldwise.screens.actions.rows import open_rows
        from foldwise.screens.actions.whole_list import WholeListDialog
        from foldwise.screens.dialogs.basic import if_answered
        from foldwise.views.links import Rows, WholeList

        if isinstance(target, Rows):
            open_rows(self, target, run)
        elif isinstance(target, WholeList):
            self.app.push_screen(WholeListDialog(target, run), if_answered(self.open_target))

    def show_vacancy(self, vacancy: Vacancy | None) -> None:
        """Show the next steps in place of the body, or with None the body again."""
        body, steps = self.query_one("#body"), self._next_steps
        if vacancy and steps is None:
            from foldwise.screens.next_steps import NextSteps

            steps = self._next_steps = NextSteps(self.session, self, vacancy)
            self.call_later(self.mount(steps, after=body))
        if steps and (vacancy or steps.display):
            body.display, steps.display = not vacancy, bool(vacancy)
            steps.vacancy = vacancy or steps.vacancy
            steps.update()
            if not vacancy:
                self.set_focus(next(iter(self.focus_chain), None) if self.AUTO_FOCUS else None)

    def offers(self, action: str) -> bool:
        """Return whether an action of the key table is available now."""
        if not _has_action(type(self), action):
            return _has_action(type(self.app), action)
        if action in ("cancel", "skip") and not self.has_job_to(action):
            return False
        return self._analysis_has(action) and self.can(action)

    def has_job_to(self, action: str) -> bool:
        """Return whether there is a job to `cancel` or `skip`."""
        if action == "cancel" and self.session.loading.busy:
            return True
        if not self.session.has_jobs:
            return False
        training = self.session.training
        others = training.starting or self.session.comparing.active
        return training.job is not None or (action == "cancel" and others)

    async def perform(self, action: str) -> bool:
        """Run an action of the key table if it is available, and return whether it was."""
        if not self.offers(action):
            return False
        await self.app.run_action(action, self if _has_action(type(self), action) else self.app)
        self.refresh_footer()
        return True

    def offered(self) -> list[Key]:
        return [key for action, key in self.session.keys.items() if self.offers(action)]

    def hint(self, action: str) -> Hint:
        if action == "next_tab":
            return Hint(f"{self.key_of('previous_tab')} {self.key_of(action)}", "tabs", action)
        return Hint(self.key_of(action), self.session.keys[action].label, action)

    def typing_hint(self, action: str, label: str) -> Hint:
        """Return an action's hint, with a key that a text field would not take as text."""
        names = (name for name in self.session.keys[action].names if not is_typed(name))
        return Hint(spell(next(names, "")), label, action)

    def key_of(self, action: str) -> str:
        """Return the name of an action's first key, after the user's remapping."""
        return next(iter(self.session.keys[action].spelled), "")

    def refresh_footer(self) -> None:
        """Update the key hints before the next frame: once, however often this is called."""
        if not self._footer_is_stale:
            self._footer_is_stale = self.call_later(self._show_hints)

    def _show_hints(self) -> None:
        self._footer_is_stale = False
        if not self.app.is_running:
            return
        steps = self._next_steps
        own = steps.footer if steps and steps.display else self.footer()
        wanted = dict.fromkeys(("cancel", *own, "palette"))
        actions = [name for name in wanted if self.offers(name)]
        hints = [self.hint(name) for name in (*actions, "help", "quit")]
        if getattr(self.focused, "can_open", False):
            hints[:0] = hints_for(self.app, {getattr(self.focused, "verb", "open"): [keys.CHOOSE]})
        if isinstance(self.focused, Input):
            hints = [*self.typing_hints(), *(self.typing_hint(n, n) for n in ("help", "quit"))]
        self._key_bar.show([hint for hint in hints if hint.key], keep=2)

    def typing_hints(self) -> list[Hint]:
        """Return the footer's hints while a text field has focus."""
        return []

    def show_notice(self, message: str, role: Role | None = None) -> None:
        """Show a notice above the footer until the next key. An empty one clears it."""
        if message or self._notice.display:
            self._notice.show(message, role)
            self._notice.display = bool(message)

    def action_run(self) -> None:
        self.session.training.start()

    def action_compare(self) -> None:
        self.session.comparing.start()

    def action_race(self) -> None:
        self.session.comparing.start(race=True)

    def action_leaderboard(self) -> None:
        self.session.comparing.show(self.chosen_run())

    def action_auto(self) -> None:
        from foldwise.screens.dialogs.basic import Prompt

        budget = OPTIONS["budget"]

        def chosen(seconds: str | None) -> None:
            if seconds:
                unsearched = dict.fromkeys(("params", "grid", "search", "nested"))
                self.session.training.start({**unsearched, "model": AUTO, "budget": seconds})

        seconds = f"{self.session.spec.budget or _DEFAULT_BUDGET:g}"
        help = "Several models are tried and blended. Cancelling keeps the best so far."
        prompt = Prompt("How many seconds may auto take?", seconds, help, check=budget.read)
        self.app.push_screen(prompt, chosen)

    def action_cancel(self) -> None:
        training = self.session.training
        if self.session.loading.busy and not training.starting:
            self.session.loading.stop()
        else:
            training.cancel()

    def action_skip(self) -> None:
        if job := self.session.training.job:
            self.session.training.skip(job)

    def action_open(self) -> None:
        from foldwise.screens.actions.open_file import OpenDialog
        from foldwise.screens.dialogs.basic import if_answered

        self.app.push_screen(OpenDialog(self.session), if_answered(self.session.loading.open))

    def action_predict(self) -> None:
        from foldwise.screens.actions.predict import PredictDialog
        from foldwise.screens.actions.predictions import predict_a_file

        run = self._finished_run("predict with")
        if run and run.analysis.has_what_if:
            self.app.push_screen(PredictDialog(self.session, run))
        elif run:
            predict_a_file(self.session, run)

    def action_check(self) -> None:
        from foldwise.screens.actions.check import check_a_file

        if run := self._finished_run("check"):
            check_a_file(self.session, run)

    def action_export(self) -> None:
        from foldwise.screens.actions.export import ExportDialog

        if run := self._finished_run("export"):
            self.app.push_screen(ExportDialog(run))

    def action_copy(self) -> None:
        if copyable := self.copyable():
            self.app.copy_to_clipboard(copyable[1])
        self.notify(f"Copied {copyable[0]}." if copyable else "There is nothing to copy here.")

    def _analysis_has(self, action: str) -> bool:
        """Return False for an action that the form's analysis, or the chosen run's, lacks."""
        if action == "compare":
            return self.session.analysis.can_compare
        if action == "race":
            return "search" in self.session.analysis.options
        if action == "auto":
            return "budget" in self.session.analysis.options
        if action in ("predict", "check") and (run := self.chosen_run()):
            with suppress(FoldwiseError):  # Predicting reports a run that cannot be read.
                return run.analysis.can_predict
        return True

    def _finished_run(self, verb: str) -> StoredRun | None:
        from foldwise.runs.store.state import Status
        from foldwise.screens.dialogs.basic import errors_shown

        run = self.chosen_run()
        if run is None:
            self.notify(f"There is no model to {verb} yet. {self.key_of('run')} trains one.")
            return None
        with errors_shown(self.app):
            if run.state().status is Status.ELIMINATED:
                self.notify(f"{run.header.model} was eliminated. Open it to train it in full.")
                return None
            run.result()
            if run.state().awaits_model:
                self.notify(str(ModelPendingError()))
            return run
        return None

    def _on_change(self, change: Change) -> None:
        self._pending_changes.add(change)
        self.call_later(self._apply_changes)

    def _apply_changes(self) -> None:
        closing = not self.app.is_running or self.app.return_code is not None
        if not closing and self is self.app.screen_stack[0]:
            self._follow_changes()

    def _follow_changes(self) -> None:
        changed, self._pending_changes = self._pending_changes, set()
        if changed:
            self.follow(changed)
        if changed and self._next_steps:
            self._next_steps.update()
        self.query_one(TopBar).show(*status_of(self.session))
        self.refresh_footer()


@cache
def _has_action(kind: type, action: str) -> bool:
    """Return whether our code defines the action. Textual has some of the same name (`toggle`)."""
    ours = (cls for cls in kind.__mro__ if not cls.__module__.startswith("textual."))
    return any(f"action_{action}" in vars(cls) for cls in ours)
