import json
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pandas as pd
import psutil
import pytest

from foldwise.datasets.read import read_table
from foldwise.errors import InputError
from foldwise.runs.executors import cluster
from foldwise.runs.jobs import control
from foldwise.runs.store.journal import Journal
from foldwise.runs.store.state import Status

pytest.importorskip("distributed")

SEARCH = {"model": "random-forest", "param": "n_estimators=10", "grid": "max_depth=1,2,3,4"}
ON_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask:
    """A real scheduler and its workers, on loopback."""

    def __init__(self, folder):
        self._folder = folder
        self.processes = []
        self.scheduler = self._start("scheduler", "--port", "0")

    def _start(self, role, *options):
        shared = ["--scheduler-file", self._folder / "scheduler.json"]
        command = [sys.executable, "-m", "dask", role, *ON_LOOPBACK, *shared, *options]
        self.processes.append(psutil.Popen(command, cwd=self._folder, stderr=subprocess.DEVNULL))
        return self.processes[-1]

    def add_worker(self):
        return self._start("worker", "--nthreads", "1", "--no-nanny")

    def address(self):
        with suppress(FileNotFoundError, ValueError):
            return json.loads((self._folder / "scheduler.json").read_text())["address"]

    def wait_for_workers(self, count):
        from distributed import Client

        with Client(self.address(), timeout=120) as client:
            client.wait_for_workers(count, timeout=120)

    def drop_spare_copies(self):
        """Do now what the scheduler does by itself every two seconds."""
        from distributed import Client

        with Client(self.address(), timeout=120) as client:
            client.amm.run_once()

    def fitting(self):
        return [child for process in self.processes for child in process.children()]


