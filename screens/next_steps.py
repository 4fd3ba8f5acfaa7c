"""What a screen shows while it has nothing of its own: the steps that lead on from there."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

from textual.app import ComposeResult
from textual.message import Message

from foldwise.charts.palette import Role
from foldwise.screens.actions.opener import Opener
from foldwise.screens.session.session import Session
from foldwise.screens.setup_panes import SetupPanes
from foldwise.views.blocks import Grid
from foldwise.widgets.caption import Caption
from foldwise.widgets.pane import Box, Pane
from foldwise.widgets.pick_list import PickList

_WITHOUT_A_TABLE = ("leaderboard", "resume", "go_runs")


class Keys(Protocol):
    """The screen's actions, as `BaseScreen` has them."""

    def offers(self, action: str) -> bool: ...

    def key_of(self, action: str) -> str: ...

    async def perform(self, action: str) -> bool: ...


@dataclass(frozen=True)
class Vacancy:
    """Why a screen has nothing to show."""

    title: str
    lines: Sequence[tuple[str, Role | None]] = ()
    actions: Sequence[str] = ("run", "compare", "auto", "go_model")
    """The actions to list, of those that the screen offers."""


class _StepList(PickList):
    can_open, verb = True, "choose"


class NextSteps(Box):
    """Lists actions above what the form would work on. With no table, it lists files to open."""

    DEFAULT_CSS = """
    NextSteps > #steps, NextSteps _StepList { height: auto; }
    NextSteps > #steps.-files { height: 1fr; }
    NextSteps #steps > Caption { margin-bottom: 1; }
    """

    def __init__(self, session: Session, keys: Keys, vacancy: Vacancy) -> None:
        super().__init__()
        self._keys, self._session, self.vacancy = keys, session, vacancy
        self._lead, self._list = Caption(), _StepList()
        self._pane = Pane(self._lead, self._list, id="steps")
        self._setup = SetupPanes(session, self.update)
        self._actions: list[str] = []

    def compose(self) -> ComposeResult:
        yield from (self._pane, self._setup)

    def on_mount(self) -> None:
        self.call_later(self.update)

    @property
    def footer(self) -> tuple[str, ...]:
        return (*(own for own in self._actions if not own.startswith("go_")), "back")

    def update(self) -> None:
        """Show the steps that the session now allows."""
        if not (self.is_mounted and self.display):
            return
        session, lines = self._session, list(self.vacancy.lines)
        files = session.lacks_table
        self._setup.update()
        self._setup.display = not files
        had_files = self._pane.has_class("-files")
        self._pane.set_class(files, "-files")
        steps = {name: words for name in self.vacancy.actions if (words := self._words(name))}
        if files:
            key_of = self._keys.key_of
            advice = f"No table is open. Choose one, or press {key_of('open')} to type a path."
            earlier = f" {key_of('go_runs')} lists the runs." if "go_runs" in steps else ""
            lines.append((advice + earlier, None))
        if files and not had_files:
            self._opener.suggest()
        if "_opener" in vars(self):
            self._opener.display = files
        plan = self._setup.plan
        self._pane.set_title(self.vacancy.title, plan.cost if plan else "")
        self._lead.show_all(lines)
        self._lead.display, self._list.display = bool(lines), not files
        rows = [(self._keys.key_of(name), *words) for name, words in steps.items()]
        if rows != self._list.grid.rows:
            same = list(steps) == self._actions
            self._list.show(
                Grid((), rows, text_columns=(0, 1, 2), asides=(2,)), None if same else 0
            )
        self._actions = list(steps)
        self.call_later(self._take_focus)

    def on_opener_chosen(self, chosen: Opener.Chosen) -> None:
        self._session.loading.open(chosen.file)

    def on_pick_list_highlighted(self, moved: Message) -> None:
        moved.stop()

    async def on_pick_list_selected(self, chosen: PickList.Selected) -> None:
        chosen.stop()
        await self._keys.perform(self._actions[chosen.row])

    @cached_property
    def _opener(self) -> Opener:
        opener = Opener(self._session, typed=False)
        self.call_later(self._pane.mount(opener))
        return opener

    def _take_focus(self) -> None:
        if self.display and self.screen.focused not in self.screen.focus_chain:
            self.screen.set_focus(self._list if self._list.display else self._opener.list)

    def _words(self, action: str) -> tuple[str, str] | None:
        """Return an action's name and what it would do now, unless it is of no use."""
        session, plan = self._session, self._setup.plan
        key, needs_table = session.keys[action], action not in _WITHOUT_A_TABLE
        if not self._keys.offers(action) or (needs_table and session.table is None):
            return None
        if action == "leaderboard":
            return (key.label, "Go back to the comparison") if session.comparing.current else None
        if action == "go_runs":
            return ("runs", "Open an earlier run") if session.store.ids() else None
        if action == "go_model":
            return "model", str(session.problem_error or "Change the goal, the model or the folds")
        if action == "run" and session.problem_error:
            return None
        if action == "run" and not (session.problem or session.building):
            return key.label, "Choose the column to predict, or another goal"
        return key.label, (action == "run" and plan and plan.words) or key.help
