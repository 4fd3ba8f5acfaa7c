"""The check for empty and constant columns."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.engine.alert import Severity
from foldwise.engine.data_checks.check import DataCheck, Exclusion, drop, subject
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.stats.arrays import Floats


def _find(data: CheckedRows, names: Sequence[str]) -> Iterator[Exclusion]:
    unvaried = [name for name in names if data.confirms(_never_varies, name)]
    empty = [name for name in unvaried if np.isnan(data.values(name)).all()]
    where = " in the training rows" if data.target else ""
    if empty:
        message = f"{subject(empty, 'is', 'are')} empty{where}."
        yield Exclusion(message, tuple(empty), drop(empty), reason="empty")
    if same := [name for name in unvaried if name not in empty]:
        message = f"{subject(same, 'holds', 'each hold')} one value only{where}."
        yield Exclusion(message, tuple(same), drop(same), reason="constant")


def _never_varies(values: Floats) -> bool:
    # One value plus missing values is not constant: it often means yes or no.
    return bool((values == values[:1]).all() or np.isnan(values).all())


CONSTANT = DataCheck(
    code="constant",
    severity=Severity.INFO,
    help="A column that is empty, or the same in every row, has nothing to teach a model.",
    screen=_find,
)
