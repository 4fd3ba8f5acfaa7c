"""The splits that competed at each node of a tree."""

import math

from foldwise.analyses.supervised.views import Group, is_balanced
from foldwise.analyses.supervised.views.features.coefficients import to_dependence
from foldwise.analyses.supervised.views.features.tree import spell_rule
from foldwise.engine.explanations.mechanisms.rival_splits import Rival, rival_splits
from foldwise.engine.explanations.tree import Node, is_tree, tree
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.text.numbers import count, number, p_value, score
from foldwise.views.blocks import BarColumn, Block, Grid, Line, View
from foldwise.views.links import Link, OtherView
from foldwise.views.result_view import Choice, RunContext, result_view

MOST_NODES = 100
MOST_RIVALS = 30
MOST_BRANCHES = 12
_CHOSEN_BY = {
    "c45": "C4.5 takes the best gain ratio among splits of at least average gain.",
    "chaid": "CHAID takes the smallest p-value, and lists only significant splits.",
}


def _nodes(run: RunContext[Result]) -> list[tuple[Node, tuple[int, ...], tuple[str, ...]]]:
    """Return the root and the nodes that split, level by level, with their branches and rules."""
    root = run.explain(tree, label=run.result.target[0]).root
    found: list[tuple[Node, tuple[int, ...], tuple[str, ...]]] = [(root, (), ())]
    for node, path, rules in found:
        found += [
            (child, (*path, branch), (*rules, spell_rule(child.rule)))
            for branch, child in enumerate(node.children)
            if child.feature is not None and child.rule and len(found) < MOST_NODES
        ]
    return found[:MOST_NODES]


@result_view(
    "splits",
    "Splits",
    Group.FEATURES,
    order=7,
    applies=lambda result: is_tree(result) and result.task is not Task.MULTILABEL,
    on_request=True,
    choices=(
        Choice("node", lambda run: [str(n + 1) for n in range(len(_nodes(run)))], arrows=True),
    ),
    help="At each node, the tree tries every feature and keeps the best split. Here is each "
    "feature's best offer, with its gain: the impurity that it removes, which for entropy is the "
    "information gain in bits. The arrow keys go through the nodes, level by level. Where a rival "
    "is close behind, slightly different rows would have grown another tree. Enter on a split "
    "shows the dependence on its feature, and on a branch goes down it.",
)
def splits_view(run: RunContext[Result], node: str) -> View:
    nodes = _nodes(run)
    at, path, rules = nodes[int(node) - 1]
    if at.feature is None:
        return View("Rival splits", (Line("This tree is one leaf, with no split.", "muted"),))
    found = run.explain(rival_splits, path=" ".join(map(str, path)))
    shown = [one for place, one in enumerate(found.splits) if place < MOST_RIVALS or one.chosen]
    names = list(dict.fromkeys(name for one in shown for name in one.statistics))
    rows = [
        (
            _spell(one),
            score(one.gain),
            *((p_value if name == "p" else score)(one.statistics.get(name)) for name in names),
            "chosen" if one.chosen else "",
        )
        for one in shown
    ]
    grid = Grid(
        ("best split of each feature", "gain", *names, ""),
        rows,
        marked=tuple(place for place, one in enumerate(shown) if one.chosen),
        charts=(BarColumn([one.gain for one in shown], after=1),),
    )
    criterion = run.explain(tree, label=run.result.target[0]).criterion.replace("_", " ")
    where = " and ".join(rules) or "all rows"
    head = f"Node {node}, {where}: {number(at.rows, 3)} rows, {criterion} {score(at.impurity)}."
    notes = [_CHOSEN_BY[run.result.model]] if run.result.model in _CHOSEN_BY else []
    if run.result.params.get("max_features") or run.result.params.get("splitter") == "random":
        notes.append("This tree chose among random splits, so it may have missed the best.")
    if run.spec.weight or is_balanced(run):
        notes.append("Rows are counted as weighted or resampled.")
    if found.sampled:
        notes.append(f"Gains are from a sample of {count(found.sampled, 'training row')}.")
    worked = _worked_gain(at, criterion)

    def down(branch: int) -> OtherView:
        """Go to the branch's own split, or for a leaf to the whole tree."""
        below = [n for n, (_, own, _) in enumerate(nodes, 1) if own == (*path, branch)]
        return OtherView("splits", {"node": str(below[0])}) if below else OtherView("tree")

    to_features = to_dependence(run, grid, [one.rules[0].feature for one in shown])
    links = (to_features, *(Link(branches, down) for branches in worked[:1]))
    blocks = (Line(head), grid, *worked, *(Line(n, "muted") for n in notes))
    return View("Rival splits", blocks, links)


def _worked_gain(node: Node, criterion: str) -> list[Block]:
    """Return the branches of the chosen split, and how its gain follows from them."""
    if not node.children or len(node.children) > MOST_BRANCHES:
        return []
    rows = [
        (spell_rule(child.rule), number(child.rows, 3), score(child.impurity))
        for child in node.children
        if child.rule
    ]
    bars = BarColumn([child.impurity for child in node.children], after=2)
    grid = Grid(("branch of the chosen split", "rows", criterion), rows, charts=(bars,))
    after = sum(child.rows * child.impurity for child in node.children) / node.rows
    # C4.5 discounts the gain of a feature with missing values, so its sum may not hold.
    if node.gain is None or not math.isclose(node.impurity - after, node.gain, rel_tol=1e-6):
        return [grid]
    text = "The gain is {} less the branches' weighted mean of {}, or {}."
    return [grid, Line(text.format(*map(score, (node.impurity, after, node.gain))))]


def _spell(rival: Rival) -> str:
    first = rival.rules[0]
    if len(rival.rules) > 2:
        return f"{first.feature}, {len(rival.rules)} ways"
    return spell_rule(rival.rules[1] if first.negated else first)
