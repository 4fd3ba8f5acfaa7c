"""The Table tab: the table's cells. Sorting, filtering and finding run in a thread."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from textual.app import ComposeResult
from textual.containers import Vertical

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import Arrangement, arrange, cells, find, passing
from foldwise.engine.profiling.sketch import key_column
from foldwise.engine.stats.arrays import Ints
from foldwise.errors import FoldwiseError
from foldwise.screens.background import work
from foldwise.screens.dialogs.basic import Prompt, if_answered
from foldwise.screens.dialogs.picking import Pick
from foldwise.screens.dialogs.targets import column_shapes
from foldwise.text.numbers import count
from foldwise.widgets.table_view import TableColumn, TableView

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun

_MOST_IN_VIEW = 40
_FILTER_HELP = (
    "A comparison such as Age>=18 and Sex=male, or text that a cell contains. Leave it empty to "
    "show every row. This only changes the display; a where step filters the training rows."
)


class Cells(Vertical):
    """The table. It tells `on_status` the cursor's position, the filter and the sort."""

    def __init__(
        self, empty: str, on_status: Callable[[str], None], run: Callable[[], StoredRun | None]
    ) -> None:
        super().__init__()
        self.view = TableView(empty=empty)
        self.how = Arrangement()
        self.sought = ""
        self.busy = False
        """Whether the rows are being sorted or filtered."""
        self._on_status, self._run = on_status, run
        self._where: tuple[str, ...] = ()
        self._pinned: str | None = None
        """The column that the user pinned, or empty for none. By default it is the table's key."""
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

    @property
    def rows(self) -> Ints:
        """The rows that are listed, in order."""
        return self._rows

    @property
    def rows_in_view(self) -> Ints:
        return self._rows[self.view.scroll_offset.y :][:_MOST_IN_VIEW]

    def compose(self) -> ComposeResult:
        yield self.view

    def show(self, table: Table, targets: Sequence[str], where: tuple[str, ...] = ()) -> None:
        """Show the rows that pass `where`. The same rows with other columns keep their order."""
        if table is self._table and (targets, where) == (self._targets, self._where):
            return
        before, self._table, self._targets, self._where = self._table, table, targets, where
        same_file = before is not None and before.name == table.name
        if before is not None and same_file and len(before.frame) == len(table.frame):
            sort = self.how.sort if self.how.sort in table.columns else None
            how, rows = replace(self.how, sort=sort), self._rows
        else:
            how, rows = Arrangement(), np.arange(len(table.frame))
        if table is not before:
            self.app.workers.cancel_node(self)
            self.busy = False
            self._pinned = self._pinned if same_file else None
        self._draw(how, rows)
        if not same_file:
            self.view.go_to(0, 0)
        elif before and (new := [n for n in table.columns if n not in before.columns]):
            self.view.go_to(column=list(table.columns).index(new[0]))
        if where != how.where or (table is not before and how != Arrangement()):
            self._arrange(replace(how, where=where), self.view.row)

    def pin(self) -> None:
        """Keep the cursor's column in view at the left, or let it go."""
        self._pinned = "" if self.view.column == self.view.pinned else self.column
        self._draw(self.how, self._rows)
        self.notify(
            f"{self.column} {'stays in view' if self._pinned else 'scrolls with the rest'}."
        )

    def on_table_view_highlighted(self) -> None:
        self._show_status()

    def on_table_view_selected(self) -> None:
        from foldwise.screens.actions.explain import open_row
        from foldwise.screens.actions.record import ListedRows
        from foldwise.views.links import RowSet

        table = self.table
        listed = ListedRows(RowSet(table, np.arange(len(table.frame))), table, self._run())
        open_row(self.app, listed, self._rows, self.view.row, closed=self.view.go_to)

    def rearrange(self, **changes: Any) -> None:
        self._arrange(replace(self.how, where=self._where, **changes), 0)

    def _arrange(self, how: Arrangement, row: int) -> None:
        def arranged(rows: Ints) -> None:
            self.busy = False
            self._draw(how, rows)
            self.view.go_to(row=row)

        def failed(error: FoldwiseError) -> None:
            self.busy = False
            self.notify(f"The filter is off. {error}", severity="warning")
            if how.filter:  # A step has taken away a column that it names.
                self._arrange(replace(how, filter=""), 0)

        self.busy = True
        self._on_status("Arranging the rows…")
        work(self, partial(arrange, self.table, how), arranged, group="arrange", failed=failed)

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
        self.app.push_screen(
            Pick("Go to a column", kinds, self.column, shapes=column_shapes(self.table)), chosen
        )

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
        pinned = key_column(table) if self._pinned is None else self._pinned
        self.view.pinned = list(table.columns).index(pinned) if pinned in table.columns else None
        self.view.show(columns, len(rows), fetch, rows)  # type: ignore[arg-type]
        self._show_status()

    def _subheading(self, name: str, kind: Kind) -> str:
        order = (" ↓" if self.how.descending else " ↑") if name == self.how.sort else ""
        return f"{kind}{', target' if name in self._targets else ''}{order}"

    def _show_status(self) -> None:
        how, view, listed = self.how, self.view, len(self._rows)
        parts = [f"row {min(view.row + 1, listed):,} of {count(listed)}"]
        parts.append(f"column {view.column + 1:,} of {count(view.column_count)}")
        if how.subset:
            parts.append(f"only {how.subset.label}")
        if how.filter:
            parts.append(f"only {how.filter}")
        if how.where:
            parts.append(f"where {' and '.join(how.where)}")
        if how.duplicates:
            parts.append("only rows that have a copy")
        if how.sort:
            parts.append(f"sorted by {how.sort}")
        self._on_status(" · ".join(parts))
