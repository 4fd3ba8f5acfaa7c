"""Cross-validates auto's candidates, shrinking each one to fit the remaining time."""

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

MOST_RESULTS = 25
"""Past this many results, the one with the least blend weight is dropped."""
SCREENING_ROWS = 1200
"""With this many validation rows, one fold is enough to compare two boosters."""


@dataclass(frozen=True)
class Ranking:
    """A candidate's loss on the rows that `Race.screen` compares."""

    candidate: Candidate
    loss: float


class Race:
    def __init__(self, problem: Problem, budget: Budget) -> None:
        self._problem = problem
        self._budget = budget
        self._times = TimeModel(problem)
        # In a split by time, the first fold has few training rows and is not typical.
        self._is_large = len(problem.folds[0].scored) >= SCREENING_ROWS and not problem.split.time
        self._trials: dict[str, Trial] = {}
        self._begun: dict[str, list[Outcome]] = {}
        self.total = budget.total
        self.completed: dict[CandidateResult, float] = {}
        """The candidates scored on every fold, each with its current blend weight."""

    @property
    def trials(self) -> list[Trial]:
        return list(self._trials.values())

    def left(self) -> float:
        """Return the seconds that remain for more candidates."""
        return self._budget.until_closing() - reserve(self._problem, self._budget, self.completed)

    def affords(self, candidate: Candidate, share: float) -> bool:
        """Return whether the candidate, as it is, fits a share of the time left."""
        return self._seconds(candidate) <= share * self.left()

    def has_tried(self, candidate: Candidate) -> bool:
        return candidate.key in self._trials

    def sized(
        self, candidate: Candidate, seconds: float, *, may_sample: bool = False
    ) -> Candidate | None:
        """Return the largest version of the candidate that fits in `seconds`, if any.

        It may use fewer rows than the best candidate so far only with `may_sample`.
        """
        rows, fewest = self._problem.fewest_rows, 0
        if self.completed and not may_sample:
            leader = min(self.completed, key=lambda each: each.loss)
            fewest = leader.candidate.rows or rows
        forms = (form for form in quicker(candidate, rows) if (form.rows or rows) >= fewest)
        return next((form for form in forms if self._seconds(form) <= seconds), None)

    def enter(
        self, candidate: Candidate | None, share: float, *, may_sample: bool = False
    ) -> CandidateResult | None:
        """Run the largest version of the candidate that fits a share of the remaining time.

        Until one candidate has finished, the quickest version runs even if time is short.
        """
        if candidate is None or not suits(self._problem, candidate):
            return None
        form = self.sized(candidate, share * self.left(), may_sample=may_sample)
        if self.completed:
            return self.run(form) if form else None
        *_, least = quicker(candidate, self._problem.fewest_rows)
        # Prediction time does not shrink with the sample, so a larger one may cost little more.
        quickest = self.sized(candidate, 1.25 * self._seconds(least)) or least
        # Use only half the time, so that a wrong estimate still leaves time for a result.
        is_fuller = form and self._seconds(form) > self._seconds(quickest)
        if form and is_fuller and (result := self.run(form, share=0.5)):
            return result
        return self.run(quickest, share=math.inf)

    def screen(
        self, candidate: Candidate, share: float, rival: Ranking | None = None
    ) -> Ranking | None:
        """Return a candidate's ranking, or None if it would train on fewer rows than its rival.

        On a large table only the first folds are fitted, and `finish` fits the others.
        """
        if not (self.completed and suits(self._problem, candidate)):
            return self.ranking(self.enter(candidate, share, may_sample=True))
        form = self.sized(candidate, share * self.left(), may_sample=True)
        if not form or (rival and (form.rows or math.inf) < (rival.candidate.rows or math.inf)):
            return None
        if not self._is_large:
            return self.ranking(self.run(form))
        outcomes = self._begin(form, share=1.0)
        self._record(form, outcomes, error := _error(outcomes))
        if error:
            return None
        self._begun[form.key] = outcomes
        return Ranking(form, loss(self._problem, joined(outcomes[:1])))

    def ranking(self, result: CandidateResult | None) -> Ranking | None:
        """Return a finished candidate's ranking, on the same rows that `screen` uses."""
        if result is None:
            return None
        rows = result.predictions
        rows = rows.take(rows.fold == 0) if self._is_large else rows
        return Ranking(result.candidate, loss(self._problem, rows))

    def finish(self, screened: Ranking) -> bool:
        """Fit the folds that `screen` skipped, and return whether all folds succeeded."""
        return screened.candidate.key not in self._begun or bool(self.run(screened.candidate))

    def run(self, candidate: Candidate, share: float = 1.0) -> CandidateResult | None:
        """Fit the first folds, then the rest if their time fits a share of the remaining time."""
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
        result = CandidateResult(
            candidate, predictions, pickles, mean, own_loss, outcomes[-1].seconds
        )
        self._admit(result)
        return result

    def _admit(self, result: CandidateResult) -> None:
        everyone = [*self.completed, result]
        weights = choose_weights(self._problem, [each.predictions for each in everyone])
        self.completed = dict(zip(everyone, weights.tolist(), strict=True))
        if len(everyone) > MOST_RESULTS:
            del self.completed[everyone[weights.argmin()]]
        self._budget.stored = sum(len(packed) for each in self.completed for packed in each.pickles)

    def _begin(self, candidate: Candidate, share: float) -> list[Outcome]:
        """Return the outcomes of as many of the first folds as can be fitted at once."""
        folds = len(self._problem.folds)
        self._expect(folds)
        first = range(min(self._budget.runner.cores(), folds))
        return self._on_folds(candidate, first, self._waves(folds), share)

    def _record(
        self, candidate: Candidate, outcomes: list[Outcome], error: str | None
    ) -> float | None:
        """Record a candidate's fit times and trial, and return its mean score if it has one."""
        self._times.learn(candidate, [outcome.seconds for outcome in outcomes])
        scores = tuple(outcome.score for outcome in outcomes)
        missing = (None,) * (len(self._problem.folds) - len(scores))
        mean = None if error or missing else mean_score(self._problem.metric, scores)
        sample = {"rows": candidate.rows} if candidate.rows else {}
        params = {"model": candidate.model, **candidate.params, **sample}
        trial = Trial(params=params, mean=mean, folds=scores + missing, error=error)
        self._trials[candidate.key] = trial
        return mean

    def _allowed(self, share: float) -> float:
        """Return a candidate's time limit, which includes half of the time reserved for refits."""
        return share * max((self._budget.until_closing() + self.left()) / 2, 0.05)

    def _waves(self, folds: int) -> int:
        return math.ceil(folds / self._budget.runner.cores())

    def _seconds(self, candidate: Candidate) -> float:
        """Return the expected time of all folds."""
        return self._waves(len(self._problem.folds)) * self._times.seconds(candidate)

    def _expect(self, folds: int) -> None:
        """Tell the runner how many fits to expect in all, at the rate so far."""
        fits, used = self._budget.fits, max(self.total - self._budget.until_closing(), 1e-3)
        self._budget.runner.expect(max(fits + folds, round(fits * self.total / used)))

    def _on_folds(
        self, candidate: Candidate, folds: range, waves: int, share: float
    ) -> list[Outcome]:
        limit = 1.1 * self._allowed(share) / waves if share < math.inf else None
        return self._budget.perform([((fold,), candidate) for fold in folds], limit)


def _error(outcomes: list[Outcome]) -> str | None:
    return next((outcome.error for outcome in outcomes if outcome.error), None)
