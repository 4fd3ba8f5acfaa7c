"""CSV, TSV and text that is aligned with spaces."""

import csv
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from io import StringIO
from itertools import chain, islice
from typing import TextIO

import numpy as np
import pyarrow as pa
import pyarrow.csv

from foldwise.datasets.formats.dialect import SEPARATORS, Dialect, find_dialect, given_separator
from foldwise.datasets.formats.text import open_text
from foldwise.datasets.glance import is_figure, is_word
from foldwise.datasets.heading import HEAD_ROWS, find_heading
from foldwise.datasets.limits import MAX_ROW_CHARACTERS, check_width
from foldwise.datasets.raw import Batch, Raw, Request, as_cells, rows_as_cells
from foldwise.datasets.table import Layout, Note
from foldwise.datasets.wording import counted, quoted
from foldwise.errors import InputError

BLOCK_CHARACTERS = 2**21

_HEAD_CHARACTERS = 2**18
_SEP_LINE = re.compile(r'"?sep=(.)"?\1*\s*', re.IGNORECASE)


def read_delimited(request: Request, encoding: str) -> Raw:
    """Settle the file's layout from its first lines, and stream the rest."""
    origin, options = request.origin, request.options
    skipped = options.skip_rows or 0
    with open_text(origin, encoding) as text:
        lines = _first_lines(_lines(text, origin.name), skipped)
    told = _SEP_LINE.fullmatch(lines[0]) if lines else None
    sep = given_separator(options.sep) if options.sep else told[1] if told else None
    dialect = find_dialect(lines[max(skipped, bool(told)) :], sep)

    head = list(dialect.rows(lines))
    if told:
        head[0] = [lines[0].strip()]
    check_width(origin.name, max(map(len, head), default=0))
    heading = find_heading(head, options, request.known)
    body = [row for row in head[heading.first_row :] if "".join(row).strip()]
    notes = list(heading.notes)
    row_names = False
    if heading.header_row is None:
        widths = Counter(map(len, body))
        header = [""] * max(widths, key=widths.__getitem__, default=0)
    else:
        header = head[heading.header_row]
        if row_names := _has_row_names(header, body):
            header = ["", *header]
            message = "The header is one name short, so the first column is taken for row names."
            notes.append(Note(message=message, option="header"))
    if not options.sep and len(header) == 1:
        notes.insert(0, Note(message="Found no separator, and so one column.", option="sep"))
    elif not options.sep:
        message = f"Fields are separated by {SEPARATORS.get(dialect.sep, quoted(dialect.sep))}."
        notes.insert(0, Note(message=message, option="sep", routine=dialect.sep == ","))

    layout = Layout(
        format="spaced" if dialect.spaced else "csv",
        encoding=encoding,
        sep=dialect.sep,
        quote=dialect.quote,
        escape=dialect.escape,
        spaces_after_sep=any(f"{dialect.sep} " in line for line in lines[: heading.first_row])
        or any(f"{dialect.sep} {dialect.quote}" in line for line in lines),
        row_names=row_names,
        header_row=heading.header_row,
        first_row=heading.first_row,
    )
    batches = _batches(request, encoding, _Parser(origin.name, dialect, len(header)), layout)
    return Raw(name=origin.name, header=header, batches=batches, layout=layout, notes=notes)


def _lines(text: TextIO, name: str) -> Iterator[str]:
    while line := text.readline(MAX_ROW_CHARACTERS):
        if len(line) == MAX_ROW_CHARACTERS:
            raise InputError(
                f"{name} has a line of over {MAX_ROW_CHARACTERS:,} characters, which is the "
                "limit. Check that it is a table with a line for each row.",
                "file",
            )
        yield line


def _first_lines(lines: Iterator[str], skipped: int) -> list[str]:
    first = list(islice(lines, skipped))
    size = 0
    for count, line in enumerate(islice(lines, HEAD_ROWS)):
        first.append(line)
        size += len(line)
        if size > _HEAD_CHARACTERS and count > 10:
            break
    return first


