"""Storing a supervised problem, and restoring it without guessing again."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np

from foldwise.analyses.looks import write_sealed
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.setup.build_problem import restore
from foldwise.engine.spec import Spec, Task
from foldwise.errors import StoreError
from foldwise.runs.store.decisions import DECISIONS, decisions_of, read_decisions, write_decisions
from foldwise.runs.store.header import Header
from foldwise.runs.store.run import StoredRun


def begin(folder: Path, header: Header, problem: Problem) -> Header:
    """Store a new run's decisions and test rows, and return its whole header."""
    store_problem(folder, problem)
    write_sealed(folder, problem)
    parameters = MODELS[problem.model].defaults(problem.task) if problem.model in MODELS else {}
    return replace(header, task=problem.task, split=problem.split_key, parameters=parameters)


def store_problem(folder: Path, problem: Problem) -> None:
    problem.fold_paths()  # draws the inner folds of a nested search
    values = decisions_of(problem)
    del values["weight"]  # the weights and a numeric target are already in the table
    if problem.task is Task.REGRESSION:
        values["target"] = replace(problem.target, y=np.empty(0))
    write_decisions(folder, values)


def restore_problem(run: StoredRun) -> Problem:
    if run.header.is_migrated and not (run.folder / DECISIONS).exists():
        from foldwise.analyses.supervised.recovery import recover

        problem = recover(run)
        with suppress(StoreError):  # a read-only store recovers it each time
            store_problem(run.folder, problem)
        return problem
    spec, table, test_table = _with_own_parameters(run), run.table(), run.test_table()
    return restore(table, spec, test_table, Decisions(**read_decisions(run.folder, Decisions)))


def _with_own_parameters(run: StoredRun) -> Spec:
    """Return the spec, with the run's value for each parameter whose default has changed."""
    spec, header = run.spec, run.header
    if header.model not in MODELS or ((spec.search or spec.nested) and not spec.grid):
        return spec  # a default search would no longer vary a parameter that is given
    assert header.task is not None
    today = MODELS[header.model].defaults(header.task)
    kept = {name: own for name, own in header.parameters.items() if today.get(name, own) != own}
    return replace(spec, params=kept | spec.params)
