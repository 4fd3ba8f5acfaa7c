"""The target's values on the training rows, to set any column against."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.problem.problem import Problem
from foldwise.engine.profiling.groups import Grouping
from foldwise.engine.profiling.relations import Groups, Strength, TargetSummary, rank_columns
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints

_MOST_RATES = 8


@dataclass(frozen=True)
class GroupMeans:
    """In each group, a column's mean or the rate of one of its classes."""

    column: str
    label: str | None
    """The class, or None for a mean."""
    values: Floats


@dataclass(frozen=True, eq=False)
class Targets:
    """The training rows of a table, and each target's values on them."""

    rows: Ints
    outcomes: tuple[TargetSummary, ...]
    positive: int | None = None
    """The class whose rate matters, where there are two."""

    @classmethod
    def of(cls, problem: object) -> Targets | None:
        """Return a problem's targets, or None if it has none."""
        if not isinstance(problem, Problem):
            return None
        names, y = problem.spec.target, problem.y[problem.train]
        if problem.task is Task.REGRESSION:
            return cls(problem.train, (TargetSummary(names[0], y),))
        if problem.task is Task.MULTILABEL:
            outcomes = tuple(
                TargetSummary(name, Groups((f"not {yes}", yes), y[:, at]))
                for at, (name, yes) in enumerate(zip(names, problem.target.present, strict=True))
            )
            return cls(problem.train, outcomes, 1)
        classes = Groups(problem.classes or (), y)
        return cls(problem.train, (TargetSummary(names[0], classes),), problem.positive)

    @property
    def names(self) -> list[str]:
        return [outcome.name for outcome in self.outcomes]

    def within(self, rows: Ints) -> Targets:
        """Return the targets of a table that holds only `rows`, which are in order."""
        kept = np.isin(self.rows, rows)
        outcomes = tuple(
            TargetSummary(
                each.name,
                Groups(y.labels, y.codes[kept]) if isinstance(y, Groups) else y[kept],
            )
            for each in self.outcomes
            for y in [each.values]
        )
        return Targets(np.searchsorted(rows, self.rows[kept]), outcomes, self.positive)

    def strength(self, table: Table, name: str) -> Strength:
        """Return a column's association with its most related target."""
        return rank_columns(table, [name], self.rows, self.outcomes)[0]

    def by_group(self, grouping: Grouping) -> list[GroupMeans]:
        """Return the other targets' means or rates in each group, on the training rows."""
        found = []
        for outcome in self.outcomes[:_MOST_RATES]:
            if outcome.name == grouping.column:
                continue
            if not isinstance(y := outcome.values, Groups):
                found.append(GroupMeans(outcome.name, None, grouping.means(self.rows, y)))
                continue
            every = range(min(len(y.labels), _MOST_RATES))
            for at in every if self.positive is None else [self.positive]:
                rates = grouping.means(self.rows, (y.codes == at).astype(float))
                found.append(GroupMeans(outcome.name, y.labels[at], rates))
        return found
