"""Finding where another table starts below the first, under a header of its own."""

from collections.abc import Sequence

import numpy as np
import pyarrow as pa

from foldwise.datasets.cell_type import holds_numbers, is_measure, is_number, is_word
from foldwise.datasets.cells import first_columns
from foldwise.datasets.layout.body import WIDEST, Row, column_of, count_filled, recurs
from foldwise.datasets.layout.footer import Rows, row_texts
from foldwise.datasets.names import fold

_NEAR_ROWS = 20
_MOST_TITLES = 3


class SecondTable:
    """Looks in a table's batches for a blank row, perhaps titles, and then other names."""

    def __init__(self, header: Sequence[str]) -> None:
        self._header = header
        self._searching = len(header) > 1 and any(header)
        self._found = False

    def start(self, cells: pa.Table, empty: Rows, repeats: Rows) -> int:
        """Return how many of a batch's rows come before it. `repeats` repeat the first header."""
        if self._found:
            return 0
        if not (self._searching and len(empty)):
            return len(cells)
        cells = first_columns(cells, WIDEST)
        filled = np.delete(np.arange(len(cells)), empty)
        for at in np.flatnonzero(np.diff(filled) > 1) + 1:
            after = row_texts(cells, filled[at : at + _NEAR_ROWS])
            titles = next((n for n, row in enumerate(after) if count_filled(row) > 1), len(after))
            if titles > _MOST_TITLES or titles == len(after) or filled[at + titles] in repeats:
                continue
            above = row_texts(cells, filled[max(at - _NEAR_ROWS, 0) : at])
            self._found = names_others(after[titles], self._header, above, after[titles + 1 :])
            # Once blank rows have parted ordinary data, they no longer suggest another table.
            self._searching = False
            return int(filled[at]) if self._found else len(cells)
        return len(cells)


def names_others(row: Row, header: Row, above: Sequence[Row], below: Sequence[Row]) -> bool:
    """Return whether a row names the numbers below it, and otherwise than the header does."""
    names = [cell for cell in row if cell]
    if len(above) < 2 or len(below) < 2 or len(set(names)) < len(names):
        return False
    if any(map(is_number, names)) or recurs(row, [*above, *below]):
        return False
    used = [at for at in range(1, len(row)) if any(column_of(below[:2], at))]
    numeric = [at for at in range(len(row)) if holds_numbers(column_of(below[:5], at))]
    if not all(is_word(row[at]) for at in used) or any(is_measure(row[at]) for at in numeric):
        return False
    return any(row[at] and fold(row[at]) != fold(header[at]) for at in numeric)
