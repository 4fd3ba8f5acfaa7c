"""Times, and the numbered periods that they fall in."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

Array = NDArray[Any]
HOUR, DAY, WEEK, YEAR = 3600, 86_400, 604_800, 31_556_952
MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
PACKED = {"month": 100, "week": 100, "quarter": 10}
"""What the year is multiplied by in a number such as 202403."""


@dataclass(frozen=True)
class Calendar:
    """Periods of equal size. A time is in seconds since 1970, unless the unit is "step"."""

    unit: str
    """What `size` and `start` count: "second", "month" or "step"."""
    size: float
    start: float = 0
    slack: float = 0
    """How early a time may be and still count for its period."""
    day: int = 1
    """The day that names a month. A shorter month takes its last."""
    cycle: int = 1
    kept: tuple[int, ...] = (0,)
    """The periods of each cycle that exist, such as five days of seven."""
    offset: int = 0
    """How many seconds ahead of UTC the times are, if the file gives a zone."""

    def positions(self, times: Array) -> Array:
        """Return the number of each time's period."""
        times = times + self.slack
        if self.unit == "month":
            times = moments(times).astype("datetime64[M]").astype(int)
        cycles, slots = np.divmod(np.floor((times - self.start) / self.size), self.cycle)
        within = np.searchsorted(self.kept, slots, side="right") - 1
        return np.asarray(cycles * len(self.kept) + within, dtype=int)

    def times(self, positions: Array) -> Array:
        """Return the time that names each period."""
        cycles, within = np.divmod(positions, len(self.kept))
        times: Array = self.start + self.size * (cycles * self.cycle + np.take(self.kept, within))
        if self.unit != "month":
            return times.astype(float)
        named = month_starts(times) + (self.day - 1) * DAY
        return np.asarray(np.minimum(named, month_starts(times + 1) - DAY))

    def written(self, times: Array) -> list[Any]:
        """Return times as ISO dates, with the time of day if periods have one, or as numbers."""
        if self.unit == "step":
            return [int(time) if time == int(time) else time for time in times.round(9).tolist()]
        whole_days = self.unit == "month" or not (self.size % DAY or self.start % DAY)
        unit = "D" if whole_days else "ms" if self.size % 1 else "s"
        zone = "" if whole_days else self.zone
        return [f"{time}{zone}" for time in moments(times).astype(f"datetime64[{unit}]")]

    @property
    def zone(self) -> str:
        """The offset as ISO writes it, such as +02:00, or nothing."""
        hours, minutes = divmod(abs(self.offset) // 60, 60)
        return f"{'-' if self.offset < 0 else '+'}{hours:02}:{minutes:02}" if self.offset else ""


def moments(times: Array) -> Array:
    return np.round(times * 1e3).astype("datetime64[ms]")


def month_starts(months: Array) -> Array:
    return months.astype(int).astype("datetime64[M]").astype("datetime64[s]").astype(float)


def part_numbers(cells: "pd.Series[Any]", part: str) -> Array:
    """Return a part of a time as numbers: 3 for March or Q3, and 18.5 for 18.30.00."""
    if pd.api.types.is_numeric_dtype(cells):
        return cells.to_numpy(dtype=float, na_value=np.nan)
    codes, distinct = pd.factorize(cells)
    words = pd.Series(np.asarray(distinct), dtype="str").str.strip().str.lower()
    digits = words.str.extract(r"^[a-z]?(\d+)(?:[.:h](\d\d))?(?:[.:](\d\d))?$").astype(float)
    numbers = digits[0] + digits[1].fillna(0) / 60 + digits[2].fillna(0) / HOUR
    if part == "month":
        numbers = numbers.fillna(words.str[:3].map({m: n + 1 for n, m in enumerate(MONTHS)}))
    return np.asarray(np.append(numbers.to_numpy(dtype=float), np.nan)[codes])


def times_of(data: pd.DataFrame, parts: dict[str, str]) -> Array:
    """Return each row's time, or NaN, from the columns that hold its parts."""
    own = {part: part_numbers(data[name], part) for part, name in parts.items() if part != "date"}
    if "step" in own:
        return own["step"]
    for part, size in PACKED.items():
        if f"year-{part}" in own:
            own["year"], own[part] = np.divmod(own[f"year-{part}"], size)
    if "date" in parts:
        times = (data[parts["date"]] - pd.Timestamp(0)).dt.total_seconds().to_numpy(dtype=float)
    else:
        month = own.get("month", 3 * own.get("quarter", 1) - 2)
        months = np.round((own["year"] - 1970) * 12) + month - 1
        times = np.where(np.isnan(months), np.nan, month_starts(np.nan_to_num(months)))
        times = times + (own.get("day", 1) - 1) * DAY
        if "week" in own:  # ISO weeks: the first holds 4 January, and 1970 began on a Thursday
            times = times + 3 * DAY - (times + 6 * DAY) % WEEK + (own["week"] - 1) * WEEK
    return np.asarray(times + np.round(own.get("hour", 0) * HOUR + own.get("minute", 0) * 60))
