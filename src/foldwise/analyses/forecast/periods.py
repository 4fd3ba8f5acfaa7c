"""Decides how rows become periods, and says what was done to repeated and missing ones."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from foldwise.analyses.forecast import frequency
from foldwise.analyses.forecast.core.periods import HOUR, Array, Calendar
from foldwise.analyses.forecast.options import AGGREGATE, FILL, FREQUENCY
from foldwise.engine import notices
from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.text.numbers import count, percent

_LEVELS = (
    r"avg|average|mean|rate\b|ratio\b|percent|pct|index|level|balance|temp|pressure|humid|speed"
)
_TOTALS = r"total|sales|amount|quantity|qty|units|count|cnt|revenue|orders|sold|spend|demand"
_NOUNS = {"sum": "total", "mean": "mean", "last": "last value", "max": "largest value"}
_FILLS = {
    "interpolate": "Missing values are interpolated, and never scored.",
    "previous": "Missing values take the previous one, and are never scored.",
    "zero": "Missing values count as 0.",
}
_LEAST_FILLED = 0.1


@dataclass(frozen=True, eq=False)
class Periods:
    """The guesses about the rows that have a time and a value, sorted by series and time."""

    times: Array
    series: Array
    values: Array
    spec: Spec
    dated: bool

    @cached_property
    def own_calendar(self) -> Calendar | None:
        return frequency.regular_calendar(self.times, self.series, dated=self.dated)

    @cached_property
    def calendar(self) -> Calendar:
        own, asked = self.own_calendar, FREQUENCY.of(self.spec)
        if not asked:
            return own or frequency.calendar_for_irregular(self.times)
        if not self.dated:
            raise InputError("The times are plain numbers, which have no frequency.", "frequency")
        named = frequency.calendar_named(asked)
        if own and frequency.seconds_of(named) < frequency.seconds_of(own) and not self.are_events:
            message = f"The rows are {frequency.frequency_of(own)}, so they cannot be made {asked}."
            raise InputError(f"{message} Choose that frequency or a longer one.", "frequency")
        return own if own and frequency.frequency_of(own) == asked and own.cycle == 1 else named

    @cached_property
    def positions(self) -> Array:
        return self.calendar.positions(self.times)

    def _starts(self, *keys: Array) -> Array:
        """Return the first row of each run of rows with one series and the same keys."""
        return np.flatnonzero(np.r_[True, np.any([np.diff(k) for k in (self.series, *keys)], 0)])

    @cached_property
    def sizes(self) -> Array:
        """The number of rows in each period of each series that has any."""
        return np.diff(self._starts(self.positions), append=len(self.times))

    @cached_property
    def are_events(self) -> bool:
        """Whether rows come when something happens, and not once or a fixed number of times."""
        if self.own_calendar is None:
            return True
        starts = self._starts(self.own_calendar.positions(self.times))
        sizes = np.diff(starts, append=len(self.times))
        return bool(np.bincount(sizes).max() < 0.8 * len(sizes))

    @cached_property
    def aggregate(self) -> str:
        if asked := AGGREGATE.of(self.spec):
            return str(asked)
        name, sizes = self.spec.target[0].casefold().replace("_", " "), self.sizes
        are_copies = len(self._starts(self.positions, self.values)) == len(sizes) and (
            sizes.max() > 1 and np.ptp(self.values) > 0
        )
        is_common = np.mean(sizes > 1) > 0.2
        if are_copies or re.search(_LEVELS, name) or not (is_common or self.are_events):
            return "mean"
        if re.search(_TOTALS, name):
            return "sum"
        # Only early values, so that no later one can change a past forecast.
        early = pd.Series(self.values[self.times <= np.quantile(self.times, 0.25)])
        if self.are_events:
            is_level = early.autocorr() > 0.5 or 0 < early.std() < early.mean() / 5
        else:  # Readings that are made into longer periods add up only if they are counts.
            is_level = self.calendar is not self.own_calendar and bool((early % 1).any())
        return "sum" if is_common and not is_level and (early < 0).mean() < 0.2 else "mean"

    @cached_property
    def fill(self) -> str:
        usual = "zero" if self.are_events and self.aggregate == "sum" else "interpolate"
        return str(FILL.of(self.spec) or usual)

    @cached_property
    def span(self) -> tuple[int, int]:
        """The first and last periods, without one whose total is of only a part of it."""
        periods = pd.Series(self.times).groupby(self.positions).agg(["min", "max"])
        first, last = int(periods.index[0]), int(periods.index[-1])
        if self.aggregate != "sum" or self.calendar is self.own_calendar or len(periods) < 4:
            return first, last
        numbers = periods.index.to_numpy()
        late = periods["min"].to_numpy() - self.calendar.times(numbers)
        early = self.calendar.times(numbers + 1) - periods["max"].to_numpy()
        margin = 0.02 * frequency.seconds_of(self.calendar)
        return (
            first + int(late[0] > np.quantile(late[1:], 0.98) + margin),
            last - int(early[-1] > np.quantile(early[:-1], 0.98) + margin),
        )

    def check_filled(self, *, may_be_swapped: bool) -> None:
        """Refuse a history that is nearly all missing, as one wrong date makes it."""
        filled = np.unique(self.positions)
        share = len(filled) / (np.ptp(filled) + 1)
        if share < _LEAST_FILLED and not (FREQUENCY.of(self.spec) and self.fill == "zero"):
            at = int(np.diff(filled).argmax())
            before, after = self._written(filled[at : at + 2])
            raise InputError(
                f"Only {percent(share)} of the {self.noun}s have a row, and none between {before} "
                f"and {after}. Leave out wrong times with --where, or use a longer --frequency."
                + " If day and month are swapped, use --dayfirst or --monthfirst."
                * may_be_swapped,
                "frequency",
            )

    @property
    def noun(self) -> str:
        return frequency.period_of(self.calendar)

    def _written(self, positions: Array) -> list[object]:
        return self.calendar.written(self.calendar.times(positions))

    def remarks(self, series_column: str | None) -> list[Alert]:
        """Return what was done. `series_column` would tell the rows of a period apart."""
        said = [self._repeated(series_column), self._missing(), self._short_totals()]
        if self.calendar.cycle > 1 and not FREQUENCY.of(self.spec):
            closed = self.calendar.cycle - len(self.calendar.kept)
            message = f"{closed:,} of every {self.calendar.cycle:,} periods never have a row"
            said.append(notices.PERIODS_CHANGED.alert(f"{message}, so they are skipped."))
        for end, own in zip(self.span, (self.positions.min(), self.positions.max()), strict=True):
            if end != own:
                message = f"The {self.noun} of {self._written(np.array([own]))[0]} is incomplete"
                said.append(notices.PERIODS_CHANGED.alert(f"{message}, so its total is left out."))
        return [alert for alert in said if alert]

    def _repeated(self, series_column: str | None) -> Alert | None:
        repeated, noun = int(np.sum(self.sizes > 1)), self.noun
        if self.own_calendar and not repeated:
            return None
        message = "" if self.own_calendar else f"The times are irregular, so rows go by {noun}. "
        if repeated:
            has = (
                "has several rows, and takes" if repeated == 1 else "have several rows. Each takes"
            )
            message += f"{count(repeated, noun)} {has} their {_NOUNS[self.aggregate]}."
        hours = self.times[self._starts(self.positions)[self.sizes > 1]] // HOUR % 24
        is_by_clock = self.calendar.unit == "second" and self.calendar.size <= HOUR
        if repeated and is_by_clock and np.all(hours <= 3):
            message += " This happens when the clocks go back."
        if series_column:
            fix = Fix(f"Forecast each {series_column}", {"series": series_column})
            message += f' "{series_column}" tells them apart.'
            return notices.REPEATED_TIMES.alert(message, (series_column,), fix, Severity.WARNING)
        other = "mean" if self.aggregate == "sum" else "sum"
        fix = Fix(f"Take each {noun}'s {_NOUNS[other]}", {"aggregate": other})
        return notices.REPEATED_TIMES.alert(message.strip(), fix=fix if repeated else None)

    def _missing(self) -> Alert | None:
        first, last = self.span
        periods = pd.Series(self.positions.clip(first, last)).groupby(self.series)
        ends = last if self.fill == "zero" else periods.max()
        whole = int((ends - periods.min() + 1).sum())
        if not (missing := whole - int(periods.nunique().sum())):
            return None
        other = "interpolate" if self.fill == "zero" else "zero"
        label = "Interpolate" if self.fill == "zero" else "Take 0 for"
        is_grave = self.fill != "zero" and missing > whole / 10
        return notices.MISSING_PERIODS.alert(
            f"No value for {missing:,} of {count(whole, self.noun)}. {_FILLS[self.fill]}",
            fix=Fix(f"{label} the missing {self.noun}s", {"fill": other}),
            severity=Severity.WARNING if is_grave else None,
        )

    def _short_totals(self) -> Alert | None:
        own = self.own_calendar
        if own is None or own is self.calendar or self.are_events or self.aggregate != "sum":
            return None
        steps = np.diff(own.positions(self.times))
        if not (missing := int((steps[np.diff(self.series) == 0] - 1).clip(0).sum())):
            return None
        return notices.MISSING_PERIODS.alert(
            f"No value for {count(missing, frequency.period_of(own))}, so the totals of some "
            f"{self.noun}s are too low.",
            fix=Fix(f"Take each {self.noun}'s mean", {"aggregate": "mean"}),
            severity=Severity.WARNING,
        )
