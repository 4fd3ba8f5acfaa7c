"""A perceptron on a piecewise-linear encoding of each column (Gorishniy and others, 2022).

It trains in single precision, for a fixed number of passes with a falling rate. What it learns is
kept as `plain_`, a pipeline of scikit-learn's own classes, so a stored model needs none of this.
"""

from functools import partial
from itertools import pairwise
from typing import Any, Self

import numpy as np
from scipy.linalg import block_diag
from scipy.special import softmax
from sklearn.base import BaseEstimator, RegressorMixin, clone
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, MinMaxScaler
from sklearn.utils.validation import validate_data
from threadpoolctl import threadpool_limits

from foldwise.engine.estimators.classifier import ProbabilisticClassifier
from foldwise.engine.estimators.validation import row_weights, training_data
from foldwise.engine.predictions import Array

_SURVEYED_ROWS = 4000
_RARE_SHARE = 0.03
_REACH = 4
"""A column's straight term levels off this many standard deviations from its mean."""


def ramp_steps(X: Array, bins: int, heights: Array) -> list[Any]:
    """Return fitted steps that turn each column into centred ramps between its quantiles.

    A ramp is flat outside its own interval, and rises by its column's height within it.
    """
    X, ramps = X.astype(np.float32), []
    quantiles = np.quantile(X, np.linspace(0, 1, bins + 1), axis=0, method="nearest")
    for at, column in enumerate(X.T):
        edges = np.unique(quantiles[:, at])
        if ((column == edges[0]) | (column == edges[-1])).all():
            # Each rare level explains little, yet may matter greatly to its own rows.
            is_rare = np.mean(column > edges[0]) < _RARE_SHARE
            ramps.append((at, edges[0], edges[-1], max(heights[at], 0.7 * is_rare)))
            continue
        mean, reach = column.mean(), _REACH * column.std()
        ramps.append((at, mean - reach, mean + reach, 2 * _REACH * heights[at]))
        ramps += [(at, low, high, heights[at]) for low, high in pairwise(edges) if bins > 1]
    columns, lows, highs, rises = np.array(ramps, np.float32).T
    steps = [
        FunctionTransformer(np.float32),
        FunctionTransformer(np.take, kw_args={"indices": columns.astype(int), "axis": 1}),
        MinMaxScaler(clip=True, copy=False).fit([lows, highs]),
        FunctionTransformer(partial(np.multiply, rises)),
    ]
    centres = make_pipeline(*steps[1:]).transform(X[:_SURVEYED_ROWS]).mean(axis=0)
    return [*steps, FunctionTransformer(partial(np.add, -centres)).fit([centres])]


