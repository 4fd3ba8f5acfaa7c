"""What a table's rows of data look like, so that the rows above them can be told apart."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from statistics import median

from foldwise.datasets.glance import holds_figures, is_figure, is_word

Row = Sequence[str]


class Body:
    """What rows of data look like, going by some from further down."""

    def __init__(self, rows: Sequence[Row]) -> None:
        self.width = Counter(len(row) for row in rows).most_common(1)[0][0]
        self.most_filled = max(count_filled(row) for row in rows)
        self.holds_years = any(map(_is_years, rows))
        self.holds_dashes = any("-" in row for row in rows)
        columns = [column_of(rows, position) for position in range(self.width)]
        self.used = [n for n, cells in enumerate(columns) if any(cells)]
        self.figures = {n for n, cells in enumerate(columns) if holds_figures(cells)}
        self._rows = rows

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
