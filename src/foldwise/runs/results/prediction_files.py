"""Predicted rows as CSV, JSON, Parquet and xlsx, written a chunk at a time."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import msgspec
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.errors import InputError
from foldwise.runs.results.csv_text import as_csv
from foldwise.runs.results.xlsx import write_xlsx

FORMULA_NOTE = (
    "Text that a spreadsheet would run as a formula has an apostrophe before it. "
    "Write a .parquet file to keep it exactly."
)
_PARQUET = (".parquet", ".pq")
_MISLEADING = re.compile(r"\.(xls\w?|ods|jsonl?|feather|arff|tsv|gz|bz2|xz|zst|zip)")
_PLAIN_NUMBER = r"-?(?:0|[1-9]\d{0,14})(?:\.\d+)?"
"""Not 007, nor a code of more digits than a sheet keeps."""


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
    # Looking for repeats among floats takes much of the time, and seldom saves room.
    coded = [field.name for field in first.schema if not pa.types.is_floating(field.type)]
    with pq.ParquetWriter(path, first.schema, use_dictionary=coded) as writer:
        writer.write_table(first)
        for table in tables:
            writer.write_table(table.cast(first.schema))
