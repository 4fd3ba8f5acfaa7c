"""Comparing new rows with a run's training rows, or with another table."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import pandas as pd

from foldwise.analyses.supervised.monitoring.new_rows import notes_on
from foldwise.analyses.supervised.stored import is_retrained
from foldwise.datasets.read import Source
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Table
from foldwise.engine.data_checks import screen
from foldwise.engine.data_checks.identifiers import IDENTIFIER
from foldwise.engine.drift.classifier import tell_apart
from foldwise.engine.drift.columns import (
    FEWEST_ROWS,
    ColumnDrift,
    RowSample,
    comparable,
    compare_columns,
    sample_of,
)
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Spec
from foldwise.errors import FoldwiseError, InputError
from foldwise.quiet import ignoring_warnings
from foldwise.recipe.read import read_shaped
from foldwise.recipe.replay import Replay
from foldwise.registry import SUPERVISED
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun


@dataclass(frozen=True, kw_only=True)
class Drift:
    """How one set of rows differs from an earlier one."""

    names: tuple[str, str]
    rows: tuple[int, int]
    auc: float | None
    told_apart: bool
    columns: tuple[ColumnDrift, ...]
    """The largest distance first."""
    left_out: dict[str, str]
    importance: dict[str, float] = field(default_factory=dict)
    """Each feature's share of the model's permutation importance, if there is a model."""
    notes: tuple[str, ...] = ()

    @property
    def drifted(self) -> bool:
        return self.told_apart or any(column.drifted for column in self.columns)

    def impact(self, column: ColumnDrift) -> float | None:
        """Return a column's distance, weighed by its importance."""
        return column.distance * self.importance[column.name] if self.importance else None

    def to_dict(self) -> dict[str, Any]:
        columns = [
            {
                **{key: getattr(column, key) for key in ("name", "drifted", "distance", "change")},
                "importance": self.importance.get(column.name),
                "impact": self.impact(column),
            }
            for column in self.columns
        ]
        return {
            "drifted": self.drifted,
            "auc": self.auc,
            "rows": dict(zip(("before", "after"), self.rows, strict=True)),
            "columns": columns,
            "left_out": self.left_out,
        }


def drift_from_run(run: StoredRun, source: Source, spec: Spec) -> Drift:
    """Return how the run's features differ in a source, which `spec` says how to read."""
    run.result()  # raises if the run has no result
    problem, sample = run.problem(), RowSample()
    names = _chosen(problem.table, spec, problem.features)
    name, notes = "", []
    for chunk in Replay(problem.table, names).read(source, spec.reading, problem.spec.target):
        sample.add(chunk.frame)
        name, notes = chunk.source, [note.message for note in chunk.notes if not note.routine]
    rows = problem.all_rows if is_retrained(run) else problem.train
    sides = (f"run {run.name or run.id}", name)
    found = _compare(problem.table, rows, sample, sides, problem.time)
    shares = _importance(run, found) if run.header.analysis == SUPERVISED else {}
    return replace(found, importance=shares, notes=tuple(notes))


def drift_between(before: Source, after: Source, spec: Spec) -> Drift:
    """Return how two tables differ in the columns that they share, except identifiers."""
    return drift_from_table(read_shaped(before, spec.reading, spec.recipe), after, spec)


def drift_from_table(old: Table, after: Source, spec: Spec) -> Drift:
    """Return the same for a table that has been read."""
    new = read_shaped(after, _same_cells(spec.reading), spec.recipe, like=old)
    rows, names = np.arange(len(old.frame)), _chosen(old, spec, tuple(old.columns))
    left_out = {name: "only before" for name in names if name not in new.columns}
    if not spec.features:
        left_out |= {name: "only after" for name in new.columns if name not in old.columns}
        for alert in screen(old, rows, (), None, names).alerts:
            if alert.code == IDENTIFIER.code:
                left_out |= dict.fromkeys(alert.columns, "identifier")
    sample = RowSample()
    sample.add(new.frame[[name for name in names if name not in left_out]])
    found = _compare(old, rows, sample, (old.name, new.name), None)
    notes = (note for table in (old, new) for note in notes_on(table, list(sample.frame.columns)))
    return replace(found, left_out=left_out | found.left_out, notes=tuple(dict.fromkeys(notes)))


def _same_cells(reading: ReadOptions) -> ReadOptions:
    """Return the reading options without those that name columns, for the later table."""
    return replace(reading, kind={}, merge_levels=())


def _chosen(table: Table, spec: Spec, usual: tuple[str, ...]) -> list[str]:
    dropped = {table.find(name, "drop") for name in spec.drop}
    names = dict.fromkeys(table.find(name, "features") for name in spec.features) or usual
    return [name for name in names if name not in dropped]


def _compare(
    table: Table, rows: Array, sample: RowSample, names: tuple[str, str], time: str | None
) -> Drift:
    after: pd.DataFrame = sample.frame
    for name, count in zip(names, (len(rows), sample.rows), strict=True):
        if count < FEWEST_ROWS:
            raise InputError(f"Drift needs {FEWEST_ROWS} rows a side, and {name} has {count}.")
    before = sample_of(table, rows, after.columns)
    if not (compared := comparable(before, after, time)):
        raise InputError(
            f"{names[0]} and {names[1]} share no column to compare, identifiers and later dates "
            "apart. Check that their headers match."
        )
    with ignoring_warnings():
        auc, told_apart = tell_apart(table, before[compared], after)
    return Drift(
        names=names,
        rows=(len(rows), sample.rows),
        auc=auc,
        told_apart=told_apart,
        columns=tuple(compare_columns(table, before[compared], after)),
        left_out={name: "time moves on" for name in after.columns if name not in compared},
    )


def _importance(run: StoredRun, drift: Drift) -> dict[str, float]:
    with suppress(FoldwiseError):  # the distances stand without it
        found = requests.explain(run, "importance").features
        values = {one.feature: max(one.value or 0.0, 0.0) for one in found}
        if total := sum(values.values()):
            return {one.name: values.get(one.name, 0.0) / total for one in drift.columns}
    return {}
