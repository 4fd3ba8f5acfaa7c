"""Predicted rows as CSV, JSON and Parquet, written a chunk at a time."""

from __future__ import annotations

import csv
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.errors import InputError

_PARQUET = (".parquet", ".pq")
_MISLEADING = re.compile(r"\.(xls\w?|ods|jsonl?|feather|arff|tsv|gz|bz2|xz|zst|zip)")
_FORMULA = r"\s*(?:=.|[-+@].*[(|!])"
"""Text that a spreadsheet acts on. A sign with no call or link after it, as in -ve, is harmless."""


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


def defused(rows: pd.DataFrame, start: int) -> pd.DataFrame:
    """Return the rows with an apostrophe before each formula, in the columns from `start` on.

    Where there is none, the result is `rows` itself.
    """
    safe = rows
    for position in range(start, rows.shape[1]):
        name, column = str(rows.columns[position]), rows.iloc[:, position]
        if column.dtype.kind in "OU":
            text = column.astype("str")
            if (formula := text.str.match(_FORMULA)).any():
                safe = safe.copy(deep=False)
                safe.isetitem(position, text.mask(formula, "'" + text).array)
        if re.match(_FORMULA, name):
            safe = safe.rename(columns={name: f"'{name}"})
    return safe


def as_csv(rows: pd.DataFrame, *, header: bool) -> str:
    """Return the rows as CSV. Numbers keep every digit, so labels agree with what is read back."""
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
