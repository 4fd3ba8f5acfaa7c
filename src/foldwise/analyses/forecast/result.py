"""What a forecast found, as plain values. Imports nothing heavy."""

from dataclasses import dataclass

from foldwise.engine.result import Metrics, RunResult

Time = str | int | float
"""An ISO date or time, or the number of a step."""


@dataclass(frozen=True, kw_only=True)
class Errors:
    """The MAE, RMSE and MASE of one model's past forecasts."""

    model: str
    metrics: Metrics
    spread: Metrics
    """The standard deviation over origins."""
    weight: float | None = None
    """Of a model that was tried: its mean share of the forecast."""


@dataclass(frozen=True, kw_only=True)
class Part:
    """The scores of one origin, one step ahead or one series."""

    name: Time
    metrics: Metrics
    baseline: Metrics
    coverage: float | None


@dataclass(frozen=True, kw_only=True)
class SealedScores:
    metrics: Metrics
    baseline: Errors
    coverage: float | None
    looks: int


@dataclass(frozen=True)
class Point:
    series: str | None
    time: Time
    prediction: float
    lower: float | None
    upper: float | None


@dataclass(frozen=True, kw_only=True)
class ForecastResult(RunResult):
    target: str
    time: tuple[str, ...]
    series: tuple[str, ...]
    """The columns that name a series."""
    model: str
    frequency: str
    period: str
    """The noun for one period, such as "month"."""
    periods: int
    seasons: tuple[int, ...]
    horizon: int
    aggregate: str
    fill: str
    known_ahead: tuple[str, ...]
    level: float
    cv: Errors
    baseline: Errors
    """The baseline with the lowest MAE."""
    beats_baseline: bool
    coverage: float | None
    """The share of past values that fell inside their interval."""
    models: tuple[Errors, ...]
    by_origin: tuple[Part, ...]
    by_step: tuple[Part, ...]
    by_series: tuple[Part, ...]
    forecast: tuple[Point, ...]
    test: SealedScores | None = None

    def revision(self, *, with_test: bool) -> object:
        return with_test and self.test is not None
