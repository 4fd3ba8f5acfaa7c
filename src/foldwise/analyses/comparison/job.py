"""A comparison's runs, trained one after another by the process that holds their locks."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import replace
from functools import partial

from foldwise.analyses.comparison import Held, Watcher
from foldwise.analyses.supervised.saving import findings_of
from foldwise.codegen.call import build
from foldwise.engine.comparison_options import BASELINE
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.problem.problem import Problem
from foldwise.engine.setup.lineup import advised_once, for_model
from foldwise.engine.units import Candidate
from foldwise.errors import FoldwiseError, StoreError
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.executors.executor import Executor
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.jobs.training import executor_for, train
from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.files import write_json
from foldwise.runs.store.liveness import LOCK, STATE, beat, ended, record_cause
from foldwise.runs.store.locks import try_to_hold
from foldwise.runs.store.run import CANCEL, StoredRun
from foldwise.runs.store.state import State, Status


class ComparisonJob:
    """All runs share one executor, so a fold is prepared once for the models that agree on it."""

    def __init__(
        self, comparison: Comparison, held: Held, watcher: Watcher | None, *, isolate: bool
    ) -> None:
        self._comparison = comparison
        self._runs = list(held)
        self._waiting = dict(held)
        self._watcher = watcher
        self._isolate = isolate

    def run(self, problems: Sequence[Problem] = ()) -> None:
        """Train each run, on `problems` if they are at hand. A failure is that run's alone."""
        try:
            self._attend()
            with ExitStack() as stack:
                problems = problems or self._restored()
                # Importing scikit-learn is no part of the first row's seconds.
                build(pipeline_call(problems[0], Candidate(BASELINE)))
                # The last run outlasts the others, so it stands for all in the share of cores.
                executor = executor_for(self._runs[-1], problems[0], stack, isolate=self._isolate)
                stack.enter_context(closing(executor))
                for run, problem in zip(self._runs, advised_once(problems), strict=True):
                    self._attend()
                    if run in self._waiting:
                        with self._waiting.pop(run):
                            self._train(StoredRun(run.folder), problem, executor)
        except KeyboardInterrupt:
            for run in list(self._waiting):
                self._settle_cancelled(run)
            raise
        except FoldwiseError as error:
            for run in self._waiting:
                record_cause(run.folder, str(error))
            raise

    def _restored(self) -> list[Problem]:
        """Return each run's problem. They differ only in the model, so one is read for all."""
        first = self._runs[0].problem()
        return [for_model(first, run.header.model) for run in self._runs]

    def _train(self, run: StoredRun, problem: Problem, executor: Executor) -> None:
        """`run` keeps its fitted model at hand, so it is a copy that goes when this returns."""
        tracker, work = Tracker(run, self._attend), partial(findings_of, defer=True)
        try:
            train(run, problem, tracker, isolate=self._isolate, executor=executor, work=work)
        except StoreError:
            raise
        except Exception:
            if run.state().status is not Status.FAILED:  # or else the run has its cause
                raise

    def _attend(self, _: State | None = None) -> None:
        for run in list(self._waiting):
            beat(run.folder)
            if (run.folder / CANCEL).exists():
                self._settle_cancelled(run)
        if self._watcher:
            self._watcher(self._comparison)

    def _settle_cancelled(self, run: StoredRun) -> None:
        with self._waiting.pop(run):
            write_json(run.folder / STATE, ended(run.state(), Status.CANCELLED))


def conduct(comparison: Comparison) -> None:
    """Take a queued comparison to its end, in a child of the worker."""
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
                # From here on its life is this process's, and no longer the worker's.
                write_json(run.folder / STATE, replace(state, worker=None))
        if held:
            ComparisonJob(comparison, held, None, isolate=True).run()
