"""Standard errors, confidence intervals and p-values of a linear model's coefficients."""

from collections.abc import Iterator

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.features.coefficients import (
    LABEL,
    equation_for,
    listed,
    reading_notes,
    response,
    to_dependence,
    twin,
)
from foldwise.engine.explanations.coefficients import coefficients, has_inference, is_penalised
from foldwise.engine.explanations.inference import Estimate, Inference, Tested, inference
from foldwise.engine.result import Result
from foldwise.text.numbers import MISSING, count, number, p_value, score
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.result_view import RunContext, result_view

SIGNIFICANT = 0.05
HIGH_VIF = 10


@result_view(
    "inference",
    "p-values",
    Group.FEATURES,
    order=1,
    applies=has_inference,
    choices=(LABEL,),
    offer=twin,
    help="Other rows would give other coefficients. The standard error says by about how much, and "
    "the interval holds the true value 19 times in 20. The p-value is the chance of a coefficient "
    "this far from zero if the feature did nothing; rows under 0.05 are marked, and by chance one "
    "in twenty will be. VIF is how many times the other features inflate a term's variance: above "
    "10, its coefficient cannot be told from theirs. All assume independent rows and a fitting "
    "model.",
)
def inference_view(run: RunContext[Result], label: str) -> View:
    if is_penalised(run.result):
        return _penalised(run)
    found, equation = run.explain(inference), equation_for(run, label)
    tested = found.equations[label]
    parts = list(zip(equation.coefficients, tested.terms, found.vif, strict=True))
    rows = [(t.feature, *_figures(t.value, one), number(vif, 4)) for t, one, vif in parts]
    if equation.intercept is not None:
        rows.append(("(intercept)", *_figures(equation.intercept, tested.intercept), ""))
    marked = (at for at, one in enumerate(tested.terms) if one and one.p_value < SIGNIFICANT)
    header = ("", "coefficient", "std error", "95% from", "to", "p", "VIF")
    grid = Grid(header, rows, f"Effects on {response(run, label)}", marked=tuple(marked))
    figures = " · ".join(f"{name} {score(value)}" for name, value in tested.summary.items())
    summary = Line(f"On the {count(found.rows, 'fitted row')}: {figures}")
    names = [term.feature for term in equation.coefficients]
    notes = (*_cautions(found, tested, names), *reading_notes(run.explain(coefficients)))
    link = to_dependence(run, grid, [row[0] for row in rows])
    return View("Standard errors and p-values", (summary, grid, *notes), (link,))


def _penalised(run: RunContext[Result]) -> View:
    way = "--model linear" if run.result.classes is None else "--param C=inf"
    if run.result.classes and run.result.model == "sgd":
        way = f"--model logistic {way}"
    reason = (
        f"This {run.result.model} model has a penalty, which shrinks its coefficients, so the "
        "usual standard errors and p-values do not hold for it."
    )
    remedy = Line(f"Its unpenalised twin has them: the same run with {way}.")
    return View("Standard errors and p-values", (Line(reason, "info"), remedy))


def _figures(value: float, one: Estimate | None) -> tuple[str, ...]:
    if one is None:
        return (number(value), *[MISSING] * 4)
    figures = (number(one.std_error, 3), number(one.low, 3), number(one.high, 3))
    return (number(value), *figures, p_value(one.p_value))


def _cautions(found: Inference, tested: Tested, names: list[str]) -> Iterator[Line]:
    if found.aliased:
        why = "constant, or an exact sum of other terms, so these coefficients are arbitrary"
        yield Line(f"{listed(list(found.aliased))}: {why}.", "warning")
    untested = (name for name, one in zip(names, tested.terms, strict=True) if one is None)
    if separating := [name for name in untested if name not in found.aliased]:
        why = "the rows here fit perfectly, so there is no telling how large the effect is"
        yield Line(f"{listed(separating)}: {why}.", "warning")
    if inflated := [n for n, vif in zip(names, found.vif, strict=True) if (vif or 0) > HIGH_VIF]:
        why = f"VIF above {HIGH_VIF}, so the effect is hard to tell from other features'"
        yield Line(f"{listed(inflated)}: {why}.", "info")
