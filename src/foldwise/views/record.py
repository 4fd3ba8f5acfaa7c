"""Chosen rows as a table of their own, and one of them as a record."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.engine.profiling.browsing import cells
from foldwise.views.blocks import Grid
from foldwise.views.links import RowSet

_LONGEST_CELL = 2_000


def table_of(rows: RowSet) -> Table:
    """Return a table of just these rows, with the leading columns first."""
    table = rows.table
    names = list(dict.fromkeys((*rows.first_columns, *table.columns)))
    leading, columns = {}, {}
    for name, values in rows.leading.items():
        while name in table.columns:
            name += "*"
        leading[name] = pd.Series(np.asarray(values))
        numeric = leading[name].dtype.kind in "fiu"
        columns[name] = Column(name=name, kind=Kind.NUMERIC if numeric else Kind.CATEGORY)
    own = table.frame.take(rows.positions)[names].reset_index(drop=True)
    frame = pd.concat([pd.DataFrame(leading), own], axis=1) if leading else own
    return replace(table, frame=frame, columns=columns | {n: table.columns[n] for n in names})


def record_grid(table: Table, row: int, marked: int = 0) -> Grid:
    """Return every value of one row beside its column's name, highlighting the first `marked`."""
    values = (cells(table, np.array([row]), at)[0] for at in range(len(table.columns)))
    rows = [
        (name, "(missing)" if value is None else value[:_LONGEST_CELL])
        for name, value in zip(table.columns, values, strict=True)
    ]
    return Grid((), rows, text_columns=(0, 1), marked=tuple(range(marked)), wrap=True)
