"""What can be read of a run before it ends."""

import os
import signal
import threading
import time

import numpy as np
import pandas as pd
import pytest

from foldwise.analyses.supervised import saving
from foldwise.datasets.read import read_table
from foldwise.engine.training import sampled_fold
from foldwise.errors import ModelPendingError
from foldwise.runs.jobs import control, requests
from foldwise.runs.jobs.provisional import ProvisionalFit
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Status


@pytest.fixture
def at_final_fit(store, train, fits, foreground, until, tmp_path, monkeypatch):
    """Start a job whose final fit waits for `go`, and then does `then`."""
    monkeypatch.setattr("foldwise.engine.training.train.SLOW_FIT_SECONDS", 0)
    gate = tmp_path / "go"

    def start(then=lambda: None, **options):
        fits.at(lambda: (until(gate.exists), then()), fold=())
        job = foreground(lambda: train(isolate=True, **options))
        until(lambda: any(run.state().awaits_model for run in store.runs()))
        return store.find("last"), job, gate.touch

    return start


def test_the_folds_can_be_read_during_the_final_fit(at_final_fit, train, fits):
    run, job, go = at_final_fit(open_test=True)
    early = run.result()
    assert run.state().status is Status.RUNNING
    assert requests.explain(run, "curves")
    with pytest.raises(ModelPendingError):
        requests.explain(run, "learned", wait=False)
    go()
    assert job.wait() == 0
    assert (early.cv, early.test) == (run.result().cv, None)
    fits.forget()
    plain = train(open_test=True).result()
    assert (run.result().fitted, run.result().test.scores) == (plain.fitted, plain.test.scores)
    assert not run.state().awaits_model


@pytest.mark.parametrize(
    "need", [StoredRun.model, requests.open_test, lambda run: requests.explain(run, "learned")]
)
def test_what_needs_the_model_waits_for_it(at_final_fit, need):
    run, _, go = at_final_fit()
    threading.Timer(0.1, go).start()
    assert need(run) is not None
    assert run.state().status is Status.DONE
    assert run.result().fitted
    assert not (run.folder / "refits").exists()


def test_a_final_fit_that_fails_leaves_no_result(at_final_fit):
    run, job, go = at_final_fit(lambda: os.kill(os.getpid(), signal.SIGKILL))
    go()
    job.wait()
    assert (run.state().status, run.has_result) == (Status.FAILED, False)


def test_a_job_killed_in_its_final_fit_keeps_its_scores_and_resumes(at_final_fit, fits, until):
    run, job, _ = at_final_fit()
    job.signal(signal.SIGKILL)
    until(lambda: run.state().status is Status.INTERRUPTED)
    early = run.result()
    assert run.model() is not None
    fits.forget()
    assert control.resume_here(run).result().cv == early.cv
    assert run.result().fitted


def test_an_edit_under_way_is_not_stored_over_a_resumed_runs_result(
    at_final_fit, fits, foreground, until, tmp_path, monkeypatch
):
    run, job, _ = at_final_fit()
    job.signal(signal.SIGKILL)
    until(lambda: run.state().status is Status.INTERRUPTED)
    fits.forget()
    begun, opened = tmp_path / "begun", saving._opened

    def slowly(*args):
        begun.touch()
        until(lambda: run.state().status is not Status.INTERRUPTED)
        time.sleep(1)
        return opened(*args)

    monkeypatch.setattr(saving, "_opened", slowly)
    edit = foreground(lambda: requests.open_test(run))
    until(begun.exists)
    control.resume_here(run)
    edit.wait()
    assert StoredRun(run.folder).result().fitted


def test_a_provisional_score_comes_before_the_folds_and_changes_nothing(
    store, spec, fits, until, findings, tmp_path, monkeypatch
):
    monkeypatch.setattr(sampled_fold, "SLOW_SECONDS", 0)
    monkeypatch.setattr(sampled_fold, "_SAMPLE_SECONDS", 0)
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(4000, 20))).add_prefix("x")
    table = read_table(frame.assign(y=frame.x0 + frame.x1 > 0))
    options = spec(target="y", model="logistic", params={"C": 2})  # so that fits get a process
    gate, watching, seen = tmp_path / "go", [], []

    def on_state(state):
        if state.fitting:
            fits.meddle = lambda unit, candidate: None
        if found := watching[0].poll(state):
            seen.append(found)
            gate.touch()

    # The sample's process is forked later than the one that fits the folds, and so is not held.
    fits.at(lambda: until(gate.exists))
    run = control.run_here(
        store,
        table,
        options,
        on_run=lambda run: watching.append(ProvisionalFit(run)),
        on_state=on_state,
        isolate=True,
    )
    assert seen[0].baseline == 0.5 < 0.95 < seen[0].score
    assert findings(run) == findings(control.run_here(store, table, options))
