"""Sharing the cores that this user may use among jobs, processes and threads."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache

from threadpoolctl import ThreadpoolController

from foldwise.runs.files import make_folder, mark, names_in
from foldwise.runs.liveness import LOCK, this_host
from foldwise.runs.locks import is_held
from foldwise.runs.stored import StoredRun


@cache
def usable_cores() -> int:
    """Return the cores that affinity and cgroup limits leave us."""
    from joblib import cpu_count

    return int(cpu_count())


class Share:
    """A job's part of this host's cores, which grows and shrinks as other jobs end and start."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._asked = run.spec.jobs
        self._folder = run.root / "hosts" / this_host() / "running"

    def __enter__(self) -> "Share":
        make_folder(self._folder)
        mark(self._folder / self._run.id)
        return self

    def __exit__(self, *_: object) -> None:
        self._leave(self._run.id)

    def cores(self) -> int:
        others = [name for name in names_in(self._folder) if name != self._run.id]
        living = [name for name in others if is_held(self._run.folder.parent / name / LOCK)]
        for name in set(others) - set(living):
            self._leave(name)
        even, spare = divmod(usable_cores(), len(living) + 1)
        place = sum(name < self._run.id for name in living)
        share = max(1, even + (place < spare))
        return min(share, self._asked) if self._asked and self._asked > 0 else share

    def _leave(self, name: str) -> None:
        with suppress(OSError):
            (self._folder / name).unlink()


@contextmanager
def limited_threads(most: int) -> Iterator[None]:
    """Keep BLAS and OpenMP to `most` threads, or to fewer where the user has set fewer."""
    pools = [(pool, pool.num_threads) for pool in ThreadpoolController().lib_controllers]
    over = [(pool, threads) for pool, threads in pools if threads > most]
    for pool, _ in over:
        pool.set_num_threads(most)
    try:
        yield
    finally:
        for pool, threads in over:
            pool.set_num_threads(threads)


def give_way() -> None:
    """Lower this process's priority, so that the app and the shell stay quick."""
    os.nice(5)
