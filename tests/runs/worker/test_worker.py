import os
import signal
import sys

import numpy as np
import pandas as pd
import pexpect
import psutil
import pytest

from foldwise.analyses.supervised import changes
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.errors import InputError, RunError, StoreError
from foldwise.runs.jobs import control, requests
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.store.state import Status

# libsvm takes many minutes over this, without once returning to Python.
ENDLESS = {"target": "y", "model": "svm", "param": ["C=1e12", "kernel=poly"], "yes": True}


@pytest.fixture(scope="module")
def noise():
    values = np.random.default_rng(0).normal(size=(2000, 4))
    return read_table(pd.DataFrame(values, columns=list("abcy")))


@pytest.fixture
def endless(store, noise, workers, until):
    def start():
        run = control.submit(store, noise, make_spec(ENDLESS))
        until(lambda: run.state().fitting)
        return run

    return start


def test_the_queue_is_first_in_first_out(store, monkeypatch):
    monkeypatch.setattr(Queue, "summon", lambda queue: None)
    queue = Queue(store.root)
    for run_id in "cab":
        queue.add(run_id)
    assert list(iter(queue.take, None)) == list("cab")


def test_eight_jobs_at_once_share_a_worker_which_then_leaves(
    store, iris, spec, train, workers, findings, until
):
    runs = [control.submit(store, iris, spec(seed=seed, jobs=None)) for seed in range(8)]
    assert [control.follow(run).status for run in runs] == [Status.DONE] * 8
    assert findings(runs[5]) == findings(train(seed=5))
    until(lambda: not workers())


def test_cancel_stops_a_native_fit_and_a_queued_job_and_leaves_no_process(
    store, iris, spec, endless, workers, until, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    running = endless()
    waiting = control.submit(store, iris, spec())
    assert waiting.state().status is Status.QUEUED
    assert all(process.nice() > os.nice(0) or process.nice() == 19 for process in workers())
    assert not [port for process in workers() for port in process.net_connections("inet")]
    control.cancel(waiting)
    assert waiting.state().status is Status.CANCELLED
    control.cancel(running)
    assert control.follow(running).status is Status.CANCELLED
    until(lambda: not workers())
    assert waiting.state().done == 0


def test_a_killed_job_or_worker_is_an_interruption_that_can_be_resumed(
    store, iris, spec, endless, workers, until, monkeypatch
):
    monkeypatch.setenv("LOKY_MAX_CPU_COUNT", "1")
    first = endless()
    after = control.submit(store, iris, spec())
    wanted = control.warm_up(store)
    os.kill(first.state().pid, signal.SIGKILL)
    assert "lack of memory" in control.follow(first).cause
    assert control.follow(after).status is Status.DONE

    control.resume(first)
    until(lambda: first.state().fitting)
    waiting = control.submit(store, iris, spec())
    psutil.Process(first.state().pid).parent().kill()
    assert control.follow(first).status is control.follow(waiting).status is Status.INTERRUPTED
    assert "worker ended" in waiting.state().cause
    until(lambda: not workers())
    assert control.resume_here(waiting).state().status is Status.DONE
    wanted.release()


def test_a_detached_job_outlives_its_terminal(store, workers, tmp_path):
    (tmp_path / "sklearn.py").write_text("raise SystemExit('a file of the user was imported')")
    script = """
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
control.submit(Store(), read_table("iris"), make_spec({"target": "species"}))
input("submitted")
"""
    terminal = pexpect.spawn(sys.executable, ["-P", "-c", script], cwd=tmp_path, timeout=120)
    terminal.expect("submitted")
    os.killpg(terminal.pid, signal.SIGHUP)
    terminal.close()
    assert control.follow(store.find("last")).status is Status.DONE


def test_a_run_that_was_deleted_elsewhere_says_so_whatever_is_asked(store, train, workers):
    run = train()
    requests.ask(run, requests.explain, "learned").result()
    store.delete(run)
    asked = [requests.ask(run, requests.open_test), requests.ask(run, changes.retrain)]
    for read in (run.result, lambda: run.spec, *(pending.result for pending in asked)):
        with pytest.raises(StoreError, match=f"^Run {run.id} was deleted"):
            read()


def test_a_warm_worker_answers_requests_and_leaves_when_let_go(store, train, workers, until):
    wanted, run = control.warm_up(store), train()
    assert requests.ask(run, requests.open_test).result() == run.result()
    assert run.result().test.looks == 1
    with pytest.raises(InputError, match="two classes") as refusal:
        requests.ask(run, changes.set_threshold, "0.3").result()
    assert refusal.value.option == "threshold"
    with pytest.raises(RuntimeError, match="TypeError"):
        requests.ask(run, len).result()

    cancelled = requests.ask(run, changes.retrain)
    cancelled.cancel()
    with pytest.raises(RunError, match="cancelled"):
        cancelled.result()

    assert workers()
    wanted.release()
    until(lambda: not workers())
