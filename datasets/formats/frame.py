"""Tables in memory, from pandas, Polars or Arrow, which are never changed."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, Protocol

import pandas as pd
import pyarrow as pa

from foldwise.datasets.cells import encodable, simplest
from foldwise.datasets.raw import RawBatch, RawTable, as_cells
from foldwise.datasets.table import Layout
from foldwise.errors import InputError


class ArrowTable(Protocol):
    """A table that gives its rows in Arrow's form, as those of Polars, PyArrow and DuckDB do."""

    def __arrow_c_stream__(self, requested_schema: Any = None) -> Any: ...


def as_frame(table: object) -> pd.DataFrame:
    """Return a pandas, Polars or Arrow table as a pandas DataFrame."""
    if isinstance(table, pd.DataFrame):
        return table
    if hasattr(table, "__arrow_c_stream__"):
        with suppress(pa.ArrowInvalid):  # A single column has the same method.
            return _from_arrow(pa.table(table))
    advice = " Call its collect() first." if hasattr(table, "collect") else ""
    raise InputError(
        "The data must be a path, a pandas DataFrame, or a Polars or Arrow table, "
        f"not {type(table).__name__}.{advice}",
        "file",
    )


def _from_arrow(table: pa.Table) -> pd.DataFrame:
    def plain(kind: pa.DataType) -> pa.DataType:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(pa.int32(), plain(kind.value_type))
        return pa.large_string() if pa.types.is_string_view(kind) else kind

    columns = [column.cast(plain(column.type)) for column in table.columns]
    frame: pd.DataFrame = as_cells(columns).to_pandas(
        types_mapper=lambda kind: None if pa.types.is_dictionary(kind) else pd.ArrowDtype(kind)
    )
    frame.columns = table.column_names
    return frame.loc[:, ~frame.columns.astype(str).str.fullmatch(r"__index_level_\d+__")]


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
