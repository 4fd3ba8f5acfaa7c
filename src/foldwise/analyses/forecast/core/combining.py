"""One forecast and interval from several models, using only the errors seen before each origin."""

from dataclasses import dataclass

import numpy as np
from scipy import stats

from foldwise.analyses.forecast.core.history import BASELINES, History, history_at
from foldwise.analyses.forecast.core.panel import Panel
from foldwise.analyses.forecast.core.periods import Array

BASELINE_PRIOR = 0.1
"""A baseline's weight beside a model's, until errors tell them apart."""
SHARPNESS = 1.0
LEAST_WEIGHT = 0.15
"""A model with less than this share of the largest weight is left out."""


@dataclass(frozen=True, eq=False)
class Forecasts:
    """Arrays of origins by series by steps ahead."""

    prediction: Array
    lower: Array
    upper: Array
    actual: Array
    scale: Array
    """What MASE divides by: the mean change over one season, before the origin."""
    models: dict[str, Array]
    """Each model's own forecasts, and each baseline's."""
    weights: dict[str, Array]


def combine(
    panel: Panel, origins: list[int], fitted: dict[str, Array], members: list[str], level: float
) -> Forecasts:
    """Return the weighted mean of `members` from each origin, given the `fitted` forecasts."""
    actual = np.array([panel.following(origin) for origin in origins])
    models = {name: np.full(actual.shape, np.nan) for name in (*fitted, *BASELINES)}
    prediction, lower, upper, scale, unit, usual = np.full((6, *actual.shape), np.nan)
    weights = np.zeros((len(members), *actual.shape))
    prior = np.array([BASELINE_PRIOR if name in BASELINES else 1 for name in members])
    periods = np.add.outer(origins, np.arange(panel.layout.horizon))[:, None]
    for at, origin in enumerate(origins):
        history = history_at(panel, origin)
        floor = np.where((history.values < 0).any(axis=1, keepdims=True), -np.inf, 0)
        for name, own in models.items():
            found = fitted[name][at] if name in fitted else BASELINES[name](history)
            own[at] = np.maximum(plausible(found, history), floor)
        season = (*history.seasons, 1)[0]
        unit[at] = history.change(1)[:, None]
        scale[at] = np.where(
            history.lengths[:, None] > season, history.change(season)[:, None], unit[at]
        )

        happened = np.where(periods[:at] < origin, actual[:at], np.nan)
        evidence = len(np.unique(periods[:at][periods[:at] < origin])) / history.horizon
        own = np.array([models[name][: at + 1] for name in members])
        losses = np.nanmean(np.abs(own[:, :at] - happened) / unit[:at], axis=(1, 3))
        weights[:, at] = weigh(losses, prior, evidence, np.isfinite(own[:, at]))
        mean = np.nansum(own[:, at] * weights[:, at], axis=0)
        prediction[at] = np.where(weights[:, at].any(axis=0), mean, models["seasonal-naive"][at])

        usual[at] = usual_errors(history, prediction[at])
        surprises = (happened - prediction[:at]) / np.where(usual[:at] > 0, usual[:at], np.nan)
        reach = usual[at] * widening(surprises, evidence, level)
        lower[at], upper[at] = np.maximum(prediction[at] - reach, floor), prediction[at] + reach
    by_name = dict(zip(members, weights, strict=True))
    return Forecasts(prediction, lower, upper, actual, scale, models, by_name)


def plausible(forecasts: Array, history: History) -> Array:
    """Return NaN for a series whose forecast has run far outside all of its history."""
    low, high = np.fmin.reduce(history.values, axis=1), np.fmax.reduce(history.values, axis=1)
    reach = 10 * (high - low) * (1 + history.horizon / history.lengths.clip(1)) + 1e-9 * abs(high)
    extreme = (np.abs(forecasts - history.values[:, -1:]) > reach[:, None]).any(axis=1)
    return np.where(extreme[:, None], np.nan, forecasts)


def weigh(losses: Array, prior: Array, evidence: float, usable: Array) -> Array:
    """Return weights that favour a low error the more, the more horizons have been scored.

    A series' own errors count half, and those of all series the other half.
    """
    pooled = np.nanmean(losses, axis=1, keepdims=True)
    losses = (np.where(np.isnan(losses), pooled, losses) + pooled) / 2 + 1e-9
    losses = np.where(np.isnan(losses), 1.5 * np.nanmedian(losses, axis=0), losses)
    power = SHARPNESS * min(evidence * np.sqrt(losses.shape[1]), 12)
    merit = np.nan_to_num(np.fmin.reduce(losses) / losses, nan=1) ** power
    weights = (prior[:, None] * merit)[..., None] * usable
    weights = np.where(weights >= LEAST_WEIGHT * weights.max(axis=0), weights, 0)
    return np.asarray(np.nan_to_num(weights / weights.sum(axis=0)))


def usual_errors(history: History, prediction: Array) -> Array:
    """Return the RMSE at each step that the best of a few simple rules has had lately."""
    length, horizon = history.values.shape[1], history.horizon
    window = min(length, max(60, 3 * min(horizon, 200), 2 * (*history.seasons, 1)[0]))
    values = np.pad(history.steadied, ((0, 0), (1, 0)), constant_values=np.nan)
    later = np.arange(length - window, length)

    def value(back: int) -> Array:
        return values[:, (later - back + 1).clip(0)]

    actual = np.where(history.observed[:, later], value(0), np.nan)
    errors = np.full(prediction.shape, np.nan)
    for step in range(1, horizon + 1):
        guesses = [value(step), np.mean([value(step + lag) for lag in range(6)], axis=0)]
        for season in history.seasons:
            back = -(-step // season) * season
            guesses += [value(back), value(back) + value(step) - value(step + back)]
        squares = (np.array(guesses) - actual) ** 2
        counts = np.isfinite(squares).sum(axis=2)
        enough = counts >= (np.minimum(counts[0], 8).clip(1) if step == 1 else 8)
        best = np.sqrt(np.fmin.reduce(np.where(enough, np.nanmean(squares, axis=2), np.nan)))
        before = errors[:, step - 2]
        grown = before * np.sqrt(step / max(step - 1, 1))  # as a random walk's would
        errors[:, step - 1] = np.fmax(np.where(np.isnan(best), grown, best), before)
    errors = np.where(history.multiplies[:, None], errors * prediction, errors)
    # A series of one value borrows the relative error of the others.
    borrowed = np.nanmedian(errors / np.abs(prediction), axis=0) * np.abs(prediction)
    return np.where(np.isnan(errors), borrowed, errors)


def widening(surprises: Array, evidence: float, level: float) -> Array:
    """Return each interval's half-width in usual errors, given past errors in the same unit."""
    squares = np.minimum(surprises**2, 25)
    own = np.nanmean(squares, axis=(0, 2))
    pooled = np.nan_to_num(np.nanmean(own), nan=1)
    seen = evidence * np.sqrt(len(own))
    variance = (1 + seen * (np.where(np.isnan(own), pooled, own) + pooled) / 2) / (1 + seen)
    quantile = stats.t.ppf(0.5 + level / 2, min(5 + 2 * seen, 30))
    return np.asarray(quantile * np.sqrt(variance)[:, None])


def scores_of(errors: Array, scale: Array) -> dict[str, float | None]:
    """Return the MAE, RMSE and MASE of some errors, of which NaN ones are not scored."""
    found = {
        "mae": np.nanmean(np.abs(errors)),
        "rmse": np.sqrt(np.nanmean(errors**2)),
        "mase": np.nanmean(np.abs(errors) / scale),
    }
    return {name: float(value) if np.isfinite(value) else None for name, value in found.items()}
