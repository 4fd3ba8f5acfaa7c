"""A model's predictions over one feature, and over two."""

from __future__ import annotations

from collections.abc import Sequence
from datetime import date, timedelta
from typing import TYPE_CHECKING

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.features.coefficients import outcome
from foldwise.analyses.supervised.views.held_rows import held_rows
from foldwise.analyses.supervised.views.knob import change, knob_choice, knob_lines
from foldwise.charts.chart import Axis, Bars, Chart, Matrix, Plot, Regions, Series
from foldwise.datasets.reading import Kind
from foldwise.datasets.samples.catalogue import TRUE_LINES
from foldwise.engine.explanations.dependence import (
    MOVABLE,
    Boundary,
    Dependence,
    boundary,
    dependence,
    fitted_curve,
)
from foldwise.engine.explanations.features import features
from foldwise.engine.explanations.residuals import is_regression
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.text.numbers import count
from foldwise.views.blocks import Line, View
from foldwise.views.links import Link, Rows
from foldwise.views.result_view import Choice, RunContext, result_view

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

MOST_CLASSES = 6


def _movable(run: RunContext[Result]) -> Sequence[str]:
    if names := run.explain(features).of_kind(*MOVABLE):
        return names
    raise InputError("This run has text features only, which have no values to move along.", "view")


def _numbers(run: RunContext[Result], needed: int = 1) -> Sequence[str]:
    """Return the numeric features; last, those whose few values make a poor axis."""
    known = run.explain(features)
    if len(names := known.of_kind(Kind.NUMERIC)) < needed:
        wanted = count(needed, "numeric feature")
        raise InputError(f"This needs {wanted}, and the run has {len(names) or 'none'}.", "view")
    return sorted(names, key=set(known.stepped).__contains__)


PLANE_CHOICES = (Choice("across", lambda run: _numbers(run, 2)), Choice("up", _numbers, default=1))


@result_view(
    "dependence",
    "Dependence",
    Group.FEATURES,
    order=5,
    choices=(Choice("feature", _movable),),
    help="Partial dependence: the feature is set to one value in every row, and the predictions "
    "are averaged; then to the next value. A flat line is a feature that the model ignores, and a "
    "bend or step is where it matters. It shows what the model does, not a cause, and it misleads "
    "where the feature is so tied to others that the changed rows could not exist.",
)
def dependence_view(run: RunContext[Result], feature: str) -> View:
    found, classes = run.explain(dependence, feature=feature), run.result.classes
    ranges = {label: max(means) - min(means) for label, means in found.means.items()}
    moved = sorted(ranges, key=lambda label: -ranges[label])[:MOST_CLASSES]
    shown = {label: means for label, means in found.means.items() if label in moved}
    first, *others = shown
    what = (
        "probability" if others else f"probability of {outcome(run, first)}" if classes else first
    )
    title = f"Mean predicted {what}, by {feature}"
    chart: Chart
    if found.levels and others:
        by_level = list(zip(*shown.values(), strict=True))
        chart = Matrix(title, found.levels, list(shown), by_level, "shares")
    elif found.levels:
        chart = Bars(title, found.levels, shown[first])
    else:
        lines = (
            Series(found.numbers, means, label if others else "", colour=_colour(run, label))
            for label, means in shown.items()
        )
        chart = Plot(title, tuple(lines), _axis(run, feature, found))
    note = f"The final model, averaged over {count(found.rows, 'training row')}."
    if len(shown) < len(found.means):
        note += f" The {len(shown)} classes that change most are shown."

    def opens(at: int, _: int = 0) -> Rows:
        def inside(held: Predictions, problem: Problem) -> Array:
            cells = problem.table.frame[feature].take(held.row).astype("str")
            return cells.eq(found.levels[at]).to_numpy(bool, na_value=False)

        return held_rows(run, f"{feature} = {found.levels[at]}", inside, (feature,))

    links = (Link(chart, opens),) if found.levels else ()
    return View("Partial dependence", (chart, Line(note, "muted")), links)


