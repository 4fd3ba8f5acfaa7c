"""The dialog that chooses a join's keys, with the share of rows that each choice matches."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import ClassVar

from textual.app import ComposeResult
from textual.binding import BindingType

from foldwise.datasets.reading import ReadOptions, TableChoiceError
from foldwise.datasets.table import Table
from foldwise.errors import FoldwiseError
from foldwise.recipe.join_keys import Suggestion, suggest_keys, try_keys
from foldwise.recipe.read import read_shaped
from foldwise.recipe.shaped import step_for
from foldwise.recipe.spec import Join, Recipe
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CANCEL, Dialog
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.table_rows import show_rows
from foldwise.text.numbers import count, percent
from foldwise.views.blocks import BarColumn, Grid
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pane import Pane
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.table_view import TableView
from foldwise.widgets.text_field import TextField

_HELP = "No row is added or lost: where a key has several matches, they are summarised."
_TALLEST, _AROUND_ROWS = 40, 19


class JoinDialog(Dialog[Join]):
    """Closes with the join: by the keys that are typed, or else by the chosen suggestion."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING, replace(keys.COMPLETE, priority=True)]
    HINTS: ClassVar[LabelledKeys] = {
        "join": [keys.ACCEPT],
        "move": [keys.LIST_UP, keys.LIST_DOWN],
        "edit these keys": [keys.COMPLETE],
        **CANCEL,
    }
    DEFAULT_CSS = "JoinDialog { #message { height: 2; } #keys { height: 8; } }"

    def __init__(self, table: Table, join: Join) -> None:
        super().__init__(f"Join {Path(join.file).name}")
        self._table, self._file = table, join.file
        self._field = TextField(_written(join.keys), "or type keys, such as id or dest=faa,year")
        self._message = Caption("Reading…", "accent", id="message")
        self._list, self._cells = PickList(), TableView()
        self._list.steered, self._list.can_focus, self._cells.can_focus = True, False, False
        self._other: Table | None = None
        self._suggested: list[Suggestion] = []
        self._listed: list[Suggestion] | None = None
        """None while the rates of what is typed are not yet known."""
        self._accepted = False
        self._joined = set(step.outputs if (step := step_for(table, join)) else ())

    def body(self) -> ComposeResult:
        yield Pane(self._list, title="Keys", id="keys")
        yield from (self._field, self._message, Pane(self._cells, id="other"))

    def on_mount(self) -> None:
        box = self.query_one("#dialog").styles
        box.width, box.max_width, box.height, box.max_height = "100%", 140, "100%", _TALLEST
        work(self, self._read, self._show_other, group="read", failed=self._unread)

    def on_input_changed(self) -> None:
        if (other := self._other) is None:
            return
        self.workers.cancel_group(self, "keys")
        if not (typed := self._field.value.strip().rstrip(",=")):
            self._show_keys(self._suggested)
            return
        self._listed, pairs = None, Join.parse(f"other:{typed}").keys or ((typed, typed),)
        job = partial(try_keys, self._table, other, pairs)
        work(self, job, self._show_typed, group="keys", failed=self._refuse)

    def on_input_submitted(self) -> None:
        self._accepted = self._listed is None
        if self._listed and (chosen := self._listed[self._list.row]).matched:
            self.answer(Join(self._file, chosen.keys))
        elif self._listed:
            self._message.show("No row has a match by these keys.", "danger")

    def on_pick_list_selected(self) -> None:
        self.on_input_submitted()

    async def action_steer(self, move: str) -> None:
        await self._list.run_action(move)

    def action_complete(self) -> None:
        if self._listed:
            self._field.value = _written(self._listed[self._list.row].keys)
            self._field.action_end()

    def _read(self) -> tuple[Table, list[Suggestion]]:
        other, table = read_shaped(self._file, ReadOptions(), Recipe()), self._table
        # The columns that this very join added would match best of all.
        own = {name: column for name, column in table.columns.items() if name not in self._joined}
        return other, suggest_keys(replace(table, columns=own), other)

    def _unread(self, error: FoldwiseError) -> None:
        def chosen(name: str | None) -> None:
            if name is None:
                self.call_later(self.action_close)
            else:
                self._file += f"#{name}"
                self.on_mount()

        if isinstance(error, TableChoiceError):
            self.app.push_screen(Pick("Which table?", error.tables), chosen)
        else:
            self._refuse(error)

    def _show_other(self, found: tuple[Table, list[Suggestion]]) -> None:
        other, self._suggested = found
        show_rows(self._cells, other)
        size = f"{count(len(other.frame), 'row')}, {count(len(other.columns), 'column')}"
        self.query_one("#other", Pane).set_title(other.name, size)
        self.query_one("#dialog").styles.max_height = min(_AROUND_ROWS + len(other.frame), _TALLEST)
        self._other = other
        self.on_input_changed()

    def _show_typed(self, typed: Suggestion) -> None:
        self._show_keys([typed, *(own for own in self._suggested if own.keys != typed.keys)])

    def _show_keys(self, listed: list[Suggestion]) -> None:
        self._listed = listed
        rows = [
            (
                _written(own.keys),
                percent(own.matched, 1),
                "one row" if own.unique else "several rows",
            )
            for own in listed
        ]
        bars = BarColumn([own.matched for own in listed], 1, full=1)
        header = ("join by", "rows matched", "each key has")
        self._list.show(Grid(header, rows, text_columns=(0, 2), charts=(bars,)), 0)
        self._message.show(_HELP if listed else "No columns look like keys. Type them.", "muted")
        if self._accepted:
            self.on_input_submitted()

    def _refuse(self, error: FoldwiseError) -> None:
        self._listed, self._accepted = [], False
        self._list.show(Grid((), ()))
        self._message.show(str(error), "danger")


def _written(pairs: tuple[tuple[str, str], ...]) -> str:
    return str(Join("", pairs)).removeprefix(":")
