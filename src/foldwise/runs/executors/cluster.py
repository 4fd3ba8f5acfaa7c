"""Fitting on a Dask cluster. We are only its client, and listen on no port.

Dask cannot stop a task that has begun, so each task fits in a child process of its worker. That
makes cancelling, skipping and crashing work as they do on one machine.
"""

from __future__ import annotations

import logging
import pickle
import queue
import secrets
import threading
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

from foldwise.demo_guard import refuse_if_confined
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.units import Candidate, Unit
from foldwise.errors import InputError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.executors.executor import Ended, ExecutorLost, OnStart
from foldwise.runs.executors.processes import Processes
from foldwise.runs.store.header import installed_versions

_TIMEOUT = 3.0
_WAIT = 0.05
_RECOUNT_EVERY = 1.0
_FETCH_SECONDS = 3.0
_MANUAL = "docs/cluster.md shows how to start a scheduler and workers safely."


def connect(address: str) -> Any:
    """Return a client of a scheduler that has workers, all with the versions that we have."""
    refuse_if_confined("connect to a cluster")
    try:
        from distributed import Client
    except ImportError:
        advice = 'Install it, here and on the workers: pip install ".[cluster]"'
        raise InputError(f"A cluster needs Dask. {advice}", "cluster") from None
    logging.getLogger("distributed").setLevel(logging.CRITICAL)
    try:
        with ignoring_warnings():
            client = Client(address, timeout=_TIMEOUT, set_as_default=False)
    except (OSError, ValueError, AssertionError, RuntimeError, TypeError) as error:
        raise InputError(
            f"Cannot reach a Dask scheduler at {address}. Check that it is running, that the "
            "address looks like tls://HOST:8786, and that Dask's configuration here names the "
            f"scheduler's certificates. {_MANUAL}",
            "cluster",
        ) from error
    try:
        _check_workers(client, address)
    except BaseException:
        client.close()
        raise
    return client


def _check_workers(client: Any, address: str) -> None:
    try:
        client.wait_for_workers(1, timeout=_TIMEOUT)
    except TimeoutError:
        message = f"The scheduler at {address} has no workers. {_MANUAL}"
        raise InputError(message, "cluster") from None
    for worker, versions in client.run(installed_versions, on_error="return").items():
        if not isinstance(versions, OSError):  # it has just left
            _check_versions(worker, versions, installed_versions())


def _check_versions(worker: str, theirs: dict[str, str] | Exception, ours: dict[str, str]) -> None:
    if isinstance(theirs, Exception):
        fault = f"cannot run foldwise ({theirs})"
    else:
        fault = ", ".join(
            f"has {name} {theirs.get(name, 'missing')} where this machine has {version}"
            for name, version in ours.items()
            if _release(name, theirs.get(name, version)) != _release(name, version)
        )
    if fault:
        advice = "Install the same versions on every worker."
        raise InputError(f"The Dask worker {worker} {fault}. {advice}", "cluster")


def _release(name: str, version: str) -> str:
    return version.rpartition(".")[0] if name == "python" else version


@dataclass(frozen=True)
class _Task:
    unit: Unit
    worker: str
    future: Any


