"""Computing a foreground job's provisional score in a process of its own, beside its folds."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection
from typing import Any

from foldwise.quiet import ignoring_warnings
from foldwise.runs.executors.children import CAN_FORK, Child
from foldwise.runs.store.run import StoredRun
from foldwise.runs.store.state import Provisional, State


class ProvisionalFit:
    """Starts with the first fold, and stops when a fold has a score."""

    def __init__(self, run: StoredRun) -> None:
        self._run = run
        self._begun = False
        self._child: Child | None = None
        self._found: Provisional | None = None

    def poll(self, state: State) -> Provisional | None:
        """Return the provisional score, if it is ready and `state` has no real one yet."""
        if state.recent or not state.status.active:
            self.close()
            return None
        if state.fitting and not self._begun:  # by now the libraries are imported
            self._begun = True
            if fit := self._run.analysis.provisional_fit(self._run.problem()):
                with suppress(OSError):
                    self._child = Child(_send, fit, fork=CAN_FORK)
        if self._child and self._child.connection.poll():
            with suppress(EOFError, OSError):
                self._found = self._child.connection.recv()
            self.close()
        return self._found

    def close(self) -> None:
        if self._child:
            self._child.kill()
            self._child = None


def _send(connection: Connection[Any, Any], fit: Callable[[], Provisional | None]) -> None:
    with ignoring_warnings():
        connection.send(fit())
