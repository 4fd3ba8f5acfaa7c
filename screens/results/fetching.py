"""Fetching explanations for the views: stored ones are read, and the worker computes the rest."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from textual.dom import DOMNode

from foldwise.engine.explanations import Arguments, Explanation
from foldwise.errors import FoldwiseError
from foldwise.runs.jobs import requests
from foldwise.runs.store.run import StoredRun
from foldwise.screens.background import work
from foldwise.views.result_view import RunContext


@dataclass(frozen=True)
class Request:
    """A request for one explanation of a run. Equal requests have the same result."""

    run: StoredRun
    key: str
    explanation: Explanation[Any] = field(compare=False)
    arguments: Arguments = field(compare=False)


class NotComputed(Exception):
    """Raised out of a view that needs an explanation which the worker has not computed yet."""

    def __init__(self, request: Request) -> None:
        super().__init__(request.key)
        self.request = request


class NotAsked(Exception):
    """Raised in place of asking the worker, for a view that the user has not opened."""


class Fetcher:
    """Caches explanations and their errors, so that a view can be redrawn at every key press."""

    def __init__(self, node: DOMNode, on_result: Callable[[], object]) -> None:
        self._node, self._on_result = node, on_result
        self._results: dict[Request, Any] = {}
        self._cancelled: set[Request] = set()
        self._may_ask = True
        self.pending: dict[Request, requests.Pending[Any]] = {}

    def context(self, run: StoredRun) -> RunContext:
        """Return the run as views see it. Its `explain` may raise `NotComputed`."""
        result = run.result()

        def fetch(explanation: Explanation[Any], arguments: Arguments) -> Any:
            request = Request(run, explanation.key(result, arguments), explanation, arguments)
            if request not in self._results:
                stored = run.explanation(explanation.name, arguments)
                if stored is None and explanation.eager(result) and _is_read_only(run):
                    # No worker can start there, and these are cheap and need no model.
                    stored = requests.explain(run, explanation.name, arguments)
                if stored is None:
                    raise NotComputed(request)
                self._results[request] = stored
            if isinstance(value := self._results[request], FoldwiseError):
                raise value.with_traceback(None)
            return value

        return RunContext(id=run.id, spec=run.spec, result=result, fetch=fetch, stored=run)

    def needs_consent(self, request: Request) -> bool:
        """Return whether to wait for the user: the request is slow, or they cancelled it."""
        waits = request.explanation.costly or request in self._cancelled
        return waits and request not in self.pending

    def ask(self, request: Request) -> None:
        """Ask the worker for an explanation, unless it is already computing it."""
        if request in self.pending:
            return
        if not self._may_ask:
            raise NotAsked
        name, arguments = request.explanation.name, dict(request.arguments)
        pending = requests.ask(request.run, requests.explain, name, arguments, False)
        self.pending[request] = pending
        received = partial(self._received, request, pending)
        work(self._node, pending.result, received, group=repr(request), failed=received)

    @contextmanager
    def not_asking(self) -> Iterator[None]:
        """Within the block, `ask` raises `NotAsked`."""
        self._may_ask = False
        try:
            yield
        finally:
            self._may_ask = True

    def cancel(self, *, by_user: bool = False) -> None:
        """Cancel every pending request. Those cancelled `by_user` are not restarted unasked."""
        if by_user:
            self._cancelled |= self.pending.keys()
        while self.pending:
            self.pending.popitem()[1].cancel()

    def forget(self) -> None:
        """Clear the cache, so that each explanation is read or computed again."""
        self._results.clear()

    def _received(self, request: Request, pending: requests.Pending[Any], value: Any) -> None:
        if self.pending.get(request) is pending:
            del self.pending[request]
            self._results[request] = value
            self._on_result()


def _is_read_only(run: StoredRun) -> bool:
    return not os.access(run.root, os.W_OK)
