"""Learning and validation curves."""

from collections.abc import Sequence

from foldwise.analyses.supervised.views import Group
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.learning import (
    ScoreCurve,
    learning_curve,
    parameters_of,
    validation_curve,
)
from foldwise.engine.metrics import METRICS
from foldwise.engine.result import Result
from foldwise.text.numbers import count
from foldwise.views.blocks import Line, View
from foldwise.views.result_view import Choice, RunContext, result_view
from foldwise.views.summary import spell_value


@result_view(
    "learning-curve",
    "Learning curve",
    Group.FOLDS,
    order=2,
    help="The model is fitted again on more and more rows, and scored on those rows and on "
    "held-out ones. If the held-out score is still improving at the right, more rows would help. A "
    "gap that stays wide is overfitting: simplify the model. Lines that meet at a poor score are "
    "underfitting: more rows will not help, but a richer model or better features may.",
)
def learning_view(run: RunContext[Result]) -> View:
    found = run.explain(learning_curve)
    sizes = [float(point.at or 0) for point in found.points]
    plot = _plot(run, "Learning curve", found, sizes, Axis("training rows", whole=True))
    return View("Learning curve", (plot, _note(found, "rows")))


@result_view(
    "validation-curve",
    "Validation curve",
    Group.SEARCH,
    order=1,
    applies=lambda result: bool(parameters_of(result)),
    choices=(Choice("parameter", lambda run: parameters_of(run.result)),),
    help="The model is fitted again with one parameter varied and the others as they are, and "
    "scored on its fitted rows and on held-out ones. Where both are poor it underfits; where the "
    "fitted score improves while the held-out one worsens, it overfits. Good is the value with the "
    "best held-out score. The marker is this run's value.",
)
def validation_view(run: RunContext[Result], parameter: str) -> View:
    found = run.explain(validation_curve, parameter=parameter)
    places = [float(place) for place in range(len(found.points))]
    ticks = tuple(zip(places, (spell_value(point.at) for point in found.points), strict=True))
    own = run.result.params.get(parameter, run.spec.preparation.poly or 1)
    marks = [
        Series([place], [point.held_out], style="marker")
        for place, point in zip(places, found.points, strict=True)
        if point.at == own and point.held_out is not None
    ]
    plot = _plot(run, "Validation curve", found, places, Axis(parameter, ticks=ticks), marks)
    return View("Validation curve", (plot, _note(found, parameter)))


def _plot(
    run: RunContext[Result],
    title: str,
    found: ScoreCurve,
    places: list[float],
    across: Axis,
    marks: Sequence[Series] = (),
) -> Plot:
    def line(label: str, scores: list[float | None], colour: int) -> Series:
        known = {x: y for x, y in zip(places, scores, strict=True) if y is not None}
        return Series(list(known), list(known.values()), label, colour=colour)

    series = (
        line("fitted rows", [point.fitted for point in found.points], 1),
        line("held out", [point.held_out for point in found.points], 0),
    )
    return Plot(title, (*series, *marks), across, Axis(METRICS[run.result.metric].label))


def _note(found: ScoreCurve, what: str) -> Line:
    note = f"Means over {count(found.folds, 'fold')} of the training rows."
    if found.sampled:
        note += f" To save time, no fit has more than {count(found.sampled, 'row')}."
    if failed := [spell_value(point.at) for point in found.points if point.held_out is None]:
        note += f" No score for {what} {', '.join(failed)}."
    return Line(note, "muted")
