"""How far each column has moved between two sets of rows.

A distance is a share of the rows, from 0 to 1. A column has drifted if its distance is large, and
also too large for chance: size keeps a million like rows quiet, and chance a few dozen.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.notices import DRIFT
from foldwise.engine.stats.arrays import Floats, Ints, as_floats, subsample
from foldwise.text.numbers import number, percent
from foldwise.text.wording import listed, quoted

LEAST_DISTANCE = 0.1
FALSE_ALARMS = 0.02
"""How often chance alone may make any of a table's columns pass for drifted."""
FEWEST_ROWS = 10
_ROWS = (2000, 20_000)
_CELLS = 1_000_000
_MOST_LEVELS = 20
_LEAST_EXPECTED = 5
_BINS = 14
_MISSING, _OTHER, _NEW = "(missing)", "(other)", "(new)"


@dataclass(frozen=True, kw_only=True)
class ColumnDrift:
    """One column's distance, and its shares of the rows in each bin or level."""

    name: str
    drifted: bool
    distance: float
    """Kolmogorov-Smirnov for numbers and dates, and total variation for levels."""
    change: str
    """The main change in words, such as `median 29 → 14`."""
    before: tuple[float, ...]
    after: tuple[float, ...]
    edges: tuple[float, ...] = ()
    levels: tuple[str, ...] = ()
    kind: Kind = Kind.CATEGORY


class RowSample:
    """A uniform sample of rows that arrive in chunks, small enough to compare at once."""

    def __init__(self) -> None:
        self.frame = pd.DataFrame()
        self.rows = 0
        self._keys = np.empty(0)
        self._random = np.random.default_rng(0)

    def add(self, frame: pd.DataFrame) -> None:
        """Add rows to the random sample, by keeping those with the lowest random keys."""
        keys = np.append(self._keys, self._random.random(len(frame)))
        kept = np.sort(np.argsort(keys)[: _most_rows(frame.shape[1])])
        old, new = np.split(kept, [np.searchsorted(kept, len(self._keys))])
        added = frame.iloc[new - len(self._keys)]
        self.frame = pd.concat([self.frame.iloc[old], added]) if self.rows else added
        self._keys, self.rows = keys[kept], self.rows + len(frame)


def sample_of(table: Table, rows: Ints, names: Iterable[str]) -> pd.DataFrame:
    """Return these columns of as many of the rows as a comparison needs."""
    names = list(names)
    return table.frame[names].iloc[subsample(rows, _most_rows(len(names)))]


def comparable(before: pd.DataFrame, after: pd.DataFrame, time: str | None = None) -> list[str]:
    """Return the columns to compare: all but times that have only moved on, as times do."""

    def is_later(name: str) -> bool:
        if before[name].dtype.kind != "M" or after[name].dtype.kind != "M":
            return False
        return bool(after[name].median() >= before[name].max())

    return [name for name in before.columns if name != time and not is_later(name)]


def compare_columns(table: Table, before: pd.DataFrame, after: pd.DataFrame) -> list[ColumnDrift]:
    """Return the drift of each of `before`'s columns, the largest first. `table` has their kinds.

    Text is compared by its length.
    """
    level, found = FALSE_ALARMS / max(before.shape[1], 1), []
    for name in before.columns:
        kind, pair = table.columns[name].kind, (before[name], after[name])
        numbers = as_numbers(kind, *pair)
        found.append(
            _ordered(name, kind, *numbers, level) if numbers else _levels(name, *pair, level)
        )
    return sorted(found, key=lambda column: -column.distance)


def drift_alerts(
    table: Table, fitted: Ints, new: pd.DataFrame, time: str | None, rows: str = "The new rows"
) -> list[Alert]:
    """Return the alert, if a sample of new rows differs from the table's fitted rows."""
    if len(new) < FEWEST_ROWS:
        return []
    before = sample_of(table, fitted, new.columns)
    found = compare_columns(table, before[comparable(before, new, time)], new)
    if not (moved := [column for column in found if column.drifted]):
        return []
    changes = listed((f"{column.name} ({column.change})" for column in moved), 3)
    message = f"{rows} have drifted from the training rows: {changes}."
    return [DRIFT.alert(message, tuple(column.name for column in moved))]


def as_numbers(
    kind: Kind, before: pd.Series[Any], after: pd.Series[Any]
) -> tuple[Floats, Floats] | None:
    """Return both sides as numbers, NaN where missing, or None if they hold levels."""
    if kind is Kind.TEXT:
        before, after = (side.astype("str").str.len() for side in (before, after))
    if any(side.dtype.kind not in "fiuM" for side in (before, after)):
        return None
    return as_floats(before), as_floats(after)


def level_codes(before: pd.Series[Any], after: pd.Series[Any]) -> tuple[Ints, list[str]]:
    """Return a code for each row of both sides, and the level of each code."""
    parts = [pd.factorize(side, use_na_sentinel=False) for side in (before, after)]
    names = [_MISSING if pd.isna(level) else str(level) for _, own in parts for level in own]
    shared, levels = pd.factorize(np.array(names, dtype=object))
    return shared[np.append(parts[0][0], parts[1][0] + len(parts[0][1]))], list(levels)


