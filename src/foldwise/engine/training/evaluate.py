"""Cross-validates a search's candidates, and keeps the best."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Trial
from foldwise.engine.scoring.scores import mean_score, score_for
from foldwise.engine.search.strategies import Batch, Losses, Search
from foldwise.engine.training.plan import in_closed_form
from foldwise.engine.training.schedule import schedule
from foldwise.engine.units import EVERY_FOLD, Candidate, Outcome, Runner


class Evaluation:
    """A search over a problem's folds, or over the folds `inside` one of them.

    With `score_fitted`, the last fold's model is also scored on rows that it was fitted to.
    """

    def __init__(
        self,
        problem: Problem,
        search: Search,
        inside: int | None = None,
        *,
        score_fitted: bool = False,
    ) -> None:
        self._problem = problem
        self._search = search
        validation = problem.validation if inside is None else problem.inner(inside)
        prefix = () if inside is None else (inside,)
        self._paths = [(*prefix, fold) for fold in range(len(validation.folds))]
        if in_closed_form(problem, search):
            self._paths = [EVERY_FOLD]
        self._fitted_path = self._paths[-1] if score_fitted else None
        self._pooled = validation.pooled
        self._entered: dict[str, Candidate] = {}
        self._places: dict[str, int] = {}
        self._partial: dict[str, dict[int, Outcome]] = defaultdict(dict)
        self._finished: dict[str, Trial] = {}
        self._fold_losses: dict[str, dict[int, float | None]] = defaultdict(dict)
        self._losses: dict[str, Losses] = {}
        self.best: list[Outcome] = []
        """The best finished candidate's outcome on each fold. Other predictions are discarded."""

    def run(self, runner: Runner) -> None:
        """Score the batches that the search's strategy asks for."""
        searcher = self._search.strategy.start(self._search, len(self._paths))
        while batch := searcher.next_batch(self._losses):
            self._enter(batch, runner)
        for key in self._partial:
            trial = self._trial(key)
            self._finished[key] = replace(trial, eliminated=not trial.error)

    def trials(self) -> tuple[Trial, ...]:
        """Return a trial for each candidate that was started, in the order of the search."""
        begun = [key for key in self._entered if key in self._finished or key in self._partial]
        return tuple(self._finished.get(key) or self._trial(key) for key in begun)

    def _enter(self, batch: Batch, runner: Runner) -> None:
        for candidate in batch.candidates:
            self._places.setdefault(candidate.key, len(self._entered))
            self._entered[candidate.key] = candidate
        paths = [self._paths[fold] for fold in batch.folds]
        units = [
            replace(unit, score_fitted=True) if unit.fold == self._fitted_path else unit
            for unit in schedule(self._problem, paths, batch.candidates)
        ]
        for unit, outcomes in runner.run(units):
            for candidate, outcome in zip(unit.candidates, outcomes, strict=True):
                fold = max(unit.fold[-1], 0)
                self._partial[candidate.key][fold] = outcome
                self._fold_losses[candidate.key][fold] = self._loss(outcome.score)
                self._losses[candidate.key] = Losses(self._fold_losses[candidate.key])
                if len(self._partial[candidate.key]) == len(self._paths):
                    self._finish(candidate)

    def _finish(self, candidate: Candidate) -> None:
        trial = self._finished[candidate.key] = self._trial(candidate.key)
        outcomes = self._partial.pop(candidate.key)
        self._losses[candidate.key] = Losses(
            self._fold_losses[candidate.key], self._loss(trial.mean)
        )
        if trial.error:
            return
        if not self.best or self._rank(candidate) < self._rank(self.best[0].candidate):
            self.best = [outcomes[fold] for fold in sorted(outcomes)]

    def _loss(self, value: float | None) -> float | None:
        return None if value is None else METRICS[self._problem.metric].loss(value)

    def _rank(self, candidate: Candidate) -> tuple[bool, float, int]:
        """Return the sort key. A tie goes to the earlier candidate, whichever finished first."""
        loss = self._losses[candidate.key].mean
        return loss is None, loss or 0.0, self._places[candidate.key]

    def _trial(self, key: str) -> Trial:
        problem, outcomes = self._problem, self._partial[key]
        folds = [outcomes[i].score if i in outcomes else None for i in range(len(self._paths))]
        failed = min((fold for fold, outcome in outcomes.items() if outcome.error), default=None)
        error = None if failed is None else f"fold {failed + 1}: {outcomes[failed].error}"
        if error or len(outcomes) < len(self._paths):
            mean = None
        elif self._pooled:
            together = joined([outcomes[fold] for fold in sorted(outcomes)])
            mean = score_for(problem, together, [problem.metric])[problem.metric]
        else:
            mean = mean_score(problem.metric, folds)
        params = {name: self._entered[key].params[name] for name in self._search.space}
        return Trial(
            params=params, mean=mean, folds=() if self._pooled else tuple(folds), error=error
        )


def joined(outcomes: Sequence[Outcome]) -> Predictions:
    """Return the outcomes' predictions concatenated."""
    return Predictions.join([each.predictions for each in outcomes if each.predictions is not None])
