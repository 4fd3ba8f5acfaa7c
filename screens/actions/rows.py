"""The rows behind a view: a table to browse, and the record of each row."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import ClassVar

import numpy as np
from textual.app import ComposeResult
from textual.binding import BindingType
from textual.containers import Vertical
from textual.dom import DOMNode
from textual.screen import ModalScreen

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import Arrangement, arrange, cells, passing
from foldwise.engine.stats.arrays import Ints
from foldwise.runs.store.run import StoredRun
from foldwise.screens.actions.explain import open_row
from foldwise.screens.actions.record import ListedRows
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Prompt, if_answered
from foldwise.text.numbers import count
from foldwise.views.links import Rows
from foldwise.views.record import table_of
from foldwise.widgets import keys
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.frame.bars import Hint, KeyBar, LabelledKeys, hints_for
from foldwise.widgets.pane import Pane
from foldwise.widgets.table_view import TableColumn, TableView

_FILTER_HELP = "A comparison such as Age>=18 and Sex=male, or text that a cell contains."


def find_rows(rows: Rows, run: StoredRun | None) -> ListedRows:
    """Read the rows. This may be slow, so it belongs in a thread."""
    found = rows.find()
    return ListedRows(found, table_of(found), run)


def open_rows(node: DOMNode, rows: Rows, run: StoredRun | None = None) -> None:
    """Open `rows` over the screen: as a table, or as a record if there is just one."""

    def found(listed: ListedRows) -> None:
        if node.app.screen is not node.screen:
            return
        if (many := len(listed.table.frame)) > 1:
            node.app.push_screen(RowsScreen(rows.title, listed))
        elif many:
            open_row(node.app, listed, np.arange(1), 0)
        else:
            node.app.notify(f"{rows.title}: no rows.")

    work(node, partial(find_rows, rows, run), found, group="rows")


class RowBrowser(Vertical):
    """Rows that can be sorted and filtered. Enter opens the row under the cursor."""

    BINDINGS: ClassVar[list[BindingType]] = [keys.SORT]

    def __init__(self) -> None:
        super().__init__()
        self.view, self._status = TableView(empty="No rows."), StatusLine()
        self._listed: ListedRows | None = None
        self._how = Arrangement()
        self.order: Ints = np.empty(0, dtype=int)

    def compose(self) -> ComposeResult:
        yield from (self.view, self._status)

    def show(self, listed: ListedRows | None, empty: str = "No rows.") -> None:
        """Show these rows from the top, or the text `empty` if None."""
        self._listed, self.view.empty = listed, empty
        self.app.workers.cancel_node(self)
        if listed is None:
            self.view.show((), 0, lambda rows, columns: ())
            self._status.show("")
        else:
            self._draw(listed, Arrangement(), np.arange(len(listed.table.frame)))
            self.view.go_to(0, 0)

    def on_table_view_highlighted(self, moved: TableView.Highlighted) -> None:
        moved.stop()
        self._show_status()

    def on_table_view_selected(self, chosen: TableView.Selected) -> None:
        chosen.stop()
        if self._listed:
            open_row(self.app, self._listed, self.order, chosen.row, self.view.go_to)

    def action_sort(self) -> None:
        """Cycle the sort by the cursor's column: ascending, descending, as first listed."""
        if self._listed:
            column = list(self._listed.table.columns)[self.view.column]
            again = self._how.sort == column
            done = again and self._how.descending
            sort = None if done else column
            self._arrange(replace(self._how, sort=sort, descending=again and not done))

    def ask_filter(self) -> None:
        def chosen(text: str) -> None:
            self._arrange(replace(self._how, filter=text.strip()))

        if self._listed:
            table = self._listed.table
            check = partial(passing, replace(table, frame=table.frame.head(0)))
            prompt = Prompt("Filter the rows", self._how.filter, _FILTER_HELP, check=check)
            self.app.push_screen(prompt, if_answered(chosen))

    def _arrange(self, how: Arrangement) -> None:
        if (listed := self._listed) is None:
            return

        def arranged(order: Ints) -> None:
            self._draw(listed, how, order)
            self.view.go_to(row=0)

        work(self, partial(arrange, listed.table, how), arranged, group="arrange")

    def _draw(self, listed: ListedRows, how: Arrangement, order: Ints) -> None:
        self._how, self.order = how, order

        def fetch(some: range, columns: range) -> list[tuple[str | None, ...]]:
            shown = order[some.start : some.stop]
            return list(zip(*(cells(listed.table, shown, at) for at in columns), strict=True))

        numbers = listed.rows.positions[order] - listed.rows.start
        columns = _columns(listed.table, len(listed.rows.leading), how)
        self.view.show(columns, len(order), fetch, numbers)
        self._show_status()

    def _show_status(self) -> None:
        view, how = self.view, self._how
        parts = [f"{min(view.row + 1, view.row_count):,} of {count(view.row_count, 'row')}"]
        parts.append(f"column {view.column + 1:,} of {count(view.column_count)}")
        parts += [f"only {how.filter}"] if how.filter else []
        parts += [f"sorted by {how.sort}"] if how.sort else []
        self._status.show(" · ".join(parts), "muted")


def _columns(table: Table, leading: int, how: Arrangement) -> list[TableColumn]:
    columns = []
    for at, (name, own) in enumerate(table.columns.items()):
        order = (" ↓" if how.descending else " ↑") if name == how.sort else ""
        under = f"{'' if at < leading else own.kind}{order}"
        columns.append(TableColumn(name, under, own.kind is Kind.NUMERIC))
    return columns


class RowsScreen(ModalScreen[None]):
    """A `RowBrowser` on the full screen."""

    DEFAULT_CSS = """
    RowsScreen { background: $background; }
    RowsScreen > KeyBar { padding: 0 1; background: $surface; }
    """
    BINDINGS: ClassVar[list[BindingType]] = [
        keys.FILTER,
        keys.COPY,
        *keys.bound_to("dismiss", keys.BACK, keys.QUIT),
        *keys.bound_to("app.help", keys.HELP),
    ]

    def __init__(self, title: str, listed: ListedRows) -> None:
        super().__init__()
        self._heading, self._listed = title, listed
        self.browser, self._bar = RowBrowser(), KeyBar()

    def compose(self) -> ComposeResult:
        yield Pane(self.browser, title=self._heading)
        yield self._bar

    def on_mount(self) -> None:
        self.browser.show(self._listed)
        self.browser.view.focus()
        self._show_hints()

    def on_key(self) -> None:
        self._show_hints()

    def action_filter(self) -> None:
        self.browser.ask_filter()

    def action_copy(self) -> None:
        self.app.copy_to_clipboard(self.browser.view.plain_text())
        self._show_hints(Hint("Copied to your clipboard.", ""))

    def hints(self) -> LabelledKeys:
        labelled = {"back": [keys.BACK], "open": [keys.CHOOSE], "sort": [keys.SORT]}
        return labelled | {"filter": [keys.FILTER], "copy": [keys.COPY], "help": [keys.HELP]}

    def _show_hints(self, *notice: Hint) -> None:
        self._bar.show([*hints_for(self.app, self.hints()), *notice], keep=len(notice))
