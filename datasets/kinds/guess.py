"""Giving a column its one kind, over all of its rows."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cells import Distinct, is_text, matching, spread, without
from foldwise.datasets.kinds.dates import numbered_dates, stored_dates, written_dates
from foldwise.datasets.kinds.extremes import within_limit
from foldwise.datasets.kinds.levels import TRUTHS, words
from foldwise.datasets.kinds.numeric import (
    plain_numbers,
    stored_numbers,
    written_numbers,
    written_times,
)
from foldwise.datasets.kinds.rules import ColumnNote, ColumnRules, TypedColumn
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column
from foldwise.errors import InputError
from foldwise.text.wording import quoted

_NUMBER = r"^[-+(]?[$€£]? ?\d+([.,]\d{3})*([.,]\d+)?[%)]?$"
_DATE = r"^(\d\d?[-/.]\d\d?[-/.]\d{4}|\d{4}-\d\d-\d\d)\b"


def read_column(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn:
    """Return a column's values in the kind that it must have, or else in the one that fits."""
    typed = within_limit(_typed(cells, rules), rules)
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
        return replace(typed, findings=[*_near_misses(column, typed.column), *typed.findings])
    return typed


def check_fit(typed: TypedColumn, rules: ColumnRules, source: str) -> None:
    """Refuse a column that cannot be the earlier one of its name, lest it be read as missing."""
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
        strays = next(found.what for found in typed.findings if "missing" in found.what)
        raise InputError(
            f'Column "{rules.name}" was {rules.kind} before, but most of its cells in {source} are '
            f"not: {strays}. Check that it is the same column.",
            "file",
        )


def _near_misses(column: Distinct, typed: Column) -> list[ColumnNote]:
    """Say why a column is read as words, if most of its cells look like numbers or dates."""
    some = without(spread(column.texts, 400), typed.missing).drop_null()
    if matching(some, r"^\d+$").all():
        return (
            [ColumnNote("Numbers are kept as codes, digit for digit,", "kind")] if len(some) else []
        )
    for noun, pattern in (("dates", _DATE), ("numbers", _NUMBER)):
        if (fits := matching(some, pattern)).mean() > 0.5:
            odd = quoted(some[int(fits.argmin())].as_py())
            why = f"Cells such as {odd} are no {noun}"
            why = f"The {noun} are not written in one way" if fits.all() else why
            return [ColumnNote(f"{why}, so all are read as words", "kind")]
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
