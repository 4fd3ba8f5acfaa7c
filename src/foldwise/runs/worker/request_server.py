"""The worker's side of requests: child processes that serve them, and cache the last run."""

from __future__ import annotations

import os
import pickle
import traceback
import warnings
from contextlib import suppress
from functools import lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from foldwise.errors import FoldwiseError, RunError
from foldwise.runs.executors.children import Child
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.store.files import names_in, write_file
from foldwise.runs.store.locks import is_held
from foldwise.runs.store.run import StoredRun

_MOST_AT_ONCE = 4


class RequestServer:
    """Serves requests in parallel, and stops one when its caller releases its lock."""

    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._busy: dict[str, Child] = {}
        self._idle: Child | None = None

    def poll(self) -> bool:
        """Collect finished requests and start new ones. Return whether any is in progress."""
        for name in names_in(self._queue.requests):
            if not is_held(self._queue.requests / name):
                self._drop(name)
            elif name in self._busy:
                self._receive(name)
            elif len(self._busy) < _MOST_AT_ONCE:
                self._start(name)
        return bool(self._busy)

    def close(self) -> None:
        for child in filter(None, [*self._busy.values(), self._idle]):
            child.stop()

    def _start(self, name: str) -> None:
        if self._idle and self._idle.has_ended():
            self._idle = None
        self._busy[name], self._idle = self._idle or Child(_serve), None
        self._busy[name].send((self._queue.requests / name).read_bytes())

    def _receive(self, name: str) -> None:
        child = self._busy[name]
        if not child.connection.poll():
            return
        try:
            answer = child.connection.recv_bytes()
        except (EOFError, OSError):
            answer = pickle.dumps(RunError(f"The worker's process {child.cause_of_death()}."))
        with suppress(FoldwiseError):  # the asker sees a request that went with no answer
            write_file(self._queue.answers / name, answer)
        (self._queue.requests / name).unlink()
        del self._busy[name]
        if self._idle:
            self._idle.kill()
        self._idle = child

    def _drop(self, name: str) -> None:
        if child := self._busy.pop(name, None):
            child.stop()
        (self._queue.requests / name).unlink()


def _serve(connection: Connection[Any, Any]) -> None:
    warnings.simplefilter("ignore")
    while True:
        connection.send_bytes(_answer(connection.recv()))


def _answer(request: bytes) -> bytes:
    try:
        folder, function, args, kwargs, umask = pickle.loads(request)
        os.umask(umask)  # Exports follow the asker's. The store's files set their own mode.
        if folder:
            run = _run(folder)
            run.check_present()
            args = (run, *args)
        with limited_threads(1):
            return pickle.dumps(function(*args, **kwargs))
    except FoldwiseError as error:
        return pickle.dumps(error)
    except MemoryError:
        return pickle.dumps(RunError("There is not enough memory for that."))
    except Exception:  # noqa: BLE001 - a bug, raised again in the asker without importing its class
        return pickle.dumps(RuntimeError(f"In the worker:\n{traceback.format_exc()}"))


@lru_cache(maxsize=1)
def _run(folder: Path) -> StoredRun:
    return StoredRun(folder)
