"""A run as the JSON that commands print."""

from __future__ import annotations

from contextlib import suppress
from typing import TYPE_CHECKING, Any

import msgspec

from foldwise.engine.result import Result
from foldwise.errors import FoldwiseError
from foldwise.runs.requests import explain
from foldwise.runs.state import Status

if TYPE_CHECKING:
    from foldwise.runs.stored import StoredRun

LEARNED = "learned"
_LEARNED_KEYS = ("coefficients", "intercept", "importances", "tree")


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
        parts["test"] = {**vars(test.scores), "baseline": test.baseline, "looks": test.looks}
    if run.state().status is Status.DONE:
        with suppress(FoldwiseError):  # the scores stand even if the model's file is damaged
            parts |= vars(explain(run, LEARNED))
    return parts
