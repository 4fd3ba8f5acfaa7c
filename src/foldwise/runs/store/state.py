"""A run's status and progress, as plain values."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate


class Status(StrEnum):
    QUEUED = "queued"
    RUNNING = "running"
    DONE = "done"
    FAILED = "failed"
    CANCELLED = "cancelled"
    INTERRUPTED = "interrupted"
    ELIMINATED = "eliminated"
    """Dropped from a comparison's race. Resuming it by itself trains it in full."""

    @property
    def active(self) -> bool:
        return self in (Status.QUEUED, Status.RUNNING)


UNFINISHED = (Status.RUNNING, Status.QUEUED, Status.INTERRUPTED, Status.CANCELLED)
"""A comparison has the first of these statuses that any of its runs has."""


@dataclass(frozen=True)
class RunningFit:
    """One candidate on one fold, counted from 0. The fold `()` is the final fit."""

    candidate: Candidate
    fold: tuple[int, ...]


@dataclass(frozen=True, kw_only=True)
class CandidateScore:
    """A candidate's latest scores, in the order of their folds."""

    candidate: Candidate
    scores: tuple[float | None, ...]
    mean: float | None
    error: str | None = None
    folds: tuple[int, ...] = ()
    """The fold of each score, counted from 0. Folds inside folds are counted as they arrive."""


@dataclass(frozen=True)
class Preview:
    """Points of a ROC curve, or predicted values (y) against actual ones (x)."""

    kind: Literal["roc", "predicted"]
    x: tuple[float, ...]
    y: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Provisional:
    """A score from a sample of the training rows, shown until a fold has one. It is not stored."""

    model: str
    label: str
    """The name of the metric."""
    score: float
    baseline: float | None
    rows: int
    """How many of the `train_rows` the model was fitted on."""
    train_rows: int
    preview: Preview | None


@dataclass(frozen=True, kw_only=True)
class State:
    status: Status
    cause: str | None = None
    """Why it failed or was interrupted, and what to do."""
    done: int = 0
    total: int = 0
    """The number of fits, or 0 until the job knows it."""
    seconds: float = 0.0
    """The time spent running, over all attempts."""
    seconds_left: float | None = None
    fitting: tuple[RunningFit, ...] = ()
    """The fits in progress, longest first. `skip` stops the first."""
    recent: tuple[CandidateScore, ...] = ()
    """The last few candidates to have had a score, the latest last."""
    best: CandidateScore | None = None
    """The best so far among the candidates that have the most folds."""
    preview: Preview | None = None
    """A chart of the best candidate's held-out predictions, while the job runs."""
    awaits_model: bool = False
    """Whether the result of the folds is stored already, while the final fit goes on."""
    score: float | None = None
    """The result's headline score."""
    host: str = ""
    pid: int | None = None
    worker: str | None = None
    """The folder of the worker that a queued run waits for."""


@dataclass(frozen=True, kw_only=True)
class RunSummary:
    """A run's line in a list."""

    run: str
    status: Status
    name: str | None = None
    analysis: str | None = None
    model: str | None = None
    target: str | None = None
    table: str | None = None
    task: Task | None = None
    metric: str | None = None
    score: float | None = None
    done: int = 0
    total: int = 0
    created: float
    """Seconds since 1970."""
    seconds: float = 0.0
    bytes: int = 0
    """The size of the run's folder. Its table is shared, and counted in `Store.disk_use`."""
    cause: str | None = None
