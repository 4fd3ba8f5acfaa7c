"""Builds a problem from a table and a spec, or restores a stored one."""

from collections.abc import Mapping
from dataclasses import replace

from foldwise.datasets.kinds.levels import respelled
from foldwise.datasets.table import Table
from foldwise.engine.models.catalogue import default_model
from foldwise.engine.problem.base import BaseProblem, UnsupervisedProblem
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.features import choose_features, with_own_names
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import (
    check_test_columns,
    check_test_rows,
    filtered_rows,
    usable_rows,
    weight_unit,
    weights,
    with_test_rows,
)
from foldwise.engine.problem.spellings import with_one_spelling
from foldwise.engine.problem.splits.splitter import (
    Splitter,
    TrainTestSplit,
    requested_split,
)
from foldwise.engine.problem.target import binned, encode_target
from foldwise.engine.problem.task import choose_task
from foldwise.engine.result import Split
from foldwise.engine.setup.choices import check_choices, choose_metric
from foldwise.engine.setup.fair_split.guess import Structure, find_structure, split_fairly
from foldwise.engine.spec import Spec, Task
from foldwise.engine.stats.copies import Copies, find_copies
from foldwise.errors import InputError
from foldwise.recipe.filter import passing


def build_problem(table: Table, spec: Spec, test_table: Table | None = None) -> Problem:
    """Return the supervised problem for a table and a spec, or raise an InputError.

    >>> from foldwise.datasets.read import read_table
    >>> build_problem(read_table("iris"), Spec(target=("Species",))).rows.train
    120
    """
    if not spec.target:
        raise InputError("Choose the column to predict, with --target.", "target")
    spec = with_own_names(table, spec)
    if spec.preparation.impute.default == "drop":
        spec = _dropping_missing(spec, build_problem(table, spec.dropping_missing(()), test_table))
    own, own_rows = table, len(table.frame)
    if test_table is not None:
        table = with_test_rows(table, test_table, spec)
    table, respelling = with_one_spelling(table, spec)
    uncut = table
    copies = find_copies(table if test_table is None else own, spec.target)
    if test_table is not None:  # its row numbers may restart, so find keys without it
        copies = Copies.ignoring(table, copies.keys)
    rows, rows_left_out = usable_rows(table, spec, copies)
    if spec.bin_target:
        table = binned(table, spec)
    task, task_reason = choose_task(table, spec, rows)
    target = encode_target(table, spec, task, rows)

    fittable = passing(uncut, spec.fit_where, "fit_where") if spec.fit_where else None
    unlabelled = None
    if spec.self_train:
        missing = uncut.frame[spec.target[0]].isna().to_numpy()
        unlabelled = (missing & filtered_rows(uncut, spec))[:own_rows].nonzero()[0]

    def build_with(split: Split) -> Problem:
        splitter = Splitter(table, spec, target, split, fittable)
        if test_table is None:
            division = splitter.divide(rows)
        else:
            train = splitter.in_order(rows[rows < own_rows])
            division = TrainTestSplit(train=train, test=rows[rows >= own_rows])
            check_test_rows(test_table, division.test, rows_left_out)
        validation = splitter.validate(division.train)

        # A column that leaks the numeric target also leaks its bins.
        screened_as = Task.REGRESSION if spec.bin_target else task
        features, screening = choose_features(uncut, spec, screened_as, division.train, split)
        if test_table is not None:
            check_test_columns(uncut, test_table, features)
        decisions = Decisions(
            own_rows=own_rows,
            spellings={name: uncut.columns[name].levels for name in spec.target},
            model=spec.model or default_model(task),
            metric=choose_metric(spec, task, target, validation),
            task=task,
            task_reason=task_reason,
            target=target,
            features=features,
            left_out=screening.left_out,
            rows_left_out=rows_left_out | division.left_out,
            fittable=fittable,
            unlabelled=unlabelled,
            estimator=spec.estimator,
            weight_unit=weight_unit(table, spec.weight, division.train),
            split=split,
            division=division,
            validation=validation,
            remarks=(*respelling, *screening.alerts, *validation.alerts),
        )
        problem = assemble(table, spec, decisions)
        return replace(problem, remarks=(*problem.remarks, *check_choices(problem)))

    structure = Structure()
    if not (spec.shuffle or (spec.group and spec.time)):
        structure = find_structure(table, spec, task, target.y, rows[rows < own_rows], copies)
    plain = replace(requested_split(spec), keys=copies.keys)
    return split_fairly(structure, plain, spec, build_with)


def _dropping_missing(spec: Spec, whole: BaseProblem) -> Spec:
    """Only the features count, so that a column which is left out costs no rows."""
    return spec.dropping_missing(name for name in whole.features if whole.X[name].hasnans)


def restore(table: Table, spec: Spec, test_table: Table | None, decisions: Decisions) -> Problem:
    """Rebuild a problem from stored decisions, without guessing or splitting again."""
    if test_table is not None:
        table = with_test_rows(table, test_table, spec)
    for name, merged in decisions.spellings.items():
        table = respelled(table, name, merged)
    if spec.bin_target:
        table = binned(table, spec)
    if decisions.task is Task.REGRESSION:
        y = table.frame[spec.target[0]].to_numpy(dtype=float)
        decisions = replace(decisions, target=replace(decisions.target, y=y))
    return assemble(table, spec, decisions)


def assemble(table: Table, spec: Spec, decisions: Decisions) -> Problem:
    """Return the problem, given a table that already has its test rows and final target."""
    weight = weights(table, spec.weight) / decisions.weight_unit if spec.weight else None
    return Problem(table=table, spec=spec, weight=weight, **vars(decisions))


def build_unsupervised_problem(
    table: Table, spec: Spec, reserved: Mapping[str, str] | None = None
) -> UnsupervisedProblem:
    """Return the rows and features of an analysis that has no target.

    `reserved` gives the columns that have another role, each with the reason to show for it.

    >>> from foldwise.datasets.read import read_table
    >>> build_unsupervised_problem(read_table("iris"), Spec(), {"species": "the label"}).left_out
    {'species': 'the label'}
    """
    spec = with_own_names(table, spec)
    if spec.preparation.impute.default == "drop":
        whole = build_unsupervised_problem(table, spec.dropping_missing(()), reserved)
        spec = _dropping_missing(spec, whole)
    reserved = {**dict.fromkeys(spec.target, "the target"), **(reserved or {})}
    spec = replace(spec, target=())
    rows, rows_left_out = usable_rows(table, spec)
    features, screening = choose_features(table, spec, None, rows, requested_split(spec), reserved)
    return UnsupervisedProblem(
        table=table,
        spec=spec,
        used=rows,
        features=features,
        left_out=screening.left_out,
        rows_left_out=rows_left_out,
        remarks=screening.alerts,
    )
