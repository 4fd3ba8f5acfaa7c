"""Dates as people write them: finding their formats, and parsing by them."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from itertools import product
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from foldwise.datasets.cells import Mask, mask, matching

ISO = "ISO8601"
MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
LAST_SHORT_YEAR = 2049
"""The latest year that two digits can mean, as in spreadsheets."""
NUMBERED = {
    "%Y%m%d": r"^(19|20)\d{6}$",
    "%Y": r"^(1[5-9]|2[01])\d\d$",
    "excel": r"^\d{5}(\.\d+)?$",
    "unix": r"^\d{9,10}(\.\d+)?$",
    "unix-ms": r"^\d{12,13}$",
}
"""Formats that look like numbers, and are tried only where the column must hold dates."""
UNIX_UNITS: dict[str, Literal["s", "ms"]] = {"unix": "s", "unix-ms": "ms"}

_ISO = r"^\d{4}-\d\d?(-\d\d?([T ]\d.*)?)?$"
_CLOCK = re.compile(
    r"(?P<before>,? |T|(?<=\d{4}):)\d\d?(?P<mark>[:.])\d\d"
    r"(?P<seconds>[:.]\d\d(?P<fraction>[.,]\d+)?)?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?(?:Z|[-+]\d\d:?\d\d)| UTC|(?P<name> [A-Z]{2,3}T([-+]\d\d?)?))?$",
    re.IGNORECASE,
)
_NAMED = [
    *(f"%d{gap}MONTH{gap}{year}" for gap, year in product(" -/", ["%Y", "%y"])),
    "%dMONTH%Y", "%d. MONTH %Y", "%d MONTH, %Y", "MONTH %d, %Y", "MONTH %d %Y", "MONTH-%d-%Y",
    "%Y-MONTH-%d", "MONTH %Y", "MONTH-%Y", "%a, %d MONTH %Y", "%A, MONTH %d, %Y", "%a MONTH %d %Y",
    "%Y MONTH", "%Y-MONTH", "%a MONTH %d %H:%M:%S %Y", "%a MONTH %d %H:%M:%S %z %Y",
    "MONTH-%y", "MONTH. %d, %Y", "%A, %d MONTH %Y",
    *(f"%d{ending} MONTH %Y" for ending in ("st", "nd", "rd", "th")),
    *(f"MONTH %d{ending}, %Y" for ending in ("st", "nd", "rd", "th")),
]  # fmt: skip
_MONTH_NAMES = ("%b", "%B", "%bt")
"""Sep, September and Sept."""
_MOST_FORMATS = 8
_SLICE = 20_000

Moments = NDArray[np.datetime64]


@dataclass(frozen=True, eq=False)
class Calendar:
    """Distinct cells read as dates, with NaT for those that fit none of `formats`."""

    values: Moments
    formats: tuple[str, ...]

    @property
    def read(self) -> Mask:
        return ~np.isnat(self.values)

    @property
    def ordered(self) -> bool:
        """Whether day and month could be mistaken for one another."""
        return any(re.match("%[dm].%[dm]", format) for format in self.formats)


def read_calendar(texts: pa.Array, *, dayfirst: bool, numbers: bool) -> Calendar:
    """Read cells by as many formats as they need, all with one order of day and month."""
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    left = mask(texts.is_valid()).copy()
    formats: list[str] = []
    while left.any() and len(formats) < _MOST_FORMATS:
        examples = texts.take(np.flatnonzero(left)[:20]).to_pylist()
        found = (_format(cell, dayfirst, numbers) for cell in examples)
        format = next((format for format in found if format and format not in formats), None)
        if format is None:
            break
        formats.append(format)
        values[left] = _parse(texts.filter(left), format)
        left &= np.isnat(values)
    return Calendar(values, tuple(formats))


def _format(cell: str, dayfirst: bool, numbers: bool) -> str | None:
    if re.match(_ISO, cell) and not re.search("[a-yA-SU-Y,]", cell):
        return ISO
    if numbers and cell.replace(".", "", 1).isdecimal():
        return next((name for name, shape in NUMBERED.items() if re.match(shape, cell)), None)
    clock = _CLOCK.search(cell)
    day, time = (cell[: clock.start()], _time_format(clock)) if clock else (cell, "")
    for format in _day_formats(day, dayfirst):
        with suppress(ValueError):
            datetime.strptime(day, format)
            return format + time
    return None


def _day_formats(day: str, dayfirst: bool) -> Iterator[str]:
    if re.search(MONTHS, day, re.IGNORECASE):
        yield from (format.replace("MONTH", month) for format in _NAMED for month in _MONTH_NAMES)
    elif re.fullmatch(r"\d\d?/(19|20)\d\d", day):
        yield "%m/%Y"
    elif found := re.fullmatch(r"(?:19|20)\d\d([/M])\d\d", day):
        yield f"%Y{found[1]}%m"
    elif found := re.fullmatch(r"\d{4}([-/.])\d\d?\1\d\d?", day):
        yield found[1].join(["%Y", "%m", "%d"])
    elif found := re.fullmatch(r"\d\d?([-/.])\d\d?\1(\d{4}|\d\d)", day):
        order = ["%d", "%m"] if dayfirst else ["%m", "%d"]
        if found[1] != "." or len(day) >= 8:  # Release numbers such as 1.2.10 are no dates.
            yield found[1].join([*order, "%Y" if len(found[2]) == 4 else "%y"])


def _time_format(clock: re.Match[str]) -> str:
    half, zone, mark = clock["half"] or "", clock["zone"] or "", clock["mark"]
    parts = [clock["before"], "%I" if half else "%H", mark, "%M"]
    parts += [mark, "%S"] if clock["seconds"] else []
    parts += [clock["fraction"][0], "%f"] if clock["fraction"] else []
    parts += [half[:-2], "%p"] if half else []
    parts += [zone if zone == " UTC" or clock["name"] else re.sub(r"\S+", "%z", zone)]
    return "".join(parts)


def _parse(texts: pa.Array, format: str) -> Moments:
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    shape = _ISO if format == ISO else NUMBERED.get(format, r"\d")
    fits = np.flatnonzero(matching(texts, shape))
    # pandas holds the interpreter while it parses, so it gets a slice at a time.
    for start in range(0, len(fits), _SLICE):
        rows = fits[start : start + _SLICE]
        values[rows] = _parse_slice(texts.take(rows), format)
    return values


def _parse_slice(texts: pa.Array, format: str) -> Moments:
    if format == ISO:
        with suppress(pa.ArrowInvalid):
            return np.asarray(texts.cast(pa.timestamp("us")))
    cells = pd.Series(texts, dtype="str")
    if format == "excel":
        dates = pd.to_datetime(cells.astype(float), unit="D", origin="1899-12-30").dt.round("s")
    elif format in UNIX_UNITS:
        dates = pd.to_datetime(cells.astype(float), unit=UNIX_UNITS[format])
    else:
        dates = pd.to_datetime(cells, format=format, errors="coerce", utc=True).dt.tz_localize(None)
    if "%y" in format:
        dates = dates.mask(dates.dt.year > LAST_SHORT_YEAR, dates - pd.DateOffset(years=100))
    return dates.to_numpy("datetime64[us]")
