"""The type of a check on a run's scores, and its input."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from foldwise.engine.alert import AlertKind, Finding, Severity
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
class ScoreCheck(AlertKind):
    """One kind of alert about a run's scores."""

    find: Callable[[ScoredRun], Finding | None]


def check(
    code: str, severity: Severity, *, help: str
) -> Callable[[Callable[[ScoredRun], Finding | None]], ScoreCheck]:
    """Turn a function that returns a `Finding` or None into a `ScoreCheck`."""
    return lambda find: ScoreCheck(code, severity, help, find)
