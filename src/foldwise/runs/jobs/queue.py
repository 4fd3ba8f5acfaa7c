"""The folder through which the app and the commands reach this host's worker."""

import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

from foldwise.runs.store.files import make_folder, mark, names_in, private, writing
from foldwise.runs.store.liveness import LOCK, this_host
from foldwise.runs.store.locks import Lock, hold, is_held


class Queue:
    """One queue per installation, so that a job runs with the libraries that checked it.

    Different Dask settings in the environment, such as certificates, also get separate queues.
    """

    def __init__(self, root: Path) -> None:
        self.root = root
        dask = sorted(pair for pair in os.environ.items() if pair[0].startswith("DASK_"))
        self.name = f"worker-{hashlib.sha256(ascii([sys.prefix, dask]).encode()).hexdigest()[:8]}"
        self.folder = root / "hosts" / this_host() / self.name
        self.jobs = self.folder / "jobs"
        self.requests = self.folder / "requests"
        self.answers = self.folder / "answers"
        self.log = self.folder / "worker.log"

    def prepare(self) -> None:
        for folder in (self.jobs, self.requests, self.answers):
            make_folder(folder)

    def add(self, run_id: str) -> None:
        self.prepare()
        mark(self.jobs / f"{time.time_ns():020d}-{run_id}")
        self.summon()

    def take(self) -> str | None:
        """Return the id of the run or comparison that has waited longest."""
        for ticket in names_in(self.jobs):
            (self.jobs / ticket).unlink()
            return ticket.partition("-")[2]
        return None

    @property
    def has_jobs(self) -> bool:
        return bool(names_in(self.jobs))

    @property
    def has_work(self) -> bool:
        return self.has_jobs or bool(names_in(self.requests))

    @property
    def has_worker(self) -> bool:
        return is_held(self.folder / LOCK)

    def want(self) -> Lock:
        """Return a lock that keeps an idle worker from leaving at once."""
        self.prepare()
        return hold(self.folder / "wanted", shared=True)

    @property
    def is_wanted(self) -> bool:
        return is_held(self.folder / "wanted", shared=True)

    def gate(self) -> Lock:
        """Return the lock that is held while a worker starts or exits, so that no job is missed."""
        return hold(self.folder / "gate")

    def summon(self) -> None:
        """Start a worker, detached from the terminal, unless there is one."""
        with self.gate():
            if self.has_worker:
                return
            # The worker inherits its lock, so it counts as alive before it has imported a thing.
            with (
                hold(self.folder / LOCK) as lock,
                writing(self.log),
                open(self.log, "wb", opener=private) as log,
            ):
                fd = lock.file.fileno()
                subprocess.run(
                    [sys.executable, "-P", "-m", "foldwise.runs.worker.main", self.root, str(fd)],
                    stdin=subprocess.DEVNULL,
                    stdout=log,
                    stderr=log,
                    pass_fds=[fd],
                    start_new_session=True,
                    cwd="/",
                )
