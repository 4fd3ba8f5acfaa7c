"""How much the scores vary: between folds, and on the test set."""

from collections.abc import Sequence
from functools import partial

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.held_rows import fold_rows
from foldwise.analyses.supervised.views.scope import baseline_note, period_grid, trimming_notes
from foldwise.analyses.supervised.views.search import tuning_note
from foldwise.charts.chart import Dots
from foldwise.engine.explanations.intervals import intervals
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.result import Result
from foldwise.text.numbers import count, score
from foldwise.views.blocks import BarColumn, Grid, Line, View
from foldwise.views.links import Link, OtherView, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import Choice, RunContext, result_view


def _metric_options(run: RunContext[Result]) -> Sequence[str]:
    return list(
        dict.fromkeys((run.result.metric, *metrics_for(run.result.task, run.result.quantile)))
    )


METRIC = Choice("metric", _metric_options)


@result_view(
    "folds",
    "Scores",
    Group.FOLDS,
    metrics=lambda run: metrics_for(run.result.task, run.result.quantile),
    choices=(METRIC,),
    help="Each dot is one fold's score on its held-out rows, for the model and for the baseline. "
    "Good is a tight cluster well clear of the baseline's. The table has every metric: the mean "
    "over the folds, their spread, and the score on the rows that the final model was fitted to. "
    "A fitted score far above the held-out one is overfitting. By time, each fold's dates are "
    "listed too. Enter on a metric lists its folds beside the baseline's, and on a fold its rows.",
)
def folds(run: RunContext[Result], metric: str) -> View:
    result = run.result
    notes = filter(None, [baseline_note(result), *trimming_notes(result), tuning_note(run)])
    dates = period_grid(result, metric)
    names = _metric_names(result)
    grid = _metrics_grid(result, names, metric)
    links = [Link(own, partial(fold_rows, run)) for own in dates]
    links.append(Link(grid, lambda at: _fold_list(run, names[at]), *grid.marked))
    return View("Folds", (fold_dots(run, metric), *dates, grid, *notes), tuple(links))


def to_folds(grid: Grid, metrics: Sequence[str]) -> Link:
    """Return a link from each row of a table of scores to that metric's folds."""
    return Link(grid, lambda at: OtherView("folds", {"metric": metrics[at]}), *grid.marked)


def _fold_list(run: RunContext[Result], metric: str) -> WholeList:
    """Return what lists one metric's score on each fold, beside the baseline's."""
    dots, label = fold_dots(run, metric), METRICS[metric].label
    if all(value is None for value in dots.values[0]):
        fitted = score(run.result.fitted.get(metric))
        return in_full(label, [("fitted rows", fitted), ("held-out rows", "no score")])
    rows = [
        (str(fold), *map(score, scores))
        for fold, scores in enumerate(zip(*dots.values, strict=False), 1)
    ]
    grid = Grid(("fold", *dots.labels), rows, charts=(BarColumn(dots.values[0], after=1),))
    return WholeList(dots.title, lambda: Link(grid, partial(fold_rows, run)))


def fold_dots(run: RunContext[Result], metric: str) -> Dots:
    """Return each fold's score, for the model and for the baseline."""
    result = run.result
    cv, baseline = result.cv, result.baseline
    own = [fold.get(metric) for fold in cv.folds or (cv.metrics,)]
    base = [fold.get(metric) for fold in baseline.folds or (baseline.metrics,)]
    title = f"{METRICS[metric].label} on {result.validation}"
    return Dots(title, (result.model, "baseline"), (own, base))


def _metric_names(result: Result) -> list[str]:
    only_fitted = (name for name in result.fitted if name not in result.cv.metrics)
    return [*metrics_for(result.task, result.quantile), *only_fitted]


def _metrics_grid(result: Result, names: Sequence[str], metric: str) -> Grid:
    """Return every metric over the folds, with `metric` marked."""
    cv, baseline = result.cv, result.baseline
    rows = []
    for name in names:
        scores = [value for fold in cv.folds if (value := fold.get(name)) is not None]
        figures = (
            *(cv.metrics.get(name), cv.spread.get(name)),
            *(min(scores, default=None), max(scores, default=None)),
            *(baseline.metrics.get(name), result.fitted.get(name)),
        )
        rows.append((METRICS[name].label, *map(score, figures)))
    header = ("", "held out", "±sd", "lowest", "highest", "baseline", "fitted")
    return Grid(header, rows, marked=(names.index(metric),))


@result_view(
    "intervals",
    "Test intervals",
    Group.FOLDS,
    order=1,
    applies=lambda result: result.test is not None,
    metrics=lambda run: metrics_for(run.result.task, run.result.quantile),
    help="Another test set of the same size would give somewhat different scores. The interval "
    "shows how different: the test rows are drawn again with replacement many times, and the "
    "middle 95% of the scores is kept. Good is a narrow interval that leaves out the baseline. "
    "Two models whose scores lie well within each other's intervals may be equally good.",
)
def intervals_view(run: RunContext[Result]) -> View:
    result, found = run.result, run.explain(intervals)
    assert result.test is not None
    names = metrics_for(result.task, result.quantile)
    rows = []
    for name in names:
        low, high = found.bounds.get(name, (None, None))
        figures = (result.test.scores.metrics.get(name), low, high)
        beside = (result.test.baseline.metrics.get(name), result.cv.metrics.get(name))
        rows.append((METRICS[name].label, *map(score, (*figures, *beside))))
    title = f"95% bootstrap intervals, test set of {count(result.rows.test, 'row')}"
    header = ("", "test", "from", "to", "baseline", "folds")
    grid = Grid(header, rows, title, marked=(names.index(result.metric),))
    drawn = f"whole groups by {result.split.group}" if result.split.group else "its rows"
    if found.period > 1:
        drawn = f"periods of {count(found.period, 'row')}"
    elif result.split.copies and not result.split.group:
        drawn += ", each with its copies"
    if found.borrowed:
        drawn += ", from the folds too as the test set has few"
    note = (
        f"From {count(found.resamples, 'resample')} of {drawn}. "
        f"{count(result.test.looks, 'look')} at this test set so far."
    )
    return View("Test intervals", (grid, Line(note, "muted")), (to_folds(grid, names),))
