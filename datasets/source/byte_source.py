"""A file or standard input as bytes that can be read more than once, unpacked if need be."""

import bz2
import gzip
import io
import lzma
import re
import shutil
import sys
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from typing import IO, cast

import pyarrow as pa

from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.datasets.source.limits import MAX_BYTES, check_size, enough_memory
from foldwise.errors import InputError, suggest
from foldwise.text.wording import listed

_SIGNATURES = {
    "gzip": rb"\x1f\x8b",
    "bz2": rb"BZh[1-9]1AY",
    "xz": rb"\xfd7zXZ\x00",
    "zstd": rb"\x28\xb5\x2f\xfd",
    "zip": rb"PK\x03\x04",
}
_WORKBOOK_PARTS = {"[Content_Types].xml", "xl/workbook.xml", "xl/workbook.bin", "content.xml"}
_DAMAGE = (OSError, EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile)
_PROBE_BYTES = 2**22


class ByteSource:
    """The bytes of one table. Only the stream that was opened last may be read."""

    def __init__(self, name: str, file: IO[bytes], path: Path | None = None) -> None:
        self.name = name
        self.resources = ExitStack()
        """What a reader opens, to be closed when the reading ends."""
        self._file, self._path = file, path
        self._size = file.seek(0, io.SEEK_END)
        file.seek(0)
        start = file.read(16)
        self.compression = next(
            (packing for packing, mark in _SIGNATURES.items() if re.match(mark, start)), None
        )
        if self.compression == "zip" and _WORKBOOK_PARTS & set(zipfile.ZipFile(file).namelist()):
            self.compression = None
        if self.open().read(262)[257:] == b"ustar":
            raise InputError(f"{name} is a tar archive. Unpack it, and open the table.", "file")

    def open(self) -> IO[bytes]:
        """Return the unpacked bytes from their start. Closing the stream leaves the file open."""
        self._file.seek(0)
        stream: io.IOBase | IO[bytes] = io.BufferedReader(_Borrowed(self._file))
        packed = cast(IO[bytes], stream)
        match self.compression:
            case "gzip":
                stream = gzip.GzipFile(fileobj=packed)
            case "bz2":
                stream = bz2.BZ2File(packed)
            case "xz":
                stream = lzma.LZMAFile(packed)  # noqa: SIM115
            case "zstd":
                stream = io.BufferedReader(pa.CompressedInputStream(packed, "zstd"))
            case "zip":
                stream = self._only_member(zipfile.ZipFile(packed))
        return cast(IO[bytes], stream)

    def as_file(self) -> Path:
        """Return a file of the unpacked bytes, for a library that takes only a path."""
        return self._path.resolve() if self._path and not self.compression else self.copy()

    def copy(self) -> Path:
        """Return a private copy of the unpacked bytes, which lasts until the reading ends."""
        check_size(self.name, self.unpacked_size(), 2 * MAX_BYTES)
        path = Path(self.resources.enter_context(tempfile.TemporaryDirectory())) / "table"
        with path.open("wb") as file:
            shutil.copyfileobj(self.open(), file)
        return path

    def done(self) -> float:
        """Return the share of the file that the open stream has read."""
        return self._file.tell() / max(self._size, 1)

    def unpacked_size(self) -> float:
        """Return the size in bytes, estimated from the start if the file is compressed."""
        if not self.compression:
            return self._size
        stream = self.open()
        unpacked = len(stream.read(_PROBE_BYTES))
        return unpacked / self.done() if unpacked == _PROBE_BYTES else unpacked

    def _only_member(self, archive: zipfile.ZipFile) -> IO[bytes]:
        members = [
            member
            for member in archive.infolist()
            if not member.is_dir() and not PurePosixPath(member.filename).name.startswith(".")
        ]
        if len(members) != 1:
            inside = listed(member.filename for member in members) or "no file"
            raise InputError(
                f"{self.name} holds {inside}. Unpack it, and open the table that you want.", "file"
            )
        try:
            return archive.open(members[0])
        except RuntimeError:
            raise InputError(
                f"{self.name} has a password, or is packed in an unusual way. Unpack it first.",
                "file",
            ) from None


class _Borrowed(io.RawIOBase):
    """A view of a file that wrappers may close freely."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = cast(io.BufferedIOBase, file)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        return self._file.readinto(buffer)

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        return self._file.seek(offset, whence)


@contextmanager
def open_origin(location: str) -> Iterator[ByteSource]:
    """Open a path, or standard input for "-". Faults met while reading become input errors."""
    path = Path(location).expanduser() if location.startswith("~/") else Path(location)
    name = "standard input" if location == "-" else path.name
    with ExitStack() as stack, _reported(name), enough_memory(name):
        file = _standard_input() if location == "-" else stack.enter_context(_open_path(path))
        if piped := location == "-" or not file.seekable():
            spool = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(file, spool)
            file = spool
        origin = ByteSource(name, file, None if piped else path)
        with origin.resources:
            yield origin


@contextmanager
def _reported(name: str) -> Iterator[None]:
    """Turn the faults of a damaged or unreadable file into input errors."""
    try:
        yield
    except PermissionError:
        raise InputError(f"{name} may not be read. Check its permissions.", "file") from None
    except _DAMAGE as error:
        raise InputError(
            f"{name} cannot be read, and may be damaged or cut short ({error}). "
            "Copy or export it again.",
            "file",
        ) from None


def _standard_input() -> IO[bytes]:
    if sys.stdin is None or sys.stdin.isatty():
        raise InputError(
            "Nothing is piped to standard input. Pipe a table, or name a file.", "file"
        )
    return sys.stdin.buffer


def _open_path(path: Path) -> IO[bytes]:
    if re.match(r"[a-z][a-z0-9]+:/", str(path)) and not path.exists():
        raise InputError(
            "foldwise does not read URLs, except PostgreSQL's. Download the file and open it.",
            "file",
        )
    if path.is_dir():
        raise InputError(f"{path} is a folder. Name a file in it. {_nearest('', path)}", "file")
    if not path.exists():
        raise InputError(f"{path} was not found. {_nearest(path.name, path.parent)}", "file")
    if path.is_char_device() or path.is_block_device():
        raise InputError(f"{path} is a device. Name a file that holds a table.", "file")
    return path.open("rb")


def _nearest(name: str, folder: Path) -> str:
    """Return a sentence that offers a file in `folder`, or a sample, in place of `name`."""
    files = sorted(path.name for path in folder.glob("[!.]*.*"))
    if not name:
        return suggest(name, files) if files else ""
    hint = suggest(name, [*files, *SAMPLES])
    if hint.startswith("Did you mean"):
        return hint
    return f"Check the path, or open a sample: {', '.join(SAMPLES)}."
