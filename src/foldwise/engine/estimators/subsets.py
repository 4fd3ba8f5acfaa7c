"""A feature selector that searches subsets with the model itself (Kohavi and John, 1997)."""

import math
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, TransformerMixin, clone, is_classifier
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, check_cv
from sklearn.utils import check_random_state, get_tags
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.validation import check_count, row_weights
from foldwise.engine.predictions import Array

Subset: TypeAlias = frozenset[int]
Error: TypeAlias = Callable[[Subset], float]

_MOST_STALLS = 5
"""Best-first search stops after this many expansions that find nothing better."""
_MOVES_A_FEATURE = 15
_FIT_ERRORS = (ValueError, IndexError, np.linalg.LinAlgError)
_HOT, _COLD = 0.1, 0.001
"""Annealing's first and last temperatures, as shares of the current error."""


class SubsetSearch(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Keeps the features with which `estimator` has the least cross-validated squared error.

    For a classifier that is the Brier score, and with `quantile` it is the pinball loss. With `k`,
    forward and backward search keep exactly that many features, and the others at most that many.
    The first `fixed` columns are always kept, besides those. `path_` lists the subsets that the
    search moved through, each with its error.
    """

    # For the searches that were stored before these parameters existed.
    fixed: int = 0
    quantile: float | None = None

    def __init__(
        self,
        estimator: Any,
        method: str = "forward",
        k: int | None = None,
        cv: Any = 3,
        random_state: int | None = None,
        fixed: int = 0,
        quantile: float | None = None,
    ) -> None:
        self.estimator = estimator
        self.method = method
        self.k = k
        self.cv = cv
        self.random_state = random_state
        self.fixed = fixed
        self.quantile = quantile

    def fit(
        self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None, times: Any = None
    ) -> Self:
        """Search on folds that keep any `groups` whole, and learn only from earlier `times`."""
        X, y = validate_data(self, X, y, **self._accepted())
        every = frozenset(range(self.fixed, X.shape[1]))
        if self.k is not None:
            check_count(self.k, "k", 1)
        k = self.k and min(self.k, len(every))
        weight = None if sample_weight is None else row_weights(sample_weight, len(y))
        error = self._error(X, y, weight, self._folds(X, y, groups, times))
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
        self.path_ = [(self._columns(subset), error(subset)) for subset in path]
        self.support_ = np.isin(np.arange(X.shape[1]), self._columns(kept))
        return self

    def _columns(self, subset: Subset) -> tuple[int, ...]:
        return (*range(self.fixed), *sorted(subset))

    def _accepted(self) -> dict[str, Any]:
        finite = "allow-nan" if get_tags(self).input_tags.allow_nan else True
        return {"accept_sparse": "csr", "ensure_all_finite": finite}

    def _folds(self, X: Any, y: Array, groups: Any, times: Any) -> list[tuple[Array, Array]]:
        classifies = is_classifier(self.estimator)
        cv = check_cv(self.cv, y, classifier=classifies)
        fair: Iterable[tuple[Array, Array]] = ()
        if groups is not None:
            groups = np.unique(np.asarray(groups), return_inverse=True)[1]
        if times is not None:
            fair = _by_period(np.asarray(times), groups, cv.get_n_splits())
        elif groups is not None and (count := min(cv.get_n_splits(), groups.max() + 1)) > 1:
            splitter = GroupKFold(count, shuffle=True, random_state=self.random_state)
            fair = splitter.split(X, y, groups)
        # A fold with one class to learn from tells nothing about the features.
        choices = [
            [fold for fold in drawn if len(np.unique(y[fold[0]])) > classifies]
            for drawn in (fair, cv.split(X, y))
        ]
        if not any(choices):
            raise ValueError("There is only one class in the rows that choose the features.")
        # The rows of one group or one time have only the plain folds.
        for folds in choices:
            if usable := [fold for fold in folds if self._can_fit(X, y, *fold)]:
                return usable
        return choices[0] or choices[1]

    def _can_fit(self, X: Any, y: Array, fitted: Array, held: Array) -> bool:
        """An early period may have too few rows for the model, such as fewer than k for k-NN."""
        try:
            clone(self.estimator).fit(X[fitted], y[fitted]).predict(X[held[:1]])
        except _FIT_ERRORS:
            return False
        return True

    def _losses(self, model: Any, X: Any, y: Array) -> Array:
        if is_classifier(model):
            found, actual = model.predict_proba(X), y[:, None] == model.classes_
            return np.asarray((1 + (found * (found - 2 * actual)).sum(axis=1)) / 2)
        errors: Array = y - model.predict(X)
        return errors**2 if self.quantile is None else errors * (self.quantile - (errors < 0))

    def _error(
        self, X: Any, y: Array, weight: Array | None, folds: list[tuple[Array, Array]]
    ) -> Error:
        every = frozenset(range(self.fixed, X.shape[1]))

        def on_fold(columns: Any, fitted: Array, held: Array) -> float:
            weights = {} if weight is None else {"sample_weight": weight[fitted]}
            model = clone(self.estimator).fit(columns[fitted], y[fitted], **weights)
            losses = self._losses(model, columns[held], y[held])
            return float(np.average(losses, weights=None if weight is None else weight[held]))

        @cache
        def error(subset: Subset) -> float:
            columns = X[:, list(self._columns(subset))]
            try:
                mean = float(np.mean([on_fold(columns, *fold) for fold in folds]))
            except _FIT_ERRORS:
                # A model may fail on constant columns alone. If all of them fail, so does the fit.
                if subset != every and error(every) < math.inf:
                    return math.inf
                raise
            return mean if math.isfinite(mean) else math.inf

        return error

    def get_support(self, indices: bool = False) -> Array:
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def transform(self, X: Any) -> Any:
        kept = self.get_support(indices=True)
        return validate_data(self, X, reset=False, **self._accepted())[:, kept]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = tags.target_tags.required = True
        tags.input_tags.allow_nan = get_tags(self.estimator).input_tags.allow_nan
        return tags


def _by_period(times: Array, groups: Array | None, count: int) -> Iterator[tuple[Array, Array]]:
    """Yield folds that each score one period, and learn from earlier rows of other groups."""
    order = np.argsort(times, kind="stable")
    for number, (before, period) in enumerate(TimeSeriesSplit(count).split(order)):
        fitted, held = order[before], order[period]
        fitted = fitted[times[fitted] < times[held[0]]]
        if groups is not None:
            # If most groups run through all the periods, only some can be new to the model.
            if 2 * np.isin(groups[fitted], groups[held]).sum() > len(fitted):
                held = held[np.isin(groups[held], np.unique(groups[held])[number::count])]
            fitted = fitted[~np.isin(groups[fitted], groups[held])]
        if len(held):
            yield fitted, held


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
    while waiting and stalled < _MOST_STALLS:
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
    features = sorted(every)
    path = [frozenset(random.permutation(features)[: (most + 1) // 2].tolist())]
    for temperature in np.geomspace(_HOT, _COLD, _MOVES_A_FEATURE * len(every)):
        current = path[-1]
        moved = current ^ {features[random.randint(len(every))]}
        if len(moved) > most:
            moved -= {int(random.choice(sorted(current)))}
        allowed = 1 + temperature * random.exponential()
        if moved and error(moved) <= error(current) * allowed:
            path.append(moved)
    return path
