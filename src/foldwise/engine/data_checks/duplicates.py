"""Checks for duplicate rows and collinear columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, drop, listed
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.stats.arrays import ranks
from foldwise.engine.stats.copies import find_copies
from foldwise.engine.stats.correlations import MOST_COLUMNS, correlate

CLOSE = 0.95
MOST_GROUPS = 4
"""With more groups than this, one alert covers them all."""


def _find_duplicates(data: CheckedRows, _: Sequence[str]) -> Iterator[Finding]:
    copies = find_copies(data.table, data.target)
    if repeats := len(copies.repeats(data.rows)):
        but = f" in all but {listed(copies.keys)}" if copies.keys else ""
        message = (
            f"{repeats:,} of {len(data.rows):,} rows {'repeats' if repeats == 1 else 'repeat'}"
            f" an earlier row{but}. A copy on each side of a split flatters the model."
        )
        fix = Fix("Keep the first of each", {"drop_duplicates": True})
        minor = repeats < 0.01 * len(data.rows)
        yield Finding(message, (), fix, severity=Severity.INFO if minor else None)


def _find_collinear(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    groups = _groups(data.survey, data.of_kind(names, Kind.NUMERIC)[:MOST_COLUMNS])
    effect = "Their coefficients cannot be told apart."
    if len(groups) <= MOST_GROUPS:
        for group in groups:
            message = f"{listed(group)} move together (correlation {CLOSE} or more). {effect}"
            yield Finding(message, tuple(group), drop(group[1:]))
        return
    columns = tuple(name for group in groups for name in group)
    message = (
        f"{len(columns):,} columns move together in {len(groups):,} groups (correlation {CLOSE} "
        f"or more), such as {listed(groups[0])}. {effect}"
    )
    yield Finding(message, columns, drop([name for group in groups for name in group[1:]]))


def _groups(data: CheckedRows, names: Sequence[str]) -> list[list[str]]:
    """Return groups of highly correlated columns."""
    close = np.triu(np.abs(correlate([data.values(name) for name in names])) >= CLOSE, 1)

    def real(first: str, second: str) -> bool:
        # A few shared rows, or one outlier, can give a high correlation by chance.
        x, y = data.sample.values(first), data.sample.values(second)
        both = ~(np.isnan(x) | np.isnan(y))
        chance = (both.sum() - 2) / 2 * np.log(1 - CLOSE**2) + np.log(len(names))
        return data.beyond_chance(chance) and bool(
            abs(correlate([ranks(x[both]), ranks(y[both])])[0, 1]) >= 0.8
        )

    groups, free = [], np.ones(len(names), dtype=bool)
    for i, name in enumerate(names):
        near = np.flatnonzero(close[i] & free).tolist() if free[i] else []
        if followers := [j for j in near if real(name, names[j])]:
            groups.append([name, *(names[j] for j in followers)])
            free[followers] = False
    return groups


DUPLICATES = DataCheck(
    code="duplicates",
    severity=Severity.WARNING,
    help="A row with a copy among the training rows is remembered, not predicted.",
    advise=_find_duplicates,
)
COLLINEAR = DataCheck(
    code="collinear",
    severity=Severity.INFO,
    help="Columns that move together predict no better than one, and blur its coefficient.",
    advise=_find_collinear,
)
