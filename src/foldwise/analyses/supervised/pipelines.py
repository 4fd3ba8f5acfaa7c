"""A run's fitted model: saved, loaded, and fitted again where the saved one will not do."""

from __future__ import annotations

import hashlib
import pickle
import zlib
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec

from foldwise.engine.fitting.pipelines import at_threshold, fit, transformable_rows
from foldwise.engine.result import Result
from foldwise.engine.training.build_result import winner_of
from foldwise.errors import RunError, StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.files import DamagedError, make_folder, mark, reading, replacing
from foldwise.runs.store.header import engine_digest, installed_versions
from foldwise.runs.store.run import PIPELINE, REFITS, RETRAINED, StoredRun

_MARK = b"\ncrc32 "
_TRAILER_BYTES = len(_MARK) + 8


def write_pipeline(path: Path, pipeline: Any) -> None:
    # joblib.load reads a plain pickle, which is written many times faster than by joblib.dump.
    with path.open("ab") as file:
        pickle.dump(pipeline, file, protocol=5)
    # Loading stops at the pickle's end, and in one file the two are replaced together.
    trailer = _trailer(path, path.stat().st_size)
    with path.open("ab") as file:
        file.write(trailer)


def load_pipeline(run: StoredRun, *, all_rows: bool) -> Any:
    result = run.result()
    if not (all_rows or result.deferred or run.refit_reason()):
        return _read(run.folder / PIPELINE, may_lack_checksum=run.header.is_migrated)
    pipeline = _refit(run, result, all_rows=all_rows)
    if run.spec.threshold is None or result.threshold is None:
        return pipeline
    return at_threshold(run.problem(), pipeline, result.threshold)


def retrain(run: StoredRun) -> int:
    result, problem = run.result(), run.problem()
    _refit(run, result, all_rows=True)
    mark(run.folder / RETRAINED)
    winner = winner_of(result, final=True)
    members = [member for member, _ in winner.blend] or [winner]
    rows = problem.to_fit(problem.all_rows)
    return len(rows) - min(len(transformable_rows(problem, each, rows)) for each in members)


def _refit(run: StoredRun, result: Result, *, all_rows: bool) -> Any:
    """Return the winner as these libraries fit it, from an earlier refit if there was one."""
    winner = winner_of(result, final=True)
    key = msgspec.json.encode([installed_versions(), winner.key, all_rows])
    path = run.folder / REFITS / f"{engine_digest()}-{hashlib.sha256(key).hexdigest()[:16]}.joblib"
    with suppress(StoreError):
        return _read(path)
    problem = run.problem()
    rows = problem.all_rows if all_rows else problem.train
    try:
        with ignoring_warnings():
            pipeline = fit(problem, winner, rows)
    except ValueError as error:
        raise RunError(f"The model of run {run.id} could not be fitted again: {error}") from error
    with suppress(StoreError, OSError):  # a read-only store can still predict
        make_folder(path.parent, parents=False)
        with replacing(path) as draft:
            write_pipeline(draft, pipeline)
        for other in path.parent.glob("*.joblib"):
            if not other.name.startswith(engine_digest()):
                other.unlink()
    return pipeline


def _read(path: Path, *, may_lack_checksum: bool = False) -> Any:
    with reading(path), path.open("rb") as file:
        size = file.seek(max(0, path.stat().st_size - _TRAILER_BYTES))
        stored = file.read()
        is_checked = stored.startswith(_MARK) or not may_lack_checksum
        if is_checked and stored != _trailer(path, size):
            raise DamagedError(
                f"{path} is damaged: its checksum is wrong. "
                "Delete that file, and the model is fitted again when it is next needed."
            )
        file.seek(0)
        return pickle.load(file)


def _trailer(path: Path, size: int) -> bytes:
    """Return what follows a model's `size` bytes in its file."""
    crc = 0
    with path.open("rb") as file:
        while block := file.read(min(1 << 20, size - file.tell())):
            crc = zlib.crc32(block, crc)
    return _MARK + b"%08x" % crc
