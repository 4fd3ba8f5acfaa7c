"""The sigmoid, the ANOVA table, and a map of predictions over two features."""

from itertools import pairwise

from foldwise.analyses.supervised.views import Group, held_out_words, target_transform
from foldwise.analyses.supervised.views.features.coefficients import outcome
from foldwise.analyses.supervised.views.features.dependence import (
    PLANE_CHOICES,
    fixed_features_note,
    regions_of,
)
from foldwise.analyses.supervised.views.knob import change, knob_choice, knob_lines
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.datasets.reading import Kind
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.mechanisms.regression import anova, sigmoid, surface
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import count, number, p_value, percent, score
from foldwise.views.blocks import BarColumn, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import Choice, RunContext, result_view

LOG_ODDS = "(log odds)"
CLEARANCE = 0.1


def _axes(run: RunContext[Result]) -> list[str]:
    numbers = run.explain(features).of_kind(Kind.NUMERIC)
    return [*numbers, LOG_ODDS] if len(run.result.features) == 1 else [LOG_ODDS, *numbers]


@result_view(
    "sigmoid",
    "Sigmoid",
    Group.FEATURES,
    order=7,
    applies=lambda result: result.model == "logistic" and result.task is Task.BINARY,
    on_request=True,
    choices=(Choice("along", _axes),),
    help="Logistic regression adds up the weighted features into log odds, and the sigmoid bends "
    "that sum into a probability from 0 to 1. The points are held-out rows: above 1 if they are "
    "positive and below 0 if not. A row is predicted positive where the curve is above the "
    "threshold. Good is little overlap between the two lines of points. Along one feature, the "
    "others are held at typical values, and a steeper curve is a stronger effect.",
)
def sigmoid_view(run: RunContext[Result], along: str) -> View:
    feature = "" if along == LOG_ODDS else along
    found, threshold = run.explain(sigmoid, feature=feature), run.result.threshold
    threshold = 0.5 if threshold is None else threshold
    # The points lie just outside 0 and 1, where the curve's flat ends cannot hide them.
    heights = [y + CLEARANCE if y else -CLEARANCE for y in found.points.y]
    series = (
        Series(found.points.x, heights, held_out_words(run), "points"),
        Series(found.x, found.predicted, "model", colour=1),
        Series((found.x[0], found.x[-1]), (threshold, threshold), "threshold", "guide"),
    )
    title = f"Probability of {outcome(run, str(run.result.positive))}"
    ticks = tuple((at, f"{at:g}") for at in (0, 0.5, 1))
    up = Axis(limits=(-CLEARANCE, 1 + CLEARANCE), ticks=ticks)
    plot = Plot(title, series, Axis(feature or "log odds"), up)
    formula = Line("probability = 1 / (1 + exp(-log odds))", "muted")
    return View("Sigmoid", (plot, *(fixed_features_note(run, 1) if feature else [formula])))


@result_view(
    "anova",
    "ANOVA",
    Group.RESIDUALS,
    order=8,
    applies=lambda result: result.model == "linear",
    on_request=True,
    help="The target's total sum of squares around its mean is split into what the model explains "
    "and what it leaves, on the training rows. R² is the explained share. A mean square is a sum "
    "over its degrees of freedom (df), and F is the explained one over the residual one. F is "
    "near 1 if no feature matters, and the p-value is the chance of an F this large in that case.",
)
def anova_view(run: RunContext[Result]) -> View:
    found = run.explain(anova)
    total, tested = found.explained + found.residual, (number(found.f), p_value(found.p_value))
    parts = (
        ("explained", found.explained, found.terms, tested),
        ("residual", found.residual, found.freedom, ("", "")),
        ("total", total, found.terms + found.freedom, ("", "")),
    )
    rows = [(name, number(ss), count(df), number(ss / df), *test) for name, ss, df, test in parts]
    target, transform = run.result.target[0], target_transform(run)
    grid = Grid(
        ("source", "sum of squares", "df", "mean square", "F", "p"),
        rows,
        f"Analysis of variance of {f'{transform}({target})' if transform else target}",
        charts=(BarColumn([part[1] for part in parts], after=1),),
    )
    share = found.explained / total if total else None
    lines = [Line(f"R² = explained / total = {score(share)}: the model explains {percent(share)}.")]
    note = "On the training rows, so it is usually higher than the held-out R²."
    note += "" if found.centred else " With no intercept, squares are taken around zero."
    link = Link(grid, lambda at: OtherView(("coefficients", "residuals", "predicted")[at]))
    return View("Analysis of variance", (grid, *lines, Line(note, "muted")), (link,))


@result_view(
    "surface",
    "Surface",
    Group.FEATURES,
    order=7,
    applies=lambda result: result.task is Task.REGRESSION and len(result.features) > 1,
    on_request=True,
    choices=(*PLANE_CHOICES, knob_choice()),
    help="A contour map of the prediction over two numeric features, with any others at typical "
    "values. Each band holds a fifth of the target's training values, and the points are held-out "
    "rows, marked by the band of their actual value. A linear model is a tilted plane, so its "
    "bands are straight and parallel. The arrow keys step the model's main parameter.",
)
def surface_view(run: RunContext[Result], across: str, up: str, knob: str) -> View:
    found = run.explain(surface, across=across, up=up, **change(run, knob))
    edges = [number(edge, 3) for edge in found.edges]
    labels = [f"≤ {edges[0]}", *(f"to {high}" for _, high in pairwise(edges)), f"> {edges[-1]}"]
    title = f"Predicted {run.result.target[0]}; points are {held_out_words(run)}"
    regions = regions_of(found.bands, title, labels, across, up)
    return View("Surface", (regions, *knob_lines(run, knob), *fixed_features_note(run, 2)))
