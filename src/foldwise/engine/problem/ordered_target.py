"""Tests whether a target with few integer values behaves as an ordered quantity."""

from collections.abc import Iterator

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, count_values, ranks, subsample

MOST_ROWS = 2000
MOST_COLUMNS = 60
MOST_LEVELS = 12


def follows_order(table: Table, target: str, rows: Ints) -> bool | None:
    """Return whether the other columns change smoothly with the target, or None if unclear.

    Their means follow a line or a curve over a quantity, but jump about over class codes.
    """
    rows = subsample(rows, MOST_ROWS)
    _, codes, sizes = np.unique(
        as_floats(table.frame[target], rows), return_inverse=True, return_counts=True
    )
    terms = 2 if len(sizes) < 5 else 3
    if len(sizes) < 4 or len(rows) < 2 * len(sizes):
        return None
    root = np.sqrt(sizes)
    curve, _ = np.linalg.qr(np.vander(np.arange(len(sizes)), terms, True) * root[:, None])
    between = rough = bent = 0.0
    clear = False
    for x in _features(table, target, rows):
        means = np.bincount(codes, x) / root
        spread = float(means @ means)
        noise = max(0, len(x) - spread) / (len(x) - len(sizes))
        if spread < noise * (len(sizes) - 1 + 4 * np.sqrt(2 * (len(sizes) - 1)) + 4):
            continue  # Its means differ no more than chance allows.
        if noise < 1e-9:
            continue  # It was made from the target, as an indicator of one value is.
        jumps, freedom = spread - float(np.sum((means @ curve) ** 2)), len(sizes) - terms
        between += spread - noise * (len(sizes) - 1)
        rough += jumps - noise * freedom
        bent += spread - float(means @ curve[:, 1]) ** 2 - noise * (len(sizes) - 2)
        clear |= bool(jumps > noise * (freedom + 4 * np.sqrt(2 * freedom) + 4))
    if clear and rough > 0.4 * between:
        return False
    # With few values any curve can fit by chance, so require a straight line.
    smooth = bent < 0.15 * between if len(sizes) < 8 else rough < 0.2 * between
    return True if between and smooth else None


def _features(table: Table, target: str, rows: Ints) -> Iterator[Floats]:
    """Yield the ranks of numeric columns and the indicators of levels, standardised."""
    for name in [name for name in table.columns if name != target][:MOST_COLUMNS]:
        kind = table.columns[name].kind
        if kind not in (Kind.NUMERIC, Kind.CATEGORY):
            continue
        values = as_floats(table.frame[name], rows)
        if kind is Kind.CATEGORY:
            levels = count_values(values)[0]
            columns = [(values == level) * 1.0 for level in levels[1:MOST_LEVELS]]
            columns = columns if len(levels) <= MOST_LEVELS else []
        else:
            # Row numbers follow the order of any column that the file is sorted by.
            columns = [] if (np.diff(values) > 0).all() else [ranks(values)]
        for column in columns:
            if len(count_values(column)[0]) > 1:
                centred = np.nan_to_num(column - np.nanmean(column))
                yield centred / centred.std()
