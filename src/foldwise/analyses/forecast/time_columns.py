"""Finds the columns that hold a row's time: a date, a date and an hour, or a year and a month."""

import re

import numpy as np

from foldwise.analyses.forecast.core.periods import PACKED, Array, part_numbers
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.errors import InputError

_PARTS = {
    "year": (r"year|yr|yyyy|jahr|ann[ée]e|a[ñn]o", 1000, 2999),
    "month": (r"month|mnth|mon|mo|monat|mois|mes", 1, 12),
    "quarter": (r"quarter|qtr|q", 1, 4),
    "week": (r"week|wk|weeknum", 1, 53),
    "day": (r"day|dd|dayofmonth|tag|jour|d[ií]a", 1, 31),
    "hour": (r"hour|hr|hourofday|time|timeofday|stunde|heure|hora", 0, 24),
    "minute": (r"minute|min", 0, 59),
}
"""The usual names of each part of a time, and its range."""
_STEP_NAMES = (
    r"time|t|period|step|timestep|index|day|week|month|quarter|hour|ym|y(ear|yyy)(mm|ww|month|week)"
)


def find_time(table: Table, asked: str | None, taken: set[str]) -> dict[str, str]:
    """Return the column of each part of the time, as `times_of` takes them.

    A column that is named alone is still joined by its finer parts, such as a date by its hour.
    """
    free = [name for name in table.columns if name not in taken]
    named = _named(table, asked) if asked else []
    for name in taken.intersection(named):
        raise InputError(f'"{name}" cannot be the time and the target or series too.', "time")
    if named[1:]:
        parts = _parts_among(table, named, named)
        if unused := [name for name in named if name not in parts.values()]:
            raise InputError(
                f'"{unused[0]}" is not understood as a part of a time. Give a date and an hour, '
                "or a year with a month, quarter or week, in columns that are named so.",
                "time",
            )
        return parts
    if parts := _parts_among(table, named or free, free):
        return parts
    for name in named or [name for name in free if _is_named(name, _STEP_NAMES)]:
        if table.columns[name].kind is Kind.NUMERIC:
            years = table.frame[name].dropna()
            for part, size in PACKED.items():
                year, rest = np.divmod(years.to_numpy(dtype=float), size)
                if np.all((year >= 1600) & (year <= 2200) & _is_within(rest, part)):
                    return {f"year-{part}": name}
            # R writes March 1991 as 1991.167.
            is_year = (
                years.between(1600, 2200).all() and np.ptp(years * 12 - round(years * 12)) < 0.1
            )
            return {"year" if is_year and (years % 1).any() else "step": name}
    if named:
        raise InputError(
            f'"{named[0]}" is read as {table.columns[named[0]].kind}, not as dates or numbers. '
            f'If it holds dates, add --kind "{named[0]}=date".',
            "time",
        )
    raise InputError(
        f"{table.name} has no column of dates or years. Name the column that orders its rows, "
        "with --time.",
        "time",
    )


def _named(table: Table, asked: str) -> list[str]:
    whole = asked.casefold() in map(str.casefold, table.columns)
    return [table.find(name, "time") for name in ([asked] if whole else asked.split(","))]


def _parts_among(table: Table, leading: list[str], others: list[str]) -> dict[str, str]:
    """Return a date or a year among `leading`, with its finer parts among `others`."""

    def add(part: str, names: list[str] = others) -> bool:
        fitting = (n for n in names if n not in parts.values() and _holds(table, n, part))
        if found := next(fitting, None):
            parts[part] = found
        return bool(found)

    parts: dict[str, str] = {}
    if dates := [name for name in leading if table.columns[name].kind is Kind.DATE]:
        # The first one that is nearly complete: a date of delivery, say, is often missing.
        counts = table.frame[dates].count()
        parts["date"] = str(counts.index[counts >= 0.9 * counts.max()][0])
        days = table.frame[parts["date"]].dropna()
        has_days = bool((days == days.dt.normalize()).all())
    elif add("year", leading):
        has_days = add("day") if add("month") else False
        if "month" not in parts and not add("week"):
            add("quarter")
    else:
        return {}
    if has_days and add("hour"):
        add("minute")
    return parts


def _holds(table: Table, name: str, part: str) -> bool:
    pattern = _PARTS[part][0]
    column = table.columns[name]
    if column.kind in (Kind.DATE, Kind.EMPTY):
        return False
    if not (_is_named(name, pattern) or (part == "hour" and column.notation == "clock")):
        return False
    numbers = part_numbers(table.frame[name].dropna(), part)
    return bool(len(numbers) and np.all(_is_within(numbers, part)))


def _is_within(numbers: Array, part: str) -> Array:
    _, low, high = _PARTS[part]
    return (numbers >= low) & (numbers <= high)


def _is_named(name: str, pattern: str) -> bool:
    """The pattern matches the whole name, or the last word of one such as `order_month`."""
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).casefold())
    last = [] if {"per", "of", "since"} & set(words) else words[-1:]
    return any(re.fullmatch(pattern, each) for each in ("".join(words), *last))
