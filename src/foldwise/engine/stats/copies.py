"""Finds duplicate rows, for the split, `--drop-duplicates`, the alerts and the scripts.

Rows are copies if they are equal in every column except unique keys, such as row numbers. If the
other columns are so coarse that different records could match by chance, the keys are compared too.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from weakref import WeakKeyDictionary

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import (
    Ints,
    as_codes,
    as_floats,
    copies,
    count_duplicates,
    subsample,
)

SAMPLE_ROWS = 1000
COMPARED_ROWS = 50_000
MOST_COLUMNS = 1000
NEAR_MATCH_COLUMNS = 10
RARE = 0.02
"""A match is unlikely by chance if independent columns would give fewer matches than this."""
CHANCE_SHARE = 0.25
"""Matches are put down to chance if it explains this share of them."""

_FOUND: WeakKeyDictionary[Table, Copies] = WeakKeyDictionary()


@dataclass(frozen=True, eq=False)
class Copies:
    """The rows of a table that have a copy."""

    keys: tuple[str, ...]
    """The columns in which copies may differ."""
    rows: Ints
    sets: Ints
    """The duplicate group of each of `rows`."""
    compared: pd.DataFrame = field(repr=False)

    @staticmethod
    def ignoring(table: Table, keys: Sequence[str]) -> Copies:
        """Return the rows that are equal in all columns but `keys`."""
        if (known := _FOUND.get(table)) and known.keys == tuple(keys):
            return known
        compared = table.frame.drop(columns=list(keys))
        return Copies(tuple(keys), *copies(compared), compared)

    def codes(self) -> Ints:
        """Return each row's duplicate group, numbered by first appearance."""
        codes = np.arange(len(self.compared))
        codes[self.rows] = -1 - self.sets
        return pd.factorize(codes)[0]

    def among(self, rows: Ints) -> tuple[Ints, Ints]:
        """Return the rows that have a duplicate within `rows`, and each one's duplicate group."""
        inside = np.isin(self.rows, rows)
        found, sets = self.rows[inside], self.sets[inside]
        shared = np.bincount(sets)[sets] > 1
        return found[shared], sets[shared]

    def repeats(self, rows: Ints | None = None) -> Ints:
        """Return the rows that copy an earlier one, of all rows or within `rows`."""
        found, sets = (self.rows, self.sets) if rows is None else self.among(rows)
        return found[pd.Index(sets).duplicated()]

    @cached_property
    def beyond_chance(self) -> bool:
        """Whether there are more duplicates than different records would give by chance."""
        frame, repeats = self.compared, self.repeats()
        allowed = CHANCE_SHARE * (len(self.rows) - len(repeats))
        distinct = np.delete(np.arange(len(frame)), repeats)
        if not allowed or len(distinct) < 2:
            return False
        sample, copied = subsample(distinct, COMPARED_ROWS), subsample(repeats, SAMPLE_ROWS)
        matches, agree = np.full(len(copied), float(len(distinct))), {}
        for name in frame.columns[:MOST_COLUMNS]:
            codes = as_codes(as_floats(frame[name], np.append(copied, sample)))
            counts = np.bincount(codes[len(copied) :], minlength=codes.max() + 1)
            matches *= np.maximum(counts[codes[: len(copied)]], 1) / len(sample)
            agree[name] = float(counts @ counts) / len(sample) ** 2
        if np.mean(matches > RARE) >= CHANCE_SHARE:
            return False
        # That assumed independent columns. Chance matches would also come with rows that differ in
        # only one column, whereas real duplicates would not.
        some, scale = frame.iloc[sample], (len(distinct) / len(sample)) ** 2
        for name in sorted(agree, key=lambda name: abs(agree[name] - 0.5))[:NEAR_MATCH_COLUMNS]:
            odds = agree[name] / max(agree[name], 1 - agree[name])
            if scale * odds * count_duplicates(some.drop(columns=name)) >= allowed:
                return False
        return True


def find_copies(table: Table, target: Sequence[str] = ()) -> Copies:
    """Return a table's copies. A `target` is never taken for a key.

    >>> from foldwise.datasets.read import read_table
    >>> find_copies(read_table("iris")).rows.tolist()
    [101, 142]
    """
    if table not in _FOUND:
        _FOUND[table] = _find(table)
    found = _FOUND[table]
    return Copies.ignoring(table, ()) if set(target) & set(found.keys) else found


def _find(table: Table) -> Copies:
    identical = Copies.ignoring(table, ())
    sample, repeats = subsample(np.arange(len(table.frame)), SAMPLE_ROWS), len(identical.repeats())
    keys = [name for name in table.columns if _is_key(table, name, sample, repeats)]
    if not 0 < len(keys) < len(table.columns) - 1:
        return identical
    wider = Copies.ignoring(table, keys)
    return wider if len(wider.repeats()) > repeats and wider.beyond_chance else identical


def _is_key(table: Table, name: str, sample: Ints, identical_rows: int) -> bool:
    """Return whether a column holds whole numbers or text that only identical rows share."""
    column = table.frame[name]
    if table.columns[name].kind not in (Kind.NUMERIC, Kind.CATEGORY, Kind.TEXT):
        return False
    values = as_floats(column, sample)
    values = values[~np.isnan(values)]
    distinct = len(pd.unique(values))
    if (values % 1).any() or distinct < max(0.4 * len(sample), len(values) - identical_rows):
        return False
    return bool(column.count() - column.nunique() <= identical_rows)
