"""A run at a glance: its scores beside the baseline, one chart, and the verdict."""

from contextlib import suppress
from dataclasses import replace

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.classes import confusion_matrix
from foldwise.analyses.supervised.views.curves import (
    calibration,
    chosen_curves,
    precision_recall,
    roc,
    roc_plot,
)
from foldwise.analyses.supervised.views.folds import fold_dots, fold_grid
from foldwise.analyses.supervised.views.residuals import (
    predicted,
    predicted_plot,
    qq,
    residual_plot,
    residuals_view,
)
from foldwise.analyses.supervised.views.verdict import LINE_WIDTH, ROOM_LINES, verdict_lines
from foldwise.charts.canvas import wrap
from foldwise.engine.explanations.confusion import by_class
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.text.numbers import compact, count, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import Beside, Block, Grid, Line, View, charts_in
from foldwise.views.result_view import RunContext, result_view
from foldwise.views.split import announces, is_guessed, split_sentence, split_words

_HEADLINE_METRICS = {
    Task.BINARY: ("roc_auc", "accuracy", "precision", "recall", "f1"),
    Task.MULTICLASS: ("f1", "accuracy", "precision", "recall", "roc_auc"),
    Task.MULTILABEL: ("f1", "accuracy", "precision", "recall", "roc_auc"),
    Task.REGRESSION: ("rmse", "mae", "r2", "mse"),
}
_SHORT_LABELS = {"balanced_accuracy": "bal. acc.", "average_precision": "avg prec."}
MOST_CLASSES = 4
NAME_WIDTH = 14
_SMALL_VERDICT = 5
"""The lines that an 80x24 screen has left under legible plots."""
_LARGE_VERDICT = 14


def headline_metrics(result: Result) -> list[str]:
    """Return the few metrics that sum a run up, with the one that ranks it first."""
    usual = _HEADLINE_METRICS[result.task]
    return list(dict.fromkeys((result.metric, *usual)))[: len(usual)]


def headline(result: Result, width: int = 200) -> str:
    """Return what was learned from which rows, cutting only the names to fit `width`."""
    target = result.target[0] if len(result.target) == 1 else count(len(result.target), "label")
    folds = result.validation
    if len(result.cv.folds) > 1:
        folds = f"{count(len(result.cv.folds), 'fold')} {split_words(result.split)}".rstrip()
    test = "test set sealed" if result.rows.test else "no test set"
    if result.test is not None:
        test = "test set open"
    facts = f" · {folds}, {count(result.rows.train, 'row')} · {test}"
    subject = f"{result.model} → {target}"
    if result.positive is not None:
        forms = (f"{subject} (positive {result.positive})", f"{subject} = {result.positive}")
        subject = next((form for form in forms if len(form + facts) <= width), subject)
    return shorten(subject, max(width - len(facts), 12)) + facts


@result_view(
    "overview",
    "Overview",
    Group.OVERVIEW,
    metrics=lambda run: headline_metrics(run.result),
    help="Each score is the mean over the folds, on rows that the model was not fitted to, and "
    "±sd is how much it varies between them. The baseline predicts the commonest class or the "
    "mean, or by time the latest known value if that does better. A good model beats it by several "
    "times ±sd. With more than two classes, precision, recall and F1 are averages over the "
    "classes. Once the test set is open, the baseline, the matrix and the charts are the test "
    "set's. The verdict below gives the most telling alerts.",
)
def overview(run: RunContext[Result]) -> View:
    if run.room == "large":
        return View(headline(run.result), _framed(run, _dashboard(run), _LARGE_VERDICT))
    stacks: tuple[tuple[Block, ...], ...]
    if run.result.task is Task.REGRESSION:
        stacks = ((_scores(run.result), residual_plot(run, small=True)), (predicted_plot(run),))
    else:
        # The legend of more curves would take the lines that a small screen has for the plot.
        few = len(run.result.classes or ()) <= MOST_CLASSES
        curves = chosen_curves(run, most=MOST_CLASSES if few else 2)
        stacks = ((_scores(run.result), _classes(run)), (roc_plot(run, curves),) if curves else ())
    # A second plot or a legend takes lines that the binary overview has for its verdict.
    tight = run.room == "small" and run.result.task is not Task.BINARY
    room = _SMALL_VERDICT if tight else ROOM_LINES
    return View(headline(run.result), _framed(run, (Beside(stacks),), room))


def _framed(run: RunContext[Result], figures: tuple[Block, ...], room: int) -> tuple[Block, ...]:
    """Return the figures with the reason for a guessed split above, and the verdict below."""
    result = run.result
    if not is_guessed(result.split, run.spec):
        return (*figures, *verdict_lines(run, room))
    why = split_sentence(result.split)
    others = tuple(alert for alert in result.alerts if not announces(alert, result.split))
    rest = replace(run, result=replace(result, alerts=others))
    return (Line(why, "info"), *figures, *verdict_lines(rest, room, len(wrap(why, LINE_WIDTH))))


def _dashboard(run: RunContext[Result]) -> tuple[Beside, Beside]:
    """Return two rows, each of figures and then of charts that have views of their own."""
    figures: tuple[Block, ...] = (_scores(run.result),)
    views = [predicted, residuals_view, qq]
    if run.result.task is not Task.REGRESSION:
        figures, views = (*figures, _classes(run)), [roc, precision_recall, calibration]
    charts: list[tuple[Block, ...]] = []
    for view in views:
        with suppress(InputError):  # The view itself says why this run has no such chart.
            charts += [(chart,) for chart in charts_in(view.draw(run))]
    by_fold = (fold_dots(run, run.result.metric), fold_grid(run, run.result.metric))
    return Beside((figures, *charts[:2])), Beside((by_fold, *charts[2:]))


def _scores(result: Result) -> Grid:
    cv, test = result.cv, result.test
    columns = {"model": cv.metrics, "±sd": cv.spread, "baseline": result.baseline.metrics}
    if test is not None:
        columns = {"test": test.scores.metrics, "baseline": test.baseline.metrics}
        columns |= {"folds": cv.metrics, "±sd": cv.spread}
    if len(cv.folds) < 2:
        del columns["±sd"]
    rows = [
        (
            _SHORT_LABELS.get(name, METRICS[name].label),
            *(_narrow(metrics.get(name)) for metrics in columns.values()),
        )
        for name in headline_metrics(result)
    ]
    return Grid(("", *columns), rows, marked=(0,))


def _narrow(value: float | None) -> str:
    """Return a score in few enough digits to leave room for the chart."""
    return compact(value) if value is not None and abs(value) >= 1e7 else score(value)


def _classes(run: RunContext[Result]) -> Block:
    """Return the confusion matrix if it is small, or else the weakest classes."""
    multilabel, classes = run.result.task is Task.MULTILABEL, run.result.classes or ()
    if not multilabel and len(classes) <= MOST_CLASSES:
        return confusion_matrix(run)
    present = {label: t for label, t in run.explain(by_class).tallies.items() if t.support}
    weakest = sorted(present.items(), key=lambda item: item[1].f1 or 0.0)[:MOST_CLASSES]
    rows = [(label, count(round(t.support)), score(t.recall), score(t.f1)) for label, t in weakest]
    first = f"weakest of {len(classes)}" if len(classes) > MOST_CLASSES else "label"
    return Grid((first, "weight" if run.spec.weight else "rows", "recall", "F1"), rows)