@pytest.fixture
def dask(tmp_path, until, monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT", 60)
    monkeypatch.setattr("foldwise.engine.training.schedule.UNIT_SECONDS", 0)
    dask = Dask(tmp_path)
    try:
        until(dask.address)
        yield dask
    finally:
        for process in dask.processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()


def after_units(monkeypatch, count, action):
    """Do something once, when some units have been recorded."""
    record, seen = Journal.record, []

    def counted(journal, unit, outcomes):
        record(journal, unit, outcomes)
        seen.append(unit)
        if len(seen) == count:
            action()

    monkeypatch.setattr(Journal, "record", counted)


@pytest.mark.sweep
def test_every_worker_gets_work_though_the_scheduler_drops_spare_copies(
    dask, train, findings, monkeypatch, until
):
    workers = dask.add_worker(), dask.add_worker()
    dask.wait_for_workers(2)
    local, submit = findings(train(**SEARCH)), cluster.Cluster.submit

    def after_a_tidying(executor, *unit, **options):
        dask.drop_spare_copies()
        submit(executor, *unit, **options)

    fitting = []
    monkeypatch.setattr(cluster.Cluster, "submit", after_a_tidying)
    after_units(monkeypatch, 4, lambda: fitting.extend(until(w.children) for w in workers))
    assert findings(train(**SEARCH, cluster=dask.address(), jobs=None)) == local
    assert len(fitting) == 2
    until(lambda: not dask.fitting())


@pytest.mark.sweep
def test_a_race_on_a_cluster_gives_the_local_result(dask, train, findings):
    dask.add_worker()
    dask.wait_for_workers(1)
    race = {"grid": "max_depth=1..6", "search": "race", "metric": "log_loss"}
    local = findings(train(**race))
    assert any(trial.eliminated for trial in local[0].search)
    assert findings(train(**race, cluster=dask.address(), jobs=None)) == local


@pytest.mark.sweep
def test_a_cluster_gives_the_local_result_though_its_first_workers_all_die(
    dask, train, findings, monkeypatch
):
    first = dask.add_worker(), dask.add_worker()
    dask.wait_for_workers(2)
    local = findings(train(**SEARCH))

    def replace_them():
        dask.add_worker()
        dask.wait_for_workers(3)
        for worker in first:
            worker.kill()

    after_units(monkeypatch, 4, replace_them)
    assert findings(train(**SEARCH, cluster=dask.address(), jobs=None)) == local
    assert all(worker.wait() for worker in first)


@pytest.mark.sweep
@pytest.mark.parametrize("lost", ["worker", "scheduler"])
def test_a_lost_cluster_interrupts_the_run_which_resumes_here(
    dask, train, findings, monkeypatch, lost
):
    worker = dask.add_worker()
    dask.wait_for_workers(1)
    after_units(monkeypatch, 4, (worker if lost == "worker" else dask.scheduler).kill)
    run = train(**SEARCH, cluster=dask.address())
    assert (run.state().status, run.state().done) == (Status.INTERRUPTED, 4)
    assert dask.address() in run.state().cause
    run.move(jobs=1, cluster=None, fit_timeout=None)
    assert findings(control.resume_here(run)) == findings(train(**SEARCH))


@pytest.mark.sweep
def test_a_last_worker_that_dies_holding_a_result_interrupts_the_run(dask, train, monkeypatch):
    from distributed import Future

    worker, result = dask.add_worker(), Future.result
    dask.wait_for_workers(1)

    def too_late(future, **options):
        with suppress(psutil.NoSuchProcess):
            worker.kill()
        worker.wait()
        return result(future, **options)

    monkeypatch.setattr(Future, "result", too_late)
    state = train(**SEARCH, cluster=dask.address()).state()
    assert (state.status, state.done) == (Status.INTERRUPTED, 0)


@pytest.mark.sweep
def test_cancelling_stops_the_fit_on_the_worker_and_opens_no_port(dask, store, train, until):
    worker = dask.add_worker()
    dask.wait_for_workers(1)
    noise = read_table(pd.DataFrame(np.random.default_rng(0).normal(size=(2000, 4))))
    endless = {"model": "svm", "param": ["C=1e12", "kernel=poly"], "yes": True}
    with ThreadPoolExecutor() as pool:
        target = list(noise.columns)[-1]
        pool.submit(train, table=noise, target=target, cluster=dask.address(), **endless)
        [run] = until(store.runs)
        until(lambda: run.state().fitting)
        assert dask.fitting()
        ports = psutil.Process().net_connections("inet")
        control.cancel(run)
    assert not [port for port in ports if port.status == psutil.CONN_LISTEN]
    assert run.state().status is Status.CANCELLED
    until(lambda: not dask.fitting())
    assert worker.poll() is None


@pytest.mark.sweep
def test_a_cluster_with_no_workers_or_other_versions_is_refused(dask, store, train, monkeypatch):
    with monkeypatch.context() as hasty, pytest.raises(InputError, match="has no workers"):
        hasty.setattr(cluster, "_TIMEOUT", 3)
        train(cluster=dask.address())

    dask.add_worker()
    dask.wait_for_workers(1)
    monkeypatch.setitem(cluster.installed_versions(), "scikit-learn", "0.24.2")
    with pytest.raises(InputError, match=r"scikit-learn \S+ where this machine has 0.24.2"):
        train(cluster=dask.address())
    assert store.runs() == []


@pytest.mark.parametrize("address", ["tcp://127.0.0.1:{port}", "nonsense://127.0.0.1:{port}"])
def test_an_unreachable_scheduler_is_named_and_leaves_no_run(store, train, monkeypatch, address):
    monkeypatch.setattr(cluster, "_TIMEOUT", 0.2)
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = address.format(port=unanswered.getsockname()[1])
        with pytest.raises(InputError, match=f"Cannot reach a Dask scheduler at {address}"):
            train(cluster=address)
    assert store.runs() == []


def test_resuming_on_an_unreachable_scheduler_keeps_the_recorded_work(stuck, fits, monkeypatch):
    monkeypatch.setattr(cluster, "_TIMEOUT", 0.2)
    run, job = stuck
    control.cancel(run)
    job.wait()
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{unanswered.getsockname()[1]}"
        run.move(jobs=1, cluster=address, fit_timeout=None)
        state = control.resume_here(run).state()
    assert (state.status, "Cannot reach" in state.cause) == (Status.INTERRUPTED, True)
    fits.forget()
    run.move(jobs=1, cluster=None, fit_timeout=None)
    assert control.resume_here(run).state().status is Status.DONE
    assert fits.folds_of(max_depth=1) == []
