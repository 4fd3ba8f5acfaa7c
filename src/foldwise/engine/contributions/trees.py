"""Exact Shapley values of scikit-learn's trees and forests, against each background row.

The two rows go down a tree together. Where they part on a feature for the first time, both ways
are followed. A leaf is then reached by the coalitions that hold some features and lack some others.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import beta
from sklearn import ensemble, tree

from foldwise.engine.contributions.coalitions import Shares
from foldwise.engine.contributions.parts import Part
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Task

_MOST_FEATURES = 64
"""A set of features is the bits of one integer."""
_NODES_A_PAIR = 300
"""About how many nodes of a deep tree two rows reach."""
_BATCH_NODES = 1_000_000
_FORESTS = (
    *(ensemble.RandomForestClassifier, ensemble.RandomForestRegressor),
    *(ensemble.ExtraTreesClassifier, ensemble.ExtraTreesRegressor),
)


def trees_of(part: Part, background: Any) -> list[Any]:
    """Return the trees that a model averages, or nothing if they cannot be followed here."""
    model, problem = part.rest, part.problem
    if part.owners is None or sparse.issparse(background) or problem.task is Task.MULTILABEL:
        return []
    is_whole = np.array_equal(getattr(model, "classes_", ()), np.sort(problem.target.labels))
    if len(problem.features) > _MOST_FEATURES or not is_whole:
        return []
    if isinstance(model, tree.DecisionTreeClassifier | tree.DecisionTreeRegressor):
        return [model.tree_]
    return [each.tree_ for each in model.estimators_] if isinstance(model, _FORESTS) else []


def nodes_reached(trees: list[Any], pairs: int) -> int:
    """Return about how many nodes so many pairs of rows reach."""
    return pairs * sum(min(each.node_count, _NODES_A_PAIR) for each in trees)


def tree_shares(part: Part, trees: list[Any], prepared: Array, background: Array) -> Shares:
    problem, features = part.problem, len(part.problem.features)
    outputs = np.argsort(np.argsort(problem.target.labels)) if problem.classes else np.array([0])
    outputs = outputs if problem.positive is None else outputs[[problem.positive]]
    # Trees compare in single precision.
    rows, others = prepared.astype(np.float32), background.astype(np.float32)
    values = np.zeros((len(outputs), len(rows), features))
    step = max(_BATCH_NODES // (len(others) * _NODES_A_PAIR), 1)
    sizes = np.arange(features + 1)
    weights = beta(np.maximum(sizes, 1)[:, None], sizes + 1)
    for start in range(0, len(rows), step):
        batch = rows[start : start + step]
        for each in trees:
            found = zip(*_leaves(each, part.owners, batch, others), strict=True)
            row, leaf, held, lacked = map(np.concatenate, found)
            leaf_values = each.value[leaf, 0][:, outputs].T
            for sign, these, those in ((1, held, lacked), (-1, lacked, held)):
                weight = sign * weights[np.bitwise_count(these), np.bitwise_count(those)]
                as_bytes = these.astype("<u8").view(np.uint8).reshape(-1, 8)
                members = np.unpackbits(as_bytes, axis=1, count=features, bitorder="little")
                at, feature = np.nonzero(members)
                cells = row[at] * features + feature
                for total, value in zip(values, leaf_values, strict=True):
                    sums = np.bincount(cells, (weight * value)[at], len(batch) * features)
                    total[start : start + step] += sums.reshape(len(batch), features)
    base = part.predict(background).mean(axis=1)
    return Shares(base, values / (len(trees) * len(others)), exact=True)


def _leaves(one: Any, owners: Any, rows: Array, others: Array) -> Iterator[tuple[Array, ...]]:
    """Yield rows, leaves, and the features that a coalition must hold and lack to reach them."""
    columns, limits = one.feature, one.threshold
    left, right = one.children_left, one.children_right
    bits = np.uint64(1) << owners.astype(np.uint64)
    row, other = np.divmod(np.arange(len(rows) * len(others)), len(others))
    node = np.zeros_like(row)
    held, lacked = np.zeros((2, len(row)), dtype=np.uint64)
    while len(node):
        if (ended := left[node] < 0).any():
            yield row[ended], node[ended], held[ended], lacked[ended]
            row, other, node, held, lacked = (a[~ended] for a in (row, other, node, held, lacked))
        column, limit = columns[node], limits[node]
        mine, theirs = rows[row, column] <= limit, others[other, column] <= limit
        bit = bits[column]
        forks = (mine != theirs) & ((held | lacked) & bit == 0)
        goes_left = np.where(lacked & bit == 0, mine, theirs)
        second = np.where(theirs[forks], left[node[forks]], right[node[forks]])
        node = np.append(np.where(goes_left, left[node], right[node]), second)
        row, other = np.append(row, row[forks]), np.append(other, other[forks])
        held = np.append(held | bit * forks, held[forks])
        lacked = np.append(lacked, lacked[forks] | bit[forks])
