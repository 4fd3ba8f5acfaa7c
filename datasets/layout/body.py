"""What a table's rows of data look like, so that other rows can be told apart."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import pairwise
from statistics import median

from foldwise.datasets.cell_type import holds_numbers, is_date, is_measure, is_number, is_word

Row = Sequence[str]

WIDEST = 300
"""How many columns are looked at."""

_BODY_ROWS = 50
_CLOCK = re.compile(r"(?i)\d+:\d\d(:\d\d)?(\.\d+)?( ?[ap]m)?")


@dataclass
class RowFit:
    """Counts of how a row's cells compare with their columns."""

    numbers: int = 0
    """How many are numbers among numbers, or dates among dates."""
    levels: int = 0
    """How many are words that other rows have in their place."""
    misfits: list[str] = field(default_factory=list)
    """Those of another kind than their column, such as a word among numbers."""
    unseen: int = 0
    """How many are new words in a column of a few levels."""
    prose: int = 0
    """How many are sentences, in a column of a word or two."""
    free: int = 0
    """How many stand in a column of names or prose, where anything fits."""


class Body:
    """A profile of the rows of data, taken from the later half of some non-empty rows."""

    def __init__(self, filled: Sequence[Row]) -> None:
        span = table_span(filled)
        self._table = filled[span.start : span.stop]
        rows = self._table[len(span) // 2 :][-_BODY_ROWS:]
        self.width = Counter(len(row) for row in rows).most_common(1)[0][0]
        self.most_filled = max(count_filled(row) for row in rows)
        self.holds_years = any(map(_is_years, rows))
        self.holds_dashes = any("-" in row for row in rows)
        self.used = [n for n in range(self.width) if any(column_of(rows, n))]
        self.numeric = {n for n in self.used if holds_numbers(column_of(rows, n))}
        self._rows = rows
        # Titles and repeated names among these rows would blur the columns' kinds.
        plain = [row for row in rows if count_filled(row) > 1 and not self._is_wordy(row)]
        usual = plain if 2 * len(plain) > len(rows) else rows
        self._columns = [column_of(usual, n) for n in range(self.width)]
        self.complete = {n for n, cells in enumerate(self._columns) if cells and all(cells)}
        """The columns that have no blank."""
        self.strictly_numeric = {n for n in self.numeric if _hardly_has_words(self._columns[n])}
        """The numeric columns in which at most one cell in ten is a word."""

    def _is_wordy(self, row: Row) -> bool:
        words, numbers = self.votes(row)
        return words > (len(self.numeric) == 1) and not numbers

    @cached_property
    def _words(self) -> list[Counter[str]]:
        """How often each cell occurs, in the columns that are not numeric."""
        return [
            Counter(() if at in self.numeric else filter(None, column_of(self._table, at)))
            for at in range(self.width)
        ]

    @cached_property
    def _date_flags(self) -> list[set[bool]]:
        """For each column: {True} if it holds dates or times, {False} if numbers, or both."""
        return [set(map(is_date, filter(is_number, cells[:10]))) for cells in self._columns]

    def fit(self, row: Row, header: Row = (), *, under_header: bool = False) -> RowFit:
        """Compare a row's cells with their columns. Blank cells are not counted."""
        fit = RowFit()
        for at, cell in enumerate(row[: self.width]):
            column, seen = self._columns[at], self._words[at][cell]
            if is_number(cell) and not re.fullmatch(r"(\d+ )+\d\d?", cell):
                if at in self.strictly_numeric and self._date_flags[at] == {not is_date(cell)}:
                    fit.misfits.append(cell)
                elif at in self.numeric:
                    fit.numbers += 1
                else:
                    fit.free += at in self.used
            elif not (is_word(cell) or is_number(cell)):
                continue
            elif at < len(header) and _letters(cell) == _letters(header[at]) != "" and seen < 3:
                fit.misfits.append(cell)
            elif at in self.strictly_numeric:
                if not is_measure(cell):
                    fit.misfits.append(cell)
                elif under_header and cell[0].isalnum():
                    fit.unseen += 1
                else:
                    fit.free += 1
            elif seen > 1:
                fit.levels += not _is_tick_box(column)
            elif self._has_levels(at) or _lacks_code(cell, column):
                fit.unseen += 1
            elif len(cell.split()) > 2 * max((len(own.split()) for own in column), default=0) + 2:
                fit.prose += 1
            else:
                fit.free += 1
        return fit

    def _has_levels(self, position: int) -> bool:
        """Return whether a column's cells are a few words, nearly all of which repeat."""
        cells, words = self._columns[position], self._words[position]
        levels = set(cells) - {""}
        once = sum(words[cell] == 1 for cell in levels)
        return len(cells) >= 4 and 0 < 3 * len(levels) <= words.total() and 20 * once <= len(cells)

    def is_record(self, row: Row) -> bool:
        """Return whether a row has a known level, more numbers than misfits, or all text cells."""
        fit = self.fit(row)
        # A numbered footnote has one number and one sentence, so a sentence counts double.
        against = sum(1 + (cell.count(" ") > 1) for cell in fit.misfits)
        worded = self.complete - self.numeric
        only_lacks_numbers = (
            len(worded) > 1 and not against and all(any(row[at : at + 1]) for at in worded)
        )
        return (
            bool(fit.levels)
            or fit.numbers >= max(against, 1)
            or (only_lacks_numbers and not fit.prose)
        )

    def is_foreign(self, row: Row, header: Row, *, depth: int = 0, trailing: bool = False) -> bool:
        """Return whether a row is not data: no cell fits its column, and some clearly do not.

        A row with free text may be a record whose numbers are words such as "absent", so it needs
        more evidence. Rows at a `depth` of 1 or more below a header, or `trailing`, need less.
        """
        fit = self.fit(row, header, under_header=depth > 0)
        if fit.numbers or fit.levels:
            return False
        if count_filled(row) == 1 and _CLOCK.fullmatch("".join(row)):
            return False  # A time among numbers is a value, as 1:05:00 is among minutes.
        if len(fit.misfits) <= (not depth) and row[0] not in fit.misfits and self._is_alike(row):
            return False
        blanks = {at for at in self.complete if not any(row[at : at + 1])}
        if not fit.free:
            # One word in every column, such as "offline", is the code for a missing value.
            coded = not depth and len(set(fit.misfits)) == 1 < len(fit.misfits)
            new_levels = fit.unseen > 0 and fit.unseen + len(blanks) >= 3
            return (bool(fit.misfits) and not coded) or new_levels or (trailing and fit.prose > 0)
        if len(set(fit.misfits)) >= 4:
            return True
        lacks_numbers = bool(blanks & self.strictly_numeric) and (0 in blanks or depth > 1)
        convincing = fit.unseen + len(fit.misfits) + fit.prose + depth > 3 or row[0] in fit.misfits
        return bool(depth and fit.unseen) and (convincing or lacks_numbers)

    def _is_alike(self, row: Row) -> bool:
        """Return whether a row's new levels differ, and are each written like their column's."""
        cells = {at: "".join(row[at : at + 1]) for at in self.complete - self.numeric}
        alike = all(_style(cell) in map(_style, self._columns[at]) for at, cell in cells.items())
        return (
            alike and count_filled(row) > 1 and 0 in cells and len({*cells.values()}) == len(cells)
        )

    def stands_out(self, label: str) -> bool:
        """Return whether a label ends in a colon or is in capitals, unlike the first column.

        Among names, capitals may be an acronym. They count only where the label would be a class.
        """
        labels, words = self._columns[self.used[0]], self._words[self.used[0]]
        in_capitals = len(label) > 3 and label.isupper() and not any(map(str.isupper, labels))
        in_capitals &= 2 * words.total() >= 3 * len(words)
        return in_capitals or (label.endswith(":") and not any(":" in own for own in labels))

    def is_named_by(self, row: Row) -> bool:
        """Return whether a row has a distinct word for each column, except perhaps the first."""
        if not self.names_numbers(row):
            return False
        names = [row[at] for at in self.used if at < len(row) and is_word(row[at])]
        whole = len(set(names)) == len(names) >= len(self.used) - (not any(row[: self.used[0] + 1]))
        plain = not any(map(is_number, row)) and not any(row[self.width + 1 :])
        # A header may be repeated, but its names are not levels of other rows.
        repeats = self._table.count(row)
        shared = any(own[cell] > repeats + 1 for own, cell in zip(self._words, row, strict=False))
        in_a_run = any(earlier == later == row for earlier, later in pairwise(self._table))
        return whole and plain and not (shared or in_a_run or self.has_level(row))

    def votes(self, row: Row) -> tuple[int, int]:
        """Return how many words, and how many numbers, a row has in the numeric columns."""
        cells = [cell for position, cell in enumerate(row) if position in self.numeric]
        return sum(map(is_word, cells)), sum(map(is_number, cells))

    def names_numbers(self, row: Row) -> bool:
        """Return whether a row has only words, or a run of years, in the numeric columns."""
        words, numbers = self.votes(row)
        return (words > 0 and not numbers) or self.names_years(row)

    def names_years(self, row: Row) -> bool:
        """Return whether a row is a run of years, unlike the rows of data."""
        return _is_years(row) and not self.holds_years

    def is_record_of(self, row: Row, header: Row) -> bool:
        """Return whether `header` is complete, and `row` is data rather than more names."""
        names = {at: cell for at, cell in enumerate(header) if is_word(cell)}
        unnamed = set(self.used[1:]) - names.keys()
        if len({names[at] for at in self.numeric & names.keys()}) < len(self.numeric):
            return False
        if len(unnamed) > (len(self.numeric) > 1):
            return False
        words = [cell for at, cell in enumerate(row) if at in self.numeric and is_word(cell)]
        return len(set(words)) < len(words) or self.has_level(row) or self._is_typical(row)

    def has_level(self, row: Row) -> bool:
        """Return whether a row has a word that other rows have in its place."""
        boxes = {at for at, cells in enumerate(self._columns) if _is_tick_box(cells)}
        words = [cell if is_word(cell) and at not in boxes else "" for at, cell in enumerate(row)]
        return recurs(words, [other for other in self._rows if other != row])

    def _is_typical(self, row: Row) -> bool:
        """Return whether a row has numbers, each of about the size that its column's have."""
        typical = [
            bool(usual := numbers_in(column_of(self._rows, at)))
            and number / 2 <= median(usual) <= number * 2
            for at in self.numeric
            for number in numbers_in(row[at : at + 1])
        ]
        return bool(typical) and all(typical)


def _hardly_has_words(cells: Row) -> bool:
    return 10 * sum(map(is_word, cells)) <= sum(map(is_number, cells)) > 0


def _is_tick_box(cells: Row) -> bool:
    """Return whether a column holds one label or nothing. A survey's header has that label too."""
    return len(set(cells)) == 2 and "" in cells


def _lacks_code(cell: str, column: Row) -> bool:
    """Return whether a cell has no digit, in a column of long keys that all have one."""
    keys = len(column) >= 4 and all(re.fullmatch(r"(?=.*\d)\S{6,}", own) for own in column)
    return keys and not re.search(r"\d", cell)


def _style(cell: str) -> tuple[bool, int, bool]:
    return cell[:1].isupper(), len(cell.split()), any(map(str.isdigit, cell))


def _letters(cell: str) -> str:
    return re.sub(r"[\W_]", "", cell).lower()


def table_span(filled: Sequence[Row]) -> range:
    """Return the rows from the first to the last full one, so without titles and notes."""
    said = [row for row in filled if not row[0].startswith("#")]
    counts = Counter(map(count_filled, said))
    numeric = Counter(count_filled(row) for row in said if any(map(is_number, row[:20])))
    usual = max(
        counts, key=lambda n: (n - 1) * (counts[n] - 1 + 9 * max(numeric[n] - 2, 0)), default=0
    )
    full = [
        number
        for number, row in enumerate(filled)
        if 2 * count_filled(row) > usual and not row[0].startswith("#")
    ]
    if usual > 1 and (numeric[usual] > 4 or 2 * numeric[usual] >= counts[usual] > 2):
        numbers = [sum(map(is_number, row[:20])) for row in filled]
        typical = median(
            [numbers[n] for n in full if numbers[n] and count_filled(filled[n]) == usual] or [0]
        )
        full = [n for n in full if n == full[0] or 2 * numbers[n] > typical]
    return range(full[0], full[-1] + 1) if len(full) > 2 else range(len(filled))


def column_of(rows: Sequence[Row], position: int) -> list[str]:
    return [row[position] for row in rows if position < len(row)]


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def numbers_in(row: Row) -> list[float]:
    return [float(cell) for cell in row if re.fullmatch(r"\d+(\.\d+)?", cell)]


def _is_years(row: Row) -> bool:
    years = numbers_in(row[:20])
    steps = {later - earlier for earlier, later in pairwise(years)}
    in_range = all(year.is_integer() and 1800 <= year <= 2200 for year in years)
    return in_range and bool(steps) and (min(steps) > 0 or steps == {-1})


def recurs(row: Row, below: Sequence[Row]) -> bool:
    """Return whether some cell of a row occurs again in its column."""
    return any(cell in column_of(below, position) for position, cell in enumerate(row) if cell)
