"""How past forecasts fared: by origin, step, model and series, and their intervals' coverage."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Literal

from foldwise.analyses.forecast.explanations import trace
from foldwise.analyses.forecast.options import BASELINE_WORDS
from foldwise.analyses.forecast.result import ForecastResult, Part
from foldwise.analyses.forecast.views.plots import ALL, SERIES, Run, of_series, past_plot, plotted
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.text.numbers import count, percent, score
from foldwise.views.blocks import BarColumn, Beside, Grid, Line, View
from foldwise.views.lazy_list import lazy
from foldwise.views.links import Link, OtherView, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import Choice, result_view

LABELS = {"mae": "MAE", "rmse": "RMSE", "mase": "MASE"}
METRIC = Choice("metric", lambda run: tuple(LABELS), shared=True)
_TEST = "test"


def _origins(run: Run) -> list[str]:
    numbers = range(1, len(run.result.by_origin) + 1)
    return [ALL, *map(str, numbers), *[_TEST] * bool(run.result.test)]


@result_view(
    "past",
    "Past forecasts",
    "Trust",
    choices=(SERIES, Choice("origin", _origins, arrows=True)),
    help="Forecasts from earlier origins, over what then happened. Each was made, and its models "
    "chosen, from the values before its origin only. The arrow keys show one at a time, with its "
    "interval and the baseline. The last stretch is added once the test set is open.",
)
def past(run: Run, series: str, origin: str) -> View:
    result, found = run.result, of_series(run, trace, series)
    if origin == ALL:
        return View("Past forecasts", (past_plot(run, series),))
    at = _origins(run).index(origin) - 1
    if at not in (stretches := {own.origin: own for own in found.past}):
        return View("Past forecasts", (Line("This series has no values there.", "muted"),))
    if result.test and origin == _TEST:
        name, ours, theirs = "The test set", result.test.metrics, result.test.baseline.metrics
    else:
        part = result.by_origin[at]
        name, ours, theirs = f"From {part.name}", part.metrics, part.baseline
    every = ", over all series" if result.series else ""
    words = (
        f"{name}: MAE {score(ours['mae'])} against the baseline's {score(theirs['mae'])}{every}."
    )
    return View("Past forecasts", (past_plot(run, series, stretches[at]), Line(words, "muted")))


def step_plot(result: ForecastResult, metric: str) -> Plot:
    steps = range(1, result.horizon + 1)
    style: Literal["line", "marker"] = "line" if result.horizon > 1 else "marker"
    ours, theirs = (
        [getattr(p, of)[metric] for p in result.by_step] for of in ("metrics", "baseline")
    )
    top = max(filter(None, ours + theirs), default=1)
    lines = (
        Series(steps, plotted(ours), result.model, style),
        Series(steps, plotted(theirs), BASELINE_WORDS[result.baseline.model], style, 1),
    )
    x, y = Axis(f"{result.period}s ahead", whole=True), Axis(limits=(0, top * 1.05))
    return Plot(f"{LABELS[metric]} by step ahead", lines, x, y)


@result_view(
    "steps",
    "By step",
    "Trust",
    order=1,
    choices=(METRIC,),
    help="The error at each step ahead, beside the best baseline's. It usually grows with the "
    "step. Where the two lines meet, the model has nothing left to add.",
)
def steps(run: Run, metric: str) -> View:
    return View("Error by step", (step_plot(run.result, metric),))


def _parts_grid(first: str, parts: Sequence[Part], metric: str) -> Grid:
    ours = [own.metrics[metric] for own in parts]

    def cells(own: Part) -> tuple[str, ...]:
        errors = (score(own.metrics[metric]), score(own.baseline[metric]))
        return (str(own.name), *errors, percent(own.coverage))

    longest = sorted(parts, key=lambda own: len(str(own.name)))[-1:]
    rows = lazy(len(parts), lambda at: cells(parts[at]), [*map(cells, (*longest, *parts[-1:]))])
    return Grid((first, LABELS[metric], "baseline", "covered"), rows, charts=(BarColumn(ours, 1),))


@result_view(
    "series",
    "By series",
    "Trust",
    order=2,
    applies=lambda result: bool(result.series),
    choices=(METRIC,),
    help="Each series' error beside the baseline's, the largest first. MASE compares series of "
    "different sizes. Enter opens a series' past forecasts.",
)
def by_series(run: Run, metric: str) -> View:
    result = run.result
    parts = sorted(result.by_series, key=lambda own: -(own.metrics[metric] or 0))
    wins = sum((own.metrics[metric] or 0) < (own.baseline[metric] or 0) for own in parts)
    grid = _parts_grid(" / ".join(result.series), parts, metric)
    words = f"Better than the baseline in {count(wins)} of {count(len(parts))} series."
    link = Link(grid, lambda row: OtherView("past", {"series": str(parts[row].name)}))
    return View("By series", (Line(words), grid), (link,))


@result_view(
    "coverage",
    "Coverage",
    "Trust",
    order=3,
    help="How often the values fell inside the intervals of past forecasts, each of which was set "
    "from earlier errors only. It should be near the level. The misses of one origin come "
    "together, so a few origins give only a rough figure.",
)
def coverage(run: Run) -> View:
    result = run.result
    steps, level = range(1, result.horizon + 1), result.level / 100
    shares = plotted([own.coverage for own in result.by_step])
    lines = (
        Series(steps, shares, "measured", "line" if result.horizon > 1 else "marker"),
        Series((0.5, result.horizon + 0.5), (level, level), f"{result.level:g}%", "guide"),
    )
    x, y = Axis(f"{result.period}s ahead", whole=True), Axis(limits=(min(0.5, *shares), 1))
    words = f"The {result.level:g}% intervals held {percent(result.coverage)} of past values"
    words += f", and {percent(result.test.coverage)} of the test set." if result.test else "."
    origins = replace(_parts_grid("forecast from", result.by_origin, "mae"), charts=())
    plot = Plot("Coverage by step ahead", lines, x, y)
    link = Link(origins, lambda row: OtherView("past", {"origin": str(row + 1)}))
    return View("Coverage", (Line(words), Beside(((plot,), (origins,)))), (link,))


@result_view(
    "models",
    "Models",
    "Trust",
    order=4,
    help="Every model and baseline, scored from the same origins. The weight is its share of the "
    "forecast. One model may score better than auto, but could only have been chosen in hindsight: "
    "auto's past forecasts were weighted by earlier errors alone.",
)
def models(run: Run) -> View:
    result = run.result
    tried = [result.cv, *(own for own in result.models if own.model != result.model)]
    weights = [own.weight or None for own in tried]
    header = ("model", *LABELS.values(), *["weight"] * any(weights))
    rows = [
        (own.model, *(score(own.metrics[m]) for m in LABELS), percent(weight) * bool(weight))
        for own, weight in zip(tried, weights, strict=True)
    ]
    shares = (BarColumn(weights, len(header) - 1, full=1),) * any(weights)
    grid = Grid(header, [row[: len(header)] for row in rows], marked=(0,), charts=shares)

    def opens(at: int) -> WholeList:
        own = tried[at]
        facts = [
            (label, f"{score(own.metrics[m])} ± {score(own.spread.get(m))} between origins")
            for m, label in LABELS.items()
        ]
        return in_full(own.model, facts)

    return View("Models", (grid,), (Link(grid, opens),))
