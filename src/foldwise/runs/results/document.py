"""A run as the JSON that commands print."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from foldwise.engine.result import Result
from foldwise.errors import FoldwiseError
from foldwise.runs.store.state import Status

if TYPE_CHECKING:
    from foldwise.runs.store.run import StoredRun

_LEARNED = "learned"
_LEARNED_KEYS = ("coefficients", "intercept", "reference_levels", "importances", "tree")


def document(run: StoredRun) -> dict[str, Any]:
    """Return the run as strict JSON values. Every key is there at every status."""
    state, header = run.state(), run.header
    parts: dict[str, Any] = {
        "run": run.id,
        "name": header.name,
        "status": state.status,
        "cause": state.cause,
        "progress": {"done": state.done, "total": state.total, "seconds_left": state.seconds_left},
        "seconds": state.seconds,
        "table": header.table_name,
        **dict.fromkeys(Result.__dataclass_fields__),
        "task": header.task,
        "model": header.model,
        "metric": header.metric,
        "search": [],
        "alerts": [],
        **dict.fromkeys(_LEARNED_KEYS),
    }
    if run.has_result:
        parts |= _found(run)
    parts["target"] = header.target[0] if len(header.target) == 1 else header.target
    # By way of text, which turns NaN into null and tuples into lists.
    plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(parts))
    return plain


def _found(run: StoredRun) -> dict[str, Any]:
    result = run.result()
    parts = dict(vars(result))
    if test := result.test:
        beside = {name: value for name, value in vars(test).items() if name != "scores"}
        parts["test"] = vars(test.scores) | beside
    return parts | learned(run)


def learned(run: StoredRun) -> dict[str, Any]:
    """Return what a finished run's model learned, which is worked out the first time."""
    found = run.explanation(_LEARNED)
    if found is None and run.state().status is Status.DONE:
        from foldwise.analyses.supervised.saving import explain

        with suppress(FoldwiseError):  # the scores stand even if the stored table is damaged
            found = explain(run, _LEARNED, {}, unpickle=False)
    return vars(found) if found else {}
