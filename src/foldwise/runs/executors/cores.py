"""Sharing the cores that this user may use among jobs, processes and threads."""

import os
import sys
from contextlib import AbstractContextManager, suppress
from functools import cache, lru_cache

from threadpoolctl import ThreadpoolController

from foldwise.runs.store.files import make_folder, mark, names_in
from foldwise.runs.store.liveness import LOCK, this_host
from foldwise.runs.store.locks import is_held
from foldwise.runs.store.run import StoredRun


@cache
def usable_cores() -> int:
    """Return the cores that affinity and cgroup limits leave us."""
    from joblib import cpu_count

    return int(cpu_count())


class CoreShare:
    """A job's part of this host's cores, which grows and shrinks as other jobs end and start."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._asked = run.spec.jobs
        self._folder = run.root / "hosts" / this_host() / "running"

    def __enter__(self) -> "CoreShare":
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


def limited_threads(most: int) -> AbstractContextManager[object]:
    """Return a context that gives BLAS and OpenMP `most` threads, or `OMP_NUM_THREADS` if fewer.

    BLAS takes its limit from the main thread, and OpenMP has one for each thread.
    """
    allowed = os.environ.get("OMP_NUM_THREADS", "")
    threads = min(most, int(allowed) or most) if allowed.isdecimal() else most
    pools = _thread_pools(len(sys.modules))
    # Setting even the same number makes OpenBLAS start its threads again after a fork.
    others = [pool.filepath for pool in pools.lib_controllers if pool.num_threads != threads]
    limit: AbstractContextManager[object] = pools.select(filepath=others).limit(limits=threads)
    return limit


@lru_cache(maxsize=1)
def _thread_pools(modules: int) -> ThreadpoolController:
    """Find the thread pools. This is slow, so it is cached until another module is imported."""
    return ThreadpoolController()
