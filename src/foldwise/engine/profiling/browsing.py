"""Looking through a table's rows: sorting, filtering and searching, none of which changes it."""

from __future__ import annotations

import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.table import Table
from foldwise.engine.stats.arrays import Floats, Ints, Mask
from foldwise.engine.stats.copies import find_copies
from foldwise.errors import InputError
from foldwise.recipe.filter import parse_condition

_COMPARISON = re.compile(
    r"(?i)\S\s*[<>=]|\sis (not )?null\b|\s(i?like ['\"]|in \()|\sbetween \d.* and \d"
)
_FIRST_STRETCH = 2_000
_MOST_DECIMALS = 6
_EXACT_BELOW = 1e15


@dataclass(frozen=True, eq=False)
class Subset:
    """Some rows that were chosen together, such as a group of a frequency table."""

    label: str
    rows: Ints


@dataclass(frozen=True, kw_only=True)
class Arrangement:
    """Which rows to list, and in what order."""

    where: tuple[str, ...] = ()
    """The spec's row filters. One that the table cannot answer has no effect."""
    subset: Subset | None = None
    filter: str = ""
    """Comparisons such as `Age>30 and Sex=male`, or words that some cell must hold."""
    duplicates: bool = False
    sort: str | None = None
    descending: bool = False


def arrange(table: Table, how: Arrangement) -> Ints:
    """Return the row positions to list. Duplicates are adjacent, and missing values sort last."""
    passed = passing(table, how.filter)
    for text in how.where:
        with suppress(InputError):  # The form reports it.
            passed = passed & parse_condition(table, text).passes(table)
    rows: Ints = how.subset.rows[passed[how.subset.rows]] if how.subset else np.flatnonzero(passed)
    if how.duplicates:
        rows, groups = find_copies(table).among(rows)
        rows = rows[np.argsort(pd.factorize(groups)[0], kind="stable")]
    if how.sort is not None:
        column = table.frame[how.sort].take(rows).reset_index(drop=True)
        if isinstance(column.dtype, pd.CategoricalDtype):
            column = column.cat.reorder_categories(sorted(column.cat.categories, key=str.casefold))
        rows = rows[column.sort_values(ascending=not how.descending, kind="stable").index]
    return rows


def passing(table: Table, filter: str) -> Mask:
    """Return whether each row passes a filter, or raise an InputError that says what is wrong."""
    text = filter.strip()
    if _COMPARISON.search(text):
        return parse_condition(table, text).passes(table)
    passed = np.full(len(table.frame), not text)
    for name in table.columns if text else ():
        passed |= _holds(table.frame[name], text)
    return passed


def find(table: Table, rows: Ints, text: str, after: tuple[int, int]) -> tuple[int, int] | None:
    """Return the next cell that contains `text`, as (index in `rows`, column), wrapping around.

    It searches in growing chunks, so a nearby match is found quickly in a long table.
    """
    if not len(rows):
        return None
    order = np.append(np.roll(np.arange(len(rows)), -after[0]), after[0])
    start, length = 0, _FIRST_STRETCH
    while start < len(order):
        stretch = table.frame.take(rows[order[start : start + length]])
        hits = np.column_stack([_holds(stretch[name], text) for name in table.columns])
        if start == 0:
            hits[0, : after[1] + 1] = False
        if hits.any():
            row, column = divmod(int(hits.argmax()), hits.shape[1])
            return int(order[start + row]), column
        start, length = start + length, min(4 * length, 64 * _FIRST_STRETCH)
    return None


def cells(table: Table, rows: Ints, column: int) -> list[str | None]:
    """Return some cells of a column as text. None is a missing value."""
    values = table.frame.iloc[:, column]
    decimals = _usual_decimals(values.to_numpy()[:500]) if values.dtype.kind == "f" else 0
    return [spelled(value, decimals) for value in values.array.take(rows)]


def _usual_decimals(values: Floats) -> int:
    """Return the fewest decimals that spell these numbers exactly, so that they line up, or 0.

    A few long ones, such as imputed means, do not count.
    """
    small = values[np.abs(values) < _EXACT_BELOW]
    short = small[small.round(_MOST_DECIMALS) == small]
    if len(short) < 0.9 * len(small):
        return 0
    return next((n for n in range(_MOST_DECIMALS + 1) if np.array_equal(short.round(n), short)), 0)


def spelled(value: Any, decimals: int = 0) -> str | None:
    """Return a cell as text, with `decimals` places if they spell it exactly. None is missing."""
    if pd.isna(value):
        return None
    if isinstance(value, pd.Timestamp):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, float):
        if abs(value) < _EXACT_BELOW and float(padded := f"{value:.{decimals}f}") == value:
            return padded
        return f"{value:.15g}" if abs(value) >= 1e6 else f"{value:.8g}"
    return str(value)


def _holds(column: pd.Series[Any], text: str) -> Mask:
    """Return a mask of the cells that contain `text`, or in a numeric column that equal it."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        found = np.append(_holds(column.cat.categories.to_series(), text), False)
        return np.asarray(found[column.cat.codes])
    if column.dtype.kind in "fi":
        try:
            number = float(text)
        except ValueError:
            return np.zeros(len(column), dtype=bool)
        # Match long decimals as they are displayed, which is rounded.
        near = 5e-8 if number % 1 and abs(number) < 1e6 else 0
        return np.isclose(column.to_numpy(), number, rtol=near, atol=0)
    if column.dtype.kind == "M" and not text[0].isdigit():
        return np.zeros(len(column), dtype=bool)
    return column.astype("str").str.contains(text, case=False, regex=False, na=False).to_numpy(bool)
