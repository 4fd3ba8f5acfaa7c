"""Quick looks at a column, from a sample of its rows."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import as_floats, count_values

WIDTH = 12
_SAMPLE = 2_000
_KEY_AMONG = 3


class Sketch(Sequence[float]):
    """A column's shape as a few heights: a histogram, or the counts of its commonest levels.

    It is computed when it is first read, so a long list of columns costs only those in view.
    """

    def __init__(self, table: Table, name: str) -> None:
        self._table, self._name = table, name

    def __len__(self) -> int:
        return WIDTH

    def __getitem__(self, at: Any) -> Any:
        return self._heights[at]

    @cached_property
    def _heights(self) -> list[float]:
        column = self._table.frame[self._name]
        rows = np.linspace(0, len(column) - 1, min(len(column), _SAMPLE)).astype(int)
        values, counts = count_values(as_floats(column, rows))
        if self._table.columns[self._name].kind not in (Kind.NUMERIC, Kind.DATE):
            counts = np.sort(counts)[::-1][:WIDTH]
        elif len(values) > WIDTH:
            places = (values - values[0]) / (values[-1] - values[0]) * WIDTH
            counts = np.bincount(np.minimum(places.astype(int), WIDTH - 1), counts)
        heights = np.repeat(counts, WIDTH // max(len(counts), 1)).tolist()
        return [*heights, *[0] * (WIDTH - len(heights))]


def key_column(table: Table) -> str | None:
    """Return the first of the leading columns that seems to name each row, if any does."""
    for name in list(table.columns)[:_KEY_AMONG]:
        head = table.frame[name].iloc[:_SAMPLE]
        counts_up = head.dtype.kind == "i" and head.is_monotonic_increasing
        if (counts_up or head.dtype.kind not in "if") and head.is_unique:
            return name
    return None
