"""A run's fitted model: saved, loaded, and fitted again where the saved one will not do."""

from __future__ import annotations

import hashlib
import pickle
import warnings
from contextlib import suppress
from pathlib import Path
from typing import Any

import joblib
import msgspec
import numpy as np

from foldwise.engine.result import Result
from foldwise.engine.training.conclusion import winner_of
from foldwise.engine.training.fitting import at_threshold, fit
from foldwise.errors import RunError, StoreError
from foldwise.runs.files import make_folder, mark, reading, replacing
from foldwise.runs.header import installed_versions
from foldwise.runs.stored import PIPELINE, REFITS, RETRAINED, StoredRun


def write_pipeline(path: Path, pipeline: Any) -> None:
    # joblib.load reads a plain pickle, which is written many times faster than by joblib.dump.
    with path.open("ab") as file:
        pickle.dump(pipeline, file, protocol=5)


def load_pipeline(run: StoredRun, *, all_rows: bool) -> Any:
    result = run.result()
    if not (all_rows or result.deferred or run.refit_reason()):
        return _read(run.folder / PIPELINE)
    pipeline = _refit(run, result, all_rows=all_rows)
    if run.spec.threshold is None or result.threshold is None:
        return pipeline
    return at_threshold(run.problem(), pipeline, result.threshold)


def retrain(run: StoredRun) -> None:
    _refit(run, run.result(), all_rows=True)
    mark(run.folder / RETRAINED)


def _refit(run: StoredRun, result: Result, *, all_rows: bool) -> Any:
    """Return the winner as these libraries fit it, from an earlier refit if there was one."""
    winner = winner_of(result, final=True)
    key = msgspec.json.encode([installed_versions(), winner.key, all_rows])
    path = run.folder / REFITS / f"{hashlib.sha256(key).hexdigest()[:16]}.joblib"
    with suppress(StoreError):
        return _read(path)
    problem = run.problem()
    rows = np.sort(np.append(problem.train, problem.test)) if all_rows else problem.train
    try:
        with warnings.catch_warnings(action="ignore"):
            pipeline = fit(problem, winner, rows)
    except ValueError as error:
        raise RunError(f"The model of run {run.id} could not be fitted again: {error}") from error
    with suppress(StoreError):  # a read-only store can still predict
        make_folder(path.parent, parents=False)
        with replacing(path) as draft:
            write_pipeline(draft, pipeline)
    return pipeline


def _read(path: Path) -> Any:
    with reading(path):
        return joblib.load(path)
