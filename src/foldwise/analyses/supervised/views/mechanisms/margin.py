"""A support vector machine's margin."""

from collections.abc import Iterable

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.features.coefficients import to_dependence
from foldwise.analyses.supervised.views.features.dependence import PLANE_CHOICES
from foldwise.analyses.supervised.views.knob import change, knob_choice, knob_lines
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.mechanisms.margin import Machine, Margin, has_margin, margin
from foldwise.engine.result import Result
from foldwise.text.numbers import count, number
from foldwise.text.wording import class_noun
from foldwise.views.blocks import Block, Grid, Line, View
from foldwise.views.result_view import RunContext, result_view

TERMS_IN_A_LINE = 3
MOST_WEIGHTS = 30


@result_view(
    "margin",
    "Margin",
    Group.FEATURES,
    order=7,
    applies=has_margin,
    on_request=True,
    choices=(*PLANE_CHOICES, knob_choice("C")),
    help="An SVM puts its boundary where the margin between two classes is widest. The support "
    "vectors are the training rows on or inside the margin, and they alone place it. The arrow "
    "keys step C: a small C gives a wide margin with many support vectors, and a large C a narrow "
    "one. With more than two features, the picture is of the same SVM fitted on these two, and "
    "the figures are the whole model's. With more classes, it shows the two most often confused.",
)
def margin_view(run: RunContext[Result], across: str, up: str, knob: str) -> View:
    found = run.explain(margin, across=across, up=up, **change(run, knob))
    classes, machine = run.result.classes or (), found.machine
    spare = [colour for colour in range(5) if colour not in found.pair]
    series = [
        *(_line(path, "guide", 0) for path in found.margins),
        *(_line(path, "line", spare[2]) for path in found.boundary),
    ]
    for at, colour in zip(found.pair, spare, strict=False):
        series += [
            _cloud(found, at, class_noun(classes[at]), at, supports=False),
            _cloud(found, at, "its support vectors", colour, supports=True),
        ]
    title = "Boundary and dotted margins" + ", refitted on these two" * found.refitted
    plot = Plot(title, tuple(series), Axis(across, found.across), Axis(up, found.up))
    by_class = ", ".join(
        f"{count(n)} {class_noun(name, 'in ')}" for name, n in machine.vectors.items()
    )
    width = f" Width {number(machine.width, 3)}." if machine.width else ""
    whose = "Whole model's support" if found.refitted else "Support"
    summary = Line(f"{whose} vectors: {by_class}.{width}")
    equation = _equation(machine, class_noun(classes[found.pair[1]]))
    weights = (own for own in equation if isinstance(own, Grid))
    links = tuple(to_dependence(run, own, [row[0] for row in own.rows]) for own in weights)
    return View("Margin", (plot, summary, *knob_lines(run, knob), *equation), links)


def _line(path: Iterable[tuple[float, float]], style: str, colour: int) -> Series:
    x, y = zip(*path, strict=True)
    return Series(x, y, "", "guide" if style == "guide" else "line", colour)


def _cloud(found: Margin, position: int, label: str, colour: int, *, supports: bool) -> Series:
    points = found.points
    kinds = zip(points.classes, found.supports, strict=True)
    own = [at for at, kind in enumerate(kinds) if kind == (position, supports)]
    return Series([points.x[i] for i in own], [points.y[i] for i in own], label, "points", colour)


def _equation(machine: Machine, positive: str) -> list[Block]:
    """Return a linear kernel's boundary, with its weights in a table if there are many."""
    if machine.intercept is None:
        return []
    weights, start = list(machine.weights.items()), number(machine.intercept)
    if len(weights) <= TERMS_IN_A_LINE:
        terms = "".join(f" {'-' if w < 0 else '+'} {number(abs(w))} × {n}" for n, w in weights)
        return [Line(f"{positive} where {start}{terms} > 0")]
    rows = [(name, number(weight)) for name, weight in weights[:MOST_WEIGHTS]]
    cut = f", the {MOST_WEIGHTS} strongest" if weights[MOST_WEIGHTS:] else ""
    return [
        Line(f"{positive} where {start} + the sum of each weight × its feature > 0"),
        Grid(("feature", "weight"), rows, f"Weights in the columns' own units{cut}"),
    ]
