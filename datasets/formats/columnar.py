"""Parquet and Feather."""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import pyarrow as pa
import pyarrow.feather
import pyarrow.parquet as pq

from foldwise.datasets.cells import simplest
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest, as_cells
from foldwise.datasets.source.limits import check_unstreamed
from foldwise.datasets.table import Layout
from foldwise.errors import InputError

_BATCH_BYTES = 2**24
_PROBE_ROWS = 50
_MOST_ROWS = 50_000
"""In case the rows that were measured are much shorter than the next."""
_PEAK_BYTES_A_BYTE = 3
_PANDAS_INDEX = re.compile(r"__index_level_\d+__")


def read_parquet(request: ReadRequest) -> RawTable:
    """Stream a Parquet file."""
    with _reported(request):
        file = pq.ParquetFile(_seekable(request), pre_buffer=False, buffer_size=2**16)

    def pieces() -> Iterator[tuple[pa.RecordBatch, float]]:
        # The metadata counts a repeated text once, so the width of a row is also measured.
        first = next(file.iter_batches(_PROBE_ROWS, use_threads=False), None)
        rows, width = 0, first.nbytes / first.num_rows if first else 0
        for number in range(file.num_row_groups):
            group = file.metadata.row_group(number)
            width = max(width, group.total_byte_size / max(group.num_rows, 1))
            step = min(_batch_size(width), _MOST_ROWS)
            for piece in file.iter_batches(step, [number], use_threads=False):
                rows += piece.num_rows
                width = piece.nbytes / piece.num_rows
                yield piece, rows / file.metadata.num_rows

    return arrow_rows(request, "parquet", file.schema_arrow, pieces())


def read_feather(request: ReadRequest) -> RawTable:
    """Stream a Feather, or Arrow IPC, file."""
    with _reported(request):
        file = pa.ipc.open_file(_seekable(request))
    count = file.num_record_batches
    pieces = ((file.get_batch(number), (number + 1) / count) for number in range(count))
    return arrow_rows(request, "feather", file.schema, pieces)


def read_old_feather(request: ReadRequest) -> RawTable:
    """Read a file of Feather's first version, which R's `feather` package still writes."""
    with _reported(request):
        table = pyarrow.feather.read_table(_held(request))
    return arrow_rows(
        request, "feather", table.schema, ((piece, 1) for piece in table.to_batches())
    )


def _seekable(request: ReadRequest) -> object:
    return _held(request) if request.origin.compression else request.origin.open()


def _held(request: ReadRequest) -> pa.BufferReader:
    check_unstreamed(request.origin.name, request.origin.unpacked_size(), _PEAK_BYTES_A_BYTE)
    return pa.BufferReader(request.origin.open().read())


def _batch_size(row_bytes: float) -> int:
    return max(int(_BATCH_BYTES / max(row_bytes, 8)), 1)


def _row_bytes(piece: pa.RecordBatch) -> float:
    """Return the size of a row once each level in it is spelled out."""
    levels = [own.dictionary for own in piece.columns if pa.types.is_dictionary(own.type)]
    own_bytes = (piece.nbytes - sum(own.nbytes for own in levels)) / max(piece.num_rows, 1)
    return float(own_bytes + sum(own.nbytes / max(len(own), 1) for own in levels))


def arrow_rows(
    request: ReadRequest,
    format: str,
    schema: pa.Schema,
    pieces: Iterator[tuple[pa.RecordBatch, float]],
) -> RawTable:
    """Return Arrow batches, each with the share that is then done, as a table being read."""
    kept = [n for n, name in enumerate(schema.names) if not _PANDAS_INDEX.fullmatch(name)]

    def of_type(test: Callable[[pa.DataType], bool]) -> tuple[int, ...]:
        return tuple(at for at, n in enumerate(kept) if test(schema.field(n).type))

    def batches() -> Iterator[RawBatch]:
        with _reported(request):
            before = 0.0
            for whole, done in pieces:
                step = 2 * _batch_size(_row_bytes(whole))
                for start in range(0, whole.num_rows, step):
                    piece = whole.slice(start, step)
                    left = 1 - (start + piece.num_rows) / whole.num_rows
                    cells = as_cells([simplest(piece.column(n)) for n in kept])
                    yield RawBatch(cells, done - left * (done - before))
                before = done

    nested = bool(of_type(pa.types.is_nested))
    return RawTable(
        name=request.origin.name,
        header=[schema.field(n).name for n in kept],
        batches=batches(),
        layout=Layout(format=format, durations=of_type(pa.types.is_duration), nested=nested),
        categorical=set(of_type(pa.types.is_dictionary)),
    )


@contextmanager
def _reported(request: ReadRequest) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise  # Arrow's own is an ArrowException too.
    except pa.ArrowException as error:
        raise InputError(
            f"{request.origin.name} is damaged or cut short ({error}). Copy or export it again.",
            "file",
        ) from None
