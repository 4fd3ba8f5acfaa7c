"""Associations of columns with the target and with each other, on the training rows."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import (
    Floats,
    Ints,
    as_codes,
    as_floats,
    crosstab,
    ranks,
    subsample,
)
from foldwise.engine.stats.correlations import METHODS, correlate, cramers_v, numeric_values
from foldwise.engine.stats.distribution import (
    Distribution,
    count_between,
    distribution,
    in_order,
)

RANKED_ROWS = 50_000
RANKED_CELLS = 5_000_000
MOST_LEVELS = 2000
ETA = "correlation ratio"


@dataclass(frozen=True, eq=False)
class Groups:
    """A label for each of some rows: the classes of the target, or the levels of a category."""

    labels: Sequence[str]
    codes: Ints


@dataclass(frozen=True, eq=False)
class TargetSummary:
    """One target's classes or numeric values on some rows."""

    name: str
    values: Floats | Groups


@dataclass(frozen=True)
class Strength:
    """A column's association with the target, from 0 to 1, or signed for Spearman's rho."""

    column: str
    value: float | None
    measure: str
    target: str


def is_continuous(table: Table, name: str) -> bool:
    return table.columns[name].kind in (Kind.NUMERIC, Kind.DATE)


def levels_of(table: Table, name: str, rows: Ints, most: int) -> Groups:
    """Return a column's levels by frequency, with rare and missing values pooled at the end."""
    cells = table.frame[name].take(rows)
    codes, levels = cells.factorize()
    counts = np.bincount(codes[codes >= 0], minlength=len(levels))
    order = np.argsort(-counts, kind="stable")[: most if len(levels) <= most else most - 1]
    labels = [str(level) for level in levels[order]]
    places = np.full(len(levels) + 1, len(labels))
    places[order] = np.arange(len(labels))
    if len(order) < len(levels):
        labels.append(f"({len(levels) - len(order):,} others)")
    if (codes < 0).any():
        places[-1] = len(labels)
        labels.append("(missing)")
    return Groups(labels, places[codes])


def rank_columns(
    table: Table, names: Sequence[str], rows: Ints, outcomes: Sequence[TargetSummary]
) -> list[Strength]:
    """Return each column's association with its most related target, strongest first.

    The measures are comparable, and are corrected for the number of levels.
    """
    limit = min(RANKED_ROWS, max(2000, RANKED_CELLS // max(1, len(names) * len(outcomes))))
    kept = subsample(np.arange(len(rows)), limit)
    thinned = [TargetSummary(outcome.name, _ranked(outcome.values, kept)) for outcome in outcomes]

    def weakness(strength: Strength) -> float:
        return 1 if strength.value is None else -abs(strength.value)

    found = (
        min((_strength(table, name, rows[kept], outcome) for outcome in thinned), key=weakness)
        for name in names
    )
    return sorted(found, key=weakness)


def _ranked(y: Floats | Groups, kept: Ints) -> Floats | Groups:
    return Groups(y.labels, y.codes[kept]) if isinstance(y, Groups) else ranks(y[kept])


def _strength(table: Table, name: str, rows: Ints, outcome: TargetSummary) -> Strength:
    x, y = as_floats(table.frame[name], rows), outcome.values
    filled = ~np.isnan(x)
    if not is_continuous(table, name):
        levels = as_codes(x)
        if levels.max() > min(MOST_LEVELS, len(rows) / 2):
            value, measure = np.nan, "too many levels"
        elif isinstance(y, Groups):
            value = cramers_v(crosstab(levels, y.codes), corrected=True)
            measure = METHODS["cramers_v"]
        else:
            value, measure = _eta(levels, y), ETA
    elif isinstance(y, Groups):
        value, measure = _eta(y.codes[filled], ranks(x[filled])), ETA
    else:
        y = y if filled.all() else ranks(y[filled])
        value, measure = correlate([ranks(x[filled]), y])[0, 1], METHODS["spearman"]
    return Strength(name, None if np.isnan(value) else float(value), measure, outcome.name)


def _eta(groups: Ints, values: Floats) -> float:
    """Return the correlation ratio (eta), adjusted for the number of groups."""
    sizes = np.bincount(groups)
    n, k = len(values), np.count_nonzero(sizes)
    if k < 2 or n <= k or np.ptp(values) == 0:
        return np.nan
    means = np.bincount(groups, values) / np.maximum(sizes, 1)
    within = np.sum((values - means[groups]) ** 2) / (n - k)
    return float(np.sqrt(max(0, 1 - within / values.var(ddof=1))))


@dataclass(frozen=True)
class GroupedValues:
    """A numeric column's distribution in each non-empty group, on shared bins."""

    edges: tuple[float, ...]
    shapes: dict[str, Distribution]
    counts: list[tuple[int, ...]]
    """The histogram counts of every group, in order."""


def split(values: Floats, groups: Groups) -> GroupedValues | None:
    """Return a numeric column's distribution by group, or None if it has no values."""
    if not len(ordered := in_order(values)):
        return None
    edges = distribution(ordered).edges
    parts = [in_order(values[groups.codes == at]) for at in range(len(groups.labels))]
    named = zip(groups.labels, parts, strict=True)
    return GroupedValues(
        edges,
        {label: distribution(part) for label, part in named if len(part)},
        [count_between(part, np.array(edges)) for part in parts],
    )


def cross(first: Groups, second: Groups) -> tuple[Ints, Floats]:
    """Return the size of each `first` group, and its shares of the `second` groups."""
    counts = np.zeros((len(first.labels), len(second.labels)))
    seen = crosstab(first.codes, second.codes)
    counts[: seen.shape[0], : seen.shape[1]] = seen
    sizes = counts.sum(axis=1)
    return sizes.astype(int), counts / np.maximum(sizes, 1)[:, None]


def points(
    table: Table, names: tuple[str, str], rows: Ints, classes: Groups | None, most: int
) -> list[tuple[Floats, Floats]]:
    """Return at most `most` rows of two columns as x and y, apart for each class."""
    kept = subsample(np.arange(len(rows)), most)
    x, y = (numeric_values(table, name, rows[kept]) for name in names)
    if classes is None:
        return [(x, y)]
    masks = (classes.codes[kept] == at for at in range(len(classes.labels)))
    return [(x[mask], y[mask]) for mask in masks]
