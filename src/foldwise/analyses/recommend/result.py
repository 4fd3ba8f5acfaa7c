"""How well a recommender did, as plain values."""

from dataclasses import dataclass

from foldwise.engine.result import Metrics, RunResult
from foldwise.engine.spec import Value
from foldwise.text.numbers import count

_SIGNIFICANT = 0.025


@dataclass(frozen=True, kw_only=True)
class Baseline:
    """The scores of recommending the most popular unseen items."""

    metrics: Metrics
    spread: Metrics
    hit_rates: tuple[float, ...]


@dataclass(frozen=True, kw_only=True)
class Trial:
    params: dict[str, Value]
    ndcg: float | None


@dataclass(frozen=True, kw_only=True)
class RecommendResult(RunResult):
    model: str
    params: dict[str, Value]
    search: tuple[Trial, ...]
    users: int
    items: int
    pairs: int
    liked_pairs: int
    scored_users: int
    held_out: str
    """latest or random."""
    metrics: Metrics
    spread: Metrics
    """Standard errors over the scored users."""
    hit_rates: tuple[float, ...]
    """In lists of 1 to 10 items."""
    baseline: Baseline
    better: int
    worse: int
    """The users whose held-out item the model ranks higher than the baseline does, and lower."""
    p_value: float

    @property
    def beats_baseline(self) -> bool:
        is_ahead = (self.metrics["ndcg"] or 0) > (self.baseline.metrics["ndcg"] or 0)
        return is_ahead and self.p_value < _SIGNIFICANT

    @property
    def verdict(self) -> str:
        tally = f"better for {count(self.better, 'user')}, worse for {self.worse:,}"
        if self.beats_baseline:
            return f"Beats the most popular items: {tally}."
        return f"Not clearly better than the most popular items: {tally}."
