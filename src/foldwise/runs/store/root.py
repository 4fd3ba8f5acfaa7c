"""The folder that holds every run."""

from __future__ import annotations

import secrets
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING

from foldwise.errors import InputError, suggest
from foldwise.registry import find_analysis
from foldwise.runs.store.comparisons import (
    Comparison,
    comparisons,
    find_comparison,
    sweep_comparisons,
)
from foldwise.runs.store.files import (
    DamagedError,
    default_root,
    make_folder,
    names_in,
    size_of,
    write_file,
    write_json,
    writing,
)
from foldwise.runs.store.header import FORMAT, HEADER, Header, read_versioned, stored_options
from foldwise.runs.store.liveness import BLANK_CAUSE, LOCK, STATE, is_silent, this_host
from foldwise.runs.store.locks import Lock, hold, is_held
from foldwise.runs.store.names import LAST, check_name
from foldwise.runs.store.run import ACCOUNT, STEPS, TEST_ACCOUNT, TEST_STEPS, StoredRun
from foldwise.runs.store.state import RunSummary, State, Status
from foldwise.runs.store.tables import Tables

if TYPE_CHECKING:
    from foldwise.datasets.table import Table
    from foldwise.engine.problem.base import BaseProblem

__all__ = ["SORTS", "Store", "StoredRun", "arrange"]

SORTS = ("created", "name", "status", "model", "target", "table", "score", "seconds", "bytes")
_LARGEST_FIRST = ("created", "seconds", "bytes")
_ABANDONED_AFTER = 3600.0


