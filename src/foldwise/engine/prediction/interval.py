"""Prediction intervals, by conformal prediction on errors that are scaled to their expected size.

The expected size is a power of the prediction, times a factor for each column on which the
out-of-fold errors clearly depend.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import interpolate, special

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.stats.arrays import subsample

COVERAGE = 0.95
MOST_ROWS = 50_000
MOST_FACTORS = 3
MOST_BINS = 10
ROWS_A_BIN = 40
"""The fewest rows for estimating a mean error."""
ROWS_A_TAIL = 30
"""The fewest rows for estimating the interval at either end of the predictions."""
ROWS_A_BAND = 300
"""The fewest rows for estimating both quantiles."""
TREND_LEVEL, FACTOR_LEVEL = 0.1, 0.01
"""The significance levels for error size depending on the prediction, and on a column."""
_POWERS = np.linspace(-1, 2, 61)
_OUTLYING = 5
"""Errors are clipped at this many mean errors, so that outliers do not drive the tests."""


@dataclass(frozen=True, kw_only=True, eq=False)
class _Trend:
    """How the size of errors grows or shrinks with the prediction."""

    low: float
    high: float
    origin: float
    power: float = 0.0

    @staticmethod
    def of(predicted: Array, sizes: Array, weight: Array) -> _Trend:
        low, high = float(predicted.min()), float(predicted.max())
        margin = float(np.quantile(predicted, 0.05)) - low or (high - low) / 20 or 1.0
        flat = _Trend(low=low, high=high, origin=0.0 if low > margin / 10 else low - margin)
        logs = np.log(predicted - flat.origin)
        logs -= np.average(logs, weights=weight)
        if low == high or _p_value(sizes, weight, logs) > TREND_LEVEL:
            return flat
        # With centred logs, the smallest mean is the maximum likelihood fit of a gamma model.
        means = [weight @ (sizes * np.exp(-power * logs)) for power in _POWERS]
        return replace(flat, power=float(_POWERS[np.argmin(means)]))

    def at(self, predicted: Array) -> Array:
        top = self.high - self.origin
        share = (np.maximum(predicted, self.low) - self.origin) / top
        # Past the largest prediction seen, errors neither shrink nor outgrow the prediction.
        return np.asarray(share ** np.where(share > 1, np.clip(self.power, 0, 1), self.power))


@dataclass(frozen=True, kw_only=True, eq=False)
class _Factor:
    """How many times larger errors are at each level or value of a column."""

    column: str | None
    """None stands for the prediction itself."""
    levels: pd.Index[Any]
    times: Array
    """The factor for each level, then one for all rare levels and missing values."""

    def at(self, values: pd.Series[Any]) -> Array:
        if self.levels.dtype.kind != "f":
            return np.asarray(self.times[self.levels.get_indexer(pd.Index(values))])
        found = np.interp(values.to_numpy(float, na_value=np.nan), self.levels, self.times[:-1])
        return np.asarray(np.where(np.isnan(found), self.times[-1], found))


@dataclass(frozen=True, kw_only=True, eq=False)
class Interval:
    """A prediction interval that covers the share `coverage` of held-out rows."""

    coverage: float
    bias: tuple[Array, Array]
    """A grid of predictions, and the mean error at each."""
    trend: _Trend
    factors: tuple[_Factor, ...]
    knots: Array
    below: Array
    above: Array
    """With `below`, the interval's ends at each knot, in units of the expected error size."""

    @staticmethod
    def of(held_out: Predictions, features: pd.DataFrame | None = None) -> Interval:
        """Fit the interval to out-of-fold predictions, whose rows index `features`.

        With fewer than 39 rows, 95% cannot be guaranteed and `coverage` is lower.
        """
        rows = held_out.once_each()
        counted = np.arange(len(rows)) if rows.weight is None else np.flatnonzero(rows.weight)
        rows = rows.take(subsample(counted, MOST_ROWS))
        rows = rows.take(np.argsort(rows.predicted, kind="stable"))
        weight = np.ones(len(rows)) if rows.weight is None else rows.weight / rows.weight.mean()
        errors = rows.actual - rows.predicted
        bias = _bias(rows.predicted, errors, weight)
        errors = errors - np.interp(rows.predicted, *bias)
        trend = _Trend.of(rows.predicted, abs(errors), weight)
        errors = errors / trend.at(rows.predicted)

        columns: dict[str | None, pd.Series[Any]] = {None: pd.Series(rows.predicted)}
        if features is not None:
            usable = features.select_dtypes(["number", "bool", "category"]).iloc[rows.row]
            columns |= {str(name): values for name, values in usable.items()}
        factors = _factors(columns, abs(errors), weight)
        for factor in factors:
            errors = errors / factor.at(columns[factor.column])

        knots, below, above, coverage = _bands(rows.predicted, errors, weight)
        return Interval(
            coverage=min(COVERAGE, coverage),
            bias=bias,
            trend=trend,
            factors=factors,
            knots=knots,
            below=below,
            above=above,
        )

    def around(self, predicted: Array, features: pd.DataFrame | None = None) -> tuple[Array, Array]:
        """Return the lower and upper bounds for predictions of the rows of `features`."""
        size = self.trend.at(predicted)
        for factor in self.factors:
            if factor.column is None:
                size = size * factor.at(pd.Series(predicted))
            elif features is not None:
                size = size * factor.at(features[factor.column])
        below, above = (np.interp(predicted, self.knots, e) for e in (self.below, self.above))
        bias = np.interp(predicted, *self.bias)
        below, above = np.minimum(bias + size * below, 0), np.maximum(bias + size * above, 0)
        return predicted + below, predicted + above


