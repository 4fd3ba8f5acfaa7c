"""What a search for anomalies found. Imports nothing heavy."""

from dataclasses import dataclass

from foldwise.engine.result import RunResult
from foldwise.engine.spec import Value


@dataclass(frozen=True, kw_only=True)
class Reason:
    """A column that makes a row odd. The values are spelled out."""

    column: str
    value: str
    usual: str
    """The range of the middle 90% of the values, or the commonest levels."""
    is_unusual: bool
    """Whether the value is odd by itself, and not only beside the row's other values."""
    fitting: str
    """The usual value that lowers the row's score the most."""
    score: float
    """The row's score with that value."""

    @property
    def words(self) -> str:
        if self.fitting == self.value and not self.is_unusual:  # No other value fits better.
            return f"{self.column} = {self.value} (not unusual)"
        beside = f"usually {self.usual}" if self.is_unusual else f"{self.fitting} would fit"
        return f"{self.column} = {self.value} ({beside})"


@dataclass(frozen=True)
class OddRow:
    row: int
    """Its position in the table."""
    score: float
    reasons: tuple[Reason, ...]
    is_known: bool | None = None
    """Whether the label marks it as an anomaly."""


@dataclass(frozen=True, kw_only=True)
class Agreement:
    """How well the ranking finds the anomalies that a label marks."""

    label: str
    positive: str
    known: int
    rows: int
    """Those that have a label."""
    roc_auc: float
    beats_chance: bool
    precision: dict[int, float]
    """The share of known anomalies among so many of the top rows."""
    curve: tuple[tuple[float, ...], tuple[float, ...]]
    """The false and true positive rates."""

    @property
    def chance(self) -> float:
        return self.known / self.rows


@dataclass(frozen=True, kw_only=True)
class AnomaliesResult(RunResult):
    model: str
    params: dict[str, Value]
    top: tuple[OddRow, ...]
    limit: float
    """The score that the oddest row of a structureless table of this size rarely passes."""
    standing_out: int
    """The rows whose score is above the limit."""
    extreme: int
    """The rows with a number further from its column's mean than normal data would have."""
    edges: tuple[float, ...]
    counts: tuple[int, ...]
    """A histogram of the scores."""
    agreement: Agreement | None

    @property
    def roc_auc(self) -> float | None:
        return self.agreement.roc_auc if self.agreement else None
