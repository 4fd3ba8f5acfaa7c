"""Clock times as hours, and durations as seconds."""

from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.datasets.cells import matching

STORED_SECONDS = "seconds"
"""The notation of stored lengths of time that are read as hours, like an earlier clock."""


def clock_hours(cells: Any) -> Any:
    """Return 21:30 or 9:30 PM as 21.5."""
    clock = r"(?i)^(\d+)(?=[: ap])(?::([0-5]\d))?(?::([0-5]\d(?:\.\d+)?))?"
    parts = cells.str.extract(clock + r" ?(?:([ap])\.?m\.?|Z)?$")
    hours, minutes, seconds = (parts[n].astype(float) for n in range(3))
    hours = hours.where(parts[3].isna(), hours % 12 + 12 * parts[3].isin(["p", "P"]))
    return hours + minutes.fillna(0) / 60 + seconds.fillna(0) / 3600


def duration_seconds(cells: Any) -> Any:
    """Return 1h 30m, PT90M, 1:30:00 or 90:00 as 5400."""
    units = [r"(?:d(?:ays?)?|-(?=\d\d:\d\d:))", "T?", "h(?:ours?|rs?)?"]
    units += ["m(?:ins?|inutes?)?", "s(?:ecs?|econds?)?"]
    named = "".join(u if u == "T?" else rf"(?:(\d+(?:\.\d+)?) ?{u},? ?)?" for u in units)
    parts = cells.str.extract(rf"(?i)^P?{named}(?:(?:(\d+):)?(\d+):([0-5]\d(?:\.\d+)?))?$")
    return parts.astype(float).mul([86400, 3600, 60, 1, 3600, 60, 1]).sum(axis=1, min_count=1)


READERS = {"clock": clock_hours, "duration": duration_seconds}
"""Exported scripts hold their source, so they use nothing else of this module."""


def find_notation(some: pa.Array) -> str | None:
    """Return the notation that most of some cells are in, if they are times."""
    if not matching(some, r"(?i)^((\d+-)?\d+:|P?T?\.?\d[\d.]* ?[adhmps])").any():
        return None
    some = some.filter(matching(some, r"\d"))
    colons = matching(some, r"(?i)^(\d+ days?,? |\d+-\d\d:)?\d+:[0-5]\d|^\d\d? ?[ap]\.?m\.?$")
    units = [matching(some, rf"\d ?{unit}|^P.*\d{unit.upper()}") for unit in "dhms"]
    # One unit alone, as in 90 min or 5m, is a number with a unit.
    named = np.any(units, axis=0) & (sum(own.any() for own in units) > 1)
    # Beside 1h 5m, a bare 90 could be in any unit.
    if (colons | named).mean() < 0.5 or (named.any() and matching(some, r"^[1-9][\d.]*$").any()):
        return None
    hours = (read_times(some, "clock") < 25).sum()
    seconds = np.isfinite(read_times(some, "duration")).sum()
    # Beside 1:02:10, the 23:10 of a race or a film is minutes and seconds.
    mixed = matching(some, r"^\d:\d\d:\d\d$").any() and matching(some, r"^\d\d?:\d\d$").any()
    if max(hours, seconds) < len(some) / 2:
        return None
    return "clock" if hours >= seconds and not (mixed and hours == seconds) else "duration"


def read_times(texts: pa.Array, notation: str) -> NDArray[np.float64]:
    """Return cells as numbers, with NaN for those in another notation."""
    return np.array(READERS[notation](pd.Series(texts, dtype="str")), float)
