"""Which columns go missing together."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.summary import TableSummary

MOST_PATTERNS = 20


@dataclass(frozen=True)
class Pattern:
    """The rows that lack exactly these columns."""

    columns: tuple[str, ...]
    rows: int


@dataclass(frozen=True)
class MissingPatterns:
    complete: int
    """How many rows lack nothing, empty columns apart."""
    patterns: tuple[Pattern, ...]
    """The commonest ways in which the others have gaps."""


def find_gaps(table: Table, summary: TableSummary) -> MissingPatterns:
    """Return the table's patterns of missing cells."""
    names = [c.name for c in summary.columns.values() if c.missing and c.kind is not Kind.EMPTY]
    patterns, bits = np.zeros(summary.rows, dtype=np.int64), 0
    lacks = np.zeros(summary.rows, dtype=bool)
    for name in names:
        if bits == 62:
            # The number has no room for another column, so number the patterns afresh.
            patterns, seen = pd.factorize(patterns)
            bits = len(seen).bit_length()
        gaps = table.frame[name].isna().to_numpy()
        lacks |= gaps
        patterns <<= 1
        patterns |= gaps
        bits += 1
    found = []
    for pattern, rows in pd.Series(patterns[lacks]).value_counts().iloc[:MOST_PATTERNS].items():
        row = table.frame.iloc[int(np.argmax(patterns == pattern))].isna()
        found.append(Pattern(tuple(name for name in names if row[name]), int(rows)))
    return MissingPatterns(summary.rows - int(np.count_nonzero(lacks)), tuple(found))