class Cluster:
    def __init__(self, problem: BaseProblem, address: str, most: int | None) -> None:
        self._address = address
        with self._interrupting_on_failure():
            self._client = connect(address)
        self._most = most
        self._topic = f"foldwise-{secrets.token_hex(8)}"
        self._events: queue.SimpleQueue[tuple[int, int | None]] = queue.SimpleQueue()
        self._running: dict[int, _Task] = {}
        self._threads: dict[str, int] = {}
        self._held: dict[str, Any] = {}
        self._recount_due, self._fetch_seconds = 0.0, _FETCH_SECONDS
        self._client.subscribe_topic(self._topic, lambda event: self._events.put(event[1]))
        # Scattered data dies with its holder. The scheduler keeps a task, and can run it again.
        with ignoring_warnings():  # that the task is large
            self._packed = self._task("problem", None, bytes, pickle.dumps(_WorkerProblem(problem)))

    def width(self) -> int:
        if time.monotonic() >= self._recount_due:
            self._recount_due = time.monotonic() + _RECOUNT_EVERY
            self._threads = self._count_threads()
            self._held = {at: held for at, held in self._held.items() if at in self._threads}
        threads = sum(self._threads.values())
        return min(threads, self._most or threads)

    def submit(self, ticket: int, unit: Unit, peers: int) -> None:
        busy = Counter(task.worker for task in self._running.values())
        worker = min(self._threads, key=lambda each: busy[each] / self._threads[each])
        if worker not in self._held:
            # Each has its own: Dask drops spare copies of a shared one, and then sends no work.
            self._held[worker] = self._task(f"site-{ticket}", worker, pickle.loads, self._packed)
        arguments = self._held[worker], unit, self._topic, ticket
        future = self._task(f"unit-{ticket}", worker, _perform, *arguments)
        future.add_done_callback(lambda _: self._events.put((ticket, None)))
        self._running[ticket] = _Task(unit, worker, future)

    def collect(self, on_start: OnStart) -> list[Ended]:
        try:
            ticket, place = self._events.get(timeout=_WAIT)
        except queue.Empty:
            return []
        if ticket not in self._running:
            return []
        if place is not None:
            on_start(ticket, self._running[ticket].unit.candidates[place])
            return []
        return self._ended(ticket)

    def kill(self, ticket: int) -> None:
        if running := self._running.pop(ticket, None):
            running.future.release()

    def close(self) -> None:
        self._client.close(timeout=_TIMEOUT)

    def _task(self, name: str, worker: str | None, *call: Any) -> Any:
        """Return the future of a call, which another worker takes over if its own is lost."""
        place = {"workers": [worker], "allow_other_workers": True} if worker else {}
        with self._interrupting_on_failure():
            return self._client.submit(*call, key=f"{self._topic}-{name}", **place)

    def _ended(self, ticket: int) -> list[Ended]:
        with self._interrupting_on_failure():
            try:
                ended: Ended = self._running[ticket].future.result(timeout=self._fetch_seconds)
            except TimeoutError:  # the link is slow, or the worker died and none took over
                self._fetch_seconds *= 2
                self._events.put((ticket, None))
                return []
        del self._running[ticket]
        return [ended]

    def _count_threads(self) -> dict[str, int]:
        if self._client.status != "running":
            raise self._lost()
        with self._interrupting_on_failure():
            threads: dict[str, int] = self._client.nthreads()
        if not threads:
            raise self._lost()
        return threads

    @contextmanager
    def _interrupting_on_failure(self) -> Iterator[None]:
        """Turn cluster errors into `ExecutorLost`, so that the run can be resumed."""
        try:
            yield
        except InputError as error:
            raise ExecutorLost(str(error)) from error
        except Exception as error:
            from distributed import KilledWorker
            from distributed.client import ClosedClientError

            if isinstance(error, OSError | CancelledError | KilledWorker | ClosedClientError):
                raise self._lost() from error
            raise

    def _lost(self) -> ExecutorLost:
        return ExecutorLost(
            f"The Dask cluster at {self._address} has gone, or has lost its workers."
        )


class _WorkerProblem:
    """The problem as a Dask worker holds it, with a child process for each of its threads."""

    def __init__(self, problem: BaseProblem, versions: dict[str, str] | None = None) -> None:
        self.problem = problem
        self.versions = versions or installed_versions()
        self._processes: dict[int, Processes] = {}

    def __reduce__(self) -> tuple[Any, ...]:
        return _WorkerProblem, (self.problem, self.versions)

    def __del__(self) -> None:
        for processes in self._processes.values():
            processes.close()

    def processes(self) -> Processes:
        fresh = Processes(self.problem, lambda: 1, fork=False)
        return self._processes.setdefault(threading.get_ident(), fresh)


def _perform(held: _WorkerProblem, unit: Unit, topic: str, ticket: int) -> Ended:
    """Fit a unit on a Dask worker, unless it is cancelled first."""
    from distributed import Reschedule, get_worker

    worker, processes = get_worker(), held.processes()
    _check_versions(worker.address, installed_versions(), held.versions)  # it may be a new one
    task = worker.state.tasks[worker.get_current_task()]

    def on_start(ticket: int, candidate: Candidate) -> None:
        worker.log_event(topic, (ticket, unit.candidates.index(candidate)))

    processes.submit(ticket, unit, peers=1)
    while task.state != "cancelled" and worker.status.name in ("running", "paused"):
        for ended in processes.collect(on_start):
            return ended
    processes.kill(ticket)
    raise Reschedule
