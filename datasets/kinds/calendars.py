"""Dates as people write them: finding their formats, and parsing by them."""

import re
from collections.abc import Iterator, Sequence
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
COMPACT = {
    "%Y%m%d": r"^(19|20)\d{6}$",
    "%Y%m%d%H": r"^(19|20)\d{8}$",
    "%Y%m%d%H%M": r"^(19|20)\d{10}$",
    "%Y%m%d%H%M%S": r"^(19|20)\d{12}$",
}
NUMBERED = {
    **COMPACT,
    "%Y": r"^(1[5-9]|2[01])\d\d$",
    "%Y%m": r"^(19|20)\d{4}$",
    "excel": r"^\d{5}(\.\d+)?$",
    "unix": r"^\d{9,10}(\.\d+)?$",
    "unix-ms": r"^\d{12,13}$",
}
"""Formats that look like numbers, and are tried only where the column holds dates."""
_QUARTERS = [("Q1", "-01"), ("Q2", "-04"), ("Q3", "-07"), ("Q4", "-10")]
PERIODS = {
    "year-quarter": ([(r"^(\d{4})[-/ :]?[Qq]([1-4])$", r"\1Q\2"), *_QUARTERS], "%Y-%m"),
    "quarter-year": ([(r"^[Qq]([1-4])[-/ ,]*(\d{4})$", r"\2Q\1"), *_QUARTERS], "%Y-%m"),
    "nth-quarter": ([(r"^([1-4])[Qq][-/ ,]*(\d{4})$", r"\2Q\1"), *_QUARTERS], "%Y-%m"),
    "week": ([(r"^(\d{4})-?W(\d\d)$", r"\1W\2-1")], "%GW%V-%u"),
}
"""The replacements that spell each period as its first day, and the format of that."""
UNIX_UNITS: dict[str, Literal["s", "ms"]] = {"unix": "s", "unix-ms": "ms"}

