"""A feature selector that searches subsets with the model itself (Kohavi and John, 1997)."""

import math
from collections.abc import Callable
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.model_selection import check_cv
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.validation import check_count
from foldwise.engine.predictions import Array

Subset: TypeAlias = frozenset[int]
Error: TypeAlias = Callable[[Subset], float]

_PATIENCE = 5
"""Best-first search stops after this many expansions that find nothing better."""
_MOVES_A_FEATURE = 15
_HOT, _COLD = 0.1, 0.001
"""Annealing's first and last temperatures, as shares of the current error."""


class SubsetSearch(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features with which `estimator` has the least cross-validated squared error.

    For a classifier that is the Brier score. With `k`, forward and backward search keep exactly
    that many features, and the others at most that many. `path_` lists the subsets that the search
    moved through, each with its error.
    """

    def __init__(
        self,
        estimator: Any,
        method: str = "forward",
        k: int | None = None,
        cv: Any = 3,
        random_state: int | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.k = k
        self.cv = cv
        self.random_state = random_state

    def fit(self, X: Any, y: Any) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr")
        every = frozenset(range(X.shape[1]))
        if self.k is not None:
            check_count(self.k, "k", 1)
        k = self.k and min(self.k, len(every))
        error = self._error(X, y)
        if self.method in ("forward", "backward"):
            path = _climb(error, every, k, forward=self.method == "forward")
            kept = path[-1]
        else:
            if self.method == "best-first":
                path = _best_first(error, every, k or len(every))
            elif self.method == "annealing":
                path = _anneal(error, every, k or len(every), check_random_state(self.random_state))
            else:
                raise ValueError(f"There is no method {self.method!r}.")
            kept = min(path, key=lambda subset: (error(subset), len(subset)))
        self.path_ = [(tuple(sorted(subset)), error(subset)) for subset in path]
        self.support_ = np.isin(np.arange(len(every)), list(kept))
        return self

    def _error(self, X: Any, y: Array) -> Error:
        classifies = is_classifier(self.estimator)
        folds = list(check_cv(self.cv, y, classifier=classifies).split(X, y))
        if classifies:
            # A fold with one class to learn from tells nothing about the features.
            folds = [fold for fold in folds if len(np.unique(y[fold[0]])) > 1]
            if not folds:
                raise ValueError("There is only one class in the rows that choose the features.")

        def on_fold(columns: Any, fitted: Array, held: Array) -> float:
            model = clone(self.estimator).fit(columns[fitted], y[fitted])
            if not classifies:
                return float(np.mean((model.predict(columns[held]) - y[held]) ** 2))
            found, actual = model.predict_proba(columns[held]), y[held, None] == model.classes_
            return float(np.mean(1 + (found * (found - 2 * actual)).sum(axis=1)) / 2)

        @cache
        def error(subset: Subset) -> float:
            columns = X[:, sorted(subset)]
            try:
                mean = float(np.mean([on_fold(columns, *fold) for fold in folds]))
            except (ValueError, IndexError, np.linalg.LinAlgError):
                # A model may fail on constant columns alone. If all of them fail, so does the fit.
                if len(subset) < X.shape[1] and error(frozenset(range(X.shape[1]))) < math.inf:
                    return math.inf
                raise
            return mean if math.isfinite(mean) else math.inf

        return error

    def get_support(self, indices: bool = False) -> Array:
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def transform(self, X: Any) -> Any:
        kept = self.get_support(indices=True)
        return validate_data(self, X, accept_sparse="csr", reset=False)[:, kept]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        return tags


def _climb(error: Error, every: Subset, k: int | None, *, forward: bool) -> list[Subset]:
    """Add or drop the best feature at each step, until there are `k`, or else no step helps."""
    current = frozenset[int]() if forward else every
    path = [] if forward else [current]
    while len(current) != (k or (len(every) if forward else 1)):
        moves = sorted(every - current if forward else current)
        best = min((current ^ {feature} for feature in moves), key=error)
        # A tie goes to the smaller subset.
        if path and not k and (error(best), len(best)) > (error(current), len(current)):
            break
        path.append(current := best)
    return path


def _best_first(error: Error, every: Subset, most: int) -> list[Subset]:
    """Expand the best subset not yet expanded, which lets the search go back from a dead end."""
    waiting = [frozenset({feature}) for feature in sorted(every)]
    seen, least, stalled = set(waiting), math.inf, 0
    path: list[Subset] = []
    while waiting and stalled < _PATIENCE:
        waiting.remove(current := min(waiting, key=error))
        path.append(current)
        stalled = 0 if error(current) < least else stalled + 1
        least = min(least, error(current))
        near = (current ^ {feature} for feature in sorted(every))
        waiting += (new := [one for one in near if 0 < len(one) <= most and one not in seen])
        seen.update(new)
    return path


def _anneal(error: Error, every: Subset, most: int, random: Any) -> list[Subset]:
    """Add, drop or swap a feature at random, taking a worse subset less often as time goes on."""
    path = [frozenset(random.permutation(len(every))[: (most + 1) // 2].tolist())]
    for temperature in np.geomspace(_HOT, _COLD, _MOVES_A_FEATURE * len(every)):
        current = path[-1]
        moved = current ^ {int(random.randint(len(every)))}
        if len(moved) > most:
            moved -= {int(random.choice(sorted(current)))}
        allowed = 1 + temperature * random.exponential()
        if moved and error(moved) <= error(current) * allowed:
            path.append(moved)
    return path
