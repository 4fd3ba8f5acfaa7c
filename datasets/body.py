"""What a table's rows of data look like, so that other rows can be told apart."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from statistics import median

from foldwise.datasets.glance import holds_figures, is_figure, is_measure, is_word

Row = Sequence[str]

WIDEST = 300
"""How many columns are looked at."""

_BODY_ROWS = 50


class Body:
    """What rows of data look like, going by the later ones among some filled rows."""

    def __init__(self, filled: Sequence[Row]) -> None:
        span = table_span(filled)
        self._table = filled[span.start : span.stop]
        rows = self._table[len(span) // 2 :][-_BODY_ROWS:]
        self.width = Counter(len(row) for row in rows).most_common(1)[0][0]
        self.most_filled = max(count_filled(row) for row in rows)
        self.holds_years = any(map(_is_years, rows))
        self.holds_dashes = any("-" in row for row in rows)
        columns = [column_of(rows, position) for position in range(self.width)]
        self.used = [n for n, cells in enumerate(columns) if any(cells)]
        self.figures = {n for n, cells in enumerate(columns) if holds_figures(cells)}
        self._rows = rows
        self._columns = columns

    @cached_property
    def measured(self) -> set[int]:
        """The columns that hold figures, and hardly a word."""
        return {
            at
            for at in self.figures
            if 10 * sum(map(is_word, self._columns[at])) <= sum(map(is_figure, self._columns[at]))
        }

    @cached_property
    def complete(self) -> set[int]:
        """The columns that have no blank."""
        return {at for at, cells in enumerate(self._columns) if all(cells)}

    @cached_property
    def _words(self) -> list[Counter[str]]:
        """How often each cell comes, in the columns that hold no figures."""
        return [
            Counter(() if at in self.figures else filter(None, column_of(self._table, at)))
            for at in range(self.width)
        ]

    @cached_property
    def _levelled(self) -> set[int]:
        """The columns whose cells are a few levels, nearly all of which repeat."""
        return {
            at
            for at, words in enumerate(self._words)
            if len(self._rows) >= 4
            and (later := set(self._columns[at]) - {""})
            and 3 * len(later) <= words.total()
            and 20 * sum(words[cell] == 1 for cell in later) <= len(self._rows)
        }

    def fits(self, row: Row) -> bool:
        """Return whether a row has figures, and no words, where figures belong."""
        words, figures = self.votes(row)
        return figures > 0 and not words and not any(row[self.width :])

    def is_foreign(self, row: Row, header: Row, *, under_header: bool = False) -> bool:
        """Return whether a row is no data: no cell is of its column's kind, and some are not.

        A cell of free text fits anywhere. It may name a record whose other cells are slips, such
        as "absent", so then it takes more to tell, though less directly `under_header`.
        """
        misfits, unseen, free = [], 0, 0
        for at, cell in enumerate(row[: self.width]):
            if at in self.figures and is_figure(cell):
                return False
            if not is_word(cell):
                free += is_figure(cell)
            elif (
                at < len(header) and cell.lstrip("\ufeff").lower() == header[at].strip().lower()
            ) or (at in self.measured and not is_measure(cell)):
                misfits.append(cell)
            elif (seen := self._words[at][cell]) > 2 or (seen == 2 and not under_header):
                # A box that is ticked or blank holds its own label, and so says nothing.
                if at in self.complete or len(self._words[at]) > 2:
                    return False
            elif at in self._levelled:
                unseen += 1
            elif self._is_too_long(cell, at):
                misfits.append(cell)
            else:
                free += 1
        if free:
            return len(set(misfits)) >= 4 or (
                under_header and unseen > 0 and unseen + len(misfits) >= 3
            )
        blanks = sum(not any(row[at : at + 1]) for at in self.complete)
        return bool(misfits) or (unseen > 0 and unseen + blanks >= 3)

    def _is_too_long(self, cell: str, position: int) -> bool:
        """Return whether a cell is a sentence, in a column of a word or two."""
        longest = max(len(own.split()) for own in self._columns[position])
        return len(cell.split()) > 2 * longest + 2

    def is_named_by(self, row: Row) -> bool:
        """Return whether a row has a word of its own for each column, but maybe the first."""
        names = [row[at] for at in self.used if at < len(row) and is_word(row[at])]
        whole = len(set(names)) == len(names) >= len(self.used) - (not row[0])
        return whole and not any(row[self.width :]) and not self.has_level(row)

    def votes(self, row: Row) -> tuple[int, int]:
        """Return how many words, and how many figures, a row has where figures belong."""
        cells = [cell for position, cell in enumerate(row) if position in self.figures]
        return sum(map(is_word, cells)), sum(map(is_figure, cells))

    def names_figures(self, row: Row) -> bool:
        """Return whether a row has only words, or a run of years, where figures belong."""
        words, figures = self.votes(row)
        return (words > 0 and not figures) or self.names_years(row)

    def names_years(self, row: Row) -> bool:
        """Return whether a row is a run of years, as no row of data is."""
        return _is_years(row) and not self.holds_years

    def is_record_of(self, row: Row, header: Row) -> bool:
        """Return whether `header` will do, and `row` is data with slips rather than more names."""
        names = {at: cell for at, cell in enumerate(header) if is_word(cell)}
        unnamed = set(self.used[1:]) - names.keys()
        if len({names[at] for at in self.figures & names.keys()}) < len(self.figures):
            return False
        if len(unnamed) > (len(self.figures) > 1):
            return False
        slips = [cell for at, cell in enumerate(row) if at in self.figures and is_word(cell)]
        return len(set(slips)) < len(slips) or self.has_level(row) or self._is_typical(row)

    def has_level(self, row: Row) -> bool:
        """Return whether a row has a word that other rows have in its place."""
        words = [cell if is_word(cell) else "" for cell in row]
        return recurs(words, [other for other in self._rows if other != row])

    def _is_typical(self, row: Row) -> bool:
        """Return whether a row has numbers, each of about the size that its column's have."""
        typical = [
            bool(usual := numbers_in(column_of(self._rows, at)))
            and number / 2 <= median(usual) <= number * 2
            for at in self.figures
            for number in numbers_in(row[at : at + 1])
        ]
        return bool(typical) and all(typical)