def _most_rows(columns: int) -> int:
    return int(np.clip(_CELLS // max(columns, 1), *_ROWS))


def _ordered(name: str, kind: Kind, before: Floats, after: Floats, level: float) -> ColumnDrift:
    """Missing values count as the lowest of all."""
    sides = [np.sort(np.where(np.isnan(side), -np.inf, side)) for side in (before, after)]
    points = np.unique(np.concatenate(sides))
    old, new = (np.searchsorted(side, points, "right") / len(side) for side in sides)
    gaps = abs(old - new)
    at, distance = int(gaps.argmax()), float(gaps.max())
    by_chance = math.sqrt(math.log(2 / level) / 2 * (1 / len(before) + 1 / len(after)))
    known = [side[side > -np.inf] for side in sides]
    medians = [_spelled(kind, side[len(side) // 2]) if len(side) else "" for side in known]
    what = "length " if kind is Kind.TEXT else ""
    if points[0] == -np.inf and gaps[0] >= distance / 2:
        change = f"missing {_shares(old[0], new[0])}"
    elif medians[0] != medians[1] and min(abs(old[at] - 0.5), abs(new[at] - 0.5)) < 0.25:
        change = f"median {what}{medians[0]} → {medians[1]}"
    else:
        change = f"{what}above {_spelled(kind, points[at])}: {_shares(1 - old[at], 1 - new[at])}"
    edges = _edges(np.concatenate(known))
    shares = [
        np.histogram(own.clip(edges[0], edges[-1]), edges)[0] / len(side)
        for own, side in zip(known, sides, strict=True)
    ]
    return ColumnDrift(
        name=name,
        drifted=distance >= max(LEAST_DISTANCE, by_chance),
        distance=distance,
        change=change if distance else "",
        before=tuple(shares[0].tolist()),
        after=tuple(shares[1].tolist()),
        edges=tuple(edges.tolist()),
        kind=kind,
    )


def _edges(values: Floats) -> Floats:
    """Return bins over all but the most extreme values. Whole numbers fill them evenly."""
    low, high = np.quantile(values, (0.005, 0.995), method="nearest") if len(values) else (0, 0)
    if low == high or (high - low < 1e6 and not (values % 1).any()):
        width = (high - low) // _BINS + 1
        return np.asarray(low - 0.5 + width * np.arange((high - low) // width + 2), dtype=float)
    return np.linspace(low, high, _BINS + 1)


def _levels(name: str, before: pd.Series[Any], after: pd.Series[Any], level: float) -> ColumnDrift:
    codes, levels = level_codes(before, after)
    counts = np.array(
        [np.bincount(c, minlength=len(levels)) for c in np.split(codes, [len(before)])]
    )
    sizes, pooled = counts.sum(axis=1), counts.sum(axis=0)
    common = np.argsort(-pooled, kind="stable")[:_MOST_LEVELS]
    common = common[pooled[common] * sizes.min() / sizes.sum() >= _LEAST_EXPECTED]
    rare = np.delete(counts, common, axis=1)
    # A level that the earlier rows have once was as new to them as an unseen one is now.
    new = np.array([rare[0, rare[0] == 1].sum(), rare[1, rare[0] == 0].sum()])
    table = np.column_stack([counts[:, common], rare.sum(axis=1) - new, new])
    names = np.array([*(levels[code] for code in common), _OTHER, _NEW], dtype=object)
    names, table = names[table.any(axis=0)], table[:, table.any(axis=0)]
    old, now = table / sizes[:, None]
    distance = float(abs(old - now).sum() / 2)
    at = int((now - old).argmax())
    what = {_MISSING: "missing", _OTHER: "rare levels", _NEW: "new levels"}.get(names[at])
    return ColumnDrift(
        name=name,
        drifted=distance >= LEAST_DISTANCE - 1e-12 and _p_value(table) < level,
        distance=distance,
        change=f"{what or quoted(names[at])} {_shares(old[at], now[at])}" if distance else "",
        before=tuple(old.tolist()),
        after=tuple(now.tolist()),
        levels=tuple(names),
    )


def _p_value(table: Ints) -> float:
    """Return the p-value of the G-test that both rows of counts have the same shares."""
    from scipy.special import chdtrc, xlogy

    expected = np.outer(table.sum(axis=1), table.sum(axis=0)) / table.sum()
    return float(chdtrc(table.shape[1] - 1, 2 * xlogy(table, table / expected).sum()))


def _shares(before: float, after: float) -> str:
    return f"{percent(before)} → {percent(after)}"


def _spelled(kind: Kind, value: float) -> str:
    if kind is Kind.DATE and math.isfinite(value):
        return str(np.datetime64(int(value), "s").astype("datetime64[D]"))
    return number(float(value))
