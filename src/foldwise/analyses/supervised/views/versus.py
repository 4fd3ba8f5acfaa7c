"""Two runs side by side."""

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.curves import DIAGONAL, FPR_AXIS, TPR_AXIS, UNIT
from foldwise.analyses.supervised.views.folds import METRIC
from foldwise.charts.chart import Axis, Dots, Plot, Series
from foldwise.engine.explanations.curves import curves, is_classification
from foldwise.engine.explanations.paired_test import Paired, pair, pairing
from foldwise.engine.explanations.residuals import is_regression, residuals
from foldwise.engine.metrics import METRICS, metrics_for
from foldwise.engine.options import OPTIONS, options_of
from foldwise.engine.result import Result
from foldwise.errors import InputError
from foldwise.text.numbers import MISSING, p_value, score
from foldwise.views.blocks import BarColumn, Beside, Grid, Line, View
from foldwise.views.result_view import Choice, RunContext, result_view
from foldwise.views.summary import spell_value

SIGNIFICANT = 0.05
_MOST_MEANS = 5


@result_view(
    "versus",
    "Scores",
    Group.VERSUS,
    paired=True,
    choices=(METRIC,),
    help="This run (A) beside another (B). Where both were scored on the same folds, each fold "
    "gives a fair pair, and Nadeau and Bengio's corrected t-test says whether the differences are "
    "more than luck. With a p-value above 0.05 the folds cannot tell the two apart, so prefer the "
    "simpler or quicker one.",
)
def versus(run: RunContext[Result], metric: str) -> View:
    runs = _both(run)
    if METRICS[metric].needs_quantile and runs[0].result.quantile != runs[1].result.quantile:
        raise InputError(
            f"The runs do not predict the same quantile, so {metric} cannot compare them."
        )
    if metric not in metrics_for(runs[1].result.task, runs[1].result.quantile):
        raise InputError(
            "One run predicts numeric values and the other classes, so no score is shared."
        )
    scores = [[f.get(metric) for f in r.result.cv.folds or (r.result.cv.metrics,)] for r in runs]
    dots = Dots(f"{METRICS[metric].label} by fold", _names(run), scores)
    own, other = (each.explain(pairing) for each in runs)
    means = [each.result.cv.metrics.get(metric) for each in runs]
    if own.folds != other.folds:
        why = "The runs were scored on different rows or folds, so their scores cannot be paired."
        return View("Two runs", (Line(why, "warning"), dots, _means(run, metric)))
    paired = pair(METRICS[metric], scores[0], scores[1], own.scored_to_fitted)
    figures = zip(*scores, paired.differences, strict=True)
    rows = [(str(fold), *map(score, each)) for fold, each in enumerate(figures, 1)]
    rows.append(("mean", *map(score, (*means, paired.mean))))
    # The bars take each run's colour where it is the better one, whichever way the metric runs.
    loss = METRICS[metric].loss
    pairs = [*zip(*scores, strict=True), means]
    leads = [None if a is None or b is None else loss(b) - loss(a) for a, b in pairs]
    bars = BarColumn(leads, after=3, header="lead of A")
    grid = Grid(("fold", "A", "B", "A - B"), rows, marked=(len(rows) - 1,), charts=(bars,))
    return View("Two runs", (_verdict(paired), dots, grid))


@result_view(
    "versus-spec",
    "Choices",
    Group.VERSUS,
    order=1,
    paired=True,
    help="The choices in which this run (A) and another (B) differ, and the parameters that their "
    "searches chose. Changing one thing at a time shows what made the difference.",
)
def versus_spec(run: RunContext[Result]) -> View:
    runs = _both(run)
    choices = [_choices(each) for each in runs]
    own, other = (
        {name: spell_value(value) for name, value in each.result.params.items()} | chosen
        for each, chosen in zip(runs, choices, strict=True)
    )
    rows = [
        (name, own.get(name, MISSING), other.get(name, MISSING))
        for name in choices[0] | choices[1]
        if own.get(name) != other.get(name)
    ]
    if not rows:
        return View("Choices", (Line("The two runs were made with the same choices.", "info"),))
    return View("Choices", (Grid(("", *_names(run)), rows, text_columns=(0, 1, 2), wrap=True),))


