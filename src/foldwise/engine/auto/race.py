"""Fits candidates on the folds, each in a form that the time left allows."""

import math
import time
from collections.abc import Iterable
from dataclasses import dataclass

from foldwise.datasets.reading import Kind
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

_SECONDS_A_CELL = 3e-8
"""To prepare and predict a cell of the scored rows, which no sampling saves."""
_SECONDS_A_STRING = 6e-7
"""To look up a category, or the words of a text, which the library does one by one."""
_STRINGS = {Kind.CATEGORY: 1, Kind.BOOLEAN: 1, Kind.TEXT: 20}
_HANDLING = 1.1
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
    pickles: list[bytes]
    """Its fold models."""
    mean: float | None
    loss: float
    refit_seconds: float


class Race:
    def __init__(self, problem: Problem, runner: Runner, budget: float) -> None:
        self._problem = problem
        self._runner = runner
        self.budget = budget
        kinds = [problem.table.columns[name].kind for name in problem.features]
        self._strings = sum(_STRINGS.get(kind, 0) for kind in kinds)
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
        """Run a form that fits a share of the time left.

        Until one has finished, the quickest form runs however little is left.
        """
        if candidate is None or not suits(self._problem, candidate):
            return None
        form = self.sized(candidate, share * self.left(), may_sample=may_sample)
        if self.finishers:
            return self.run(form) if form else None
        *_, least = quicker(candidate, self._problem.fewest_rows)
        # Predicting takes as long after any sample, so a far larger one may cost little more.
        quickest = self.sized(candidate, 1.25 * self._seconds(least)) or least
        # Half of the time is held back, so that a poor estimate still leaves an answer in time.
        is_fuller = form and self._seconds(form) > self._seconds(quickest)
        if form and is_fuller and (finisher := self.run(form, share=0.5)):
            return finisher
        return self.run(quickest, share=math.inf)

    def run(self, candidate: Candidate, share: float = 1.0) -> Finisher | None:
        """Fit the first folds, and the rest if those show that a share of the time will do."""
        folds, cores = len(self._problem.folds), self._runner.cores()
        self._tried.add(candidate.key)
        self._expect(folds)
        outcomes = self._on_folds(candidate, range(min(cores, folds)), self._waves(), share)
        slowest = max(outcome.seconds for outcome in outcomes)
        error = next((outcome.error for outcome in outcomes if outcome.error), None)
        if not error and slowest * (self._waves() - 1) > self._allowed(share):
            error = "there was no time for its other folds"
        if not error and folds > cores:
            outcomes += self._on_folds(candidate, range(cores, folds), self._waves() - 1, share)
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
        pickles = [outcome.pipeline for outcome in outcomes]
        refit = _REFIT_COST * outcomes[-1].seconds
        predictions = joined(outcomes)
        own_loss = loss(self._problem, predictions)
        self.finishers.append(Finisher(candidate, predictions, pickles, mean, own_loss, refit))
        return self.finishers[-1]

    def refit(self, wanted: Iterable[Finisher]) -> dict[Finisher, bytes]:
        """Return pickles of fits on all training rows, for the first that the time allows."""
        waiting, cores, fitted = list(wanted), self._runner.cores(), {}
        while waiting := [each for each in waiting if each.refit_seconds < self._until_closing()]:
            wave, waiting = waiting[:cores], waiting[cores:]
            limit = 1.2 * self._until_closing()
            units = [_unit((), each.candidate, limit) for each in wave]
            for each, outcome in zip(wave, self._perform(units), strict=True):
                if not outcome.error:
                    fitted[each] = outcome.pipeline
        return fitted

    def _until_closing(self) -> float:
        """Return the seconds that remain, less those that blending and storing will take."""
        problem = self._problem
        cells = len(problem.train) * (2 + len(problem.classes or ()))
        stored = sum(len(packed) for each in self.finishers for packed in each.pickles)
        closing = 0.3 + 0.02 * self.budget + cells * 6e-7 + stored * 1e-8
        return self.budget - closing - self._runner.spent() - self._recalled

    def _allowed(self, share: float) -> float:
        return share * max(self._until_closing(), 0.05)

    def _waves(self) -> int:
        return math.ceil(len(self._problem.folds) / self._runner.cores())

    def _seconds(self, candidate: Candidate) -> float:
        """Return the expected time of all folds, at the pace that its kind has shown here."""
        return self._waves() * self._pace.get(_kind(candidate), 1) * self._nominal(candidate)

    def _nominal(self, candidate: Candidate) -> float:
        cost = fit_cost(self._problem, candidate)
        scored = len(self._problem.folds[0].scored)
        # Learning a column's levels reads it twice.
        strings = self._strings * (scored + 2 * (candidate.rows or self._problem.fewest_rows))
        return cost.seconds + scored * cost.columns * _SECONDS_A_CELL + strings * _SECONDS_A_STRING

    def _expect(self, folds: int) -> None:
        """Tell the runner how many fits the whole budget will hold, at the rate so far."""
        used = max(self.budget - self.left(), 1e-3)
        self._runner.expect(max(self._fits + folds, round(self._fits * self.budget / used)))

    def _on_folds(
        self, candidate: Candidate, folds: range, waves: int, share: float
    ) -> list[Outcome]:
        limit = 1.1 * self._allowed(share) / waves if share < math.inf else None
        return self._perform([_unit((fold,), candidate, limit) for fold in folds])

    def _perform(self, units: list[Unit]) -> list[Outcome]:
        started = time.monotonic()
        finished = {unit.key: outcome for unit, (outcome,) in self._runner.run(units)}
        outcomes = [finished[unit.key] for unit in units]
        self._fits += len(outcomes)
        # Units that a resumed run recalls cost nothing now, but they did use the budget.
        worked = sum(outcome.seconds for outcome in outcomes) / self._runner.cores()
        self._recalled += max(0.0, worked - (time.monotonic() - started))
        return outcomes


def _unit(fold: tuple[int, ...], candidate: Candidate, seconds: float | None) -> Unit:
    return Unit(fold, (candidate,), keep_model=True, seconds=seconds, packed=True)


def _kind(candidate: Candidate) -> tuple[str, Value]:
    """Return what candidates share whose times are in proportion to their nominal cost."""
    return candidate.model, candidate.params.get("solver")
