"""Date columns."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cells import Distinct, Mask, matching, spread
from foldwise.datasets.kinds.calendars import (
    COMPACT,
    LAST_SHORT_YEAR,
    MONTHS,
    NUMBERED,
    PERIODS,
    Calendar,
    read_calendar,
)
from foldwise.datasets.kinds.codes import names_a_key
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    TypedColumn,
    described,
    missing_notes,
    unread_cells,
    unreadable_notes,
)
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column
from foldwise.text.wording import quoted

_LOOKS_LIKE_A_DATE = (
    rf"(?i)^(\d+[-/.]\d+[-/.]\d|\d{{4}}[-/M]\d\d$|\d{{4}}[- ]({MONTHS})|"
    rf"\d\d?/\d{{4}}$|.{{0,14}}({MONTHS}).{{0,12}}\d\d|\d{{8}}[-T:_ ]\d\d|"
    r"\d{4}[-/ :]?[QW年]\d|(Q\d|\dQ)[-/ ,]*\d{4})"
)
_NAMES_A_DATE = re.compile(r"(?i)date|datum|timestamp|_(at|on)$")
_DATE_NUMBERS = [(20_000, 60_000), (19_000_101, 21_001_231), (5e8, 2.5e9)]
"""Spreadsheet serial numbers, YYYYMMDD and Unix seconds."""
_SEASON = r"^\d{4}[-/]\d\d$"
_SERIAL = r"^[1-5]\d{4}(\.\d+)?$"
_SERIALS = ColumnNote("Numbers such as 45322 are read as a spreadsheet's dates", "kind")
_COMPACT = ColumnNote("Digits such as 20240131 are read as dates", "kind")
_PERIODS = ColumnNote("Quarters and weeks are read as their first day", "kind")
_ZONED = r":\d\d(?:\.\d+)? ?([-+])(\d\d):?(\d\d)$"
_IN_UTC = ColumnNote("Times with a zone are given in UTC", None)
_LOCAL = ColumnNote("Times are kept as the clock showed them, whatever their named zone,", None)
_SHORT_YEARS = ColumnNote(
    f"Two-digit years are read as {LAST_SHORT_YEAR - 99} to {LAST_SHORT_YEAR}", "kind"
)


def stored_dates(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn:
    """Read a column that its format holds as timestamps."""
    values = np.array(cells.cast(pa.timestamp("us"), safe=False))
    zoned = cells.type.tz not in (None, "UTC")
    column = Column(name=rules.name, kind=Kind.DATE)
    if zoned and (latest := pc.max(cells)).is_valid:
        column = replace(column, utc_offset=int(latest.as_py().utcoffset().total_seconds()))
    return TypedColumn(column, values, [_IN_UTC] if zoned else [])


def numbered_dates(cells: pa.ChunkedArray, numbers: TypedColumn, rules: ColumnRules) -> TypedColumn:
    """Return `numbers` as dates if all are like 20240131, or with a note if they may be dates."""
    named = _NAMES_A_DATE.search(rules.name)
    if not named and (names_a_key(rules.name) or not (numbers.values[:1000] > 19e6).any()):
        return numbers
    least, most = np.fmin.reduce(numbers.values), np.fmax.reduce(numbers.values)
    digits = [f"{number:.0f}" for number in (least, most)]
    for format, shape in COMPACT.items():
        if all(re.match(shape, own) for own in digits) and not numbers.column.strays:
            column = Distinct.of(cells).lacking(numbers.column.missing)
            calendar = read_calendar(column.texts, dayfirst=False, numbers=False, first=[format])
            # Few other numbers would all be valid dates by chance.
            if (calendar.read == column.present).all() and (named or calendar.read.sum() > 12):
                own = replace(rules, kind=Kind.DATE, date_format=format)
                return written_dates(Distinct.of(cells), own) or numbers
    if named and any(low <= least and most <= high for low, high in _DATE_NUMBERS):
        remark = f"To read them so: --kind {quoted(f'{rules.name}=date')}."
        doubt = ColumnNote("The numbers may be dates", "kind", remark=remark)
        return replace(numbers, notes=[*numbers.notes, doubt])
    return numbers


def written_dates(column: Distinct, rules: ColumnRules) -> TypedColumn | None:
    """Read dates, with one order of day and month. None if the column is not dates."""
    column, tokens = column.lacking(rules.na.added), column.tally(column.among(rules.na.added))
    forced = rules.kind is Kind.DATE
    probe = spread(column.texts.drop_null(), 200)
    written = matching(probe, _LOOKS_LIKE_A_DATE).sum()
    if names_a_key(rules.name):  # A version such as 4.12.16 is not a date.
        written -= matching(probe, r"^\d+\.\d+\.\d\d?$").sum()
    # A spreadsheet shows a date whose format was lost as its serial number.
    serials = matching(probe, _SERIAL).sum() if written and not forced else 0
    if not forced and (written + serials < max(len(probe) / 4, 1) or serials > 20 * written):
        return None
    if not forced and _are_seasons(column.texts):
        return None
    first = [rules.date_format] if rules.date_format else ["excel"] if serials else []
    if rules.like:
        first += [format for format in rules.like.date_formats if format in NUMBERED]
    calendar, dayfirst, notes = _in_best_order(column, rules, first)
    missing, unreadable = unread_cells(column, calendar.read, rules)
    tokens |= missing
    if serials and not _are_alike(calendar, matching(column.texts, _SERIAL)):
        return None
    dates = column.rows(calendar.read)
    few = sum(unreadable.values()) <= max(0.1 * dates, min(3, (dates + 1) // 4))
    if not forced and not (dates and few and rules.na.kept.isdisjoint(unreadable)):
        return None
    if matching(probe, _ZONED).any():
        notes.append(_IN_UTC)
    if any(re.search(r" (?!GMT$)[A-Z]{2,3}T", format) for format in calendar.formats):
        notes.append(_LOCAL)
    if any("%y" in format for format in calendar.formats):
        notes.append(_SHORT_YEARS)
    if not rules.like:
        kinds = {_SERIALS: {"excel"}, _COMPACT: set(COMPACT), _PERIODS: set(PERIODS)}
        notes += [note for note, own in kinds.items() if own & set(calendar.formats)]
    typed = replace(
        described(column, rules, Kind.DATE, sum(unreadable.values())),
        missing=tuple(sorted({*tokens, *rules.na.added})),
        date_formats=calendar.formats,
        dayfirst=dayfirst,
        utc_offset=_latest_offset(column, calendar) if _IN_UTC in notes and dates else 0,
    )
    notes += [*unreadable_notes(unreadable, "date"), *missing_notes(tokens, rules.na)]
    return TypedColumn(typed, calendar.values[column.codes], notes)


def _latest_offset(column: Distinct, calendar: Calendar) -> int:
    latest = np.flatnonzero(calendar.read)[calendar.values[calendar.read].argmax()]
    zone = re.search(_ZONED, column.texts[int(latest)].as_py())
    return int(f"{zone[1]}1") * (int(zone[2]) * 3600 + int(zone[3]) * 60) if zone else 0


def _are_months(calendar: Calendar) -> bool:
    """Return whether the dates are of over a year, and all on one day of their months."""
    dates = calendar.values[calendar.read].astype("datetime64[D]")
    months = dates.astype("datetime64[M]")
    is_long = len(dates) and np.ptp(months) >= np.timedelta64(12, "M")
    return bool(is_long and not np.ptp(dates - months))


def _are_seasons(texts: pa.Array) -> bool:
    """Return whether each cell such as 2001-02 ends in the year after its first, so in no month."""
    if not matching(spread(texts.drop_null(), 200), _SEASON).any():
        return False
    cells = set(texts.filter(matching(texts, r"^\d{4}[-/]\d")).to_pylist())
    return len(cells) > 1 and all(
        re.match(_SEASON, cell) and (int(cell[:4]) + 1) % 100 == int(cell[5:]) for cell in cells
    )


def _are_alike(calendar: Calendar, serial: Mask) -> bool:
    """Return whether serial numbers, read as dates, fall within decades of the written dates."""
    years = calendar.values.astype("datetime64[Y]").astype(int)
    written = years[calendar.read & ~serial]
    return bool(len(written) and written.min() - 20 < np.median(years[serial]) < written.max() + 20)


def _in_best_order(
    column: Distinct, rules: ColumnRules, first: Sequence[str]
) -> tuple[Calendar, bool | None, list[ColumnNote]]:
    """Read the dates in the order that fits more of them, or else in the likelier one."""
    numbers = rules.kind is Kind.DATE
    earlier = rules.like.dayfirst if rules.like else None
    told = [
        order for order in (rules.dayfirst, rules.locale.dayfirst, earlier) if order is not None
    ]
    european = rules.locale.semicolons or rules.locale.decimal == ","
    dotted = matching(spread(column.texts, 200), r"^\d\d?\.").any()
    dayfirst = told[0] if told else bool(european or dotted)

    calendar = read_calendar(column.texts, dayfirst=dayfirst, numbers=numbers, first=first)
    if calendar.formats == (rules.date_format,):
        declared = calendar.formats[0].startswith("%d") if calendar.ordered else None
        return calendar, declared, []
    if not matching(column.texts, r"^\d\d?[-/.]\d").any():
        return calendar, None, []
    swapped = read_calendar(column.texts, dayfirst=not dayfirst, numbers=numbers, first=first)
    lead = column.rows(calendar.read) - column.rows(swapped.read)
    # Read the other way, 01/01/2020 to 01/12/2023 would be twelve days of each January.
    if lead < 0 or (lead == 0 and not told and _are_months(swapped) and not _are_months(calendar)):
        calendar, swapped, dayfirst = swapped, calendar, not dayfirst
    if not calendar.ordered:
        return calendar, None, []

    remark = ""
    doubtful = calendar.read & (~swapped.read | (calendar.values != swapped.values))
    if lead < 0 and rules.dayfirst is not None:
        example = column.texts[int((calendar.read & ~swapped.read).argmax())].as_py()
        remark = f"The order that was asked for does not fit {quoted(example)}."
    elif lead == 0 and not told and doubtful.any():
        example = column.texts[int(doubtful.argmax())].as_py()
        remark = (
            f"The order is ambiguous, since {quoted(example)} can be read either way: choose with "
            "--dayfirst or --monthfirst."
        )
    what = f"Dates are read {'day' if dayfirst else 'month'} first"
    return calendar, dayfirst, [ColumnNote(what, "dayfirst", remark=remark)]
