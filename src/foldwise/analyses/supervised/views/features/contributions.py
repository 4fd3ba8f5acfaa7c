"""What each feature adds to a prediction: for one row, and over many."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.charts.chart import Axis, Bars, Dots, Plot, Series
from foldwise.engine.explanations.contributions import FeatureContributions, contributions
from foldwise.engine.result import Result
from foldwise.text.numbers import aligned, count, fixed, number
from foldwise.text.safe import shorten
from foldwise.views.blocks import Beside, Block, Line, View
from foldwise.views.links import OtherView
from foldwise.views.lists import first_bars
from foldwise.views.result_view import Choice, RunContext, result_view

if TYPE_CHECKING:
    from foldwise.analyses.supervised.explaining import Contribution, RowExplanation

MOST_BARS = 15
LEADING = "(the main ones)"
_LEADING_CHARTS = 6
_VALUE_WIDTH = 24


def row_view(found: RowExplanation) -> View:
    """Return signed bars that lead from the base value to one row's prediction."""
    shown = [each for each in found.contributions[:MOST_BARS] if each.contribution]
    labels = [f"{each.feature} = {value_words(each)}" for each in shown]
    values = [each.contribution for each in shown]
    if rest := found.contributions[len(shown) :]:
        labels.append(count(len(rest), "other feature"))
        values.append(sum(each.contribution for each in rest))
    predicted = found.outcome.prediction
    spelled = (predicted or "no label") if isinstance(predicted, str) else number(predicted)
    blocks: list[Block] = [
        Line(f"Row {found.row:,}: {found.target} is predicted to be {spelled}."),
        Bars(base_to_prediction(found), labels, values, signed(found, values)),
        *(Line(note, "warning") for note in found.outcome.notes),
        Line(" ".join((*found.notes, _method(exact=found.exact))), "muted"),
    ]
    return View("Why this row", tuple(blocks))


def base_to_prediction(found: RowExplanation) -> str:
    """Return words such as `Probability of Yes: 0.265 on average, 0.712 here`."""
    ends = (found.base, found.prediction)
    if found.label is None:
        return "{}: {} on average, {} here".format(found.target, *map(number, ends))
    base, prediction = (fixed(end, 3) for end in ends)
    return f"Probability of {found.label}: {base} on average, {prediction} here"


def signed(found: RowExplanation, values: Sequence[float]) -> list[str]:
    """Return contributions with their signs, to the same decimals."""
    figures = aligned(values, 3) if found.label is None else [fixed(each, 3) for each in values]
    return ["+" * (value > 0) + text for value, text in zip(values, figures, strict=True)]


def value_words(each: Contribution) -> str:
    if isinstance(each.value, float):
        return number(each.value, 6)
    return "(missing)" if each.value is None else shorten(str(each.value), _VALUE_WIDTH)


def _method(*, exact: bool) -> str:
    return f"{'Exact' if exact else 'Estimated'} Shapley values."


def _labels(run: RunContext[Result]) -> Sequence[str]:
    result = run.result
    return sorted(result.classes or result.target, key=lambda name: name != result.positive)


def _features(run: RunContext[Result]) -> Sequence[str]:
    label = _labels(run)[0] if run.result.classes else ""
    return [LEADING, *(each.feature for each in run.explain(contributions, label=label).features)]


@result_view(
    "contributions",
    "Contributions",
    Group.FEATURES,
    order=4,
    choices=(Choice("feature", _features, arrows=True), Choice("of", _labels)),
    help="Each held-out row's prediction is split among its features, as Shapley values in the "
    "units of the prediction. The bars show how far a feature moves a prediction on average, in "
    "either direction. In a feature's own chart each dot is a row: above zero, its value raised "
    "that prediction. Spread at one value means that the effect depends on other features. This "
    "describes the model, and does not show causes.",
)
def contributions_view(run: RunContext[Result], feature: str, of: str) -> View:
    found = run.explain(contributions, label=of if run.result.classes else "")
    what = f"the probability of {of}" if run.result.classes else of
    screened = f" Only the {len(found.features)} leading features were explained one by one."
    note = Line(
        f"From {count(found.rows, 'row')}, {held_out_words(run)}, around an average of "
        f"{number(found.base, 3)}. {_method(exact=found.exact)}{screened * found.screened}",
        "muted",
    )
    if feature != LEADING:
        own = [each for each in found.features if each.feature == feature]
        absent = Line(f"{feature} is not among the main features for {of}.", "muted")
        return View("Contributions", (*(_charts(own[0]) if own else [absent]), note))
    names, sizes = [own.feature for own in found.features], [own.size for own in found.features]
    bars, links = first_bars(
        Bars(f"Mean size of contributions to {what}", names, sizes),
        MOST_BARS,
        lambda at: OtherView("contributions", {"feature": names[at]}),
    )
    stacks = [_charts(each) for each in found.features[:_LEADING_CHARTS] if each.size]
    pairs = [Beside(tuple(stacks[at : at + 2])) for at in range(0, len(stacks), 2)]
    return View("Contributions", (*bars, note, *pairs), links)


def _charts(own: FeatureContributions) -> tuple[Block, ...]:
    title = f"Contribution by {own.feature}"
    if not own.x:
        return (Dots(title, list(own.groups), list(own.groups.values())),)
    across = Axis(own.feature, dates=own.is_date)
    zero = Series((min(own.x), max(own.x)), (0, 0), style="guide")
    plot = Plot(title, (zero, Series(own.x, own.y, style="points")), across)
    means = (sum(values) / len(values) for values in own.groups.values())
    return (plot, *(Line(f"Where missing: {number(m, 3)} on average.", "muted") for m in means))
