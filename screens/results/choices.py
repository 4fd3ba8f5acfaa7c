"""Changing the choices of the view that is shown, such as its feature or its threshold."""

from __future__ import annotations

from contextlib import suppress
from functools import partial
from typing import Any

from textual.app import App

from foldwise.analyses.supervised.views.threshold import AT
from foldwise.errors import FoldwiseError
from foldwise.screens.dialogs.basic import Prompt, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.results.fetching import NotComputed
from foldwise.screens.results.page import ResultsPage
from foldwise.text.safe import shorten
from foldwise.views.result_view import Choice

CHOICE_ACTIONS = ("first_choice", "second_choice")


class ViewChoices:
    """Each of a view's first two choices has a key, and the arrow keys may step one."""

    def __init__(self, app: App[Any], page: ResultsPage) -> None:
        self._app, self._page = app, page
        self._run, self._position = page.run, page.position

    @property
    def stepped(self) -> Choice | None:
        """The choice that the arrow keys step, if the view has one."""
        context = self._run.context
        for choice in self._position.view.choices if self._page.drawn.values else ():
            if context and choice.arrows and (choice.free or choice.options(context)[1:]):
                return choice
        return None

    @property
    def has_stepped(self) -> bool:
        """Whether the value that the arrow keys step differs from its default."""
        context, choice = self._run.context, self.stepped
        if context is None or choice is None:
            return False
        return self._page.drawn.values[choice.name] != choice.default_value(context)

    def of_key(self, action: str) -> Choice | None:
        """Return the choice that a key changes, if the view has it and it has several options."""
        choices, at = self._position.view.choices, CHOICE_ACTIONS.index(action)
        if self._run.context and self._page.drawn.values and at < len(choices):
            return choices[at] if choices[at].options(self._run.context)[1:] else None
        return None

    def ask(self, action: str) -> None:
        if not (self._run.context and (choice := self.of_key(action))):
            return
        options, now = choice.options(self._run.context), self._page.drawn.values[choice.name]
        chosen = if_answered(partial(self.choose, choice))
        if choice.free:
            typed = "" if choice is AT or now in options else now
            prompt = Prompt(self._position.view.title, typed, choice.help, check=choice.check)
            self._app.push_screen(prompt, chosen)
        elif len(options) == 2:
            chosen(options[options[0] == now])
        else:
            self._app.push_screen(Pick(f"Choose the {choice.name}", options, now), chosen)

    def choose(self, choice: Choice, value: str) -> None:
        if choice in self._position.view.choices:  # The view may have changed behind a dialog.
            self._position.choose(choice.name, value)
            self._page.redraw()

    def step(self, steps: int) -> None:
        if (context := self._run.context) and (choice := self.stepped):
            now = self._page.drawn.values[choice.name]
            with suppress(NotComputed, FoldwiseError):  # The steps may still be being computed.
                self.choose(choice, choice.stepped(context, now, steps))

    def step_back(self) -> None:
        """Give the stepped choice its default."""
        if (context := self._run.context) and (choice := self.stepped):
            self.choose(choice, choice.default_value(context))

    def step_label(self) -> str:
        """Return the footer's words for the arrow keys."""
        choice = self.stepped
        if choice is None or choice.free:
            return "move"
        return f"{choice.name}: {shorten(self._page.drawn.values[choice.name], 16)}"
