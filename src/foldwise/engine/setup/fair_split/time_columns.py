"""Recognises numeric columns that hold time: years, steps and Unix times."""

import re
from collections.abc import Sequence

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.data_checks.identifiers import name_words
from foldwise.engine.stats.arrays import Floats, Ints, as_floats

FEWEST_YEARS = 5
TREND_DEGREE = 5
_STAMP = re.compile(r"(^| )((unix|date)?time(stamp)?|date|epoch|ts|at|created)( |$)")
_YEAR = re.compile(r"((fiscal|calendar) )?(year|yr)")
_STEP = re.compile(
    rf"{_YEAR.pattern}|year ?mon(th)?|yyyymm"
    r"|(time|date|period|quarter|month|week|day|t|(time ?)?step)( (no|num|number|index|idx|id))?"
)
_PART_OF_YEAR = re.compile(r"month|mnth|mon?|quarter|qtr|week|day")
_UNIX_SECONDS = (3e8, 4.2e9)


def is_unix_time(table: Table, name: str, rows: Ints) -> bool:
    """Return whether a column holds Unix times, in seconds or a finer unit."""
    if table.columns[name].kind is not Kind.NUMERIC or not _STAMP.search(name_words(name)):
        return False
    values, (low, high) = table.frame[name].iloc[rows].dropna(), _UNIX_SECONDS
    units = (1, 1e3, 1e6, 1e9) if len(values) else ()
    return any(low < values.min() / unit and values.max() / unit < high for unit in units)


def steps(table: Table, name: str, rows: Ints, names: Sequence[str]) -> Ints | None:
    """Return each row's time step, if a column is named like a time and evenly spaced.

    The spacing rules out durations. Month and day columns order the rows within a year.
    """
    words = name_words(name)
    if table.columns[name].kind is not Kind.NUMERIC or not _STEP.fullmatch(words):
        return None
    values = as_floats(table.frame[name], rows)
    gaps = np.diff(np.unique(values))
    if not np.isfinite(values).all() or len(gaps) + 1 < FEWEST_YEARS:
        return None
    if np.isclose(gaps, np.median(gaps), rtol=0.1, atol=0).mean() < 0.75:
        return None
    parts = [
        as_floats(table.frame[other], rows)
        for other in (names if _YEAR.fullmatch(words) else ())
        if table.columns[other].kind is Kind.NUMERIC and _PART_OF_YEAR.fullmatch(name_words(other))
    ]
    keys = [values, *sorted(parts, key=lambda part: len(pd.unique(part)))]
    places: Ints = pd.Series(values).groupby(keys, dropna=False).ngroup().to_numpy()
    return places


def without_trend(y: Floats, places: Ints) -> Floats:
    """Return the residuals of `y` from a polynomial trend, with rounding error set to zero."""
    left: Floats = y - np.polynomial.Polynomial.fit(places, y, TREND_DEGREE)(places)
    return left if left.std() > 1e-6 * y.std() else np.zeros_like(left)
