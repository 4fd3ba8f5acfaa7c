"""What the views of a forecast plot: one series with its forecasts, its parts and its memory.

The app imports this module for its types, so libraries are imported inside the functions.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from foldwise.engine.explanations import explanation
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    from foldwise.analyses.forecast.core.periods import Array

Numbers = list[float | None]
_MOST_VALUES = 5000
_FEWEST_VALUES = 8


@dataclass(frozen=True)
class Stretch:
    """One forecast, from the period `start` on."""

    origin: int
    """The number of its origin, from 0."""
    start: int
    prediction: Numbers
    lower: Numbers
    upper: Numbers
    baseline: Numbers


@dataclass(frozen=True)
class Trace:
    """One series from its first value to its last, and the times of its forecast too."""

    times: list[float]
    values: Numbers
    past: list[Stretch]
    future: Stretch


@dataclass(frozen=True)
class Parts:
    times: list[float]
    values: list[float]
    trend: list[float]
    trend_strength: float
    seasons: dict[int, list[float]]
    """Each season's effect over its latest two cycles, by its length."""
    season_strengths: dict[int, float]


@dataclass(frozen=True)
class Autocorrelation:
    """At lags from 1 up."""

    values: Numbers
    changes: Numbers
    chance: float
    """The size that noise stays under, 19 times in 20."""


@explanation("trace", eager=lambda result: True)
def trace(run: StoredRun, series: int = 0) -> Trace:
    from foldwise.analyses.forecast.stored import forecasts_of, shown_origins

    first, times, values = _series(run, series)
    found, baseline = forecasts_of(run), run.result().baseline.model
    cubes = (found.prediction, found.lower, found.upper, found.models[baseline])

    def stretch(at: int, start: int) -> Stretch:
        return Stretch(at, start, *(cube[at, series].tolist() for cube in cubes))

    starts = enumerate((shown_origins(run) - first).tolist())
    past = [stretch(at, start) for at, start in starts if 0 < start < len(values)]
    return Trace(times.tolist(), values.tolist(), past, stretch(-1, len(values)))


@explanation("parts", follows_test=False)
def parts(run: StoredRun, series: int = 0) -> Parts:
    import numpy as np
    from statsmodels.nonparametric.smoothers_lowess import lowess
    from statsmodels.tsa.seasonal import MSTL

    times, values = _filled(run, series)
    seasons = [season for season in run.result().seasons if 2 * season < len(values)]
    seasons[1:] = [season for season in seasons[1:] if 3 * season <= len(values)]
    effects = {}
    if seasons:
        jumps = dict.fromkeys(("trend_jump", "low_pass_jump"), seasons[0] // 8 + 1)
        found = MSTL(values, periods=seasons, stl_kwargs={"seasonal_deg": 0, **jumps}).fit()
        trend = found.trend
        effects = dict(zip(seasons, found.seasonal.reshape(len(values), -1).T, strict=True))
    else:
        steps = np.arange(len(values))
        trend = lowess(values, steps, frac=0.3, it=0, delta=len(steps) / 200, return_sorted=False)
    rest = values - trend - sum(effects.values())

    def strength(part: Array) -> float:
        return max(0.0, float(1 - rest.var() / (rest + part).var()))

    return Parts(
        times.tolist(),
        values.tolist(),
        trend.tolist(),
        strength(trend),
        {season: effect[-2 * season :].tolist() for season, effect in effects.items()},
        {season: strength(effect) for season, effect in effects.items()},
    )


@explanation("autocorrelation", follows_test=False)
def autocorrelation(run: StoredRun, series: int = 0) -> Autocorrelation:
    import numpy as np
    from statsmodels.tsa.stattools import acf

    values, season = _filled(run, series)[1], (*run.result().seasons, 1)[0]
    most = min(max(3 * season, 20), len(values) // 2)
    found = (acf(own, nlags=most)[1:].tolist() for own in (values, np.diff(values)))
    return Autocorrelation(next(found), next(found), 1.96 / len(values) ** 0.5)


def _series(run: StoredRun, series: int) -> tuple[int, Array, Array]:
    """Return a series' first period, its times with those of its forecast, and its values."""
    import numpy as np

    stored, times = run.arrays("series"), run.arrays("times")["times"]
    values = stored["values"][series, : stored["ends"][series]]
    first = int(np.isfinite(values).argmax())
    return first, times[first : len(values) + run.result().horizon], values[first:]


def _filled(run: StoredRun, series: int) -> tuple[Array, Array]:
    from foldwise.analyses.forecast.core.history import with_gaps_filled

    result, (_, times, values) = run.result(), _series(run, series)
    values = with_gaps_filled(values[None], result.fill, (*result.seasons, 1)[0])[0]
    if len(values) < _FEWEST_VALUES or values.min() == values.max():
        raise InputError("This series is too short or too even to show this.", "view")
    return times[: len(values)][-_MOST_VALUES:], values[-_MOST_VALUES:]