class _RampNetwork(BaseEstimator):  # type: ignore[misc]
    """Two hidden layers of `units`. The columns that the model `judge` finds important count more.

    `alpha` shrinks each input's weights together, which switches off those that are only noise.
    The `n_networks` are trained apart, then laid side by side as one that averages them.
    """

    def __init__(
        self,
        judge: Any = None,
        *,
        bins: int = 12,
        units: int = 64,
        n_networks: int = 1,
        max_iter: int = 30,
        learning_rate_init: float = 0.02,
        alpha: float = 0.1,
        weight_decay: float = 0.05,
        random_state: int | None = None,
    ) -> None:
        self.judge = judge
        self.bins = bins
        self.units = units
        self.n_networks = n_networks
        self.max_iter = max_iter
        self.learning_rate_init = learning_rate_init
        self.alpha = alpha
        self.weight_decay = weight_decay
        self.random_state = random_state

    def _learn(self, X: Array, y: Array, targets: Array, weight: Array, plain: Any) -> None:
        """Set `plain_`, whose last step is `plain` with the learned weights."""
        random = np.random.default_rng(self.random_state)
        heights = np.ones(X.shape[1])
        if self.judge is not None:
            some = random.permutation(len(X))[:_SURVEYED_ROWS]
            gain = clone(self.judge).fit(X[some], y[some]).feature_importances_
            heights = (gain / gain.max() + 1e-3) ** 0.25 if gain.any() else heights
        steps = ramp_steps(X, self.bins, heights)
        inputs = np.ascontiguousarray(make_pipeline(*steps).transform(X))
        # The rounding of a product, and so the whole descent, would vary with the threads.
        with threadpool_limits(1, "blas"):
            each = [self._descend(inputs, targets, weight, random) for _ in range(self.n_networks)]
        first, second, last, *intercepts, offset = zip(*each, strict=True)
        # One step of scikit-learn's own makes its network a fitted one.
        sizes = (self.units * self.n_networks,) * 2
        plain.set_params(hidden_layer_sizes=sizes, solver="sgd", random_state=0)
        classes = {"classes": self.classes_} if hasattr(self, "classes_") else {}
        plain.partial_fit(inputs[:1], self.classes_[:1] if classes else [0.0], **classes)
        plain.coefs_ = [np.hstack(first), block_diag(*second), np.vstack(last) / self.n_networks]
        plain.intercepts_ = [*map(np.concatenate, intercepts), np.mean(offset, axis=0)]
        self.plain_ = make_pipeline(*steps, plain)

    def _descend(self, X: Array, targets: Array, weight: Array, random: Any) -> list[Array]:
        """Return the layers' weights, then their intercepts, as AdamW trains them."""
        sizes = [X.shape[1], self.units, self.units, targets.shape[1]]
        shapes = [*pairwise(sizes), *((size,) for size in sizes[1:])]
        ends = np.cumsum([np.prod(shape) for shape in shapes])
        # The layers are views of one vector, so that a step takes few calls.
        values, slope, mean, square = np.zeros((4, ends[-1]), np.float32)
        layers, slopes = (
            [part.reshape(shape) for part, shape in zip(np.split(flat, ends), shapes, strict=False)]
            for flat in (values, slope)
        )
        variances = X[:_SURVEYED_ROWS].var(axis=0)
        spreads = (0.5 / (variances.sum() or 1) ** 0.5, self.units**-0.5, 0.3 * self.units**-0.5)
        for coef, spread in zip(layers, spreads, strict=False):
            coef[:] = random.normal(0, spread, coef.shape)
        if targets.shape[1] > 1:
            layers[-1][:] = np.log(np.average(targets, axis=0, weights=weight) + 1e-4)
        penalty = self.alpha * self.units**0.5 * np.minimum(4 * variances, 1)
        targets = targets.astype(np.float32)
        weight = (weight / weight.mean()).astype(np.float32)[:, None]
        batches = max(len(X) // (128 if len(X) < 16_000 else 384), 1)
        step, last = 0, self.max_iter * batches
        for _ in range(self.max_iter):
            for rows in np.array_split(random.permutation(len(X)), batches):
                step += 1
                rate = self.learning_rate_init * min(10 * step, (last - step + 1) / 0.9) / last
                _backpropagate(layers, slopes, X[rows], targets[rows], weight[rows])
                slope += 1e-12  # keeps an idle weight's moments from becoming slow subnormals
                mean += 0.1 * (slope - mean)
                square += 0.02 * (slope * slope - square)
                values[: ends[2]] *= 1 - rate * self.weight_decay
                unbiased = rate * (1 - 0.98**step) ** 0.5 / (1 - 0.9**step)
                values -= unbiased * mean / (np.sqrt(square) + 1e-7)
                norms = np.sqrt(np.einsum("ij,ij->i", layers[0], layers[0])) + 1e-9
                layers[0] *= np.maximum(1 - rate * penalty / norms, 0)[:, None]
        return [layer.astype(float) for layer in layers]

    def _checked(self, X: Any) -> Array:
        return np.asarray(validate_data(self, X, dtype=np.float64, reset=False))


def _backpropagate(
    layers: list[Array], slopes: list[Array], X: Array, targets: Array, weight: Array
) -> None:
    """Write a batch's gradients into `slopes`. Both lists hold three matrices, then three rows."""
    inputs = [X]
    for at in range(2):
        inputs.append(np.maximum(inputs[at] @ layers[at] + layers[at + 3], 0))
    output = inputs[2] @ layers[2] + layers[5]
    error = (softmax(output, axis=1) if output.shape[1] > 1 else output) - targets
    error *= weight / len(X)
    for at in (2, 1, 0):
        np.matmul(inputs[at].T, error, out=slopes[at])
        error.sum(axis=0, out=slopes[at + 3])
        if at:
            error = np.dot(error, layers[at].T)
            error *= inputs[at] > 0


class RampNetworkRegressor(RegressorMixin, _RampNetwork):  # type: ignore[misc]
    """The network for a numeric target, which it standardises by itself."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y = validate_data(self, X, y, dtype=np.float64, y_numeric=True)
        mean, spread, plain = y.mean(), y.std() or 1, MLPRegressor()
        y = (y - mean) / spread
        self._learn(X, y, y[:, None], row_weights(sample_weight, len(y)), plain)
        plain.coefs_[-1] *= spread
        plain.intercepts_[-1] = plain.intercepts_[-1] * spread + mean
        return self

    def predict(self, X: Any) -> Array:
        return np.asarray(self.plain_.predict(self._checked(X)))


class RampNetworkClassifier(ProbabilisticClassifier, _RampNetwork):
    """The network for classes."""

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        X, y, weight = training_data(self, X, y, sample_weight)
        plain = MLPClassifier()
        self._learn(X, y, np.eye(len(self.classes_))[y], weight, plain)
        if len(self.classes_) == 2:  # scikit-learn then has one output, the log odds
            plain.coefs_[-1] = np.diff(plain.coefs_[-1])
            plain.intercepts_[-1] = np.diff(plain.intercepts_[-1])
        return self

    def predict_proba(self, X: Any) -> Array:
        return np.asarray(self.plain_.predict_proba(self._checked(X)))
