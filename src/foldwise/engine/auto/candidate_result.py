"""What the race leaves of a candidate."""

from dataclasses import dataclass

from foldwise.engine.predictions import Predictions
from foldwise.engine.units import Candidate


@dataclass(frozen=True, eq=False)
class CandidateResult:
    """A candidate that has been fitted on every fold."""

    candidate: Candidate
    predictions: Predictions
    pickles: list[bytes]
    """Its fold models."""
    mean: float | None
    loss: float
    last_seconds: float
    """The time of its last fold, which in time order is the largest."""


@dataclass(frozen=True)
class Ranking:
    """A candidate's loss, to be held against that of other standings."""

    candidate: Candidate
    loss: float
