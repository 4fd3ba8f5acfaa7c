"""Tracks the time that an auto run has left."""

import time

from foldwise.engine.problem.problem import Problem
from foldwise.engine.units import Candidate, Outcome, Runner, Unit


class Budget:
    def __init__(self, problem: Problem, runner: Runner, budget: float) -> None:
        self.runner = runner
        self.total = budget
        self.fits = 0
        self.stored = 0
        """The bytes of the models that the run may have to store."""
        self._cells = len(problem.train) * (2 + len(problem.classes or ()))
        self._recalled = 0.0

    def until_closing(self) -> float:
        """Return the seconds left, minus those needed to blend and store the models."""
        closing = 0.25 + 0.005 * self.total + self._cells * 6e-7 + self.stored * 1e-8
        return self.total - closing - self.runner.spent() - self._recalled

    def perform(
        self, fits: list[tuple[tuple[int, ...], Candidate]], limit: float | None
    ) -> list[Outcome]:
        """Return the outcome of each fold and candidate, with its model as a pickle."""
        units = [
            Unit(fold, (candidate,), keep_model=True, seconds=limit, packed=True)
            for fold, candidate in fits
        ]
        started = time.monotonic()
        finished = {unit.key: outcome for unit, (outcome,) in self.runner.run(units)}
        outcomes = [finished[unit.key] for unit in units]
        self.fits += len(outcomes)
        # A resumed run reads finished units from its journal, but their time still counts.
        worked = sum(outcome.seconds for outcome in outcomes) / self.runner.cores()
        self._recalled += max(0.0, worked - (time.monotonic() - started))
        return outcomes
