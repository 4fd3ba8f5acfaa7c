"""What every analysis works on, with or without a target: a table, its rows and its features."""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks import advise
from foldwise.engine.options import add, options_for
from foldwise.engine.predictions import Array
from foldwise.engine.result import Rows
from foldwise.engine.spec import Spec


@dataclass(frozen=True, kw_only=True, eq=False)
class Selection:
    """The chosen features, and why other columns and rows are left out. Every field is stored."""

    features: tuple[str, ...]
    left_out: dict[str, str]
    rows_left_out: dict[str, int]
    remarks: tuple[Alert, ...]
    """Alerts about what was left out or changed."""


@dataclass(frozen=True, kw_only=True, eq=False)
class BaseProblem(Selection, ABC):
    """A selection with its table and spec. Arrays of rows hold positions in `table`."""

    table: Table
    spec: Spec
    """With columns named as the table spells them."""

    @property
    @abstractmethod
    def train(self) -> Array:
        """The training rows."""

    @property
    def test(self) -> Array:
        return self.train[:0]

    @property
    def fitted(self) -> Array:
        """The training rows that the final model is fitted on."""
        return self.train

    @property
    def time(self) -> str | None:
        """The column by which the rows are ordered, if they are."""
        return None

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
        remarks = (_fixable(alert, self.spec) for alert in self.remarks)
        return (*remarks, *not_yet_applied(self._advice(), self.spec))

    def count_codes(self, codes: Array, size: int) -> Array:
        """Return how many training rows have each of `size` codes, with one row for each fit."""
        return np.bincount(codes[self.train], minlength=size)[None]

    def _advice(self) -> Iterable[Alert]:
        return advise(self.table, self.train, (), None, self.features, raised=self.remarks)


@dataclass(frozen=True, kw_only=True, eq=False)
class UnsupervisedProblem(BaseProblem):
    """A problem with no target, test set or folds."""

    used: Array

    @property
    def train(self) -> Array:
        return self.used


def not_yet_applied(advice: Iterable[Alert], spec: Spec) -> list[Alert]:
    """Return the alerts whose fix is not already in the spec."""
    alerts = (_fixable(alert, spec) for alert in advice)
    return [alert for alert in alerts if not alert.fix or add(spec, alert.fix.options) != spec]


def _fixable(alert: Alert, spec: Spec) -> Alert:
    """Return the alert, without its fix if that needs an option which the analysis lacks."""
    usable = not alert.fix or alert.fix.options.keys() <= options_for(spec.analysis).keys()
    return alert if usable else replace(alert, fix=None)
