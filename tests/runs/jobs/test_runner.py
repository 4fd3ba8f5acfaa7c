import ctypes
import faulthandler
import os
import time
from contextlib import closing
from types import SimpleNamespace

import pytest

from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.runs.executors.processes import Processes
from foldwise.runs.jobs.runner import RecordingRunner
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.store.journal import Journal
from foldwise.views.progress import fold_plot

TREES = tuple(Candidate("tree", {"max_depth": depth}) for depth in (1, 2, 3))
UNITS = [Unit((0,), TREES), Unit((1,), TREES)]


@pytest.fixture
def errors_of(store, iris, spec):
    """Run units in child processes, and return each fold's errors."""

    def run(units, *, fork=True, **options):
        problem = build_problem(iris, spec(**options))
        run = (store.runs() or store.create(problem, iris, None, open_test=False))[0]
        run.amend(problem.spec)
        with (
            closing(Processes(problem, lambda: 1, fork=fork)) as processes,
            closing(Journal(run.folder / "journal")) as journal,
        ):
            finished = list(RecordingRunner(run, processes, journal, Tracker(run, None)).run(units))
        for unit, outcomes in finished:
            assert tuple(outcome.candidate for outcome in outcomes) == unit.candidates
            assert all((outcome.score is None) == bool(outcome.error) for outcome in outcomes)
        return {unit.fold: [outcome.error for outcome in outcomes] for unit, outcomes in finished}

    return run


@pytest.mark.parametrize(
    ("arrivals", "plotted"),
    [
        ({(3,): 0.7, (0,): 0.9, (1,): 0.8}, {1: 0.9, 2: 0.8, 4: 0.7}),
        ({(0, 1): 0.7, (0, 0): 0.9, (1, 0): 0.8}, {1: 0.7, 2: 0.9, 3: 0.8}),
    ],
)
def test_a_live_score_is_plotted_at_its_own_fold(store, iris, spec, arrivals, plotted):
    run, _ = store.create(build_problem(iris, spec()), iris, None, open_test=False)
    states = []
    tracker = Tracker(run, states.append)
    for fold, score in arrivals.items():
        outcome = Outcome(candidate=TREES[0], score=score)
        tracker.count(Unit(fold, TREES[:1]), [outcome], recalled=False)
    tracker.publish()
    line = fold_plot(states[-1], "accuracy", 5).series[0]
    assert [*zip(line.x, line.y, strict=True)] == [*plotted.items()]


def segfault():
    faulthandler.disable()
    ctypes.string_at(0)


@pytest.mark.parametrize(
    ("crash", "words"), [(segfault, "Segmentation fault"), (lambda: os._exit(7), "exit code 7")]
)
def test_a_fit_that_crashes_its_process_fails_alone(errors_of, fits, crash, words):
    fits.at(crash, fold=(0,), max_depth=2)
    errors = errors_of(UNITS)
    assert [bool(error) for error in errors[0,]] == [False, True, False]
    assert words in errors[0,][1]
    assert errors[1,] == [None, None, None]


def test_only_a_crashed_fit_is_tried_again(errors_of, fits):
    fits.at(lambda: os._exit(1), fold=(0,), max_depth=2)
    errors_of(UNITS)
    fits.forget()
    assert errors_of(UNITS)[0,] == [None, None, None]
    assert [fit[1:] for fit in fits.begun()] == [[[0], {"max_depth": 2}]]


@pytest.fixture
def hours_pass(fits, tmp_path, monkeypatch):
    """Make the runner's clock race once the second tree hangs, and only then."""

    hanging = tmp_path / "hanging"
    clock = SimpleNamespace(ahead=0)

    def monotonic():
        if hanging.exists():
            clock.ahead += 400
        return time.monotonic() + clock.ahead

    kill = Processes.kill
    monkeypatch.setattr("foldwise.runs.jobs.runner.time", SimpleNamespace(monotonic=monotonic))
    monkeypatch.setattr(Processes, "kill", lambda *args: (kill(*args), hanging.unlink()))
    fits.at(lambda: (hanging.touch(), time.sleep(600)), max_depth=2)


def test_a_fit_timeout_drops_the_slow_candidate_from_every_fold(errors_of, fits, hours_pass):
    errors = errors_of(UNITS, fit_timeout=3600)
    assert errors[0,] == errors[1,] == [None, "it timed out after 3600 s", None]
    assert fits.folds_of(max_depth=2) == [[0]]


def test_a_timeout_stands_on_resuming_unless_the_limit_has_changed(errors_of, fits, hours_pass):
    errors = errors_of(UNITS, fit_timeout=3600)
    fits.forget()
    assert errors_of(UNITS, fit_timeout=3600) == errors
    assert fits.begun() == []
    assert errors_of(UNITS, fit_timeout=7200) == {(0,): [None] * 3, (1,): [None] * 3}
    assert fits.folds_of() == fits.folds_of(max_depth=2) == [[0], [1]]


def test_a_unit_has_its_own_time_limit(errors_of, hours_pass):
    errors = errors_of([Unit((0,), TREES, seconds=3600)])
    assert errors[0,] == [None, "it timed out after 3600 s", None]


def test_the_final_fit_has_no_fit_timeout(errors_of, fits):
    fits.at(lambda: time.sleep(0.2))
    assert errors_of([Unit((), TREES[:1], keep_model=True)], fit_timeout=0.01) == {(): [None]}


def test_fits_work_in_spawned_processes_as_they_must_on_macos(errors_of):
    assert errors_of(UNITS, fork=False) == {(0,): [None] * 3, (1,): [None] * 3}


@pytest.mark.parametrize(
    ("options", "forks"),
    [
        ({}, False),
        ({"params": {"C": 2}}, True),
        ({"model": "svm"}, True),
        ({"fit_timeout": 9}, True),
    ],
)
def test_only_a_run_that_is_sure_to_be_quick_starts_no_process(train, monkeypatch, options, forks):
    closed, close = [], Processes.close
    monkeypatch.setattr(Processes, "close", lambda self: closed.append(close(self)))
    assert train(isolate=True, **{"model": "logistic", **options}).has_result
    assert bool(closed) == forks
