"""Scikit-learn's ensembles, fitted to the very same trees with less work around each tree.

On a few thousand rows, up to half of a plain fit goes on cloning each tree, checking its input
again and making it a random generator.
"""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from sklearn import config_context, ensemble
from sklearn.tree import BaseDecisionTree, DecisionTreeClassifier, DecisionTreeRegressor

from foldwise.engine.predictions import Array
from foldwise.engine.shortcuts import lean_boosting, lean_forest
from foldwise.engine.shortcuts.shortcut import Matrices


def fit(fold: Matrices, model: Any, *, keep: bool) -> Any:
    """Return a model that answers as a plain fit would. With `keep`, it is of library classes."""
    if lean_forest.suits(fold, model) and _suits_trees(fold):
        forest = lean_forest.fit(fold, model)
        return forest if keep else lean_forest.Votes(forest)
    if lean_boosting.suits(model):
        return lean_boosting.fit(fold, model, keep=keep)
    if keep:
        return fold.fit(model)
    if isinstance(model, ensemble.AdaBoostClassifier | ensemble.AdaBoostRegressor):
        return _adaboost(fold, model) if _suits_trees(fold) else fold.fit(model)
    return fold.fit(model)


def _suits_trees(fold: Matrices) -> bool:
    """Return whether a tree's own checks would find nothing: no gaps, and no overflow."""
    most = np.finfo(np.float32).max
    return fold.dense and all(-most < X.min() <= X.max() < most for X in (fold.X, fold.scored))


def _adaboost(fold: Matrices, booster: Any) -> Any:
    fold = replace(fold, X=np.asfortranarray(fold.X, np.float32))
    given = booster.estimator
    with config_context(skip_parameter_validation=True, assume_finite=True):
        if isinstance(booster, ensemble.AdaBoostRegressor):
            booster.estimator = _Regressor(given.max_depth if given else 3)
            return fold.fit(booster)
        booster.estimator = _Classifier(given.max_depth if given else 1)
        labels, codes = np.unique(fold.y, return_inverse=True)
        replace(fold, y=codes).fit(booster)
    for each in (booster, *booster.estimators_):
        each.classes_ = labels
    return booster


class _Unchecked(BaseDecisionTree):  # type: ignore[misc]
    """A tree for AdaBoost, which copies it for each round and sets only its seed."""

    random_state: Any

    def __init__(self, max_depth: int) -> None:
        super().__init__(max_depth=max_depth)
        self._random = np.random.RandomState()

    def __sklearn_clone__(self) -> Self:
        return lean_forest.twin(self)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {"random_state": self.random_state}


class _Classifier(_Unchecked, DecisionTreeClassifier):  # type: ignore[misc]
    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Any:
        self._random.seed(self.random_state)
        self.random_state = self._random
        return super().fit(X, y, sample_weight, check_input=False)

    def predict(self, X: Array) -> Any:
        return super().predict(np.asarray(X, np.float32), check_input=False)


class _Regressor(_Unchecked, DecisionTreeRegressor):  # type: ignore[misc]
    def fit(self, X: Array, y: Array, sample_weight: Array | None = None) -> Self:
        self._random.seed(self.random_state)
        self.max_features_ = X.shape[1]
        amounts = np.array(y, dtype=float)[:, None]
        self.tree_ = lean_forest.grown(self, X, amounts, sample_weight, self._random)
        return self

    def predict(self, X: Array) -> Any:
        return self.tree_.predict(np.asarray(X, np.float32))[:, 0]
