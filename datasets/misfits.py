"""Finding the rows inside a table that do not fit their columns, such as section titles."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.body import WIDEST, Body, count_filled
from foldwise.datasets.cells import matching
from foldwise.datasets.footer import Rows, row_texts
from foldwise.datasets.glance import is_word

_SAMPLED_ROWS = 400
_MOST = 2000
"""More suspects than this in one batch are data whose columns have changed."""


class Misfits:
    """Finds the misfits in a table's batches. The first batch shows what data looks like."""

    def __init__(self, header: Sequence[str], *, new_rows: bool) -> None:
        self._header, self._new_rows = header, new_rows
        self._body: Body | None = None

    def find(self, cells: pa.Table, rows: Rows, headers: Rows) -> Rows:
        """Return those of `rows` that are no data. `headers` are those that repeat the header."""
        if cells.num_columns == 1 or len(rows) < 3:
            return rows[:0]
        cells = cells.select(range(min(cells.num_columns, WIDEST)))
        if self._body is None:
            self._body = Body(row_texts(cells, rows[:_SAMPLED_ROWS]))
        body = self._body
        suspects = _suspects(cells, rows, body)
        if not 0 < len(suspects) <= _MOST:
            return rows[:0]
        data, repeats = np.setdiff1d(rows, suspects, assume_unique=True), set(headers.tolist())
        levels: dict[int, set[str]] = {}

        def is_level(at: int, cell: str) -> bool:
            if at not in levels:
                distinct = pc.unique(cells.column(at).take(data)).drop_null()
                levels[at] = set(pc.utf8_trim_whitespace(distinct).to_pylist())
            return cell in levels[at]

        found = []
        for number, row in zip(suspects.tolist(), row_texts(cells, suspects), strict=True):
            lone, under_header = count_filled(row) == 1, number - 1 in repeats
            words = [(at, cell) for at, cell in enumerate(row) if is_word(cell)]
            if (
                lone
                and words
                and len(body.complete) > 1
                and repeats & {number + 1, number + 2}
                and number + 1 not in data
            ):
                found.append(number)
            elif body.is_foreign(row, self._header, under_header=under_header):
                # Each new row is owed a prediction, unless it could not have been meant as one.
                in_figures = any(at in body.measured or " " in cell for at, cell in words)
                if self._new_rows and not (
                    under_header or (in_figures and 2 * count_filled(row) <= body.width)
                ):
                    continue
                if not any(is_level(at, cell) for at, cell in words if at not in body.figures):
                    found.append(number)
                    repeats |= {number} if under_header else set()
        return np.array(found, np.int64)


def _suspects(cells: pa.Table, rows: Rows, body: Body) -> Rows:
    """Return the rows that start no figure where figures belong, or else that are mostly blank."""
    if not body.measured:
        filled = sum(np.asarray(column.is_valid()).astype(np.int64) for column in cells.columns)
        return rows[2 * np.asarray(filled)[rows] <= len(body.complete)]
    for at in sorted(body.measured, key=lambda at: at not in body.complete):
        if len(rows):
            rows = rows[~matching(cells.column(at).take(rows), r"^\W*\d\S*( \S+){0,2}\s*$")]
    return rows
