"""The tree that ID3, C4.5 and CHAID share. They differ in how they choose a split."""

from collections.abc import Callable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeAlias

import numpy as np
from scipy.special import xlogy
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.validation import (
    categorical_positions,
    check_count,
    training_data,
)
from foldwise.engine.predictions import Array

NO_BRANCH = -1


@dataclass(frozen=True, eq=False)
class Split:
    """Sends each value of one feature down a branch.

    A category's level is its code. A numeric value's level is the interval between `edges` that
    holds it, upper edge included.
    """

    feature: int
    edges: Array | None
    branches: Array
    """The branch of each level. The last entry is the branch of missing values."""
    gain: float
    """The information gain, in bits."""
    statistics: dict[str, float] = field(default_factory=dict)
    """Other statistics by which the split was chosen, such as its p-value."""

    def route(self, values: Array) -> Array:
        """Return each value's branch, or `NO_BRANCH`."""
        missing = len(self.branches) - 1
        levels = values if self.edges is None else np.searchsorted(self.edges, values)
        known = (levels >= 0) & (levels < missing)
        branches = np.where(known, self.branches[np.where(known, levels, 0).astype(int)], NO_BRANCH)
        return np.where(np.isnan(values), self.branches[missing], branches)


@dataclass(eq=False)
class Node:
    counts: Array
    """The weight of each class."""
    split: Split | None = None
    children: list[int] = field(default_factory=list)
    """Each branch's position in the tree's list of nodes."""


Chooser: TypeAlias = Callable[[Array, Array], Split | None]
"""Takes a node's rows and their weights, and returns the best split, if any is worth making."""


def information(counts: Array) -> Array:
    """Return the entropy in bits of the counts along the last axis, times their sum."""
    total = counts.sum(axis=-1)
    return np.asarray((xlogy(total, total) - xlogy(counts, counts).sum(axis=-1)) / np.log(2))


def information_gain(table: Array) -> float:
    """Return the information gain in bits of a table of counts, branches by classes."""
    return float((information(table.sum(axis=0)) - information(table).sum()) / table.sum())


def first_best(scores: Array) -> int:
    """Return the position of the first score that is the highest, to within rounding."""
    return int(np.argmax(scores >= scores.max() - 1e-9))


def number_branches(used: Array) -> Array:
    """Return a branch for each level in use, counting from 0."""
    return np.where(used, np.cumsum(used) - 1, NO_BRANCH)


class MultiwayTree(ProbabilisticClassifier):
    """A classification tree whose nodes may have any number of branches.

    The columns at `categorical_features` hold level codes from 0, and NaN is a missing value.
    Sample weights count as rows, once scaled up to a mean of 1 if their mean is less. After
    fitting, `nodes_` has the root first and every parent before its children.
    """

    max_depth: int | None
    categorical_features: Sequence[int] | None

    _shares_rows = False
    """Whether a row that has no branch is shared among all branches, or stops at the node."""

    def _check_parameters(self) -> None:
        raise NotImplementedError

    def _chooser(self, X: Array, y: Array, weight: Array) -> Chooser:
        raise NotImplementedError

    def _prune(self, nodes: list[Node]) -> list[Node]:
        return nodes

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        self._check_parameters()
        if self.max_depth is not None:
            check_count(self.max_depth, "max_depth", 1)
        X, y, weight = training_data(self, X, y, sample_weight, ensure_all_finite="allow-nan")
        self.is_categorical_ = np.zeros(X.shape[1], dtype=bool)
        self.is_categorical_[categorical_positions(self.categorical_features)] = True
        X[(X < 0) & self.is_categorical_] = np.nan
        self.nodes_ = self._prune(self._grow(X, y, weight / min(weight.mean(), 1.0)))
        return self

    def _grow(self, X: Array, y: Array, weight: Array) -> list[Node]:
        choose = self._chooser(X, y, weight)
        classes = len(self.classes_)
        nodes = [Node(np.bincount(y, weight, classes))]
        pending = [(nodes[0], np.arange(len(y)), weight, 0)]
        while pending:
            node, rows, weight, depth = pending.pop()
            if depth == self.max_depth or np.count_nonzero(node.counts) == 1:
                continue
            node.split = choose(rows, weight)
            if node.split is None:
                continue
            branch = node.split.route(X[rows, node.split.feature])
            routed = branch != NO_BRANCH
            sizes = np.bincount(branch[routed], weight[routed])
            for part, part_weight in self._divide(branch, rows, weight, sizes / sizes.sum()):
                node.children.append(len(nodes))
                nodes.append(Node(np.bincount(y[part], part_weight, classes)))
                pending.append((nodes[-1], part, part_weight, depth + 1))
        return nodes

    def _divide(
        self, branch: Array, rows: Array, weight: Array, shares: Array
    ) -> Iterator[tuple[Array, Array]]:
        """Yield the rows that go down each branch, with their weights there."""
        shared = (branch == NO_BRANCH) & self._shares_rows
        for number, share in enumerate(shares):
            taken = (branch == number) | shared
            yield rows[taken], np.where(shared[taken], share, 1.0) * weight[taken]

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, ensure_all_finite="allow-nan", reset=False)
        probability = np.zeros((len(X), len(self.classes_)))
        pending = [(self.nodes_[0], np.arange(len(X)), np.ones(len(X)))]
        while pending:
            node, rows, weight = pending.pop()
            if node.split is not None:
                branch = node.split.route(X[rows, node.split.feature])
                children = [self.nodes_[child] for child in node.children]
                sizes = np.array([child.counts.sum() for child in children])
                parts = self._divide(branch, rows, weight, sizes / sizes.sum())
                for child, (part, part_weight) in zip(children, parts, strict=True):
                    if len(part):
                        pending.append((child, part, part_weight))
                stopped = (branch == NO_BRANCH) & (not self._shares_rows)
                rows, weight = rows[stopped], weight[stopped]
            probability[rows] += np.outer(weight, node.counts / node.counts.sum())
        return np.asarray(probability / probability.sum(axis=1, keepdims=True))

    def rival_splits(
        self, X: Any, y: Any, sample_weight: Any, path: Sequence[int]
    ) -> tuple[Split, list[Split]]:
        """Return a node's split, and the best that each feature offers there on training rows.

        `path` holds the branches that lead to the node from the root.
        """
        tree, node = copy(self), self.nodes_[0]
        X, y, weight = training_data(tree, X, y, sample_weight, ensure_all_finite="allow-nan")
        X = np.where((X < 0) & self.is_categorical_, np.nan, X)
        weight = weight / min(weight.mean(), 1.0)
        rows, shares = np.arange(len(y)), weight
        for taken in path:
            assert node.split is not None
            branch = node.split.route(X[rows, node.split.feature])
            sizes = np.array([self.nodes_[child].counts.sum() for child in node.children])
            rows, shares = list(self._divide(branch, rows, shares, sizes / sizes.sum()))[taken]
            node = self.nodes_[node.children[taken]]
        rivals = []
        for feature in range(X.shape[1]):
            tree.is_categorical_ = self.is_categorical_[[feature]]
            if split := tree._chooser(X[:, [feature]], y, weight)(rows, shares):
                rivals.append(replace(split, feature=feature))
        assert node.split is not None
        return node.split, rivals

    def get_n_leaves(self) -> int:
        """Return the number of leaves."""
        check_is_fitted(self)
        return sum(node.split is None for node in self.nodes_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags
