"""The stored tables: each kept once, by content hash, for as long as a run uses it."""

from __future__ import annotations

import shutil
from collections.abc import Collection
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.errors import StoreError
from foldwise.runs.store.files import (
    checksum,
    make_folder,
    mark,
    names_in,
    reading,
    replacing,
    size_of,
    write_file,
)
from foldwise.runs.store.locks import hold

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_VALUES = "table.parquet"
_CHECKSUM = "table.crc32"
_USERS = "used-by"


class Tables:
    def __init__(self, root: Path) -> None:
        self._folder = root / "tables"
        self._runs = root / "runs"

    def keep(self, table: Table, run_id: str) -> str:
        """Store a table for a run, unless an intact copy is there, and return its hash."""
        from foldwise.datasets.storage import content_hash, save_table

        digest = content_hash(table)
        folder = self._folder / self.share(digest, run_id)
        with hold(folder / ".lock"):
            if not _is_intact(folder):
                with replacing(folder / _VALUES) as draft:
                    save_table(table, draft)
                    write_file(folder / _CHECKSUM, _checksum(draft))
        return digest

    def share(self, digest: str, run_id: str) -> str:
        """Note that a run uses a table, and return its hash."""
        make_folder(self._folder)
        with hold(self._folder / ".lock"):
            make_folder(self._folder / digest / _USERS)
            mark(self._folder / digest / _USERS / run_id)
        return digest

    def load(self, digest: str, account: bytes) -> Table:
        from foldwise.datasets.storage import load_table

        path = self._folder / digest / _VALUES
        if not _is_intact(path.parent):
            advice = "Training on the same data again puts it back."
            raise StoreError(f"The stored table {path} is damaged or missing. {advice}")
        with reading(path):
            return load_table(path, account)

    def size(self, digest: str) -> int:
        """Return the bytes that a table takes on disk."""
        return size_of(self._folder / digest)

    def sweep(self) -> None:
        """Delete the tables whose runs are all gone."""
        if not self._folder.exists():
            return
        with hold(self._folder / ".lock"):
            for digest in names_in(self._folder):
                if not self._any_left(names_in(self._folder / digest / _USERS)):
                    shutil.rmtree(self._folder / digest, ignore_errors=True)

    def _any_left(self, run_ids: Collection[str]) -> bool:
        # A run is a draft, with a dot before its name, until it is whole.
        names = (name for run_id in run_ids for name in (f".{run_id}", run_id))
        return any((self._runs / name).exists() for name in names)


def _is_intact(folder: Path) -> bool:
    try:
        return (folder / _CHECKSUM).read_bytes() == _checksum(folder / _VALUES)
    except OSError:
        return False


def _checksum(path: Path) -> bytes:
    return checksum(path, path.stat().st_size)
