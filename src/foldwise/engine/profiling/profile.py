"""A table's profile: its statistics, alerts and relations to the target."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert, gravest_first
from foldwise.engine.data_checks import Screening, advise, screen
from foldwise.engine.problem.base import not_yet_applied
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.profiling.missing_patterns import MissingPatterns, find_missing_patterns
from foldwise.engine.profiling.relations import Strength, TargetSummary, rank_columns
from foldwise.engine.profiling.significance import corrected_p_values
from foldwise.engine.profiling.summary import ColumnSummary, TableSummary, summarise
from foldwise.engine.profiling.targets import Targets
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.spec import Spec
from foldwise.engine.stats.arrays import Ints, as_floats
from foldwise.engine.stats.correlations import METHODS, Method, Pairs, measure_pairs
from foldwise.engine.stats.distribution import Distribution, previews

LISTED_PAIRS = 20


@dataclass(frozen=True, eq=False)
class Profile:
    """A table's summary, with further statistics that are computed on demand and cached."""

    table: Table
    summary: TableSummary
    spec: Spec = field(default_factory=Spec)
    problem: Problem | None = None
    _pairs: dict[Method, Pairs] = field(default_factory=dict)

    @property
    def rows(self) -> Ints:
        """The rows used for relations between columns, which exclude the test set."""
        return self.problem.train if self.problem else np.arange(self.summary.rows)

    @cached_property
    def alerts(self) -> tuple[Alert, ...]:
        """The alerts, most severe first."""
        found = (self.problem or self._without_target).alerts
        return tuple(gravest_first(found))

    @property
    def left_out(self) -> dict[str, str]:
        """The columns that a model would not use, with the reasons."""
        return (self.problem or self._without_target).left_out

    @cached_property
    def missing_patterns(self) -> MissingPatterns:
        return find_missing_patterns(self.table, self.summary)

    @cached_property
    def targets(self) -> Targets | None:
        return Targets.of(self.problem)

    @property
    def outcomes(self) -> tuple[TargetSummary, ...]:
        """Each target's values on the training rows."""
        return self.targets.outcomes if self.targets else ()

    @cached_property
    def p_values(self) -> list[float | None]:
        """One for each strength, or none at all if the rows are not independent."""
        split = getattr(self.problem, "split", None)
        if split and (split.group or split.time or split.copies):
            return []
        return corrected_p_values(self.table, self.strengths, self.rows, self.outcomes)

    @cached_property
    def strengths(self) -> list[Strength]:
        """Each other column's association with the target, strongest first."""
        targets = {outcome.name for outcome in self.outcomes}
        others = [name for name in self.table.columns if name not in targets]
        return rank_columns(self.table, others, self.rows, self.outcomes) if targets else []

    def pairs(self, method: Method) -> Pairs:
        """Return the correlation matrix on `rows`."""
        if method == "pearson" and not self.problem:
            return self.summary.correlations
        if method not in self._pairs:
            self._pairs[method] = measure_pairs(self.table, method, np.sort(self.rows))
        return self._pairs[method]

    def previews(self, name: str) -> dict[str, Distribution]:
        """Return a numeric column's distribution under each transform that it allows."""
        return previews(as_floats(self.table.frame[name]))

    def to_dict(self) -> dict[str, Any]:
        """Return what `describe --json` prints."""
        correlations = self.summary.correlations
        cells = np.where(np.isnan(correlations.values), None, correlations.values).tolist()  # type: ignore[call-overload]
        return {
            "rows": self.summary.rows,
            "duplicates": self.summary.duplicates,
            "columns": [_column_document(column) for column in self.summary.columns.values()],
            "correlations": {
                name: dict(zip(correlations.names, row, strict=True))
                for name, row in zip(correlations.names, cells, strict=True)
            },
            "pairs": {method: _pairs_document(self.pairs(method)) for method in METHODS},
            "missing_together": _plain(self.missing_patterns.patterns),
            "strengths": _plain(self.strengths),
            "alerts": _plain(self.alerts),
            "notes": [note.message for note in self.table.notes],
        }

    @cached_property
    def _without_target(self) -> Screening:
        table, spec = self.table, with_own_names(self.table, self.spec)
        # Any table can be described, however few rows it has to train on.
        narrowed = spec.where or spec.drop_duplicates or spec.complete
        rows = usable_rows(table, spec)[0] if narrowed else self.rows
        unused = {*spec.drop, spec.group, spec.weight}
        names = [name for name in spec.features or table.columns if name not in unused]
        free, named = ([], names) if spec.features else (names, [])
        found = screen(table, rows, (), None, free, named)
        advice = advise(table, rows, (), None, names, raised=found.alerts)
        return Screening(found.left_out, (*found.alerts, *not_yet_applied(advice, spec)))


def profile(table: Table, spec: Spec | None = None) -> Profile:
    """Return a table's profile. If the spec has a target, its test rows stay sealed.

    >>> from foldwise.datasets.read import read_table
    >>> profile(read_table("iris")).to_dict()["rows"]
    150
    """
    spec = spec or Spec()
    return Profile(
        table, summarise(table), spec, build_problem(table, spec) if spec.target else None
    )


def _plain(value: object) -> Any:
    return msgspec.json.decode(msgspec.json.encode(value))


def _pairs_document(pairs: Pairs) -> dict[str, Any]:
    return {"rows": pairs.rows, "strongest": _plain(pairs.strongest(LISTED_PAIRS))}


def _column_document(column: ColumnSummary) -> dict[str, Any]:
    def statistic(name: str) -> float | str | None:
        value: float | None = getattr(column.shape, name, None)
        if value is None or not math.isfinite(value):
            return None
        if column.kind is Kind.DATE and name not in ("skew", "outliers"):
            return None if name == "std" else column.spell_date(value)
        return value

    names = ("mean", "std", "min", "q1", "median", "q3", "max", "skew", "outliers")
    return {
        "name": column.name,
        "kind": column.kind.value,
        "missing": column.missing,
        "distinct": column.distinct,
        **{name: statistic(name) for name in names},
        "top": [list(entry) for entry in column.top],
    }
