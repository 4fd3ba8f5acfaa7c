"""Ordinal logistic regression: McCullagh's proportional odds model."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy import sparse
from scipy.optimize import minimize
from scipy.special import expit, log_expit, logit
from sklearn.exceptions import ConvergenceWarning
from sklearn.preprocessing import StandardScaler
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.validation import (
    check_count,
    check_range,
    training_data,
)
from foldwise.engine.predictions import Array


class OrdinalLogisticRegression(ProbabilisticClassifier):
    """A model with one coefficient per feature, and a threshold between adjacent classes.

    P(class <= `order_[k]`) is `expit(thresholds_[k] - X @ coef_)`, so a positive
    coefficient favours the higher classes. `order` lists the labels from low to high, and may
    name some that do not occur; by default they are sorted. `C` is the inverse strength of an L2
    penalty, as in `LogisticRegression`.

    >>> model = OrdinalLogisticRegression(order=["low", "mid", "high"], C=10)
    >>> model.fit([[1], [2], [3]], ["low", "mid", "high"]).predict([[9]]).tolist()
    ['high']
    """

    def __init__(
        self, order: Sequence[Any] | None = None, C: float = np.inf, max_iter: int = 1000
    ) -> None:
        self.order = order
        self.C = C
        self.max_iter = max_iter

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        check_range(self.C, "C", 0, np.inf, closed="right")
        check_count(self.max_iter, "max_iter", 1)
        if self.order is not None and np.ndim(self.order) != 1:
            raise TypeError(f"order must be a list of labels, not {self.order!r}.")
        X, y, weight = training_data(self, X, y, sample_weight, accept_sparse="csr")
        self._rising = self._positions_in_order(np.unique(y))
        self.order_ = self.classes_[self._rising]
        rank = np.zeros(len(self.classes_), dtype=int)
        rank[self._rising] = np.arange(len(self._rising))
        self._maximise(X, rank[y], weight)
        return self

    def _positions_in_order(self, present: Array) -> Array:
        if len(present) < 2:
            raise ValueError("Ordinal regression needs two classes, but the rows hold one class.")
        if self.order is None:
            return present
        place = {label: number for number, label in enumerate(self.order)}
        labels = self.classes_[present].tolist()
        if unlisted := [label for label in labels if label not in place]:
            raise ValueError(f"The order of the classes does not name {unlisted}.")
        return present[np.argsort([place[label] for label in labels])]

    def _maximise(self, X: Any, rank: Array, weight: Array) -> None:
        """Fit standardised coefficients, the first threshold and the log of each later step."""
        features, classes = X.shape[1], len(self.order_)
        share, penalty = weight / weight.sum(), 1 / (self.C * weight.sum())
        moments = StandardScaler(with_mean=False).fit(X, sample_weight=weight)
        scale = np.sqrt(moments.scale_**2 + penalty)
        origin = np.zeros(features) if sparse.issparse(X) else moments.mean_
        X, centre = X if sparse.issparse(X) else X - origin, moments.mean_ - origin
        class_share = np.bincount(rank, share)

        def unpack(point: Array) -> tuple[Array, Array, Array]:
            gaps = np.exp(np.clip(point[features + 1 :], -50, 50))
            return point[:features] / scale, point[features] + np.r_[0, np.cumsum(gaps)], gaps

        def loss(point: Array) -> tuple[float, Array]:
            coef, thresholds, gaps = unpack(point)
            score = X @ coef - centre @ coef
            cuts = np.r_[-np.inf, thresholds, np.inf]
            upper, lower = cuts[rank + 1] - score, cuts[rank] - score
            # expit(upper) - expit(lower) is the product of three factors, none of which cancels.
            width = -np.expm1(-gaps)
            likelihood = share @ (log_expit(upper) + log_expit(-lower))
            likelihood += class_share[1:-1] @ np.log(width)
            by_upper, by_lower = share * expit(-upper), -share * expit(lower)
            by_score = -(by_upper + by_lower)
            by_coef = X.T @ by_score - centre * by_score.sum() - penalty * coef
            by_cut = np.bincount(rank, by_upper, classes)[:-1] + np.bincount(rank, by_lower)[1:]
            onward = np.cumsum(by_cut[::-1])[::-1]
            by_gap = onward[1:] + class_share[1:-1] * np.exp(-gaps) / width
            gradient = np.r_[by_coef / scale, onward[0], by_gap * gaps]
            return penalty * (coef @ coef) / 2 - likelihood, -gradient

        marginal = logit(np.cumsum(class_share)[:-1])
        start = np.r_[np.zeros(features), marginal[0], np.log(np.diff(marginal))]
        options = {"maxiter": self.max_iter, "gtol": 1e-6, "ftol": 1e-14, "maxcor": 30}
        found = minimize(loss, start, jac=True, method="L-BFGS-B", options=options)
        if found.nit >= self.max_iter:
            message = f"The solver failed to converge in {self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.coef_, thresholds, _ = unpack(found.x)
        self.thresholds_ = thresholds + moments.mean_ @ self.coef_
        self.n_iter_ = found.nit

    def predict_proba(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        cuts = np.r_[-np.inf, self.thresholds_, np.inf]
        margins = cuts - (X @ self.coef_)[:, None]
        probability = np.zeros((X.shape[0], len(self.classes_)))
        width = -np.expm1(-np.diff(cuts))
        probability[:, self._rising] = expit(margins[:, 1:]) * expit(-margins[:, :-1]) * width
        return probability

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.classifier_tags.poor_score = True  # on classes that have no order
        return tags
