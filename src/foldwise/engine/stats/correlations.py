"""Pairwise correlations between columns: Pearson, Spearman and Cramér's V."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Literal, TypeAlias

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import (
    Floats,
    Ints,
    as_floats,
    count_values,
    crosstab,
    ranks,
    subsample,
)

Method: TypeAlias = Literal["pearson", "spearman", "cramers_v"]

METHODS: dict[Method, str] = {
    "pearson": "Pearson r",
    "spearman": "Spearman ρ",
    "cramers_v": "Cramér's V",
}
MOST_COLUMNS = 2000
MOST_CATEGORIES = 300
MOST_LEVELS = 100
SAMPLED_ROWS = 25_000
"""Spearman's rho and Cramér's V cost more than Pearson's r, which always covers every row."""
CHUNK_CELLS = 250_000


@dataclass(frozen=True)
class Pair:
    first: str
    second: str
    value: float


@dataclass(frozen=True, eq=False)
class Pairs:
    """A correlation matrix, computed on pairwise complete rows. NaN means undefined."""

    method: Method
    names: tuple[str, ...]
    values: Floats
    rows: int
    beyond_limit: int = 0
    """The number of suitable columns that were left out by the size limit."""

    def strongest(self, most: int) -> list[Pair]:
        """Return the pairs farthest from zero, strongest first."""
        return [self.pair_at(place) for place in self.ranking(most)]

    def ranking(self, most: int | None = None) -> Ints:
        """Return the places in the flattened matrix of the strongest pairs, or of all but zeros."""
        sizes = np.triu(np.nan_to_num(np.abs(self.values)), 1).ravel()
        best = np.flatnonzero(sizes)
        if most is not None and len(best) > most:
            best = best[sizes[best] >= -np.partition(-sizes[best], most)[most]]
        return best[np.argsort(-sizes[best], kind="stable")[:most]]

    def pair_at(self, place: int) -> Pair:
        i, j = divmod(int(place), len(self.names))
        return Pair(self.names[i], self.names[j], float(self.values[i, j]))

    @property
    def count(self) -> int:
        """The length of the whole ranking."""
        return int(np.triu(np.abs(self.values) > 0, 1).sum())


def numeric_values(table: Table, name: str, rows: Ints | None = None) -> Floats:
    """Return a column as numbers, with true as 1 and false as 0."""
    values, column = as_floats(table.frame[name], rows), table.columns[name]
    if column.kind is Kind.BOOLEAN and table.frame[name].cat.categories[0] == column.true_label:
        return 1 - values
    return values


def measurable(table: Table) -> list[str]:
    """Return the columns that have a correlation."""
    return [c.name for c in table.columns.values() if c.kind in (Kind.NUMERIC, Kind.BOOLEAN)]


