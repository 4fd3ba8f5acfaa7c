"""Operations on a finished run, in this process or in the worker. Imports nothing heavy.

result = open_test(run)              # a command does the work itself
result = ask(run, open_test).result()  # the app leaves it to the worker
"""

from __future__ import annotations

import os
import pickle
import time
import weakref
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Concatenate, Generic, ParamSpec, TypeVar

from foldwise.errors import InputError, ModelPendingError, RunError, suggest
from foldwise.runs.jobs.queue import Queue
from foldwise.runs.store.files import replacing
from foldwise.runs.store.locks import hold
from foldwise.runs.store.run import EDITING, StoredRun

if TYPE_CHECKING:
    from foldwise.engine.explanations import Arguments

P = ParamSpec("P")
T = TypeVar("T")

_POLL = 0.01


def open_test(run: StoredRun) -> Any:
    """Score the sealed test set and return the new result. Repeating it adds no look."""
    return run.analysis.open_test(run)


def revise(run: StoredRun, choices: Mapping[str, str], names: Mapping[str, str]) -> Any:
    """Save some views' choices, such as k, and names with a finished run. Return its new result."""
    from foldwise.runs.results.saving import save_result

    analysis = run.analysis
    for name in choices.keys() - set(analysis.saved_choices):
        hint = suggest(name, analysis.saved_choices) if analysis.saved_choices else ""
        raise InputError(f'A run of {analysis.name} has no "{name}" to save. {hint}'.strip())
    run.result()  # raises if the run has no result
    with hold(run.folder / EDITING):
        save_result(run, analysis.revise(run, choices, names), {}, None)
    return run.result()


def explain(run: StoredRun, name: str, args: Arguments | None = None, wait: bool = True) -> Any:
    """Return an explanation, computing and storing it if need be.

    One that needs a model which is still being fitted waits, or else raises `ModelPendingError`.
    """
    if (stored := run.explanation(name, args)) is not None:
        return stored
    try:
        return run.analysis.explain(run, name, args or {})
    except ModelPendingError:
        if not wait:
            raise
    run.wait_for_model()
    return explain(run, name, args)


class Pending(Generic[T]):
    """A future for a request to the worker. Dropping it cancels the request."""

    def __init__(self, queue: Queue, request: bytes) -> None:
        name = f"{time.time_ns():020d}-{os.getpid()}"
        self._queue = queue
        self._request, self._answer = queue.requests / name, queue.answers / name
        self._cancelled = False
        queue.prepare()
        with replacing(self._request) as draft:
            self._interest = hold(draft)
            draft.write_bytes(request)
        weakref.finalize(self, self._answer.unlink, missing_ok=True)
        queue.summon()

    def done(self) -> bool:
        return self._cancelled or not self._request.exists() or not self._queue.has_worker

    def result(self) -> T:
        """Wait, and return the function's value or raise its error."""
        while not self.done():
            time.sleep(_POLL)
        self._interest.release()
        if self._cancelled:
            raise RunError("The request was cancelled.")
        try:
            answer: T | Exception = pickle.loads(self._answer.read_bytes())
        except FileNotFoundError:
            silent = "The worker gave no answer: it was stopped, or the disk is full. Try again."
            raise RunError(silent) from None
        if isinstance(answer, Exception):
            raise answer
        return answer

    def cancel(self) -> None:
        self._cancelled = True
        self._interest.release()


def ask(
    run: StoredRun,
    function: Callable[Concatenate[StoredRun, P], T],
    *args: P.args,
    **kwargs: P.kwargs,
) -> Pending[T]:
    """Have the worker call a module-level function of a run. Paths must be absolute."""
    return _asked(run.root, run.folder, function, args, kwargs)


def ask_without_run(
    root: Path, function: Callable[P, T], *args: P.args, **kwargs: P.kwargs
) -> Pending[T]:
    """Have the worker of the store in `root` call any module-level function."""
    return _asked(root, None, function, args, kwargs)


def _asked(root: Path, folder: Path | None, function: Callable[..., T], *given: Any) -> Pending[T]:
    umask = os.umask(0o077)  # There is no way to read it but to set it.
    os.umask(umask)
    return Pending(Queue(root), pickle.dumps((folder, function, *given, umask)))
