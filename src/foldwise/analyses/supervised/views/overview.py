"""A run's overview: its scores beside the baseline, one chart, and the verdict."""

from collections.abc import Sequence
from dataclasses import replace

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.classes import confusion_matrix, to_cells, to_classes
from foldwise.analyses.supervised.views.curves import (
    calibration,
    chosen_curves,
    precision_recall,
    roc,
    roc_plot,
)
from foldwise.analyses.supervised.views.features.importance import importance_view
from foldwise.analyses.supervised.views.folds import fold_dots, to_folds
from foldwise.analyses.supervised.views.residuals import (
    predicted,
    predicted_plot,
    qq,
    residual_plot,
    residuals_view,
)
from foldwise.analyses.supervised.views.verdict import LINE_WIDTH, ROOM_LINES, verdict_lines
from foldwise.charts.chart import Bars, Matrix
from foldwise.charts.text_layout import wrap
from foldwise.engine.explanations.confusion import by_class
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.importance import importance
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import compact, count, fixed, score
from foldwise.text.safe import shorten
from foldwise.views.blocks import BarColumn, Beside, Block, Grid, Line, View, charts_in
from foldwise.views.result_view import ResultView, RunContext, Tile, result_view
from foldwise.views.runs import fold_lines
from foldwise.views.split import announces, is_guessed, split_sentence, split_words

_HEADLINE_METRICS = {
    Task.BINARY: ("roc_auc", "accuracy", "precision", "recall", "f1"),
    Task.MULTICLASS: ("f1", "accuracy", "precision", "recall", "roc_auc"),
    Task.MULTILABEL: ("f1", "accuracy", "precision", "recall", "roc_auc"),
    Task.REGRESSION: ("rmse", "mae", "r2", "mse"),
}
_QUANTILE_METRICS = ("pinball", "d2_pinball", "mae", "rmse")
_SHORT_LABELS = {
    "pinball": "pinball",
    "balanced_accuracy": "bal. acc.",
    "average_precision": "avg prec.",
}
MOST_CLASSES = 4
_PANE_METRICS = 7
_PANE_CLASSES = 6
_MOST_BARS = 30
_SMALL_VERDICT = 5
"""The lines that an 80x24 screen has left under legible plots."""
_PANE_VERDICT = 10


def headline_metrics(result: Result) -> list[str]:
    """Return the few metrics that sum a run up, with the one that ranks it first."""
    usual = _QUANTILE_METRICS if result.quantile else _HEADLINE_METRICS[result.task]
    return list(dict.fromkeys((result.metric, *usual)))[: len(usual)]


def headline(result: Result, width: int = 200) -> str:
    """Return what was learned from which rows. To fit `width`, the count goes before any name."""
    target = result.target[0] if len(result.target) == 1 else count(len(result.target), "label")
    folds = result.validation
    if len(result.cv.folds) > 1:
        folds = f"{count(len(result.cv.folds), 'fold')} {split_words(result.split)}".rstrip()
    test = "test set sealed" if result.rows.test else "no test set"
    if result.test is not None:
        test = "test set open"
    facts = f" · {folds}, {count(result.rows.train, 'row')} · {test}"
    subject = f"{result.model} → {target}"
    if len(subject + facts) > width:
        facts = f" · {folds} · {test}"
    if result.positive is not None:
        forms = (f"{subject} (positive {result.positive})", f"{subject} = {result.positive}")
        subject = next((form for form in forms if len(form + facts) <= width), subject)
    return shorten(subject, max(width - len(facts), 12)) + facts


def _panes(run: RunContext[Result]) -> list[list[Tile]]:
    """Return the overview as rows of panes, with more of them on the largest windows."""
    result, large = run.result, run.room == "large"
    scored = (
        name
        for name in metrics_for(result.task, result.quantile)
        if result.cv.metrics.get(name) is not None
    )
    names = list(dict.fromkeys((*headline_metrics(result), *scored)))
    shown = names if large else names[:_PANE_METRICS]
    scores = Tile("Scores", "folds", lambda: (_scores(result, shown),), 3)
    folds = Tile("Folds", "folds", lambda: (fold_dots(run, result.metric),), 2)
    verdict = Tile("Verdict", "alerts", lambda: _framed(run, (), _PANE_VERDICT), 3)
    matters = Tile("What matters", "importance", lambda: _what_matters(run))

    def chart(view: ResultView, at: int = 0) -> Tile:
        return Tile(view.title, view.name, lambda: charts_in(view.draw(run))[at:][:1])

    if result.task is Task.REGRESSION:
        plots = [chart(predicted), chart(residuals_view)]
        if large:
            return [[scores, verdict, folds], plots, [matters, chart(qq), chart(qq, 1)]]
        few = Tile("What matters", "importance", lambda: _what_matters(run, _PANE_METRICS), 3)
        return [[scores, folds], plots, [verdict, few]]
    most = _PANE_CLASSES + 2 * large
    opened = "report" if result.task is Task.MULTILABEL else "confusion"
    classes = Tile(opened.title(), opened, lambda: (_classes(run, most),), 2)
    if large:
        last = [matters, chart(calibration), Tile("Folds", "folds", lambda: _by_fold(run))]
        return [[scores, classes, verdict], [chart(roc), chart(precision_recall)], last]
    return [[scores, classes], [chart(roc), matters], [verdict, folds]]


