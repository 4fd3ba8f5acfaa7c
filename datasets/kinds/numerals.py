"""Numbers as people write them: marks, signs, currencies and units."""

import re
from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from foldwise.datasets.cell_type import MONTH
from foldwise.datasets.cells import Distinct, Mask, is_ascii, matching, only, spread

# Numbers that can be read in one way only.
DECIMAL_COMMA = r"^[^\dA-Za-z]*(\d+,(\d\d?|\d{4,})|(0|\d{4,}|\d+[. ]\d{3}),\d+)[^\d.,]*$"
DECIMAL_POINT = r"^[^\dA-Za-z]*(\d+\.(\d\d?|\d{4,})|(0|\d{4,}|\d+[, ]\d{3})\.\d+)[^\d.,]*$"

BARE_FRACTION = r"^([-+]?\d*)\.(\d+([eE][-+]?\d+)?)$"
MINUS = "[−–]"
LEDGER_DASHES = {r"^([\d.,]*\d[.,]\d+)-$": r"-\1", r"^([$€£¥₹]) *-$": r"\1 0"}
"""Accounting formats write 12.50- for a negative number, and $ - for zero."""

_SAME_UNITS = {"usd": "$", "us$": "$", "eur": "€", "gbp": "£", "jpy": "¥", "inr": "₹", "lbs": "lb"}
_GROUPED_BY_COMMAS = r"^[^\d.,]*[1-9]\d?\d?(,\d{3})+(\.\d*)?[^\d.,]*$"
_CURRENCY = r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪฿]|USD|EUR|GBP|CHF|JPY|INR|Rs\.?"
_UNIT = r"[kmc]?[gml]|m?s|h|min|lbs?|ft|oz|mph|km/h|kWh?|[KMGT]B|°[CF]?|m[23]"
_DIGITS = r"[-+(]?[\d.,][\d.,'’ ]*?(?:e-?\d)?"
_SIGN = re.compile(rf"[-+(]?({_CURRENCY}) ?{_DIGITS}\)?|{_DIGITS} ?({_CURRENCY}|%)\)?")
_MEASURE = re.compile(rf"{_DIGITS}(?:({_UNIT}|[一-鿿]{{1,3}})| ([^\W\d][\w/.]{{0,11}}|°[CF]?))")
_GROUPING = {".": ", '’", ",": ". '’"}


@dataclass(frozen=True, eq=False)
class Numerals:
    """A column's distinct cells read as numbers, and the way that they were written."""

    values: NDArray[np.float64]
    """NaN where a cell is no number."""
    digits: pa.Array
    """Each number as a program would write it."""
    decimal: str
    thousands: str | None
    symbol: str | None
    plain: bool
    ambiguous: str | None
    """A cell that the other decimal mark would read otherwise, if that mark fits as well."""


def read_numerals(column: Distinct, decimals: str, symbol: str | None = None) -> Numerals:
    """Read cells with whichever of `decimals` fits the most, or the first if they fit equally."""
    texts = column.texts
    if not is_ascii(texts):
        texts = pc.replace_substring_regex(pc.utf8_normalize(texts, "NFKC"), MINUS, "-")
    if pc.any(pc.ends_with(texts, "-")).as_py():
        for written, meant in LEDGER_DASHES.items():
            texts = pc.replace_substring_regex(texts, written, meant)
    symbol = symbol or _symbol(spread(texts.drop_null(), 400).to_pylist())
    fitting = {decimal: matching(texts, number_pattern(decimal, symbol)) for decimal in decimals}
    rows = {decimal: column.rows(fits) for decimal, fits in fitting.items()}
    decimal = max(rows, key=rows.__getitem__)
    digits = only(texts, fitting[decimal])
    plain = digits.equals(only(column.texts, fitting[decimal]))

    if symbol and _having(digits, symbol).any():
        digits = pc.utf8_trim_whitespace(pc.replace_substring_regex(digits, _any(symbol), ""))
    else:
        symbol = None
    marked = _having(digits, ".") | _having(digits, ",")
    tied = len(rows) > 1 and len(set(rows.values())) == 1 and marked.any()
    groups = [mark for mark in _GROUPING[decimal] if _having(digits, mark).any()]
    for mark in groups:
        digits = pc.replace_substring(digits, mark, "")
    if bracketed := _having(digits, "(").any():
        digits = pc.utf8_rtrim(pc.replace_substring(digits, "(", "-"), ")")
    if not _having(digits, ",").any() and "." not in groups:
        decimal = "."
    digits = pc.replace_substring(digits, ",", ".")
    return Numerals(
        values=np.array(digits.cast(pa.float64())),
        digits=digits,
        decimal=decimal,
        thousands=groups[0] if groups else None,
        symbol=symbol,
        plain=plain and not bracketed and len(groups) < 2,
        ambiguous=column.texts[int(marked.argmax())].as_py() if tied else None,
    )


