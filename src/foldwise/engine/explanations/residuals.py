"""A regression's held-out residuals, sampled for charts."""

from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.predictions import Array
from foldwise.engine.result import Result
from foldwise.engine.spec import Task

SCATTER_POINTS = 600
QUANTILE_POINTS = 200
EXTREME_POINTS = 10
TREND_BINS = 12
HISTOGRAM_BINS = 24


@dataclass(frozen=True, kw_only=True)
class Residuals:
    """A residual is the actual value minus the predicted one."""

    count: int
    actual: tuple[float, ...]
    """With `predicted` and `residual`: all rows, or a sample that includes the worst errors."""
    predicted: tuple[float, ...]
    residual: tuple[float, ...]
    trend_predicted: tuple[float, ...]
    """With `trend_residual`: the means of bins of equally many rows."""
    trend_residual: tuple[float, ...]
    normal_quantiles: tuple[float, ...]
    quantiles: tuple[float, ...]
    """Of the standardised residuals. Empty if they are all equal."""
    edges: tuple[float, ...]
    counts: tuple[int, ...]


def is_regression(result: Result) -> bool:
    return result.task is Task.REGRESSION


def sample_of(count: int, size: int) -> Array:
    """Return all positions below `count`, or `size` of them, the same each time."""
    if count <= size:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, size, replace=False))


@explanation("residuals", eager=is_regression)
def residuals(context: Context) -> Residuals:
    rows = context.held_out
    residual = (rows.actual - rows.predicted).astype(float)
    rising = np.argsort(residual)
    extremes = np.append(rising[:EXTREME_POINTS], rising[-EXTREME_POINTS:])
    shown = np.union1d(sample_of(len(rows), SCATTER_POINTS), extremes)
    bins = np.array_split(np.argsort(rows.predicted), np.clip(len(rows) // 15, 1, TREND_BINS))
    normal_quantiles, quantiles = _quantiles(residual[rising])
    counts, edges = _histogram(residual)
    return Residuals(
        count=len(rows),
        actual=tuple(rows.actual[shown].astype(float).tolist()),
        predicted=tuple(rows.predicted[shown].astype(float).tolist()),
        residual=tuple(residual[shown].tolist()),
        trend_predicted=tuple(float(rows.predicted[part].mean()) for part in bins),
        trend_residual=tuple(float(residual[part].mean()) for part in bins),
        normal_quantiles=normal_quantiles,
        quantiles=quantiles,
        edges=tuple(edges.tolist()),
        counts=tuple(counts.tolist()),
    )


def _histogram(residual: Array) -> tuple[Array, Array]:
    # Explicit edges also work when the residuals differ only by rounding.
    edges = np.linspace(residual.min(), residual.max(), HISTOGRAM_BINS + 1)
    return np.histogram(residual, edges)


def _quantiles(rising: Array) -> tuple[tuple[float, ...], tuple[float, ...]]:
    """Return a Q-Q plot's points, at Blom's positions, evenly spaced on the normal axis."""
    count, normal = len(rising), NormalDist()
    if rising[0] == rising[-1]:
        return (), ()
    ranks = np.arange(count)
    if count > QUANTILE_POINTS:
        reach = -normal.inv_cdf(0.625 / (count + 0.25))
        shares = np.array([normal.cdf(z) for z in np.linspace(-reach, reach, QUANTILE_POINTS)])
        ranks = np.unique((shares * (count + 0.25) - 0.625).round().astype(int))
    expected = tuple(normal.inv_cdf((rank + 0.625) / (count + 0.25)) for rank in ranks.tolist())
    return expected, tuple(((rising[ranks] - rising.mean()) / rising.std(ddof=1)).tolist())
