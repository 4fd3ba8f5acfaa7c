"""Arrays of one length as the columns of a Parquet file. An array has one or two dimensions."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.engine.predictions import Array
from foldwise.runs.store.files import reading


def write_arrays(path: Path, arrays: Mapping[str, Array]) -> None:
    columns = {name: _column(array) for name, array in arrays.items()}
    pq.write_table(pa.table(columns), path, use_dictionary=False, write_page_checksum=True)


def read_arrays(path: Path) -> dict[str, Array]:
    with reading(path), pq.ParquetFile(path, page_checksum_verification=True) as file:
        table = file.read()
        return {name: _array(table[name]) for name in table.column_names}


def _column(array: Array) -> pa.Array:
    values = pa.array(array.ravel())
    return values if array.ndim == 1 else pa.FixedSizeListArray.from_arrays(values, array.shape[1])


def _array(column: pa.ChunkedArray) -> Array:
    values = column.combine_chunks()
    if pa.types.is_fixed_size_list(values.type):
        return np.array(values.flatten()).reshape(-1, values.type.list_size)
    return np.array(values)
