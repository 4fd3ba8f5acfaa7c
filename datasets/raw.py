"""The output of every format reader: a header, and batches of untyped cells."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.source.byte_source import ByteSource
from foldwise.datasets.table import Layout, Note
from foldwise.errors import InputError

BATCH_CELLS = 200_000
"""About how many cells to convert at a time in Python, so that other threads get their turn."""


@dataclass(frozen=True)
class ReadRequest:
    """A file to read. `known` names the columns that it is expected to have."""

    origin: ByteSource
    options: ReadOptions
    known: Sequence[str] = ()


@dataclass(frozen=True, eq=False)
class RawBatch:
    """Consecutive rows. Columns hold text, with null for a blank, or values of their own type."""

    cells: pa.Table
    done: float
    """The share of the source that has been read."""
    fields: NDArray[np.int64] | None = None
    """How many fields each row was written with, 0 for a blank line. None if all are whole."""

    def field_counts(self) -> NDArray[np.int64]:
        return (
            np.full(len(self.cells), self.cells.num_columns) if self.fields is None else self.fields
        )


@dataclass(kw_only=True, eq=False)
class RawTable:
    """A table that is being read. `layout` and `notes` are complete once `batches` ends."""

    name: str
    header: Sequence[str]
    """A cell for each column, empty where it has no name."""
    batches: Iterator[RawBatch]
    layout: Layout
    notes: list[Note] = field(default_factory=list)
    faults: dict[int, InputError] = field(default_factory=dict)
    """The errors of the malformed rows so far, by row. They are raised only for rows of data."""
    categorical: set[int] = field(default_factory=set)
    """The positions of the columns that the format itself declares to hold levels."""
    fractional: set[int] = field(default_factory=set)
    """The positions of the columns in which stored fractions were spelled with a point."""
    date_formats: dict[int, str] = field(default_factory=dict)
    """The format that the file itself declares for the dates at each position."""


def as_cells(columns: Sequence[pa.Array | pa.ChunkedArray]) -> pa.Table:
    """Return columns as a batch's cells, which are named by position."""
    return pa.table(list(columns), names=[str(position) for position in range(len(columns))])


def rows_as_cells(rows: Sequence[Sequence[str | None]], width: int) -> pa.Table:
    """Return rows of text as a batch's cells, each cut or padded to `width`."""
    flat: list[str | None] = []
    for row in rows:
        flat += [cell or None for cell in row[:width]]
        flat += [None] * (width - len(row))
    cells = pa.array(flat, pa.string())
    starts = np.arange(len(rows)) * width
    return as_cells([cells.take(starts + position) for position in range(width)])


def batch_rows(width: int) -> int:
    """Return how many rows make a batch."""
    return max(BATCH_CELLS // max(width, 1), 100)
