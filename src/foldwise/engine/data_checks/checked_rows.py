"""The rows that a check may look at."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import lgamma, log

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, count_values, subsample

SAMPLE_ROWS = 500
SURVEY_ROWS = 20_000
SURVEY_CELLS = 4_000_000
FALSE_ALARMS = 0.02
"""The false alarm rate allowed for each kind of pattern, on tables of pure noise."""


@dataclass(frozen=True, eq=False)
class CheckedRows:
    """Some rows of a table, in the file's order, and the target if there is one."""

    table: Table
    rows: Ints
    target: tuple[str, ...] = ()
    task: Task | None = None
    _kept: dict[str, Floats] = field(default_factory=dict)

    def values(self, name: str) -> Floats:
        """Return a column on these rows as numbers, NaN where missing."""
        if name in self._kept:
            return self._kept[name]
        column = self.table.frame[name]
        values = as_floats(column, None if len(self.rows) == len(column) else self.rows)
        if name in self.target or len(self.rows) <= SURVEY_ROWS:
            self._kept[name] = values
        return values

    def distinct_and_filled(self, name: str) -> tuple[int, int]:
        """Return a column's number of distinct values, and of non-missing values."""
        filled = self.table.frame[name].take(self.rows).dropna()
        return filled.nunique(), len(filled)

    def kind(self, name: str) -> Kind:
        return self.table.columns[name].kind

    def of_kind(self, names: Sequence[str], *kinds: Kind) -> list[str]:
        return [name for name in names if self.kind(name) in kinds]

    def spell(self, name: str, value: float) -> str:
        """Return one of `values(name)` as the file spells it."""
        if self.kind(name) is Kind.NUMERIC:
            return f"{value:.15g}"
        row = self.rows[np.argmax(self.values(name) == value)]
        return str(self.table.frame[name].iloc[row])

    @cached_property
    def sample(self) -> CheckedRows:
        """A small sample for ruling out a pattern quickly. It includes the rarest classes."""
        if len(self.rows) <= SAMPLE_ROWS:
            return self
        chosen = [subsample(self.rows, SAMPLE_ROWS)]
        for name in self.target if self.task in (Task.BINARY, Task.MULTICLASS) else ():
            classes, counts = count_values(self.values(name))
            for rare in classes[np.argsort(counts)[:5]]:
                chosen.append(self.rows[self.values(name) == rare][:10])
        return self._on(np.unique(np.concatenate(chosen)))

    @cached_property
    def survey(self) -> CheckedRows:
        """A larger sample for estimating distributions and correlations."""
        limit = min(SURVEY_ROWS, max(2000, SURVEY_CELLS // len(self.table.columns)))
        return self if len(self.rows) <= limit else self._on(subsample(self.rows, limit))

    def confirms(self, test: Callable[..., bool], *names: str) -> bool:
        """Return whether `test` holds of the named columns' values, trying the sample first."""
        stages = dict.fromkeys([self.sample, self])
        return all(test(*map(stage.values, names)) for stage in stages)

    def beyond_chance(self, log_chance: float) -> bool:
        """Return whether a log p-value is significant, corrected for the number of columns."""
        return log_chance + log(len(self.table.columns)) < log(FALSE_ALARMS)

    def _on(self, rows: Ints) -> CheckedRows:
        return CheckedRows(self.table, rows, self.target, self.task)


def log_arrangements(counts: Ints) -> float:
    """Return the log of the multinomial coefficient of these group sizes.

    >>> round(float(np.exp(log_arrangements(np.array([2, 2])))))
    6
    """
    sizes, groups = count_values(counts)
    within = sum(n * lgamma(size + 1) for size, n in zip(sizes, groups, strict=True))
    return float(lgamma(counts.sum() + 1) - within)
