"""Parsing delimited text a block at a time: with Arrow where it is regular, else row by row."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from io import StringIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from foldwise.datasets.cell_type import is_number
from foldwise.datasets.cells import map_ahead
from foldwise.datasets.formats.delimited.dialect import Dialect
from foldwise.datasets.formats.delimited.quotes import FieldSplitter, UnclosedQuoteError
from foldwise.datasets.raw import RawBatch, as_cells, batch_rows, rows_as_cells
from foldwise.errors import InputError
from foldwise.text.wording import counted, quoted


@dataclass(frozen=True, eq=False)
class Block:
    """Whole lines in UTF-8, and the share of the file that has been read with them."""

    content: bytes
    done: float


_Tried = tuple[Block, RawBatch | None]


class Parser:
    """Turns the lines of one file into rows of `width` cells, from line `start` on."""

    def __init__(self, name: str, dialect: Dialect, width: int, start: int) -> None:
        self.name, self.dialect, self.width = name, dialect, width
        self.splitter = FieldSplitter(dialect, width, start)
        self.faults: dict[int, InputError] = {}
        """The error for each row, counted from 0, that has too many or too few fields."""
        self._rows_read = 0

    def batches(self, blocks: Iterable[Block]) -> Iterator[RawBatch]:
        """Yield the rows in `blocks`."""
        tried = map_ahead(lambda block: (block, self._regular(block)), blocks)
        for block, batch in tried:
            if batch is None:
                try:
                    yield from self._row_by_row(block, tried)
                except UnclosedQuoteError as error:
                    raise InputError(
                        f"A quote on line {self.splitter.lines_read + 1} of {self.name} is never "
                        "closed. Close it or remove it, or give --quote none. The line starts: "
                        f"{quoted(error.args[0])[1:-1]}",
                        "quote",
                    ) from None
            else:
                self.splitter.lines_read += batch.cells.num_rows
                self._rows_read += batch.cells.num_rows
                yield batch

    def _row_by_row(self, block: Block, later: Iterator[_Tried]) -> Iterator[RawBatch]:
        """Parse a block, and as many later ones as it takes for a row to end where one does."""
        splitter = self.splitter
        end, done = splitter.lines_read, block.done

        def lines() -> Iterator[str]:
            nonlocal end, done
            own: Block | None = block
            while own:
                pending = StringIO(own.content.decode(), newline=None).readlines()
                end, done = end + len(pending), own.done
                yield from pending
                own, _ = next(later, (None, None))

        rows, most = [], batch_rows(self.width)
        for line, row in splitter.rows(lines()):
            if len(row) != self.width and (fault := self._length_fault(row, line)):
                self.faults[self._rows_read] = fault
            self._rows_read += 1
            rows.append(row)
            if splitter.lines_read == end or len(rows) == most:
                yield RawBatch(
                    rows_as_cells(rows, self.width), done, np.array(list(map(len, rows)))
                )
                rows = []
            if splitter.lines_read == end:
                return

    def _regular(self, block: Block) -> RawBatch | None:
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
                    quote_char=dialect.quote if quote and quote in content else False,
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
            return RawBatch(cells, block.done)
        if any(extra.null_count < lines for extra in cells.columns[self.width :]):
            return None
        absent = [pa.nulls(lines, pa.string())] * (self.width - len(names))
        columns = [*cells.columns[: self.width], *absent]
        return RawBatch(as_cells(columns), block.done, np.full(lines, len(names)))

    def _length_fault(self, row: Sequence[str], line: int) -> InputError | None:
        found = f"Line {line} of {self.name} has {counted(len(row), 'field')}"
        table = f"a table of {counted(self.width, 'column')}"
        if "".join(row[self.width :]).strip():
            return InputError(
                f"{found}, too many for {table}. Put quotes round any cell that holds the "
                "separator, or set --sep or --skip-rows. If lines are baskets, add --basket-lines.",
                "sep",
            )
        if self.dialect.spaced and 1 < len(row) < self.width and is_number(row[-1]):
            return InputError(
                f"{found}, too few for {table}, and spaces do not show which is missing. Write ? "
                "for a missing value, or set --sep.",
                "sep",
            )
        return None
