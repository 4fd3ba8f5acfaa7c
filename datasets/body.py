"""What a table's rows of data look like, so that the rows above them can be told apart."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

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
