"""The coefficient path of ridge, lasso and elastic net."""

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.features.coefficients import twin
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.path import has_path, path
from foldwise.engine.result import Result
from foldwise.text.numbers import count, number
from foldwise.views.blocks import Line, View
from foldwise.views.result_view import RunContext, result_view


@result_view(
    "path",
    "Path",
    Group.FEATURES,
    order=3,
    applies=has_path,
    offer=twin,
    help="Each line is one standardised coefficient, as the penalty grows from next to none on the "
    "left. Ridge shrinks them all smoothly. Lasso drops them to zero one by one, so the lines that "
    "last longest are the features that it can least do without. The upright line is this run's "
    "alpha.",
)
def path_view(run: RunContext[Result]) -> View:
    found = run.explain(path)
    lines = [
        Series(found.alphas, values, name, colour=place)
        for place, (name, values) in enumerate(found.lines.items())
    ]
    heights = [0.0, *(value for line in lines for value in line.y)]
    own = Series((found.alpha, found.alpha), (min(heights), max(heights)), style="guide")
    plot = Plot("Coefficient path", (own, *lines), Axis("alpha", log=True), Axis("standardised"))
    shown = f"the largest {len(lines)} of " if len(lines) < found.terms else ""
    note = (
        f"The guide is at alpha {number(found.alpha)}. Lines are {shown}"
        f"{count(found.terms, 'term')}, on {count(found.rows, 'training row')}."
    )
    return View("Coefficient path", (plot, Line(note, "muted")))
