"""A decision tree's splits, in the table's own column names and units."""

from __future__ import annotations

from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import MISSING_LEVEL, FeatureOrigin, origins
from foldwise.engine.result import Result
from foldwise.engine.spec import Task
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.estimators.multiway import Split

MOST_NODES = 2000
MOST_DEPTH = 40


@dataclass(frozen=True, kw_only=True)
class Rule:
    """The condition that leads to a node: `low` < value <= `high`, or one of `levels`."""

    feature: str
    low: float | None = None
    high: float | None = None
    levels: tuple[str, ...] = ()
    negated: bool = False
    """Whether it is any level but those."""


@dataclass(frozen=True, kw_only=True)
class Node:
    rule: Rule | None
    rows: float
    """The weighted number of training rows at the node."""
    impurity: float
    prediction: str | float
    share: float | None
    """The predicted class's share of those rows."""
    feature: str | None
    """The column that the node splits on, or None for a leaf."""
    gain: float | None
    """The impurity decrease of the split."""
    statistics: dict[str, float]
    children: tuple[Node, ...]
    """Empty for a leaf, and where the tree is cut off for size."""


@dataclass(frozen=True, kw_only=True)
class Tree:
    root: Node
    criterion: str
    leaves: int
    whole: bool


@dataclass(frozen=True, eq=False)
class _Fitted:
    """A fitted tree as arrays by node, for both CART and multiway trees."""

    children: list[list[int]]
    weight: Array
    impurity: Array
    value: Array
    """The class shares, or the predicted value."""
    splits: list[Split | None] | None
    """None for a CART tree."""


def is_tree(result: Result) -> bool:
    return result.model in ("tree", "id3", "c45", "chaid")


@explanation("tree", follows_test=False)
def tree(context: Context, label: str | None = None) -> Tree:
    """Read the final tree; with several labels, the tree of `label` or of the first."""
    from foldwise.engine.fitting.pipelines import bare_pipeline

    model, transformers, fitted = _final_tree(context, label)
    terms, opened = origins(bare_pipeline(context.pipeline)), _opened(fitted.children)
    predictions, shares = _predictions(context, transformers, model, fitted.value)
    if transformers and hasattr(transformers[-1], "scale_"):  # standardised for precision only
        unit = transformers[-1].scale_[0] ** (1 if model.criterion == "absolute_error" else 2)
        fitted = replace(fitted, impurity=fitted.impurity * unit)

    def read(at: int, rule: Rule | None) -> Node:
        below, gain, statistics = fitted.children[at], None, {}
        rules: list[Rule] = []
        if fitted.splits and (split := fitted.splits[at]):
            term, gain, statistics = terms[split.feature], split.gain, split.statistics
            rules = [branch_rule(term, split, branch) for branch in range(len(below))]
        elif below:
            term = terms[model.tree_.feature[at]]
            after = np.average(fitted.impurity[below], weights=fitted.weight[below])
            gain = float(fitted.impurity[at] - after)
            rules = threshold_rules(term, float(model.tree_.threshold[at]))
        return Node(
            rule=rule,
            rows=float(fitted.weight[at]),
            impurity=max(float(fitted.impurity[at]), 0.0) + 0.0,
            prediction=predictions[at],
            share=shares[at],
            feature=rules[0].feature if rules else None,
            gain=gain,
            statistics=statistics,
            children=tuple(map(read, below, rules)) if at in opened else (),
        )

    leaves = sum(not below for below in fitted.children)
    return Tree(
        root=read(0, None),
        criterion=getattr(model, "criterion", "entropy").replace("log_loss", "entropy"),
        leaves=leaves,
        whole=len(opened) + leaves == len(fitted.children),
    )


@dataclass(frozen=True, kw_only=True)
class LeafRows:
    packed: dict[str, bytes]
    """Each leaf's positions in the table as 32-bit integers, by its path, such as `0 1`."""

    def at(self, path: Sequence[int]) -> Array:
        return np.frombuffer(self.packed[" ".join(map(str, path))], "<u4").astype(int)


@explanation("leaf-rows", follows_test=False)
def leaf_rows(context: Context, label: str | None = None) -> LeafRows:
    """Send the training rows down the tree. Its rules alone would miss imputed and pooled ones."""
    from foldwise.engine.estimators.multiway import NO_BRANCH
    from foldwise.engine.inspection.fitted_parts import final_rows, prepared

    model, _, fitted = _final_tree(context, label)
    positions = np.sort(final_rows(context.problem, context.result, context.pipeline)[0])
    X = prepared(context.pipeline, context.problem.X.iloc[positions])
    if fitted.splits is None:
        ends = model.apply(X)
    else:
        X = np.asarray(X, dtype=float)
        X = np.where((X < 0) & model.is_categorical_, np.nan, X)

    def taking(at: int, rows: Array, branch: int) -> Array:
        if fitted.splits and (split := fitted.splits[at]):
            # C4.5 shares a row with a missing value among all the branches.
            return np.isin(split.route(X[rows, split.feature]), (branch, NO_BRANCH))
        return np.isin(ends[rows], _below(fitted.children, fitted.children[at][branch]))

    opened, packed = _opened(fitted.children), {}
    pending = [(0, "", np.arange(len(positions)))]
    for at, path, rows in pending:
        if at not in opened:
            packed[path.strip()] = positions[rows].astype("<u4").tobytes()
        for branch, child in enumerate(fitted.children[at] if at in opened else ()):
            pending.append((child, f"{path} {branch}", rows[taking(at, rows, branch)]))
    return LeafRows(packed=packed)


