"""What a check is, and what it finds."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.option_types import Names


@dataclass(frozen=True)
class Finding:
    """One thing that a check found."""

    columns: tuple[str, ...]
    message: str
    fix: Fix | None = None
    reason: str = ""
    """Of a finding that leaves its columns out: why, in a few words."""
    yields: bool = False
    """The columns stay in after all if no others are left."""
    severity: Severity | None = None
    """In place of the check's own."""


Finder: TypeAlias = Callable[[CheckedRows, Sequence[str]], Iterable[Finding]]
"""Looks at the named columns."""


@dataclass(frozen=True, kw_only=True)
class Check:
    """One kind of alert about a table."""

    code: str
    severity: Severity
    help: str
    screen: Finder | None = None
    """Finds the columns that are left out by default."""
    advise: Finder | None = None
    """Finds what only the user can judge."""
    sealed: bool = False
    """Its advice sets columns against the target, so it never sees the test rows."""

    def alert(self, finding: Finding, ending: str = "") -> Alert:
        return Alert(
            code=self.code,
            severity=finding.severity or self.severity,
            columns=finding.columns,
            message=f"{finding.message} {ending}".rstrip(),
            fix=finding.fix,
        )


def drop(names: Sequence[str]) -> Fix:
    """Return the fix that takes columns out of the features."""
    return Fix(f"Drop {listed(names)}", {"drop": Names().plain(names)})


def listed(names: Sequence[str], most: int = 4) -> str:
    """Return names as a phrase.

    >>> listed(["a", "b", "c"]), listed(["a", "b", "c", "d"], most=3)
    ('a, b and c', 'a, b and 2 more')
    """
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(shown[:-1]), shown[-1]]))


def subject(names: Sequence[str], one: str, several: str) -> str:
    """Return names with the verb that agrees with them, such as `a and b are`."""
    return f"{listed(names)} {one if len(names) == 1 else several}"
