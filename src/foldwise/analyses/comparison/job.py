"""A comparison's runs, trained one after another by the process that holds their locks."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import replace

from foldwise.analyses.comparison import Held, Watcher
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.racing import losers, record_rounds, round_scores
from foldwise.engine.comparison_options import BASELINE
from foldwise.engine.problem.base import BaseProblem
from foldwise.errors import FoldwiseError, StoreError
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.executors.executor import Executor
from foldwise.runs.jobs.tracker import Tracker
from foldwise.runs.jobs.training import Work, executor_for, train, train_part
from foldwise.runs.store.comparisons import Comparison
from foldwise.runs.store.files import write_json
from foldwise.runs.store.liveness import LOCK, STATE, ended, heartbeat, record_cause
from foldwise.runs.store.locks import Lock, try_to_hold
from foldwise.runs.store.run import CANCEL, StoredRun
from foldwise.runs.store.state import State, Status

_Entry = tuple[StoredRun, BaseProblem]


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
                entries: Iterable[_Entry] = zip(self._runs, ready, strict=True)
                if self._comparison.plan.rounds:
                    self._race(entries := list(entries), executor, stack)
                self._train_all(entries, executor)
        except KeyboardInterrupt:
            for run in list(self._waiting):
                self._record_cancelled(run)
            raise
        except FoldwiseError as error:
            for run in self._waiting:
                record_cause(run.folder, str(error))
            raise

    def _train_all(self, entries: Iterable[_Entry], executor: Executor | None) -> None:
        for run, problem in entries:
            self._poll()
            if run in self._waiting:
                with self._waiting.pop(run), _going_on_if_failed(run):
                    own = StoredRun(run.folder)  # a copy, so that its cached model is freed
                    tracker, work = Tracker(own, self._poll), self._comparer.work()
                    train(
                        own, problem, tracker, isolate=self._isolate, executor=executor, work=work
                    )

    def _race(self, entries: Sequence[_Entry], executor: Executor | None, stack: ExitStack) -> None:
        """Train the baseline, and eliminate rivals round by round. The finalists stay waiting."""
        plan = self._comparison.plan
        self._train_all((each for each in entries if each[0].id == plan.runs[BASELINE]), executor)
        for number in range(len(plan.rounds)):
            work = self._comparer.round_work(plan.rounds[: number + 1])
            for run, problem in entries:
                self._poll()
                if run in self._waiting and len(round_scores(run)) <= number:
                    self._score(run, problem, work, executor, stack)
            self._poll()
            out = losers(self._comparison, number)
            for run in [run for run in self._waiting if run.id in out]:
                write_json(run.folder / STATE, ended(run.state(), Status.ELIMINATED))
                self._release(run, self._waiting.pop(run), stack)

    def _score(
        self,
        run: StoredRun,
        problem: BaseProblem,
        work: Work,
        executor: Executor | None,
        stack: ExitStack,
    ) -> None:
        """Score a run in a round. It then waits again, unless it has failed or been cancelled."""
        lock, tracker = self._waiting.pop(run), Tracker(run, self._poll)
        with _going_on_if_failed(run):
            scores = train_part(
                run, problem, tracker, work, isolate=self._isolate, executor=executor
            )
            if scores is not None:
                self._waiting[run] = lock
                return record_rounds(run, scores)
        return self._release(run, lock, stack)

    def _release(self, run: StoredRun, lock: Lock, stack: ExitStack) -> None:
        """Unlock a run that has left the race. The last one holds the cores until the job ends."""
        with ExitStack() as now:
            (stack if run == self._runs[-1] else now).enter_context(lock)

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


@contextmanager
def _going_on_if_failed(run: StoredRun) -> Iterator[None]:
    try:
        yield
    except StoreError:
        raise
    except Exception:
        if run.state().status is not Status.FAILED:  # a failed run has recorded why
            raise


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
