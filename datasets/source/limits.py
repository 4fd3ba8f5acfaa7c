"""How large a table may be."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, AnyStr

from foldwise.datasets.source.memory import free_memory
from foldwise.errors import InputError

MAX_COLUMNS = 100_000
MAX_BYTES = 50 * 10**9
"""Of a table read whole, once unpacked."""
MAX_WORKBOOK_BYTES = 2 * 10**9
"""Of a workbook or a JSON array, once unpacked. Neither can be streamed."""
MAX_ROW_CHARACTERS = 50 * 10**6

_PEAK_BYTES_A_BYTE = 2


@contextmanager
def enough_memory(name: str) -> Iterator[None]:
    """Turn running out of memory into an input error."""
    try:
        yield
    except MemoryError:
        raise InputError(
            f"Memory ran out while reading {name}. Read a random sample of its rows with "
            "--sample N, or allow this process more memory.",
            "sample",
        ) from None


def check_size(name: str, size: float, memory: int) -> None:
    """Refuse to read `size` bytes of cells whole, if that passes the limit or `memory`."""
    if size > MAX_BYTES:
        reason = f"the limit is {_bytes(MAX_BYTES)}"
    elif size * _PEAK_BYTES_A_BYTE > memory:
        reason = f"reading it needs twice that, and {_bytes(memory)} of memory is free"
    else:
        return
    raise InputError(
        f"{name} is too large to read whole: it holds about {_bytes(size)}, and {reason}. "
        "Read a random sample of its rows with --sample N, such as --sample 100000.",
        "sample",
    )


def check_unstreamed(name: str, size: float, peak_bytes_a_byte: int) -> None:
    """Refuse a file that must be parsed in one piece, if it passes the limit or free memory."""
    most = min(MAX_WORKBOOK_BYTES, free_memory() / peak_bytes_a_byte)
    if size > most:
        raise InputError(
            f"{name} is too large: it holds about {_bytes(size)}, and at most {_bytes(most)} "
            "can be read in this format here. Save it as CSV or Parquet, which --sample N streams.",
            "file",
        )


def limited_lines(text: IO[AnyStr], name: str) -> Iterator[AnyStr]:
    """Yield a file's lines, and refuse one that passes the limit before it fills the memory."""
    while line := text.readline(MAX_ROW_CHARACTERS):
        if len(line) == MAX_ROW_CHARACTERS:
            raise InputError(
                f"{name} has a line of over {MAX_ROW_CHARACTERS:,} characters, which is the "
                "limit. Check that it is a table with a line for each row.",
                "file",
            )
        yield line


def check_width(name: str, columns: int) -> None:
    """Refuse a table with too many columns."""
    if columns > MAX_COLUMNS:
        raise InputError(
            f"{name} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}. Keep fewer "
            "columns, or name the right separator with --sep.",
            "file",
        )


def _bytes(size: float) -> str:
    return f"{size / 1e9:,.1f} GB" if size >= 1e9 else f"{size / 1e6:,.1f} MB"
