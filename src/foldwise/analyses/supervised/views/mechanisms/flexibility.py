"""Loss by iteration, and bias and variance along a parameter."""

from collections.abc import Sequence

from foldwise.analyses.supervised.views import Group
from foldwise.charts.chart import Axis, Plot, Rule, Series
from foldwise.engine.explanations.mechanisms.flexibility import (
    BOOTSTRAPS,
    bias_variance,
    is_iterative,
    loss_curve,
)
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.knobs import knobs_of, spell_knob
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import count, score
from foldwise.views.blocks import Line, View
from foldwise.views.result_view import Choice, RunContext, result_view
from foldwise.views.summary import spell_value

WIDE_RANGE = 30
"""Errors that differ by more than this factor get a logarithmic axis."""


@result_view(
    "loss-curve",
    "Loss curve",
    Group.FOLDS,
    order=3,
    applies=is_iterative,
    on_request=True,
    help="One fold's loss after each number of passes or trees, on its fitted rows and on its "
    "held-out ones. The loss on fitted rows keeps falling. Where the held-out loss turns upward, "
    "the model has begun to overfit, and should stop. If both still fall at the right, allow more "
    "iterations. An upright line marks where the fit stopped by itself, before its limit.",
)
def loss_view(run: RunContext[Result]) -> View:
    found = run.explain(loss_curve)
    unit = "passes" if run.result.model in ("sgd", "mlp") else "trees"
    fitted = {float(p.at or 0): p.fitted for p in found.points if p.fitted is not None}
    held = {float(p.at or 0): p.held_out for p in found.points if p.held_out is not None}
    label = METRICS[found.metric].label
    if found.metric == "accuracy":
        label = "share of mistakes"
        fitted, held = ({at: 1 - share for at, share in own.items()} for own in (fitted, held))
    series = (
        Series(list(fitted), list(fitted.values()), "fitted rows", colour=1),
        Series(list(held), list(held.values()), "held out"),
    )
    rules = (Rule(found.stopped, "stopped early"),) if found.stopped else ()
    up = _error_axis(label, list(held.values()))
    plot = Plot("Loss curve", series, Axis(unit, whole=True), up, rules=rules)
    best = min(held, key=held.__getitem__)
    summary = f"The held-out loss is least near {count(int(best))}: {score(held[best])}."
    summary += f" The fit stopped at {count(found.stopped)}." if found.stopped else ""
    note = Line(f"One fold, fitted on {count(found.rows, 'training row')}.", "muted")
    return View("Loss curve", (plot, Line(summary), note))


def _has_decomposition(result: Result) -> bool:
    """A quantile is off the mean on purpose, so its squared error says nothing of it."""
    return bool(knobs_of(result)) and result.task is not Task.MULTILABEL and not result.quantile


@result_view(
    "bias-variance",
    "Bias and variance",
    Group.SEARCH,
    order=8,
    applies=_has_decomposition,
    on_request=True,
    choices=(Choice("parameter", lambda run: knobs_of(run.result)),),
    help="The model is fitted to many bootstrap samples, and its squared error on held-out rows is "
    "split in two. Variance is how much the fits disagree with each other. Bias² is the error of "
    "their average, and includes the noise that no model can remove. A rigid model has more bias "
    "and a flexible one more variance, so their total is least in between. For classes, the "
    "error is that of the probabilities.",
)
def bias_variance_view(run: RunContext[Result], parameter: str) -> View:
    found = run.explain(bias_variance, parameter=parameter)
    points, places = found.points, [float(at) for at in range(len(found.points))]
    totals = [point.bias + point.variance for point in points]
    series = (
        Series(places, [point.bias for point in points], "bias² + noise", colour=1),
        Series(places, [point.variance for point in points], "variance", colour=2),
        Series(places, totals, "total error"),
    )
    ticks = tuple(zip(places, (spell_value(point.at) for point in points), strict=True))
    # Variance can grow a thousandfold, which would flatten the valley that matters.
    top = min(max(totals), 1.2 * max(3 * min(totals), min(totals[0], totals[-1])))
    up = Axis("squared error", (0, top) if top else None)
    plot = Plot("Bias and variance", series, Axis(parameter, ticks=ticks), up)
    best = points[totals.index(min(totals))]
    summary = (
        f"Least at {spell_knob(parameter, best.at)}: bias² + noise {score(best.bias)}, "
        f"variance {score(best.variance)}."
    )
    note = f"{BOOTSTRAPS} bootstrap fits in each of {count(found.folds, 'fold')}"
    note += f", on {count(found.sampled, 'row')} to save time." if found.sampled else "."
    note += f" Off the top, the total reaches {score(max(totals))}." if max(totals) > top else ""
    return View("Bias and variance", (plot, Line(summary), Line(note, "muted")))


def _error_axis(label: str, errors: Sequence[float]) -> Axis:
    return Axis(label, log=0 < WIDE_RANGE * min(errors) < max(errors))
