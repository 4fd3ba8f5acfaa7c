"""A forecast's rows, periods, origins and models, as they were decided when it began."""

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from foldwise.analyses.forecast.core.panel import Layout, Panel, panel_of
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.data_checks.missing import SENTINEL
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.spec import Value


@dataclass(frozen=True, kw_only=True, eq=False)
class ForecastProblem(BaseProblem):
    layout: Layout
    used: Array
    """The rows that the panel is made from, with those that give future values."""
    earlier: Array
    sealed: Array
    """The rows of the last stretch, which is scored only on request."""
    count: int
    """The number of series."""
    origins: tuple[int, ...]
    """The first period of each scored forecast, counted from the first of the history."""
    members: dict[str, dict[str, Value]]
    """The models to combine, with their parameters."""

    @property
    def train(self) -> Array:
        return self.earlier

    @property
    def test(self) -> Array:
        return self.sealed

    @property
    def length(self) -> int:
        return self.layout.last - self.layout.first + 1

    @property
    def all_origins(self) -> list[int]:
        """The scored origins, then any of the sealed stretch, then the end of the data."""
        sealed = [self.length - self.layout.horizon] if len(self.sealed) else []
        return [*self.origins, *sealed, self.length]

    @property
    def span(self) -> Array:
        """The times of the first and last periods."""
        return self.layout.calendar.times(np.array([self.layout.first, self.layout.last]))

    @property
    def split_key(self) -> str:
        """A name for the sealed values, by which looks at them are counted."""
        values = self.table.frame[self.layout.target].to_numpy(dtype=float)[self.sealed]
        return hashlib.sha256(self.sealed.tobytes() + values.tobytes()).hexdigest()[:24]

    @cached_property
    def panel(self) -> Panel:
        return panel_of(self.table.frame[columns_of(self.layout)].iloc[self.used], self.layout)

    def _advice(self) -> Iterable[Alert]:
        """Of the checks on a table, only a code such as -200 for missing bears on a forecast."""
        assert SENTINEL.advise
        rows = CheckedRows(self.table, self.train, (), None)
        return map(SENTINEL.report, SENTINEL.advise(rows, [self.layout.target]))


def columns_of(layout: Layout) -> list[str]:
    return [*layout.time.values(), *layout.series, layout.target, *layout.known, *layout.lagged]
