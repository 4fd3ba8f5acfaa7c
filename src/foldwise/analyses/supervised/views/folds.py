"""How much the scores vary: between folds, and on the test set."""

from collections.abc import Sequence

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.scope import baseline_note, period_grid, trimming_notes
from foldwise.analyses.supervised.views.search import tuning_note
from foldwise.charts.chart import Dots
from foldwise.engine.explanations.intervals import intervals
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.result import Result
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Grid, Line, View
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
    "listed too.",
)
def folds(run: RunContext[Result], metric: str) -> View:
    result = run.result
    notes = filter(None, [baseline_note(result), *trimming_notes(result), tuning_note(run)])
    dates = period_grid(result, metric)
    return View("Folds", (fold_dots(run, metric), *dates, fold_grid(run, metric), *notes))


def fold_dots(run: RunContext[Result], metric: str) -> Dots:
    """Return each fold's score, for the model and for the baseline."""
    result = run.result
    cv, baseline = result.cv, result.baseline
    own = [fold.get(metric) for fold in cv.folds or (cv.metrics,)]
    base = [fold.get(metric) for fold in baseline.folds or (baseline.metrics,)]
    title = f"{METRICS[metric].label} on {result.validation}"
    return Dots(title, (result.model, "baseline"), (own, base))


def fold_grid(run: RunContext[Result], metric: str) -> Grid:
    """Return every metric over the folds, with `metric` marked."""
    result = run.result
    cv, baseline = result.cv, result.baseline
    names = [
        *metrics_for(result.task, result.quantile),
        *(n for n in result.fitted if n not in cv.metrics),
    ]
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
    return View("Test intervals", (grid, Line(note, "muted")))