@result_view(
    "overview",
    "Overview",
    Group.OVERVIEW,
    metrics=lambda run: headline_metrics(run.result),
    panes=_panes,
    help="Each score is the mean over the folds, on rows that the model was not fitted to, and "
    "±sd is how much it varies between them. The baseline predicts the commonest class or the "
    "mean, or by time the latest known value if that does better. A good model beats it by several "
    "times ±sd. With more than two classes, precision, recall and F1 are averages over the "
    "classes. Once the test set is open, the baseline, the matrix and the charts are the test "
    "set's. The verdict below gives the most telling alerts.",
)
def overview(run: RunContext[Result]) -> View:
    stacks: tuple[tuple[Block, ...], ...]
    scores = _scores(run.result)
    links = [to_folds(scores, headline_metrics(run.result))]
    if run.result.task is Task.REGRESSION:
        stacks = ((scores, residual_plot(run, small=True)), (predicted_plot(run),))
    else:
        # The legend of more curves would take the lines that a small screen has for the plot.
        few = len(run.result.classes or ()) <= MOST_CLASSES
        curves = chosen_curves(run, most=MOST_CLASSES if few else 2)
        classes = _classes(run)
        links.append(to_cells(classes) if isinstance(classes, Matrix) else to_classes(run, classes))
        stacks = ((scores, classes), (roc_plot(run, curves),) if curves else ())
    # A second plot or a legend takes lines that the binary overview has for its verdict.
    tight = run.room == "small" and run.result.task is not Task.BINARY
    room = _SMALL_VERDICT if tight else ROOM_LINES
    return View(headline(run.result), _framed(run, (Beside(stacks),), room), tuple(links))


def _framed(run: RunContext[Result], figures: tuple[Block, ...], room: int) -> tuple[Block, ...]:
    """Return the figures with the reason for a guessed split above, and the verdict below."""
    result = run.result
    if not is_guessed(result.split, run.spec):
        return (*figures, *verdict_lines(run, room))
    why = split_sentence(result.split)
    others = tuple(alert for alert in result.alerts if not announces(alert, result.split))
    rest = replace(run, result=replace(result, alerts=others))
    return (Line(why, "info"), *figures, *verdict_lines(rest, room, len(wrap(why, LINE_WIDTH))))


def _scores(result: Result, names: Sequence[str] = ()) -> Grid:
    """Return the headline scores; or those named, with a bar for each that runs from 0 to 1."""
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
        for name in names or headline_metrics(result)
    ]
    own = next(iter(columns.values()))
    shares = [own.get(name) if METRICS[name].higher_is_better else None for name in names]
    bars = (BarColumn(shares, after=len(columns), full=1),) if names and result.classes else ()
    return Grid(("", *columns), rows, marked=(0,), charts=bars)


def _narrow(value: float | None) -> str:
    """Return a score in few enough digits to leave room for the chart."""
    return compact(value) if value is not None and abs(value) >= 1e7 else score(value)


def _classes(run: RunContext[Result], most: int = MOST_CLASSES) -> Matrix | Grid:
    """Return the confusion matrix if it is small, or else the weakest classes."""
    multilabel, classes = run.result.task is Task.MULTILABEL, run.result.classes or ()
    if not multilabel and len(classes) <= most:
        return confusion_matrix(run)
    present = {label: t for label, t in run.explain(by_class).tallies.items() if t.support}
    weakest = sorted(present.items(), key=lambda item: item[1].f1 or 0.0)[:most]
    rows = [(label, count(round(t.support)), score(t.recall), score(t.f1)) for label, t in weakest]
    first = f"weakest of {len(classes)}" if len(classes) > most else "label"
    return Grid((first, "weight" if run.spec.weight else "rows", "recall", "F1"), rows)


def _what_matters(run: RunContext[Result], most: int = _MOST_BARS) -> tuple[Block, ...]:
    """Return the importances once they are computed, and until then the cheaper associations."""
    if run.stored.explanation(importance.name) is not None:
        bars = charts_in(importance_view.draw(run))[0]
        assert isinstance(bars, Bars)
        return (Bars(bars.title, bars.labels[:most], bars.values[:most], bars.notes[:most]),)
    strengths = dict(list(run.explain(features).strengths.items())[:most])
    notes = [fixed(value, 2) for value in strengths.values()]
    return (Bars("Association with the target", list(strengths), list(strengths.values()), notes),)


def _by_fold(run: RunContext[Result]) -> tuple[Block, ...]:
    """Return the model's and the baseline's scores as lines, or as dots if there is one fold."""
    dots = fold_dots(run, run.result.metric)
    if len(dots.values[0]) < 2:
        return (dots,)
    return (
        replace(fold_lines(list(zip(dots.labels, dots.values, strict=True))), title=dots.title),
    )