def table_span(filled: Sequence[Row]) -> range:
    """Return the rows from the first to the last full one, so without titles and notes."""
    said = [row for row in filled if not row[0].startswith("#")]
    counts = Counter(map(count_filled, said))
    numeric = Counter(count_filled(row) for row in said if any(map(is_figure, row[:20])))
    usual = max(
        counts, key=lambda n: (n - 1) * (counts[n] - 1 + 9 * max(numeric[n] - 2, 0)), default=0
    )
    full = [
        number
        for number, row in enumerate(filled)
        if 2 * count_filled(row) > usual and not row[0].startswith("#")
    ]
    if 2 * numeric[usual] >= counts[usual] > 2:
        full = [n for n in full if n == full[0] or any(map(is_figure, filled[n][:20]))]
    return range(full[0], full[-1] + 1) if len(full) > 2 else range(len(filled))


def column_of(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row)]


def count_filled(row: Row) -> int:
    return sum(map(bool, row))


def numbers_in(row: Row) -> list[float]:
    return [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]


def _is_years(row: Row) -> bool:
    years = numbers_in(row[:20])
    steps = {later - earlier for earlier, later in pairwise(years)}
    in_range = all(year.is_integer() and 1800 <= year <= 2200 for year in years)
    return in_range and bool(steps) and (min(steps) > 0 or steps == {-1})


def recurs(row: Row, below: Sequence[Row]) -> bool:
    """Return whether some cell of a row comes again in its column."""
    return any(cell in column_of(below, position) for position, cell in enumerate(row) if cell)
