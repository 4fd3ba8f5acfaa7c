"""Appending rows to a run's table, for `retrain --append`."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace

from foldwise.analyses.supervised.monitoring.new_rows import check_columns
from foldwise.analyses.supervised.seen_rows import SeenRows
from foldwise.datasets.read import Source
from foldwise.datasets.table import Table
from foldwise.engine.spec import Spec, Task
from foldwise.recipe.read import read_parts
from foldwise.recipe.replay import replay
from foldwise.recipe.shaped import ShapedTable, lookups_of, source_of
from foldwise.recipe.stack import stack
from foldwise.registry import SUPERVISED
from foldwise.runs.store.run import StoredRun

_STRAY_SHARE = 0.05
"""So many test rows may equal new ones by chance."""


def with_appended(run: StoredRun, sources: Sequence[Source]) -> tuple[Table, Spec, Table | None]:
    """Return the run's stored table with the sources' rows below it, its spec and any test table.

    The run's own file is not read again, since it may have changed or gone. A test file whose rows
    are among the new ones can test nothing, so the new run seals rows of its own.
    """
    table, spec, problem = run.table(), run.spec, run.problem()
    parts, names = [source_of(table)], list(spec.recipe.append)
    for source in sources:
        for _, part in read_parts(source, spec.reading, spec.recipe, like=table):
            needed = (*problem.features, *problem.spec.target)
            check_columns(table, replay(table, part), needed, problem.spec.target)
            parts.append(part)
        is_path = isinstance(source, str | os.PathLike)
        names.append(str(source) if is_path else f"table{len(names) + 2}")
    longer = replay(table, stack(parts))
    if isinstance(longer, ShapedTable):
        longer = replace(longer, lookups=lookups_of(table))
    spec = replace(spec, recipe=replace(spec.recipe, append=tuple(names)), name=None)
    if run.header.analysis != SUPERVISED:
        return longer, spec, None
    test_table = run.test_table()
    if test_table is not None:
        seen = SeenRows(problem, problem.train, problem.test)
        seen.add(longer.frame[list(problem.features)].iloc[len(table.frame) :])
        if seen.counts()[1] > _STRAY_SHARE * len(problem.test):
            spec, test_table = replace(spec, test_file=None), None
    # More rows could change these guesses, and with them what the scores mean.
    if problem.task in (Task.REGRESSION, Task.MULTICLASS):
        return longer, replace(spec, task=problem.task), test_table
    return longer, replace(spec, positive=run.result().positive), test_table
