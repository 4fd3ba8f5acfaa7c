"""Rows on a plane, and the groups that colour them. Uses numpy only, so the app can call it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.profiling.relations import Groups, is_continuous, levels_of
from foldwise.engine.stats.arrays import Floats, Ints, as_floats
from foldwise.text.numbers import number

MAPPED_ROWS = 1000
MOST_COLOURS = 12


@dataclass(frozen=True, eq=False)
class Projection:
    """Some rows on their first two principal components."""

    x: Floats
    y: Floats
    shares: tuple[float, float]
    """Of the variance."""


def project(table: Table, names: Sequence[str], rows: Ints) -> Projection | None:
    """Return the projection of standardised columns, or None unless two of them vary.

    A missing value counts as its column's median.
    """
    varied = []
    for name in names:
        values = as_floats(table.frame[name], rows)
        known = values[np.isfinite(values)]
        if len(known) and np.ptp(known):
            filled = np.where(np.isfinite(values), values, np.median(known))
            filled = filled / np.abs(filled).max()  # so that no square overflows
            varied.append((filled - filled.mean()) / filled.std())
    if len(varied) < 2:
        return None
    scores, lengths, axes = np.linalg.svd(np.column_stack(varied), full_matrices=False)
    # As in scikit-learn, each component's largest loading is positive.
    x, y = (scores[:, at] * lengths[at] * np.sign(max(axes[at], key=abs)) for at in range(2))
    first, second = lengths[:2] ** 2 / np.sum(lengths**2)
    return Projection(x, y, (float(first), float(second)))


def colour_groups(table: Table, name: str, rows: Ints) -> Groups:
    """Return the commonest levels of a column, or the quarters of one with many numbers."""
    values, levels = as_floats(table.frame[name], rows), table.columns[name].categories
    if levels and len(levels) <= MOST_COLOURS:  # a class then has its colour of the other charts
        return Groups([*levels, "(missing)"], np.nan_to_num(values, nan=len(levels)).astype(int))
    if not is_continuous(table, name):
        return levels_of(table, name, rows, MOST_COLOURS)
    known = values[~np.isnan(values)]

    def spelled(value: float) -> str:
        if table.columns[name].kind is Kind.DATE:
            return str(np.datetime64(int(value), "s").astype("datetime64[D]"))
        return number(value)

    if len(edges := np.unique(known)) <= MOST_COLOURS:
        labels = [spelled(edge) for edge in edges]
    else:
        edges = np.unique(np.quantile(known, [0.25, 0.5, 0.75], method="lower"))
        labels = [*(f"≤ {spelled(edge)}" for edge in edges), f"> {spelled(edges[-1])}"]
    codes = np.where(np.isnan(values), len(labels), np.searchsorted(edges, values))
    return Groups([*labels, "(missing)"], codes)
