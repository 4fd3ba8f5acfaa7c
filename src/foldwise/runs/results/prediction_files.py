"""Predicted rows as CSV, JSON, Parquet and xlsx, written a chunk at a time."""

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
from foldwise.runs.results.xlsx import write_xlsx

FORMULA_NOTE = (
    "Text that a spreadsheet would run as a formula has an apostrophe before it. "
    "Write a .parquet file to keep it exactly."
)
_PARQUET = (".parquet", ".pq")
_MISLEADING = re.compile(r"\.(xls\w?|ods|jsonl?|feather|arff|tsv|gz|bz2|xz|zst|zip)")
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"
"""Not 007, nor a code of more digits than a sheet keeps."""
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


def write_rows(frames: Iterable[pd.DataFrame], path: Path, suffix: str) -> tuple[str, ...]:
    """Write frames of the same columns in the format that `suffix` names, and return any note."""
    notes: dict[str, None] = {}
    if (suffix := suffix.lower()) in _PARQUET:
        write_parquet(iter(frames), path)
    elif suffix == ".xlsx":
        write_xlsx(map(_with_numbers, frames), path)
    elif _MISLEADING.fullmatch(suffix):
        raise InputError(
            f"Predictions are written as CSV, Parquet or xlsx, not {suffix}. "
            "End the name in .csv, .parquet or .xlsx.",
            "output",
        )
    else:
        with path.open("w", encoding="utf-8", newline="") as file:
            file.writelines(csv_parts(frames, lambda: notes.setdefault(FORMULA_NOTE)))
    return tuple(notes)


def csv_parts(frames: Iterable[pd.DataFrame], on_formula: Callable[[], None]) -> Iterator[str]:
    """Yield frames of the same columns as the parts of one CSV file."""
    for number, rows in enumerate(frames):
        yield as_csv(rows, header=number == 0, on_formula=on_formula)


def _with_numbers(rows: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with columns of plainly written numbers as numbers, which a sheet sorts."""
    rows = rows.copy(deep=False)
    for position in range(rows.shape[1]):
        if (cells := rows.iloc[:, position]).dtype.kind in "OU":
            text = cells.astype("str")
            text = text.mask(text.str.strip() == "")
            if (known := text.dropna()).str.fullmatch(_PLAIN_NUMBER).all() and len(known):
                rows.isetitem(position, text.astype(float).array)
    return rows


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
