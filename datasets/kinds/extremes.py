"""Numbers too large to compute with, which are read as missing like infinity."""

from dataclasses import replace

import numpy as np

from foldwise.datasets.kinds.rules import ColumnNote, ColumnRules, TypedColumn
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import LIMIT

_VAST = 1e24
"""A column whose typical value is beyond this, such as stars' masses, has a higher limit."""
_VAST_LIMIT = 1e60
"""Statistics take the fourth power of a value, which must still be a number."""


def within_limit(typed: TypedColumn, rules: ColumnRules) -> TypedColumn:
    """Return a column with its numbers beyond the limit missing, and a finding that names one."""
    values = typed.values
    if typed.column.kind is not Kind.NUMERIC or values.dtype.kind != "f" or not len(values):
        return typed
    if not max(np.fmax.reduce(values), -np.fmin.reduce(values)) >= _VAST:
        return typed
    sizes = abs(values)
    distinct = np.unique(sizes[~np.isnan(sizes)])
    vast = len(distinct) > 2 and distinct[len(distinct) // 2] >= _VAST
    limit = rules.like.limit if rules.like else _VAST_LIMIT if vast else LIMIT
    beyond = sizes >= limit
    column = replace(typed.column, limit=limit, too_large=int(beyond.sum()))
    if not column.too_large:
        return replace(typed, column=column)
    first = int(beyond.argmax())
    what = f"Numbers too large to compute with, such as {values[first]:.8g} in row {first + 1:,},"
    remark = f"The limit is ±{limit:g}. If they are real, use a larger unit or take their log."
    finding = ColumnNote(f"{what} are read as missing", None, column.too_large, remark)
    return TypedColumn(column, np.where(beyond, np.nan, values), [*typed.findings, finding])
