"""Rows as CSV text, in which no cell is a formula. Every CSV file is written by this.

The text is what `DataFrame.to_csv` gives, but Arrow makes it a column at a time, which is several
times quicker.
"""

from __future__ import annotations

import re
from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

_TEXT = pa.large_string()
_FORMULA = re.compile(
    r"(?s)[\s\x00-\x1f]*(?:[=＝]."
    r"|[-+].*(?:[(|!\[{\"]|[-+*/^&=<>].*\w)|[-+]\s*\$?[A-Za-z]{1,3}\$?\d+\b"
    r"|@.*(?:[(|]|[!+*^&=]\S))"
)
"""Text that a spreadsheet calculates. A sign before plain words, as in -ve or @name, is inert."""
_NUMBER_OR_PHONE = re.compile(
    r"\s*(?:[-+][\d.,]+[eE][-+]\d+|[-+][\d.,]+ ?[A-Za-z]+/[a-z]+"
    r"|\+ ?\(?\d[\d ()./-]{6,}(?:(?:x|ext\.?) ?\d+)?)\s*"
)
_SIGNS = "=＝-+@"
_ODD_START = r"(?s)^([^0-9A-Za-z-]|-.*[^0-9.])"
"""A quick test that every formula passes, and no plain word or number."""
_NEED_QUOTES = ',"\r\n'
_POSITIONAL = (1e-4, 1e10)
"""Between these sizes, neither Arrow nor Python writes a number with an exponent."""


def as_csv(
    rows: pd.DataFrame, *, header: bool, on_formula: Callable[[], None] = lambda: None
) -> str:
    """Return the rows as CSV.

    Numbers keep every digit, so labels agree with what is read back. `on_formula` is called if
    some text has had an apostrophe put before it.

    >>> cells = pd.DataFrame({"=a": ["=1+1", "-5", "+44 20 7946 0958", "@name"]})
    >>> as_csv(cells, header=True).splitlines()
    ["'=a", "'=1+1", '-5', '+44 20 7946 0958', '@name']
    """
    body = _lines([_cells(values, on_formula) for _, values in rows.items()])
    if not header:
        return body
    names = _cells(rows.columns.to_series(), on_formula)
    return _lines([names[at : at + 1] for at in range(len(names))]) + body


def _lines(columns: list[pa.Array]) -> str:
    if len(columns) == 1:  # readers skip a blank line
        [cells] = columns
        columns = [pc.if_else(pc.equal(cells, ""), _scalar('""'), cells)]
    *first, last = columns
    lines = pc.binary_join_element_wise(*first, _wrapped("", last, "\n"), _scalar(","))
    whole = pa.LargeListArray.from_arrays([0, len(lines)], lines)
    return str(pc.binary_join(whole, _scalar(""))[0].as_py())


def _cells(values: pd.Series[Any], on_formula: Callable[[], None]) -> pa.Array:
    cells = _spelled(values).fill_null("")
    if values.dtype.kind in "OU" and _holds(cells, _SIGNS) and (found := _formulas(cells)):
        on_formula()
        cells = pc.if_else(pc.is_in(cells, pa.array(found, _TEXT)), _wrapped("'", cells, ""), cells)
    if _holds(cells, _NEED_QUOTES):
        quoted = _wrapped('"', pc.replace_substring(cells, '"', '""'), '"')
        cells = pc.if_else(pc.match_substring_regex(cells, f"[{_NEED_QUOTES}]"), quoted, cells)
    return cells


def _spelled(values: pd.Series[Any]) -> pa.Array:
    """Return the values as text, or null where they are missing."""
    if isinstance(levels := values.array, pd.Categorical):
        codes = pa.array(levels.codes, mask=levels.codes < 0)
        return _spelled(levels.categories.to_series()).take(codes)
    if values.dtype.kind == "f" and getattr(values.dtype, "itemsize", 0) == 8:
        return _numbers(values.to_numpy(float, na_value=np.nan))
    is_arrow_text = isinstance(values.dtype, pd.ArrowDtype) and values.dtype.kind == "U"
    found = pa.array(values if is_arrow_text or values.dtype.kind in "iu" else values.astype("str"))
    return (found.combine_chunks() if isinstance(found, pa.ChunkedArray) else found).cast(_TEXT)


def _numbers(values: np.ndarray[Any, Any]) -> pa.Array:
    """Return each number as Python writes it."""
    cells, sizes = pa.array(values, from_pandas=True).cast(_TEXT), abs(values)
    if (whole := values == np.floor(values)).any():
        cells = pc.if_else(whole, _wrapped("", cells, ".0"), cells)
    if (extreme := (sizes > 0) & (sizes < _POSITIONAL[0]) | (sizes >= _POSITIONAL[1])).any():
        own = pa.array(map(repr, values[extreme].tolist()), _TEXT)
        cells = pc.replace_with_mask(cells, extreme, own)
    return cells


def _formulas(cells: pa.Array) -> list[str]:
    odd = cells.filter(pc.match_substring_regex(cells, _ODD_START)).unique().to_pylist()
    return [text for text in odd if _FORMULA.match(text) and not _NUMBER_OR_PHONE.fullmatch(text)]


def _holds(cells: pa.Array, characters: str) -> bool:
    """Return whether some cell has one of the characters, by one search of all their bytes."""
    # A slice shares the bytes of its whole column, until it is copied.
    content = bytes(pa.concat_arrays([cells]).buffers()[2] or b"")
    return any(character.encode() in content for character in characters)


def _wrapped(before: str, cells: pa.Array, after: str) -> pa.Array:
    # The last argument is the separator.
    return pc.binary_join_element_wise(_scalar(before), _scalar(after), cells)


def _scalar(text: str) -> pa.Scalar:
    return pa.scalar(text, _TEXT)
