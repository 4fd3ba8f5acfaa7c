"""A single tree, as an outline of its rules."""

from foldwise.analyses.supervised.views import Group, is_balanced, target_transform
from foldwise.engine.explanations.tree import Node, Rule, is_tree, leaf_rows, tree
from foldwise.engine.result import Result
from foldwise.text.numbers import count, number, p_value, percent, score
from foldwise.views.blocks import Branch, Line, View
from foldwise.views.links import Link, Rows, RowSet
from foldwise.views.result_view import Choice, RunContext, result_view

MOST_LEVELS = 8
_IMPURITIES = {"squared_error": "MSE", "absolute_error": "MAE", "poisson": "deviance"}


@result_view(
    "tree",
    "Tree",
    Group.FEATURES,
    applies=is_tree,
    choices=(Choice("label", lambda run: run.result.target),),
    help="The final tree. Each line has the rule that leads there, what it predicts, its training "
    "rows and their impurity, which is 0 where all agree. Gain is the impurity that its own split "
    "removes. Follow a row's values down to a leaf to find its prediction. Leaves of one or two "
    "rows have learned those rows by heart: limit the depth, or prune. Enter folds a branch, and "
    "on a leaf lists its training rows. A missing value goes where its imputed value does.",
)
def tree_view(run: RunContext[Result], label: str) -> View:
    found = run.explain(tree, label=label)
    impurity = _IMPURITIES.get(found.criterion, found.criterion)
    notes = [count(found.leaves, "leaf", "leaves")]
    if not found.whole:
        notes.append("only the top of the tree is shown")
    if run.spec.weight or is_balanced(run):
        notes.append("rows are counted as weighted or resampled")
    if run.spec.calibrate:
        notes.append("classes and shares are before calibration")
    if target_transform(run):
        notes.append(f"{impurity} is of the transformed target")
    outline, leaves = _branch(found.root, impurity), run.explain(leaf_rows, label=label)

    def opens(*path: int) -> Rows:
        node, rules = found.root, []
        for branch in path:
            node = node.children[branch]
            rules += [node.rule] if node.rule else []

        def find() -> RowSet:
            table = run.stored.problem().table
            tested = (rule.feature for rule in rules if rule.feature in table.columns)
            return RowSet(table, leaves.at(path), first_columns=(*run.result.target, *tested))

        title = " and ".join(map(spell_rule, rules)) or "any values"
        return Rows(f"Training rows with {title}", find)

    return View("Tree", (Line(f"{'; '.join(notes)}.", "muted"), outline), (Link(outline, opens),))


def spell_rule(rule: Rule) -> str:
    """Return a rule as text.

    >>> spell_rule(Rule(feature="age", low=18, high=65.5, levels=("(missing)",)))
    '18 < age ≤ 65.5 or (missing)'
    """
    names = list(rule.levels)
    if len(names) > MOST_LEVELS:
        names[MOST_LEVELS - 1 :] = [f"{len(names) - MOST_LEVELS + 1} more"]
    levels = " or ".join(filter(None, (", ".join(names[:-1]), *names[-1:])))
    if rule.low is None and rule.high is None:
        return f"{rule.feature} {'is not' if rule.negated else 'is'} {levels}"
    low, high = number(rule.low, 6), number(rule.high, 6)
    if rule.high is None:
        interval = f"{rule.feature} > {low}"
    else:
        interval = ("" if rule.low is None else f"{low} < ") + f"{rule.feature} ≤ {high}"
    return f"{interval} or {levels}" if levels else interval


def _branch(node: Node, impurity: str) -> Branch:
    if isinstance(node.prediction, str):
        prediction = f"{node.prediction} ({percent(node.share)})"
    else:
        prediction = number(node.prediction)
    parts = [f"{number(node.rows, 3)} {'row' if node.rows == 1 else 'rows'}"]
    if node.impurity:
        parts.append(f"{impurity} {score(node.impurity)}")
    if node.gain is not None:
        parts.append(f"gain {score(node.gain)}")
    for name, value in node.statistics.items():
        parts.append(f"{name} {p_value(value) if name == 'p' else number(value, 3)}")
    if node.feature is not None and not node.children:
        parts.append(f"goes on by {node.feature}")
    rule = "all rows" if node.rule is None else spell_rule(node.rule)
    children = tuple(_branch(child, impurity) for child in node.children)
    return Branch(f"{rule} → {prediction} · {', '.join(parts)}", children)
