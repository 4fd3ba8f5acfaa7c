"""Loading a run's fitted model, or refitting it if the stored one cannot be used."""

from __future__ import annotations

import hashlib
from contextlib import suppress
from typing import Any

import msgspec

from foldwise.analyses.supervised.stored import REFITS, RETRAINED, is_retrained, refit_reason
from foldwise.engine.fitting.pipelines import at_threshold, fit, transformable_rows
from foldwise.engine.predictions import Array
from foldwise.engine.result import Result
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.units import Candidate
from foldwise.errors import RunError, StoreError
from foldwise.quiet import ignoring_warnings
from foldwise.runs.store.files import make_folder, mark, replacing
from foldwise.runs.store.header import engine_digest, installed_versions
from foldwise.runs.store.pickles import read_model, write_model
from foldwise.runs.store.run import MODEL, StoredRun

_IF_DAMAGED = "Delete that file, and the model is fitted again when it is next needed."


def pipeline_of(run: StoredRun, *, all_rows: bool | None = None) -> Any:
    """Return the fitted model: by default the one of all rows, if the run was retrained.

    The model is refitted from the stored spec and table if there is a `refit_reason`, or if its
    final fit was deferred.
    """
    all_rows = is_retrained(run) if all_rows is None else all_rows
    wanted = _key(run, all_rows)
    if run.cache.get("model", [None])[0] != wanted:
        run.cache["model"] = (wanted, _load(run, all_rows=all_rows))
    return run.cache["model"][1]


def keep_loaded(run: StoredRun, pipeline: Any) -> None:
    """Cache a model that has just been trained, so that this process need not load it."""
    run.cache["model"] = (_key(run, False), pipeline)


def is_loaded(run: StoredRun) -> bool:
    """Return whether this process holds the model of the training rows."""
    return bool(run.cache.get("model", [None])[0] == _key(run, False))


def _key(run: StoredRun, all_rows: bool) -> object:
    result = run.result()
    return all_rows, result.chosen, result.blend, result.threshold, run.spec.threshold


def _load(run: StoredRun, *, all_rows: bool) -> Any:
    result = run.result()
    if not (all_rows or result.deferred or refit_reason(run)):
        return read_model(run.folder / MODEL, _IF_DAMAGED, may_lack_checksum=run.header.is_migrated)
    return _at_chosen_threshold(run, _refit(run, result, all_rows=all_rows))


def held_out_model(run: StoredRun, candidate: Candidate, rows: Array) -> Any:
    """Return a candidate fitted on part of the training rows, such as a fold's."""
    digest = hashlib.sha256(rows.astype("<i8").tobytes()).hexdigest()
    key = [candidate.key, [(member.key, weight) for member, weight in candidate.blend], digest]
    if run.cache.get("held-out model", [None])[0] != key:
        # Leave-one-out has a model for every row, which is too many to keep.
        keep = not run.problem().validation.pooled
        run.cache["held-out model"] = (key, _fitted_once(run, candidate, rows, key, keep=keep))
    return _at_chosen_threshold(run, run.cache["held-out model"][1])


def _at_chosen_threshold(run: StoredRun, pipeline: Any) -> Any:
    result = run.result()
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
    """Return the best candidate, refitted with the installed libraries. Refits are cached."""
    winner, problem = winner_of(result, final=True), run.problem()
    rows = problem.all_rows if all_rows else problem.train
    return _fitted_once(run, winner, rows, [winner.key, all_rows])


def _fitted_once(
    run: StoredRun, candidate: Candidate, rows: Array, names: list[Any], *, keep: bool = True
) -> Any:
    """Return the model cached in the store under `names`, fitting it if it is missing."""
    key = msgspec.json.encode([installed_versions(), *names])
    path = run.folder / REFITS / f"{engine_digest()}-{hashlib.sha256(key).hexdigest()[:16]}.joblib"
    with suppress(StoreError):
        return read_model(path)
    try:
        with ignoring_warnings():
            pipeline = fit(run.problem(), candidate, rows)
    except ValueError as error:
        raise RunError(f"The model of run {run.id} could not be fitted again: {error}") from error
    if not keep:
        return pipeline
    with suppress(StoreError, OSError):  # a read-only store can still predict
        make_folder(path.parent, parents=False)
        with replacing(path) as draft:
            write_model(draft, pipeline)
        for other in path.parent.glob("*.joblib"):
            if not other.name.startswith(engine_digest()):
                other.unlink()
    return pipeline
