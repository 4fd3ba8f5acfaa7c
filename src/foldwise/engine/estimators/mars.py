"""Multivariate adaptive regression splines (Friedman, 1991)."""

from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.validation import check_count, check_range, row_weights
from foldwise.engine.predictions import Array

_RISK = 0.05
"""The accepted chance that a run of noise earns a knot."""
_NEGLIGIBLE = 1e-9
"""The share of a sum of squares that is taken for rounding error."""


class Hinge(NamedTuple):
    """The function `max(0, sign * (x - knot))`, or with a sign of 0, `x - knot`."""

    feature: int
    knot: float
    sign: int

    def of(self, X: Array) -> Array:
        offset: Array = X[:, self.feature] - self.knot
        return np.maximum(self.sign * offset, 0) if self.sign else offset


Term: TypeAlias = tuple[Hinge, ...]
"""A product of hinges. The empty one is the constant."""


class MARSRegressor(RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """Adds the pair of hinges that most lowers the squared error, and then prunes terms by GCV.

    It stops adding at `max_terms`, or when R² gains less than `threshold`. `penalty` is what GCV
    charges for a knot: by default 2, or 3 if terms may be products. Knots are tried every
    `min_span` rows, by default as few as Friedman found to resist runs of noise.
    Weights count as rows.

    >>> x = np.arange(40.0)[:, None]
    >>> MARSRegressor(min_span=1).fit(x, np.maximum(x[:, 0] - 25, 0)).terms_
    [(Hinge(feature=0, knot=25.0, sign=1),)]
    """

    def __init__(
        self,
        max_terms: int = 21,
        max_degree: int = 1,
        penalty: float | None = None,
        threshold: float = 0.001,
        min_span: int | None = None,
    ) -> None:
        self.max_terms = max_terms
        self.max_degree = max_degree
        self.penalty = penalty
        self.threshold = threshold
        self.min_span = min_span

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_count(self.max_terms, "max_terms", 1)
        check_count(self.max_degree, "max_degree", 1)
        check_count(1 if self.min_span is None else self.min_span, "min_span", 1)
        check_range(self.penalty or 0, "penalty", 0, np.inf, closed="left")
        check_range(self.threshold, "threshold", 0, 1, closed="both")
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        weight = row_weights(sample_weight, len(y))
        X, y, weight = X[weight > 0], y[weight > 0], weight[weight > 0]
        root, mean = np.sqrt(weight), np.average(y, weights=weight)
        centred = (y - mean) * root
        terms = self._grown(X, centred, weight)
        basis = _basis(X, terms) * root[:, None]
        lengths = np.linalg.norm(basis, axis=0)
        # Least squares on the triangular factor gives the same fits, whatever the number of rows.
        factor = np.asarray(np.linalg.qr(np.column_stack([basis / lengths, centred]), mode="r"))
        kept = self._pruned(factor, weight.sum())
        slopes = np.linalg.lstsq(factor[:, kept], factor[:, -1])[0] / lengths[kept]
        self.terms_ = [terms[position] for position in kept[1:]]
        self.intercept_, self.slopes_ = float(slopes[0] + mean), slopes[1:]
        return self

    def predict(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        return np.asarray(_basis(X, [(), *self.terms_]) @ np.append(self.intercept_, self.slopes_))

    def _grown(self, X: Array, y: Array, weight: Array) -> list[Term]:
        root, orders = np.sqrt(weight), np.argsort(X, axis=0, kind="stable").T
        terms: list[Term] = [()]
        spanned, residual = (root / np.linalg.norm(root))[:, None], y
        while len(terms) + 2 <= self.max_terms:
            best: tuple[float, list[Term]] = (max(self.threshold, _NEGLIGIBLE) * (y @ y), [])
            for parent in (term for term in terms if len(term) < self.max_degree):
                factor = _basis(X, [parent])[:, 0] * root
                for feature in sorted(set(range(X.shape[1])) - {h.feature for h in parent}):
                    rows = orders[feature][factor[orders[feature]] != 0]
                    knots = self._knots(X[rows, feature], weight[rows], X.shape[1])
                    gain, knot, signs = _best_knot(
                        X[:, feature], rows, knots, factor, spanned, residual
                    )
                    if gain > best[0] * (1 + _NEGLIGIBLE):
                        best = gain, [(*parent, Hinge(feature, knot, sign)) for sign in signs]
            count = len(terms)
            for term in best[1]:
                if (new := _direction(_basis(X, [term])[:, 0] * root, spanned)).any():
                    terms.append(term)
                    spanned = np.column_stack([spanned, new])
                    residual = residual - new * (new @ residual)
            if len(terms) == count:
                break
        return terms

    def _knots(self, values: Array, weight: Array, features: int) -> Array:
        """Return the positions in sorted values that may be knots, by Friedman's two spans."""
        knots, below = np.flatnonzero(np.diff(values) > 0), np.cumsum(weight)
        end = 3 - np.log2(_RISK / features)
        knots = knots[(below[knots] > end) & (below[-1] - below[knots] >= end)]
        span = self.min_span or max(int(np.log2(features * below[-1] / _RISK) / 2.5), 1)
        return np.asarray(knots[np.unique(below[knots] // span, return_index=True)[1]])

    def _pruned(self, factor: Array, rows: float) -> list[int]:
        """Drop the least useful term again and again, and return the set with the lowest GCV."""
        y = factor[:, -1]
        penalty = (2 if self.max_degree == 1 else 3) if self.penalty is None else self.penalty

        def error(kept: list[int]) -> float:
            residual = y - factor[:, kept] @ np.linalg.lstsq(factor[:, kept], y)[0]
            return float(max(residual @ residual, _NEGLIGIBLE * (y @ y)))

        def gcv(kept: list[int]) -> float:
            freedom = rows - len(kept) - penalty * (len(kept) - 1) / 2
            return error(kept) / freedom**2 if freedom > 0 else np.inf

        sets = [list(range(factor.shape[1] - 1))]
        while len(last := sets[-1]) > 1:
            sets.append(min((last[:at] + last[at + 1 :] for at in range(1, len(last))), key=error))
        return min(reversed(sets), key=gcv)


def _basis(X: Array, terms: list[Term]) -> Array:
    basis = np.ones((len(X), len(terms)))
    for position, term in enumerate(terms):
        for hinge in term:
            basis[:, position] *= hinge.of(X)
    return basis


def _direction(column: Array, spanned: Array) -> Array:
    """Return the unit vector that a column adds to orthonormal ones, or zeros if it adds none."""
    new = column - spanned @ (spanned.T @ column)
    new -= spanned @ (spanned.T @ new)
    if new @ new <= _NEGLIGIBLE * (column @ column):
        return np.zeros(len(new))
    return np.asarray(new / np.linalg.norm(new))


def _best_knot(
    values: Array,
    rows: Array,
    knots: Array,
    parent: Array,
    spanned: Array,
    residual: Array,
) -> tuple[float, float, tuple[int, ...]]:
    """Return the fall in squared error, the knot and the signs of a feature's best hinges.

    `rows` are those where the parent term is not zero, sorted by the feature. A pair of hinges
    spans the same as a line and one hinge, and running sums score that hinge at every knot.
    """
    low, span = values[rows[0]], np.ptp(values[rows])
    if not span:
        return 0, low, ()
    scaled = (values - values[rows[len(rows) // 2]]) / span
    line = _direction(parent * scaled, spanned)
    straight = float(line @ residual) ** 2
    x, factor = scaled[rows], parent[rows]
    if not len(knots):
        return straight, float(low), (0,)

    def above(cells: Array) -> Array:
        return np.asarray(np.cumsum(cells[::-1], axis=0)[::-1][knots + 1])

    rest = residual - line * (line @ residual)
    others = np.column_stack([rest, line, spanned])[rows] * factor[:, None]
    at, squares = x[knots], factor**2
    products = above(others * x[:, None]) - at[:, None] * above(others)
    whole = above(squares * x**2) + at**2 * above(squares)
    new = whole - 2 * at * above(squares * x) - (products[:, 1:] ** 2).sum(axis=1)
    gains = products[:, 0] ** 2 / np.where(new > _NEGLIGIBLE * whole, new, np.inf)
    if (gain := float(gains.max())) <= _NEGLIGIBLE * straight:
        return straight, float(low), (0,)
    return straight + gain, float(values[rows[knots[gains.argmax()]]]), (1, -1)
