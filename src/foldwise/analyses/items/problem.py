"""Setting up a problem whose columns name baskets, users or items."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.data_checks.steps import FAILED_ROWS, UNMATCHED_ROWS
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import UnsupervisedProblem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.spec import Spec
from foldwise.errors import InputError

_ITEM = r"(item|product|article|movie|film|book|song|track|artist|game)"
ITEM_NAMES = (
    rf"{_ITEM}?(title|name|description)(?<!^name)",
    rf"{_ITEM}s?(id|no|code)?|sku|isbn|stockcode",
)
"""The names of a column of items, the more readable kind first."""


@dataclass(frozen=True, kw_only=True, eq=False)
class ItemProblem(UnsupervisedProblem):
    """Its columns are not features to a model, so only the recipe's alerts apply."""

    def _advice(self) -> Iterator[Alert]:
        rows = CheckedRows(self.table, self.train, (), None)
        for check in (UNMATCHED_ROWS, FAILED_ROWS):
            yield from map(check.report, check.advise(rows, ()) if check.advise else ())


def spelled(value: Any) -> str:
    """Return a cell as the name of an item or a user, with 7.0 as 7."""
    return str(value).removesuffix(".0") if isinstance(value, float) else str(value)


def column_named(table: Table, patterns: Iterable[str], taken: Collection[object]) -> str | None:
    """Return the first free column whose name, without case or punctuation, fits a pattern."""
    free = [n for n, own in table.columns.items() if n not in taken and own.kind is not Kind.EMPTY]
    for pattern in patterns:
        for name in free:
            if re.fullmatch(pattern, re.sub(r"[\W_]", "", name.casefold())):
                return name
    return None


def check_distinct(roles: Mapping[str, str | None]) -> None:
    """Refuse one column in two roles."""
    first: dict[str, str] = {}
    for role, name in roles.items():
        if name and first.setdefault(name, role) != role:
            raise InputError(f'"{name}" is the --{first[name]}. Choose another --{role}.', role)


def rows_with(table: Table, spec: Spec, names: Iterable[str]) -> tuple[Array, dict[str, int]]:
    """Return the rows that pass --where and have these columns, and the others by reason."""
    rows, reasons = usable_rows(table, replace(spec, target=(), time=None))
    for name in names:
        present = table.frame[name].notna().to_numpy()[rows]
        if not present.any():
            raise InputError(f'"{name}" is missing in every row that is used. Choose another.')
        if missing := int(np.count_nonzero(~present)):
            rows, reasons = rows[present], reasons | {f"no {name}": missing}
    return rows, reasons
