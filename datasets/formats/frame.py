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
    """Take every row of a DataFrame, in order. Its index is ignored."""

    def batches() -> Iterator[RawBatch]:
        yield RawBatch(as_cells([_cells(values) for _, values in frame.items()]), 1)

    labels = [label if isinstance(label, tuple) else (label,) for label in frame.columns]
    categorical = [isinstance(dtype, pd.CategoricalDtype) for dtype in frame.dtypes]
    return RawTable(
        name=name,
        header=[" ".join(str(part) for part in label if part is not None) for label in labels],
        batches=batches(),
        layout=Layout(
            format=format,
            durations=tuple(at for at, dtype in enumerate(frame.dtypes) if dtype.kind == "m"),
        ),
        categorical={at for at, flag in enumerate(categorical) if flag},
    )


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
        None if missing else encodable(str(value))
        for value, missing in zip(values, values.isna(), strict=True)
    ]
    return pa.array(spelled, pa.large_string())
