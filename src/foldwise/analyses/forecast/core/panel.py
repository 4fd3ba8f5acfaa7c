"""A table's rows as one value for each series and period."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd

from foldwise.analyses.forecast.core.periods import Array, Calendar, times_of


@dataclass(frozen=True, kw_only=True)
class Layout:
    """How rows become series, and how far to forecast them."""

    target: str
    time: dict[str, str]
    """The column of each part of the time, such as "date" and "hour"."""
    series: tuple[str, ...]
    calendar: Calendar
    first: int
    last: int
    """The first and last periods of the history."""
    aggregate: str
    fill: str
    horizon: int
    seasons: tuple[int, ...] = ()
    lagged: tuple[str, ...] = ()
    """The other columns that are used only up to an origin."""
    known: tuple[str, ...] = ()
    """The other columns whose future values are given."""


@dataclass(frozen=True, eq=False)
class Panel:
    layout: Layout
    names: list[str]
    values: Array
    """Series by periods, with NaN where there is no value."""
    times: Array
    """The time of each period, and of `horizon` more."""
    inputs: Array
    """Other columns by series by `times`. A category has one for each level."""
    known: Array
    """Whether each input is known ahead."""

    @property
    def ends(self) -> Array:
        """The period after each series' last value."""
        return np.asarray(self.values.shape[1] - np.isfinite(self.values[:, ::-1]).argmax(axis=1))

    def following(self, origin: int) -> Array:
        """Return what happened in the horizon after an origin, with NaN past the end."""
        actual = self.values[:, origin : origin + self.layout.horizon]
        short = self.layout.horizon - actual.shape[1]
        return np.pad(actual, ((0, 0), (0, short)), constant_values=np.nan)


def series_of(data: pd.DataFrame, columns: tuple[str, ...]) -> tuple[Array, list[str]]:
    """Return the number of each row's series, and the series' names in natural order."""
    if not columns:
        return np.zeros(len(data), dtype=int), [""]
    keys = data[list(columns)]
    codes = keys.groupby(list(columns), observed=True, dropna=False).ngroup().to_numpy()
    firsts = keys.iloc[np.unique(codes, return_index=True)[1]].astype(object).fillna("(missing)")
    names = [
        " / ".join(str(cell).removesuffix(".0" * isinstance(cell, float)) for cell in row)
        for row in firsts.to_numpy()
    ]
    padded = [re.sub(r"\d+", lambda digits: digits[0].zfill(20), name) for name in names]
    order = np.argsort(padded, kind="stable")
    return np.argsort(order)[codes], [names[at] for at in order]


def panel_of(data: pd.DataFrame, layout: Layout) -> Panel:
    """Return the series in some rows, which may be in any order."""
    times = times_of(data, layout.time) + layout.calendar.offset
    order = np.argsort(times, kind="stable")[: np.isfinite(times).sum()]
    data, periods = data.iloc[order], layout.calendar.positions(times[order]) - layout.first
    codes, names = series_of(data, layout.series)
    length = layout.last - layout.first + 1
    width = length + layout.horizon
    inside = (periods >= 0) & (periods < width)
    data, cells = data[inside], (codes * width + periods)[inside]

    def gathered(column: Array, how: str) -> Array:
        groups = pd.Series(column).groupby(cells)
        found = groups.agg(how).where(groups.count() > 0)
        grid = np.full(len(names) * width, np.nan)
        grid[found.index] = found
        return grid.reshape(-1, width)

    target = data[layout.target].to_numpy(dtype=float, na_value=np.nan)
    values = gathered(target, layout.aggregate)[:, :length]
    if layout.fill == "zero":
        begun = np.logical_or.accumulate(np.isfinite(values), axis=1)
        values[begun & np.isnan(values)] = 0
    inputs, known = [], []
    for name in (*layout.known, *layout.lagged):
        if pd.api.types.is_numeric_dtype(column := data[name]):
            levels = [column.to_numpy(dtype=float, na_value=np.nan)]
        else:
            flags = pd.get_dummies(column.astype("str"), dtype=float).to_numpy()
            levels = list(np.where(column.isna().to_numpy(), np.nan, flags.T))
        inputs += [gathered(level, "mean") for level in levels]
        known += [name in layout.known] * len(levels)
    filled = np.flatnonzero(np.isfinite(values).any(axis=1))
    return Panel(
        layout,
        [names[at] for at in filled],
        values[filled],
        layout.calendar.times(layout.first + np.arange(width)),
        np.reshape(inputs, (len(inputs), len(names), width))[:, filled],
        np.array(known, dtype=bool),
    )
