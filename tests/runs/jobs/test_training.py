import os
import random
import resource
import shutil
import signal
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from foldwise.analyses.supervised.stored import refit_reason
from foldwise.datasets.read import read_table
from foldwise.errors import CostlyError, InputError, RunError, StoreError
from foldwise.runs.jobs import control
from foldwise.runs.store.journal import Journal
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import Status

GRID = "max_depth=1,2,3,4"
SEARCHES = {
    "grid": {"grid": GRID},
    "random": {"grid": "max_depth=1..20", "search": "random", "trials": 4},
    "nested": {"grid": "max_depth=1,3", "nested": True},
    "bayes": {"grid": "max_depth=1..20", "search": "bayes", "trials": 4},
}


def test_processes_find_what_one_process_finds(train, findings):
    assert findings(train(grid=GRID, jobs=2)) == findings(train(grid=GRID, jobs=1))


def test_progress_runs_from_nothing_to_every_fit(store, iris, spec):
    states = []
    control.run_here(store, iris, spec(grid=GRID), on_state=states.append)
    first, last = states[0], states[-1]
    assert (first.status, first.done) == (Status.RUNNING, 0)
    assert (last.status, last.done, last.total) == (Status.DONE, 4 * 3 + 1, 4 * 3 + 1)
    assert last.best.mean == pytest.approx(max(one.mean for one in last.recent))
    assert last.score == pytest.approx(last.best.mean)


def test_a_running_job_shows_its_scores_and_what_it_is_fitting(stuck):
    state = stuck[0].state()
    assert (state.status, state.done, state.total) == (Status.RUNNING, 6, 13)
    assert [(one.candidate.params, len(one.scores)) for one in state.recent] == [
        ({"max_depth": 1}, 3),
        ({"max_depth": 2}, 3),
    ]
    assert state.best.candidate.params == {"max_depth": 2}
    with pytest.raises(RunError, match="still running"):
        stuck[0].result()


@pytest.mark.parametrize("start", [control.run_here, control.submit])
@pytest.mark.parametrize(
    ("options", "open_test", "error"),
    [
        ({"target": "no such column"}, False, InputError),
        ({"test_size": 0}, True, InputError),
        ({"grid": ["max_depth=1..999:999", "min_samples_leaf=1..40:40"]}, False, CostlyError),
    ],
)
def test_bad_input_leaves_no_run(store, iris, spec, start, options, open_test, error):
    with pytest.raises(error):
        start(store, iris, spec(**options), open_test=open_test)
    assert store.disk_use() == 0


def test_a_bug_fails_the_run_and_is_raised(store, train, fits):
    fits.at(lambda: 1 / 0)
    with pytest.raises(ZeroDivisionError):
        train(isolate=True)
    [run] = store.runs()
    assert run.state().status is Status.FAILED
    assert "1 / 0" in (run.folder / "error.log").read_text()


@pytest.mark.parametrize(
    ("number", "cause"),
    [(signal.SIGHUP, "terminal was closed"), (signal.SIGTERM, "told"), (signal.SIGKILL, "killed")],
)
def test_a_signalled_job_is_interrupted_and_says_why(stuck, all_end, number, cause):
    run, job = stuck
    family = job.family()
    job.signal(number)
    assert job.wait() == -number
    all_end(family)
    assert run.state().status is Status.INTERRUPTED
    assert cause in run.state().cause
    assert f"foldwise resume {run.id}" in run.state().cause


def test_fits_end_when_their_job_alone_is_killed(stuck, all_end):
    run, job = stuck
    family = job.family()
    assert len(family) == 2
    os.kill(job.pid, signal.SIGKILL)
    job.wait()
    assert run.state().status is Status.INTERRUPTED
    all_end(family)


def test_a_restart_is_named_as_the_cause(stuck):
    run, job = stuck
    job.signal(signal.SIGKILL)
    job.wait()
    for name in ("lock", "state.json"):
        os.utime(run.folder / name, (1, 1))
    assert "machine restarted" in run.state().cause


def test_cancel_keeps_the_best_so_far_and_leaves_no_process(stuck, all_end):
    run, job = stuck
    family = job.family()
    assert control.cancel(run)
    assert job.wait() == 0
    all_end(family)
    assert run.state().status is Status.CANCELLED
    assert run.result().params["max_depth"] == 2
    assert run.document()["cv"]["metrics"]["f1"] == run.state().score
    assert not control.cancel(run)


def test_a_cancelled_search_predicts_with_its_best_and_says_so(stuck, iris):
    run, job = stuck
    control.cancel(run)
    job.wait()
    assert "refitted" in refit_reason(run)
    assert run.model()[-1].max_depth == 2


def test_ctrl_c_cancels_and_keeps_the_best_so_far(stuck):
    run, job = stuck
    job.signal(signal.SIGINT)
    assert job.wait() == 130
    assert run.state().status is Status.CANCELLED
    assert run.result().params["max_depth"] == 2


def test_a_cancelled_search_resumes_to_the_full_result(stuck, train, fits, findings):
    run, job = stuck
    with pytest.raises(InputError, match="already running"):
        control.resume_here(run)
    control.cancel(run)
    job.wait()
    fits.forget()
    control.resume_here(run)
    assert fits.folds_of(max_depth=1) == []
    assert findings(run) == findings(train(grid=GRID))


