"""The worker's side of the queue: a process for each job, started in order and watched."""

from __future__ import annotations

import os
from contextlib import suppress

from foldwise.errors import FoldwiseError
from foldwise.registry import find_analysis
from foldwise.runs.executors.children import Child
from foldwise.runs.executors.cores import limited_threads, usable_cores
from foldwise.runs.jobs.control import record_cancelled
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.jobs.training import train
from foldwise.runs.store.comparisons import Comparison, find_comparison
from foldwise.runs.store.liveness import LOCK, record_cause, recorded_cause
from foldwise.runs.store.locks import is_held, try_to_hold
from foldwise.runs.store.run import CANCEL, StoredRun
from foldwise.runs.store.state import Status

# Each job holds its own copy of its table.
_MOST_AT_ONCE = 4


class JobLauncher:
    def __init__(self, queue: Queue) -> None:
        self._queue = queue
        self._running: dict[Child, StoredRun] = {}
        self._comparing: dict[Child, list[StoredRun]] = {}

    def poll(self) -> bool:
        """Clean up ended jobs and start queued ones. Return whether any is running."""
        waiting = self._queue.has_jobs
        for child, run in list(self._running.items()):
            if (run.folder / CANCEL).exists() and _is_preparing(run):
                child.kill()  # nothing is fitted yet, and loading a table delays a cancel
            elif waiting and not is_held(run.folder / LOCK) and _is_done(run):
                child.kill()  # it is only precomputing the run's JSON
            if child.has_ended():
                del self._running[child]
                _record_exit(child, run)
        for child in [child for child in self._comparing if child.has_ended()]:
            for run in self._comparing.pop(child):
                _record_exit(child, run)
        while len(self._running) + len(self._comparing) < min(usable_cores(), _MOST_AT_ONCE):
            if (run_id := self._queue.take()) is None:
                break
            run = StoredRun(self._queue.root / "runs" / run_id)
            if comparison := find_comparison(self._queue.root, run_id):
                with suppress(FoldwiseError):
                    runs = list(comparison.runs().values())
                    self._comparing[Child(_compare, comparison)] = runs
            elif run.state().status is Status.QUEUED:
                self._running[Child(_run_job, run)] = run
        return bool(self._running or self._comparing)


def _is_preparing(run: StoredRun) -> bool:
    state = run.state()
    return state.status is Status.RUNNING and not state.total


def _is_done(run: StoredRun) -> bool:
    return run.state().status is Status.DONE


def _record_exit(child: Child, run: StoredRun) -> None:
    child.connection.close()
    if child.exit_code == 0 or _is_done(run):
        return
    if (run.folder / CANCEL).exists():
        with suppress(FoldwiseError):
            record_cancelled(run)
    elif not recorded_cause(run.folder):
        record_cause(run.folder, f"Its process {child.cause_of_death()}.")


def _run_job(_: object, run: StoredRun) -> None:
    # An expected failure is in the run's state by the time that it is raised.
    with suppress(FoldwiseError), limited_threads(1):
        lock = try_to_hold(run.folder / LOCK, patience=5)
        if lock is None or run.state().status is not Status.QUEUED:
            return
        with lock:
            train(run, None, Tracker(run, None), isolate=True)
        if _is_done(run):
            os.nice(10)
            run.document()  # which may compute and store what a later `show --json` needs


def _compare(_: object, comparison: Comparison) -> None:
    find_analysis(comparison.plan.analysis).run_comparison(comparison)
