"""Reading and writing the store's files: private, atomic, and with clear errors."""

import errno
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar

from foldwise.errors import FoldwiseError, StoreError

T = TypeVar("T")


class DamagedError(StoreError):
    """A file is missing, or is not what was written."""


def default_root() -> Path:
    """Return the store's folder: `$FOLDWISE_HOME`, or else the user's data folder."""
    if home := os.environ.get("FOLDWISE_HOME"):
        return Path(home).expanduser()
    from platformdirs import user_data_path

    return user_data_path("foldwise")


def private(path: str, flags: int) -> int:
    """An `opener` that creates a file for its owner alone, whatever the umask."""
    return os.open(path, flags, 0o600)


def make_folder(path: Path, *, parents: bool = True) -> None:
    """Create a folder for its owner alone. Within a run, which may be deleted, make no parents."""
    with writing(path):
        if parents and not path.parent.exists():
            make_folder(path.parent)
        path.mkdir(mode=0o700, exist_ok=True)


@contextmanager
def writing(path: Path) -> Iterator[None]:
    """Turn a failure to write `path` into a `StoreError` that says what to do."""
    try:
        yield
    except OSError as error:
        if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            why = "the disk is full, or a quota is used up. Free some space (see `foldwise runs`)"
        elif error.errno in (errno.EROFS, errno.EACCES, errno.EPERM):
            why = "the store is read-only. Make it writable"
        else:
            why = f"{error.strerror or error}. Check that folder"
        advice = "or set FOLDWISE_HOME to another folder."
        raise StoreError(f"Cannot write {path}: {why}, {advice}") from error


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Turn a failure to read or decode `path` into a `StoreError` that says what to do."""
    try:
        yield
    except (FoldwiseError, MemoryError):
        raise
    except PermissionError as error:
        raise StoreError(f"Cannot read {path}: permission denied. Check its owner.") from error
    except Exception as error:  # unpickling a damaged file can raise anything
        fault = "missing" if isinstance(error, FileNotFoundError) else "damaged"
        raise DamagedError(f"{path} is {fault}. Delete the run and train it again.") from error


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield an empty private file, which takes the place of `path` if the block succeeds."""
    draft = path.with_name(f".{path.name}.{os.urandom(4).hex()}")
    with writing(path):
        draft.touch(mode=0o600)
        try:
            yield draft
            draft.replace(path)
        except BaseException:
            draft.unlink(missing_ok=True)
            raise


def write_file(path: Path, content: bytes) -> None:
    """Replace `path` in one step. Its folder must exist."""
    # Appending spares the truncation, which makes ext4 flush the file on closing.
    with replacing(path) as draft, draft.open("ab") as file:
        file.write(content)


def write_json(path: Path, value: object) -> None:
    import msgspec

    write_file(path, msgspec.json.encode(value))


def read_json(path: Path, shape: type[T]) -> T:
    with reading(path):
        content = path.read_bytes()
    import msgspec  # A new user has no file, and so gets the first frame sooner.

    with reading(path):
        return msgspec.json.decode(content, type=shape)


def checksum(path: Path, size: int) -> bytes:
    """Return the CRC-32 of a file's first `size` bytes, in hexadecimal."""
    crc = 0
    with path.open("rb") as file:
        while block := file.read(min(1 << 20, size - file.tell())):
            crc = zlib.crc32(block, crc)
    return b"%08x" % crc


def mark(path: Path) -> None:
    """Create an empty marker file."""
    with writing(path):
        path.touch(mode=0o600)


def names_in(folder: Path) -> list[str]:
    """Return the sorted names in a folder, without drafts. A missing folder has none."""
    try:
        with os.scandir(folder) as entries:
            return sorted(entry.name for entry in entries if not entry.name.startswith("."))
    except FileNotFoundError:
        return []
    except OSError as error:
        advice = "Check that folder, or set FOLDWISE_HOME to another."
        raise StoreError(f"Cannot read {folder}: {error.strerror}. {advice}") from error


def size_of(folder: str | Path) -> int:
    """Return the bytes of the files under a folder, which may change meanwhile."""
    try:
        with os.scandir(folder) as entries:
            return sum(size_of(e.path) if e.is_dir() else e.stat().st_size for e in entries)
    except FileNotFoundError:
        return size_of(folder) if Path(folder).exists() else 0
