"""The plots over time that several views share, and the choices of what they show."""

import math
from collections.abc import Sequence
from typing import TypeAlias, TypeVar

from foldwise.analyses.forecast.explanations import Stretch, Trace, trace
from foldwise.analyses.forecast.options import BASELINE_WORDS
from foldwise.analyses.forecast.result import ForecastResult
from foldwise.charts.chart import Axis, Band, Plot, Rule, Series
from foldwise.engine.explanations import Explanation
from foldwise.views.result_view import Choice, RunContext

T = TypeVar("T")
Run: TypeAlias = RunContext[ForecastResult]
ALL = "all"


def series_names(run: Run) -> list[str]:
    result = run.result
    return [str(own.name) if result.series else result.target for own in result.by_series]


SERIES = Choice("series", series_names, shared=True)


def of_series(run: Run, explanation: Explanation[T], series: str) -> T:
    at = series_names(run).index(series)
    return run.explain(explanation, series=at) if at else run.explain(explanation)


def title_of(run: Run, series: str) -> str:
    return f"{run.result.target}, {series}" if run.result.series else series


def time_axis(run: Run) -> Axis:
    return Axis(dates=isinstance(run.result.forecast[0].time, str))


def plotted(values: Sequence[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def usual_span(result: ForecastResult) -> int:
    """Return how many periods of history make the forecast legible beside them."""
    return max(4 * result.horizon, 2 * (*result.seasons, 1)[0], 24)


def forecast_plot(run: Run, series: str, span: int, back: int = 0) -> Plot:
    """Return `span` periods of history and the forecast, moved `back` periods into the past."""
    found = of_series(run, trace, series)
    end = max(len(found.times) - back, min(span + run.result.horizon, len(found.times)))
    shown = slice(max(end - span - run.result.horizon, 0), end)
    history = _history(found, shown)
    if end <= found.future.start:
        return Plot(title_of(run, series), (history,), x=time_axis(run))
    future, last = found.future, found.future.start - 1
    times, size = found.times[last:end], end - future.start
    # The line and the band start from the last value, so that a short horizon shows too.
    middle, low, high = (
        plotted([found.values[last], *own[:size]])
        for own in (future.prediction, future.lower, future.upper)
    )
    return Plot(
        f"Forecast of {title_of(run, series)}",
        (history, Series(times, middle, "forecast", colour=1)),
        x=time_axis(run),
        bands=(Band(times, low, high, f"{run.result.level:g}% interval", colour=1),),
        rules=(Rule(times[0]),),
    )


def past_plot(run: Run, series: str, only: Stretch | None = None) -> Plot:
    """Return past forecasts over what happened: all, or one with its interval and baseline."""
    found, horizon = of_series(run, trace, series), run.result.horizon
    stretches = [only] if only else found.past
    starts = [own.start for own in stretches] or [0]
    before = max(horizon, 8) * (2 if only else 1)
    lines = [_history(found, slice(max(starts[0] - before, 0), starts[-1] + horizon), "actual")]
    bands = []
    for at, own in enumerate(stretches):
        times = found.times[own.start : own.start + horizon]
        label = "" if at else "forecast"
        lines.append(
            Series(times, plotted(own.prediction), label, "line" if times[1:] else "marker", 1)
        )
        if only:
            words = BASELINE_WORDS[run.result.baseline.model]
            lines.append(Series(times, plotted(own.baseline), words, "guide", colour=2))
            level = f"{run.result.level:g}%"
            bands.append(Band(times, plotted(own.lower), plotted(own.upper), level, colour=1))
    rules = tuple(Rule(found.times[own.start - 1]) for own in stretches if horizon > 3 or only)
    title = f"Past {'forecast' if only else 'forecasts'} of {title_of(run, series)}"
    return Plot(title, tuple(lines), time_axis(run), Axis(), tuple(bands), rules)


def _history(found: Trace, shown: slice, label: str = "history") -> Series:
    values = plotted(found.values[shown])
    return Series(found.times[shown][: len(values)], values, label)
