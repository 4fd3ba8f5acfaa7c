"""Predicted rows as CSV, JSON and Parquet, written a chunk at a time."""

from __future__ import annotations

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.errors import InputError

FORMULA_NOTE = (
    "Text that a spreadsheet would run as a formula has an apostrophe before it. "
    "Write a .parquet file to keep it exactly."
)
_PARQUET = (".parquet", ".pq")
_MISLEADING = re.compile(r"\.(xls\w?|ods|jsonl?|feather|arff|tsv|gz|bz2|xz|zst|zip)")
_FORMULA = (
    r"(?s)[\s\x00-\x1f]*(?:[=＝]."
    r"|[-+].*(?:[(|!\[{\"]|[-+*/^&=<>].*\w)|[-+]\s*\$?[A-Za-z]{1,3}\$?\d+\b"
    r"|@.*(?:[(|]|[!+*^&=]\S))"
)
"""Text that a spreadsheet calculates. A sign before plain words, as in -ve or @name, is inert."""
_NUMBER_OR_PHONE = (
    r"\s*(?:[-+][\d.,]+[eE][-+]\d+|[-+][\d.,]+ ?[A-Za-z]+/[a-z]+"
    r"|\+ ?\(?\d[\d ()./-]{6,}(?:(?:x|ext\.?) ?\d+)?)\s*"
)


def is_parquet(path: Path) -> bool:
    """Return whether a file's name asks for Parquet. A third format's name is refused."""
    suffix = path.suffix.lower()
    if _MISLEADING.fullmatch(suffix):
        raise InputError(
            f"Predictions are written as CSV or Parquet, not {suffix}. "
            "End the name in .csv or .parquet.",
            "output",
        )
    return suffix in _PARQUET


def _as_text(cells: pd.Series[Any]) -> pd.Series[Any] | None:
    """Return the cells with an apostrophe before each formula, or None if there is none."""
    if cells.dtype.kind not in "OU":
        return None
    text = cells.astype("str")
    formulas = text.str.match(_FORMULA).to_numpy(dtype=bool, copy=True)
    formulas[formulas] = ~text[formulas].str.fullmatch(_NUMBER_OR_PHONE)
    return text.mask(formulas, "'" + text) if formulas.any() else None


def as_csv(
    rows: pd.DataFrame, *, header: bool, on_formula: Callable[[], None] = lambda: None
) -> str:
    """Return the rows as CSV, in which no cell or name is a formula. Every CSV is written by this.

    Numbers keep every digit, so labels agree with what is read back. `on_formula` is called if
    some text has had an apostrophe put before it.

    >>> cells = pd.DataFrame({"=a": ["=1+1", "-5", "+44 20 7946 0958", "@name"]})
    >>> as_csv(cells, header=True).splitlines()
    ["'=a", "'=1+1", '-5', '+44 20 7946 0958', '@name']
    """
    rows = rows.copy(deep=False)
    for position in range(rows.shape[1]):
        if (safe := _as_text(rows.iloc[:, position])) is not None:
            rows.isetitem(position, safe.array)
            on_formula()
    if (names := _as_text(rows.columns.to_series())) is not None:
        rows.columns = pd.Index(names)
        on_formula()
    text = rows.to_csv(index=False, header=header, lineterminator="\n")
    if "\r" not in text:
        return text
    # Python's csv module leaves a cell with a lone carriage return unquoted, which splits the row.
    return rows.to_csv(
        index=False, header=header, lineterminator="\n", quoting=csv.QUOTE_NONNUMERIC
    )


def as_json(frames: Iterable[pd.DataFrame]) -> Iterator[str]:
    """Yield the parts of one JSON list, with an object a row and null for what is missing."""
    before = "[\n"
    for rows in frames:
        records = pa.Table.from_pandas(rows, preserve_index=False).to_pylist()
        yield before + ",\n".join(msgspec.json.encode(row).decode() for row in records)
        before = ",\n"
    yield "\n]\n"


def write_parquet(frames: Iterator[pd.DataFrame], path: Path) -> None:
    """Write one or more frames of the same columns as one Parquet file."""
    tables = (pa.Table.from_pandas(rows, preserve_index=False) for rows in frames)
    first = next(tables).replace_schema_metadata()
    with pq.ParquetWriter(path, first.schema) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))