def test_skipping_drops_one_candidate_from_all_its_folds(stuck, fits):
    run, job = stuck
    assert control.skip(run).params == {"max_depth": 3}
    assert job.wait() == 0
    assert run.state().status is Status.DONE
    errors = [trial.error for trial in run.result().search]
    assert errors == [None, None, "fold 1: it was skipped", None]
    assert fits.folds_of(max_depth=3) == [[0]]


def test_a_run_whose_only_candidate_crashes_fails_and_can_be_resumed(train, fits):
    fits.at(lambda: os.kill(os.getpid(), signal.SIGKILL), fold=(1,))
    run = train(isolate=True)
    assert run.state().status is Status.FAILED
    assert "lack of memory" in run.state().cause
    fits.forget()
    assert control.resume_here(run).state().status is Status.DONE
    assert fits.folds_of() == [[], [1]]


@pytest.fixture
def recorded(tmp_path, monkeypatch):
    """Return the keys of the units whose outcomes were recorded, in any forked process."""
    log, record = tmp_path / "recorded.log", Journal.record

    def noted(journal, unit, outcomes):
        record(journal, unit, outcomes)
        with log.open("a") as file:
            file.write(f"{unit.key}\n")

    log.touch()
    monkeypatch.setattr(Journal, "record", noted)
    return lambda: set(log.read_text().split())


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(seed, marks=pytest.mark.sweep) for seed in range(1, 8))]
)
@pytest.mark.parametrize("search", SEARCHES)
def test_kills_at_random_points_change_nothing_and_repeat_nothing(
    store, tmp_path, iris, spec, fits, recorded, foreground, until, findings, search, seed
):
    options = SEARCHES[search]
    unbroken = control.run_here(Store(tmp_path / "other"), iris, spec(**options))
    asked = len(fits.begun())
    (tmp_path / "recorded.log").write_text("")
    chance = random.Random(f"{search}{seed}")

    def work():
        if runs := store.runs():
            return control.resume_here(runs[0], isolate=True)
        return control.run_here(store, iris, spec(**options, jobs=2), isolate=True)

    fits.forget()
    for point in sorted(chance.sample(range(4, asked - 1), 2)):
        finished, earlier = recorded(), len(fits.begun())
        delay = chance.uniform(0, 0.004)

        def kill(unit, candidate, point=point, delay=delay):
            if len(fits.begun()) > point:
                threading.Timer(delay, os.killpg, (0, signal.SIGKILL)).start()
            if not unit.fold:
                signal.pause()

        fits.meddle = kill
        assert foreground(work).wait() == -signal.SIGKILL
        # A child killed as it forks holds its parent's lock until it too has gone.
        assert control.follow(store.runs()[0]).status is Status.INTERRUPTED
        assert not finished & {key for key, _, _ in fits.begun()[earlier:]}

    finished = recorded()
    fits.forget()
    run = control.resume_here(store.runs()[0])
    assert finished
    assert not finished & {key for key, _, _ in fits.begun()}
    assert findings(run) == findings(unbroken)


def test_resuming_needs_no_source_file(store, tmp_path, iris, spec, fits, foreground):
    file = tmp_path / "flowers.csv"
    iris.frame.to_csv(file, index=False)
    fits.at(lambda: os.killpg(0, signal.SIGKILL), fold=(1,))
    foreground(lambda: control.run_here(store, read_table(file), spec(file=str(file)))).wait()
    file.unlink()
    fits.forget()
    assert control.resume_here(store.find("last")).result().rows.train == 120


def test_work_recorded_by_other_libraries_is_done_again(stuck, fits):
    run, job = stuck
    job.signal(signal.SIGKILL)
    job.wait()
    (run.folder / "versions.json").write_text('{"scikit-learn": "0.1"}')
    fits.forget()
    control.resume_here(run)
    assert fits.folds_of(max_depth=1) == [[0], [1], [2]]
    assert refit_reason(run) is None


def test_eight_foreground_jobs_share_a_new_store(store, train, foreground, findings):
    started = [foreground(lambda: train(jobs=None, open_test=True)) for _ in range(8)]
    assert [job.wait() for job in started] == [0] * 8
    runs = store.runs()
    assert [run.state().status for run in runs] == [Status.DONE] * 8
    assert len({run.result().cv.confusion for run in runs}) == 1
    assert runs[0].looks() == 8
    assert len(list(store.root.rglob("table.parquet"))) == 1


def test_a_quota_interrupts_the_run_with_the_cause(store, train, foreground, findings):
    whole = train(grid=GRID)

    def limited():
        resource.setrlimit(resource.RLIMIT_FSIZE, (8000, 8000))
        with pytest.raises(StoreError, match="quota"):
            train(grid=GRID)

    assert foreground(limited).wait() == 0
    run = store.find("last")
    assert run.state().status is Status.INTERRUPTED
    assert "quota" in run.state().cause
    assert findings(control.resume_here(run)) == findings(whole)


def test_a_full_disk_and_a_read_only_one(tmp_path):
    """The steps are in a script, which runs where it can mount a small disk of its own."""
    mounted = ["unshare", "-rm", "sh", "-c", 'mount -t tmpfs -o size=1m small "$0" && "$@"']
    if not shutil.which("unshare") or subprocess.run([*mounted, tmp_path, "true"]).returncode:
        pytest.skip("this machine cannot mount a private disk")
    script = Path(__file__).with_name("on_a_small_disk.py")
    subprocess.run([*mounted, tmp_path, sys.executable, script, tmp_path], check=True)
