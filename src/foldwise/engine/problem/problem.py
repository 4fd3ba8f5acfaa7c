"""A supervised problem: its target, rows, features and folds. Nothing here fits a model."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.engine.alert import Alert
from foldwise.engine.data_checks import advise
from foldwise.engine.data_checks.duplicates import DUPLICATES
from foldwise.engine.models.boosting import quantile_of
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.splits.splitter import (
    Fold,
    Splitter,
    Validation,
    fitted_codes,
)
from foldwise.engine.spec import Task
from foldwise.engine.stats.copies import Copies

SAMPLED_PER_CLASS = 20
"""The rows of each class that a sample of the training rows always keeps."""
CALIBRATION_FOLDS = 3
"""The folds that --calibrate makes inside each fit."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Problem(BaseProblem, Decisions):
    """A supervised problem. Its table has any binned target, and any test file's rows appended."""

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
    def quantile(self) -> float | None:
        """The quantile of the target that the model predicts, in place of its mean."""
        return quantile_of(self.spec) if self.task is Task.REGRESSION else None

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
    def time(self) -> str | None:
        return self.split.time

    @property
    def folds(self) -> tuple[Fold, ...]:
        return self.validation.folds

    def _advice(self) -> Iterable[Alert]:
        advice = advise(
            self.table,
            self.train,
            self.spec.target,
            self.task,
            self.features,
            self.test,
            self.remarks,
        )
        # If the split keeps copies together, a remark already reports them.
        return (
            alert for alert in advice if not (self.split.copies and alert.code == DUPLICATES.code)
        )

    @cached_property
    def training_copies(self) -> tuple[Array, Array]:
        return self.copies_among(self.train)

    def copies_among(self, rows: Array) -> tuple[Array, Array]:
        """Return the rows that have a duplicate within `rows`, and each one's duplicate group."""
        return Copies.ignoring(self.table, self.split.keys).among(rows)

    @cached_property
    def split_key(self) -> str:
        """A hash of the test rows and their target values, which identifies the test set.

        The features are left out, so that cleaning or rereading them keeps the same key.
        """
        rows, names = np.sort(self.test), sorted(self.spec.target)
        digest = hashlib.sha256(repr(names).encode())
        digest.update((rows - (self.own_rows if self.spec.test_file else 0)).astype("<i8"))
        for name in names:
            values = self.table.frame[name].iloc[rows].astype(object)
            numbers = pd.to_numeric(values, errors="coerce").to_numpy("<f8")
            spelled = np.isnan(numbers).any()
            digest.update(repr(values.tolist()).encode() if spelled else numbers.tobytes())
        return digest.hexdigest()[:24]

    @cached_property
    def rarest(self) -> int:
        """The smallest non-zero count of a class in any fit, or 0 for regression."""
        if self.task is Task.REGRESSION:
            return 0
        size = len(self.target.labels) or 2
        counts = np.hstack([self.count_codes(y, size) for y in np.atleast_2d(self.y.T)])
        return self._innermost(int(counts[counts > 0].min()))

    @cached_property
    def fewest_rows(self) -> int:
        """The number of training rows in the smallest fit."""
        return self._innermost(int(self.count_codes(np.zeros(len(self.y), np.int8), 1).min()))

    def _innermost(self, rows: int) -> int:
        """Return how many of a fit's rows are left for the fits that calibration makes."""
        return rows * (CALIBRATION_FOLDS - 1) // CALIBRATION_FOLDS if self.spec.calibrate else rows

    def count_codes(self, codes: Array, size: int) -> Array:
        """Return how many training rows have each of `size` codes, with one row for each fit."""
        inner = map(self.inner, range(len(self.folds))) if self.spec.nested else ()
        codes = fitted_codes(codes, size, self.fittable)
        folds = [each.count_codes(codes, size + 1) for each in (self.validation, *inner)]
        return np.vstack([np.bincount(codes[self.train], minlength=size + 1), *folds])[:, :size]

    def labelled(self, rows: Array) -> Array:
        """Return the target of `rows` as the model gets it: original labels or numeric values."""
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
        """Return the training rows of a unit's fold, given as its path of fold numbers."""
        return self.to_fit(self.fold(path).train) if path else self.fitted

    def fold_paths(self) -> list[tuple[int, ...]]:
        """Return the path of every fit that a run makes, the final one included."""
        outer = range(len(self.folds))
        nested = outer if self.spec.nested else ()
        inner = [(i, j) for i in nested for j in range(len(self.inner(i).folds))]
        return [(), *((i,) for i in outer), *inner]
