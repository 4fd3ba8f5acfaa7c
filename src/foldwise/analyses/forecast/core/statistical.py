"""Exponential smoothing, Theta and ARIMA from statsmodels, fitted to each series by itself."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
from statsmodels.tsa.forecasting.theta import ThetaModel
from statsmodels.tsa.holtwinters import ExponentialSmoothing
from statsmodels.tsa.seasonal import MSTL, seasonal_decompose
from statsmodels.tsa.statespace.sarimax import SARIMAX
from statsmodels.tsa.stattools import kpss

from foldwise.analyses.forecast.core.history import History
from foldwise.analyses.forecast.core.periods import Array

FEWEST_VALUES = 6
RECENT_VALUES = 400
"""Older values slow a fit and hardly change it. Long seasons get more."""
SHORT_SEASON = 12
"""A longer season is taken out before the fit and added back, since it has too many terms."""


def each_series(history: History, method: Callable[..., Array], **settings: Any) -> Array:
    """Return a method's forecast of each series, or NaN for one that it cannot fit."""
    forecasts = np.full((len(history.values), history.horizon), np.nan)
    for at, length in enumerate(history.lengths):
        values = history.values[at, -length:]
        if length >= FEWEST_VALUES:
            with suppress(ValueError, ArithmeticError, IndexError):
                fit = partial(method, horizon=history.horizon, **settings)
                forecasts[at] = one_series(values, history, bool(history.multiplies[at]), fit)
    return forecasts


def one_series(
    values: Array, history: History, multiplies: bool, fit: Callable[..., Array]
) -> Array:
    seasons = [season for season in history.seasons if 2 * season <= len(values)]
    # A further season, such as a year of days, is mostly noise until it has been seen often.
    seasons[1:] = [season for season in seasons[1:] if 3 * season <= len(values) and season < 340]
    values = values[-max(RECENT_VALUES, 6 * max(seasons, default=0)) :]
    if np.ptp(values) == 0:
        return np.full(history.horizon, values[-1])
    if max(seasons, default=1) <= SHORT_SEASON and not seasons[1:]:
        return fit(values, period=max(seasons, default=1), multiplies=multiplies)
    seasons = [season for season in seasons if 2 * season < len(values)]
    values, ahead = np.log(values) if multiplies else values, np.zeros(history.horizon)
    if seasons:
        jumps = {"trend_jump": seasons[0] // 8 + 1, "low_pass_jump": seasons[0] // 8 + 1}
        parts = MSTL(values, periods=seasons, stl_kwargs={"seasonal_deg": 0, **jumps}).fit()
        for season, part in zip(seasons, parts.seasonal.reshape(len(values), -1).T, strict=True):
            values, ahead = values - part, ahead + np.resize(part[-season:], history.horizon)
    ahead = ahead + fit(values, period=1, multiplies=False)
    return np.exp(ahead) if multiplies else ahead


def season_strength(values: Array, period: int) -> float:
    """Return the share of the variance round the trend that a season explains, beyond chance."""
    if period < 2:
        return 0.0
    parts = seasonal_decompose(values, period=period)
    rest, size = np.nanvar(parts.resid), np.isfinite(parts.resid).sum()
    whole = np.nanvar(parts.resid + parts.seasonal)
    return float(1 - rest / whole * size / max(size - period + 1, 1)) if whole else 0.0


def ets(
    values: Array,
    horizon: int,
    period: int,
    multiplies: bool,
    trend: str | None = "auto",
    season: str | None = "auto",
) -> Array:
    """Holt and Winters's smoothing, with the trend that has the lowest AICc."""
    if season == "auto":
        is_seasonal = season_strength(values, period) > 0.15
        season = ("multiplicative" if multiplies else "additive") if is_seasonal else None
    # The optimiser's tolerances suit values in the hundreds.
    unit = np.abs(values).mean() / 250
    fits = [
        ExponentialSmoothing(
            values / unit,
            trend="additive" if kind else None,
            damped_trend=kind == "damped",
            seasonal=season if period > 1 else None,
            seasonal_periods=period if period > 1 else None,
        ).fit(use_brute=trend != "auto")
        for kind in ((None, "damped", "additive") if trend == "auto" else (trend,))
    ]
    return np.asarray(min(fits, key=lambda fit: fit.aicc).forecast(horizon) * unit)


def theta(values: Array, horizon: int, period: int, multiplies: bool) -> Array:
    """Simple smoothing with half the long-run trend, after any season is taken out."""
    unit = np.abs(np.diff(values)).mean() or 1.0
    model = ThetaModel(
        values / unit,
        period=period,
        deseasonalize=season_strength(values, period) > 0.15,
        use_test=False,
        method="multiplicative" if multiplies else "additive",
    )
    return np.asarray(model.fit().forecast(horizon) * unit)


def arima(
    values: Array,
    horizon: int,
    period: int,
    multiplies: bool,
    p: Any = "auto",
    d: Any = "auto",
    q: Any = "auto",
) -> Array:
    """ARIMA on differences that tests call for, with the orders that have the lowest AICc."""
    stages, lags = [np.log(values) if multiplies else values], []

    def difference(lag: int) -> None:
        stages.append(stages[-1][lag:] - stages[-1][:-lag])
        lags.append(lag)

    strength = season_strength(stages[0], period)
    if strength > 0.5:
        difference(period)
    if d == "auto":
        d = int(np.ptp(stages[-1]) > 0 and kpss(stages[-1], nlags=2)[1] < 0.05)
    for _ in range(d):
        difference(1)
    changes = stages.pop()
    unit, centre = changes.std(), changes.mean()
    has_drift = len(lags) == 1 and abs(centre) > 1.5 * unit / np.sqrt(len(changes))
    centre = centre if has_drift or not lags else 0.0
    ahead = np.full(horizon, centre)
    if unit > 1e-9 * np.abs(stages[0] if stages else changes).max():
        terms = (0, 0, 1) if strength > 0.5 else (1, 0, 1) if strength > 0.15 else None
        usual = ((0, 1), (2, 0), (1, 1)) if d or not terms else ((1, 0), (1, 1))
        orders = [(ar if p == "auto" else p, 0, ma if q == "auto" else q) for ar, ma in usual]
        fits = [
            SARIMAX(
                (changes - centre) / unit,
                order=order,
                seasonal_order=(*terms, period) if terms and period > 2 else (0, 0, 0, 0),
            ).fit(disp=False, cov_type="none", low_memory=True, factr=1e10)
            for order in list(dict.fromkeys(orders))[: 2 if terms else 3]
        ]
        ahead += min(fits, key=lambda fit: fit.aicc).forecast(horizon) * unit
    for lag, stage in zip(lags[::-1], stages[::-1], strict=True):
        for step in range(horizon):
            ahead[step] += ahead[step - lag] if step >= lag else stage[step - lag]
    return np.exp(ahead) if multiplies else ahead