def _bias(predicted: Array, errors: Array, weight: Array) -> tuple[Array, Array]:
    """Return the mean error as a function of the prediction, or zero if it does not vary."""
    count = int(np.clip(_effective_rows(weight) // (ROWS_A_BIN // 2), 1, 2 * MOST_BINS))
    # Equal predictions share a bin, since nothing tells them apart.
    codes = pd.factorize(np.searchsorted(predicted, predicted) * count // len(predicted))[0]
    if _p_value(errors, weight, codes) > FACTOR_LEVEL:
        return np.zeros(1), np.zeros(1)
    totals = np.bincount(codes, weight)
    centres, means = (np.bincount(codes, weight * each) / totals for each in (predicted, errors))
    # Extend the outer bins' slopes to the ends, where the bias is often largest.
    knots = np.r_[predicted[0], centres, predicted[-1]]
    return knots, interpolate.make_interp_spline(centres, means, k=1)(knots)


def _effective_rows(weight: Array) -> float:
    """Return the effective sample size of weighted rows."""
    return float(weight.sum() ** 2 / (weight @ weight))


def _bands(predicted: Array, errors: Array, weight: Array) -> tuple[Array, Array, Array, float]:
    """Return knots along the sorted predictions, the two ends at each, and their coverage."""
    count = int(np.clip(_effective_rows(weight) // ROWS_A_BAND, 1, MOST_BINS))
    bands = np.array_split(np.arange(len(errors)), count)
    below, above, coverage = np.array([_ends(errors[band], weight[band]) for band in bands]).T
    centres = [np.median(predicted[band]) for band in bands]
    knots = np.quantile(predicted, np.linspace(0.1, 0.9, 17))
    below, above = (np.interp(knots, centres, end) for end in (below, above))
    # Models go wrong most at their extremes, so the outer tenths must also cover their own errors.
    if len(errors) >= 2 * ROWS_A_BIN:
        tenth = max(len(errors) // 10, ROWS_A_TAIL)
        for end, outer in ((0, slice(tenth)), (-1, slice(-tenth, None))):
            low, high, _ = _ends(errors[outer], weight[outer])
            below[end], above[end] = min(below[end], low), max(above[end], high)
    return knots, below, above, float(coverage.min())


def _ends(errors: Array, weight: Array) -> tuple[float, float, float]:
    """Return the lower and upper error quantiles, and their expected coverage."""
    rows = _effective_rows(weight)
    outside = max(1, int((rows + 1) * (1 - COVERAGE) / 2 + 1e-9))
    share = (outside - 0.5) / rows
    low, high = np.quantile(errors, (share, 1 - share), weights=weight, method="inverted_cdf")
    return low, high, 1 - 2 * outside / (rows + 1)


def _relative(sizes: Array, weight: Array) -> Array:
    return np.asarray(sizes / (np.average(abs(sizes), weights=weight) or 1.0))


def _p_value(sizes: Array, weight: Array, along: Array) -> float:
    """Return the p-value of Koenker's test that the sizes do not depend on `along`.

    `along` holds either centred numbers or the codes of bins.
    """
    sizes = np.clip(_relative(sizes, weight), -_OUTLYING, _OUTLYING)
    sizes -= np.average(sizes, weights=weight)
    if along.dtype.kind == "f":
        explained, freedom = (weight @ (sizes * along)) ** 2 / (weight @ along**2), 1
    else:
        totals = np.bincount(along, weight)
        explained = np.sum(np.bincount(along, weight * sizes) ** 2 / np.where(totals, totals, 1))
        freedom = int(np.count_nonzero(totals)) - 1
    if not (freedom and (total := weight @ sizes**2)):
        return 1.0
    return float(special.chdtrc(freedom, _effective_rows(weight) * explained / total))


def _bins(values: pd.Series[Any], count: int) -> tuple[Array, pd.Index[Any]]:
    """Return each value's bin, and each bin's level or median. A last bin holds rare values."""
    if values.dtype.kind in "fiu":
        numbers = pd.Series(values.to_numpy(float, na_value=np.nan))
        if numbers.nunique() > count:
            bins = np.ceil(numbers.rank(pct=True) * count)
            numbers = numbers.groupby(bins).transform("median")
        values = numbers
    sizes = values.value_counts()
    common = sizes.index[sizes >= ROWS_A_BIN // 2]
    levels = common.sort_values() if values.dtype.kind == "f" else common.astype(object)
    return levels.get_indexer(pd.Index(values)) % (len(levels) + 1), levels


def _factors(
    columns: dict[str | None, pd.Series[Any]], sizes: Array, weight: Array
) -> tuple[_Factor, ...]:
    """Return a factor for each of the few columns that tell most about the size of errors."""
    count = min(int(_effective_rows(weight)) // ROWS_A_BIN, MOST_BINS)
    if count < 2:
        return ()
    binned = {name: _bins(values, count) for name, values in columns.items()}
    factors = []
    for _ in range(MOST_FACTORS):
        p_values = {name: _p_value(sizes, weight, codes) for name, (codes, _) in binned.items()}
        name = min(p_values, key=p_values.__getitem__)
        if p_values[name] * len(p_values) > FACTOR_LEVEL:
            break
        codes, levels = binned[name]
        # A prior of one average row keeps every factor above zero.
        sums = np.bincount(codes, weight * _relative(sizes, weight), len(levels) + 1) + 1
        times = sums / (np.bincount(codes, weight, len(levels) + 1) + 1)
        times[-1] = max(times[-1], 1.0)  # it also serves levels that were never seen
        factors.append(_Factor(column=name, levels=levels, times=times))
        sizes = sizes / factors[-1].at(columns[name])
    return tuple(factors)
