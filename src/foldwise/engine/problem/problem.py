"""A table and a spec, settled into rows, columns and folds. Nothing here fits a model."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.datasets.kinds.levels import respelled
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks import advise
from foldwise.engine.data_checks.duplicates import DUPLICATES
from foldwise.engine.models.catalogue import default_model
from foldwise.engine.options import add
from foldwise.engine.predictions import Array
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.features import choose_features, with_own_names
from foldwise.engine.problem.rows import (
    check_test_columns,
    check_test_rows,
    usable_rows,
    weight_unit,
    weights,
    with_test_rows,
)
from foldwise.engine.problem.spellings import with_one_spelling
from foldwise.engine.problem.splits.splitter import (
    Fold,
    Splitter,
    TrainTestSplit,
    Validation,
    fitted_codes,
    requested_split,
)
from foldwise.engine.problem.target import binned, encode_target
from foldwise.engine.problem.task import choose_task
from foldwise.engine.problem.where import passing
from foldwise.engine.result import Rows, Split
from foldwise.engine.setup.choices import check_choices, choose_metric
from foldwise.engine.setup.fair_split.guess import Structure, find_structure, split_fairly
from foldwise.engine.spec import Spec, Task
from foldwise.engine.stats.copies import Copies, find_copies
from foldwise.errors import InputError

SAMPLED_PER_CLASS = 20
"""The rows of each class that a sample of the training rows always keeps."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem(Decisions):
    """The decisions, with their table and spec. Arrays of rows hold positions in `table`."""

    table: Table
    """With the target cut into classes and a test file's rows below, if the spec asks for it."""
    spec: Spec
    """With columns named as the table spells them."""
    weight: Array | None

    @cached_property
    def splitter(self) -> Splitter:
        return Splitter(self.table, self.spec, self.target, self.split, self.fittable)

    @property
    def y(self) -> Array:
        return self.target.y

    @property
    def classes(self) -> tuple[str, ...] | None:
        return self.target.classes

    @property
    def positive(self) -> int | None:
        """The positive class's position in `classes`."""
        return self.target.positive

    @property
    def train(self) -> Array:
        return self.division.train

    @property
    def test(self) -> Array:
        return self.division.test

    @property
    def fitted(self) -> Array:
        """The training rows that the final model is fitted on."""
        return self.to_fit(self.train)

    @cached_property
    def all_rows(self) -> Array:
        """Every usable row, in the order of the table."""
        return np.sort(np.concatenate([self.train, self.test, self.division.between]))

    @property
    def folds(self) -> tuple[Fold, ...]:
        return self.validation.folds

    @property
    def rows(self) -> Rows:
        return Rows(
            train=len(self.train),
            test=len(self.test),
            left_out=sum(self.rows_left_out.values()),
            reasons=self.rows_left_out,
        )

    @cached_property
    def X(self) -> pd.DataFrame:
        """The features of all the table's rows."""
        return self.table.frame[list(self.features)]

    @cached_property
    def level_counts(self) -> dict[str, int]:
        """How many levels each categorical feature has."""
        dtypes = self.X.dtypes.items()
        return {str(n): len(d.categories) for n, d in dtypes if isinstance(d, pd.CategoricalDtype)}

    @cached_property
    def alerts(self) -> tuple[Alert, ...]:
        """The remarks, then the advice that the spec has not yet followed."""
        spec = self.spec
        advice = advise(
            self.table, self.train, spec.target, self.task, self.features, self.test, self.remarks
        )
        if self.split.copies:  # The split has dealt with them, and a remark says so.
            advice = tuple(alert for alert in advice if alert.code != DUPLICATES.code)
        return (*self.remarks, *unheeded(advice, spec))

    @cached_property
    def training_copies(self) -> tuple[Array, Array]:
        return self.copies_among(self.train)

    def copies_among(self, rows: Array) -> tuple[Array, Array]:
        """Return those of the rows that have a copy among them, and a number that copies share."""
        return Copies.ignoring(self.table, self.split.keys).among(rows)

    @cached_property
    def split_key(self) -> str:
        """The same wherever the same rows are sealed with the same answers.

        The features play no part, so that cleaning them or reading them anew changes nothing.
        """
        rows, names = np.sort(self.test), sorted(self.spec.target)
        digest = hashlib.sha256(repr(names).encode())
        digest.update((rows - (self.own_rows if self.spec.test_file else 0)).astype("<i8"))
        for name in names:
            answers = self.table.frame[name].iloc[rows].astype(object)
            numbers = pd.to_numeric(answers, errors="coerce").to_numpy("<f8")
            spelled = np.isnan(numbers).any()
            digest.update(repr(answers.tolist()).encode() if spelled else numbers.tobytes())
        return digest.hexdigest()[:24]

    @cached_property
    def rarest(self) -> int:
        """The fewest rows that a class has in any fit that has it at all. 0 for regression."""
        if self.task is Task.REGRESSION:
            return 0
        size = len(self.target.labels) or 2
        counts = np.hstack([self.tallies(y, size) for y in np.atleast_2d(self.y.T)])
        return int(counts[counts > 0].min())

    @cached_property
    def fewest_rows(self) -> int:
        """The rows in the smallest fit."""
        return int(self.tallies(np.zeros(len(self.y), dtype=np.int8), 1).min())

    def tallies(self, codes: Array, size: int) -> Array:
        """Return how many rows have each of `size` codes, in every fit that a study makes."""
        inner = map(self.inner, range(len(self.folds))) if self.spec.nested else ()
        codes = fitted_codes(codes, size, self.fittable)
        folds = [each.tallies(codes, size + 1) for each in (self.validation, *inner)]
        return np.vstack([np.bincount(codes[self.train], minlength=size + 1), *folds])[:, :size]

    def labelled(self, rows: Array) -> Array:
        """Return the target of `rows` as a model is given it: original labels, or amounts."""
        y: Array = self.y[rows]
        return self.target.labels[y] if len(self.target.labels) else y

    def inner(self, fold: int) -> Validation:
        """Return the folds inside one fold's training rows, for a nested search."""
        if fold not in self.inner_folds:
            self.inner_folds[fold] = self.splitter.validate(self.folds[fold].train)
        return self.inner_folds[fold]

    def fold(self, path: tuple[int, ...]) -> Fold:
        """Return the fold at a unit's path."""
        return self.folds[path[0]] if len(path) == 1 else self.inner(path[0]).folds[path[1]]

    def to_fit(self, rows: Array) -> Array:
        """Return those of the rows that pass --fit-where."""
        return rows if self.fittable is None else rows[self.fittable[rows]]

    def sample(self, rows: Array, size: int | None) -> Array:
        """Return the rows to fit on, or a seeded sample of about `size` with some of each class."""
        rows = self.to_fit(rows)
        if size is None or size >= len(rows):
            return rows
        shuffled = np.random.default_rng(self.spec.seed).permutation(rows)
        chosen = np.arange(len(rows)) < size
        y = self.y[shuffled]
        for position in range(len(self.target.labels)):
            chosen[np.flatnonzero(y == position)[:SAMPLED_PER_CLASS]] = True
        sample: Array = shuffled[chosen]
        return sample

    def fitted_rows(self, path: tuple[int, ...]) -> Array:
        """Return the rows that are fitted on at a unit's path."""
        return self.to_fit(self.fold(path).train) if path else self.fitted

    def fold_paths(self) -> list[tuple[int, ...]]:
        """Return the path of every fit that a study makes, the final one included."""
        outer = range(len(self.folds))
        nested = outer if self.spec.nested else ()
        inner = [(i, j) for i in nested for j in range(len(self.inner(i).folds))]
        return [(), *((i,) for i in outer), *inner]


