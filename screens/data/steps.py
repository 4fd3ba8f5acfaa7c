"""The list of shaping steps, with a row for each kind that can be added."""

from __future__ import annotations

import shlex
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.datasets.table import Table
from foldwise.engine.options import OPTIONS
from foldwise.errors import InputError
from foldwise.recipe.filter import parse_condition
from foldwise.recipe.join import Joined
from foldwise.recipe.shaped import step_for
from foldwise.recipe.spec import Derive, Join
from foldwise.screens.background import work
from foldwise.screens.data.shaping import Shaping
from foldwise.screens.data.step_list import Step
from foldwise.text.numbers import count, percent
from foldwise.views.blocks import Grid
from foldwise.widgets.caption import Caption
from foldwise.widgets.pick_list import PickList

_NEW = {
    "derive": ("derive", "a new column"),
    "join": ("join", "another table"),
    "append": ("append", "another file's rows"),
    "rename": ("rename", "a column"),
    "where": ("where", "keep some rows"),
    "fit_where": ("", "fit on some rows"),
    "names": ("", "name every column"),
}
"""For each option, the action whose key adds such a step, and what it does."""


class Steps(Vertical):
    """Choosing a row edits its step or adds one. A `compact` list has no outcomes and no help."""

    DEFAULT_CSS: ClassVar[str] = "Steps > Caption { height: 4; border-top: solid $faint; }"

    def __init__(self, shaping: Shaping, *, compact: bool = False) -> None:
        super().__init__()
        self._shaping, self._compact = shaping, compact
        self.list, self._about = PickList(), Caption()
        self._steps: dict[Step, bool] = {}
        self._outcomes: Mapping[Step, str] = {}
        self._about.display = not compact

    @property
    def step(self) -> Step | None:
        """The step under the cursor, unless it is on a row that adds one."""
        return next(iter(list(self._steps)[self.list.row :]), None)

    def compose(self) -> ComposeResult:
        yield from (self.list, self._about)

    def show(self) -> int:
        """List the session's steps, and return the number of rows."""
        session = self._shaping.session
        steps = self._shaping.steps.listed(session.spec)
        if (
            not self._compact
            or [*steps.items()] != [*self._steps.items()]
            or not self.list.row_count
        ):
            added = [at for at, step in enumerate(steps) if step not in self._steps]
            if added and self.list.row_count:  # The rows under the cursor have moved.
                self.list.row = added[0]
            self._steps = steps
            self._draw(self._outcomes)
        if session.table and steps and not self._compact:
            work(self, partial(_outcomes, session.table, [*self._steps]), self._draw, group="steps")
        return self.list.row_count

    def on_pick_list_highlighted(self) -> None:
        step = self.step
        option = OPTIONS[step.option if step else self._new_option]
        command = (
            f"{option.flag} {shlex.quote(step.text)}"
            if step
            else f"It is {option.flag} in a command."
        )
        self._about.show_all(
            [(command, None)] if step else [(option.help, None), (command, "muted")]
        )

    def on_pick_list_selected(self) -> None:
        self._shaping.ask(self.step.option if self.step else self._new_option, self.step)

    @property
    def _new_option(self) -> str:
        return list(_NEW)[self.list.row - len(self._steps)]

    def _draw(self, outcomes: Mapping[Step, str]) -> None:
        self._outcomes, keys = outcomes, self._shaping.session.keys
        rows = [
            (
                "[x]" if on else "[ ]",
                step.option,
                _shown(step),
                outcomes.get(step, "") if on else "off",
            )
            for step, on in self._steps.items()
        ]
        for option, (action, words) in _NEW.items():
            key = next(iter(keys[action].spelled), "+") if action else "+"
            rows.append((f" {key}", option, words, ""))
        rows = [(mark, option.replace("_", " "), *rest) for mark, option, *rest in rows]  # type: ignore[misc]
        shown = [row[:3] for row in rows] if self._compact else rows
        self.list.show(Grid((), shown, text_columns=(0, 1, 2, 3), asides=(2,)))
        self.on_pick_list_highlighted()


def _shown(step: Step) -> str:
    if step.option == "join":
        join = Join.parse(step.text)
        return str(replace(join, file=Path(join.file).name))
    if step.option == "derive":
        return step.text.replace("=", " = ", 1)
    return Path(step.text).name if step.option == "append" else step.text


def _outcomes(table: Table, steps: list[Step]) -> dict[Step, str]:
    """Return what each step did to the table."""
    rows, found = len(table.frame), {}
    for step in steps:
        if step.option in ("join", "derive"):
            own = step_for(table, (Join if step.option == "join" else Derive).parse(step.text))
            if isinstance(own, Joined):
                matched = percent(1 - own.missed / rows)
                found[step] = f"{matched} match, {count(len(own.outputs), 'column')}"
            elif own:
                found[step] = (
                    f"fails on {count(own.missed, 'row')}" if own.missed else own.column.kind
                )
        elif "where" in step.option:
            with suppress(InputError):  # The form reports it.
                passed = int(parse_condition(table, step.text).passes(table).sum())
                found[step] = f"leaves out {count(rows - passed, 'row')}"
    return found
