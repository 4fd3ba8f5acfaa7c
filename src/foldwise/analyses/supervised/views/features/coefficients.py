"""A linear model's coefficients, and its equation."""

import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from rich.cells import cell_len

from foldwise.analyses.supervised.views import Group, is_balanced
from foldwise.analyses.supervised.views.features import view_of_feature
from foldwise.engine.explanations.coefficients import (
    Coefficient,
    Coefficients,
    Equation,
    coefficients,
    has_inference,
    is_linear,
    is_penalised,
)
from foldwise.engine.options import change
from foldwise.engine.preprocessing.pipeline import STEPS
from foldwise.engine.result import Result
from foldwise.text.numbers import aligned, count, number
from foldwise.views.blocks import BarColumn, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.lists import more
from foldwise.views.result_view import Choice, Offer, RunContext, result_view

MOST_TERMS = 200
MOST_NAMED = 6
ONE_LINE = 76
_KEPT_BY_A_TWIN = (*STEPS, "fit_intercept", "multi_class")
_BALANCING = ("resample", "class_weight")


def _label_options(run: RunContext[Result]) -> Sequence[str]:
    return [equation.label for equation in run.explain(coefficients).equations]


LABEL = Choice("label", _label_options)


def equation_for(run: RunContext[Result], label: str) -> Equation:
    return next(each for each in run.explain(coefficients).equations if each.label == label)


def twin(run: RunContext[Result]) -> Offer | None:
    """Return the same run with no penalty, search or balancing, whose p-values are valid."""
    result = run.result
    if not (has_inference(result) and (is_penalised(result) or is_balanced(run))):
        return None
    kept = (name for name in result.chosen if name in _KEPT_BY_A_TWIN and name not in _BALANCING)
    params = {name: result.chosen[name] for name in kept}
    model = {"sgd": "logistic"}.get(result.model, result.model) if result.classes else "linear"
    if model == "logistic":
        params["penalty"] = None
    reset = dict.fromkeys(("grid", "search", "nested", "name", "params", *_BALANCING))
    spec = change(change(run.spec, reset), {"model": model, "params": params})
    return Offer("unpenalised twin" if is_penalised(result) else "twin without balancing", spec)


def outcome(run: RunContext[Result], label: str) -> str:
    """Return a class with its column, such as `Survived=1`. One of several labels stands alone."""
    target = run.result.target
    return label if len(target) > 1 else f"{target[0]}={label}"


def response(run: RunContext[Result], label: str) -> str:
    """Return the left side of an equation, such as `log odds of Survived=1`."""
    found = run.explain(coefficients)
    if found.link == "identity":
        return f"{found.target_transform}({label})" if found.target_transform else label
    if found.link == "ordinal":
        return f"log odds of a higher {label}"
    if found.against:
        return f"log odds of {outcome(run, label)} against {found.against}"
    return f"{'log odds' if found.link == 'logit' else 'score'} of {outcome(run, label)}"


def reading_notes(found: Coefficients) -> Iterator[Line]:
    """Yield notes on reference levels, merged terms, selection and PCA."""
    if references := [f"{column}={level}" for column, level in found.references.items()]:
        yield Line(f"Levels are measured against {', '.join(references)}.", "muted")
    yield from _merged_notes(found)
    if found.unselected:
        yield Line(f"Selection left out {count(found.unselected, 'other term')}.", "muted")
    if found.components:
        yield Line(f"Read back from {count(found.components, 'principal component')}.", "muted")


def to_dependence(run: RunContext[Result], block: object, terms: Sequence[str]) -> Link:
    """Return a link from each term of a block to the partial dependence on its column."""
    return Link(block, lambda at: view_of_term(run, terms[at]))


def view_of_term(run: RunContext[Result], term: str) -> OtherView:
    """Return the dependence on a term's column, or a text's words, or else the equation."""
    result = run.result
    start = r"(?:scaled |[\w-]+\()*"  # as in "scaled TV^2" and "log(Fare)"
    own = (name for name in result.features if re.match(rf"{start}{re.escape(name)}(?!\w)", term))
    if (column := max(own, key=len, default=None)) is None:
        return OtherView("equation" if is_linear(result) else "importance")
    return view_of_feature(result, column)


def listed(names: Sequence[str]) -> str:
    """Return the first few names, and how many more there are."""
    rest = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {rest} more" if rest > 0 else "")


def _merged_notes(found: Coefficients) -> Iterator[Line]:
    by_others = defaultdict(list)
    for name, others in found.merged.items():
        # A column with two levels needs no note that one determines the other.
        if {other.partition("=")[0] for other in others} != {name.partition("=")[0]}:
            by_others[others].append(name)
    for others, names in list(by_others.items())[:MOST_NAMED]:
        verb = "includes the effect of" if len(others) == 1 else "include the effect of"
        which = "it determines" if len(others) == 1 else "they determine"
        yield Line(f"{listed(others)} {verb} {listed(names)}, which {which} exactly.", "muted")
    if (rest := len(by_others) - MOST_NAMED) > 0:
        yield Line(f"{count(rest, 'more set')} of terms merged: see the run's JSON.", "muted")


