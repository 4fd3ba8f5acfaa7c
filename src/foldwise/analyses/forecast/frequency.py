"""Finds the periods that some times fall in, and the seasons and horizon that suit them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.analyses.forecast.core.periods import DAY, HOUR, WEEK, YEAR, Array, Calendar, moments
from foldwise.analyses.forecast.options import UNITS, WEEKDAYS, frequency_name, read_frequency
from foldwise.errors import InputError

_MONDAY = 4 * DAY
_CLOCK_CHANGE = 2 * HOUR
_ROUND_SIZES = (*(u * n for u in (1, 60) for n in (1, 5, 10, 15, 30)), HOUR, 6 * HOUR, DAY, WEEK)
_FIVE_DAYS = (0, 1, 2, 3, 4)
_LONGEST_SEASON = 2100


def regular_calendar(times: Array, series: Array, *, dated: bool) -> Calendar | None:
    """Return the calendar that times keep to, if any. They are sorted within each series."""
    gaps = np.diff(times)
    moves = (np.diff(series) == 0) & (gaps > 0)
    if not moves.any():
        raise InputError(
            "No series has more than one time, so there is nothing to forecast from. "
            "Check --time and --series.",
            "time",
        )
    gaps, last = gaps[moves], float(times.max())
    size = float(np.quantile(gaps, 0.5, method="lower"))
    if not dated:
        return Calendar("step", round(size, 9), last, slack=size / 2)
    if size >= 27 * DAY and (size % WEEK or np.mean(gaps == size) < 0.9):
        monthly = Calendar("month", 1, slack=_CLOCK_CHANGE)
        months = monthly.positions(times)
        steps = np.diff(months)[moves]
        if (many := int(np.median(steps))) and _keeps_to(steps, many):
            day = int(np.median(pd.DatetimeIndex(moments(times + _CLOCK_CHANGE)).day))
            start, day = int(months.max() % many), 31 if day >= 28 else day
            return replace(monthly, size=many, start=start, day=day)
    size = next((own for own in _ROUND_SIZES if abs(size / own - 1) < 0.08), size)
    # Busy transactions have a row in most minutes, but not one row in each.
    is_busy = size < HOUR and np.mean(gaps < 1.1 * size) < 0.98 and 0.1 < 1 - moves.mean() < 0.49
    if is_busy or not _keeps_to(gaps, size):
        return None
    phase = float(np.median((times[-25:] - _MONDAY + size / 4) % size)) - size / 4
    if size >= DAY and not last % DAY:  # midnights from before a clock change are an hour off
        phase = round(phase / DAY) * DAY
    elif np.ptp(times % size):
        phase = round(phase / size * 24) * size / 24
    return _without_closed(Calendar("second", size, _MONDAY + phase, slack=size / 2), times)


def _keeps_to(gaps: Array, size: float) -> bool:
    multiples = np.round(gaps / size)
    fits = (np.abs(gaps / size - multiples) <= 0.1) & (multiples > 0)
    return bool(fits.mean() >= 0.9 and np.mean(multiples == 1) >= 0.5)


def _without_closed(calendar: Calendar, times: Array) -> Calendar:
    """Leave out the days of the week, or the hours, that never have a row."""
    periods = np.unique(calendar.positions(times))
    for span in (WEEK, DAY):
        cycle, rest = divmod(span, calendar.size)
        if cycle > 1 and not rest and (cycles := np.ptp(periods) / cycle) >= 2.5:
            kept = np.unique(periods % int(cycle))
            if len(kept) < cycle and len(periods) >= 0.7 * cycles * len(kept):
                return replace(calendar, cycle=int(cycle), kept=tuple(kept.tolist()))
    return calendar


def calendar_named(frequency: str) -> Calendar:
    """Return periods that begin at round times. Weeks begin on Monday."""
    if frequency == WEEKDAYS:
        return Calendar("second", DAY, _MONDAY, cycle=7, kept=_FIVE_DAYS)
    many, named = read_frequency(frequency)
    unit, size = UNITS[named]
    return Calendar(unit, many * size, _MONDAY if unit == "second" else 0)


def calendar_for_irregular(times: Array) -> Calendar:
    """Return days, or the shortest longer period that is often filled. A short span gets hours."""
    span = np.ptp(times)
    short = ["second"] * int(span < HOUR) + ["minute"] * int(span < DAY)
    for name in (*short, *["hour"] * int(span < 2 * WEEK), "day", "week", "month", "year"):
        periods = np.unique((calendar := calendar_named(name)).positions(times))
        # The median gap is not misled by one wrong date.
        if len(periods) < 2 or np.median(np.diff(periods)) <= 2:
            break
    return calendar


def seconds_of(calendar: Calendar) -> float:
    return calendar.size * (YEAR / 12 if calendar.unit == "month" else 1)


def _in_units(calendar: Calendar) -> tuple[float, str]:
    sizes = {name: size for name, (unit, size) in UNITS.items() if unit == calendar.unit}
    name = next((n for n in reversed(sizes) if calendar.size % sizes[n] == 0), calendar.unit)
    return calendar.size / sizes.get(name, 1), name


def frequency_of(calendar: Calendar) -> str:
    """Return a calendar's frequency in words, such as "monthly"."""
    is_weekdays = calendar.size == DAY and calendar.kept == _FIVE_DAYS
    return WEEKDAYS if is_weekdays else frequency_name(*_in_units(calendar))


