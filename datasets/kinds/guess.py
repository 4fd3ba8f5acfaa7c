"""Choosing a column's kind, over all of its rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cells import Distinct, is_text, matching, spread, without
from foldwise.datasets.kinds.dates import numbered_dates, stored_dates, written_dates
from foldwise.datasets.kinds.levels import TRUTHS, words
from foldwise.datasets.kinds.numeric import (
    plain_numbers,
    stored_numbers,
    written_numbers,
    written_times,
)
from foldwise.datasets.kinds.rules import ColumnNote, ColumnRules, TypedColumn
from foldwise.datasets.kinds.value_labels import with_labels
from foldwise.datasets.raw import RawTable
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import LIMIT, Column
from foldwise.errors import InputError
from foldwise.text.wording import quoted

_NUMBER = r"^[-+(]?[$€£]? ?\d+([.,]\d{3})*([.,]\d+)?[%)]?$"
_DATE = r"^(\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}-\d\d-\d\d)\b"

_VAST = 1e24
"""A column whose typical value is beyond this, such as stars' masses, has a higher limit."""
_VAST_LIMIT = 1e60
"""Statistics take the fourth power of a value, which must still be a number."""


def read_column(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn:
    """Return a column's values in the kind that it must have, or else in the one that fits."""
    typed = _within_limit(_typed(cells, rules), rules)
    if rules.kind is None and typed.column.kind is Kind.NUMERIC:
        return numbered_dates(cells, typed, rules)
    return typed


def _typed(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn:
    if rules.kind is None and rules.date_format and not _is_blank(cells):
        rules = replace(rules, kind=Kind.DATE)
    if rules.kind is Kind.EMPTY or (rules.kind is None and _is_blank(cells)):
        return TypedColumn(Column(name=rules.name, kind=Kind.EMPTY), np.full(len(cells), np.nan))
    free = rules.kind is None and not rules.categorical
    numeric, date = (free or rules.kind is kind for kind in (Kind.NUMERIC, Kind.DATE))
    if pa.types.is_timestamp(cells.type):
        if date:
            return stored_dates(cells, rules)
    elif numeric and not is_text(cells):
        return stored_numbers(cells, rules)
    elif numeric and (plain := plain_numbers(cells, rules)):
        return plain

    column = Distinct.of(cells)
    if rules.kind is Kind.NUMERIC:
        column = _with_truths_as_numbers(column)
    typed = (
        (date and written_dates(column, rules))
        or (numeric and (written_times(column, rules) or written_numbers(column, rules)))
        or words(column, rules)
    )
    if typed.column.strays and not rules.like and np.isnan(typed.values).all():
        raise InputError(
            f'Column "{rules.name}" cannot be {"a date" if date else "numeric"}: none of its cells '
            f'reads as one, starting with "{column.texts.drop_null()[0]}". Choose another kind.',
            "kind",
        )
    if free and typed.column.kind in (Kind.CATEGORY, Kind.TEXT):
        return replace(typed, notes=[*_near_misses(column, typed.column), *typed.notes])
    return typed


def read_source_column(
    cells: pa.ChunkedArray, rules: ColumnRules, raw: RawTable, at: int
) -> TypedColumn:
    """Read the column at position `at`, using what the source's format declares about it."""
    rules = replace(
        rules,
        categorical=at in raw.categorical,
        fractional=at in raw.fractional,
        seconds=at in raw.layout.durations,
        percentages=at in raw.layout.percentages,
        date_format=raw.date_formats.get(at),
    )
    notes: list[ColumnNote] = []
    if labels := raw.layout.value_labels.get(at):
        cells, rules, notes = with_labels(cells, rules, labels)
    _check_fit(typed := read_column(cells, rules), rules, raw.name)
    if at == raw.layout.weights:
        typed = replace(typed, column=replace(typed.column, row_weights=True))
    return replace(typed, notes=[*notes, *typed.notes]) if notes else typed


def _check_fit(typed: TypedColumn, rules: ColumnRules, source: str) -> None:
    """Refuse a column in another unit or kind than before, which would be read as missing."""
    if rules.like is None:
        return
    if typed.other_unit:
        unit = f"in {rules.like.symbol}" if rules.like.symbol else "bare numbers"
        raise InputError(
            f'Column "{rules.name}" was {unit} before, but {source} has '
            f"{quoted(typed.other_unit)}. Convert its values to the earlier unit.",
            "file",
        )
    percentages = rules.like.symbol == "%" != typed.column.symbol and rules.like.shares is False
    if percentages and typed.column.shares and (typed.values % 1 > 0).any():
        raise InputError(
            f'Column "{rules.name}" held percentages before, but {source} has numbers below 1 '
            "in it, and 0.5 could mean 50% or 0.5%. Write them with a % sign, in CSV or .xlsx.",
            "file",
        )
    if typed.column.strays >= 5 and typed.column.strays > len(typed.values) / 2:
        unreadable = next(found.what for found in typed.notes if "missing" in found.what)
        raise InputError(
            f'Column "{rules.name}" was {rules.kind} before, but most of its cells in {source} are '
            f"not: {unreadable}. Check that it is the same column.",
            "file",
        )


def _near_misses(column: Distinct, typed: Column) -> list[ColumnNote]:
    """Explain why a column is read as text, if most of its cells look like numbers or dates."""
    some = without(spread(column.texts, 400), typed.missing).drop_null()
    if matching(some, r"^\d+$").all():
        return (
            [ColumnNote("Numbers are kept as codes, digit for digit,", "kind")] if len(some) else []
        )
    for noun, pattern in (("dates", _DATE), ("numbers", _NUMBER)):
        if (fits := matching(some, pattern)).mean() > 0.5:
            odd = quoted(some[int(fits.argmin())].as_py())
            why = f"Cells such as {odd} are not {noun}"
            why = f"The {noun} are not written in one way" if fits.all() else why
            return [ColumnNote(f"{why}, so all are read as text", "kind")]
    return []


def _is_blank(cells: pa.ChunkedArray) -> bool:
    if pa.types.is_floating(cells.type):
        return not pc.any(pc.invert(pc.is_nan(cells))).as_py()
    return bool(cells.null_count == len(cells))


def _with_truths_as_numbers(column: Distinct) -> Distinct:
    """Spell a column of true and false as 1 and 0, and leave any other as it is."""
    if len(column.texts) > 10:
        return column
    truths = [cell and TRUTHS.get(cell.lower(), cell) for cell in column.texts.to_pylist()]
    if not all(truth is None or isinstance(truth, bool) for truth in truths):
        return column
    numbers = [None if truth is None else str(int(truth)) for truth in truths]
    return replace(column, texts=pa.array(numbers, column.texts.type))


def _within_limit(typed: TypedColumn, rules: ColumnRules) -> TypedColumn:
    """Return a column with numbers beyond the limit made missing, and a note that names one."""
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
    note = ColumnNote(f"{what} are read as missing", None, column.too_large, remark)
    return TypedColumn(column, np.where(beyond, np.nan, values), [*typed.notes, note])