def own_spelling(column: Distinct, unit: str) -> str:
    """Return an earlier unit as this column spells it, such as lbs for lb or USD for $."""
    found = _symbol(spread(column.texts.drop_null(), 400).to_pylist()) or unit
    first, second = (_SAME_UNITS.get(own.lower(), own.lower()) for own in (unit, found))
    return found if first == second else unit


def has_unit(cell: str, *, known: bool) -> bool:
    """Return whether a cell is a number with a `known` unit or sign, or else with any word."""
    if len(cell) >= 50:
        return False
    unit = _UNIT if known else r"(?:[^\W\d]|[°'\"]).*"
    return bool(_SIGN.fullmatch(cell) or re.fullmatch(rf"{_DIGITS} ?(?:{unit})", cell))


def with_one_mark(column: Distinct, decimal: str | None, *, fractional: bool) -> Distinct | None:
    """Respell 2.5 as 2,5 in a column that has both decimal marks. Any other gives None.

    `decimal` is the user's mark. `fractional` says that a point is known to group no thousands.
    """
    texts = column.texts
    if decimal == "." or not _having(texts, ",").any():
        return None
    commas = column.rows(matching(texts, DECIMAL_COMMA))
    if not decimal and commas <= column.rows(matching(texts, _GROUPED_BY_COMMAS)):
        return None
    points = matching(texts, BARE_FRACTION)
    if not (points if fractional else points & matching(texts, DECIMAL_POINT)).any():
        return None
    return replace(column, texts=pc.replace_substring_regex(texts, BARE_FRACTION, r"\1,\2"))


def _having(texts: pa.Array, part: str) -> Mask:
    return matching(texts, re.escape(part))


def _any(symbol: str) -> str:
    return f" ?{re.escape(symbol)} ?"


def number_pattern(decimal: str, symbol: str | None) -> str:
    """Return the pattern of a whole cell that is a number, with or without `symbol`."""
    grouped = "|".join(rf"[1-9]\d?\d?(?:[{mark}]\d{{3}})+" for mark in _GROUPING[decimal])
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if decimal == "." else ""
    number = rf"(?:(?:\d+|{grouped}{lakhs})(?:[{decimal}]\d*)?|[{decimal}]\d+)(?:[eE][-+]?\d+)?"
    if not symbol:
        return rf"^(?:[-+]?{number}|\({number}\))$"
    sign = f"(?:{_any(symbol)})"
    return rf"^(?:(?:[-+]?{sign}?|{sign}[-+]){number}|{sign}?\({sign}?{number}{sign}?\)){sign}?$"


def _symbol(cells: list[str]) -> str | None:
    """Return the commonest currency or percent sign, or a unit that nearly all numbers have."""
    cells = [cell for cell in cells if len(cell) < 50 and re.search(r"\d", cell)]
    signs = Counter(found[1] or found[2] for found in map(_SIGN.fullmatch, cells) if found)
    if signs:
        return signs.most_common(1)[0][0]
    units = Counter(found[1] or found[2] for found in map(_MEASURE.fullmatch, cells) if found)
    usual = (unit for unit, count in units.items() if count >= 0.8 * len(cells))
    return next((unit for unit in usual if not re.fullmatch(MONTH, unit, re.IGNORECASE)), None)
