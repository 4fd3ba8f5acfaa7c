"""Numeric columns."""

import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.datasets.cells import Cells, Distinct, Mask, matching, spread, without
from foldwise.datasets.kinds.codes import EXACT, are_codes, is_zero_padded
from foldwise.datasets.kinds.marks import mark_notes, without_marks
from foldwise.datasets.kinds.numerals import (
    Numerals,
    has_unit,
    own_spelling,
    read_numerals,
    with_one_mark,
)
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    TypedColumn,
    described,
    missing_notes,
    unread_cells,
    unreadable_notes,
)
from foldwise.datasets.kinds.times import STORED_SECONDS, find_notation, read_times
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column
from foldwise.text.wording import quoted

_MOST_LABELS = 100
_DECIMAL_COMMAS = ColumnNote("A comma is read as the decimal mark", "decimal")
_BOTH_MARKS = ColumnNote("Both a comma and a point are read as the decimal mark", "decimal")
_ZERO_PADDED = ColumnNote("Zero-padded digits are read as numbers", "kind")
_TIMES = {
    "clock": ColumnNote("Times such as 21:30 are read as hours (21.5)", "kind"),
    "duration": ColumnNote("Durations such as 1h 30m or 90:00 are read as seconds (5,400)", "kind"),
}


def stored_numbers(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn:
    """Read a column that its format holds as numbers."""
    values = np.array(cells)
    return _finished(Column(name=rules.name, kind=Kind.NUMERIC), values, rules, {}, [])


def plain_numbers(cells: pa.ChunkedArray, rules: ColumnRules) -> TypedColumn | None:
    """Quickly read plain numbers and the usual missing values. None if there is anything else."""
    probe = spread(cells, 200)
    comma = _decimals(rules)[0] == ","
    # A cast that fails takes ten times as long, so each is tried on a few cells first.
    tidy, parsed = cells, None
    if (few := _bare(probe, comma)) is not None:
        parsed = _bare(cells, comma, whole=few.type == pa.int64())
    if parsed is None and (few := _bare(_tidied(probe, rules), comma)) is not None:
        tidy = _tidied(cells, rules)
        parsed = _bare(tidy, comma, whole=few.type == pa.int64())
    if parsed is None or parsed.null_count == len(cells):
        return None
    values = parsed.to_numpy()
    whole = parsed.type == pa.int64()
    if not whole and not matching(probe, "[.,eE]").any():
        return None  # Signs, long keys or rare fractions: each needs a closer look.
    if whole and _may_be_codes(tidy, values):
        return None

    tokens: dict[str, int] = {}
    unread = ~np.isfinite(values)
    if np.count_nonzero(unread) > cells.null_count:
        missing = Distinct.of(cells.filter(unread))
        tokens = missing.tally(missing.present)
        if unread.all() or not rules.na.kept.isdisjoint(tokens):
            return None
        values = np.where(unread, np.nan, values)
    commas = comma and pc.any(pc.match_substring(tidy, ",")).as_py()
    column = Column(
        name=rules.name,
        kind=Kind.NUMERIC,
        padded=tidy is not cells and not pc.utf8_trim_whitespace(cells).equals(cells),
        decimal="," if commas else ".",
    )
    if not whole and len(pc.unique(probe)) <= _MOST_LABELS:
        spellings = pc.unique(tidy).drop_null()
        if len(spellings) <= _MOST_LABELS:
            numbers = _bare(spellings, comma).to_pylist()
            column = replace(column, labels=_labels(spellings.to_pylist(), numbers))
    return _finished(column, values, rules, tokens, [_DECIMAL_COMMAS] if commas else [])


def _may_be_codes(cells: Cells, values: NDArray[Any]) -> bool:
    """Return whether integers have leading zeros, or would lose digits as floats."""
    padded = pc.sum(pc.starts_with(cells, "0")).as_py() > np.count_nonzero(values == 0)
    return bool(padded or (cells.null_count and np.fmax.reduce(values) >= EXACT))


def _tidied(cells: Cells, rules: ColumnRules) -> Cells:
    return without(pc.utf8_trim_whitespace(cells), {"", *rules.na.among_words()})


def _bare(cells: Cells, comma: bool, *, whole: bool = True) -> Any:
    """Return the cells as integers, if `whole` and they are, or else as floats, or else None."""
    if whole:
        with suppress(pa.ArrowInvalid):
            return cells.cast(pa.int64())
    if comma:
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    with suppress(pa.ArrowInvalid):
        return cells.cast(pa.float64())
    return None


def _decimals(rules: ColumnRules) -> str:
    """Return the decimal marks to try, the likelier first."""
    if rules.fractional:
        return "."
    if rules.decimal:
        return rules.decimal
    usual = rules.like.decimal if rules.like else "."
    return ",." if (rules.locale.decimal or usual) == "," else ".,"


def _decimals_in(column: Distinct, rules: ColumnRules) -> str:
    """Return the decimal marks to try where the rest of the file may not tell."""
    if not (rules.fractional or rules.decimal or rules.locale.decimal):
        commas = matching(column.texts, ",").any()
        # Where semicolons separate fields, it is because commas stand in numbers.
        if commas and rules.locale.semicolons:
            return ",."
        # Points are new to this column, so the file was saved by another program.
        if not commas and rules.like and rules.like.thousands != ".":
            return ".,"
    return _decimals(rules)


def written_times(column: Distinct, rules: ColumnRules) -> TypedColumn | None:
    """Read clock times or durations. None if the column is not times."""
    notation = rules.like.notation if rules.like else find_notation(spread(column.texts, 200))
    if notation is None:
        return None
    column, tokens = column.lacking(rules.na.added), column.tally(column.among(rules.na.added))
    values = read_times(column.texts, notation)
    if (bare := matching(column.texts, r"^\d+(\.\d+)?$")).any():
        values[bare] = column.texts.filter(bare).cast(pa.float64())
    read = np.isfinite(values)
    missing, unreadable = unread_cells(column, read, rules)
    # A few times that come again and again, such as the hours of a day, are levels.
    levels = read.sum() <= 24 and column.rows(read) >= 3 * read.sum()
    if rules.kind is None and (levels or not _are_rare(unreadable, column, read, rules)):
        return None
    typed = replace(
        described(column, rules, Kind.NUMERIC, sum(unreadable.values())), notation=notation
    )
    notes = [_TIMES[notation], *unreadable_notes(unreadable, "time")]
    return _finished(typed, values[column.codes], rules, tokens | missing, notes)


def written_numbers(column: Distinct, rules: ColumnRules) -> TypedColumn | None:
    """Read numbers however they are written. None if the column is not numeric."""
    column, tokens = column.lacking(rules.na.added), column.tally(column.among(rules.na.added))
    forced = rules.kind is Kind.NUMERIC
    if not forced and not _has_numbers(column):
        return None
    written, (column, rewrites) = column, without_marks(column, rules)
    mixed = with_one_mark(column, rules.decimal, fractional=rules.fractional)
    decimals = "," if mixed else _decimals_in(column, rules)
    unit = own_spelling(column, rules.like.symbol) if rules.like and rules.like.symbol else None
    numerals = read_numerals(mixed or column, decimals, unit)
    read = np.isfinite(numerals.values)
    if not forced and (not read.any() or (~read).sum() > max(column.rows(read), 100)):
        return None
    missing, unreadable = unread_cells(written, read, rules)
    if not forced and (
        are_codes(rules.name, written, numerals.values)
        or not _are_rare(unreadable, column, read, rules)
    ):
        return None

    values: NDArray[Any] = np.where(read, numerals.values, np.nan)
    if matching(numerals.digits, r"^[-+]?\d{1,19}$").all() and np.abs(values).max() < 2**63:
        values = np.asarray(pc.utf8_ltrim(numerals.digits, "+").cast(pa.int64()))
    spellings = written.texts.filter(read).to_pylist() if read.sum() <= _MOST_LABELS else []
    typed = replace(
        described(column, rules, Kind.NUMERIC, sum(unreadable.values())),
        decimal=numerals.decimal,
        both_marks=mixed is not None,
        thousands=numerals.thousands,
        symbol=numerals.symbol,
        plain=numerals.plain and column.plain,
        rewrites=tuple(rewrites),
        labels=_labels(spellings, values[read].tolist()) if spellings else {},
    )
    notes = [*_style_notes(numerals, rules), *unreadable_notes(unreadable, "number")]
    if mixed:
        notes = [_BOTH_MARKS if found == _DECIMAL_COMMAS else found for found in notes]
    if numerals.symbol == "%":
        notes += _unsigned_notes(column, numerals)
    notes += mark_notes(rewrites)
    notes += [_ZERO_PADDED] if not forced and is_zero_padded(column) else []
    finished = _finished(typed, values[column.codes], rules, tokens | missing, notes)
    if rules.like and rules.like.symbol:
        return replace(finished, other_unit=_other_unit(unreadable, column.rows(read), rules.like))
    return finished


def _other_unit(unreadable: dict[str, int], numbers: int, like: Column) -> str | None:
    """Return a cell in another unit, unless the earlier file had a few unreadable cells too."""
    worded = {cell: rows for cell, rows in unreadable.items() if has_unit(cell, known=False)}
    if sum(worded.values()) > numbers:
        return next(iter(worded))
    return None if like.strays else next((c for c in worded if has_unit(c, known=True)), None)


def _has_numbers(column: Distinct) -> bool:
    """Quickly rule out most text columns."""
    some = spread(column.texts, 400)
    share = matching(
        some, r"^[^A-Za-z]{0,2}([A-Z]{3}|[A-Z]{1,2}\$|Rs)?[^A-Za-z]{0,2}[\d０-９]"
    ).mean()
    return bool(share > (0.2 if len(column.texts) > 400 else 0))


def _are_rare(unreadable: dict[str, int], column: Distinct, read: Mask, rules: ColumnRules) -> bool:
    """Return whether the words among numbers are rare enough to be errors, and not levels."""
    numbers, values, words = column.rows(read), read.sum(), sum(unreadable.values())
    if not rules.na.kept.isdisjoint(unreadable):
        return False
    if values <= 12 and numbers >= 3 * values:  # Ratings or counts, as in 0, 1, 2, "3+".
        a_level = any(rows > 1 and re.search(r"\d", cell) for cell, rows in unreadable.items())
        return not a_level and words <= max(0.02 * numbers, min(2, numbers // 5))
    if values > 20 and len(unreadable) <= 3:
        return words <= numbers
    return words <= max(0.1 * numbers, min(3, (numbers + 1) // 4))


def _labels(spellings: Iterable[str], numbers: Iterable[float]) -> dict[str, str]:
    first: dict[str, str] = {}
    for spelling, number in zip(spellings, numbers, strict=True):
        first.setdefault(str(number).removesuffix(".0"), spelling)
    return {plain: spelling for plain, spelling in first.items() if plain != spelling}


def _style_notes(numerals: Numerals, rules: ColumnRules) -> list[ColumnNote]:
    notes = []
    if numerals.decimal == ",":
        notes.append(_DECIMAL_COMMAS)
    if numerals.thousands:
        mark = {" ": "A space", ",": "A comma", ".": "A point"}.get(numerals.thousands)
        notes.append(ColumnNote(f"{mark or 'An apostrophe'} groups thousands", "decimal"))
    if numerals.ambiguous and not rules.locale.decimal and notes:
        remark = f"The mark is ambiguous: {quoted(numerals.ambiguous)} can be read two ways."
        notes[-1] = replace(notes[-1], remark=remark)
    if numerals.symbol:
        remark = "12% is read as 12." if numerals.symbol == "%" else ""
        what = f"{quoted(numerals.symbol)} is taken off the numbers"
        notes.append(ColumnNote(what, "kind", remark=remark))
    return notes


def _unsigned_notes(column: Distinct, numerals: Numerals) -> list[ColumnNote]:
    """Point out fractions among percentages, since 0.07 may well mean 7%."""
    small = (numerals.values > 0) & (numerals.values < 1) & ~matching(column.texts, "%")
    remark = "If they are shares, as 0.07 is 7%, write them like the others."
    what = "Numbers below 1 that have no % are read as they stand"
    return [ColumnNote(what, "kind", column.rows(small), remark)] if small.any() else []


def missing_numbers(spellings: Iterable[str], decimal: str) -> dict[str, float]:
    """Return those spellings of missing that are numbers, which then count however written."""
    numbers = {}
    for spelling in spellings:
        with suppress(ValueError):
            numbers[spelling] = float(spelling.replace(decimal, "."))
    return {spelling: number for spelling, number in numbers.items() if not np.isnan(number)}


def _scale_notes(column: Column, values: NDArray[Any], earlier: Column) -> list[ColumnNote]:
    """Point out numbers that may be 100 times off, since a spreadsheet stores 12% as 0.12."""
    sizes = np.abs(values[np.isfinite(values)])
    if earlier.symbol == "%" != column.symbol and 0 < sizes.max(initial=0) <= 1:
        what = "The first file had percentages, but this one has numbers up to 1"
        return [ColumnNote(what, "kind", remark="If 0.12 means 12%, multiply them by 100.")]
    if column.symbol == "%" != earlier.symbol and earlier.shares is None:
        what = "The first file had bare numbers, but this one has percentages"
        return [ColumnNote(what, "kind", remark="If 12% was 0.12 there, divide them by 100.")]
    return []


def _finished(
    column: Column,
    values: NDArray[Any],
    rules: ColumnRules,
    tokens: dict[str, int],
    notes: list[ColumnNote],
) -> TypedColumn:
    """Read infinities, and the numbers that the user calls missing, as missing."""
    infinities = ["inf", "-inf"] if np.isinf(values).any() else []
    missing = missing_numbers([*infinities, *sorted(rules.na.added)], column.decimal)
    tokens = dict(tokens)
    for token, number in missing.items():
        if rows := int((found := values == number).sum()):
            tokens[token] = tokens.get(token, 0) + rows
            values = np.where(found, np.nan, values)
    if rules.like:
        notes = [*notes, *_scale_notes(column, values, rules.like)]
        if rules.seconds and rules.like.notation == "clock":
            column, values = replace(column, notation=STORED_SECONDS), values / 3600
    sizes = np.abs(values[:: len(values) // 1000 + 1])
    shares = bool((sizes <= 1).sum() > 4 * (sizes > 1).sum())
    column = replace(column, missing=tuple(sorted({*tokens, *rules.na.added})), shares=shares)
    return TypedColumn(column, values, [*notes, *missing_notes(tokens, rules.na)])