def measure_pairs(table: Table, method: Method, rows: Ints | None = None) -> Pairs:
    """Return the correlation matrix of all suitable columns, on `rows` or the whole table."""
    height = len(table.frame) if rows is None else len(rows)
    if method != "pearson":
        rows = subsample(np.arange(height) if rows is None else rows, SAMPLED_ROWS)
        if method == "cramers_v":
            return _associate(table, rows)
        rows = subsample(rows, max(2000, 2_000_000 // max(1, len(table.columns))))
        height = len(rows)
    suited = measurable(table)
    names = tuple(suited[:MOST_COLUMNS])
    columns = [numeric_values(table, name, rows) for name in names]
    values = correlate(columns) if method == "pearson" else _correlate_ranks(columns)
    return Pairs(method, names, values, height, len(suited) - len(names))


def correlate(columns: Sequence[Floats]) -> Floats:
    """Return Pearson's r for each two columns, as `DataFrame.corr` does, by matrix products.

    >>> correlate([np.array([1.0, 2, 3, np.nan]), np.array([6.0, 4, 2, 9])]).round(9).tolist()
    [[1.0, -1.0], [-1.0, 1.0]]
    """
    width = len(columns)
    if not width or not len(columns[0]):
        return np.full((width, width), np.nan)
    places = [_locate(column) for column in columns]
    incomplete = np.flatnonzero([np.isnan(column).any() for column in columns])
    # Each incomplete column has its own row mask. All complete ones share a mask of ones.
    picker = np.full(width, len(incomplete))
    picker[incomplete] = np.arange(len(incomplete))
    products, counts = (
        np.zeros((width, width)),
        np.zeros((len(incomplete) + 1, len(incomplete) + 1)),
    )
    sums, squares = np.zeros((2, width, len(incomplete) + 1))
    step = max(1000, CHUNK_CELLS // width)
    for start in range(0, len(columns[0]), step):
        chunk = np.empty((width, min(step, len(columns[0]) - start)))
        for row, column, (scale, centre) in zip(chunk, columns, places, strict=True):
            np.multiply(column[start : start + step], scale, out=row)
            row -= centre
        filled = np.ones((len(incomplete) + 1, chunk.shape[1]))
        for picks, index in zip(filled, incomplete, strict=False):
            missing = np.flatnonzero(np.isnan(chunk[index]))
            picks[missing] = chunk[index, missing] = 0
        products += chunk @ chunk.T
        counts += filled @ filled.T
        sums += chunk @ filled.T
        squares += np.square(chunk, out=chunk) @ filled.T
    counts, sums, squares = counts[np.ix_(picker, picker)], sums[:, picker], squares[:, picker]
    with np.errstate(all="ignore"):
        spread = squares - sums**2 / counts
        spread = np.sqrt(np.where(spread > 1e-13 * squares, spread, np.nan))
        r = np.clip((products - sums * sums.T / counts) / (spread * spread.T), -1, 1)
    np.fill_diagonal(r, np.rint(r.diagonal()))
    return np.asarray(r)


def cramers_v(counts: Ints, *, corrected: bool = False) -> float:
    """Return Cramér's V of a contingency table, or NaN if either side has one level.

    `corrected` applies Bergsma's (2013) bias correction.
    """
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    n, free = counts.sum(), np.array(counts.shape) - 1.0
    if free.min() < 1:
        return np.nan
    phi = (counts**2.0 / np.outer(counts.sum(axis=1), counts.sum(axis=0))).sum() - 1
    if corrected:
        phi, free = phi - free.prod() / (n - 1), free - free**2 / (n - 1)
    return float(np.sqrt(np.clip(phi / free.min(), 0, 1))) if free.min() > 0 else np.nan


def _locate(column: Floats) -> tuple[float, float]:
    """Return a scale and a shift that bring the values near zero, for numerical precision."""
    some = column[:: len(column) // 500 + 1]
    some = column if np.isnan(some).all() else some
    some = np.sort(some[~np.isnan(some)])
    if not len(some):
        return 1, 0
    scale = 2.0 ** -np.clip(np.frexp(max(-some[0], some[-1]))[1], -1000, 1000)
    return scale, some[len(some) // 2] * scale


def _correlate_ranks(columns: Sequence[Floats]) -> Floats:
    incomplete = sum(np.isnan(column).any() for column in columns)
    if incomplete and incomplete * len(columns) * (len(columns[0]) + 200) <= 1_000_000:
        # With missing values, each pair should be ranked on its own complete rows. Past this size
        # that is too slow, and each column is ranked once.
        return pd.DataFrame(np.column_stack(columns)).corr("spearman").to_numpy()
    return correlate([ranks(column) for column in columns])


def _associate(table: Table, rows: Ints) -> Pairs:
    codes: dict[str, Ints] = {}
    for name, column in table.columns.items():
        most = {Kind.CATEGORY: MOST_LEVELS, Kind.BOOLEAN: 2, Kind.NUMERIC: 10}.get(column.kind, 0)
        if most and len(count_values(as_floats(table.frame[name], rows[:200]))[0]) <= most:
            found, levels = pd.factorize(as_floats(table.frame[name], rows))
            if 2 <= len(levels) <= min(most, len(rows) / 2):
                codes[name] = (found + 1).astype(np.int8)  # 0 is missing
    names = tuple(codes)[:MOST_CATEGORIES]
    kept = subsample(np.arange(len(rows)), max(2000, 100_000_000 // max(1, len(names)) ** 2))
    columns = [codes[name][kept] for name in names]
    values = np.empty((len(names), len(names)))
    for i, j in combinations_with_replacement(range(len(names)), 2):
        values[i, j] = values[j, i] = cramers_v(crosstab(columns[i], columns[j])[1:, 1:])
    return Pairs("cramers_v", names, values, len(kept), len(codes) - len(names))
