"""DataFrames, which are never changed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pandas as pd
import pyarrow as pa

from foldwise.datasets.cells import encodable, simplest
from foldwise.datasets.raw import RawBatch, RawTable, as_cells
from foldwise.datasets.table import Layout


def read_frame(frame: pd.DataFrame, name: str = "DataFrame", format: str = "frame") -> RawTable:
    """Take every row of a DataFrame, in order. Its index is no column."""

    def batches() -> Iterator[RawBatch]:
        yield RawBatch(as_cells([_cells(values) for _, values in frame.items()]), 1)

    return RawTable(
        name=name,
        header=[_name(label) for label in frame.columns],
        batches=batches(),
        layout=Layout(
            format=format,
            durations=tuple(at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "m"),
        ),
        categorical={
            position
            for position, dtype in enumerate(frame.dtypes)
            if isinstance(dtype, pd.CategoricalDtype)
        },
    )


def _name(label: object) -> str:
    parts = label if isinstance(label, tuple) else (label,)
    return " ".join(str(part) for part in parts if part is not None)


def _cells(values: "pd.Series[Any]") -> pa.Array:
    dtype = values.dtype
    if isinstance(dtype, pd.SparseDtype):
        values = values.astype(dtype.subtype)
    elif isinstance(dtype, pd.PeriodDtype):
        values = values.dt.to_timestamp()
    inner = dtype.categories.dtype if isinstance(dtype, pd.CategoricalDtype) else dtype
    if not isinstance(inner, pd.IntervalDtype):
        with suppress(pa.ArrowException, OverflowError, TypeError, UnicodeError):
            return simplest(pa.array(values, from_pandas=True))
    # Arrow has no type for these values, or they are of several.
    spelled = [
        None if gap else encodable(str(value))
        for value, gap in zip(values, values.isna(), strict=True)
    ]
    return pa.array(spelled, pa.large_string())
