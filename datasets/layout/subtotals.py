"""Telling the subtotals inside a table from rows of data that happen to be called Total."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.datasets.cell_type import is_word
from foldwise.datasets.cells import Mask, first_columns, matching
from foldwise.datasets.kinds.guess import read_column
from foldwise.datasets.kinds.rules import ColumnRules, find_locale
from foldwise.datasets.layout.footer import TOTAL_WORDS, Floats, Rows
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.table import Column

SEARCHED_ROWS = 10_000
"""A table that has no subtotal in this many rows is taken to have none."""

_LABEL = rf"(?i)^\s*(grand )?(sub[ -]?)?({TOTAL_WORDS})(\b|$)|\b(sub)?({TOTAL_WORDS})[\s:]*$"
_SUBTOTAL = r"(?i)\b(sub[ -]?totals?|zwischensumme|sous[ -]total)\b"
_LABEL_COLUMNS = 6
_WIDEST = 60
_AGREEING = 0.75
_ROUNDING = 1e-3


class Subtotals:
    """Finds the subtotals in a table's batches, in order. The first batch shows if it has any."""

    def __init__(self, sep: str | None) -> None:
        self._sep = sep
        self._marks: Callable[[pa.Table], Mask] | None = None
        self._searched = False
        self._earlier: _Groups | None = None

    def find(self, cells: pa.Table, rows: Rows) -> Rows:
        """Return those of `rows` that are subtotals."""
        if not len(rows) or cells.num_columns == 1 or (self._searched and not self._marks):
            return rows[:0]
        cells = first_columns(cells, _WIDEST)
        if not self._searched:
            start, self._searched = cells.take(rows[:SEARCHED_ROWS]), True
            if self._are_totals(start, _labelled(start)):
                self._marks = _labelled
            # One row with no label is probably a record with a missing value, whatever its sum.
            elif (blank := _unlabelled(start)).sum() > 1 and self._are_totals(start, blank):
                self._marks = _unlabelled
        if not self._marks:
            return rows[:0]
        cells = cells.take(rows)
        groups = _Groups.of(cells, self._marks(cells), self._sep).after(self._earlier)
        found = groups.totals()
        self._earlier = groups.carried(found)
        return rows[found[-len(rows) :]]

    def _are_totals(self, cells: pa.Table, marked: Mask) -> bool:
        """Return whether the marked rows, as a whole, total the groups above them."""
        # A total with no data below it is a footer.
        if not marked.any() or np.count_nonzero(~marked[marked.argmax() :]) < 2:
            return False
        groups = _Groups.of(cells, marked, self._sep)
        adding, parts = groups.adding()
        # 1 + 2 = 3 happens by chance, but hardly with more parts, or twice in one column.
        summed = np.where(adding, parts, 0)
        proven = (summed.sum(axis=0) >= 4) & (summed.max(axis=0) >= 2)
        if not (proven.any() or groups.declared.any()):
            return False
        return bool(groups.totals()[marked].mean() >= _AGREEING)


def options_like(options: ReadOptions, columns: Iterable[Column]) -> ReadOptions:
    """Return the options for new rows: where totals were among the levels, they are data."""
    levels = pa.array([level for column in columns for level in column.categories], pa.string())
    return replace(options, keep_subtotals=True) if matching(levels, _LABEL).any() else options


@dataclass(frozen=True, eq=False)
class _Groups:
    """Rows of numbers, in groups that each end in a marked row."""

    numbers: Floats
    marked: Mask
    declared: Mask
    """The rows that say "subtotal" and lack half of what all data has. They need not add up."""

    @staticmethod
    def of(cells: pa.Table, marked: Mask, sep: str | None) -> "_Groups":
        rules = ColumnRules(name="", locale=find_locale(cells, sep))
        numbers = np.full(cells.shape, np.nan)
        for position, column in enumerate(cells.columns):
            if (typed := read_column(column, rules)).column.kind is Kind.NUMERIC:
                numbers[:, position] = typed.values
        blank = np.column_stack([np.asarray(column.is_null()) for column in cells.columns])
        usual = blank[:, ~blank[~marked].any(axis=0)]
        sparse = usual.sum(axis=1) >= max(usual.shape[1] // 2, 1)
        return _Groups(numbers, marked, marked & sparse & _rows_matching(cells, _SUBTOTAL))

    def after(self, earlier: "_Groups | None") -> "_Groups":
        if earlier is None:
            return self
        return _Groups(
            np.vstack([earlier.numbers, self.numbers]),
            np.append(earlier.marked, self.marked),
            np.append(earlier.declared, self.declared),
        )

    def carried(self, totals: Mask) -> "_Groups":
        """Return one row that stands for these: the last if it is a total, or the open group."""
        if totals[-1]:
            return _Groups(self.numbers[-1:], totals[-1:], totals[-1:])
        start = max(np.flatnonzero(self.marked)[-1:], default=-1) + 1
        sums = np.nansum(self.numbers[start:], axis=0, keepdims=True)
        return _Groups(sums, totals[-1:], totals[-1:])

    def adding(self) -> tuple[Mask, NDArray[np.int64]]:
        """Return which cells of the marked rows are their groups' sums, and of how many parts."""
        ends = np.flatnonzero(self.marked)
        values = np.where(self.marked[:, None], 0, np.nan_to_num(self.numbers))[: ends[-1] + 1]
        starts = np.append(0, ends[:-1] + 1)
        parts = np.add.reduceat(values != 0, starts, dtype=np.int64)
        adding = np.isclose(self.numbers[ends], np.add.reduceat(values, starts), rtol=_ROUNDING)
        # A price or a year is its own sum in a group of one row, and in no other.
        agreeing = np.count_nonzero(adding & (parts > 0), axis=0)
        return adding & (2 * agreeing >= max(np.count_nonzero(ends > starts), 1)), parts

    def totals(self) -> Mask:
        """Return the marked rows that add up, and the larger totals directly below those."""
        found = self.declared.copy()
        if self.marked.any():
            found[self.marked] |= self.adding()[0].any(axis=1)
        for row in np.flatnonzero(self.marked[1:] & self.marked[:-1]) + 1:
            above, own = np.abs(self.numbers[row - 1 : row + 1])
            found[row] |= found[row - 1] and np.nansum(own - above) >= 0
        return found


def _rows_matching(cells: pa.Table, pattern: str) -> Mask:
    found = [matching(column, pattern) for column in cells.columns[:_LABEL_COLUMNS]]
    return np.asarray(np.any(found, axis=0))


def _labelled(cells: pa.Table) -> Mask:
    return _rows_matching(cells, _LABEL)


def _unlabelled(cells: pa.Table) -> Mask:
    """Return the rows that are blank in the first column and in all that hold words."""
    first, *others = [column for column in cells.columns if column.null_count < len(column)]
    blank = np.asarray(first.is_null())
    for column in others if blank.any() else ():
        if is_word(column.drop_null()[0].as_py().strip()):
            blank &= np.asarray(column.is_null())
    return blank
