"""The type of a check on a table, and helpers for its messages."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from foldwise.engine.alert import AlertKind, Finding, Fix
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.option_types import Names
from foldwise.text import wording


@dataclass(frozen=True, kw_only=True)
class Exclusion(Finding):
    """A finding whose columns are left out of the features by default."""

    reason: str
    last_resort: bool = False
    """Whether the columns are used after all if no others are left."""


@dataclass(frozen=True, kw_only=True)
class DataCheck(AlertKind):
    """One kind of alert about a table."""

    screen: Callable[[CheckedRows, Sequence[str]], Iterable[Exclusion]] | None = None
    """Finds the columns that are left out by default."""
    advise: Callable[[CheckedRows, Sequence[str]], Iterable[Finding]] | None = None
    """Finds problems that are reported, but not acted on."""
    uses_target: bool = False
    """Whether its advice depends on the target's values, so that it must not see test rows."""


def drop(names: Sequence[str]) -> Fix:
    """Return the fix that takes columns out of the features."""
    return Fix(f"Drop {listed(names)}", {"drop": Names().plain(names)})


def listed(names: Sequence[str], most: int = 4) -> str:
    """Return names as a phrase of at most `most` parts, such as `a, b and 2 more`."""
    return wording.listed(names, most if len(names) <= most else most - 1)


def subject(names: Sequence[str], one: str, several: str) -> str:
    """Return names with the verb that agrees with them, such as `a and b are`."""
    return f"{listed(names)} {one if len(names) == 1 else several}"
