import json
import os
import signal
import time
import traceback
from contextlib import suppress

import psutil
import pytest

from foldwise.analyses.supervised.stored import predictions_of
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store

PATIENCE = 120


def wait_for(condition):
    deadline = time.monotonic() + PATIENCE
    while not (value := condition()):
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.005)
    return value


def alive(process):
    with suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False


@pytest.fixture
def until():
    """Wait for a condition to hold, and return its value."""
    return wait_for


@pytest.fixture
def all_end():
    """Wait for some processes to end."""
    return lambda processes: wait_for(lambda: not any(map(alive, processes)))


@pytest.fixture(scope="session")
def iris():
    return read_table("iris")


@pytest.fixture(scope="session")
def spec():
    """Make the spec of a quick tree on iris, with any other options."""
    usual = {"target": "species", "model": "tree", "folds": 3, "jobs": 1}
    return lambda **options: make_spec(usual | options)


@pytest.fixture(scope="session")
def findings():
    """Return all that a run found, to compare it with another."""

    def of(run):
        arrays = {name: array.tolist() for name, array in predictions_of(run).arrays().items()}
        return run.result(), arrays

    return of


@pytest.fixture
def store(home):
    return Store(home)


@pytest.fixture
def train(store, iris, spec):
    """Train in this process, and return the run."""

    def run(*, table=iris, open_test=False, isolate=False, **options):
        return control.run_here(store, table, spec(**options), open_test=open_test, isolate=isolate)

    return run


@pytest.fixture
def workers(store):
    """Return the processes of this store's detached worker. None is left after the test."""

    def processes():
        everyone = psutil.process_iter(["cmdline"])
        ours = [one for one in everyone if str(store.root) in (one.info["cmdline"] or ())]
        return list(filter(alive, ours))

    yield processes
    for process in processes():
        with suppress(psutil.NoSuchProcess):
            process.kill()


class Fits:
    """Notes each fit that begins, in any forked process, and lets a test meddle with it."""

    def __init__(self, log):
        self._log = log
        self.meddle = lambda unit, candidate: None
        log.touch()

    def note(self, unit, candidate):
        with self._log.open("a") as file:
            file.write(json.dumps([unit.key, unit.fold, candidate.params]) + "\n")
        self.meddle(unit, candidate)

    def begun(self):
        """Return each fit's unit key, fold and parameters."""
        return [json.loads(line) for line in self._log.read_text().split("\n")[:-1]]

    def folds_of(self, **params):
        return sorted(fold for _, fold, used in self.begun() if params.items() <= used.items())

    def forget(self):
        self._log.write_text("")
        self.meddle = lambda unit, candidate: None

    def at(self, action, fold=None, **params):
        def meddle(unit, candidate):
            if params.items() <= candidate.params.items() and fold in (None, unit.fold):
                action()

        self.meddle = meddle

    def hang_at(self, fold=None, **params):
        self.at(lambda: time.sleep(PATIENCE * 2), fold, **params)


@pytest.fixture
def fits(tmp_path, monkeypatch):
    fits, perform = Fits(tmp_path / "fits.log"), UnitFitter.perform

    def watched(workbench, unit, on_start=lambda candidate: None):
        return perform(workbench, unit, lambda one: (on_start(one), fits.note(unit, one)))

    monkeypatch.setattr(UnitFitter, "perform", watched)
    monkeypatch.setattr("foldwise.runs.executors.children.CAN_FORK", True)
    monkeypatch.setattr("foldwise.engine.training.schedule.UNIT_SECONDS", 0)  # a unit for each fit
    return fits


class Foreground:
    """A job in a process group of its own, as a shell would start it."""

    def __init__(self, work):
        self.pid = os.fork()
        if self.pid == 0:
            os.setsid()
            for number in (signal.SIGHUP, signal.SIGTERM):
                signal.signal(number, signal.SIG_DFL)
            signal.signal(signal.SIGINT, signal.default_int_handler)
            try:
                work()
            except KeyboardInterrupt:
                os._exit(130)
            except BaseException:  # noqa: BLE001
                traceback.print_exc()
                os._exit(1)
            os._exit(0)
        self.exit_code = None

    def family(self):
        parent = psutil.Process(self.pid)
        return [parent, *parent.children(recursive=True)]

    def signal(self, number):
        os.killpg(self.pid, number)

    def wait(self):
        if self.exit_code is None:
            self.exit_code = os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])
        return self.exit_code


@pytest.fixture
def foreground():
    """Run a function in a real process, forked to spare the imports."""
    started = []

    def start(work):
        started.append(Foreground(work))
        return started[-1]

    yield start
    for job in started:
        if job.exit_code is None:
            with suppress(ProcessLookupError):
                job.signal(signal.SIGKILL)
            job.wait()


@pytest.fixture
def stuck(store, train, fits, foreground):
    """A search that has finished two candidates and hangs in the third, and its process."""
    fits.hang_at(max_depth=3)
    job = foreground(lambda: train(grid="max_depth=1,2,3,4", isolate=True))

    def hanging():
        assert alive(psutil.Process(job.pid)), "the job has ended"
        fitting = (fit for run in store.runs() for fit in run.state().fitting)
        return any(fit.candidate.params["max_depth"] == 3 for fit in fitting)

    wait_for(hanging)
    return store.find("last"), job
