"""What a check of a run is, and what it looks at."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.result import Result

if TYPE_CHECKING:
    from foldwise.engine.predictions import Predictions
    from foldwise.engine.problem.problem import Problem


@dataclass(frozen=True, eq=False)
class ScoredRun:
    problem: Problem
    result: Result
    out_of_fold: Predictions
    test: Predictions | None

    @property
    def held_out(self) -> Predictions:
        """The test set's predictions once it is open, and until then the out-of-fold ones."""
        return self.out_of_fold if self.test is None else self.test


@dataclass(frozen=True)
class Finding:
    message: str
    fix: Fix | None = None
    severity: Severity | None = None
    """For a mild case, in place of the check's own."""


@dataclass(frozen=True)
class Check:
    code: str
    severity: Severity
    help: str
    find: Callable[[ScoredRun], Finding | None]

    def alert(self, case: ScoredRun) -> Alert | None:
        """Return the alert that `case` deserves, if any."""
        if (found := self.find(case)) is None:
            return None
        severity = found.severity or self.severity
        return Alert(code=self.code, severity=severity, message=found.message, fix=found.fix)


def check(
    code: str, severity: Severity, *, help: str
) -> Callable[[Callable[[ScoredRun], Finding | None]], Check]:
    """Make a check of a function that returns what it finds in a case, or None."""
    return lambda find: Check(code, severity, help, find)


def figure(score: float) -> str:
    """Return a score for use in a sentence.

    >>> figure(0.85617), figure(94.481), figure(49782.3), figure(0.00021)
    ('0.856', '94.48', '49,782', '0.00021')
    """
    if abs(score) >= 1000:
        return f"{score:,.0f}"
    if 0 < abs(score) < 0.001:
        return f"{score:.2g}"
    return f"{score:z.3f}" if abs(score) < 10 else f"{score:.4g}"