class Store:
    """`$FOLDWISE_HOME`, or else the user's data folder. Nothing is written until a run is."""

    def __init__(self, root: Path | None = None) -> None:
        self.root = (root or default_root()).expanduser().absolute()
        self._runs = self.root / "runs"
        self._stamp = self.root / "store.json"

    def ids(self) -> list[str]:
        """Return every run's id, without reading any run."""
        self._check_format()
        return names_in(self._runs)

    def run(self, run_id: str) -> StoredRun:
        """Return the run with one of `ids`."""
        return StoredRun(self._runs / run_id)

    def runs(self) -> list[StoredRun]:
        """Return every run, newest first."""
        return sorted(map(self.run, self.ids()), key=lambda run: run.created, reverse=True)

    def summaries(self, match: str = "", sort: str = "created") -> list[RunSummary]:
        """Return a summary of each run, filtered and sorted by `arrange`."""
        return arrange([run.summary() for run in self.runs()], match, sort)

    def find(self, reference: str) -> StoredRun:
        """Return the run that an id, "last", a name or a unique start of an id stands for.

        "last" is the newest run or, if that is in a comparison that has ended, its winner.
        """
        ids = self.ids()
        if reference in ids:
            return self.run(reference)
        if find_comparison(self.root, reference):
            advice = f"`foldwise show {reference}` lists its runs."
            raise InputError(f"{reference} is a comparison, and this needs one run. {advice}")
        if not ids:
            advice = "Train one with `foldwise train`."
            raise InputError(f'Run "{reference}" not found: {self.root} has no runs. {advice}')
        runs = self.runs()
        if reference == LAST:
            return self._winner_beside(runs[0]) or runs[0]
        found = [run for run in runs if run.name == reference]
        found = found or [run for run in runs if reference and run.id.startswith(reference)]
        if len(found) > 1:
            some = ", ".join(run.id for run in found[:5])
            raise InputError(f'"{reference}" fits {len(found)} runs, such as {some}. Give an id.')
        if not found:
            raise InputError(f'Run "{reference}" not found. `foldwise runs` lists them.')
        return found[0]

    def last_comparison(self) -> Comparison | None:
        """Return the comparison that the newest run is in, if any."""
        return next(map(self._comparison_of, self.runs()), None)

    def _comparison_of(self, run: StoredRun) -> Comparison | None:
        found = (each for each in comparisons(self.root) if run.id in each.plan.runs.values())
        return next(found, None)

    def _winner_beside(self, run: StoredRun) -> StoredRun | None:
        if (comparison := self._comparison_of(run)) is None or comparison.active:
            return None
        best = find_analysis(comparison.plan.analysis).winner_of(comparison)
        return self.run(best) if best else None

    def delete(self, run: StoredRun) -> None:
        """Delete a run that is not active, and its table if no other run uses it."""
        state = run.state()
        if state.status.active and not is_silent(run.folder, state):
            advice = f"Cancel it first: `foldwise cancel {run.id}`."
            raise InputError(f"Run {run.id} is {state.status}. {advice}")
        with writing(run.folder):
            if run.folder.exists():
                self._discard(run.folder.rename(self._runs / f".{run.id}"))

    def disk_use(self) -> int:
        """Return the bytes of all runs and their tables."""
        return size_of(self._runs) + size_of(self.root / "tables")

    def prepare(self) -> None:
        """Create the store if it is not there."""
        if self._stamp.exists():
            return self._check_format()
        make_folder(self.root)
        if not names_in(self.root):  # keep the permissions of a folder that is already in use
            with writing(self.root):
                self.root.chmod(0o700)
        return write_json(self._stamp, {"format": FORMAT})

    def create(
        self,
        problem: BaseProblem,
        table: Table,
        test_table: Table | None,
        *,
        open_test: bool,
        beside: StoredRun | None = None,
    ) -> tuple[StoredRun, Lock]:
        """Add a queued run, whole or not at all, and return it with its lock held.

        `beside` is a run that has just stored the same table, which then need not be hashed.
        """
        from foldwise.datasets.storage import account_of
        from foldwise.runs.store.recipes import write_steps

        spec = problem.spec
        for path in (spec.file or table.name, spec.test_file or "", *spec.recipe.files):
            if path != (legible := path.encode(errors="replace").decode()):
                raise InputError(f"The name {legible} is not UTF-8 text. Rename the file.", "file")
        check_name(self.root, problem.spec.name)
        self.prepare()
        run_id, analysis = self._new_id(), find_analysis(problem.spec.analysis)
        draft, tables = self._runs / f".{run_id}", Tables(self.root)
        make_folder(draft)
        try:
            write_file(draft / LOCK, BLANK_CAUSE)
            lock = hold(draft / LOCK)
            digest = (
                tables.share(beside.header.table, run_id) if beside else tables.keep(table, run_id)
            )
            header = Header(
                created=time.time(),
                name=problem.spec.name,
                options=stored_options(problem.spec),
                analysis=analysis.name,
                table_name=table.name,
                table=digest,
                test_table=tables.keep(test_table, run_id) if test_table else None,
                target=problem.spec.target,
                model=analysis.model_of(problem),
                metric=analysis.metric_of(problem),
                open_test=open_test,
            )
            write_json(draft / HEADER, analysis.begin(draft, header, problem))
            write_file(draft / ACCOUNT, account_of(table))
            write_steps(draft / STEPS, table, tables, run_id)
            if test_table:
                write_file(draft / TEST_ACCOUNT, account_of(test_table))
                write_steps(draft / TEST_STEPS, test_table, tables, run_id)
            write_json(draft / STATE, State(status=Status.QUEUED, host=this_host()))
            with writing(draft):
                return StoredRun(draft.rename(self._runs / run_id)), lock
        except BaseException:
            self._discard(draft)
            raise

    def _new_id(self) -> str:
        return secrets.token_hex(4)

    def _check_format(self) -> None:
        # Each run has a version of its own, so a damaged store.json is ignored.
        with suppress(DamagedError):
            read_versioned(self._stamp)

    def _discard(self, draft: Path) -> None:
        """Remove a draft, any that a killed process left long ago, and their tables."""
        shutil.rmtree(draft, ignore_errors=True)
        for other in self._runs.glob(".*"):
            with suppress(FileNotFoundError):
                old = time.time() - other.stat().st_mtime > _ABANDONED_AFTER
                if old and not is_held(other / LOCK):
                    shutil.rmtree(other, ignore_errors=True)
        Tables(self.root).sweep()
        sweep_comparisons(self.root)


def arrange(
    summaries: Iterable[RunSummary], match: str = "", sort: str = "created"
) -> list[RunSummary]:
    """Return the runs that hold every word of `match`, in the order of one of `SORTS`.

    Scores come best first within each metric, and runs that lack the value come last.
    """
    if sort not in SORTS:
        raise InputError(f'Runs cannot be sorted by "{sort}". {suggest(sort, SORTS)}', "sort")
    words = match.casefold().split()
    kept = [one for one in summaries if all(word in _searched(one) for word in words)]
    known = [one for one in kept if getattr(one, sort) is not None]
    if sort == "score":
        known.sort(key=_by_score)
    else:
        known.sort(key=attrgetter(sort), reverse=sort in _LARGEST_FIRST)
    return known + [one for one in kept if getattr(one, sort) is None]


def _by_score(one: RunSummary) -> tuple[str, float]:
    metric = one.metric or ""
    return metric, find_analysis(str(one.analysis)).loss(metric, one.score or 0.0)


def _searched(one: RunSummary) -> str:
    kind = one.task or one.analysis
    parts = (one.run, one.name, one.status, one.model, one.target, one.table, kind)
    return " ".join(filter(None, parts)).casefold()
