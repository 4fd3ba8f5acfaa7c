"""Groups rows by one column, for a frequency table and the means in each group."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.relations import Groups, is_continuous, levels_of
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, count_values
from foldwise.engine.stats.distribution import BINS, distribution, in_order

_MOST_PERIODS = 60
_MISSING = "(missing)"


@dataclass(frozen=True, eq=False)
class Grouping:
    """The groups of one column."""

    column: str
    labels: Sequence[str]
    codes: Ints
    """The group of each of the table's rows, or -1 for a row that was not asked for."""
    binned: bool = False
    """Whether a group is a range of values."""

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.codes + 1, minlength=len(self.labels) + 1)[1:]

    def members(self, group: int) -> Ints:
        """Return the rows of a group."""
        return np.flatnonzero(self.codes == group)

    def means(self, rows: Ints, values: Floats) -> Floats:
        """Return each group's mean of the values that `rows` have. It is NaN if there are none."""
        codes = self.codes[rows]
        known = (codes >= 0) & ~np.isnan(values)
        sizes = np.bincount(codes[known], minlength=len(self.labels))
        sums = np.bincount(codes[known], values[known], len(self.labels))
        return np.where(sizes > 0, sums / np.maximum(sizes, 1), np.nan)


def group_rows(
    table: Table,
    name: str,
    rows: Ints | None = None,
    *,
    exact: bool = False,
    most: int | None = None,
) -> Grouping:
    """Return a column's levels by frequency, or its numbers or dates in order.

    Many distinct numbers are cut into ranges, and dates into periods, unless `exact`. Past
    `most` groups, the rarer values share one.

    >>> from foldwise.datasets.read import read_table
    >>> group_rows(read_table("iris"), "species").counts.tolist()
    [50, 50, 50]
    """
    rows = np.arange(len(table.frame)) if rows is None else rows
    most = most or len(rows)
    if not is_continuous(table, name):
        return _spread(table, name, rows, levels_of(table, name, rows, most))
    values = as_floats(table.frame[name], rows)
    distinct, _ = count_values(values)
    is_date = table.columns[name].kind is Kind.DATE
    if len(distinct) > BINS and not exact:
        if is_date:
            return _spread(table, name, rows, _periods(values, distinct), binned=True)
        return group_between(table, name, distribution(in_order(values)).edges, rows)
    levels = levels_of(table, name, rows, most)
    labels = [label.removesuffix(" 00:00:00" if is_date else ".0") for label in levels.labels]
    levels = Groups(labels, levels.codes)
    return _spread(table, name, rows, _by_value(levels, values, len(distinct), most))


def group_between(
    table: Table, name: str, edges: Sequence[float], rows: Ints | None = None
) -> Grouping:
    """Return the ranges between `edges`, as a histogram counts them: the last has both ends."""
    rows = np.arange(len(table.frame)) if rows is None else rows
    values = as_floats(table.frame[name], rows)
    if table.columns[name].kind is Kind.DATE:
        texts = [str(np.datetime64(int(edge), "s")) for edge in edges]
        days = [text.partition("T")[0] for text in texts]
        texts = days if len(set(days)) == len(days) else texts
    else:
        spellings = ([_spelled(edge, digits) for edge in edges] for digits in (4, 8))
        texts = next(
            (own for own in spellings if len(set(own)) == len(own)), [*map(repr, map(float, edges))]
        )
    labels = [f"{low} to <{high}" for low, high in pairwise(texts)]
    labels[-1] = labels[-1].replace("<", "")
    codes = np.searchsorted(np.asarray(edges[1:-1]), values, "right")
    return _spread(table, name, rows, _with_missing(labels, codes, values), binned=True)


def _spelled(edge: float, digits: int) -> str:
    return f"{edge:z.0f}" if 10**digits <= abs(edge) < 1e15 else f"{edge:z.{digits}g}"


def _by_value(levels: Groups, values: Floats, distinct: int, most: int) -> Groups:
    """Return levels in the order of their values. Pooled and missing ones stay last."""
    own = distinct if distinct <= most else most - 1
    examples = np.zeros(len(levels.labels))
    examples[levels.codes] = values
    order = np.append(np.argsort(examples[:own]), np.arange(own, len(examples)))
    return Groups([levels.labels[at] for at in order.tolist()], np.argsort(order)[levels.codes])


def _periods(seconds: Floats, distinct: Floats) -> Groups:
    """Return dates by the shortest of hours, days, months and years that gives few groups."""
    ends = distinct[[0, -1]].astype("datetime64[s]")
    spans = {unit: np.ptp(ends.astype(f"datetime64[{unit}]").astype(np.int64)) for unit in "hDM"}
    unit = next((unit for unit, span in spans.items() if span < _MOST_PERIODS), "Y")
    filled = np.floor(np.nan_to_num(seconds, nan=distinct[0])).astype("datetime64[s]")
    periods, codes = np.unique(filled.astype(f"datetime64[{unit}]"), return_inverse=True)
    labels = [str(period).replace("T", " ") + ":00" * (unit == "h") for period in periods]
    return _with_missing(labels, codes, seconds)


def _with_missing(labels: list[str], codes: Ints, values: Floats) -> Groups:
    missing = np.isnan(values)
    if not missing.any():
        return Groups(labels, codes)
    return Groups([*labels, _MISSING], np.where(missing, len(labels), codes))


def _spread(
    table: Table, name: str, rows: Ints, groups: Groups, *, binned: bool = False
) -> Grouping:
    codes: Ints = np.full(
        len(table.frame), -1, dtype=np.int16 if len(groups.labels) < 2**15 else np.int32
    )
    codes[rows] = groups.codes
    return Grouping(name, groups.labels, codes, binned)