def period_of(calendar: Calendar) -> str:
    """Return the noun for one period, such as "month"."""
    many, name = _in_units(calendar)
    return "weekday" if frequency_of(calendar) == WEEKDAYS else name if many == 1 else "period"


def seasons_of(calendar: Calendar) -> tuple[int, ...]:
    """Return the periods in a day, a week and a year, where those are seasons of some use."""
    if calendar.unit == "step":
        return ()
    size, share = seconds_of(calendar), len(calendar.kept) / calendar.cycle
    lengths = [WEEK / size * share] if size <= DAY else []
    if size < DAY:
        open_days = {slot * size // DAY for slot in calendar.kept}
        lengths += [len(calendar.kept) / len(open_days) if share < 1 else DAY / size]
        lengths += [HOUR / size] if size <= 60 else []
    else:
        # A year of days is 52 weeks here, so that last year's value is of the same weekday.
        lengths.append((YEAR if calendar.unit == "month" else 52 * WEEK) / size * share)
    whole = {round(n) for n in lengths if abs(n - round(n)) < 1e-6 and 2 <= n <= _LONGEST_SEASON}
    return tuple(sorted(whole)[:2])


def season_in(values: Array) -> tuple[int, ...]:
    """Return the lag at which the changes of undated series clearly repeat, if there is one."""
    changes = np.diff(values[:, -2000:])
    changes = (changes.T - np.nanmean(changes, axis=1)) / np.nanstd(changes, axis=1)
    count, changes = np.isfinite(changes).sum(), np.nan_to_num(changes)
    lags = range(1, min(len(changes) // 2, 400) + 1)
    found = np.array([(changes[lag:] * changes[:-lag]).sum() / max(count, 1) for lag in lags])
    found[~np.logical_or.accumulate(found < 0)] = 0  # a smooth series matches itself at first
    if not len(found) or found.max() < max(0.3, 3.5 / np.sqrt(max(count, 1))):
        return ()
    return (int(found.argmax()) + 1,)


def usual_horizon(calendar: Calendar) -> int:
    """Return a horizon for someone who names none."""
    season = (*seasons_of(calendar), 0)[0]
    if calendar.unit == "month":
        return {12: 12, 4: 8}.get(season, 5)
    return 13 if calendar.size == WEEK and season else min(2 * season, 96) or 10
