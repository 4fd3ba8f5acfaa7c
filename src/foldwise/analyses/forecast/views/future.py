"""The forecast itself: as a plot to pan and zoom, and as a table."""

from dataclasses import replace

from foldwise.analyses.forecast.result import Point
from foldwise.analyses.forecast.views.plots import (
    ALL,
    SERIES,
    Run,
    forecast_plot,
    series_names,
    title_of,
    usual_span,
)
from foldwise.text.numbers import aligned, count, percent, score
from foldwise.views.blocks import BarColumn, Grid, View
from foldwise.views.links import Link, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import Choice, result_view

_PAN_STEPS = 4
"""The presses that move the plot by its own width."""


def _spans(run: Run) -> list[str]:
    usual = usual_span(run.result)
    spans = (usual, usual // 3, usual * 3, usual * 10, usual * 30)
    shorter = [str(span) for span in spans if span < run.result.periods]
    return [*shorter, ALL] if usual < run.result.periods else [ALL, *shorter]


def _pans(run: Run) -> list[str]:
    return [str(back) for back in range(0, run.result.periods, _pan_step(run))]


def _pan_step(run: Run) -> int:
    return usual_span(run.result) // _PAN_STEPS


def _panned(run: Run, back: str, steps: int) -> str:
    most = max(run.result.periods - usual_span(run.result) // 3, 0)
    return str(min(max(int(back) - steps * _pan_step(run), 0), most - most % _pan_step(run)))


@result_view(
    "forecast",
    "Plot",
    "Forecast",
    choices=(
        Choice("span", _spans),
        SERIES,
        Choice("back", _pans, arrows=True, step=_panned),
    ),
    help="The history, and the forecast that is made from all of it. The shaded interval should "
    "hold each value as often as its level says. The arrow keys move back and forth in time, and "
    "the span, which is the number of past periods in view, zooms.",
)
def forecast(run: Run, span: str, series: str, back: str) -> View:
    periods = run.result.periods if span == ALL else int(span)
    return View("Forecast", (forecast_plot(run, series, periods, int(back)),))


def _points(run: Run, series: str) -> tuple[Point, ...]:
    horizon, at = run.result.horizon, series_names(run).index(series)
    return run.result.forecast[at * horizon : (at + 1) * horizon]


def forecast_grid(run: Run, series: str, most: int | None = None) -> Grid:
    result, points = run.result, _points(run, series)[:most]
    cells = aligned([own for p in points for own in (p.prediction, p.lower, p.upper)])
    rows = [
        (str(p.time).replace("T", " "), *cells[3 * n : 3 * n + 3]) for n, p in enumerate(points)
    ]
    header = (result.period, "forecast", f"{result.level:g}% from", "to")
    return Grid(header, rows, title_of(run, series))


@result_view(
    "values",
    "Values",
    "Forecast",
    order=1,
    choices=(SERIES,),
    help="The forecast of each period, and the ends of its interval. Enter shows how past "
    "forecasts fared that far ahead. Export the forecast to have every series in one file.",
)
def values(run: Run, series: str) -> View:
    bars = BarColumn([point.prediction for point in _points(run, series)], after=3)
    result, grid = run.result, replace(forecast_grid(run, series), charts=(bars,))

    def opens(at: int) -> WholeList:
        (time, value, low, high), past = map(str.strip, grid.rows[at]), result.by_step[at]
        every = ", over all series" if result.series else ""
        facts = [
            ("forecast", value),
            (f"{result.level:g}% interval", f"{low} to {high}"),
            ("ahead", count(at + 1, result.period)),
            ("past MAE that far ahead", score(past.metrics["mae"]) + every),
            ("the baseline's", score(past.baseline["mae"])),
            ("past intervals held", percent(past.coverage)),
        ]
        return in_full(f"{grid.title}: {time}", facts)

    return View("Values", (grid,), (Link(grid, opens),))
