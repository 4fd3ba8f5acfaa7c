"""ROC, precision-recall and calibration curves."""

from collections.abc import Callable, Sequence

from foldwise.analyses.supervised.views import Group, held_out_words, is_balanced
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.curves import ClassCurves, curves, is_classification
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.text.numbers import percent, score
from foldwise.views.blocks import Beside, Block, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import Choice, RunContext, result_view

EVERY_CLASS = "(all)"
MOST_CURVES = 6
UNIT = (0.0, 1.0)
DIAGONAL = Series(UNIT, UNIT, style="guide")
FPR_AXIS = Axis("false positive rate", UNIT)
TPR_AXIS = Axis("true positive rate", UNIT)


def _class_options(run: RunContext[Result]) -> Sequence[str]:
    labels = [one.label for one in run.explain(curves).classes]
    return labels if len(labels) == 1 else [EVERY_CLASS, *labels]


CLASS = Choice("label", _class_options, arrows=True)


def chosen_curves(
    run: RunContext[Result], label: str = EVERY_CLASS, most: int = MOST_CURVES
) -> list[ClassCurves]:
    """Return one class's curves, or those of the `most` classes with the lowest ROC AUC."""
    found = [one for one in run.explain(curves).classes if label in (EVERY_CLASS, one.label)]
    hardest = sorted(found, key=lambda one: one.roc_auc)[:most]
    return sorted(hardest, key=lambda one: one.position)


def roc_plot(run: RunContext[Result], shown: Sequence[ClassCurves]) -> Plot:
    """Return the ROC curves. A single curve also marks the run's threshold."""
    lines = [Series(one.roc.x, one.roc.y, _legend(run, one), colour=one.position) for one in shown]
    if len(shown) == 1:
        lines.append(Series([shown[0].fpr], [shown[0].recall], style="marker"))
    return Plot(_title("ROC", run, shown), (DIAGONAL, *lines), FPR_AXIS, TPR_AXIS)


@result_view(
    "roc",
    "ROC",
    Group.CLASSES,
    order=2,
    applies=is_classification,
    choices=(CLASS,),
    help="As the threshold falls, the curve shows the share of positives caught (up) against the "
    "share of negatives wrongly flagged (across). The diagonal is guessing, and the marker is "
    "where the model's own labels lie. The area under the curve, AUC, is the chance that a "
    "positive row gets a higher probability than a negative one: 0.5 is useless and 1 is perfect. "
    "With more classes, each has a curve against the rest.",
)
def roc(run: RunContext[Result], label: str) -> View:
    shown = _some_curves(run, label)
    if run.spec.cv == "loo" and run.result.test is None:
        note = "Leave-one-out pools many models, which biases the curve, so it has no AUC."
        return View("ROC curve", (roc_plot(run, shown), Line(note, "info")))
    columns = {"AUC": lambda one: score(one.roc_auc)}
    return View("ROC curve", *_with_figures(run, "roc", label, roc_plot(run, shown), columns))


@result_view(
    "precision-recall",
    "Precision-recall",
    Group.CLASSES,
    order=3,
    applies=is_classification,
    choices=(CLASS,),
    help="As the threshold falls, more positives are found (recall, across) and usually fewer of "
    "the rows flagged are right (precision, up). Guessing gives a flat line at the class's share "
    "of the rows. Average precision (AP) sums the curve up. A good curve stays high far to the "
    "right. When positives are rare, this tells more than the ROC curve does.",
)
def precision_recall(run: RunContext[Result], label: str) -> View:
    shown = _some_curves(run, label)
    lines = [
        Series(
            one.precision_recall.x, one.precision_recall.y, _legend(run, one), "line", one.position
        )
        for one in shown
    ]
    if len(shown) == 1:
        lines.insert(0, Series(UNIT, (shown[0].share, shown[0].share), style="guide"))
        if shown[0].precision is not None:
            lines.append(Series([shown[0].recall], [shown[0].precision], style="marker"))
    title = _title("Precision and recall", run, shown)
    plot = Plot(title, tuple(lines), Axis("recall", UNIT), Axis("precision", UNIT))
    columns = {
        "AP": lambda one: score(one.average_precision),
        "chance": lambda one: score(one.share),
    }
    blocks, links = _with_figures(run, "precision-recall", label, plot, columns)
    return View("Precision-recall curve", blocks, links)


