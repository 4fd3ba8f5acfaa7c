"""A multilayer perceptron with dropout (Srivastava and others, 2014), trained by Adam.

It starts, steps and stops as scikit-learn's does, so that with no dropout the two agree.
"""

import warnings
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.special import expit, softmax, xlogy
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import r2_score
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.validation import (
    check_count,
    check_range,
    row_weights,
    training_data,
)
from foldwise.engine.predictions import Array

_ACTIVATIONS: dict[str, tuple[Callable[[Array], Array], Callable[[Array], Any]]] = {
    "relu": (lambda total: np.maximum(total, 0), lambda output: output > 0),
    "tanh": (np.tanh, lambda output: 1 - output**2),
    "logistic": (expit, lambda output: output * (1 - output)),
    "identity": (lambda total: total, lambda output: 1),
}
"""Each function, and its slope in terms of its output."""
_PATIENCE, _TOLERANCE = 10, 1e-4
_BATCH_ROWS = 200


class _Network(BaseEstimator):  # type: ignore[misc]
    coefs_: list[Array]
    intercepts_: list[Array]

    def __init__(
        self,
        hidden_layer_sizes: Sequence[int] = (100,),
        *,
        dropout: float = 0.5,
        activation: str = "relu",
        alpha: float = 1e-4,
        batch_size: int | str = "auto",
        learning_rate_init: float = 0.001,
        max_iter: int = 200,
        early_stopping: bool = False,
        random_state: int | None = None,
    ) -> None:
        self.hidden_layer_sizes = hidden_layer_sizes
        self.dropout = dropout
        self.activation = activation
        self.alpha = alpha
        self.batch_size = batch_size
        self.learning_rate_init = learning_rate_init
        self.max_iter = max_iter
        self.early_stopping = early_stopping
        self.random_state = random_state

    def _link(self, total: Array) -> Array:
        return total

    def _losses(self, y: Array, output: Array) -> Array:
        raise NotImplementedError

    def _quality(self, y: Array, output: Array, weight: Array) -> float:
        """Return the score by which early stopping judges."""
        raise NotImplementedError

    def _train(self, X: Array, y: Array, weight: Array) -> Self:
        check_range(self.dropout, "dropout", 0, 1, closed="left")
        check_count(self.max_iter, "max_iter", 1)
        if self.activation not in _ACTIVATIONS:
            raise ValueError(f"activation must be one of {', '.join(_ACTIVATIONS)}.")
        random = check_random_state(self.random_state)
        self._start([X.shape[1], *self.hidden_layer_sizes, y.shape[1]], random)
        rows = held = np.arange(len(y))
        if self.early_stopping:
            rows, held = train_test_split(rows, test_size=0.1, random_state=random)
        size = _BATCH_ROWS if self.batch_size == "auto" else int(self.batch_size)
        values = [*self.coefs_, *self.intercepts_]
        adam, kept = _Adam(values, self.learning_rate_init), values
        self.loss_curve_: list[float] = []
        self.validation_scores_: list[float] = []
        best, stalled = -np.inf, 0
        while len(self.loss_curve_) < self.max_iter and stalled <= _PATIENCE:
            rows, loss = random.permutation(rows), 0.0
            for batch in np.split(rows, range(size, len(rows), size)):
                own, slopes = self._gradient(X[batch], y[batch], weight[batch], random)
                adam.step(slopes)
                loss += own * len(batch) / len(rows)
            self.loss_curve_.append(loss)
            # The loss under random masks is too noisy to tell when learning has stopped.
            output = self._output(X[held])
            if self.early_stopping:
                quality = self._quality(y[held], output, weight[held])
                self.validation_scores_.append(quality)
                kept = [each.copy() for each in values] if quality > best else kept
            else:
                quality = -self._loss(y, output, weight) if self.dropout else -loss
            stalled = 0 if quality > best + _TOLERANCE else stalled + 1
            best = max(best, quality)
        self.n_iter_ = len(self.loss_curve_)
        if stalled <= _PATIENCE:
            message = f"The network had not converged after {self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=3)
        self.coefs_, self.intercepts_ = kept[: len(self.coefs_)], kept[len(self.coefs_) :]
        return self

    def _start(self, sizes: list[int], random: Any) -> None:
        """Draw the first weights, by Glorot's rule."""
        self.coefs_, self.intercepts_ = [], []
        for shape in pairwise(sizes):
            bound = np.sqrt((2 if self.activation == "logistic" else 6) / sum(shape))
            self.coefs_.append(random.uniform(-bound, bound, shape))
            self.intercepts_.append(random.uniform(-bound, bound, shape[1]))

    def _output(self, X: Array) -> Array:
        for coef, intercept in zip(self.coefs_[:-1], self.intercepts_, strict=False):
            X = _ACTIVATIONS[self.activation][0](X @ coef + intercept)
        return self._link(X @ self.coefs_[-1] + self.intercepts_[-1])

    def _loss(self, y: Array, output: Array, weight: Array) -> float:
        penalty = self.alpha / 2 * sum((coef**2).sum() for coef in self.coefs_)
        return float((self._losses(y, output) @ weight + penalty) / weight.sum())

    def _gradient(
        self, X: Array, y: Array, weight: Array, random: Any
    ) -> tuple[float, list[Array]]:
        """Return a batch's loss and gradients, with hidden units dropped afresh for each row."""
        activate, slope = _ACTIVATIONS[self.activation]
        inputs, slopes = [X], []
        for coef, intercept in zip(self.coefs_[:-1], self.intercepts_, strict=False):
            units, mask = activate(inputs[-1] @ coef + intercept), 1
            if self.dropout:
                # The units that stay are scaled up, so that predicting needs no correction.
                mask = (random.random(units.shape) >= self.dropout) / (1 - self.dropout)
            inputs.append(units * mask)
            slopes.append(slope(units) * mask)
        output = self._link(inputs[-1] @ self.coefs_[-1] + self.intercepts_[-1])
        error = (output - y) * weight[:, None]
        of_coefs: list[Array] = []
        of_intercepts: list[Array] = []
        for coef in reversed(self.coefs_):
            of_coefs.insert(0, (inputs.pop().T @ error + self.alpha * coef) / weight.sum())
            of_intercepts.insert(0, error.sum(axis=0) / weight.sum())
            if slopes:
                error = error @ coef.T * slopes.pop()
        return self._loss(y, output, weight), [*of_coefs, *of_intercepts]

    def _predicted(self, X: Any) -> Array:
        check_is_fitted(self)
        X = validate_data(self, X, accept_sparse="csr", dtype=np.float64, reset=False)
        return self._output(X)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


