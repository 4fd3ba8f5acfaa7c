"""The units of work that an analysis asks for, and the runner that performs them."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Protocol

from foldwise.engine.spec import Value

if TYPE_CHECKING:
    from foldwise.engine.predictions import Predictions
    from foldwise.engine.result import Metrics

EVERY_FOLD = (-1,)
"""The path of a unit whose one fit scores all the folds."""


@dataclass(frozen=True)
class Candidate:
    """A model with values for some of its parameters and preprocessing options."""

    model: str
    params: dict[str, Value] = field(default_factory=dict)
    rows: int | None = None
    """How many of a fold's training rows it learns from, if not all."""
    blend: tuple[tuple[Candidate, float], ...] = ()
    """Of the model `auto`: its members and their weights."""

    @cached_property
    def key(self) -> str:
        """A readable identifier that is the same in every process."""
        key = f"{self.model} {_as_json(self.params, order='sorted').decode()}"
        return f"{key} on {self.rows} rows" if self.rows else key


@dataclass(frozen=True)
class Unit:
    """A unit of work: candidates with the same preprocessing, fitted on one fold."""

    fold: tuple[int, ...]
    """`(3,)` is a fold, `(3, 0)` is a fold inside it, and `()` is all training rows."""
    candidates: tuple[Candidate, ...]
    keep_model: bool = False
    seconds: float | None = None
    """The time that each candidate may take, apart from the user's own limit."""
    score_fitted: bool = False
    """Whether a fold's model is also scored on rows that it was fitted to."""
    packed: bool = False
    """Whether a kept model is returned already pickled, which is cheaper to send and record."""
    effort: float = 1.0
    """What each of its fits costs, as a share of the run's other fits. It guides the time left."""
    work: Any = None
    """Anything else that the analysis needs: plain values, arrays, or dataclasses of those."""

    @cached_property
    def key(self) -> str:
        """A hash that is safe as a file name and the same in every process."""
        kept = "packed" if self.packed else self.keep_model
        parts = (self.fold, [candidate.key for candidate in self.candidates], kept, self.work)
        return _sha256(_as_json(parts, enc_hook=_digest))[:24]


def _digest(array: Any) -> str:
    """Return what stands for an array in a key. The bytes of objects are only their addresses."""
    content = repr(array.tolist()).encode() if array.dtype.hasobject else array.tobytes()
    return f"{array.shape} {_sha256(content)}"


def _as_json(value: object, **options: Any) -> bytes:
    import msgspec  # This and hashlib would slow `--help` and the first frame.

    return msgspec.json.encode(value, **options)


def _sha256(content: bytes) -> str:
    import hashlib

    return hashlib.sha256(content).hexdigest()


@dataclass(frozen=True, kw_only=True, eq=False)
class Outcome:
    """The result of fitting one candidate on one fold, or on all training rows."""

    candidate: Candidate
    score: float | None = None
    value: Any = None
    """Anything else that the analysis found. It must be picklable."""
    predictions: Predictions | None = None
    pipeline: Any = None
    fitted: Metrics | None = None
    seconds: float = 0.0
    error: str | None = None
    warnings: tuple[str, ...] = ()


class Stopped(Exception):
    """Raised by a runner, in place of more outcomes, once the user has cancelled."""


class Runner(Protocol):
    """Performs an analysis's units.

    An analysis is deterministic, so a run resumes by running again with a runner that reads
    finished units from its journal.
    """

    def expect(self, fits: int) -> None:
        """Say how many outcomes the whole run will ask for."""

    def cores(self) -> int:
        """Return how many units can run at once."""

    def spent(self) -> float:
        """Return the seconds since the user asked for the job, less any wait in a queue."""

    def save_early(self, findings: Callable[[], Any]) -> None:
        """Store what `findings` returns, for readers, while the next units fit the final model."""

    def run(self, units: Sequence[Unit]) -> Iterator[tuple[Unit, tuple[Outcome, ...]]]:
        """Yield each unit as it finishes, with an outcome for each candidate, in their order.

        Units start in the order given. A candidate that is skipped, runs out of time or crashes
        its process has an outcome with an error.
        """