ISO_SHAPE = r"^\d{4}-\d\d?(-\d\d?([T ]\d.*)?)?$"
_RUN_TOGETHER = re.compile(r"(?:19|20)\d{6}([-T:_ ])\d\d(:?)\d\d(\2\d\d)?(Z?)")
_CLOCK = re.compile(
    r"(?P<before>,? |T|(?<=\d{4}):)\d\d?(?P<mark>[:.])\d\d"
    r"(?P<seconds>[:.]\d\d(?P<fraction>[.,]\d+)?)?"
    r"(?P<half> ?[ap]m)?(?P<zone> ?(?:Z|[-+]\d\d:?\d\d)| UTC|(?P<name> [A-Z]{2,3}T([-+]\d\d?)?))?$",
    re.IGNORECASE,
)
_NAMED = [
    *(f"%d{sep}MONTH{sep}{year}" for sep, year in product(" -/", ["%Y", "%y"])),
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

Dates = NDArray[np.datetime64]


@dataclass(frozen=True, eq=False)
class Calendar:
    """Distinct cells read as dates, with NaT for those that fit none of `formats`."""

    values: Dates
    formats: tuple[str, ...]

    @property
    def read(self) -> Mask:
        return ~np.isnat(self.values)

    @property
    def ordered(self) -> bool:
        """Whether day and month could be mistaken for one another."""
        return any(re.match("%[dm].%[dm]", format) for format in self.formats)


def read_calendar(
    texts: pa.Array, *, dayfirst: bool, numbers: bool, first: Sequence[str] = ()
) -> Calendar:
    """Read cells by the formats `first` and as many more as they need, in one order of day."""
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    left = mask(texts.is_valid()).copy()
    formats: list[str] = []
    waiting = list(first)
    while left.any() and len(formats) < _MOST_FORMATS:
        examples = texts.take(np.flatnonzero(left)[:20]).to_pylist()
        found = (_format(cell, dayfirst, numbers) for cell in examples)
        guesses = (format for format in found if format and format not in formats)
        if (format := waiting.pop(0) if waiting else next(guesses, None)) is None:
            break
        formats.append(format)
        values[left] = _parse(texts.filter(left), format)
        left &= np.isnat(values)
    return Calendar(values, tuple(formats))


def _format(cell: str, dayfirst: bool, numbers: bool) -> str | None:
    if re.match(ISO_SHAPE, cell) and not re.search("[a-yA-SU-Y,]", cell):
        return ISO
    if numbers and cell.replace(".", "", 1).isdecimal():
        shaped = (name for name, shape in NUMBERED.items() if re.match(shape, cell))
        return next((own for own in shaped if not np.isnat(_parse(pa.array([cell]), own)[0])), None)
    if period := next((name for name in PERIODS if re.match(shape_of(name) or "", cell)), None):
        return period
    if found := _RUN_TOGETHER.fullmatch(cell):
        seconds = f"{found[2]}%S" if found[3] else ""
        return f"%Y%m%d{found[1]}%H{found[2]}%M{seconds}{found[4]}"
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
    elif "年" in day:
        yield from ("%Y年%m月%d日", "%Y年%m月")
    elif found := re.fullmatch(r"\d{4}([-/.])\d\d?\1\d\d?", day):
        yield found[1].join(["%Y", "%m", "%d"])
    elif found := re.fullmatch(r"\d\d?([-/.])\d\d?\1(\d{4}|\d\d)", day):
        order = ["%d", "%m"] if dayfirst else ["%m", "%d"]
        if found[1] != "." or len(day) >= 8:  # Release numbers such as 1.2.10 are not dates.
            yield found[1].join([*order, "%Y" if len(found[2]) == 4 else "%y"])


def _time_format(clock: re.Match[str]) -> str:
    half, zone, mark = clock["half"] or "", clock["zone"] or "", clock["mark"]
    parts = [clock["before"], "%I" if half else "%H", mark, "%M"]
    parts += [mark, "%S"] if clock["seconds"] else []
    parts += [clock["fraction"][0], "%f"] if clock["fraction"] else []
    parts += [half[:-2], "%p"] if half else []
    parts += [zone if zone == " UTC" or clock["name"] else re.sub(r"\S+", "%z", zone)]
    return "".join(parts)


def shape_of(format: str) -> str | None:
    """Return the pattern that a cell must have, where pandas would take more under `format`."""
    if format in PERIODS:
        replacements, _ = PERIODS[format]
        return replacements[0][0]
    return ISO_SHAPE if format == ISO else NUMBERED.get(format)


def _parse(texts: pa.Array, format: str) -> Dates:
    values = np.full(len(texts), np.datetime64("NaT", "us"))
    fits = np.flatnonzero(matching(texts, shape_of(format) or r"\d"))
    # pandas holds the interpreter while it parses, so it gets a slice at a time.
    for start in range(0, len(fits), _SLICE):
        rows = fits[start : start + _SLICE]
        values[rows] = _parse_slice(texts.take(rows), format)
    return values


def _parse_slice(texts: pa.Array, format: str) -> Dates:
    if format == ISO:
        with suppress(pa.ArrowInvalid):
            return np.asarray(texts.cast(pa.timestamp("us")))
    cells = pd.Series(texts, dtype="str")
    replacements, format = PERIODS.get(format, ([], format))
    for pattern, replacement in replacements:
        cells = cells.str.replace(pattern, replacement, regex=True)
    if format == "excel":
        dates = pd.to_datetime(cells.astype(float), unit="D", origin="1899-12-30").dt.round("s")
    elif format in UNIX_UNITS:
        dates = pd.to_datetime(cells.astype(float), unit=UNIX_UNITS[format])
    else:
        dates = pd.to_datetime(cells, format=format, errors="coerce", utc=True).dt.tz_localize(None)
    if "%y" in format:
        dates = dates.mask(dates.dt.year > LAST_SHORT_YEAR, dates - pd.DateOffset(years=100))
    return dates.to_numpy("datetime64[us]")
