"""The decisions of a format 1 run, recovered from its table, options and result."""

import math
from contextlib import suppress
from dataclasses import replace
from typing import cast

import numpy as np

from foldwise.analyses.supervised.stored import format_1_split, predictions_of
from foldwise.datasets.table import Table
from foldwise.engine.predictions import Array
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.features import choose_features
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows, with_test_rows
from foldwise.engine.problem.spellings import with_one_spelling
from foldwise.engine.problem.splits.splitter import Splitter, TrainTestSplit
from foldwise.engine.problem.target import Target, binned, encode_target
from foldwise.engine.result import Result
from foldwise.engine.setup.build_problem import assemble
from foldwise.engine.setup.choices import check_choices
from foldwise.engine.spec import Spec, Task
from foldwise.errors import FoldwiseError, InputError, StoreError
from foldwise.runs.store.comparisons import comparisons
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Status


def recover(run: StoredRun) -> Problem:
    """Rebuild the run's problem, and check that its test rows, classes and folds match."""
    try:
        problem = _format_1_problem(run)
    except InputError as error:
        raise _unrecoverable(run, str(error)) from error
    if problem.split_key != run.header.split:
        raise _unrecoverable(run, "Its test rows come out differently.")
    if run.has_result:
        if problem.classes != run.result().classes:
            raise _unrecoverable(run, "Its classes come out differently.")
        if not _has_its_folds(run, problem):
            raise _unrecoverable(run, "Its folds come out differently.")
    return problem


def _unrecoverable(run: StoredRun, why: str) -> StoreError:
    return StoreError(
        f"Run {run.id} is from an earlier foldwise, and its split cannot be recovered. {why} "
        "Its scores still show. To do more with it, train it again."
    )


def _format_1_problem(run: StoredRun) -> Problem:
    header, spec, table, test_table = run.header, run.spec, run.table(), run.test_table()
    result, own_rows, split = _result_on_same_rows(run), len(table.frame), format_1_split(header)
    assert header.task is not None
    if test_table is not None:
        table = with_test_rows(table, test_table, spec)
    uncut, respelling = with_one_spelling(table, spec)
    rows, rows_left_out = _usable_rows(uncut, spec)
    table = binned(uncut, spec) if spec.bin_target else uncut
    target = _with_positive(encode_target(table, spec, header.task, rows), result)

    splitter = Splitter(table, spec, target, split, most_dealt=math.inf)
    if test_table is None:
        division = splitter.divide(rows)
    else:
        train = splitter.in_order(rows[rows < own_rows])
        division = TrainTestSplit(train=train, test=rows[rows >= own_rows])
    validation = splitter.validate(division.train)

    if result:
        features, left_out = result.features, result.left_out
        why = [one for one in result.alerts if one.columns and set(one.columns) <= set(left_out)]
    else:  # no fit of it is kept, so the columns can be chosen anew
        screened_as = Task.REGRESSION if spec.bin_target else header.task
        features, screening = choose_features(uncut, spec, screened_as, division.train, split)
        left_out, why = screening.left_out, list(screening.alerts)
    decisions = Decisions(
        own_rows=own_rows,
        spellings={name: uncut.columns[name].levels for name in spec.target},
        model=header.model,
        metric=header.metric,
        task=header.task,
        task_reason=result.task_reason if result else "it was chosen when the run began",
        target=target,
        features=features,
        left_out=left_out,
        rows_left_out=rows_left_out,
        split=split,
        division=division,
        validation=validation,
        remarks=(*respelling, *why, *validation.alerts),
    )
    problem = assemble(table, spec, decisions)
    if run.state().status is Status.DONE:
        return problem
    return replace(problem, remarks=(*problem.remarks, *check_choices(problem)))


def _result_on_same_rows(run: StoredRun) -> Result | None:
    """Return the run's result, or else that of another run in its comparison."""
    if run.has_result:
        return cast(Result, run.result())
    for comparison in comparisons(run.root):
        if run.id in comparison.plan.runs.values():
            for other in comparison.runs().values():
                with suppress(FoldwiseError):
                    return cast(Result, other.result())
    return None


def _usable_rows(table: Table, spec: Spec) -> tuple[Array, dict[str, int]]:
    """Return the rows that format 1 used, where a duplicate had to match in every column."""
    rows, left_out = usable_rows(table, replace(spec, drop_duplicates=False))
    if spec.drop_duplicates and (again := table.frame.duplicated().to_numpy()[rows]).any():
        return rows[~again], left_out | {"duplicate": int(again.sum())}
    return rows, left_out


def _with_positive(target: Target, result: Result | None) -> Target:
    if result and target.classes and result.positive in target.classes:
        return replace(target, positive=target.classes.index(result.positive))
    return target


def _has_its_folds(run: StoredRun, problem: Problem) -> bool:
    stored, size = predictions_of(run), len(problem.table.frame)
    drawn = np.concatenate([i * size + fold.valid for i, fold in enumerate(problem.folds)])
    return bool(np.isin(stored.fold.astype(np.int64) * size + stored.row, drawn).all())
