"""Ticks at round dates and times."""

import math
from collections.abc import Iterator
from datetime import datetime, timedelta

_EPOCH = datetime(1970, 1, 1)
_MONDAY = 4 * 86_400  # the first one after the epoch
_MINUTE, _HOUR, _DAY = 60, 3_600, 86_400
_MONTH = 30.44 * _DAY
_SECOND_STEPS = (
    *(unit * n for unit in (1, _MINUTE) for n in (1, 2, 5, 15, 30)),
    *(_HOUR * n for n in (1, 2, 3, 6, 12)),
    *(_DAY * n for n in (1, 2, 7, 14)),
)
_MONTH_STEPS = (1, 2, 3, 6, *(12 * n * 10**power for power in range(4) for n in (1, 2, 5)))
_MONTHS = ("Jan", "Feb", "Mar", "Apr", "May", "Jun", "Jul", "Aug", "Sep", "Oct", "Nov", "Dec")
_FIRST, _LAST = ((moment - _EPOCH).total_seconds() for moment in (datetime.min, datetime.max))
_MOST_CANDIDATES = 100


def date_ticks(low: float, high: float, most: int) -> list[tuple[float, str]]:
    """Return seconds since 1970 with their labels, or none if no two round times are in range.

    There are up to `most` ticks, unless fewer than two would be left.

    >>> [label for _, label in date_ticks(0, 86_400 * 200, 3)]
    ['Jan 1970', 'Apr', 'Jul']
    """
    best: list[datetime] = []
    step = 0.0
    for seconds, moments in _candidates(low, high) if low >= _FIRST and high < _LAST else ():
        if len(moments) >= 2:
            best, step = moments, seconds
            if len(moments) <= most:
                break
    return [
        ((moment - _EPOCH).total_seconds(), _label(moment, previous, step))
        for previous, moment in zip([None, *best], best, strict=False)
    ]


def _candidates(low: float, high: float) -> Iterator[tuple[float, list[datetime]]]:
    """Yield each round step in seconds, from the finest, with the times that it gives."""
    for step in _SECOND_STEPS:
        if (high - low) / step <= _MOST_CANDIDATES:
            start = math.ceil((low - _MONDAY) / step) * step + _MONDAY
            times = range(start, math.floor(high) + 1, step)
            yield step, [_EPOCH + timedelta(seconds=time) for time in times]
    first, last = (_EPOCH + timedelta(seconds=end) for end in (low, high))
    for step in _MONTH_STEPS:
        if (high - low) / (step * _MONTH) <= _MOST_CANDIDATES:
            months = range(first.year * 12, last.year * 12 + last.month)
            months = months[-months.start % step :: step]
            moments = (datetime(month // 12, month % 12 + 1, 1) for month in months)
            yield step * _MONTH, [moment for moment in moments if moment >= first]


def _label(moment: datetime, previous: datetime | None, step: float) -> str:
    """Return a tick's label. The year or the day is written only where it changes."""
    month = _MONTHS[moment.month - 1]
    year = "" if previous and previous.year == moment.year else f" {moment.year}"
    if step >= 12 * _MONTH:
        return str(moment.year)
    if step >= _MONTH:
        return month + year
    if step >= _DAY:
        return f"{moment.day} {month}{year}"
    day = "" if previous and previous.date() == moment.date() else f"{moment.day} {month} "
    return day + moment.time().isoformat("minutes" if step >= _MINUTE else "seconds")