def _ratio(term: Coefficient) -> str:
    """Return the ratio per unit of the feature, with enough digits to differ from 1."""
    power = term.value * term.unit
    if term.ratio is None and term.unit == 1:
        return number(None)
    digits = min(max(4, 2 - math.floor(math.log10(abs(power) or 1))), 8)
    ratio = number(math.exp(power), digits)
    return ratio if term.unit == 1 else f"{ratio} per {number(term.unit)}"


@result_view(
    "coefficients",
    "Coefficients",
    Group.FEATURES,
    applies=is_linear,
    choices=(LABEL,),
    offer=twin,
    help="A coefficient is the change in the prediction for one more unit of its feature, with the "
    "others held still. Units differ, so compare the standardised ones, which are for one standard "
    "deviation of the feature. In a logistic model the change is in log odds, and the odds ratio "
    "is what one unit, or the step beside it, multiplies the odds by: 2 doubles them and 1 is no "
    "effect. Terms that always move together are listed as one. Correlated features share their "
    "effect, and none of this shows a cause.",
)
def coefficients_view(run: RunContext[Result], label: str) -> View:
    found, equation = run.explain(coefficients), equation_for(run, label)
    terms = sorted(equation.coefficients, key=lambda term: -abs(term.standardised))

    def table(shown: Sequence[Coefficient], title: str = "") -> tuple[Grid, Link]:
        header, sizes = ["", "coefficient", "standardised"], [term.standardised for term in shown]
        rows = [[t.feature, number(t.value), s] for t, s in zip(shown, aligned(sizes), strict=True)]
        if any(term.ratio is not None for term in terms):
            header.append("times" if found.link == "identity" else "odds ratio")
            rows = [[*row, _ratio(term)] for row, term in zip(rows, shown, strict=True)]
        if equation.intercept is not None:
            rows.append(["(intercept)", number(equation.intercept, 5), *[""] * (len(header) - 2)])
        grid = Grid(header, rows, title, charts=(BarColumn(sizes, after=2),))
        return grid, to_dependence(run, grid, [row[0] for row in rows])

    grid, link = table(terms[:MOST_TERMS], f"Effects on {response(run, label)}")
    rest, to_all = more(len(terms) - MOST_TERMS, grid.title, lambda: table(terms)[1])
    notes = list(reading_notes(found))
    counted = [term for term in terms if not term.redundant]
    if spare := len(terms) - len(counted):
        why = "as the other terms already say the same"
        notes.insert(
            0, Line(f"Not counted: {count(spare, 'redundant term')} at zero, {why}.", "muted")
        )
    if zeros := sum(term.value == 0 for term in counted):
        notes.insert(
            0, Line(f"{zeros:,} of {count(len(counted), 'coefficient')} are zero.", "muted")
        )
    return View("Coefficients", (grid, *rest, *notes, *_calibration_note(run)), (link, *to_all))


@result_view(
    "equation",
    "Equation",
    Group.FEATURES,
    order=2,
    applies=is_linear,
    choices=(LABEL,),
    help="The final model, written out in the columns' own units so that you can work a prediction "
    "by hand. A level, such as [colour=red], is 1 where it holds and else 0. Missing numbers are "
    "filled in first. The coefficients are rounded here; the run's JSON has them in full.",
)
def equation_view(run: RunContext[Result], label: str) -> View:
    found, equation = run.explain(coefficients), equation_for(run, label)
    terms = [term for term in equation.coefficients if term.value != 0]
    largest = sorted(terms, key=lambda term: -abs(term.standardised))[:MOST_TERMS]
    parts = [] if equation.intercept is None else [number(equation.intercept, 6)]
    for term in filter(set(largest).__contains__, terms):
        name = term.feature if term.feature in run.result.features else f"[{term.feature}]"
        parts.append(f"{'-' if term.value < 0 else '+'} {number(abs(term.value), 6)} × {name}")
    if len(terms) > MOST_TERMS:
        parts.append(f"+ {count(len(terms) - MOST_TERMS, 'smaller term')}")
    left = "score" if found.cuts else response(run, label)
    lines = [f"{left} = {(parts or ['0'])[0].removeprefix('+ ')}", *parts[1:]]
    notes = (*_to_probability(found, label), *_calibration_note(run), *reading_notes(found))
    return View("Equation", (*written(lines), *notes))


def written(terms: Sequence[str]) -> list[Line]:
    """Return an equation in lines that break only between its terms."""
    lines = [terms[0]]
    for term in terms[1:]:
        longer = f"{lines[-1]} {term}"
        lines[-1:] = [longer] if cell_len(longer) <= ONE_LINE else [lines[-1], term]
    return [*map(Line, lines)]


def _calibration_note(run: RunContext[Result]) -> list[Line]:
    note = Line(
        "This is the model before calibration, which then adjusts its probabilities.", "info"
    )
    return [note] if run.spec.calibrate else []


def _to_probability(found: Coefficients, label: str) -> Iterator[Line | Grid]:
    if found.link == "ordinal":
        yield Line(f"P({label} is a class or lower) = 1 / (1 + exp(score - its cut))")
        yield Grid(("class", "cut"), [(name, number(cut, 6)) for name, cut in found.cuts.items()])
    elif found.link == "logit":
        yield Line("probability = 1 / (1 + exp(-log odds))")
    elif found.against:
        yield Line("probability = its odds / (1 + the sum of all these classes' odds)")
    elif found.link == "softmax":
        yield Line("probability = exp(its score) / the sum of exp(score) over all classes")