def _below(children: list[list[int]], at: int) -> list[int]:
    """Return a node and all that descend from it."""
    nodes = [at]
    for node in nodes:
        nodes += children[node]
    return nodes


def _final_tree(context: Context, label: str | None) -> tuple[Any, list[Any], _Fitted]:
    """Return the tree, the transformers of its target, and its nodes."""
    from foldwise.engine.inspection.fitted_parts import estimator_of

    result = context.result
    if not is_tree(result):
        raise InputError(f"{result.model} is not a single tree. See its importances instead.")
    model, transformers = estimator_of(context.pipeline)
    if result.task is Task.MULTILABEL:
        model = model.estimators_[result.target.index(label) if label else 0]
        if not hasattr(model, "tree_"):
            raise InputError("That label never varies in the training rows, so it has no tree.")
    return model, transformers, _cart(model) if hasattr(model, "tree_") else _multiway(model)


def _cart(model: Any) -> _Fitted:
    nodes = model.tree_
    sides = zip(nodes.children_left.tolist(), nodes.children_right.tolist(), strict=True)
    children = [[left, right] if left > 0 else [] for left, right in sides]
    return _Fitted(children, nodes.weighted_n_node_samples, nodes.impurity, nodes.value[:, 0], None)


def _multiway(model: Any) -> _Fitted:
    from foldwise.engine.estimators.multiway import information

    counts = np.array([node.counts for node in model.nodes_])
    weight = counts.sum(axis=1)
    return _Fitted(
        [node.children for node in model.nodes_],
        weight,
        information(counts) / weight,
        counts / weight[:, None],
        [node.split for node in model.nodes_],
    )


def _opened(children: list[list[int]]) -> set[int]:
    """Return the nodes whose children are kept: level by level, until there are too many."""
    opened, kept, pending = set(), 1, deque([(0, 0)])
    while pending and kept < MOST_NODES:
        at, depth = pending.popleft()
        if children[at] and depth < MOST_DEPTH:
            opened.add(at)
            kept += len(children[at])
            pending.extend((child, depth + 1) for child in children[at])
    return opened


def _predictions(
    context: Context, transformers: list[Any], model: Any, value: Array
) -> tuple[Any, Any]:
    """Return what each node would predict as a leaf, and that class's share there."""
    from foldwise.engine.inspection.linear_form import class_names

    result = context.result
    if result.task is Task.REGRESSION:
        for transformer in reversed(transformers):
            value = transformer.inverse_transform(value)
        return value.ravel().tolist(), [None] * len(value)
    if result.task is Task.MULTILABEL:
        names = ["yes" if label else "no" for label in model.classes_]
    else:
        names = class_names(context.problem, model.classes_)
    chosen = value.argmax(axis=1)
    # A threshold on calibrated probabilities does not apply to the tree's own shares.
    if hasattr(context.pipeline, "threshold") and not context.problem.spec.calibrate:
        positive = names.index(str(result.positive))
        chosen = np.where(value[:, positive] >= result.threshold, positive, 1 - positive)
    return [names[at] for at in chosen], value[np.arange(len(value)), chosen].tolist()


def _name(term: FeatureOrigin) -> str:
    plain = term.role in ("number", "level", "code", "mean", "missing")
    return term.columns[0] if plain else term.name


def threshold_rules(term: FeatureOrigin, threshold: float) -> list[Rule]:
    """Return the rules for the values up to a threshold and for those above it."""
    feature, value = _name(term), term.unscaled(threshold)
    if term.level is not None and term.other is not None:
        return [Rule(feature=feature, levels=(level,)) for level in (term.other, term.level)]
    if term.role in ("level", "missing"):
        levels = (MISSING_LEVEL if term.level is None else term.level,)
        return [Rule(feature=feature, levels=levels, negated=side) for side in (True, False)]
    if term.levels:
        below = tuple(level for level, code in term.levels.items() if code <= value)
        above = tuple(level for level in term.levels if level not in below)
        # Cross-fitted target means scatter, so a threshold may fall outside all the levels' own.
        if below and above:
            return [Rule(feature=feature, levels=below), Rule(feature=feature, levels=above)]
        feature = term.name
    cut = term.untransformed(value)
    return [Rule(feature=feature, high=cut), Rule(feature=feature, low=cut)]


def branch_rule(term: FeatureOrigin, split: Split, branch: int) -> Rule:
    taken = np.flatnonzero(split.branches[:-1] == branch).tolist()
    missing = (MISSING_LEVEL,) if split.branches[-1] == branch else ()
    if split.edges is None:
        levels = (level for level, code in term.levels.items() if code in taken)
        return Rule(feature=_name(term), levels=(*levels, *missing))
    if not taken:
        return Rule(feature=_name(term), levels=missing)
    edges = [None, *(term.untransformed(term.unscaled(e)) for e in split.edges.tolist()), None]
    low, high = edges[taken[0]], edges[taken[-1] + 1]
    if low is None and high is None:
        return Rule(feature=_name(term), levels=(MISSING_LEVEL,), negated=True)
    return Rule(feature=_name(term), low=low, high=high, levels=missing)