@result_view(
    "calibration",
    "Calibration",
    Group.CLASSES,
    order=4,
    applies=is_classification,
    choices=(CLASS,),
    help="Whether the probabilities match the observed rates. Rows are put in bins by predicted "
    "probability (across), and each point shows the share that really were positive (up). On the "
    "diagonal, 70% means seven times in ten; below it the model promises too much, and above it "
    "too little. The gap is the mean distance from the diagonal, and a few percent is good. The "
    "Brier score is the mean squared error of the probabilities, and lower is better.",
)
def calibration(run: RunContext[Result], label: str) -> View:
    shown = _some_curves(run, label)
    lines = [
        Series(one.calibration.x, one.calibration.y, _legend(run, one), colour=one.position)
        for one in shown
    ]
    if len(shown) == 1:
        lines.append(Series(lines[0].x, lines[0].y, style="marker", colour=lines[0].colour))
    axes = Axis("predicted probability", UNIT), Axis("share that were positive", UNIT)
    plot = Plot(_title("Calibration", run, shown), (DIAGONAL, *lines), *axes)
    columns = {
        "gap": lambda one: percent(one.calibration_error, 1),
        "Brier": lambda one: score(one.brier),
    }
    blocks, links = _with_figures(run, "calibration", label, plot, columns)
    if is_balanced(run) and not run.spec.calibrate:
        note = "Resampling and class weights inflate the probabilities of rare classes."
        blocks = (*blocks, Line(f"{note} --calibrate corrects that.", "info"))
    return View("Calibration curve", blocks, links)


def _some_curves(run: RunContext[Result], label: str) -> list[ClassCurves]:
    if shown := chosen_curves(run, label):
        return shown
    raise InputError(
        f"The {held_out_words(run)} rows are all of one class, so there is no curve.", "view"
    )


def _title(name: str, run: RunContext[Result], shown: Sequence[ClassCurves]) -> str:
    some = f", hardest {len(shown)}" if 1 < len(shown) < len(run.explain(curves).classes) else ""
    return f"{name}, {held_out_words(run)}{some}"


def _legend(run: RunContext[Result], one: ClassCurves) -> str:
    return "" if run.result.task is Task.BINARY else one.label


def _with_figures(
    run: RunContext[Result],
    view: str,
    label: str,
    plot: Plot,
    columns: dict[str, Callable[[ClassCurves], str]],
) -> tuple[tuple[Block, ...], tuple[Link, ...]]:
    """Return the plot with every class's figures: under it for one class, else beside it.

    Enter on a class shows its curve alone, and then all of them again.
    """
    found = run.explain(curves)
    pooled = "all folds pooled" if run.result.test is None else ""
    blocks: list[Block]
    links = []
    if len(found.classes) == 1:
        figures = [f"{name} {write(found.classes[0])}" for name, write in columns.items()]
        parts = (f"positive {found.classes[0].label}", *figures, pooled)
        blocks = [plot, Line(" · ".join(filter(None, parts)))]
    else:
        rows = [(one.label, *(write(one) for write in columns.values())) for one in found.classes]
        noun = "label" if run.result.task is Task.MULTILABEL else "class"
        marked = tuple(at for at, row in enumerate(rows) if row[0] == label)
        grid = Grid((noun, *columns), rows, pooled.capitalize(), marked=marked)
        blocks = [Beside(((grid,), (plot,)))]
        then = [EVERY_CLASS if row[0] == label else row[0] for row in rows]
        links.append(Link(grid, lambda at: OtherView(view, {"label": then[at]})))
    if found.absent:
        blocks.append(
            Line(f"No rows here to draw a curve for: {', '.join(found.absent)}.", "muted")
        )
    return tuple(blocks), tuple(links)
