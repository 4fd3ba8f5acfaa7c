"""Fitting in child processes, so that one fit can be killed or crash without harming others."""

from __future__ import annotations

import os
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from typing import Any

from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.units import Candidate, Outcome, Unit
from foldwise.registry import find_analysis
from foldwise.runs.executors.children import Child
from foldwise.runs.executors.cores import limited_threads
from foldwise.runs.executors.executor import Ended, ExecutorLost, OnStart

_WAIT = 0.05
_CELLS_WORTH_THREADS = 500_000


class Processes:
    """Children that each hold the problem, started when first needed and kept for the job."""

    def __init__(self, problem: BaseProblem, cores: Callable[[], int], *, fork: bool) -> None:
        self._problem = problem
        self._cores = cores
        self._fork = fork
        self._busy: dict[int, Child] = {}
        self._idle: list[Child] = []
        self._imported: set[str] = set()

    def width(self) -> int:
        return self._cores()

    def submit(self, ticket: int, unit: Unit, peers: int) -> None:
        if self._fork:
            _import_for(self._problem, unit, self._imported)
        cells = len(self._problem.table.frame) * len(self._problem.features)
        large = cells >= _CELLS_WORTH_THREADS
        self._busy[ticket] = self._free_child()
        self._busy[ticket].send((unit, max(1, self._cores() // peers) if large else 1))

    def collect(self, on_start: OnStart) -> list[Ended]:
        ready = wait([child.connection for child in self._busy.values()], _WAIT)
        tickets = [ticket for ticket, child in self._busy.items() if child.connection in ready]
        return [ended for ticket in tickets if (ended := self._receive(ticket, on_start))]

    def kill(self, ticket: int) -> None:
        self._busy.pop(ticket).kill()

    def close(self) -> None:
        for child in [*self._busy.values(), *self._idle]:
            child.kill()
        self._busy, self._idle = {}, []

    def _free_child(self) -> Child:
        while self._idle:
            child = self._idle.pop(0)
            if not child.has_ended():
                return child
            child.kill()
        try:
            return Child(_serve, self._problem, fork=self._fork)
        except OSError as error:
            raise ExecutorLost(
                f"No process could be started to fit in: {error.strerror}."
            ) from error

    def _receive(self, ticket: int, on_start: OnStart) -> Ended | None:
        child = self._busy[ticket]
        while child.connection.poll():
            try:
                message = child.connection.recv()
            except (EOFError, OSError):
                crash = f"its process {child.cause_of_death()}"
                self.kill(ticket)
                return Ended(ticket, crash=crash)
            if isinstance(message, BaseException):
                raise message
            if not isinstance(message, Candidate):
                self._idle.append(self._busy.pop(ticket))
                return Ended(ticket, message)
            on_start(ticket, message)
        return None


def _import_for(problem: BaseProblem, unit: Unit, imported: set[str]) -> None:
    """Import a unit's classes before forking, so that the import is not timed or repeated."""
    for candidate in unit.candidates:
        if candidate.model not in imported:
            imported.add(candidate.model)
            with suppress(Exception):  # the fit meets the same fault, and reports it
                find_analysis(problem.spec.analysis).import_ahead(problem, candidate)


def _serve(connection: Connection[Any, Any], problem: BaseProblem) -> None:
    with open(os.devnull, "wb") as nowhere:  # noqa: PTH123 - native libraries print at will
        os.dup2(nowhere.fileno(), 1)
        os.dup2(nowhere.fileno(), 2)
    performer, imported = find_analysis(problem.spec.analysis).performer(problem), set[str]()

    def perform(unit: Unit, threads: int) -> tuple[Outcome, ...]:
        with limited_threads(threads):
            return performer(unit, connection.send)

    # Fits get a new thread: OpenMP hangs in the one that a fork inherits, if the parent has used
    # it, and the main thread stays free to notice that the parent has gone.
    fitter = ThreadPoolExecutor(1)
    while True:
        unit, threads = connection.recv()
        _import_for(problem, unit, imported)
        os.environ["LOKY_MAX_CPU_COUNT"] = str(threads)  # LightGBM asks joblib
        try:
            with limited_threads(threads):
                connection.send(fitter.submit(perform, unit, threads).result())
        except Exception as error:  # noqa: BLE001 - raised again in the parent
            error.add_note(traceback.format_exc())
            connection.send(error)
