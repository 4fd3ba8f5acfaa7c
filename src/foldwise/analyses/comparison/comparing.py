"""Starting, following, cancelling and resuming comparisons, as `jobs` does for single runs.

One process holds the locks of all the runs that wait, so they are interrupted together if it dies.
"""

from __future__ import annotations

import secrets
import time
from contextlib import ExitStack, suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from foldwise.analyses.comparison import Held, Watcher
from foldwise.analyses.comparison.comparer import comparer_of
from foldwise.analyses.comparison.leaderboard import Leaderboard, Standings
from foldwise.errors import InputError, StoreError
from foldwise.registry import find_analysis
from foldwise.runs.jobs import control
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.store.comparisons import Comparison, Plan, comparisons
from foldwise.runs.store.files import mark, write_json
from foldwise.runs.store.header import stored_options
from foldwise.runs.store.liveness import STATE
from foldwise.runs.store.run import CANCEL
from foldwise.runs.store.state import Status

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.setup.lineup import Lineup
    from foldwise.runs.store.root import Store

_POLL = 0.1


def submit(store: Store, lineup: Lineup, table: Table, test_table: Table | None) -> Comparison:
    """Queue a comparison for the detached worker, and return it."""
    with ExitStack() as locks:
        comparison, held = _create(store, lineup, table, test_table, locks)
        _enqueue(comparison, held)
    return comparison


def run_here(
    store: Store,
    lineup: Lineup,
    table: Table,
    test_table: Table | None,
    *,
    watcher: Watcher | None = None,
    isolate: bool = False,
) -> Comparison:
    """Run a comparison in the foreground. Ctrl+C cancels what is left, and is raised again."""
    from foldwise.analyses.comparison.job import ComparisonJob

    with ExitStack() as locks:
        comparison, held = _create(store, lineup, table, test_table, locks)
        ComparisonJob(comparison, held, watcher, isolate=isolate).run(lineup.problems)
    return comparison


def resume(comparison: Comparison) -> Comparison:
    """Queue the runs that are neither done nor eliminated."""
    with ExitStack() as locks:
        if held := _reopen(comparison, locks):
            _enqueue(comparison, held)
    return comparison


def resume_here(
    comparison: Comparison, *, watcher: Watcher | None = None, isolate: bool = False
) -> Comparison:
    """Do what is left of a comparison in the foreground, as `run_here` does."""
    from foldwise.analyses.comparison.job import ComparisonJob

    with ExitStack() as locks:
        if held := _reopen(comparison, locks):
            ComparisonJob(comparison, held, watcher, isolate=isolate).run()
    return comparison


def follow(comparison: Comparison, watcher: Watcher | None = None) -> Leaderboard:
    """Wait for a comparison to end, and return its leaderboard."""
    while comparison.active:
        if watcher:
            watcher(comparison)
        time.sleep(_POLL)
    return Standings(comparison).read()


def cancel(comparison: Comparison) -> bool:
    """Ask all its runs to stop, and return whether any was active. Finished ones stay."""
    active = [run for run in comparison.runs().values() if run.state().status.active]
    for run in reversed(active):  # all at once, so that none starts in place of another
        mark(run.folder / CANCEL)
    for run in active:
        control.cancel(run)
    return bool(active)


def earlier(store: Store, lineup: Lineup, table: Table) -> Comparison | None:
    """Return the latest comparison of the same models and options on the same values."""
    from foldwise.datasets.storage import content_hash

    first, models = lineup.problems[0], _models(lineup)
    if first.spec.test_file:
        return None
    for comparison in comparisons(store.root):
        if list(runs := comparison.runs()) != models or comparison.plan.race != lineup.race:
            continue
        with suppress(StoreError):  # skip a damaged comparison
            run = runs[models[0]]
            alike = stored_options(run.spec) == stored_options(first.spec)
            if alike and run.header.table == content_hash(table):
                return comparison
    return None


def _models(lineup: Lineup) -> list[str]:
    return [find_analysis(each.spec.analysis).model_of(each) for each in lineup.problems]


def _create(
    store: Store, lineup: Lineup, table: Table, test_table: Table | None, locks: ExitStack
) -> tuple[Comparison, Held]:
    """Add the runs and the file that lists them, all or none."""
    first = lineup.problems[0]
    if first.spec.cluster:
        from foldwise.runs.executors.cluster import connect

        connect(first.spec.cluster).close()
    comparer = comparer_of(first.spec.analysis)
    validation, scored_to_fitted = comparer.validation(first)
    comparison, held = Comparison(store.root, secrets.token_hex(4)), Held()
    try:
        for problem in lineup.problems:
            beside = next(iter(held), None)
            run, lock = store.create(problem, table, test_table, open_test=False, beside=beside)
            held[run] = locks.enter_context(lock)
        plan = Plan(
            analysis=first.spec.analysis,
            created=time.time(),
            table_name=table.name,
            target=first.spec.target,
            metric=comparer.analysis.metric_of(first),
            rows=len(first.train),
            validation=validation,
            scored_to_fitted=scored_to_fitted,
            runs={model: run.id for model, run in zip(_models(lineup), held, strict=True)},
            refused=lineup.refused,
            passed_over=lineup.passed_over,
            race=lineup.race,
            rounds=comparer.rounds(lineup.problems) if lineup.race else (),
        )
        comparison.write(plan)
    except BaseException:
        locks.close()
        for run in held:
            store.delete(run)
        raise
    return comparison, held


def _reopen(comparison: Comparison, locks: ExitStack) -> Held:
    if comparison.active:
        advice = f"`foldwise show {comparison.id} --follow` follows it."
        raise InputError(f"Comparison {comparison.id} is already running or queued. {advice}")
    settled = (Status.DONE, Status.ELIMINATED)
    stopped = (run for run in comparison.runs().values() if run.state().status not in settled)
    return {run: locks.enter_context(control.reopen(run)) for run in stopped}


def _enqueue(comparison: Comparison, held: Held) -> None:
    queue = Queue(comparison.root)
    for run in held:
        write_json(run.folder / STATE, replace(run.state(), worker=queue.name))
    queue.add(comparison.id)
