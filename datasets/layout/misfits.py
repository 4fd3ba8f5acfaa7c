"""Finding the rows inside a table that do not fit their columns, such as section titles."""

from collections.abc import Sequence
from functools import cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cell_type import is_word
from foldwise.datasets.cells import Cells, first_columns, matching
from foldwise.datasets.layout.body import WIDEST, Body, count_filled
from foldwise.datasets.layout.footer import Rows, row_texts

_SAMPLED_ROWS = 400
_MOST = 2000
"""More suspects than this in one batch are data whose columns have changed."""


class Misfits:
    """Finds the misfits in a table's batches. The first batch shows what data looks like."""

    def __init__(self, header: Sequence[str], *, new_rows: bool) -> None:
        self._header, self._new_rows = header, new_rows
        self.body: Body | None = None
        self.suspects: Rows = np.empty(0, np.int64)
        """The rows of the latest batch that lack the numbers of the others."""

    def find(self, cells: pa.Table, rows: Rows, headers: Rows, empty: Rows) -> Rows:
        """Return those of `rows` that are not data. `headers` are those that repeat the header."""
        self.suspects = rows[:0]
        if cells.num_columns == 1 or len(rows) < 3:
            return rows[:0]
        cells = first_columns(cells, WIDEST)
        body = self.body = self.body or Body(row_texts(cells, rows[:_SAMPLED_ROWS]))
        numbers = _suspects(cells, rows, body)
        if not 0 < len(numbers) <= _MOST:
            return rows[:0]
        self.suspects = numbers
        suspects = dict(zip(numbers.tolist(), row_texts(cells, numbers), strict=True))
        data = np.setdiff1d(rows, numbers, assume_unique=True)

        @cache
        def levels(at: int) -> set[str]:
            distinct = pc.unique(cells.column(at).take(data)).drop_null()
            return set(pc.utf8_trim_whitespace(distinct).to_pylist())

        depths = dict.fromkeys(headers.tolist(), 0)
        found = self._titles(suspects, set(depths), set(empty.tolist()))
        trailing = numbers[numbers > max(data[-1:], default=-1)]
        for number, row in suspects.items():
            depth = depths.get(number - 1, -1) + 1
            words = [(at, cell) for at, cell in enumerate(row) if is_word(cell)]
            among_last = len(trailing) > 1 and number >= trailing[0]
            if not body.is_foreign(row, self._header, depth=depth, trailing=among_last):
                continue
            # Every new row gets a prediction, unless it is clearly a title or a note.
            fit = body.fit(row)
            sparse = count_filled(row) < len(body.complete) and (fit.misfits or fit.prose)
            if self._new_rows and not (depth or sparse):
                continue
            if not any(cell in levels(at) for at, cell in words if at not in body.numeric):
                found.add(number)
                depths |= {number: depth} if depth else {}
        return np.array(sorted(found), np.int64)

    def _titles(
        self, suspects: dict[int, list[str]], headers: set[int], empty: set[int]
    ) -> set[int]:
        """Return the rows of one cell that open sections, and are not names with no values."""
        assert self.body
        at = self.body.used[0]
        lone = {n for n, row in suspects.items() if is_word(row[at]) and count_filled(row) == 1}
        found = {n for n in lone if n + 1 in headers or (n + 1 in empty and n + 2 in headers)}
        if len(self.body.complete) < 3 or self._new_rows:
            return found
        lone = {
            n for n in lone if not {n - 1, n + 1} & lone and not self.body.fit(suspects[n]).levels
        }
        # A title follows a blank row, or is written unlike the names below it.
        return found | {n for n in lone if n - 1 in empty or self.body.stands_out(suspects[n][at])}


def _suspects(cells: pa.Table, rows: Rows, body: Body) -> Rows:
    """Return the rows with no number in any numeric column or, failing those, sparse rows."""
    if not body.strictly_numeric:
        filled = np.sum([np.asarray(column.is_valid()) for column in cells.columns], axis=0)
        return rows[np.flatnonzero(2 * filled[rows] <= len(body.complete))]
    for at in sorted(body.strictly_numeric, key=lambda at: at not in body.complete):
        if len(rows):
            column = cells.column(at) if len(rows) == len(cells) else cells.column(at).take(rows)
            if _looks_all_numbers(column):
                return rows[:0]
            rows = rows[~matching(column, r"^\W*\d\S*( \S+){0,2}\s*$")]
    return rows


def _looks_all_numbers(cells: Cells) -> bool:
    """Return whether all cells are short and sort between -0 and 9: quicker than a pattern."""
    if cells.null_count or pc.max(pc.binary_length(cells)).as_py() > 20:
        return False
    first, last = pc.min_max(cells).as_py().values()
    return bool(first >= "-0" and last < ":")
