"""The `Executor` protocol, and the executor that fits in this process."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Protocol, TypeAlias

from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.errors import RunError
from foldwise.registry import find_analysis

OnStart: TypeAlias = Callable[[int, Candidate], None]
"""Called with a unit's ticket and the candidate that it starts to fit."""


class ExecutorLost(RunError):
    """The executor has failed, for example by losing its cluster. The run can be resumed."""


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
        """Stop a unit. `collect` will not return it."""

    def close(self) -> None:
        """Stop everything."""


class InProcess:
    """Fits in the caller's thread. It has no overhead, but cannot stop a fit that has begun."""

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
