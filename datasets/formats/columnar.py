"""Parquet and Feather."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from foldwise.datasets.cells import simplest
from foldwise.datasets.raw import Batch, Raw, Request, as_cells
from foldwise.datasets.table import Layout
from foldwise.errors import InputError

_BATCH_CELLS = 2_000_000
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(request: Request) -> Raw:
    """Stream a Parquet file."""
    with _reported(request):
        file = pq.ParquetFile(_seekable(request), pre_buffer=False)
    step = max(_BATCH_CELLS // max(len(file.schema_arrow), 1), 100)

    def pieces() -> Iterator[tuple[pa.RecordBatch, float]]:
        rows = 0
        for piece in file.iter_batches(step, use_threads=False):
            rows += piece.num_rows
            yield piece, rows / file.metadata.num_rows

    return _raw(request, "parquet", file.schema_arrow, pieces())


def read_feather(request: Request) -> Raw:
    """Stream a Feather, or Arrow IPC, file."""
    with _reported(request):
        file = pa.ipc.open_file(_seekable(request))
    count = file.num_record_batches
    pieces = ((file.get_batch(number), (number + 1) / count) for number in range(count))
    return _raw(request, "feather", file.schema, pieces)


def read_old_feather(request: Request) -> Raw:
    """Read a file of Feather's first version, which R's `feather` package still writes."""
    with _reported(request):
        table = pyarrow.feather.read_table(pa.BufferReader(request.origin.open().read()))
    return _raw(request, "feather", table.schema, ((piece, 1) for piece in table.to_batches()))


def _seekable(request: Request) -> object:
    stream = request.origin.open()
    return pa.BufferReader(stream.read()) if request.origin.compression else stream


def _raw(
    request: Request, format: str, schema: pa.Schema, pieces: Iterator[tuple[pa.RecordBatch, float]]
) -> Raw:
    kept = [n for n, name in enumerate(schema.names) if not _PANDAS_INDEX.fullmatch(name)]

    def of_type(test: Callable[[pa.DataType], bool]) -> list[int]:
        return [position for position, n in enumerate(kept) if test(schema.field(n).type)]

    def batches() -> Iterator[Batch]:
        with _reported(request):
            for piece, done in pieces:
                yield Batch(as_cells([simplest(piece.column(n)) for n in kept]), done)

    return Raw(
        name=request.origin.name,
        header=[schema.field(n).name for n in kept],
        batches=batches(),
        layout=Layout(format=format, durations=tuple(of_type(pa.types.is_duration))),
        categorical=set(of_type(pa.types.is_dictionary)),
    )


@contextmanager
def _reported(request: Request) -> Iterator[None]:
    try:
        yield
    except pa.ArrowException as error:
        raise InputError(
            f"{request.origin.name} is damaged or cut short ({error}). Copy or export it again.",
            "file",
        ) from None
