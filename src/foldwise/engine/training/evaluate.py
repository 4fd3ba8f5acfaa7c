"""Cross-validates a search's candidates, and keeps the best."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Trial
from foldwise.engine.scoring.scores import mean_score, score_for
from foldwise.engine.scoring.threshold import labelled_as_a_part
from foldwise.engine.search.race import LIGHTER_COST, fits_by_round
from foldwise.engine.search.strategies import Batch, Losses, Search
from foldwise.engine.spec import Round
from foldwise.engine.training.plan import in_closed_form, lighter, race_rounds, search_fits
from foldwise.engine.training.schedule import SHARED_PREDICTIONS, schedule
from foldwise.engine.units import EVERY_FOLD, Candidate, Outcome, Runner, Unit


@dataclass(eq=False)
class _Entry:
    """A candidate, and what is known of it so far."""

    candidate: Candidate
    place: int
    outcomes: dict[int, Outcome] = field(default_factory=dict)
    """By fold, until it has finished."""
    scores: dict[int, float | None] = field(default_factory=dict)
    errors: dict[int, str] = field(default_factory=dict)
    rounds: list[float | None] = field(default_factory=list)
    mean: float | None = None
    finished: bool = False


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
        validation = problem.validation if inside is None else problem.inner(inside)
        self.rounds = race_rounds(problem, search, validation)
        self._search = replace(search, rounds=self.rounds)
        self._planned = sum(search_fits(problem, search, validation))
        prefix = () if inside is None else (inside,)
        self._paths = [(*prefix, fold) for fold in range(len(validation.folds))]
        if in_closed_form(problem, search):
            self._paths = [EVERY_FOLD]
        self._fitted_path = self._paths[-1] if score_fitted else None
        self._pooled = validation.pooled
        self._entries: dict[str, _Entry] = {}
        self._running: Sequence[Candidate] = ()
        self._losses: dict[str, Losses] = {}
        self._fits = 0
        self._threshold: str | None = None
        self.best: list[Outcome] = []
        """The best finished candidate's outcome on each fold. Other predictions are discarded."""

    def run(self, runner: Runner, expect_more: Callable[[int], None] = lambda fits: None) -> None:
        """Score the batches that the search's strategy asks for.

        Ties and failures change the number of fits in a race, and `expect_more` gets each change.
        """
        searcher = self._search.strategy.start(self._search, len(self._paths))
        while batch := searcher.next_batch(self._losses):
            self._running = batch.candidates
            this = None if batch.round is None else self.rounds[batch.round]
            units, entered = self._units(batch, this)
            self._fits += sum(len(unit.candidates) for unit in units)
            if self.rounds:
                planned = self._fits + self._fits_after(batch)
                expect_more(planned - self._planned)
                self._planned = planned
            self._record(runner.run(units), entered, this)
        self._running = ()

    def best_on(self, runner: Runner, this: Round) -> float | None:
        """Return the best candidate's score on the folds of one round of a comparison's race."""
        # A search ranks by the likelier class, but a leaderboard ranks at the threshold.
        self._threshold = self._problem.spec.threshold
        folds = [0] if self._paths == [EVERY_FOLD] else this.folds
        units, entered = self._units(Batch(self._search.candidates(), folds), this)
        self._record(runner.run(units), entered, this, folds)
        scores = (each.rounds[0] for each in self._entries.values() if not each.errors)
        known = [value for value in scores if value is not None]
        return min(known, key=METRICS[self._problem.metric].loss, default=None)

    def trials(self) -> tuple[Trial, ...]:
        """Return a trial for each candidate that was started, in the order of the search."""
        running = {candidate.key for candidate in self._running}
        folds = () if self._pooled else range(len(self._paths))
        return tuple(
            Trial(
                params={name: each.candidate.params[name] for name in self._search.space},
                mean=each.mean,
                folds=tuple(each.scores.get(fold) for fold in folds),
                error=_first(each.errors),
                eliminated=not (each.finished or each.errors or key in running),
                rounds=tuple(each.rounds),
            )
            for key, each in self._entries.items()
            if each.scores or each.errors or each.rounds
        )

    def _fits_after(self, batch: Batch) -> int:
        if batch.round is None:
            return 0
        return sum(
            fits_by_round(len(batch.candidates), self.rounds, len(self._paths), batch.round)[1:]
        )

    def _units(
        self, batch: Batch, this: Round | None
    ) -> tuple[list[Unit], dict[str, list[_Entry]]]:
        """Return a batch's units, and by key, the entries that each fitted candidate stands for."""
        entered: dict[str, list[_Entry]] = defaultdict(list)
        by_folds: dict[tuple[int, ...], list[Candidate]] = defaultdict(list)
        is_lighter = bool(this and this.lighter)
        for candidate in batch.candidates:
            entry = self._entries.setdefault(candidate.key, _Entry(candidate, len(self._entries)))
            fitted = lighter(self._problem, candidate) if is_lighter else candidate
            if fitted.key not in entered:
                by_folds[tuple(f for f in batch.folds if f not in entry.outcomes)].append(fitted)
            entered[fitted.key].append(entry)
        units = [
            replace(
                unit,
                score_fitted=unit.fold == self._fitted_path,
                effort=LIGHTER_COST if is_lighter else 1.0,
            )
            for folds, candidates in by_folds.items()
            for unit in schedule(self._problem, [self._paths[fold] for fold in folds], candidates)
        ]
        return units, entered

    def _record(
        self,
        done: Iterator[tuple[Unit, tuple[Outcome, ...]]],
        entered: Mapping[str, Sequence[_Entry]],
        this: Round | None,
        folds: Sequence[int] = (),
    ) -> None:
        folds = folds or (this.folds if this else ())
        in_round: dict[str, dict[int, Outcome]] = defaultdict(dict)
        # If a round's predictions are too many to hold, the finalists are fitted again instead.
        held = len(entered) * len(self._problem.train) * len(self._problem.classes or "-")
        holds = this is None or held * len(folds) / len(self._paths) <= SHARED_PREDICTIONS
        for unit, outcomes in done:
            fold = max(unit.fold[-1], 0)
            for candidate, outcome in zip(unit.candidates, outcomes, strict=True):
                scores = []
                if this:
                    in_round[candidate.key][fold] = outcome
                    if len(in_round[candidate.key]) == len(folds):
                        scores = [self._score(in_round.pop(candidate.key), this.folds)]
                for entry in entered[candidate.key]:
                    entry.rounds += scores
                    if outcome.error:
                        entry.errors[fold] = outcome.error
                    if candidate.key == entry.candidate.key:
                        entry.scores[fold] = outcome.score
                        if holds:
                            entry.outcomes[fold] = outcome
                    if len(entry.outcomes) == len(self._paths):
                        self._finish(entry)
                    self._losses[entry.candidate.key] = self._losses_of(entry)

    def _finish(self, entry: _Entry) -> None:
        outcomes, entry.outcomes = entry.outcomes, {}
        entry.finished, entry.mean = True, self._score(outcomes)
        if entry.errors:
            return
        if not self.best or self._rank(entry) < self._rank(
            self._entries[self.best[0].candidate.key]
        ):
            self.best = [outcomes[fold] for fold in sorted(outcomes)]

    def _score(self, outcomes: Mapping[int, Outcome], only: Sequence[int] = ()) -> float | None:
        """Return the score over some folds. `only` picks from an outcome that has every fold."""
        problem, ordered = self._problem, [outcomes[fold] for fold in sorted(outcomes)]
        if any(outcome.error for outcome in ordered):
            return None
        metric = problem.metric
        if not (self._pooled or self._threshold):
            return mean_score(metric, [outcome.score for outcome in ordered])
        together = joined(ordered)
        if only:
            together = together.take(np.isin(together.fold, only))
        if self._threshold:
            together = labelled_as_a_part(problem, together, self._threshold)
        parts = [together] if self._pooled else together.by_fold()
        return mean_score(metric, [score_for(problem, part, [metric])[metric] for part in parts])

    def _losses_of(self, entry: _Entry) -> Losses:
        metric, rounds = self._problem.metric, entry.rounds
        so_far = (mean_score(metric, rounds[:end]) for end in range(1, len(rounds) + 1))
        return Losses(
            mean=self._loss(entry.mean),
            after_round=[self._loss(value) for value in so_far],
            finished=entry.finished,
            failed=bool(entry.errors),
        )

    def _loss(self, value: float | None) -> float | None:
        return None if value is None else METRICS[self._problem.metric].loss(value)

    def _rank(self, entry: _Entry) -> tuple[bool, float, int]:
        """Return the sort key. A tie goes to the earlier candidate, whichever finished first."""
        loss = self._loss(entry.mean)
        return loss is None, loss or 0.0, entry.place


def _first(errors: Mapping[int, str]) -> str | None:
    return f"fold {min(errors) + 1}: {errors[min(errors)]}" if errors else None


def joined(outcomes: Sequence[Outcome]) -> Predictions:
    """Return the outcomes' predictions concatenated."""
    return Predictions.join([each.predictions for each in outcomes if each.predictions is not None])
