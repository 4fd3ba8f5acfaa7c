"""What a threshold does to the out-of-fold rows."""

from dataclasses import replace
from functools import partial

import numpy as np

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.analyses.supervised.views import Group, held_out_words
from foldwise.analyses.supervised.views.classes import CORNER
from foldwise.analyses.supervised.views.curves import DIAGONAL, FPR_AXIS, TPR_AXIS
from foldwise.analyses.supervised.views.held_rows import predicted_rows
from foldwise.charts.chart import Axis, Matrix, Plot, Rule, Series
from foldwise.engine.explanations.confusion import (
    ClassCounts,
    ThresholdStep,
    is_binary,
    least_positive,
    thresholds,
)
from foldwise.engine.result import NewRowScores, Result
from foldwise.engine.threshold_rule import NAMED_RULES, Costs, describe_rule, parse_rule
from foldwise.text.numbers import number, score
from foldwise.views.blocks import Beside, Block, Grid, Line, View
from foldwise.views.links import Link, Rows, RowSet, WholeList
from foldwise.views.result_view import Choice, RunContext, result_view

SAVED = "saved"


def stop_at(run: RunContext[Result], at: str) -> ThresholdStep:
    """Return the threshold and its counts for `at`: `SAVED`, a number or a rule."""
    found = run.explain(thresholds)
    known = {repr(stop.threshold): stop for stop in found.stops} | found.picks
    known[SAVED] = found.saved
    return known.get(at) or run.explain(thresholds, rule=at).picks[at]


def step(run: RunContext[Result], at: str, steps: int) -> str:
    """Return the threshold that lies `steps` stops further up the ROC curve than `at`."""
    stops, here = run.explain(thresholds).stops, stop_at(run, at)
    moved = [stop for stop in stops if stop.tally != here.tally]
    if steps > 0:
        ahead = [stop for stop in moved if stop.threshold < here.threshold]
    else:
        ahead = [stop for stop in reversed(moved) if stop.threshold > here.threshold]
    return repr(ahead[: abs(steps)][-1].threshold) if ahead else at


AT = Choice(
    "at",
    lambda run: (SAVED, *NAMED_RULES),
    free=True,
    help="A probability from 0 to 1, or youden, closest, f1, top:N or cost:FP,FN.",
    check=parse_rule,
    arrows=True,
    step=step,
)


def _outcomes(run: RunContext[Result], at: str) -> WholeList:
    """Return the matrix's cells as a list, since the arrow keys move the threshold."""
    here, positive = stop_at(run, at), _positive(run)
    cells = (
        ("false positives", here.tally.fp, False, True),
        ("false negatives", here.tally.fn, True, False),
        ("true positives", here.tally.tp, True, True),
        ("true negatives", here.tally.tn, False, False),
    )
    grid = Grid((), [(name, number(size)) for name, size, *_ in cells])
    where = f"a threshold of {score(here.threshold)}"

    def find(is_positive: bool, called_positive: bool) -> RowSet:
        rows = predictions_of(run.stored)
        assert rows.probability is not None
        least = least_positive(rows, positive, here.threshold) if at == SAVED else here.threshold
        called = rows.probability[:, positive] >= least
        rows = replace(rows, predicted=np.where(called, positive, 1 - positive))
        inside = ((rows.actual == positive) == is_positive) & (called == called_positive)
        return predicted_rows(run.result, run.stored.problem(), rows.take(inside))

    def opens(row: int) -> Rows:
        name, _, *cell = cells[row]
        return Rows(f"{name.capitalize()} at {where}, {_rows_words(run)}", partial(find, *cell))

    return WholeList(f"The rows at {where}", lambda: Link(grid, opens))


