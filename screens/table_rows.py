"""Showing a table's rows, with no sorting or filtering."""

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.browsing import cells
from foldwise.engine.stats.arrays import Ints
from foldwise.widgets.table_view import TableColumn, TableView


def show_rows(view: TableView, table: Table, rows: Ints | None = None) -> None:
    """Show `rows` of the table in `view`, or else all of them."""

    def fetch(some: range, columns: range) -> list[tuple[str | None, ...]]:
        listed = np.array(some) if rows is None else rows[some.start : some.stop]
        return list(zip(*(cells(table, listed, at) for at in columns), strict=True))

    columns = [TableColumn(c.name, c.kind, c.kind is Kind.NUMERIC) for c in table.columns.values()]
    numbers = range(len(table.frame)) if rows is None else rows.tolist()
    view.show(columns, len(numbers), fetch, numbers)
