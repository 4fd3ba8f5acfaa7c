"""Starting, following, cancelling and resuming jobs. Imports nothing heavy until one starts."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.errors import InputError
from foldwise.registry import find_analysis
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.jobs.tracker import OnState, Tracker
from foldwise.runs.store.files import make_folder, mark, read_json, write_json, writing
from foldwise.runs.store.liveness import LOCK, STATE, ended, is_silent, record_cause, this_host
from foldwise.runs.store.locks import Lock, try_to_hold
from foldwise.runs.store.run import CANCEL, SKIP, StoredRun, skip_name
from foldwise.runs.store.state import State, Status

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.base import BaseProblem
    from foldwise.engine.spec import Spec
    from foldwise.engine.units import Candidate
    from foldwise.runs.store.root import Store

_POLL = 0.05


def submit(
    store: Store,
    table: Table,
    spec: Spec,
    test_table: Table | None = None,
    *,
    open_test: bool = False,
    problem: BaseProblem | None = None,
    on_checked: Callable[[BaseProblem], None] | None = None,
) -> StoredRun:
    """Queue a job for the detached worker, and return its run.

    Bad input and a refused cost raise before there is a run. A caller that has already set up this
    table and spec passes the `problem`. `on_checked` is called before the table is stored.
    """
    problem = _checked(table, spec, test_table, problem, open_test)
    if on_checked:
        on_checked(problem)
    run, lock = store.create(problem, table, test_table, open_test=open_test)
    with lock:
        _enqueue(run)
    return run


def run_here(
    store: Store,
    table: Table,
    spec: Spec,
    test_table: Table | None = None,
    *,
    open_test: bool = False,
    on_state: OnState | None = None,
    on_run: Callable[[StoredRun], None] | None = None,
    isolate: bool = False,
    since: float | None = None,
) -> StoredRun:
    """Run a job in the foreground and return its run, which may have failed or been cancelled.

    Bad input raises and leaves no run. Ctrl+C cancels, keeps the best so far, and is raised again.
    With `jobs=1` fits are made in this process, unless `isolate` asks that they be stoppable.
    A budget counts from `since`, a reading of `time.monotonic`, or else from this call.
    """
    since = since or time.monotonic()
    from foldwise.runs.jobs.training import train

    problem = _checked(table, spec, test_table, None, open_test)
    run, lock = store.create(problem, table, test_table, open_test=open_test)
    try:
        with lock:
            if on_run:
                on_run(run)
            train(run, problem, Tracker(run, on_state, since), isolate=isolate)
    except InputError:
        store.delete(run)
        raise
    return run


def resume(run: StoredRun) -> StoredRun:
    """Queue what is left of a run. One that is done is returned as it is."""
    if run.state().status is not Status.DONE:
        with reopen(run):
            _enqueue(run)
    return run


def resume_here(
    run: StoredRun, *, on_state: OnState | None = None, isolate: bool = False
) -> StoredRun:
    """Do what is left of a run in the foreground, as `run_here` does."""
    if run.state().status is not Status.DONE:
        from foldwise.runs.jobs.training import train

        with reopen(run):
            train(run, None, Tracker(run, on_state), isolate=isolate)
    return run


def follow(run: StoredRun, on_state: OnState | None = None) -> State:
    """Wait for a run to end, passing on each new state, and return the last."""
    seen = None
    while True:
        state = run.state()
        if on_state and state != seen:
            on_state(state)
        if not state.status.active:
            return state
        seen = state
        time.sleep(_POLL)


def cancel(run: StoredRun) -> bool:
    """Ask a job to stop, and return whether there was one. `follow` waits until it has.

    No process is signalled, here or on another host: the job sees a file in its folder.
    """
    state = run.state()
    if not state.status.active:
        return False
    mark(run.folder / CANCEL)
    if state.status is Status.QUEUED or is_silent(run.folder, state):
        record_cancelled(run)
    return True


def record_cancelled(run: StoredRun) -> None:
    """Mark a run as cancelled, if no job holds its lock."""
    if lock := try_to_hold(run.folder / LOCK, patience=0.1):
        with lock:
            state = read_json(run.folder / STATE, State)
            if state.status.active:
                write_json(run.folder / STATE, ended(state, Status.CANCELLED))


def skip(run: StoredRun) -> Candidate | None:
    """Skip the candidate that has been fitting longest, in all its folds, and return it."""
    for fit in run.state().fitting:
        if fit.fold:
            make_folder(run.folder / SKIP, parents=False)
            mark(run.folder / SKIP / skip_name(fit.candidate))
            return fit.candidate
    return None


def warm_up(store: Store) -> Lock:
    """Start the worker before its first job. Return a lock that keeps it running.

    An idle worker exits once no such lock is held, and after ten minutes in any case.
    """
    store.prepare()
    queue = Queue(store.root)
    wanted = queue.want()
    queue.summon()
    return wanted


def _checked(
    table: Table, spec: Spec, test_table: Table | None, given: BaseProblem | None, open_test: bool
) -> BaseProblem:
    analysis = find_analysis(spec.analysis)
    problem: BaseProblem = given or analysis.setup(table, spec, test_table)
    analysis.check_cost(problem)
    if open_test:
        analysis.check_test_set(problem)
    if spec.cluster:
        from foldwise.runs.executors.cluster import connect

        connect(spec.cluster).close()
    return problem


def reopen(run: StoredRun) -> Lock:
    """Queue a stopped run again, and return its lock."""
    state = run.state()
    lock = None if state.status.active else try_to_hold(run.folder / LOCK, patience=2)
    if lock is None:
        where = "" if state.host == this_host() else f" on {state.host}"
        advice = state.cause or f"`foldwise show {run.id} --follow` follows it."
        raise InputError(f"Run {run.id} is already running or queued{where}. {advice}")
    with writing(run.folder):
        (run.folder / CANCEL).unlink(missing_ok=True)
    record_cause(run.folder, "")
    write_json(run.folder / STATE, replace(ended(state, Status.QUEUED), host=this_host()))
    return lock


def _enqueue(run: StoredRun) -> None:
    queue = Queue(run.root)
    write_json(run.folder / STATE, replace(run.state(), worker=queue.name))
    queue.add(run.id)