@result_view(
    "threshold",
    "Threshold",
    Group.THRESHOLD,
    applies=is_binary,
    choices=(AT,),
    opens=_outcomes,
    help="A row is called positive when its probability reaches the threshold. Lower it to catch "
    "more positives at the price of more false alarms: the marker moves up the ROC curve, and the "
    "matrix and scores follow. Youden's J is the point furthest above the diagonal. If one "
    "mistake is dearer than the other, give both costs: the chart then shows the total cost at "
    "each threshold. Only out-of-fold rows are used, never the "
    "test set. Once a rule is saved, each fold is scored with a threshold chosen on the other "
    "folds, so the overview may be a little lower than this. Enter lists the rows in each "
    "cell of the matrix.",
)
def threshold(run: RunContext[Result], at: str) -> View:
    found, here = run.explain(thresholds), stop_at(run, at)
    columns = {"saved": found.saved} if at == SAVED else {"here": here, "saved": found.saved}
    rows = [("threshold", *(score(stop.threshold) for stop in columns.values()))]
    for label in ("accuracy", "precision", "recall", "specificity", "F1"):
        values = (getattr(stop.tally, label.lower()) for stop in columns.values())
        rows.append((label, *map(score, values)))
    if costs := costs_of(run, at):
        rows.append(("cost", *(number(stop.tally.cost(costs)) for stop in columns.values())))
    figures: tuple[Block, ...] = (Grid(("", *columns), rows, marked=(0,)), _matrix(run, here.tally))
    if run.room != "small":
        figures += (_trade_off(run, here),)
    fpr = [0.0, *(stop.tally.fpr or 0.0 for stop in found.stops)]
    tpr = [0.0, *(stop.tally.recall or 0.0 for stop in found.stops)]
    series = (
        DIAGONAL,
        Series(fpr, tpr, colour=_positive(run)),
        Series([here.tally.fpr or 0.0], [here.tally.recall or 0.0], style="marker"),
    )
    plots: tuple[Block, ...] = (Plot(f"ROC, {_rows_words(run)}", series, FPR_AXIS, TPR_AXIS),)
    if costs:
        plots = (_cost_plot(run, costs, here), *(plots if run.room == "large" else ()))
    return View("Threshold", (Beside((figures, plots)), *_status(run, at, here)))


def costs_of(run: RunContext[Result], at: str = SAVED) -> Costs | None:
    """Return the costs that `at` gives, or else those saved with the run."""
    rules = (parse_rule(rule) for rule in (at, run.spec.threshold) if rule and rule != SAVED)
    return next((rule for rule in rules if isinstance(rule, Costs)), None)


def _trade_off(run: RunContext[Result], here: ThresholdStep) -> Plot:
    stops = [stop for stop in run.explain(thresholds).stops if stop.tally.precision is not None]
    at = [stop.threshold for stop in stops]
    series = (
        Series(at, [stop.tally.precision or 0.0 for stop in stops], "precision", colour=2),
        Series(at, [stop.tally.recall or 0.0 for stop in stops], "recall", colour=3),
    )
    unit = (0.0, 1.0)
    return Plot("", series, Axis("threshold", unit), Axis("", unit), rules=(Rule(here.threshold),))


def _cost_plot(run: RunContext[Result], costs: Costs, here: ThresholdStep) -> Plot:
    stops = sorted({*run.explain(thresholds).stops, here}, key=lambda stop: stop.threshold)
    totals = [stop.tally.cost(costs) for stop in stops]
    series = (
        Series([stop.threshold for stop in stops], totals, colour=_positive(run)),
        Series([min(here.threshold, 1.0)], [here.tally.cost(costs)], style="marker"),
    )
    title = f"Cost at FP {costs.false_positive:g}, FN {costs.false_negative:g}, {_rows_words(run)}"
    return Plot(title, series, Axis("threshold", (0.0, 1.0)), Axis("total cost"))


def _rows_words(run: RunContext[Result]) -> str:
    return held_out_words(run) if isinstance(run.result.test, NewRowScores) else "out of fold"


def _positive(run: RunContext[Result]) -> int:
    return (run.result.classes or ()).index(run.result.positive)


def _matrix(run: RunContext[Result], tally: ClassCounts) -> Matrix:
    cells = [[tally.tn, tally.fp], [tally.fn, tally.tp]]
    if _positive(run) == 0:
        cells = [[tally.tp, tally.fn], [tally.fp, tally.tn]]
    classes = run.result.classes or ()
    return Matrix("", classes, classes, cells, "counts", CORNER)


def _status(run: RunContext[Result], at: str, here: ThresholdStep) -> list[Line]:
    rule = run.spec.threshold if at == SAVED else at
    how = describe_rule(rule) if rule else "the default"
    meaning = f'"{run.result.positive}" at a probability of {score(here.threshold)} or more ({how})'
    lines = [Line(f"Predicts {meaning}.") if at == SAVED else Line(f"Unsaved: {meaning}.", "info")]
    chosen_here = at != SAVED or not isinstance(run.result.test, NewRowScores)
    if rule and chosen_here and isinstance(parse_rule(rule), str | Costs):
        lines.append(
            Line("Chosen on these same rows, so these figures are a bit optimistic.", "muted")
        )
    return lines
