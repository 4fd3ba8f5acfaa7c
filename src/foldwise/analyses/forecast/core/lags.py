"""Any regressor as a forecaster: on lags, rolling means and the calendar, across all series.

Each step ahead is predicted directly, not from earlier predictions. Steps are fitted in groups that
double in size: 1, 2 to 3, 4 to 7, and so on.
"""

from typing import Any

import numpy as np
from sklearn.base import clone
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from foldwise.analyses.forecast.core.history import History
from foldwise.analyses.forecast.core.periods import DAY, WEEK, YEAR, Array

FEWEST_EXAMPLES = 12


def on_lags(history: History, regressor: Any, most_rows: int, seed: int) -> Array:
    """Return a regressor's forecast of each series, or NaN where there is too little to learn."""
    table, random = LagTable(history), np.random.RandomState(seed)
    count, length = history.values.shape
    forecasts = np.full((count, history.horizon), np.nan)
    for power in range(history.horizon.bit_length()):
        steps = np.arange(2**power, min(2 ** (power + 1), history.horizon + 1))
        earliest = table.starts[:, None] + table.window + steps[-1]
        cells = np.flatnonzero(history.observed & table.varies & (np.arange(length) >= earliest))
        if len(cells) < FEWEST_EXAMPLES:
            break
        pairs = len(cells) * len(steps)
        drawn = np.arange(pairs) if pairs <= most_rows else random.randint(pairs, size=most_rows)
        series, later = np.divmod(cells[drawn // len(steps)], length)
        ahead = steps[drawn % len(steps)]
        X, level = table.features(series, later - ahead, ahead)
        y = table.values[series, later] - level
        # A few spikes would otherwise decide a fit by least squares.
        y = y.clip(*np.quantile(y, [0.001, 0.999], method="nearest"))
        model = make_pipeline(StandardScaler(), clone(regressor)).fit(X, y)
        series, ahead = np.repeat(np.arange(count), len(steps)), np.tile(steps, count)
        latest, level = table.features(series, np.full(len(series), length - 1), ahead)
        # A linear model extrapolates badly outside the range of its training features.
        changes = model.predict(latest.clip(X.min(axis=0), X.max(axis=0)))
        forecasts[:, steps - 1] = (changes + level).reshape(count, -1)
    forecasts = np.where(table.varies, forecasts * table.units, history.steadied[:, -1:])
    forecasts[history.lengths <= table.window] = np.nan
    np.exp(forecasts, out=forecasts, where=history.multiplies[:, None])
    return forecasts


class LagTable:
    """The features of a series, an origin and a step. Each series is put on one scale."""

    def __init__(self, history: History) -> None:
        self.history, length = history, history.values.shape[1]
        units = np.nanmean(np.abs(np.diff(history.steadied)), axis=1, keepdims=True)
        self.varies, self.units = units > 0, np.where(units > 0, units, 1)
        self.values, self.starts = history.steadied / self.units, length - history.lengths
        self.sums = running_sums(self.values)
        self.seasons = [season for season in history.seasons if 1.5 * season <= length]
        self.window = (*self.seasons, 1)[0]
        self.inputs = []
        for column, known in zip(history.inputs, history.known, strict=True):
            past = column[:, :length]
            spread = np.nanstd(past, axis=1, keepdims=True)
            scaled = (column - np.nanmean(past, axis=1, keepdims=True)) / spread
            scaled = np.where(np.isfinite(scaled), scaled, 0)
            lag = 0 if known else self.best_lag(scaled[:, :length])
            if lag is not None:
                self.inputs.append((scaled, running_sums(scaled), lag))

    def best_lag(self, column: Array) -> int | None:
        """Return the lag at which a column's changes best match the target's, if any clearly do."""
        ours, theirs = np.nan_to_num(np.diff(self.values)), np.diff(column)
        most = min(max(self.history.horizon, self.window, 12), 60, ours.shape[1] // 2)
        lags = range(1, most + 1)
        matches = [abs(np.einsum("st,st", ours[:, lag:], theirs[:, :-lag])) for lag in lags]
        chance = np.sqrt((ours**2).sum() * (theirs**2).mean())
        return int(np.argmax(matches)) + 1 if max(matches, default=0) > 5 * chance else None

    def mean(self, sums: Array, series: Array, now: Array, size: int) -> Array:
        """Return the mean of up to `size` values that end at `now`."""
        end = (now + 1).clip(0)
        start = np.minimum(np.maximum(end - size, self.starts[series]), end)
        total = sums[series, end] - sums[series, start]
        return np.where(end > start, total / (end - start).clip(1), np.nan)

    def features(self, series: Array, now: Array, ahead: Array) -> tuple[Array, Array]:
        """Return the features, and the recent level that they and the target are measured from."""

        def value(at: Array) -> Array:
            return np.where(at >= 0, self.values[series, at.clip(0)], np.nan)

        def mean(at: Array, size: int) -> Array:
            return self.mean(self.sums, series, at, size)

        window, later = self.window, now + ahead
        starts = np.minimum(self.starts[series], now + 1 - window)
        level = mean(now, window)
        columns = [value(now - lag) - level for lag in range(4)]
        sizes = (3, *(times * max(window, 3) for times in (2, 4, 13)))
        columns += [mean(now, size) - level for size in sizes]
        slope = (level - mean(starts + window - 1, window)) / (now - starts + 1)
        columns += [ahead, slope * ahead]
        for season in self.seasons:
            back = -(-ahead // season) * season
            for last in (later - back, now - season):
                cycles = [last - turn * season for turn in range(8)]
                effects = np.array([value(at) - mean(at, season) for at in cycles])
                columns += [np.nanmean(effects[:turns], axis=0) for turns in (1, 3, 8)]
            if season > window:
                columns.append(mean(later - back, window) - mean(now - back, window))
        for column, sums, lag in self.inputs:
            at = np.minimum(later - lag, now).clip(0) if lag else later
            columns += [column[series, at] - self.mean(sums, series, now - lag, window)]
            columns += [column[series, at], column[series, (now - lag).clip(0)]]
        return np.nan_to_num(np.column_stack(columns + self.calendar(series, now, later))), level

    def calendar(self, series: Array, now: Array, later: Array) -> list[Array]:
        """Return waves over the day, the week and the year, if the history spans enough of each."""
        times, columns = self.history.times, []
        if times is None:
            return []
        longest = times[self.starts.argmin(), : self.values.shape[1]]
        span = longest[-1] - longest[0]
        for cycle in (DAY, WEEK, YEAR):
            for harmonic in (1, 2, 3):
                if span >= 1.4 * cycle and cycle / harmonic > 1.9 * span / len(longest):
                    start, end = (
                        np.exp(2j * np.pi * harmonic * (times[series, at] % cycle) / cycle)
                        for at in (now, later)
                    )
                    # The recent level already holds a season that is longer than its window.
                    slow = cycle > 2 * self.window * span / len(longest)
                    wave = (end - start if slow else end).round(6)
                    columns += [wave.real, wave.imag]
        return columns


def running_sums(values: Array) -> Array:
    return np.pad(np.nancumsum(values, axis=1), ((0, 0), (1, 0)))
