"""A run's decisions on disk: values in a JSON file, and arrays of rows in a Parquet file."""

import math
import zlib
from dataclasses import dataclass, fields, replace
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from foldwise.codegen.call import Call
from foldwise.engine.predictions import Array
from foldwise.engine.problem.decisions import Decisions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Validation
from foldwise.engine.spec import Task
from foldwise.runs.store.files import read_json, reading, write_file, write_json

DECISIONS = "decisions.json"
ROWS = "rows.parquet"


@dataclass(frozen=True)
class _Record:
    decisions: msgspec.Raw
    checksum: int
    rows_checksum: int


def write_decisions(folder: Path, problem: Problem) -> None:
    """Store all that was decided in posing a problem."""
    problem.fold_paths()  # draws the inner folds of a nested search
    values = {each.name: getattr(problem, each.name) for each in fields(Decisions)}
    if problem.task is Task.REGRESSION:  # the table holds these values
        values["target"] = replace(problem.target, y=np.empty(0))
    arrays = _Packer()
    encoded = msgspec.json.encode(values, enc_hook=arrays.describe)
    rows = arrays.parquet()
    write_file(folder / ROWS, rows)
    record = _Record(msgspec.Raw(encoded), zlib.crc32(encoded), zlib.crc32(rows))
    write_json(folder / DECISIONS, record)


def read_decisions(folder: Path) -> Decisions:
    """Return what `write_decisions` stored."""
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

    def with_calls(validation: Validation) -> Validation:
        calls = (revived(vars(splitter)) for splitter in validation.splitters)
        return replace(validation, splitters=tuple(calls))

    with reading(folder / DECISIONS):
        encoded = _checked(bytes(record.decisions), record.checksum)
        read = msgspec.json.decode(encoded, type=Decisions, dec_hook=array)
        inner = {fold: with_calls(each) for fold, each in read.inner_folds.items()}
        return replace(read, validation=with_calls(read.validation), inner_folds=inner)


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
        numbers = np.concatenate([array.ravel() for array in self._arrays], dtype=np.int64)
        sink = pa.BufferOutputStream()
        pq.write_table(
            pa.table({"value": numbers}),
            sink,
            use_dictionary=False,
            column_encoding="DELTA_BINARY_PACKED",
            compression="zstd",
        )
        return bytes(sink.getvalue())
