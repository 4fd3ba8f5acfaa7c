"""Fits candidates on the folds, each in a form that the time left allows."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

from foldwise.engine.auto.blend import loss
from foldwise.engine.auto.portfolio import suits
from foldwise.engine.auto.variations import quicker
from foldwise.engine.posing.problem import Problem
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Trial
from foldwise.engine.spec import Task, Value
from foldwise.engine.training.contest import joined
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.training.scoring import mean_score
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

_SECONDS_A_CELL = 6e-8
"""To prepare and predict a cell of the scored rows, which no sampling saves."""
_HANDLING = 1.2
"""A fit's whole time against its own, since its model is also sent back and recorded."""
_REFIT_SHARE = 0.1
"""The most of the budget that is kept for fitting members again on all training rows."""
_REFIT_COST = 1.5
"""Of such a fit, against that of the last fold, which in time order is the largest."""


@dataclass(frozen=True, eq=False)
class Finisher:
    """A candidate that has been fitted on every fold."""

    candidate: Candidate
    predictions: Predictions
    pipelines: list[object]
    mean: float | None
    loss: float
    refit_seconds: float


class Race:
    def __init__(self, problem: Problem, runner: Runner, budget: float) -> None:
        self._problem = problem
        self._runner = runner
        self.budget = budget
        self._recalled = 0.0
        self._pace: dict[tuple[str, Value], float] = {}
        self._tried: set[str] = set()
        self._fits = 0
        self.finishers: list[Finisher] = []
        self.trials: list[Trial] = []

    def left(self) -> float:
        """Return the seconds that remain for more candidates."""
        refits = [each.refit_seconds for each in self.finishers]
        if self._problem.task is Task.MULTILABEL:
            return self._until_closing() - max(refits, default=0)
        # In time order no fold has learned from the latest rows, so refits matter more.
        most = _REFIT_SHARE * self.budget * (2 if self._problem.spec.time else 1)
        return self._until_closing() - min(sum(refits) / self._runner.cores(), most)

    def has_tried(self, candidate: Candidate) -> bool:
        return candidate.key in self._tried

    def sized(
        self, candidate: Candidate, seconds: float, *, may_sample: bool = False
    ) -> Candidate | None:
        """Return the fullest form of the candidate that fits the time, if any does.

        On fewer rows than the leader had, it is unlikely to be of use, so that takes `may_sample`.
        """
        rows, fewest = self._problem.fewest_rows, 0
        if self.finishers and not may_sample:
            leader = min(self.finishers, key=lambda each: each.loss)
            fewest = leader.candidate.rows or rows
        forms = (form for form in quicker(candidate, rows) if (form.rows or rows) >= fewest)
        return next((form for form in forms if self._seconds(form) <= seconds), None)

    def enter(
        self, candidate: Candidate | None, share: float, *, may_sample: bool = False
    ) -> Finisher | None:
        """Run a form that fits a share of the time left. The first runs however little is left."""
        if candidate is None or not suits(self._problem, candidate):
            return None
        form = self.sized(candidate, share * self.left(), may_sample=may_sample)
        if form is None and not self.finishers:
            *_, form = quicker(candidate, self._problem.fewest_rows)
        return self.run(form) if form else None

    def run(self, candidate: Candidate) -> Finisher | None:
        """Fit the first folds, and the rest if those show that there is time."""
        folds, cores = len(self._problem.folds), self._runner.cores()
        self._tried.add(candidate.key)
        self._expect(folds)
        outcomes = self._on_folds(candidate, range(min(cores, folds)), self._waves())
        slowest = max(outcome.seconds for outcome in outcomes)
        error = next((outcome.error for outcome in outcomes if outcome.error), None)
        if not error and self.finishers and slowest * (self._waves() - 1) > self._until_closing():
            error = "there was no time for its other folds"
        if not error and folds > cores:
            outcomes += self._on_folds(candidate, range(cores, folds), self._waves() - 1)
            error = next((outcome.error for outcome in outcomes if outcome.error), None)
        # A process's first fit also pays for imports, so the middle fold shows the pace best.
        usual = sorted(each.seconds for each in outcomes)[(len(outcomes) - 1) // 2]
        self._pace[_kind(candidate)] = _HANDLING * usual / self._nominal(candidate)
        scores = tuple(outcome.score for outcome in outcomes)
        mean = None if error else mean_score(self._problem.metric, scores)
        sample = {"rows": candidate.rows} if candidate.rows else {}
        params = {"model": candidate.model, **candidate.params, **sample}
        scores += (None,) * (folds - len(scores))
        self.trials.append(Trial(params=params, mean=mean, folds=scores, error=error))
        if error:
            return None
        pipelines = [outcome.pipeline for outcome in outcomes]
        refit = _REFIT_COST * outcomes[-1].seconds
        predictions = joined(outcomes)
        own_loss = loss(self._problem, predictions)
        self.finishers.append(Finisher(candidate, predictions, pipelines, mean, own_loss, refit))
        return self.finishers[-1]

    def refit(self, wanted: Iterable[Finisher]) -> dict[Finisher, object]:
        """Return pipelines fitted on all training rows, for the first that the time allows."""
        waiting, cores, fitted = list(wanted), self._runner.cores(), {}
        while waiting := [each for each in waiting if each.refit_seconds < self._until_closing()]:
            wave, waiting = waiting[:cores], waiting[cores:]
            limit = 1.2 * self._until_closing()
            units = [Unit((), (each.candidate,), keep_model=True, seconds=limit) for each in wave]
            for each, outcome in zip(wave, self._perform(units), strict=True):
                if not outcome.error:
                    fitted[each] = outcome.pipeline
        return fitted

    def _until_closing(self) -> float:
        """Return the seconds that remain, less those that blending and storing will take."""
        problem = self._problem
        cells = len(problem.train) * (2 + len(problem.classes or ()))
        closing = 0.3 + 0.03 * self.budget + cells * 6e-7
        return self.budget - closing - self._runner.spent() - self._recalled

    def _waves(self) -> int:
        return math.ceil(len(self._problem.folds) / self._runner.cores())

    def _seconds(self, candidate: Candidate) -> float:
        """Return the expected time of all folds, at the pace that its kind has shown here."""
        return self._waves() * self._pace.get(_kind(candidate), 1) * self._nominal(candidate)

    def _nominal(self, candidate: Candidate) -> float:
        cost = fit_cost(self._problem, candidate)
        scored = len(self._problem.folds[0].scored)
        return cost.seconds + scored * cost.columns * _SECONDS_A_CELL

    def _expect(self, folds: int) -> None:
        """Tell the runner how many fits the whole budget will hold, at the rate so far."""
        used = max(self.budget - self.left(), 1e-3)
        self._runner.expect(max(self._fits + folds, round(self._fits * self.budget / used)))

    def _on_folds(self, candidate: Candidate, folds: range, waves: int) -> list[Outcome]:
        limit = max(1.2 * self._until_closing() / waves, 0.05) if self.finishers else None
        units = [Unit((fold,), (candidate,), keep_model=True, seconds=limit) for fold in folds]
        return self._perform(units)

    def _perform(self, units: list[Unit]) -> list[Outcome]:
        started = time.monotonic()
        finished = {unit.key: outcome for unit, (outcome,) in self._runner.run(units)}
        outcomes = [finished[unit.key] for unit in units]
        self._fits += len(outcomes)
        # Units that a resumed run recalls cost nothing now, but they did use the budget.
        worked = sum(outcome.seconds for outcome in outcomes) / self._runner.cores()
        self._recalled += max(0.0, worked - (time.monotonic() - started))
        return outcomes


def _kind(candidate: Candidate) -> tuple[str, Value]:
    """Return what candidates share whose times are in proportion to their nominal cost."""
    return candidate.model, candidate.params.get("solver")
