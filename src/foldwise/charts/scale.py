"""Where values fall along an axis, and the round numbers that label it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, TypeGuard

from foldwise.charts.dates import date_ticks
from foldwise.text.numbers import fixed

if TYPE_CHECKING:  # The first frame's lists import this module, and need no charts.
    from foldwise.charts.chart import Axis

Tick: TypeAlias = tuple[float, str]
"""A position from 0 to 1 along the axis, with its label."""

LARGEST = 1e300
"""Values past this are not drawn, so that no difference between two of them overflows."""

_SUFFIXES = ((1e12, "tn"), (1e9, "bn"), (1e6, "M"), (1e3, "k"))


def drawable(value: float | None) -> TypeGuard[float]:
    """Return whether `value` can be drawn: it is not missing, infinite or too large."""
    return value is not None and abs(value) <= LARGEST


@dataclass(frozen=True)
class Scale:
    """An axis with a range that is finite and not empty. A log axis holds powers of ten."""

    low: float
    high: float
    axis: Axis

    @classmethod
    def fit(cls, axis: Axis, values: Iterable[float | None], margin: float = 0) -> Scale:
        """Return the scale of the axis's own limits, or else one that holds `values`."""
        ends = _usable(axis.limits or (), axis.log)
        if len(ends) == 2:
            margin = 0
        else:
            ends = _usable([*values, *(value for value, _ in axis.ticks)], axis.log) or [0, 1]
        low, high = min(ends), max(ends)
        if high - low <= max(abs(low) * 1e-12, 1 / LARGEST):
            room = abs(low) / 10 if abs(low) > 1 / LARGEST and not axis.log else 1
        else:
            room = (high - low) * margin
        return cls(low - room, high + room, axis)

    def position(self, value: float) -> float:
        """Return how far along the axis `value` lies: 0 and 1 are its ends."""
        if self.axis.log:
            value = math.log10(value) if value > 0 else -math.inf
        return self._share(float(value))

    def ticks(self, most: int) -> list[Tick]:
        """Return the axis's own ticks, or round ones: at least two, and up to `most` if possible.

        >>> from foldwise.charts.chart import Axis
        >>> Scale(0, 1, Axis()).ticks(4)
        [(0.0, '0.0'), (0.5, '0.5'), (1.0, '1.0')]
        """
        most = max(most, 2)
        if self.axis.ticks:
            own = [tick for tick in self.axis.ticks if _usable(tick[:1], self.axis.log)]
            ticks = [(self.position(value), label) for value, label in own]
            ticks = sorted(tick for tick in ticks if 0 <= tick[0] <= 1)
            return ticks[:: math.ceil(len(ticks) / most) or 1]
        if self.axis.log:
            return self._log_ticks(most)
        if self.axis.dates and (dates := date_ticks(self.low, self.high, most)):
            return [(self._share(value), label) for value, label in dates]
        values, step = _round_values(self.low, self.high, most, whole=self.axis.whole)
        return list(zip(map(self._share, values), _labels(values, step), strict=True))

    def _share(self, value: float) -> float:
        return (value - self.low) / (self.high - self.low)

    def _log_ticks(self, most: int) -> list[Tick]:
        powers = range(math.ceil(self.low - 1e-9), math.floor(self.high + 1e-9) + 1)
        if len(powers) < 2:
            values, step = _round_values(10**self.low, 10**self.high, most)
            labelled = zip(values, _labels(values, step), strict=True)
            return [(self.position(value), label) for value, label in labelled if value > 0]
        return [
            (self._share(power), f"{10.0**power:g}" if -4 < power < 4 else f"1e{power}")
            for power in powers[:: math.ceil(len(powers) / most)]
        ]


def cell_at(position: float, cells: int) -> int:
    """Return which of `cells` holds a position from 0 to 1."""
    return int(min(max(position * cells, 0), cells - 1))


def _usable(values: Iterable[float | None], log: bool) -> list[float]:
    kept = [float(value) for value in values if drawable(value)]
    return [math.log10(value) for value in kept if value > 1 / LARGEST] if log else kept


def _round_values(
    low: float, high: float, most: int, whole: bool = False
) -> tuple[list[float], float]:
    best = [low, high], high - low
    for step in _steps(high - low):
        multiples = range(math.ceil(low / step - 1e-9), math.floor(high / step + 1e-9) + 1)
        if len(multiples) < 2:
            break
        if whole and step % 1:
            continue
        best = [multiple * step for multiple in multiples], step
        if len(multiples) <= most:
            break
    return best


def _steps(span: float) -> Iterator[float]:
    """Yield round steps, from one far finer than any axis needs to one wider than `span`."""
    magnitude = math.floor(math.log10(span))
    for power in range(magnitude - 2, magnitude + 2):
        yield from (factor * 10.0**power for factor in (1, 2, 5))


def _labels(values: list[float], step: float) -> list[str]:
    largest = max(map(abs, values))
    if not 1e-4 <= largest < 1e15:
        digits = math.floor(math.log10(largest)) - math.floor(math.log10(step)) + 1
        return [f"{value:z.{max(digits, 1)}g}" for value in values]
    unit, suffix = next(
        (pair for pair in _SUFFIXES if largest >= max(pair[0], 1e4) and step >= pair[0] / 10),
        (1.0, ""),
    )
    decimals = max(0, -math.floor(math.log10(step / unit) + 1e-9))
    labels = [
        fixed(value / unit, decimals) + suffix if value or not suffix else "0" for value in values
    ]
    # Four digits need no separator, and years must not have one.
    return [label.replace(",", "") for label in labels] if largest < 1e4 else labels
