"""Saving a table: its values as Parquet, and how it was read as JSON."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.datasets.table import Column, Layout, Note, Table

_SLICE = 50_000
_DICTIONARY_BYTES = 2**16
"""Giving up early on a column of distinct values makes writing it several times quicker."""
_ACCOUNT_KEY = b"foldwise"


@dataclass(frozen=True)
class _Account:
    name: str
    columns: dict[str, Column]
    notes: tuple[Note, ...]
    layout: Layout


def content_hash(table: Table) -> str:
    """Return a digest of the names and values, whatever file or format they came from."""
    digest = hashlib.sha256()
    for name, values in table.frame.items():
        digest.update(msgspec.json.encode([name, values.dtype.name, len(values)]))
        if isinstance(values.dtype, pd.CategoricalDtype):
            digest.update(msgspec.json.encode(values.cat.categories.tolist()))
            digest.update(values.cat.codes.to_numpy(np.int32).tobytes())
        elif isinstance(values.dtype, pd.StringDtype):
            # Listing holds the interpreter, so other threads get their turn between slices.
            for start in range(0, len(values), _SLICE):
                texts = values.iloc[start : start + _SLICE].fillna("")
                digest.update(msgspec.json.encode(texts.tolist()))
        elif values.dtype.kind == "f":
            # NaN has many bit patterns.
            digest.update(np.where(values.isna(), np.nan, values).tobytes())
        else:
            digest.update(values.to_numpy().tobytes())
    return digest.hexdigest()[:32]


def account_of(table: Table) -> bytes:
    """Return the name, columns, notes and layout as JSON. The content hash ignores these."""
    return msgspec.json.encode(_Account(table.name, table.columns, table.notes, table.layout))


def save_table(table: Table, path: Path) -> None:
    """Write the table to one Parquet file."""
    values = pa.Table.from_pandas(table.frame, preserve_index=False)
    metadata = {**values.schema.metadata, _ACCOUNT_KEY: account_of(table)}
    pq.write_table(
        values.replace_schema_metadata(metadata), path, dictionary_pagesize_limit=_DICTIONARY_BYTES
    )


def load_table(path: Path, account: bytes | None = None) -> Table:
    """Return a saved table, with `account` in place of the one saved with it, if given."""
    with pq.ParquetFile(path) as file:
        values = file.read()
    read = msgspec.json.decode(account or values.schema.metadata[_ACCOUNT_KEY], type=_Account)
    return Table(
        name=read.name,
        frame=values.to_pandas(),
        columns=read.columns,
        notes=read.notes,
        layout=read.layout,
    )
