"""Counting looks at a test set, across all the runs that sealed mostly the same rows."""

from __future__ import annotations

import io
import zlib
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pandas as pd

from foldwise.engine.result import Result
from foldwise.errors import StoreError
from foldwise.runs.store.files import make_folder, mark, names_in, reading, write_file
from foldwise.runs.store.run import StoredRun

if TYPE_CHECKING:
    from foldwise.engine.predictions import Array
    from foldwise.engine.problem.base import BaseProblem

OVERLAP = 0.5
"""Two test sets count as one if they share this much of the smaller."""
_SEALED = "sealed.npz"
_LOOKED_AT = ".sealed.npz"


@dataclass(frozen=True, eq=False)
class _TestSet:
    """Column names and features play no part, so renaming or cleaning them changes nothing."""

    rows: Array
    targets: Array
    """One byte of a hash of each row's target, which tells tables of one length apart."""

    @staticmethod
    def of(problem: BaseProblem) -> _TestSet:
        rows = np.sort(problem.test)
        hashes = sum(_hashed(problem.table.frame[name].iloc[rows]) for name in problem.spec.target)
        first = getattr(problem, "own_rows", 0) if problem.spec.test_file else 0
        return _TestSet(rows - first, np.asarray(hashes).astype(np.uint8))

    @staticmethod
    def read(path: Path) -> _TestSet | None:
        with suppress(StoreError), reading(path), np.load(path) as stored:
            return _TestSet(np.cumsum(stored["steps"], dtype=np.int64), stored["targets"])
        return None

    def write(self, path: Path) -> None:
        content = io.BytesIO()
        steps = np.diff(self.rows, prepend=0)
        compact = steps.astype(np.min_scalar_type(steps.max(initial=0)))
        np.savez(content, steps=compact, targets=self.targets)
        write_file(path, content.getvalue())

    def overlaps(self, other: _TestSet) -> bool:
        shared, ours, theirs = np.intersect1d(self.rows, other.rows, True, return_indices=True)
        enough = len(shared) >= max(1, OVERLAP * min(len(self.rows), len(other.rows)))
        return enough and np.array_equal(self.targets[ours], other.targets[theirs])


def count_looks(run: StoredRun) -> int:
    """Return how often the run's test rows, or most of them, have been scored."""
    own, looks = _folder(run), run.root / "looks"
    count = len(names_in(own))
    if others := [looks / name for name in names_in(looks) if name != own.name]:
        ours = _sealed_by(run)
        for folder in others:
            if (theirs := _looked_at(folder, run.root)) and ours.overlaps(theirs):
                count += len(names_in(folder))
    return count


def record_look(run: StoredRun, result: Result, rows: str = "") -> int:
    """Record a look, once for each model and threshold of a run, and return the count.

    `rows` tells apart the files that hold some of the test rows.
    """
    seen = msgspec.json.encode([result.params, result.chosen, result.blend, result.threshold])
    return mark_look(run, f"{zlib.crc32(seen):08x}{rows}")


def mark_look(run: StoredRun, name: str) -> int:
    """Record a look, once for each name within a run, and return the count."""
    folder = _folder(run)
    make_folder(folder)
    _sealed_by(run).write(folder / _LOOKED_AT)
    mark(folder / f"{run.id}-{name}")
    return count_looks(run)


def write_sealed(folder: Path, problem: BaseProblem) -> None:
    """Keep a new run's test rows in its folder, so that counting looks need not load its table."""
    _TestSet.of(problem).write(folder / _SEALED)


def _folder(run: StoredRun) -> Path:
    return run.root / "looks" / run.header.split


def _sealed_by(run: StoredRun) -> _TestSet:
    return _TestSet.read(run.folder / _SEALED) or _TestSet.of(run.problem())


def _looked_at(folder: Path, root: Path) -> _TestSet | None:
    """Return the rows that a folder's looks saw. If it lacks them, a run that looked has them."""
    if found := _TestSet.read(folder / _LOOKED_AT):
        return found
    for look in names_in(folder):
        with suppress(StoreError):
            found = _sealed_by(StoredRun(root / "runs" / look.partition("-")[0]))
            with suppress(StoreError):  # the store may be read-only
                found.write(folder / _LOOKED_AT)
            return found
    return None


def _hashed(values: pd.Series) -> Array:
    """A class spelled as a number hashes as that number, whichever kind its column is read as."""
    codes, distinct = pd.factorize(values)
    cells = np.asarray(distinct)
    numbers = np.asarray(pd.to_numeric(cells, errors="coerce"), dtype=float)
    return pd.util.hash_array(cells.astype(object) if np.isnan(numbers).any() else numbers)[codes]
