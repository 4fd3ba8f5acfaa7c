"""The editor of a derived column, which previews its expression as it is typed."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Horizontal, Vertical

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import cells
from foldwise.engine.profiling.targets import Targets
from foldwise.engine.stats.arrays import Ints, subsample
from foldwise.errors import FoldwiseError, InputError
from foldwise.recipe.editor import TEMPLATES, Preview, Template, completions, preview
from foldwise.recipe.expression import QUOTED, check_expression
from foldwise.recipe.shaped import made_with
from foldwise.recipe.spec import Derive
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import CANCEL, Dialog, Prompt, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.dialogs.targets import column_rows, column_shapes
from foldwise.screens.table_rows import show_rows
from foldwise.text.numbers import count
from foldwise.views.blocks import Grid
from foldwise.views.explore.column_preview import ColumnPreview, preview_column
from foldwise.widgets import keys
from foldwise.widgets.caption import Caption
from foldwise.widgets.frame.bars import LabelledKeys
from foldwise.widgets.pane import Pane, is_roomy
from foldwise.widgets.pick_list import PickList
from foldwise.widgets.table_view import TableColumn, TableView
from foldwise.widgets.text_field import TextField
from foldwise.widgets.view_panel import ViewPanel

_SHAPE_ROWS = 20_000
_WORD_AT_END = re.compile(rf"""(?:{QUOTED}|[^'"])*?("[^"]*|(?<![\w"'])\w*)""")
_START = "Type a name, an equals sign and an SQL expression, or choose a usual one."
_SIGNS = "Go on with + - * / for numbers, || for text, or = < > and, or, not for conditions."
_EXPRESSION = "Text goes in 'single quotes', and a name with spaces in \"double quotes\"."


class DeriveDialog(Dialog[Derive]):
    """Closes with the step. `inputs` gives its table and the problem, and is called in a thread."""

    BINDINGS: ClassVar[list[BindingType]] = [*keys.STEERING, replace(keys.COMPLETE, priority=True)]
    HINTS: ClassVar[LabelledKeys] = {
        "accept": [keys.ACCEPT],
        "complete": [keys.COMPLETE],
        "move": [keys.LIST_UP, keys.LIST_DOWN],
        **CANCEL,
    }
    DEFAULT_CSS = """
    DeriveDialog {
        #message { height: 2; }
        #words { height: 30%; min-height: 5; }
        #shape { width: 45%; max-width: 56; }
        .-menu #words { height: auto; max-height: 70%; }
        .-menu PickList { height: auto; max-height: 100%; }
        .-blank #shape { display: none; }
    }
    """

    def __init__(
        self,
        table: Table,
        inputs: Callable[[], tuple[Table, object]],
        rows: Ints,
        column: str,
        step: Derive | None = None,
    ) -> None:
        super().__init__(f"Edit {step.name}" if step else "New column")
        self._table, self._inputs, self._column = table, inputs, column
        self._rows = rows if len(rows) else np.arange(min(len(table.frame), 20))
        self._field = TextField(_written(step) if step else "", "Family = SibSp + Parch + 1")
        self._field.select_on_focus = False
        self._message = Caption(id="message")
        self._words, self._cells, self._shape = (
            PickList(empty=_SIGNS),
            TableView(),
            ViewPanel(),
        )
        self._words.steered = True
        self._words.can_focus = self._cells.can_focus = self._shape.can_focus = False
        self._offered: list[str] = []

    def body(self) -> ComposeResult:
        yield from (self._field, self._message)
        preview = Pane(self._cells, id="preview")
        left = Vertical(Pane(self._words, id="words"), preview)
        yield Horizontal(left, Pane(self._shape, id="shape"), id="panes")

    def on_mount(self) -> None:
        box = self.query_one("#dialog").styles
        box.width, box.max_width, box.height, box.max_height = "100%", 140, "100%", 40
        self._show_table()
        self.watch(self._field, "selection", self._offer_words)
        self.on_input_changed()

    def on_input_changed(self) -> None:
        name, sign, expression = (part.strip() for part in self._field.value.partition("="))
        self.query_one("#panes").set_class(not sign, "-menu")
        self._offer_words()
        self.workers.cancel_node(self)
        if not expression:
            self._message.show(_EXPRESSION if sign else _START, "muted")
            self._show_table()
            return
        job = partial(self._preview, expression)
        work(self, job, partial(self._show, name, expression), group="preview", failed=self._doubt)

    def on_input_submitted(self) -> None:
        text = self._field.value
        if "=" not in text and self._offered:
            self._fill_in(TEMPLATES[self._offered[self._words.row]], [])
        elif "=" not in text:
            self._write(f"{text.strip()} = ")
        else:
            try:
                step = Derive.parse(text)
                check_expression(self._table, step.expression)
            except InputError as error:
                self.workers.cancel_node(self)
                self._message.show(str(error), "danger")
            else:
                self.answer(step)

    def on_pick_list_selected(self) -> None:
        self.action_complete()

    async def action_steer(self, move: str) -> None:
        await self._words.run_action(move)

    def action_complete(self) -> None:
        if "=" not in self._field.value:
            self.on_input_submitted()
        elif self._offered:
            end = self._field.cursor_position
            self._field.replace(self._offered[self._words.row], end - len(self._word() or ""), end)

    def _word(self) -> str | None:
        """Return the start of the name before the cursor, or None outside an expression's names."""
        _, sign, before = self._field.value[: self._field.cursor_position].partition("=")
        found = _WORD_AT_END.fullmatch(before) if sign else None
        return found[1] if found else None

    def _offer_words(self) -> None:
        typed = self._field.value
        if "=" in typed:
            word = self._word()
            found = [] if word is None else completions(self._table, word)
            rows = [(text.removesuffix("("), about) for text, about in found]
            offered, title = [text for text, _ in found], "Columns and functions"
        else:
            offered = [name for name in TEMPLATES if name.startswith(typed.strip().casefold())]
            rows, title = [(name, TEMPLATES[name].help) for name in offered], "Usual expressions"
        self.query_one("#words", Pane).set_title(title)
        if offered != self._offered:
            self._offered = offered
            self._words.show(Grid((), rows, text_columns=(0, 1), asides=(1,)), 0)

    def _write(self, text: str) -> None:
        self._field.value = text
        self._field.cursor_position = len(text)

    def _fill_in(self, template: Template, chosen: list[str]) -> None:
        """Ask for a template's columns and setting in turn, and then write its expression."""

        def picked(name: str) -> None:
            self._fill_in(template, [*chosen, name])

        def write(setting: str = "") -> None:
            self._write(_written(template.step(chosen, setting)))

        if kinds := next(iter(template.columns[len(chosen) :]), None):
            table = self._table
            rows = {n: row for n, row in column_rows(table).items() if row[0] in kinds}
            if not rows:
                self._message.show(f"That needs a {kinds[0]} column, and there is none.", "warning")
                return
            which = ("The first", "The second")[len(chosen)] if template.columns[1:] else "Which"
            pick = Pick(
                f"{which} column", rows, self._column, template.help, shapes=column_shapes(table)
            )
            self.app.push_screen(pick, if_answered(picked))
        elif template.setting:
            check = partial(template.step, chosen)
            prompt = Prompt(
                template.setting.capitalize(), template.example, template.help, check=check
            )
            self.app.push_screen(prompt, if_answered(write))
        else:
            write()

    def _show_table(self) -> None:
        """Until there is a result, the preview has the table's own rows and all the width."""
        self.query_one("#panes").add_class("-blank")
        self.query_one("#preview", Pane).set_title(self._table.name)
        show_rows(self._cells, self._table, self._rows)

    def _preview(self, expression: str) -> Preview:
        return preview(self._inputs()[0], expression, self._rows.tolist())

    def _doubt(self, error: FoldwiseError) -> None:
        """An expression is wrong at most keys while it is typed, so that is said quietly."""
        self._message.show(str(error), "muted")

    def _show(self, name: str, expression: str, found: Preview) -> None:
        self.query_one("#panes").remove_class("-blank")
        self.query_one("#preview", Pane).set_title("Preview")
        table = found.table
        *inputs, result = table.columns.values()
        shown = [replace(result, name=name or result.name), *inputs]

        def fetch(some: range, columns: range) -> list[tuple[str | None, ...]]:
            places = ((at - 1) % len(shown) for at in columns)
            return list(zip(*(cells(table, np.array(some), at) for at in places), strict=True))

        headings = [TableColumn(own.name, own.kind, own.kind is Kind.NUMERIC) for own in shown]
        self._cells.show(headings, len(table.frame), fetch, self._rows.tolist())
        if found.failed:
            self._message.show(
                f"It fails on {count(found.failed, 'row')} here: {found.cause}.", "warning"
            )
        elif name in self._table.columns and self.heading != f"Edit {name}":
            self._message.show(f"This replaces the column {name}.", "info")
        else:
            self._message.show(f"{name or 'This'} will be a {result.kind} column.", "good")
        job = partial(self._column_preview, expression, [own.name for own in inputs])
        work(self, job, partial(self._show_shape, name), group="shape", failed=self._doubt)

    def _column_preview(
        self, expression: str, used: Sequence[str]
    ) -> tuple[ColumnPreview, str, bool]:
        """Return the new column's shape, the rows that it is from, and whether it is a leak."""
        table, problem = self._inputs()
        targets = Targets.of(problem)
        rows = subsample(np.arange(len(table.frame)), _SHAPE_ROWS)
        made = preview(table, expression, rows.tolist()).table
        sealed = {*targets.names, *made_with(self._table, targets.names)} if targets else set()
        found = preview_column(
            made, list(made.columns)[-1], targets.within(rows) if targets else None
        )
        sample = f"a sample of {len(rows):,}" if len(rows) < len(table.frame) else ""
        return found, sample, not sealed.isdisjoint(used)

    def _show_shape(self, name: str, found: tuple[ColumnPreview, str, bool]) -> None:
        shape, sample, leaks = found
        self.query_one("#shape", Pane).set_title(name or "Result", sample)
        self._shape.show(shape.view if is_roomy(self.app.size) else shape.brief)
        if leaks:
            self._message.show(
                "It is made from the target, so models will leave it out.", "warning"
            )


def _written(step: Derive) -> str:
    return f"{step.name} = {step.expression}"
