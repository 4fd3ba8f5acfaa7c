"""MARS's equation, a Bayesian network's graph, and the path of a search among subsets."""

from functools import reduce
from operator import itemgetter

from foldwise.analyses.supervised.views import Group
from foldwise.analyses.supervised.views.features.coefficients import view_of_term, written
from foldwise.charts.chart import Axis, Plot, Series
from foldwise.engine.explanations.mechanisms.structure import (
    Hinge,
    SubsetPath,
    hinges,
    network,
    subset_path,
)
from foldwise.engine.result import Result
from foldwise.text.numbers import count, number, score
from foldwise.views.blocks import Beside, Block, Branch, Grid, Line, View
from foldwise.views.links import Link, OtherView, WholeList
from foldwise.views.lists import in_full
from foldwise.views.result_view import RunContext, result_view

MOST_STEPS = 60
MOST_DEPTH = 40


@result_view(
    "hinges",
    "Equation",
    Group.FEATURES,
    applies=lambda result: result.model == "mars",
    help="The final model, in the columns' own units. A hinge such as max(0, age - 40) is zero up "
    "to its knot, 40, and then grows with the feature, so its coefficient is the change in slope "
    "there. A product of hinges is an interaction. A level, such as [colour=red], is 1 where it "
    "holds and else 0. Missing values are filled in first.",
)
def hinges_view(run: RunContext[Result]) -> View:
    found, result = run.explain(hinges), run.result
    left = result.target[0]
    if found.target_transform:
        left = f"{found.target_transform}({left})"
    lines = [f"{left} = {number(found.intercept, 6)}"]
    in_order = sorted(found.terms, key=lambda term: [(h.feature, h.knot, h.sign) for h in term[1]])
    for value, factors in in_order:
        product = " × ".join(_spell_hinge(hinge, result) for hinge in factors)
        lines.append(f"{'-' if value < 0 else '+'} {number(abs(value), 6)} × {product}")
    note = f"{count(len(found.terms), 'term')} left after pruning."
    return View("Equation", (*written(lines), Line(note, "muted")))


def _spell_hinge(hinge: Hinge, result: Result) -> str:
    name = hinge.feature if hinge.feature in result.features else f"[{hinge.feature}]"
    knot = number(hinge.knot, 6).replace(",", "")  # a comma would read as one of max's own
    if hinge.sign < 0:
        return f"max(0, {knot} - {name})"
    shifted = f"{name} {'+' if hinge.knot < 0 else '-'} {knot.removeprefix('-')}"
    if hinge.sign:
        return f"max(0, {shifted})"
    return f"({shifted})" if hinge.knot else name


@result_view(
    "network",
    "Network",
    Group.FEATURES,
    applies=lambda result: result.model == "bayes-net",
    help="The final model's graph. Every feature depends on the class, as in naive Bayes, and also "
    "on the feature that it hangs from. The bits say how much the two tell about each other once "
    "the class is known: near 0, naive Bayes would do as well. The direction of a link is "
    "arbitrary, and shows no cause.",
)
def network_view(run: RunContext[Result]) -> View:
    found = run.explain(network)

    def children(at: int) -> list[int]:
        return [child for child, parent in enumerate(found.parents) if parent == at]

    def opens(_: int, *path: int) -> OtherView:
        at = reduce(lambda parent, child: children(parent)[child], path, 0)
        return view_of_term(run, found.features[at])

    def branch(at: int, depth: int) -> Branch:
        below = children(at)
        text = found.features[at] + (f" · {score(found.bits[at])} bits" if depth else "")
        if below and depth == MOST_DEPTH:
            return Branch(f"{text}, and more below it")
        return Branch(text, tuple(branch(child, depth + 1) for child in below))

    graph = Branch(f"{run.result.target[0]} → every feature", (branch(0, 0),), unfolded=True)
    note = Line(
        "Each feature depends on the class, and on the feature that it hangs from.", "muted"
    )
    return View("Network", (note, graph), (Link(graph, opens),))


@result_view(
    "selection",
    "Selection",
    Group.FEATURES,
    order=4,
    applies=lambda result: result.selected_by is not None,
    help="The subsets of features that the final model's search moved through, with the error of "
    "each on folds of the training rows. Lower is better, and the mark is the subset that was "
    "kept. The search chose by these errors, so they flatter it. The run's own score does not: "
    "each of its folds searched afresh, and may have kept other features.",
)
def selection_view(run: RunContext[Result]) -> View:
    found, result = run.explain(subset_path), run.result
    label = "Brier score" if result.classes else "pinball loss" if result.quantile else "RMSE"
    points = {step: error for step, error in enumerate(found.errors, 1) if error is not None}
    kept = [step for step in points if step == found.kept + 1]
    series = (
        Series(list(points), list(points.values())),
        Series(kept, [points[step] for step in kept], "kept", style="marker", colour=1),
    )
    title = f"Selection: {result.selected_by}"
    plot = Plot("", series, Axis("step", whole=True), Axis(label))
    names = [found.features[at] for at in found.subsets[found.kept]]
    summary = f"Kept {len(names):,} of {count(len(found.features), 'column')}: {', '.join(names)}."
    steps = range(max(found.kept + 1 - MOST_STEPS, 0), len(found.subsets))[:MOST_STEPS]
    rows = [
        (str(at + 1), _move(found, at), str(len(found.subsets[at])), score(found.errors[at]))
        for at in steps
    ]
    header, marked = ("step", "move", "columns", label), (steps.index(found.kept),)
    grid = Grid(header, rows, text_columns=(1,), marked=marked)
    always = [Line(f"{result.model} keeps every category.", "muted")] if found.fixed else []
    path = (plot,) * (len(points) > 1)
    both: list[Block] = [Beside(((grid,), path))] if run.room == "small" else [*path, grid]

    def opens(row: int) -> WholeList:
        subset = found.subsets[steps[row]]
        uses = [(n, "in" if at in subset else "out") for at, n in enumerate(found.features)]
        return in_full(f"The columns after step {rows[row][0]}", sorted(uses, key=itemgetter(1)))

    return View(title, (Line(summary), *always, *both), (Link(grid, opens),))


def _move(path: SubsetPath, step: int) -> str:
    now = set(path.subsets[step])
    before = set(path.subsets[step - 1] if step else range(path.fixed))
    if not step and len(now - before) > 1:
        return "start"
    changed = sorted(now ^ before)
    return ", ".join(f"{'add' if at in now else 'drop'} {path.features[at]}" for at in changed)
