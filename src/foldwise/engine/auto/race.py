"""Tries candidates for as long as the budget lasts."""

import math
import time
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from foldwise.engine.auto.blend import choose_weights
from foldwise.engine.auto.portfolio import portfolio, quicker, variation
from foldwise.engine.posing.problem import Problem
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Trial
from foldwise.engine.spec import Task
from foldwise.engine.training.contest import joined
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.training.scoring import mean_score
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

MOST_MEMBERS = 24
"""Past this many, the oldest that the blend does not use is let go."""
_SHARE = 0.3
"""The most of the time left that one of the portfolio may plan to take."""
_DRAWS = 60
"""How many variations are drawn, at most, to find one that is new and fits the time."""
_SECONDS_A_CELL = 6e-8
"""To prepare and predict a cell of the scored rows, which no sampling saves."""


@dataclass(frozen=True, eq=False)
class Finisher:
    """A candidate that has been fitted on every fold."""

    candidate: Candidate
    predictions: Predictions
    pipelines: list[object]
    mean: float | None


class Race:
    def __init__(self, problem: Problem, runner: Runner, budget: float) -> None:
        self._problem = problem
        self._runner = runner
        self._budget = budget
        self._recalled = 0.0
        self._pace: dict[str, float] = {}
        self._tried: set[str] = set()
        self._fits = 0
        self.finishers: list[Finisher] = []
        self.trials: list[Trial] = []

    def run(self) -> None:
        """Race until the time is up. The first candidate runs however little there is."""
        for candidate in portfolio(self._problem):
            if sized := self._sized(candidate, _SHARE * self._left()):
                self._try(sized)
            elif not self.finishers:
                self._try([*quicker(candidate, self._problem.fewest_rows)][-1])
        for candidate in self._tuning():
            self._try(candidate)

    def _left(self) -> float:
        """Return the seconds that remain, less those that blending and storing will take."""
        problem = self._problem
        cells = len(problem.train) * (2 + len(problem.classes or ()))
        closing = 0.3 + 0.03 * self._budget + cells * 6e-7
        if problem.task is Task.MULTILABEL and self.finishers:
            closing += max(self._seconds(each.candidate) for each in self.finishers) / self._waves()
        return self._budget - closing - self._runner.spent() - self._recalled

    def _waves(self) -> int:
        return math.ceil(len(self._problem.folds) / self._runner.cores())

    def _seconds(self, candidate: Candidate) -> float:
        """Return the expected time of all folds, at the pace that its kind has shown here."""
        return self._waves() * self._pace.get(candidate.model, 1) * self._nominal(candidate)

    def _nominal(self, candidate: Candidate) -> float:
        cost = fit_cost(self._problem, candidate)
        scored = len(self._problem.folds[0].scored)
        return cost.seconds + scored * cost.columns * _SECONDS_A_CELL

    def _sized(self, candidate: Candidate, seconds: float) -> Candidate | None:
        """Return the fullest form of the candidate that fits the time, if any does."""
        forms = quicker(candidate, self._problem.fewest_rows)
        return next((form for form in forms if self._seconds(form) <= seconds), None)

    def _tuning(self) -> Iterator[Candidate]:
        """Yield variations of leaders, each drawn about as often as the blend leans on it."""
        random = np.random.default_rng(self._problem.spec.seed)
        while self.finishers and self._left() > 0:
            weights = choose_weights(self._problem, [each.predictions for each in self.finishers])
            chances = weights + 0.1 / len(weights)
            drawn = random.choice(len(weights), _DRAWS, p=chances / chances.sum())
            leaders = [self.finishers[position].candidate for position in drawn]
            if len(self.finishers) > MOST_MEMBERS:
                del self.finishers[int(weights.argmin())]
            varied = (self._varied(leader, random) for leader in leaders)
            if not (candidate := next(filter(None, varied), None)):
                return
            yield candidate

    def _varied(self, leader: Candidate, random: np.random.Generator) -> Candidate | None:
        seconds = min(0.85 * self._left(), _SHARE * self._budget)
        sized = self._sized(variation(leader, random), seconds)
        if sized is None or sized.key in self._tried:
            return None
        # On fewer rows than its leader had, it is unlikely to improve on it.
        return None if (sized.rows or math.inf) < (leader.rows or math.inf) else sized

    def _try(self, candidate: Candidate) -> None:
        """Fit the first folds, and the rest if those show that there is time."""
        folds, cores = len(self._problem.folds), self._runner.cores()
        self._tried.add(candidate.key)
        self._expect(folds)
        outcomes = self._fit(candidate, range(min(cores, folds)), self._waves())
        slowest = max(outcome.seconds for outcome in outcomes)
        error = next((outcome.error for outcome in outcomes if outcome.error), None)
        if not error and self.finishers and slowest * (self._waves() - 1) > self._left():
            error = "there was no time for its other folds"
        if not error and folds > cores:
            outcomes += self._fit(candidate, range(cores, folds), self._waves() - 1)
            error = next((outcome.error for outcome in outcomes if outcome.error), None)
        # A process's first fit also pays for imports, so the quickest fold shows the pace best.
        self._pace[candidate.model] = min(each.seconds for each in outcomes) / self._nominal(
            candidate
        )
        scores = tuple(outcome.score for outcome in outcomes)
        mean = None if error else mean_score(self._problem.metric, scores)
        sample = {"rows": candidate.rows} if candidate.rows else {}
        params = {"model": candidate.model, **candidate.params, **sample}
        scores += (None,) * (folds - len(scores))
        self.trials.append(Trial(params=params, mean=mean, folds=scores, error=error))
        if not error:
            pipelines = [outcome.pipeline for outcome in outcomes]
            self.finishers.append(Finisher(candidate, joined(outcomes), pipelines, mean))

    def _expect(self, folds: int) -> None:
        """Tell the runner how many fits the whole budget will hold, at the rate so far."""
        used = max(self._budget - self._left(), 1e-3)
        self._runner.expect(max(self._fits + folds, round(self._fits * self._budget / used)))

    def _fit(self, candidate: Candidate, folds: range, waves: int) -> list[Outcome]:
        limit = max(1.2 * self._left() / waves, 0.05) if self.finishers else None
        units = [Unit((fold,), (candidate,), keep_model=True, seconds=limit) for fold in folds]
        started = time.monotonic()
        finished = sorted(self._runner.run(units), key=lambda done: done[0].fold)
        outcomes = [outcome for _, (outcome,) in finished]
        self._fits += len(outcomes)
        # Units that a resumed run recalls cost nothing now, but they did use the budget.
        worked = sum(outcome.seconds for outcome in outcomes) / self._runner.cores()
        self._recalled += max(0.0, worked - (time.monotonic() - started))
        return outcomes
