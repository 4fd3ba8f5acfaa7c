"""What a series is made of: its trend, its seasons and its autocorrelation."""

from foldwise.analyses.forecast import explanations
from foldwise.analyses.forecast.views.plots import (
    SERIES,
    Run,
    of_series,
    plotted,
    time_axis,
    title_of,
)
from foldwise.charts.chart import Axis, Band, Plot, Series
from foldwise.text.numbers import count, fixed
from foldwise.views.blocks import Beside, Line, View
from foldwise.views.result_view import result_view


@result_view(
    "trend",
    "Trend and season",
    "Series",
    choices=(SERIES,),
    help="The series split by STL into a smooth trend and the effect of each season, of which the "
    "latest two cycles are shown. A strength runs from 0, for nothing but noise, to 1. It "
    "describes the whole history, and no score uses it.",
)
def trend(run: Run, series: str) -> View:
    found, axis = of_series(run, explanations.parts, series), time_axis(run)
    lines = (
        Series(found.times, found.values, "values"),
        Series(found.times, found.trend, "trend", colour=1),
    )
    strength = f"trend, strength {fixed(found.trend_strength, 2)}"
    whole = Plot(f"{title_of(run, series)}: {strength}", lines, axis)
    seasons = tuple(
        Plot(
            f"{count(size, run.result.period)}, strength {fixed(found.season_strengths[size], 2)}",
            (Series(found.times[-len(effect) :], effect, colour=2),),
            axis,
        )
        for size, effect in found.seasons.items()
    )
    if not seasons:
        return View("Trend", (whole, Line("No season is seen twice in this series.", "muted")))
    if run.room == "small":
        return View("Trend and season", (Beside(((whole,), seasons)),))
    return View("Trend and season", (whole, Beside(tuple((own,) for own in seasons))))


@result_view(
    "autocorrelation",
    "Autocorrelation",
    "Series",
    order=1,
    choices=(SERIES,),
    help="How closely the series follows its own past, at each lag. Values that fade slowly mean a "
    "trend, and peaks mean a season. If the changes stay inside the shaded band of chance, the "
    "series is a random walk, and nothing will beat its last value.",
)
def autocorrelation(run: Run, series: str) -> View:
    found = of_series(run, explanations.autocorrelation, series)
    lags = range(1, len(found.values) + 1)
    chance = Band((0, len(lags)), [-found.chance] * 2, [found.chance] * 2, "chance")

    def plot(title: str, values: explanations.Numbers) -> tuple[Plot]:
        x, y = Axis(f"lag, in {run.result.period}s", whole=True), Axis(limits=(-1, 1))
        return (Plot(title, (Series(lags, plotted(values), colour=1),), x, y, (chance,)),)

    stacks = (plot(title_of(run, series), found.values), plot("Its changes", found.changes))
    blocks = (Beside(stacks),) if run.room == "small" else (*stacks[0], *stacks[1])
    return View("Autocorrelation", blocks)
