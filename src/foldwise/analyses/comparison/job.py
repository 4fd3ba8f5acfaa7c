"""A comparison's runs, trained one after another by the process that holds their locks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace

from foldwise.analyses.comparison import Held, Watcher
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.engine.problem.base import BaseProblem
from foldwise.errors import FoldwiseError, StoreError
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.executors.executor import Executor
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.jobs.training import executor_for, train
from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.files import write_json
from foldwise.runs.store.liveness import LOCK, STATE, ended, heartbeat, record_cause
from foldwise.runs.store.locks import try_to_hold
from foldwise.runs.store.run import CANCEL, StoredRun
from foldwise.runs.store.state import State, Status


class ComparisonJob:
    """Trains the runs in order. With a shared executor, they reuse preprocessed folds."""

    def __init__(
        self, comparison: Comparison, held: Held, watcher: Watcher | None, *, isolate: bool
    ) -> None:
        self._comparison = comparison
        self._comparer = comparer_of(comparison.plan.analysis)
        self._runs = list(held)
        self._waiting = dict(held)
        self._watcher = watcher
        self._isolate = isolate

    def run(self, problems: Sequence[BaseProblem] = ()) -> None:
        """Train each run, restoring `problems` if not given. One failure stops no other run."""
        try:
            self._poll()
            with ExitStack() as stack:
                problems = problems or self._comparer.restored(self._runs)
                ready, executor = self._comparer.ready(problems), None
                if self._comparer.shares_executor:
                    # The last run stays locked longest, so it holds the cores for all of them.
                    last = self._runs[-1]
                    executor = executor_for(last, problems[0], stack, isolate=self._isolate)
                    stack.enter_context(closing(executor))
                for run, problem in zip(self._runs, ready, strict=True):
                    self._poll()
                    if run in self._waiting:
                        with self._waiting.pop(run):
                            self._train(StoredRun(run.folder), problem, executor)
        except KeyboardInterrupt:
            for run in list(self._waiting):
                self._record_cancelled(run)
            raise
        except FoldwiseError as error:
            for run in self._waiting:
                record_cause(run.folder, str(error))
            raise

    def _train(self, run: StoredRun, problem: BaseProblem, executor: Executor | None) -> None:
        """Train one run. `run` is a fresh copy, so that its cached model is freed afterwards."""
        tracker, work = Tracker(run, self._poll), self._comparer.work()
        try:
            train(run, problem, tracker, isolate=self._isolate, executor=executor, work=work)
        except StoreError:
            raise
        except Exception:
            if run.state().status is not Status.FAILED:  # a failed run has recorded why
                raise

    def _poll(self, _: State | None = None) -> None:
        for run in list(self._waiting):
            heartbeat(run.folder)
            if (run.folder / CANCEL).exists():
                self._record_cancelled(run)
        if self._watcher:
            self._watcher(self._comparison)

    def _record_cancelled(self, run: StoredRun) -> None:
        with self._waiting.pop(run):
            write_json(run.folder / STATE, ended(run.state(), Status.CANCELLED))


def run_queued(comparison: Comparison) -> None:
    """Run a queued comparison, in a child process of the worker."""
    # An expected failure is in the runs' states by the time that it is raised.
    with suppress(FoldwiseError), limited_threads(1), ExitStack() as locks:
        held = Held()
        for run in comparison.runs().values():
            if run.state().status is not Status.QUEUED:
                continue
            if (lock := try_to_hold(run.folder / LOCK, patience=5)) is None:
                continue
            if (state := run.state()).status is Status.QUEUED:
                held[run] = locks.enter_context(lock)
                # From now on this process's lock shows that the run is alive, not the worker's.
                write_json(run.folder / STATE, replace(state, worker=None))
        if held:
            ComparisonJob(comparison, held, None, isolate=True).run()
