"""Rows as an Excel workbook, written a chunk at a time. Text never becomes a formula or a link."""

from __future__ import annotations

import datetime as dt
import math
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import pandas as pd

from foldwise.errors import InputError

_MOST_ROWS, _MOST_COLUMNS, _LONGEST_TEXT = 1_048_575, 16_384, 32_767
_EXACT_BELOW = 10**15
_FIRST_DATE = dt.datetime(1900, 3, 1)


def write_xlsx(frames: Iterable[pd.DataFrame], path: Path) -> None:
    """Write one or more frames of the same columns as one sheet.

    What a sheet would change is written as text: long whole numbers, and dates before 1900.
    """
    import xlsxwriter

    with path.open("wb") as file, xlsxwriter.Workbook(file, {"constant_memory": True}) as book:
        sheet, written = book.add_worksheet(), 0
        day, moment = (book.add_format({"num_format": f"yyyy-mm-dd{t}"}) for t in ("", " hh:mm:ss"))

        def write(row: int, column: int, cell: Any) -> None:
            if isinstance(cell, bool):
                sheet.write_boolean(row, column, cell)
            elif _is_exact_number(cell):
                sheet.write_number(row, column, cell)
            elif isinstance(cell, dt.datetime) and not cell.tzinfo and cell >= _FIRST_DATE:
                sheet.write_datetime(row, column, cell, moment if cell.time() > dt.time() else day)
            elif len(text := str(cell)) <= _LONGEST_TEXT:
                sheet.write_string(row, column, text)
            else:
                raise _too_large(f"{_LONGEST_TEXT:,} characters in a cell")

        for number, frame in enumerate(frames):
            if written + len(frame) > _MOST_ROWS or frame.shape[1] > _MOST_COLUMNS:
                raise _too_large(f"{_MOST_ROWS:,} rows and {_MOST_COLUMNS:,} columns")
            if number == 0:
                sheet.freeze_panes(1, 0)
                for column, (name, dtype) in enumerate(frame.dtypes.items()):
                    sheet.set_column(column, column, 19 if dtype.kind == "M" else None)
                    write(0, column, str(name))
            for row in frame.itertuples(index=False, name=None):
                written += 1
                for column, cell in enumerate(row):
                    if pd.isna(cell) is not True:
                        write(written, column, cell)


def _is_exact_number(cell: Any) -> bool:
    if pd.api.types.is_integer(cell):
        return abs(int(cell)) < _EXACT_BELOW
    return pd.api.types.is_float(cell) and math.isfinite(cell)


def _too_large(limit: str) -> InputError:
    return InputError(f"A sheet holds up to {limit}. Write a .csv or .parquet file.", "output")
