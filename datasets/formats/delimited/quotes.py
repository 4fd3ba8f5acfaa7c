"""Telling a lone quote, such as a ditto mark, from one that opens a cell of several lines."""

import csv
from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from foldwise.datasets.cell_type import is_number, is_word
from foldwise.datasets.formats.delimited.dialect import Dialect

_CONVINCING_LINES = 50


class UnclosedQuoteError(Exception):
    """A quote is never closed, and its line is no row without it. The argument is that line."""


@dataclass
class FieldSplitter:
    """Splits lines into rows of about `width` fields, reading lone quotes as text."""

    dialect: Dialect
    width: int
    lines_read: int = 0
    lone_quotes: list[int] = field(default_factory=list)
    """The lines that were split without regard to quotes, counted from 0."""

    def rows(self, lines: Iterable[str]) -> Iterator[tuple[int, list[str]]]:
        """Yield each row with the number of its first line, counted from 1."""
        source = iter(lines)
        again: deque[str] = deque()
        taken: list[str] = []

        def take() -> Iterator[str]:
            while (line := again.popleft() if again else next(source, None)) is not None:
                taken.append(line)
                yield line
                if len(taken) == _CONVINCING_LINES and self._as_rows(taken):
                    raise csv.Error
            if taken:  # Only an open quote asks for a line past the last.
                raise csv.Error

        reader = self.dialect.rows(take())
        while True:
            try:
                row = next(reader)
            except StopIteration:
                return
            except csv.Error:
                row, reader = None, self.dialect.rows(take())
            usual = row is not None and len(taken) == 1 and len(row) == self.width
            if not usual and self._has_lone_quote(taken, row):
                again.extendleft(reversed(taken[1:]))
                del taken[1:]
                self.lone_quotes.append(self.lines_read)
                row = self._unquoted(taken[0])
            elif row is None or (len(taken) > 1 and not self._is_well_quoted(taken)):
                raise UnclosedQuoteError(taken[0])
            first = self.lines_read + 1
            self.lines_read += len(taken)
            taken.clear()
            yield first, row

    def _has_lone_quote(self, lines: Sequence[str], row: list[str] | None) -> bool:
        """Return whether the quote on the first line is text, so that the line is a whole row."""
        quote = self.dialect.quote
        if not self.dialect.allows_lone_quotes or quote not in lines[0]:
            return False
        cells = self._unquoted(lines[0])
        ditto = quote in map(str.strip, cells)
        well_quoted = row is not None and self._is_well_quoted(lines)
        if len(lines) == 1 and row is not None:
            return len(cells) == self.width and (ditto or not well_quoted)
        if not well_quoted:
            never_closed = quote not in "".join(lines[1:])
            return len(cells) <= self.width and (never_closed or self._is_row(lines[1]))
        # Lines of prose may have one comma each by chance, but hardly a tab or a column of numbers.
        rows = self._as_rows(lines)
        numeric = any(all(map(is_number, cells)) for cells in zip(*rows, strict=True))
        several = (len(lines) - 1) * (self.width - 1) > 1 or bool(self.lone_quotes)
        return bool(rows) and (
            ditto or self.dialect.sep == "\t" or (numeric and several) or len(rows) > 9
        )

    def _as_rows(self, lines: Sequence[str]) -> list[list[str]]:
        """Return the lines as rows, if all are whole and most have numbers in the same fields."""
        quote = self.dialect.quote
        rows = [self._unquoted(line) for line in lines if line.strip()]
        if not self.dialect.allows_lone_quotes or any(len(row) != self.width for row in rows):
            return []
        if self.width == 1:
            return rows if [quote] == rows[0] == rows[-1] else []
        later = [cell for row in rows[1:] for cell in row[1:]]
        prose = self.dialect.sep == "," and all(not cell[:1].strip() for cell in later)
        rows = [[cell.strip(f" {quote}") for cell in row] for row in rows]
        columns = zip(*rows, strict=True)
        mixed = sum(min(sum(map(is_number, own)), sum(map(is_word, own))) for own in columns)
        return rows if 4 * mixed < len(rows) and not prose else []

    def _is_row(self, line: str) -> bool:
        return self.width in (len(self._unquoted(line)), len(next(self.dialect.rows([line]))))

    def _is_well_quoted(self, lines: Sequence[str]) -> bool:
        try:
            list(self.dialect.rows(lines, strict=True))
        except csv.Error:
            return False
        return True

    def _unquoted(self, line: str) -> list[str]:
        """Split a line at every separator. Only a pair of quotes round a field is taken off."""
        quote = self.dialect.quote
        cells = line.rstrip("\n").split(self.dialect.sep)
        return [own[1:-1] if own[1:] and own[0] == own[-1] == quote else own for own in cells]


def split_head(
    lines: Sequence[str], dialect: Dialect
) -> tuple[list[list[str]], list[int], list[int]]:
    """Return the rows in a file's first lines, their start lines, and the lines with lone quotes.

    Lines are counted from 0, and one more start follows the last row's.
    """
    widths = Counter(len(next(dialect.rows([line]))) for line in lines if line.strip())
    splitter = FieldSplitter(dialect, max(widths, key=lambda n: widths[n] * (n - 1), default=1))
    rows, starts = [], [0]
    try:
        for _, row in splitter.rows(lines):
            rows.append(row)
            starts.append(splitter.lines_read)
    except UnclosedQuoteError:
        # The lines may end inside a cell. If the fault is real, reading the data reports it.
        rows.append(next(dialect.rows(lines[starts[-1] :])))
        starts.append(starts[-1])
    return rows, starts, splitter.lone_quotes
