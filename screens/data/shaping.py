"""Asks for a shaping step, and puts it in the session's spec."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial

from foldwise.datasets.location import split_table
from foldwise.datasets.names import fold, tidy_name
from foldwise.datasets.table import Table
from foldwise.engine.options import OPTIONS
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.recipe.derive import Derived
from foldwise.recipe.filter import parse_condition
from foldwise.recipe.read import shape
from foldwise.recipe.shaped import source_of, steps_of
from foldwise.recipe.spec import Derive, Join
from foldwise.screens.actions.open_file import OpenDialog
from foldwise.screens.data.cells import Cells
from foldwise.screens.data.derive import DeriveDialog
from foldwise.screens.data.join import JoinDialog
from foldwise.screens.data.step_list import Step, StepList
from foldwise.screens.dialogs.basic import Prompt, errors_shown, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.dialogs.targets import column_rows, column_shapes
from foldwise.screens.session.paths import absolute_path
from foldwise.screens.session.session import Session
from foldwise.screens.session.state import Change

_A_FILE = "another file…"
_TITLES = {
    "where": "Keep the rows where",
    "fit_where": "Fit only on the rows where",
    "names": "Name every column",
    "rename": "Rename, as OLD=NEW",
    "append": "Append",
}


class Shaping:
    """Adds, edits, switches and undoes the steps of the open table."""

    def __init__(self, session: Session, cells: Cells) -> None:
        self.session, self._cells, self.steps = session, cells, StepList()
        self._push = session.app.push_screen

    @property
    def _table(self) -> Table:
        return self._cells.table

    @property
    def can_undo(self) -> bool:
        return self.steps.can_undo(self.session.spec)

    def ask(self, option: str, old: Step | None = None) -> None:
        """Open the dialog that adds a recipe step, or edits the step `old`."""

        def put(given: object) -> None:
            text = str(given).strip()
            self.put(Step(option, text) if text else None, old)

        if option == "derive":
            self._ask_derive(old, put)
        elif option == "join" and old:
            self._push(JoinDialog(self._table, Join.parse(old.text)), if_answered(put))
        elif option == "join":
            self._ask_join(put)
        elif option == "append" and not old:
            dialog = OpenDialog(self.session, "Append the rows of")
            self._push(dialog, lambda file: put(absolute_path(file)) if file else None)
        elif option == "rename" and not old:
            table = self._table
            pick = Pick("Rename which column?", column_rows(table), shapes=column_shapes(table))
            self._push(pick, if_answered(self.ask_name))
        else:
            text, own = old.text if old else self._suggested(option), OPTIONS[option]
            check = partial(self._check, option)
            self._push(Prompt(_TITLES[option], text, own.help, check=check), if_answered(put))

    def ask_name(self, name: str) -> None:
        """Ask for a column's new name. The steps and options that name it follow."""
        table = self._table
        made = any(isinstance(own, Derived) and name in own.outputs for own in steps_of(table))
        derived = made and name not in source_of(table).columns

        def check(text: str) -> None:
            if not tidy_name(text) or "=" in text:
                raise InputError("Type a name, with no equals sign in it.")
            if fold(text) in (fold(own) for own in table.columns if own != name):
                raise InputError(f'There is a column "{text.strip()}" already.')

        def chosen(text: str) -> None:
            if (new := tidy_name(text)) != name:
                self._set(partial(self.steps.rename, name=name, new=new, derived=derived))

        help = "The steps and options that name it follow. The file stays as it is."
        self._push(Prompt(f"Rename {name}", name, help, check=check), if_answered(chosen))

    def put(self, new: Step | None, old: Step | None = None) -> None:
        if new != old:
            self._set(partial(self.steps.put, new=new, old=old))

    def switch(self, step: Step) -> None:
        self._set(partial(self.steps.switch, step=step))

    def undo(self) -> None:
        self._set(self.steps.undo)

    def _set(self, changed: Callable[[Spec], Spec]) -> None:
        with errors_shown(self.session.app):
            self.session.set_spec(changed(self.session.spec))
        self.session.publish(Change.SPEC)  # Removing a step that is off leaves the spec as it was.

    def _suggested(self, option: str) -> str:
        if option == "names":
            return OPTIONS["names"].shape.words(tuple(source_of(self._table).columns))[0]
        return self._cells.how.filter

    def _check(self, option: str, text: str) -> None:
        if text.strip():
            OPTIONS[option].read([text])
        if text.strip() and "where" in option:
            parse_condition(self._table, text)

    def _ask_derive(self, old: Step | None, put: Callable[[Derive], None]) -> None:
        session, table = self.session, self._table
        spec, step = session.spec, Derive.parse(old.text) if old else None

        @cache
        def as_found() -> Table:
            """Return the table as the step finds it, since it may replace one of its own inputs."""
            if step and step in spec.recipe.derive:
                earlier = spec.recipe.derive[: spec.recipe.derive.index(step)]
                with suppress(InputError):  # An option may name a later column.
                    return shape(table, spec.reading, replace(spec.recipe, derive=earlier))
            return table

        def inputs() -> tuple[Table, object]:
            return as_found(), session.problem

        dialog = DeriveDialog(table, inputs, self._cells.rows_in_view, self._cells.column, step)
        self._push(dialog, if_answered(put))

    def _ask_join(self, put: Callable[[Join], None]) -> None:
        table, main = self._table, self.session.spec.file

        def ask_keys(file: str) -> None:
            self._push(JoinDialog(table, Join(absolute_path(file))), if_answered(put))

        def chosen(name: str) -> None:
            if name == _A_FILE or not main:
                self._push(OpenDialog(self.session, "Join which table?"), if_answered(ask_keys))
            else:
                ask_keys(f"{split_table(main)[0]}#{name}")

        if others := [name for name in table.layout.tables if name != table.layout.table]:
            self._push(Pick("Join which table?", [*others, _A_FILE]), if_answered(chosen))
        else:
            chosen(_A_FILE)
