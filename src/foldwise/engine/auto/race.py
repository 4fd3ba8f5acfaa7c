"""Fits candidates on the folds, each in a form that the time left allows."""

import math
from dataclasses import dataclass

from foldwise.engine.auto.blend import CandidateResult, choose_weights, loss
from foldwise.engine.auto.budget import Budget
from foldwise.engine.auto.portfolio import suits
from foldwise.engine.auto.refits import reserve
from foldwise.engine.auto.time_model import TimeModel
from foldwise.engine.auto.variations import quicker
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Trial
from foldwise.engine.scoring.scores import mean_score
from foldwise.engine.training.evaluate import joined
from foldwise.engine.units import Candidate, Outcome

MOST_FINISHERS = 25
"""Past this many, the oldest that the blend does not use is let go."""
SCOUTED_ROWS = 1200
"""A fold that scores this many rows can tell two boosters apart by itself."""


@dataclass(frozen=True)
class Ranking:
    """A candidate's loss, to be held against that of other standings."""

    candidate: Candidate
    loss: float


class Race:
    def __init__(self, problem: Problem, clock: Budget) -> None:
        self._problem = problem
        self._clock = clock
        self._pace = TimeModel(problem)
        # In time order the first fold learns from few rows, and stands for no other.
        self._is_large = len(problem.folds[0].scored) >= SCOUTED_ROWS and not problem.split.time
        self._trials: dict[str, Trial] = {}
        self._begun: dict[str, list[Outcome]] = {}
        self.budget = clock.budget
        self.finishers: dict[CandidateResult, float] = {}
        """Each with its weight in the blend so far."""

    @property
    def trials(self) -> list[Trial]:
        return list(self._trials.values())

    def left(self) -> float:
        """Return the seconds that remain for more candidates."""
        return self._clock.until_closing() - reserve(self._problem, self._clock, self.finishers)

    def affords(self, candidate: Candidate, share: float) -> bool:
        """Return whether the candidate, as it is, fits a share of the time left."""
        return self._seconds(candidate) <= share * self.left()

    def has_tried(self, candidate: Candidate) -> bool:
        return candidate.key in self._trials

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
    ) -> CandidateResult | None:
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

    def scout(
        self, candidate: Candidate, share: float, rival: Ranking | None = None
    ) -> Ranking | None:
        """Return how a candidate stands, unless it would learn from fewer rows than its rival.

        A large first fold is enough to tell, and the others wait for `finish`.
        """
        if not (self.finishers and suits(self._problem, candidate)):
            return self.standing(self.enter(candidate, share, may_sample=True))
        form = self.sized(candidate, share * self.left(), may_sample=True)
        if not form or (rival and (form.rows or math.inf) < (rival.candidate.rows or math.inf)):
            return None
        if not self._is_large:
            return self.standing(self.run(form))
        outcomes = self._begin(form, share=1.0)
        self._record(form, outcomes, error := _error(outcomes))
        if error:
            return None
        self._begun[form.key] = outcomes
        return Ranking(form, loss(self._problem, joined(outcomes[:1])))

    def standing(self, finisher: CandidateResult | None) -> Ranking | None:
        """Return a finisher's standing, on the rows that `scout` goes by."""
        if finisher is None:
            return None
        rows = finisher.predictions
        rows = rows.take(rows.fold == 0) if self._is_large else rows
        return Ranking(finisher.candidate, loss(self._problem, rows))

    def finish(self, scouted: Ranking) -> bool:
        """Fit any folds that `scout` left, and return whether the candidate has them all."""
        return scouted.candidate.key not in self._begun or bool(self.run(scouted.candidate))

    def run(self, candidate: Candidate, share: float = 1.0) -> CandidateResult | None:
        """Fit the first folds, and the rest if those show that a share of the time will do."""
        outcomes = self._begun.pop(candidate.key, None) or self._begin(candidate, share)
        rest = range(len(outcomes), len(self._problem.folds))
        waves, error = self._waves(len(rest)), _error(outcomes)
        if not error and max(each.seconds for each in outcomes) * waves > self._allowed(share):
            error = "there was no time for its other folds"
        if not error and rest:
            outcomes += self._on_folds(candidate, rest, waves, share)
            error = _error(outcomes)
        mean = self._record(candidate, outcomes, error)
        if error:
            return None
        predictions, pickles = joined(outcomes), [outcome.pipeline for outcome in outcomes]
        own_loss = loss(self._problem, predictions)
        finisher = CandidateResult(
            candidate, predictions, pickles, mean, own_loss, outcomes[-1].seconds
        )
        self._admit(finisher)
        return finisher

    def _admit(self, finisher: CandidateResult) -> None:
        everyone = [*self.finishers, finisher]
        weights = choose_weights(self._problem, [each.predictions for each in everyone])
        self.finishers = dict(zip(everyone, weights.tolist(), strict=True))
        if len(everyone) > MOST_FINISHERS:
            del self.finishers[everyone[weights.argmin()]]
        self._clock.stored = sum(len(packed) for each in self.finishers for packed in each.pickles)

    def _begin(self, candidate: Candidate, share: float) -> list[Outcome]:
        """Return the outcomes of as many of the first folds as can be fitted at once."""
        folds = len(self._problem.folds)
        self._expect(folds)
        first = range(min(self._clock.runner.cores(), folds))
        return self._on_folds(candidate, first, self._waves(folds), share)

    def _record(
        self, candidate: Candidate, outcomes: list[Outcome], error: str | None
    ) -> float | None:
        """Note a candidate's pace and its trial so far, and return its mean if it has one."""
        self._pace.learn(candidate, [outcome.seconds for outcome in outcomes])
        scores = tuple(outcome.score for outcome in outcomes)
        missing = (None,) * (len(self._problem.folds) - len(scores))
        mean = None if error or missing else mean_score(self._problem.metric, scores)
        sample = {"rows": candidate.rows} if candidate.rows else {}
        params = {"model": candidate.model, **candidate.params, **sample}
        trial = Trial(params=params, mean=mean, folds=scores + missing, error=error)
        self._trials[candidate.key] = trial
        return mean

    def _allowed(self, share: float) -> float:
        """A candidate that runs late may take half of what is kept for refits."""
        return share * max((self._clock.until_closing() + self.left()) / 2, 0.05)

    def _waves(self, folds: int) -> int:
        return math.ceil(folds / self._clock.runner.cores())

    def _seconds(self, candidate: Candidate) -> float:
        """Return the expected time of all folds."""
        return self._waves(len(self._problem.folds)) * self._pace.seconds(candidate)

    def _expect(self, folds: int) -> None:
        """Tell the runner how many fits the whole budget will hold, at the rate so far."""
        fits, used = self._clock.fits, max(self.budget - self._clock.until_closing(), 1e-3)
        self._clock.runner.expect(max(fits + folds, round(fits * self.budget / used)))

    def _on_folds(
        self, candidate: Candidate, folds: range, waves: int, share: float
    ) -> list[Outcome]:
        limit = 1.1 * self._allowed(share) / waves if share < math.inf else None
        return self._clock.perform([((fold,), candidate) for fold in folds], limit)


def _error(outcomes: list[Outcome]) -> str | None:
    return next((outcome.error for outcome in outcomes if outcome.error), None)
