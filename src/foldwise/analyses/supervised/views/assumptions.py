"""Verdicts on a regression's errors: linearity, equal variance, normality and independence."""

from foldwise.analyses.supervised.views import Group, held_out_words, target_transform
from foldwise.engine.explanations.assumptions import Assumptions, assumptions
from foldwise.engine.explanations.residuals import is_regression
from foldwise.engine.result import Result
from foldwise.text.numbers import count, fixed, p_value, percent
from foldwise.views.blocks import Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import RunContext, result_view


@result_view(
    "assumptions",
    "Assumptions",
    Group.RESIDUALS,
    order=4,
    applies=is_regression,
    help="Four things that a linear model assumes of its errors, each tested on held-out rows. "
    "One fails only if the departure is both unlikely by chance (p below 0.01) and large enough "
    "to matter. A bend means that better predictions are to be had. The other three leave the "
    "predictions usable, but make p-values and intervals unreliable. Independence is judged in "
    "the order of the time column, or else of the file, so a sorted file can fail it.",
)
def assumptions_view(run: RunContext[Result]) -> View:
    found = run.explain(assumptions)
    time = run.result.split.time
    order = f"in the order of {time}" if time else "in the file's order"
    normal, serial = found.normality, found.independence
    tests = []
    if bend := found.linearity:
        size = f"a bend explains {percent(max(bend.size, 0), 1)}"
        tests.append(("linearity", "RESET", size, p_value(bend.p_value)))
    if spread := found.equal_variance:
        size = f"top third's sd is {fixed(spread.size, 2)} of bottom's"
        tests.append(("equal variance", "Breusch-Pagan", size, p_value(spread.p_value)))
    size = f"skew {fixed(normal.size, 2)}, excess kurtosis {fixed(found.kurtosis, 2)}"
    tests.append(("normality", "Jarque-Bera", size, p_value(normal.p_value)))
    size = f"lag-1 r {fixed(serial.size, 2)}, Durbin-Watson {fixed(found.durbin_watson, 2)}"
    tests.append(("independence", "Ljung-Box", size, p_value(serial.p_value)))
    title = f"{count(found.rows, 'residual')}, {held_out_words(run)}"
    grid = Grid(("", "test", "size", "p"), tests, title, text_columns=(0, 1, 2))
    transform = target_transform(run)
    reshaped = transform is not None
    spread_line = _variance(found, reshaped=reshaped)
    lines = (_linearity(found), spread_line, _normality(found), _independence(found, order))
    scale = f"Tested on the {transform} scale, as fitted. The plots are in the target's own units."
    charts = {"normality": OtherView("qq")}
    if time:
        charts["independence"] = OtherView("by-category", {"column": time})
    link = Link(grid, lambda at: charts.get(tests[at][0], OtherView("residuals")))
    return View("Assumptions", (*lines, grid, *[Line(scale, "muted")] * reshaped), (link,))


def _linearity(found: Assumptions) -> Line:
    if found.linearity is None:
        return Line("Linearity: the predictions vary too little to tell.", "muted")
    if found.linearity.holds:
        return Line("Linearity: the errors show no clear bend.", "good")
    advice = "Try polynomial terms, a transform or a tree model."
    return Line(f"Linearity: the errors bend, so the model misses a curve. {advice}", "warning")


def _variance(found: Assumptions, *, reshaped: bool) -> Line:
    spread = found.equal_variance
    if spread is None:
        return Line("Equal variance: there is too little variation to tell.", "muted")
    if spread.holds:
        return Line("Equal variance: no clear sign that the errors fan out.", "good")
    if spread.size < 1:
        return Line("Equal variance: the errors are larger for low predictions.", "warning")
    advice = f"Try {'another' if reshaped else 'a log'} transform of the target."
    return Line(f"Equal variance: the errors grow with the prediction. {advice}", "warning")


def _normality(found: Assumptions) -> Line:
    if found.normality.holds:
        return Line("Normality: the errors are close enough to a bell curve.", "good")
    return Line(f"Normality: the errors {found.shape}. See the Q-Q plot.", "warning")


def _independence(found: Assumptions, order: str) -> Line:
    if found.independence.holds:
        return Line(f"Independence: {order}, no error clearly follows the last.", "good")
    advice = "If rows are in time or in groups, split by those."
    return Line(f"Independence: {order}, each error depends on the last. {advice}", "warning")
