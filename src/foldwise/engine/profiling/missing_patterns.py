"""Finds which columns are missing in the same rows."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.summary import TableSummary
from foldwise.engine.stats.arrays import Ints

MOST_PATTERNS = 20


@dataclass(frozen=True)
class Pattern:
    """The rows that lack exactly these columns."""

    columns: tuple[str, ...]
    rows: int


@dataclass(frozen=True)
class MissingPatterns:
    complete: int
    """The number of rows with no missing value, ignoring empty columns."""
    patterns: tuple[Pattern, ...]
    """The most common sets of missing columns."""


def find_missing_patterns(table: Table, summary: TableSummary) -> MissingPatterns:
    """Return the table's patterns of missing cells."""
    names = [c.name for c in summary.columns.values() if c.missing and c.kind is not Kind.EMPTY]
    patterns, bits = np.zeros(summary.rows, dtype=np.int64), 0
    lacks = np.zeros(summary.rows, dtype=bool)
    for name in names:
        if bits == 62:
            # An int64 has no bit left for another column, so renumber the patterns.
            patterns, seen = pd.factorize(patterns)
            bits = len(seen).bit_length()
        missing = table.frame[name].isna().to_numpy()
        lacks |= missing
        patterns <<= 1
        patterns |= missing
        bits += 1
    found = []
    for pattern, rows in pd.Series(patterns[lacks]).value_counts().iloc[:MOST_PATTERNS].items():
        row = table.frame.iloc[int(np.argmax(patterns == pattern))].isna()
        found.append(Pattern(tuple(name for name in names if row[name]), int(rows)))
    return MissingPatterns(summary.rows - int(np.count_nonzero(lacks)), tuple(found))


def rows_lacking(table: Table, names: Collection[str]) -> Ints:
    """Return the rows that lack exactly these columns, ignoring empty columns."""
    matches = np.ones(len(table.frame), dtype=bool)
    for name, column in table.columns.items():
        if column.kind is not Kind.EMPTY:
            matches &= table.frame[name].isna().to_numpy() == (name in names)
    return np.flatnonzero(matches)
