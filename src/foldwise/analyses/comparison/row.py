"""One model's row of a leaderboard."""

from dataclasses import dataclass, field

from foldwise.runs.store.state import Status


@dataclass(frozen=True, kw_only=True)
class Row:
    model: str
    run: str | None = None
    """None for a named model that could not start."""
    status: Status
    mean: float | None = None
    spread: float | None = None
    folds: tuple[float | None, ...] = ()
    """The score on each fold, or on the finished folds while it runs."""
    rounds: tuple[float | None, ...] = ()
    """In a race, its score in each round that it took part in, the final aside."""
    metrics: dict[str, float | None] = field(default_factory=dict)
    """The mean of every metric, the one that ranks included."""
    seconds: float | None = None
    error: str | None = None
    p_value: float | None = None
    """From the corrected t-test against the best model."""
    tied: bool | None = None
    """Whether its difference from the best is not significant. None if it cannot be tested."""
    predicts: str | None = None
    """What the baseline predicts, if that is the latest known value."""
    remark: str | None = None
    """What it found, in a few words, where there are no folds to show."""
    doubted: bool = False
    """Whether what it found may be chance, which ranks it below the others."""
