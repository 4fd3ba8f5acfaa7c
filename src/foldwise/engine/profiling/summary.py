"""A table's counts and statistics, over all of its rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import Ints, as_floats, runs
from foldwise.engine.stats.copies import find_copies
from foldwise.engine.stats.correlations import Pairs, measure_pairs
from foldwise.engine.stats.distribution import Distribution, distribution, in_order

TOP = 20
DAY = 86_400


@dataclass(frozen=True, kw_only=True)
class ColumnSummary:
    name: str
    kind: Kind
    missing: int
    distinct: int
    top: tuple[tuple[str | float, int], ...]
    """The most common values with their counts, most common first."""
    shape: Distribution | None = None
    """The distribution of a numeric column, or of dates as seconds since 1970."""
    timed: bool = False
    """Whether any date has a time of day."""

    def spell_date(self, seconds: float) -> str:
        """Return one of a date column's statistics as ISO text."""
        return _iso(seconds, self.timed)


@dataclass(frozen=True, kw_only=True)
class TableSummary:
    rows: int
    duplicates: int
    """How many rows repeat an earlier one."""
    columns: dict[str, ColumnSummary]
    correlations: Pairs


def summarise(table: Table) -> TableSummary:
    """Return the column statistics, Pearson correlations and duplicate count of a table."""
    return TableSummary(
        rows=len(table.frame),
        duplicates=len(find_copies(table).repeats()),
        columns={name: summarise_column(table, name) for name in table.columns},
        correlations=measure_pairs(table, "pearson"),
    )


def summarise_column(table: Table, name: str) -> ColumnSummary:
    """Return one column's counts and statistics."""
    column, kind = table.frame[name], table.columns[name].kind
    if kind not in (Kind.NUMERIC, Kind.DATE, Kind.EMPTY):
        levels, counts = _count_levels(column)
        return ColumnSummary(
            name=name,
            kind=kind,
            missing=len(column) - int(counts.sum()),
            distinct=int(np.count_nonzero(counts)),
            top=tuple((str(levels[int(at)]), int(counts[at])) for at in _commonest(counts)),
        )
    # Long whole numbers are counted as they are, since floats would merge neighbours.
    ordered = (
        np.sort(column.to_numpy()) if column.dtype.kind == "i" else in_order(as_floats(column))
    )
    starts, counts = runs(ordered)
    top = [(ordered[starts[at]].item(), int(counts[at])) for at in _commonest(counts)]
    timed = kind is Kind.DATE and bool((ordered[starts] % DAY).any())
    return ColumnSummary(
        name=name,
        kind=kind,
        missing=len(column) - len(ordered),
        distinct=len(starts),
        top=tuple((_iso(value, timed) if kind is Kind.DATE else value, n) for value, n in top),
        shape=distribution(ordered.astype(float, copy=False)) if len(ordered) else None,
        timed=timed,
    )


def _count_levels(column: pd.Series[Any]) -> tuple[Any, Ints]:
    if isinstance(cells := column.array, pd.Categorical):
        shifted = np.add(cells.codes, 1, dtype=np.intp)
        return cells.categories, np.bincount(shifted, minlength=len(cells.categories) + 1)[1:]
    counted = pc.value_counts(pa.array(column).drop_null())
    return counted.field("values"), counted.field("counts").to_numpy()


def _commonest(counts: Ints) -> Ints:
    """Return the places of the largest counts. Of equal counts, the first comes first."""
    repeated = np.flatnonzero(counts > 1)
    if len(repeated) < TOP:
        repeated = np.append(repeated, np.flatnonzero(counts[: 2 * TOP] == 1))
    elif len(repeated) > TOP:
        repeated = repeated[counts[repeated] >= np.partition(counts[repeated], -TOP)[-TOP]]
    return repeated[np.argsort(-counts[repeated], kind="stable")[:TOP]]


def _iso(seconds: float, timed: bool) -> str:
    return str(np.datetime_as_string(np.datetime64(int(seconds // 1), "s"), "s" if timed else "D"))