@result_view(
    "boundary",
    "Boundary",
    Group.FEATURES,
    order=6,
    applies=lambda r: r.task in (Task.BINARY, Task.MULTICLASS) and len(r.features) > 1,
    choices=(*PLANE_CHOICES, knob_choice()),
    help="The class that the final model predicts over the plane of two numeric features, with "
    "held-out rows on top by their actual class. Linear models draw straight lines, trees draw "
    "boxes, and small islands around single rows are overfitting. Any other features are held at "
    "typical values, so a row may lie in the wrong region and still be predicted right. The "
    "arrow keys step the model's main parameter, and the picture and the scores follow.",
)
def boundary_view(run: RunContext[Result], across: str, up: str, knob: str) -> View:
    found = run.explain(boundary, across=across, up=up, **change(run, knob))
    title = f"Predicted class; points are {held_out_words(run)}"
    regions = regions_of(found, title, run.result.classes or (), across, up)
    notes = [*knob_lines(run, knob), *fixed_features_note(run, 2)]
    if len(predicted := {at for row in found.cells for at in row}) == 1:
        only = regions.classes[predicted.pop()]
        notes.insert(0, Line(f'No boundary crosses this plane: all of it is "{only}".', "info"))
    return View("Decision boundary", (regions, *notes))


def regions_of(
    found: Boundary, title: str, classes: Sequence[str], across: str, up: str
) -> Regions:
    """Return the chart of each class's area and points."""
    rows = list(zip(found.points.x, found.points.y, found.points.classes, strict=True))
    points = tuple(
        Series(
            [x for x, _, c in rows if c == at],
            [y for _, y, c in rows if c == at],
            label,
            "points",
            at,
        )
        for at, label in enumerate(classes)
    )
    axes = Axis(across, found.across), Axis(up, found.up)
    return Regions(title, found.cells, classes, *axes, points)


@result_view(
    "fit",
    "Fit",
    Group.RESIDUALS,
    order=2,
    applies=is_regression,
    choices=(Choice("feature", _numbers), knob_choice()),
    help="The line is what the final model predicts along one numeric feature, and the points are "
    "held-out rows with their actual values. With one feature, a good line runs through the middle "
    "of the points all the way. With more, the others are held at typical values, so the points "
    "also scatter by what those explain, and may slope differently. The arrow keys step the "
    "model's main parameter, and the line and the scores follow.",
)
def fit_view(run: RunContext[Result], feature: str, knob: str) -> View:
    found = run.explain(fitted_curve, feature=feature, **change(run, knob))
    series = [
        Series(found.points.x, found.points.y, held_out_words(run), "points"),
        Series(found.x, found.predicted, "model", colour=1),
    ]
    target = run.result.target[0]
    if truth := TRUE_LINES.get((run.spec.file or "", feature, target)):
        series.insert(1, Series(found.x, [truth(x) for x in found.x], "true line", colour=2))
    plot = Plot(f"{target} by {feature}", tuple(series), Axis(feature), Axis(target))
    return View("Fitted curve", (plot, *knob_lines(run, knob), *fixed_features_note(run, 1)))


def _colour(run: RunContext[Result], label: str) -> int:
    return run.result.classes.index(label) if run.result.classes else 0


def _axis(run: RunContext[Result], feature: str, found: Dependence) -> Axis:
    if run.explain(features).kinds[feature] is not Kind.DATE:
        return Axis(feature)
    days = (found.numbers[0], found.numbers[len(found.numbers) // 2], found.numbers[-1])
    ticks = ((day, str(date(1970, 1, 1) + timedelta(days=day))) for day in days)
    return Axis(feature, ticks=tuple(ticks))


def fixed_features_note(run: RunContext[Result], moved: int) -> list[Line]:
    if not (others := len(run.result.features) - moved):
        return []
    return [
        Line(f"With {count(others, 'other feature')} at the median or commonest level.", "muted")
    ]
