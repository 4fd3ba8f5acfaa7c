"""File locks that end with their process, so a held lock shows that the process is alive."""

from __future__ import annotations

import errno
import fcntl
import time
from pathlib import Path
from typing import BinaryIO
from weakref import WeakSet

from foldwise.errors import StoreError
from foldwise.runs.store.files import private, writing

_held: WeakSet[Lock] = WeakSet()
_UNSUPPORTED = (errno.ENOLCK, errno.ENOSYS, errno.EOPNOTSUPP, errno.ENOTSUP, errno.EINVAL)


class Lock:
    """A held lock on a file. It lasts until released, dropped, or its process ends."""

    def __init__(self, file: BinaryIO) -> None:
        self.file = file
        _held.add(self)

    def release(self) -> None:
        self.file.close()

    def __enter__(self) -> Lock:
        return self

    def __exit__(self, *_: object) -> None:
        self.release()

    def __del__(self) -> None:
        self.release()


def hold(path: Path, *, shared: bool = False) -> Lock:
    """Return the lock on `path`, waiting for it if need be."""
    with writing(path):
        lock = _unlocked(path)
        _flock(lock.file, fcntl.LOCK_SH if shared else fcntl.LOCK_EX)
    return lock


def try_to_hold(path: Path, patience: float = 0.5) -> Lock | None:
    """Return the lock on `path`, or None if it stays taken. `is_held` takes it for an instant."""
    deadline = time.monotonic() + patience
    with writing(path):
        lock = _unlocked(path)
        while not _take(lock.file, fcntl.LOCK_EX):
            if time.monotonic() >= deadline:
                return None
            time.sleep(0.005)
    return lock


def is_held(path: Path, *, shared: bool = False) -> bool:
    """Return whether a living process holds `path`. Writes nothing."""
    try:
        with path.open("r+b" if shared else "rb") as file:
            return not _take(file, fcntl.LOCK_EX if shared else fcntl.LOCK_SH)
    except FileNotFoundError:
        return False


def drop_inherited() -> None:
    """In a forked child, close the copies that would keep the parent's locks alive."""
    for lock in list(_held):
        lock.release()


def _unlocked(path: Path) -> Lock:
    return Lock(open(path, "a+b", buffering=0, opener=private))


def _flock(file: BinaryIO, kind: int) -> None:
    try:
        fcntl.flock(file, kind)
    except OSError as error:
        if error.errno not in _UNSUPPORTED:
            raise
        raise StoreError(
            f"{Path(file.name).parent} is on a file system without file locks (flock), which the "
            "store needs. Set FOLDWISE_HOME to a folder on another disk, such as a local one."
        ) from error


def _take(file: BinaryIO, kind: int) -> bool:
    try:
        _flock(file, kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True
