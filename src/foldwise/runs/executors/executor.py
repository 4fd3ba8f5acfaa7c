"""Where units are fitted: the contract, and the simplest executor that keeps it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.errors import RunError
from foldwise.registry import find_analysis

OnStart: TypeAlias = Callable[[int, Candidate], None]
"""Told a ticket and the candidate that its unit has turned to."""


class ExecutorLost(RunError):
    """The executor can go no further, through no fault of the job."""


@dataclass(frozen=True)
class Ended:
    """A unit's outcomes, or how its process died."""

    ticket: int
    outcomes: tuple[Outcome, ...] = ()
    crash: str | None = None


class Executor(Protocol):
    def width(self) -> int:
        """Return how many units may run at once, for now."""

    def submit(self, ticket: int, unit: Unit, peers: int) -> None:
        """Start a unit, one of `peers` that the analysis asked for together."""

    def collect(self, on_start: OnStart) -> list[Ended]:
        """Return the units that have ended, after a short wait if there are none."""

    def kill(self, ticket: int) -> None:
        """Stop a unit, of which nothing more is heard."""

    def close(self) -> None:
        """Stop everything."""


class InProcess:
    """Fits in the caller's thread, at no cost, but cannot stop a fit that has begun."""

    def __init__(self, problem: BaseProblem) -> None:
        self._perform = find_analysis(problem.spec.analysis).performer(problem)
        self._waiting: dict[int, Unit] = {}

    def width(self) -> int:
        return 1

    def submit(self, ticket: int, unit: Unit, peers: int) -> None:
        self._waiting[ticket] = unit

    def collect(self, on_start: OnStart) -> list[Ended]:
        ticket, unit = self._waiting.popitem()
        outcomes = self._perform(unit, lambda candidate: on_start(ticket, candidate))
        return [Ended(ticket, outcomes)]

    def kill(self, ticket: int) -> None:
        self._waiting.pop(ticket, None)

    def close(self) -> None:
        self._waiting.clear()
