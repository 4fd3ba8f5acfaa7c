"""What is known at an origin, and the forecasts that need no fit. Models see nothing else."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.analyses.forecast.core.panel import Panel
from foldwise.analyses.forecast.core.periods import Array


@dataclass(frozen=True, eq=False)
class History:
    values: Array
    """Series by periods, up to the origin. Missing values are filled, except before the first."""
    observed: Array
    times: Array | None
    """For dated series: the time of each value, and of `horizon` more."""
    inputs: Array
    """Over the horizon, an input that is not `known` stays at its last value."""
    known: Array
    seasons: tuple[int, ...]
    horizon: int

    @cached_property
    def lengths(self) -> Array:
        return np.asarray(np.isfinite(self.values).sum(axis=1))

    @cached_property
    def multiplies(self) -> Array:
        """Whether each series' changes grow with its level, by Box and Cox's likelihood."""
        logs = np.log(np.where(self.values > 0, self.values, np.nan))
        as_logs = np.nanstd(np.diff(logs), axis=1) * np.exp(np.nanmean(logs, axis=1))
        is_positive = ~(self.values <= 0).any(axis=1)
        return np.asarray(is_positive & (as_logs < np.nanstd(np.diff(self.values), axis=1)))

    @cached_property
    def steadied(self) -> Array:
        """The values, or their logs in a series that `multiplies`."""
        return np.log(self.values, out=self.values.copy(), where=self.multiplies[:, None])

    def change(self, lag: int) -> Array:
        """Return each series' mean absolute change over `lag` periods, or NaN if there is none."""
        values = np.where(self.observed, self.values, np.nan)
        change = np.nanmean(np.abs(values[:, lag:] - values[:, :-lag]), axis=1)
        return np.where(change > 0, change, np.nan)


def history_at(panel: Panel, origin: int, chosen: slice = slice(None)) -> History:
    """Return all that is known before the period `origin`, of the chosen series.

    At the end of the data, each series stops at its own last value.
    """
    layout, whole = panel.layout, panel.values[chosen]
    ends = panel.ends[chosen] if origin == whole.shape[1] else np.full(len(whole), origin)
    places = np.arange(-origin, layout.horizon) + ends[:, None]
    early, places = places < 0, places.clip(0)
    values = np.take_along_axis(whole, places[:, :origin], axis=1)
    values[early[:, :origin]] = np.nan
    inputs = np.take_along_axis(panel.inputs[:, chosen], places[None], axis=2)
    inputs[~panel.known, :, origin:] = np.nan
    for each in inputs:
        each[:] = pd.DataFrame(each.T).ffill().to_numpy().T
    times = None if layout.calendar.unit == "step" else panel.times[places]
    filled = with_gaps_filled(values, layout.fill, (*layout.seasons, 1)[0])
    seen = np.isfinite(values)
    return History(filled, seen, times, inputs, panel.known, layout.seasons, layout.horizon)


def with_gaps_filled(values: Array, how: str, season: int) -> Array:
    """Fill each missing value with the previous one, or by a line that follows the season."""
    gapped = (np.isnan(values) & np.logical_or.accumulate(np.isfinite(values), axis=1)).any(axis=1)
    if not gapped.any():
        return values
    frame, filled = pd.DataFrame(values[gapped].T), values.copy()
    if how == "previous":
        filled[gapped] = frame.ffill().to_numpy().T
        return filled
    level = frame.interpolate().rolling(season, center=True).mean()
    usual = (frame - level).groupby(frame.index % season).transform("mean").fillna(0)
    line = ((frame - usual).interpolate() + usual).clip(frame.min(), frame.max(), axis=1)
    filled[gapped] = frame.fillna(line).to_numpy().T
    return filled


def naive(history: History) -> Array:
    """Repeat the last value."""
    return np.repeat(history.values[:, -1:], history.horizon, axis=1)


def seasonal_naive(history: History) -> Array:
    """Repeat the last season, or the last value of a series that is shorter than one."""
    season = (*history.seasons, 1)[0]
    if season > history.values.shape[1]:
        return naive(history)
    repeated = history.values[:, np.arange(history.horizon) % season - season]
    return np.where(history.lengths[:, None] >= season, repeated, naive(history))


def drift(history: History) -> Array:
    """Extend the line from the first value to the last."""
    values, lengths = history.values, history.lengths
    slopes = (values[:, -1] - values[np.arange(len(values)), -lengths]) / (lengths - 1).clip(1)
    return np.asarray(naive(history) + slopes[:, None] * np.arange(1, history.horizon + 1))


BASELINES = {"naive": naive, "seasonal-naive": seasonal_naive, "drift": drift}
