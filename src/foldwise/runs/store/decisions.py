"""A run's decisions on disk: values in a JSON file, and arrays of rows in a Parquet file."""

import math
import operator
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, fields, is_dataclass, replace
from pathlib import Path
from typing import Any, get_type_hints

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.codegen.call import Call
from foldwise.engine.predictions import Array
from foldwise.runs.store.files import read_json, reading, write_file, write_json

DECISIONS = "decisions.json"
ROWS = "rows.parquet"


@dataclass(frozen=True)
class _Record:
    decisions: msgspec.Raw
    checksum: int
    rows_checksum: int


def decisions_of(problem: Any) -> dict[str, Any]:
    """Return the fields of a problem, but for its table and spec, which are stored apart."""
    names = (each.name for each in fields(problem) if each.name not in ("table", "spec"))
    return {name: getattr(problem, name) for name in names}


def write_decisions(folder: Path, values: Mapping[str, Any]) -> None:
    """Store plain values, arrays, calls, and dataclasses of those."""
    arrays = _Packer()
    encoded = msgspec.json.encode(values, enc_hook=arrays.describe)
    rows = arrays.parquet()
    write_file(folder / ROWS, rows)
    record = _Record(msgspec.Raw(encoded), zlib.crc32(encoded), zlib.crc32(rows))
    write_json(folder / DECISIONS, record)


def read_decisions(folder: Path, shape: type) -> dict[str, Any]:
    """Return what `write_decisions` stored, typed as the fields of the dataclass `shape`.

    A field that was added since the run is left out, and so takes its default.
    """
    record = read_json(folder / DECISIONS, _Record)
    with reading(folder / ROWS):
        rows = _checked((folder / ROWS).read_bytes(), record.rows_checksum)
        with pq.ParquetFile(pa.BufferReader(rows)) as file:
            numbers = file.read()["value"].to_numpy()
    unpacked: dict[tuple[int, int], Array] = {}

    def array(_: type, described: dict[str, Any]) -> Array:
        dtype, shape = described["dtype"], described["shape"]
        if "values" in described:
            return np.array(described["values"], dtype).reshape(shape)
        place = (described["start"], described["start"] + math.prod(shape))
        if place not in unpacked or place[0] == place[1]:
            unpacked[place] = numbers[slice(*place)].astype(dtype).reshape(shape)
        return unpacked[place]

    def revived(value: Any) -> Any:
        """Return a call's arguments, which have no declared types, as what they were."""
        if isinstance(value, list | tuple):
            return type(value)(map(revived, value))
        if not isinstance(value, dict):
            return value
        if value.keys() == {"path", "args", "keywords"}:
            return Call(value["path"], tuple(revived(value["args"])), revived(value["keywords"]))
        if {"dtype", "shape"} <= value.keys():
            return array(np.ndarray, value)
        return {key: revived(each) for key, each in value.items()}

    def with_calls(value: Any) -> Any:
        """Return the value with each call in it revived: the same object, if it has none."""
        if isinstance(value, Call):
            return revived(vars(value))
        if isinstance(value, list | tuple):
            items = [with_calls(each) for each in value]
            return value if all(map(operator.is_, items, value)) else type(value)(items)
        if isinstance(value, dict):
            items = with_calls(own := list(value.values()))
            return value if items is own else dict(zip(value, items, strict=True))
        if is_dataclass(value) and not isinstance(value, type):
            changed = with_calls(named := {f.name: getattr(value, f.name) for f in fields(value)})
            return value if changed is named else replace(value, **changed)
        return value

    types = get_type_hints(shape)
    with reading(folder / DECISIONS):
        encoded = _checked(bytes(record.decisions), record.checksum)
        return {
            name: with_calls(msgspec.json.decode(raw, type=types[name], dec_hook=array))
            for name, raw in msgspec.json.decode(encoded, type=dict[str, msgspec.Raw]).items()
            if name in types
        }


def _checked(content: bytes, checksum: int) -> bytes:
    if zlib.crc32(content) != checksum:
        raise ValueError("wrong checksum")
    return content


class _Packer:
    """Puts arrays of whole numbers end to end. One that many folds share is kept once."""

    def __init__(self) -> None:
        self._arrays: list[Array] = []
        self._starts: dict[int, int] = {}
        self._size = 0

    def describe(self, array: Array | np.generic) -> object:
        if isinstance(array, np.generic):
            return array.item()
        described = {"dtype": array.dtype.str, "shape": array.shape}
        if array.dtype.kind not in "biu":
            return described | {"values": array.tolist()}
        if id(array) not in self._starts:
            self._starts[id(array)] = self._size
            self._arrays.append(array)
            self._size += array.size
        return described | {"start": self._starts[id(array)]}

    def parquet(self) -> bytes:
        parts = [array.ravel() for array in self._arrays]
        numbers = np.concatenate(parts or [np.empty(0, np.int64)], dtype=np.int64)
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.table({"value": numbers}),
            sink,
            use_dictionary=False,
            column_encoding="DELTA_BINARY_PACKED",
            compression="zstd",
        )
        return bytes(sink.getvalue())
