"""A forecast's overview: the curve, its scores beside the baseline's, and the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.analyses.forecast.options import BASELINE_WORDS
from foldwise.analyses.forecast.result import ForecastResult
from foldwise.analyses.forecast.views.future import forecast_grid
from foldwise.analyses.forecast.views.plots import (
    SERIES,
    Run,
    forecast_plot,
    series_names,
    usual_span,
)
from foldwise.analyses.forecast.views.trust import LABELS
from foldwise.charts.chart import Plot
from foldwise.engine.alert import gravest_first
from foldwise.engine.score_checks.scores import no_better_than_baseline
from foldwise.registry import find_analysis
from foldwise.text.numbers import count, percent, score
from foldwise.views.blocks import Beside, Block, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import Tile, result_view
from foldwise.views.summary import alerts

_PRINTED_PERIODS = 24


def score_grid(result: ForecastResult) -> Grid:
    columns = {"model": result.cv.metrics, "±sd": result.cv.spread}
    columns["baseline"] = result.baseline.metrics
    if result.test:
        columns = {"test": result.test.metrics, "baseline": result.test.baseline.metrics}
        columns["origins"] = result.cv.metrics
    rows = [(label, *(score(own[m]) for own in columns.values())) for m, label in LABELS.items()]
    return Grid(("", *columns), rows, marked=(0,))


def verdict(result: ForecastResult, most_alerts: int) -> list[Line]:
    """Return whether the forecast beats its baseline, and then the gravest alerts."""
    words, lines = BASELINE_WORDS[result.baseline.model], []
    ours, theirs = result.cv.metrics["mae"], result.baseline.metrics["mae"]
    if result.beats_baseline and ours is not None and theirs:
        gain = percent(1 - ours / theirs)
        lines.append(Line(f"Beats the best baseline, {words}, with {gain} less error.", "good"))
    if test := result.test:
        if (test.metrics["mae"] or 0) > (test.baseline.metrics["mae"] or 0):
            lines.append(Line(f"On the test set it loses to {words}.", "warning"))
        if test.looks > 1:
            lines.append(Line(f"This is look {test.looks} at the test set.", "info"))
    found = sorted(
        gravest_first(result.alerts), key=lambda a: a.code != no_better_than_baseline.code
    )
    shown = found[: max(most_alerts - len(lines), 0)]
    lines += [Line(alert.message, alert.severity.value) for alert in shown]
    held = f"{result.level:g}% intervals held {percent(result.coverage)} of past values."
    more = f" {count(len(found) - len(shown), 'more alert')}." if found[len(shown) :] else ""
    return [*lines, Line(held + more, "muted")]


def _curve(run: Run, series: str) -> Plot:
    return forecast_plot(run, series, usual_span(run.result))


def _panes(run: Run) -> Sequence[Sequence[Tile]]:
    result = run.result
    return (
        (Tile("Forecast", "forecast", lambda: (_curve(run, run.chosen["series"]),)),),
        (Tile("Past forecasts", "past", width=3), Tile("Error by step", "steps", width=2)),
        (
            Tile("Scores", "coverage", lambda: (score_grid(result),)),
            Tile("Verdict", "alerts", lambda: verdict(result, 2), width=2),
        ),
    )


@result_view(
    "overview",
    "Overview",
    "Overview",
    choices=(SERIES,),
    panes=_panes,
    help="The forecast is made from all the data. The scores are of forecasts from earlier origins "
    "over the whole horizon, and ±sd is how much they vary between origins. The baseline is the "
    "best of the last value, the last season and drift. MASE divides the error by the series' mean "
    "change over one season, so that series of any size compare.",
)
def overview(run: Run, series: str) -> View:
    result, scores = run.result, score_grid(run.result)
    below = Beside(((scores,), tuple(verdict(result, 1 if run.room == "small" else 3))))
    link = Link(scores, lambda at: OtherView("steps", {"metric": list(LABELS)[at]}))
    title = find_analysis(result.analysis).headline(result)
    return View(title, (_curve(run, series), below), (link,))


def printed(run: Run) -> tuple[Block, ...]:
    """Return what the command prints: the curve, its first values, the scores and every alert."""
    result, first = run.result, series_names(run)[0]
    is_cut = len(result.forecast) > min(result.horizon, _PRINTED_PERIODS)
    whole = f"`foldwise export {run.id} --as forecast` writes all {len(result.forecast):,} values."
    return (
        Line(find_analysis(result.analysis).headline(result)),
        _curve(run, first),
        forecast_grid(run, first, _PRINTED_PERIODS),
        *[Line(whole, "muted")] * is_cut,
        score_grid(result),
        *verdict(replace(result, alerts=()), 0),
        *(own for own in alerts.draw(run).blocks[: len(result.alerts)]),
    )
