"""The Table tab: the table's cells. Sorting, filtering and finding run in a thread."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import Arrangement, arrange, cells, find, passing
from foldwise.engine.stats.arrays import Ints
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import MessageDialog, Prompt, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.text.numbers import count
from foldwise.widgets.caption import StatusLine
from foldwise.widgets.table_view import TableColumn, TableView

_LONGEST_CELL = 2_000
_FILTER_HELP = (
    "A comparison such as Age>=18 and Sex=male, or text that a cell contains. Leave it empty to "
    "show every row. This only changes the display; the Model form filters the training rows."
)


class Cells(Vertical):
    """The table, above a status line with the cursor's position, the filter and the sort."""

    def __init__(self, empty: str) -> None:
        super().__init__()
        self.view = TableView(empty=empty)
        self.how = Arrangement()
        self.sought = ""
        self._status = StatusLine(id="status")
        self._table: Table | None = None
        self._rows: Ints = np.empty(0, dtype=int)
        self._targets: Sequence[str] = ()

    @property
    def table(self) -> Table:
        assert self._table is not None
        return self._table

    @property
    def column(self) -> str:
        return list(self.table.columns)[self.view.column]

    @property
    def cell(self) -> str:
        rows = self._rows[self.view.row :][:1]
        return next(iter(cells(self.table, rows, self.view.column)), None) or ""

    def compose(self) -> ComposeResult:
        yield self.view
        yield self._status

    def show(self, table: Table, targets: Sequence[str]) -> None:
        if table is self._table and targets == self._targets:
            return
        before, self._table, self._targets = self._table, table, targets
        if table is before:
            self._draw(self.how, self._rows)
            return
        self.app.workers.cancel_node(self)
        self._draw(Arrangement(), np.arange(len(table.frame)))
        if before is None or before.name != table.name:
            self.view.go_to(0, 0)

    def on_table_view_highlighted(self) -> None:
        self._show_status()

    def on_table_view_selected(self) -> None:
        row = self._rows[self.view.row :][:1]
        lines = (
            f"{name}: {(cells(self.table, row, at)[0] or '(missing)')[:_LONGEST_CELL]}"
            for at, name in enumerate(self.table.columns)
        )
        self.app.push_screen(MessageDialog(f"Row {row[0] + 1:,}", "\n".join(lines)))

    def rearrange(self, **changes: Any) -> None:
        how = replace(self.how, **changes)

        def arranged(rows: Ints) -> None:
            self._draw(how, rows)
            self.view.go_to(row=0)

        self._status.show("Arranging the rows…", "muted")
        work(self, partial(arrange, self.table, how), arranged, group="arrange")

    def sort(self) -> None:
        """Cycle the sort by the cursor's column: ascending, descending, unsorted."""
        again = self.how.sort == self.column
        done = again and self.how.descending
        self.rearrange(sort=None if done else self.column, descending=again and not done)

    def ask_filter(self) -> None:
        def chosen(text: str) -> None:
            self.rearrange(filter=text.strip())

        check = partial(passing, replace(self.table, frame=self.table.frame.head(0)))
        prompt = Prompt("Filter the rows", self.how.filter, _FILTER_HELP, check=check)
        self.app.push_screen(prompt, if_answered(chosen))

    def ask_column(self) -> None:
        def chosen(name: str | None) -> None:
            if name in self.table.columns:
                self.view.go_to(column=list(self.table.columns).index(name))

        kinds = {name: (column.kind,) for name, column in self.table.columns.items()}
        self.app.push_screen(Pick("Go to a column", kinds, self.column), chosen)

    def ask_value(self) -> None:
        def chosen(text: str | None) -> None:
            if text and text.strip():
                self.sought = text.strip()
                self.find_next()

        help = "Part of a text or date, or an exact number."
        self.app.push_screen(Prompt("Find", self.sought, help), chosen)

    def find_next(self) -> None:
        rows = self._rows

        def found(cell: tuple[int, int] | None) -> None:
            if cell is None:
                self.notify(f'No cell holds "{self.sought}".')
            elif rows is self._rows:
                self.view.go_to(*cell)

        after = (self.view.row, self.view.column)
        work(self, partial(find, self.table, rows, self.sought, after), found, group="find")

    def _draw(self, how: Arrangement, rows: Ints) -> None:
        table, self.how, self._rows = self.table, how, rows

        def fetch(some: range, columns: range) -> list[tuple[str | None, ...]]:
            listed = rows[some.start : some.stop]
            return list(zip(*(cells(table, listed, at) for at in columns), strict=True))

        columns = [
            TableColumn(name, self._subheading(name, own.kind), own.kind is Kind.NUMERIC)
            for name, own in table.columns.items()
        ]
        self.view.show(columns, len(rows), fetch, rows)  # type: ignore[arg-type]
        self._show_status()

    def _subheading(self, name: str, kind: Kind) -> str:
        order = (" ↓" if self.how.descending else " ↑") if name == self.how.sort else ""
        return f"{kind}{', target' if name in self._targets else ''}{order}"

    def _show_status(self) -> None:
        how, view, listed = self.how, self.view, len(self._rows)
        parts = [f"row {min(view.row + 1, listed):,} of {count(listed)}"]
        parts.append(f"column {view.column + 1:,} of {count(view.column_count)}")
        if how.filter:
            parts.append(f"only {how.filter}")
        if how.duplicates:
            parts.append("only rows that have a copy")
        if how.sort:
            parts.append(f"sorted by {how.sort}")
        self._status.show(" · ".join(parts), "muted")
