"""The detached worker: it imports the libraries once, and forks for each job and request.

It computes nothing itself, so it stays safe to fork, and a job's memory is freed when it ends.
"""

from __future__ import annotations

import os
import sys
import time
from importlib import import_module
from pathlib import Path

from foldwise.gc_tuning import exempt_imports_from_gc
from foldwise.registry import SUPERVISED, find_analysis
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.locks import Lock

_POLL = 0.01
_IDLE_POLL = 0.03
_LONGEST_IDLE = 600.0

_LIKELY = (
    "sklearn.ensemble",
    "sklearn.calibration",
    "statsmodels.regression.linear_model",
    "statsmodels.stats.diagnostic",
)


def serve(queue: Queue, lock: Lock) -> None:
    """Start queued jobs and requests in order, until none is left and no app is open."""
    from foldwise.runs.worker.job_launcher import JobLauncher
    from foldwise.runs.worker.request_server import RequestServer

    jobs, requests = JobLauncher(queue), RequestServer(queue)
    import_module("foldwise.datasets.storage")
    find_analysis(SUPERVISED).preload()
    _ = find_analysis(SUPERVISED).explanations
    installed_versions()
    to_import = list(_LIKELY)
    last_busy = time.monotonic()
    while queue.folder.exists():
        if jobs.poll() | requests.poll():
            last_busy = time.monotonic()
        elif not queue.is_wanted or time.monotonic() - last_busy > _LONGEST_IDLE:
            with queue.gate():
                if not queue.has_work:
                    lock.release()
                    break
        if to_import and (queue.is_wanted or queue.has_work):
            import_module(to_import.pop(0))
        else:
            time.sleep(_POLL if time.monotonic() - last_busy < 1 else _IDLE_POLL)
    requests.close()


def main(root: str, lock_fd: str) -> None:
    # Forking makes init the parent, so whoever started us has no process to wait for.
    if os.fork() == 0:
        os.nice(5)  # so that the app and the shell stay quick
        os.umask(0o077)
        exempt_imports_from_gc()
        serve(Queue(Path(root)), Lock(os.fdopen(int(lock_fd), "rb")))
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
