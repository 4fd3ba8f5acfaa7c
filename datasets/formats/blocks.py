"""Parsing delimited text a block at a time: with Arrow where it is regular, else row by row."""

import csv
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from foldwise.datasets.formats.dialect import Dialect
from foldwise.datasets.glance import is_figure
from foldwise.datasets.raw import Batch, as_cells, batch_rows, rows_as_cells
from foldwise.datasets.threads import map_ahead
from foldwise.datasets.wording import counted, quoted
from foldwise.errors import InputError


@dataclass(frozen=True, eq=False)
class Block:
    """Whole lines in UTF-8, and the share of the file that has been read with them."""

    content: bytes
    done: float


_Tried = tuple[Block, Batch | None]


@dataclass
class Parser:
    """Turns the lines of one file into rows of `width` cells, counting lines for its errors."""

    name: str
    dialect: Dialect
    width: int
    lines_read: int = 0

    def batches(self, blocks: Iterable[Block]) -> Iterator[Batch]:
        """Yield the rows in `blocks`."""
        tried = map_ahead(lambda block: (block, self._regular(block)), blocks)
        for block, batch in tried:
            if batch is None:
                yield from self._row_by_row(block, tried)
            else:
                self.lines_read += batch.cells.num_rows
                yield batch

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with the number of its first line."""
        taken: list[str] = []

        def take() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line
            if taken:  # Only an open quote asks for a line past the last.
                raise csv.Error

        try:
            for row in self.dialect.rows(take()):
                if len(taken) > 1:
                    # An unclosed quote runs on to the next one, which then ends no field.
                    list(self.dialect.rows(taken, strict=True))
                first = self.lines_read + 1
                self.lines_read += len(taken)
                taken.clear()
                yield first, row
        except csv.Error:
            raise InputError(
                f"A quote on line {self.lines_read + 1} of {self.name} is never closed. Close it "
                f"or remove it. The line starts: {quoted(taken[0])[1:-1]}",
                "file",
            ) from None

    def _row_by_row(self, block: Block, later: Iterator[_Tried]) -> Iterator[Batch]:
        """Parse a block, and as many later ones as it takes for a row to end where one does."""
        end, done = self.lines_read, block.done

        def lines() -> Iterator[str]:
            nonlocal end, done
            own: Block | None = block
            while own:
                pending = StringIO(own.content.decode(), newline=None).readlines()
                end, done = end + len(pending), own.done
                yield from pending
                own, _ = next(later, (None, None))

        rows, most = [], batch_rows(self.width)
        for line, row in self.rows(lines()):
            if len(row) != self.width:
                self._check_length(row, line)
            rows.append(row)
            if self.lines_read == end or len(rows) == most:
                yield Batch(rows_as_cells(rows, self.width), done, np.array(list(map(len, rows))))
                rows = []
            if self.lines_read == end:
                return

    def _regular(self, block: Block) -> Batch | None:
        """Parse a block in which each line is one row and all are as long. Any other gives None."""
        content, dialect = block.content, self.dialect
        sep, quote = dialect.sep.encode(), dialect.quote.encode()
        if len(sep) > 1 or (dialect.spaces_before_quotes and quote in content):
            return None
        first = content[: content.index(b"\n")].decode().partition("\r")[0]
        names = [str(position) for position in range(len(next(dialect.rows([first]))) or 1)]
        try:
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(content)
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=dialect.sep,
                    quote_char=dialect.quote if quote in content else False,
                    escape_char=dialect.escape or False,
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=not content.isascii(),
                ),
            )
        except pa.ArrowInvalid:
            return None
        lines = int(np.count_nonzero(np.frombuffer(content, np.uint8) == ord("\n")))
        if cells.num_rows != lines or "\n" in (cells.column(names[-1])[-1].as_py() or ""):
            return None
        if len(names) == self.width:
            return Batch(cells, block.done)
        if any(extra.null_count < lines for extra in cells.columns[self.width :]):
            return None
        absent = [pa.nulls(lines, pa.string())] * (self.width - len(names))
        columns = [*cells.columns[: self.width], *absent]
        return Batch(as_cells(columns), block.done, np.full(lines, len(names)))

    def _check_length(self, row: Sequence[str], line: int) -> None:
        found = f"Line {line} of {self.name} has {counted(len(row), 'field')}"
        table = f"a table of {counted(self.width, 'column')}"
        if "".join(row[self.width :]).strip():
            raise InputError(
                f"{found}, too many for {table}. Put quotes round any cell that holds the "
                "separator, or set --sep or --skip-rows.",
                "sep",
            )
        if self.dialect.spaced and 1 < len(row) < self.width and is_figure(row[-1]):
            raise InputError(
                f"{found}, too few for {table}, and spaces do not show which is missing. Write ? "
                "in the gap, or set --sep.",
                "sep",
            )