@result_view(
    "versus-curves",
    "Curves",
    Group.VERSUS,
    order=2,
    paired=True,
    applies=is_classification,
    choices=(Choice("label", lambda run: [one.label for one in run.explain(curves).classes]),),
    help="The ROC and precision-recall curves of this run (A) and another (B). The higher curve is "
    "the better model there. Where they cross, which is better depends on the threshold.",
)
def versus_curves(run: RunContext[Result], label: str) -> View:
    runs = _on_like_rows(run)
    each = [r.explain(curves).classes if r.result.classes else () for r in runs]
    found = [one for classes in each for one in classes if one.label == label]
    if len(found) < 2:
        raise InputError(f'The other run has no curve for the class "{label}".', "view")
    named = list(enumerate(zip(_names(run), found, strict=True)))
    rocs = (Series(one.roc.x, one.roc.y, name, colour=at) for at, (name, one) in named)
    recalls = (
        Series(one.precision_recall.x, one.precision_recall.y, name, colour=at)
        for at, (name, one) in named
    )
    roc = Plot(f"ROC, {held_out_words(run)}", (DIAGONAL, *rocs), FPR_AXIS, TPR_AXIS)
    axes = Axis("recall", UNIT), Axis("precision", UNIT)
    return View(
        "Curves", (Beside(((roc,), (Plot("Precision and recall", tuple(recalls), *axes),))),)
    )


@result_view(
    "versus-residuals",
    "Residuals",
    Group.VERSUS,
    order=2,
    paired=True,
    applies=is_regression,
    help="The mean residual along the predictions, for this run (A) and another (B). The line that "
    "keeps nearer to zero belongs to the model that misses less of the shape.",
)
def versus_residuals(run: RunContext[Result]) -> View:
    runs = _on_like_rows(run)
    if not is_regression(runs[1].result):
        raise InputError("The other run predicts classes, so it has no residuals.", "view")
    found = [each.explain(residuals) for each in runs]
    lines = [
        Series(one.trend_predicted, one.trend_residual, name, colour=at)
        for at, (name, one) in enumerate(zip(_names(run), found, strict=True))
    ]
    across = [x for line in lines for x in line.x]
    zero = Series((min(across), max(across)), (0, 0), style="guide")
    axes = Axis(f"predicted {run.result.target[0]}"), Axis("actual - predicted")
    return View(
        "Residuals", (Plot(f"Mean residual, {held_out_words(run)}", (zero, *lines), *axes),)
    )


def _means(run: RunContext[Result], metric: str) -> Grid:
    """Return each run's rows and mean scores: `metric`, and the next few that both have."""
    results = [each.result for each in _both(run)]
    shared = metrics_for(results[0].task, results[0].quantile)
    names = [own for own in shared if all(own in each.cv.metrics for each in results)]
    rows = [("training rows", *(f"{each.rows.train:,}" for each in results))]
    rows += [
        (METRICS[name].label, *(score(each.cv.metrics.get(name)) for each in results))
        for name in list(dict.fromkeys((metric, *names)))[:_MOST_MEANS]
    ]
    return Grid(("", *_names(run)), rows, marked=(1,))


def _verdict(paired: Paired) -> Line:
    if paired.p_value is None:
        return Line("With one score each, there is no telling whether they really differ.", "info")
    folds, p = len(paired.differences), p_value(paired.p_value)
    tally = f"A is better on {paired.wins} of {folds} folds, and B on {paired.losses}"
    if paired.p_value < SIGNIFICANT:
        return Line(f"{tally}: more than luck (p {p}).", "good")
    return Line(f"{tally}: that may be luck (p {p}).", "info")


def _both(run: RunContext[Result]) -> tuple[RunContext[Result], RunContext]:
    assert run.other is not None
    return run, run.other


def _on_like_rows(run: RunContext[Result]) -> tuple[RunContext[Result], RunContext]:
    """Return both runs, if their views show the same kind of rows."""
    own, other = _both(run)
    if held_out_words(own) != held_out_words(other):
        raise InputError(
            "Only one of these runs has opened its test set, so their curves are of different "
            "rows. Compare their scores on the folds, or open the other test set too.",
            "view",
        )
    return own, other


def _names(run: RunContext[Result]) -> list[str]:
    return [
        f"{letter} {r.spec.name or r.result.model}"
        for letter, r in zip("AB", _both(run), strict=True)
    ]


def _choices(run: RunContext[Result]) -> dict[str, str]:
    """Return a run's choices as they are typed, with its model and tuned values."""
    spec, result = run.spec, run.result
    chosen = (OPTIONS[name] for name in options_of(spec) if name in OPTIONS and name != "params")
    typed = {each.name: " ".join(each.shape.words(each.of(spec))) for each in chosen}
    resolved = {
        "file": spec.file or "-",
        "model": result.model,
        "training rows": f"{result.rows.train:,}",
    }
    return typed | resolved | {name: spell_value(value) for name, value in result.chosen.items()}
