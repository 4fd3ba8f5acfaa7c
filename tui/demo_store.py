"""Where a demo lives: a store and a working folder of its own, both gone afterwards."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import chdir, contextmanager
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from foldwise.datasets.samples import SAMPLES
from foldwise.runs import jobs
from foldwise.runs.confinement import CONFINED
from foldwise.runs.liveness import LOCK
from foldwise.runs.locks import is_held
from foldwise.runs.store import Store

_LONGEST_GOODBYE = 10.0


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
                with jobs.warm_up(store):
                    yield store
            finally:
                _dismiss_worker(store)


def bring_tables(options: Mapping[str, Any]) -> dict[str, Any]:
    """Link the options' files into the working folder, so that no screen shows where they are."""
    brought = dict(options)
    for key in ("file", "test_file"):
        if (file := options.get(key)) and file not in SAMPLES:
            link = Path(Path(file).name)
            if link.exists():
                link = link.with_name(f"test-{link.name}")
            link.symlink_to(file)
            brought[key] = str(link)
    return brought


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


def _dismiss_worker(store: Store) -> None:
    """A worker leaves when its folder does, and its jobs with it. Wait for their last writes."""
    if not store.root.exists():
        return
    moved = Store(store.root.rename(store.root.with_name("ended")))
    deadline = time.monotonic() + _LONGEST_GOODBYE
    while time.monotonic() < deadline and any(is_held(run.folder / LOCK) for run in moved.runs()):
        time.sleep(0.02)
