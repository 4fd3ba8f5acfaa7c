"""A column's mean over time."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.profiling.groups import Grouping
from foldwise.engine.stats.arrays import Floats, Ints, as_floats

_MOST_DATES = 400
_PERIODS = 120


@dataclass(frozen=True, eq=False)
class Timeline:
    """Some rows by their date or, where there are many dates, in equal periods."""

    rows: Ints
    periods: Grouping
    seconds: Floats
    """The mean time of each period."""
    pooled: bool
    """Whether any period has several rows."""

    def means(self, values: Floats) -> Floats:
        """Return each period's mean, given a value for each of `rows`."""
        return self.periods.means(self.rows, values)


def timeline(table: Table, name: str, rows: Ints) -> Timeline:
    """Return those of `rows` that have a date in column `name`, in periods."""
    seconds = as_floats(table.frame[name], rows)
    dated = ~np.isnan(seconds)
    moments, places = np.unique(seconds[dated], return_inverse=True)
    if len(moments) > _MOST_DATES:
        edges = np.linspace(moments[0], moments[-1], _PERIODS + 1)[1:-1]
        moments, places = np.unique(np.searchsorted(edges, seconds[dated]), return_inverse=True)
    codes = np.full(len(table.frame), -1)
    codes[rows[dated]] = places
    periods = Grouping(name, [""] * len(moments), codes, binned=True)
    return Timeline(rows, periods, periods.means(rows, seconds), len(places) > len(moments))