class _Adam:
    """Changes arrays in place, with Kingma and Ba's usual settings."""

    def __init__(self, values: list[Array], rate: float) -> None:
        self._values, self._rate, self._steps = values, rate, 0
        self._moments = [np.zeros((2, *each.shape)) for each in values]

    def step(self, slopes: list[Array]) -> None:
        self._steps += 1
        rate = self._rate * np.sqrt(1 - 0.999**self._steps) / (1 - 0.9**self._steps)
        for value, slope, (mean, square) in zip(self._values, slopes, self._moments, strict=True):
            mean += 0.1 * (slope - mean)
            square += 0.001 * (slope**2 - square)
            value -= rate * mean / (np.sqrt(square) + 1e-8)


class DropoutMLPRegressor(RegressorMixin, _Network):  # type: ignore[misc]
    """A network for numeric values, which drops the share `dropout` of its hidden units."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, accept_sparse="csr", dtype=np.float64, y_numeric=True)
        weight = row_weights(sample_weight, len(y))
        return self._train(X[weight > 0], y[weight > 0, None], weight[weight > 0])

    def predict(self, X: Any) -> Array:
        return self._predicted(X)[:, 0]

    def _losses(self, y: Array, output: Array) -> Array:
        return np.asarray((y - output)[:, 0] ** 2 / 2)

    def _quality(self, y: Array, output: Array, weight: Array) -> float:
        return float(r2_score(y, output, sample_weight=weight))


class DropoutMLPClassifier(ProbabilisticClassifier, _Network):
    """A network for classes, which drops the share `dropout` of its hidden units."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weight = training_data(self, X, y, sample_weight, accept_sparse="csr")
        return self._train(X, np.eye(len(self.classes_))[y], weight)

    def predict_proba(self, X: Any) -> Array:
        return self._predicted(X)

    def _link(self, total: Array) -> Array:
        return np.asarray(softmax(total, axis=1))

    def _losses(self, y: Array, output: Array) -> Array:
        return np.asarray(-xlogy(y, output.clip(min=1e-16)).sum(axis=1))

    def _quality(self, y: Array, output: Array, weight: Array) -> float:
        return float(np.average(y.argmax(axis=1) == output.argmax(axis=1), weights=weight))
