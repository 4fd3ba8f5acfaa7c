"""Fast numpy functions on a table's columns: codes, counts, ranks and samples."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.integer[Any]]
Mask: TypeAlias = NDArray[np.bool_]

SIFTED_FROM = 20_000


def as_floats(column: pd.Series[Any], rows: Ints | None = None) -> Floats:
    """Return a column as numbers, NaN where missing: levels and text as codes, dates as seconds.

    The result may be the table's own memory, so do not write to it.
    """
    cells = column.array if rows is None else column.array.take(rows)
    if isinstance(cells, pd.Categorical):
        return np.where(cells.codes < 0, np.nan, cells.codes)
    if isinstance(cells, pd.arrays.DatetimeArray):
        moments = np.asarray(cells.tz_localize(None))
        return np.asarray((moments - np.datetime64(0, "s")) / np.timedelta64(1, "s"))
    if column.dtype.kind in "fiub":
        return np.asarray(cells, dtype=np.float64)
    codes, _ = cells.factorize()
    return np.where(codes < 0, np.nan, codes)


def count_values(values: NDArray[Any]) -> tuple[NDArray[Any], Ints]:
    """Return the distinct values in order, with the count of each. NaN is left out."""
    ordered = np.sort(values)
    if ordered.dtype.kind == "f":
        ordered = ordered[: np.searchsorted(ordered, np.nan)]
    starts, counts = runs(ordered)
    return ordered[starts], counts


def runs(ordered: NDArray[Any]) -> tuple[Ints, Ints]:
    """Return where each run of equal values starts, and its length."""
    borders = np.ones(len(ordered) + 1, dtype=bool)
    np.not_equal(ordered[1:], ordered[:-1], out=borders[1:-1])
    places = np.flatnonzero(borders)
    return places[:-1], places[1:] - places[:-1]


def as_codes(values: Floats) -> Ints:
    """Return a number from 0 up for each distinct value. Missing counts as one more value."""
    return pd.factorize(values, use_na_sentinel=False)[0]


def ranks(values: Floats) -> Floats:
    """Return ranks from 1, with ties averaged and NaN kept."""
    present = len(values) - np.count_nonzero(np.isnan(values))
    order = np.argsort(values)[:present]
    _, counts = count_values(values)
    ranked = np.full(len(values), np.nan)
    ranked[order] = np.repeat(np.cumsum(counts) - (counts - 1) / 2, counts)
    return ranked


def crosstab(first: Ints, second: Ints) -> Ints:
    """Return the count of rows for each pair of codes, with a row for each of the first."""
    height, width = int(first.max(initial=0)) + 1, int(second.max(initial=0)) + 1
    cells = np.bincount(first.astype(np.int64) * width + second, minlength=height * width)
    return cells.reshape(height, width)


def subsample(rows: Ints, limit: int) -> Ints:
    """Return at most `limit` of `rows`, in their order: the same random choice every time."""
    if len(rows) <= limit:
        return rows
    return rows[np.sort(np.random.default_rng(0).choice(len(rows), limit, replace=False))]


def evenly_spaced(rows: Ints, most: int) -> Ints:
    """Return at most `most` of the rows, evenly spaced."""
    return rows[:: -(-len(rows) // most)]


def copies(frame: pd.DataFrame, rows: Ints | None = None) -> tuple[Ints, Ints]:
    """Return the rows that equal another row, and a number that equal rows share.

    Each column narrows the rows that the next has to look at, so few cells are ever read.
    """
    rows = np.arange(len(frame)) if rows is None else rows
    names = _most_varied_first(frame)
    if len(frame) >= SIFTED_FROM:
        rows = _sift(frame, rows, [name for name in names if frame[name].dtype != "str"][:3])
    groups: Ints = np.zeros(len(rows), dtype=np.int64)
    for name in names:
        if not len(rows):
            break
        codes, values = pd.factorize(frame[name].array.take(rows))
        groups = pd.factorize(groups * (len(values) + 1) + codes)[0] if groups.any() else codes + 1
        shared = np.bincount(groups)[groups] > 1
        rows, groups = rows[shared], groups[shared]
    return rows, groups


def count_duplicates(frame: pd.DataFrame, rows: Ints | None = None) -> int:
    """Return the number of rows that repeat an earlier one."""
    _, groups = copies(frame, rows)
    return len(groups) - int(np.count_nonzero(np.bincount(groups)))


def _most_varied_first(frame: pd.DataFrame) -> list[str]:
    if len(frame) < SIFTED_FROM:
        return list(frame.columns)
    variety = frame.iloc[:: len(frame) // 1000].nunique()
    return list(variety.sort_values(ascending=False, kind="stable").index)


def _sift(frame: pd.DataFrame, rows: Ints, names: Sequence[str]) -> Ints:
    """Return the rows whose hash over the named columns equals another row's."""
    hashes = np.zeros(len(frame), dtype=np.uint64)
    for name in names:
        values = as_floats(frame[name]) + 0.0  # Adding zero makes -0.0 into 0.0.
        values[np.isnan(values)] = np.inf
        hashes += values.view(np.uint64)
        hashes ^= hashes >> 32
        hashes *= 0x9E3779B97F4A7C15
    ordered = np.sort(hashes)
    shared = pd.Index(hashes, copy=False).isin(ordered[1:][ordered[1:] == ordered[:-1]])
    return rows[shared[rows]]