def _has_row_names(header: Sequence[str], body: Sequence[Sequence[str]]) -> bool:
    """Return whether each row starts with a name or a number that the header lacks, as R writes."""
    if len(body) < 2 or any(len(row) != len(header) + 1 for row in body[:-1]):
        return False
    names = [row[0] for row in body]
    numbered = all(name.isdecimal() for name in names) and int(names[0]) <= 1 < int(names[-1])
    return (
        any(row[-1].strip() for row in body[:-1])
        and len(set(names)) == len(names)
        and (numbered or (all(map(is_word, names)) and len(header) > 1))
    )


def _batches(request: Request, encoding: str, parser: "_Parser", layout: Layout) -> Iterator[Batch]:
    with open_text(request.origin, encoding) as text:
        more = _lines(text, parser.name)
        for _ in islice(parser.rows(more), layout.first_row):
            pass
        size = max(BLOCK_CHARACTERS, 1000 * parser.width)
        while block := text.read(size) + next(more, ""):
            cells, fields = parser.parse(block if block.endswith("\n") else block + "\n", more)
            yield Batch(cells, request.origin.done(), fields)


@dataclass
class _Parser:
    """Parses a block with Arrow if each line is a whole row, and else row by row."""

    name: str
    dialect: Dialect
    width: int
    lines_read: int = 0

    def parse(self, block: str, more: Iterator[str]) -> tuple[pa.Table, np.ndarray | None]:
        """Return a block's cells and each row's length. Its last row may go on in `more`."""
        lines = block.count("\n")
        if (cells := self._regular(block, lines)) is not None:
            self.lines_read += lines
            fields = None if cells.num_columns >= self.width else np.full(lines, cells.num_columns)
            absent = [pa.nulls(lines, pa.string())] * (self.width - cells.num_columns)
            return as_cells([*cells.columns[: self.width], *absent]), fields
        end = self.lines_read + lines
        rows = []
        for line, row in self.rows(chain(StringIO(block), more)):
            if len(row) != self.width:
                self._check_length(row, line)
            rows.append(row)
            if self.lines_read >= end:
                break
        return rows_as_cells(rows, self.width), np.array([len(row) for row in rows])

    def rows(self, lines: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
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
                f"A quote on line {self.lines_read + 1} of {self.name} is never closed: "
                f"{quoted(taken[0])}. Close it or remove it.",
                "file",
            ) from None

    def _regular(self, block: str, lines: int) -> pa.Table | None:
        sep, quote = self.dialect.sep, self.dialect.quote
        if len(sep.encode()) > 1 or (quote in block and f"{sep} {quote}" in block):
            return None
        first = next(self.dialect.rows([block[: block.index("\n")]]))
        names = [str(position) for position in range(len(first) or 1)]
        content = block.encode()
        with suppress(pa.ArrowInvalid):
            cells = pyarrow.csv.read_csv(
                pa.BufferReader(content),
                pyarrow.csv.ReadOptions(
                    column_names=names, use_threads=False, block_size=len(content)
                ),
                pyarrow.csv.ParseOptions(
                    delimiter=sep, quote_char=quote, escape_char=self.dialect.escape or False
                ),
                pyarrow.csv.ConvertOptions(
                    column_types=dict.fromkeys(names, pa.string()),
                    null_values=[""],
                    strings_can_be_null=True,
                    check_utf8=False,
                ),
            )
            if (
                cells.num_rows == lines
                and "\n" not in (cells.column(names[-1])[-1].as_py() or "")
                and all(extra.null_count == lines for extra in cells.columns[self.width :])
            ):
                return cells
        return None

    def _check_length(self, row: Sequence[str], line: int) -> None:
        found = f"Line {line} of {self.name} has {counted(len(row), 'field')}"
        if "".join(row[self.width :]).strip():
            raise InputError(
                f"{found}, too many for a table of {counted(self.width, 'column')}. Put quotes "
                "round any cell that holds the separator, or set --sep or --skip-rows.",
                "sep",
            )
        if self.dialect.spaced and len(row) > 1 and is_figure(row[-1]):
            raise InputError(
                f"{found}, too few for a table of {counted(self.width, 'column')}, and spaces do "
                "not show which is missing. Write ? in the gap, or set --sep.",
                "sep",
            )
