"""A forest's very same trees, grown by the library's builders with no checks between them."""

from dataclasses import replace
from typing import Any, TypeVar

import numpy as np
from sklearn import ensemble
from sklearn.tree import _classes as trees

from foldwise.engine.predictions import Array
from foldwise.engine.shortcuts.shortcut import Matrices

_FORESTS = (
    ensemble.RandomForestClassifier,
    ensemble.RandomForestRegressor,
    ensemble.ExtraTreesClassifier,
    ensemble.ExtraTreesRegressor,
)
Tree = TypeVar("Tree")
_MOST = np.iinfo(np.int32).max


def suits(fold: Matrices, model: Any) -> bool:
    """Return whether it is a forest whose rows count alike, and whose sizes are counts."""
    if not isinstance(model, _FORESTS) or fold.weight is not None:
        return False
    unusual = (
        model.class_weight,
        model.max_samples,
        model.ccp_alpha,
        model.min_weight_fraction_leaf,
    )
    sizes = (model.min_samples_leaf, model.min_samples_split)
    return not any(unusual) and all(isinstance(size, int) for size in sizes)


def fit(fold: Matrices, forest: Any) -> Any:
    """The library fits the first tree, with all its checks, and the others are made after it."""
    size, rows = forest.n_estimators, len(fold.y)
    fold = replace(fold, X=np.asfortranarray(fold.X, np.float32))
    fold.fit(forest.set_params(n_estimators=1)).set_params(n_estimators=size)
    y = np.searchsorted(forest.classes_, fold.y) if hasattr(forest, "classes_") else fold.y
    y = np.array(y, dtype=float)[:, None]
    random = np.random.RandomState(forest.random_state)
    for seed in random.randint(_MOST, size=size).tolist()[1:]:
        tree, repeats = twin(forest.estimators_[0]), None
        if forest.bootstrap:
            random.seed(seed)
            repeats = np.bincount(random.randint(0, rows, rows), minlength=rows).astype(float)
        random.seed(seed)
        tree.random_state, tree.tree_ = seed, grown(tree, fold.X, y, repeats, random)
        forest.estimators_.append(tree)
    return forest


def twin(tree: Tree) -> Tree:
    """Return a shallow copy. `copy` would go by way of the estimator's pickled state."""
    made = object.__new__(type(tree))
    vars(made).update(vars(tree))
    return made


def grown(like: Any, X: Array, y: Array, repeats: Array | None, random: Any) -> Any:
    """Return the nodes of a tree with another's settings, its `max_features_` and its classes."""
    classes, leaf = np.array([getattr(like, "n_classes_", 1)], np.intp), like.min_samples_leaf
    if hasattr(like, "classes_"):
        criterion = trees.CRITERIA_CLF[like.criterion](1, classes)
    else:
        criterion = trees.CRITERIA_REG[like.criterion](1, len(y))
    splitter = trees.DENSE_SPLITTERS[like.splitter](
        criterion, like.max_features_, leaf, 0.0, random, None
    )
    limits = (max(like.min_samples_split, 2 * leaf), leaf, 0.0, like.max_depth or _MOST)
    if like.max_leaf_nodes:
        builder = trees.BestFirstTreeBuilder(
            splitter, *limits, like.max_leaf_nodes, like.min_impurity_decrease
        )
    else:
        builder = trees.DepthFirstTreeBuilder(splitter, *limits, like.min_impurity_decrease)
    nodes = trees.Tree(X.shape[1], classes, 1)
    builder.build(nodes, X, y, repeats)
    return nodes


class Votes:
    """Answers as a fitted forest does, by reading its trees' leaves."""

    def __init__(self, forest: Any) -> None:
        self.estimators_ = forest.estimators_
        if hasattr(forest, "classes_"):
            self.classes_ = forest.classes_

    def predict_proba(self, X: Array) -> Array:
        X = np.asarray(X, np.float32)
        total = sum(tree.tree_.predict(X) for tree in self.estimators_)
        return np.asarray(total / len(self.estimators_))

    def predict(self, X: Array) -> Array:
        mean = self.predict_proba(X)
        found: Array = (
            self.classes_[mean.argmax(axis=1)] if hasattr(self, "classes_") else mean[:, 0]
        )
        return found
