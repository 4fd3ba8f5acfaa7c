"""One job from start to end, in the process that holds its run's lock."""

from __future__ import annotations

import os
import shutil
import signal
import traceback
from collections.abc import Callable, Iterator
from contextlib import ExitStack, closing, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, TypeAlias

from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.units import Runner, Stopped
from foldwise.errors import InputError, RunError, StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.executors import children
from foldwise.runs.executors.cores import CoreShare, limited_threads
from foldwise.runs.executors.executor import Executor, ExecutorLost, InProcess
from foldwise.runs.executors.processes import Processes
from foldwise.runs.jobs.runner import RecordingRunner
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.signals import before_ending
from foldwise.runs.store.files import write_file, write_json, writing
from foldwise.runs.store.header import installed_versions
from foldwise.runs.store.journal import Journal
from foldwise.runs.store.liveness import LOCK, record_cause
from foldwise.runs.store.locks import hold
from foldwise.runs.store.run import (
    EDITING,
    EXPLANATIONS,
    JOURNAL,
    MODEL,
    RESULT,
    VERSIONS,
    StoredRun,
)
from foldwise.runs.store.state import Status

_SIGNALS = {
    signal.SIGHUP: "Its terminal was closed, or the connection dropped.",
    signal.SIGTERM: "Its process was told to stop, as at a shutdown.",
}
_SECONDS_WORTH_A_SYNC = 5.0

Work: TypeAlias = Callable[[Any, Runner], Any]


def train(
    run: StoredRun,
    problem: BaseProblem | None,
    tracker: Tracker,
    *,
    isolate: bool,
    executor: Executor | None = None,
    work: Work | None = None,
) -> None:
    """Train a queued run, and record how it ended.

    Bad input, a store that fails, a bug and Ctrl+C are recorded and then raised. An `executor`
    that is passed in stays open. `work` takes the place of the analysis's own `run`.
    """
    with _attempt(run, tracker, isolate=isolate):
        problem = _start(run, problem, tracker)
        analysis = run.analysis
        work = work or analysis.run
        findings, runner = _perform(run, work, tracker, executor, isolate=isolate)
        score = analysis.score(analysis.save(run, problem, findings)) if findings else None
        if not runner.cancelled and tracker.seconds > _SECONDS_WORTH_A_SYNC:
            _sync(run.folder)
        tracker.end(Status.CANCELLED if runner.cancelled else Status.DONE, score=score)
        if runner.by_keyboard:
            raise KeyboardInterrupt
        if not runner.cancelled:
            (run.folder / JOURNAL).unlink(missing_ok=True)


def train_part(
    run: StoredRun,
    problem: BaseProblem,
    tracker: Tracker,
    work: Work,
    *,
    isolate: bool,
    executor: Executor | None,
) -> Any:
    """Do some of a queued run's units, which its journal keeps, and leave it queued.

    Returns what `work` does, or None if the run has ended instead, as it would in `train`.
    """
    with _attempt(run, tracker, isolate=isolate):
        _start(run, problem, tracker)
        found, runner = _perform(run, work, tracker, executor, isolate=isolate)
        tracker.end(Status.CANCELLED if runner.cancelled else Status.QUEUED)
        if runner.by_keyboard:
            raise KeyboardInterrupt
        return found
    return None


@contextmanager
def _attempt(run: StoredRun, tracker: Tracker, *, isolate: bool) -> Iterator[None]:
    cause_on_signal = before_ending(lambda number: record_cause(run.folder, _SIGNALS[number]))
    with _recording_failure(run, tracker), cause_on_signal if isolate else nullcontext():
        yield


def _start(run: StoredRun, problem: BaseProblem | None, tracker: Tracker) -> BaseProblem:
    tracker.publish()
    problem = run.cache["problem"] = problem or run.problem()
    # An edit of a stopped run's result may be refitting, and must not be stored over the new one.
    with hold(run.folder / EDITING) if (run.folder / RESULT).exists() else nullcontext():
        _clear_for_start(run)
    return problem


def _perform(
    run: StoredRun, work: Work, tracker: Tracker, lent: Executor | None, *, isolate: bool
) -> tuple[Any, RecordingRunner]:
    """Return what the work found, or None if it was stopped first, and the runner that it had."""
    problem = run.problem()
    with ExitStack() as stack:
        stack.enter_context(ignoring_warnings())
        stack.enter_context(limited_threads(1))
        instant = not lent and run.analysis.is_instant(problem)
        executor = lent or stack.enter_context(
            closing(executor_for(run, problem, stack, isolate=isolate, instant=instant))
        )
        journal = stack.enter_context(closing(Journal(run.folder / JOURNAL)))
        runner = RecordingRunner(run, executor, journal, tracker)
        try:
            return work(problem, runner), runner
        except Stopped:
            return None, runner
        except RunError as error:
            if not isinstance(error, ExecutorLost):
                _clear_for_start(run)  # a run whose final fit fails has no result
            raise


@contextmanager
def _recording_failure(run: StoredRun, tracker: Tracker) -> Iterator[None]:
    try:
        yield
    except KeyboardInterrupt:
        tracker.end(Status.CANCELLED)
        raise
    except StoreError as error:
        with suppress(StoreError):
            tracker.end(Status.INTERRUPTED, str(error))
        raise
    except MemoryError:
        tracker.end(Status.INTERRUPTED, "It ran out of memory.")
    except ExecutorLost as error:
        tracker.end(Status.INTERRUPTED, str(error))
    except RunError as error:
        tracker.end(Status.FAILED, str(error))
    except InputError as error:
        tracker.end(Status.FAILED, str(error))
        raise
    except Exception as error:
        log = run.folder / "error.log"
        write_file(log, traceback.format_exc().encode())
        tracker.end(Status.FAILED, f"A bug in foldwise ({type(error).__name__}). See {log}.")
        raise


def executor_for(
    run: StoredRun, problem: BaseProblem, stack: ExitStack, *, isolate: bool, instant: bool = False
) -> Executor:
    """Return where the run is to be fitted. `stack` keeps its share of the cores.

    With `instant`, all the fits together are too quick to be worth a process.
    """
    spec = run.spec
    if spec.cluster:
        from foldwise.runs.executors.cluster import Cluster

        return Cluster(problem, spec.cluster, spec.jobs)
    share = stack.enter_context(CoreShare(run))
    # Among a host program's threads it is safe neither to fork nor to record a fit's warnings.
    threaded = not isolate and children.has_other_threads()
    # Forking costs about 0.15 s, as each process copies the pages that it writes to.
    here = (spec.jobs == 1 and not isolate) or instant
    if here and not (threaded or spec.fit_timeout or spec.budget):
        return InProcess(problem)
    return Processes(problem, share.cores, fork=children.CAN_FORK and not threaded)


def _clear_for_start(run: StoredRun) -> None:
    """Remove an earlier attempt's results, and its journal too if the libraries have changed."""
    stale = [RESULT, MODEL, EXPLANATIONS, *run.analysis.derived_files]
    try:
        same_libraries = run.versions() == installed_versions()
    except StoreError:
        same_libraries = False
    with writing(run.folder):
        for name in stale if same_libraries else [*stale, JOURNAL]:
            if (path := run.folder / name).is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink(missing_ok=True)
    if not same_libraries:
        write_json(run.folder / VERSIONS, installed_versions())


def _sync(folder: Path) -> None:
    """Flush a run's files to disk, before the journal that could rebuild them is deleted."""
    with writing(folder):
        for path in filter(Path.is_file, folder.iterdir()):
            if path.name not in (JOURNAL, LOCK):
                with path.open("rb") as file:
                    os.fsync(file.fileno())
