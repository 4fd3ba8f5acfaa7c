"""A demo's temporary store and working folder."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldwise.datasets.location import split_table
from foldwise.demo_guard import CONFINED
from foldwise.recipe.files import is_pattern
from foldwise.runs.jobs import control
from foldwise.runs.store.liveness import LOCK
from foldwise.runs.store.locks import is_held
from foldwise.runs.store.root import Store
from foldwise.tui.demo.lesson_file import with_files

_SHUTDOWN_SECONDS = 10.0


class DemoStore(Store):
    """Its runs are numbered, so that a demo's keys and captions can name them."""

    def __init__(self, root: Path) -> None:
        super().__init__(root)
        self._numbers = count(1)

    def _new_id(self) -> str:
        return f"demo{next(self._numbers):04d}"


@contextmanager
def demo_store() -> Iterator[DemoStore]:
    """Confine this process, and the worker that it starts, to a new store and an empty folder."""
    with TemporaryDirectory(prefix="foldwise-demo-", ignore_cleanup_errors=True) as name:
        own = Path(name).resolve()
        store, folder = DemoStore(own / "store"), own / "files"
        folder.mkdir()
        with environment({"FOLDWISE_HOME": str(store.root), CONFINED: "1"}), chdir(folder):
            try:
                with control.warm_up(store):
                    yield store
            finally:
                _stop_worker(store)


def link_tables(options: Mapping[str, Any]) -> dict[str, Any]:
    """Link the options' files into the working folder, so that no screen shows where they are."""
    return with_files(options, _linked)


def _linked(file: str) -> str:
    if is_pattern(file):
        return file
    path = split_table(file)[0]
    link = Path(Path(path).name)
    while link.exists() and not link.samefile(path):
        link = link.with_name(f"test-{link.name}")
    if not link.exists():
        link.symlink_to(path)
    return str(link) + file.removeprefix(path)


@contextmanager
def environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    """Set environment variables for a while. None removes one."""

    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in changes}
    apply(changes)
    try:
        yield
    finally:
        apply(before)


def _stop_worker(store: Store) -> None:
    """Stop the worker and its jobs by moving the store, and wait for their last writes."""
    if not store.root.exists():
        return
    moved = Store(store.root.rename(store.root.with_name("ended")))
    deadline = time.monotonic() + _SHUTDOWN_SECONDS
    while time.monotonic() < deadline and any(is_held(run.folder / LOCK) for run in moved.runs()):
        time.sleep(0.02)