def unheeded(advice: Iterable[Alert], spec: Spec) -> list[Alert]:
    """Return the advice, without that whose fix the spec already holds."""
    return [alert for alert in advice if not alert.fix or add(spec, alert.fix.options) != spec]


def build_problem(table: Table, spec: Spec, test_table: Table | None = None) -> Problem:
    """Return the problem that a spec sets on a table, or raise an InputError that says why not.

    >>> from foldwise.datasets.read import read_table
    >>> build_problem(read_table("iris"), Spec(target=("Species",))).rows.train
    120
    """
    if not spec.target:
        raise InputError("Choose the column to predict, with --target.", "target")
    spec = with_own_names(table, spec)
    own, own_rows = table, len(table.frame)
    if test_table is not None:
        table = with_test_rows(table, test_table, spec)
    table, respelling = with_one_spelling(table, spec)
    uncut = table
    copies = find_copies(table if test_table is None else own, spec.target)
    if test_table is not None:  # Its row numbers may start again, so the keys are the table's own.
        copies = Copies.ignoring(table, copies.keys)
    rows, rows_left_out = usable_rows(table, spec, copies)
    if spec.bin_target:
        table = binned(table, spec)
    task, task_reason = choose_task(table, spec, rows)
    target = encode_target(table, spec, task, rows)

    fittable = passing(uncut, spec.fit_where, "fit_where") if spec.fit_where else None

    def pose_with(split: Split) -> Problem:
        splitter = Splitter(table, spec, target, split, fittable)
        if test_table is None:
            division = splitter.divide(rows)
        else:
            train = splitter.in_order(rows[rows < own_rows])
            division = TrainTestSplit(train=train, test=rows[rows >= own_rows])
            check_test_rows(test_table, division.test, rows_left_out)
        validation = splitter.validate(division.train)

        # A column that gives away the amounts gives away the classes cut from them.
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
    return split_fairly(structure, plain, spec, pose_with)


def restore(table: Table, spec: Spec, test_table: Table | None, decisions: Decisions) -> Problem:
    """Return the problem that was posed on a table before. Nothing is guessed or drawn again."""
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
