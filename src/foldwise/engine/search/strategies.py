"""The search strategies. To add one, write a `Searcher` and list it in `STRATEGIES`.

The options import this module, so numpy and optuna are imported inside functions only.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from foldwise.engine.search.race import RACE, survivors
from foldwise.engine.search.space import count_values, draw, grid_points, suggest_value
from foldwise.engine.spec import Range, Space, Value

if TYPE_CHECKING:
    from foldwise.engine.spec import Round
    from foldwise.engine.units import Candidate


class Batch(NamedTuple):
    """Candidates to score next, and the positions of the folds to score them on."""

    candidates: Sequence[Candidate]
    folds: Sequence[int]
    """A candidate is not fitted again on a fold that it has been scored on."""
    round: int | None = None
    """Its position in the search's `rounds`, if it is one."""


class Losses(NamedTuple):
    """A candidate's scores so far, signed so that lower is better. None is a failed score."""

    mean: float | None = None
    """Known once every fold is scored."""
    after_round: Sequence[float | None] = ()
    """After each of its rounds in a race, the mean of the rounds so far."""
    finished: bool = False
    failed: bool = False


class Searcher(Protocol):
    """One search in progress. It must be deterministic, because resuming replays it."""

    def next_batch(self, scores: Mapping[str, Losses]) -> Batch | None:
        """Return the next batch, given the scores by candidate key, or None at the end.

        A candidate that still lacks some folds at the end counts as eliminated.
        """


class Strategy(NamedTuple):
    start: Callable[[Search, int], Searcher]
    """Takes the search and the number of folds."""
    samples: bool = False
    """Whether it draws `--trials` candidates from the space instead of listing the whole grid."""
    adaptive: bool = False
    """Whether a batch depends on earlier scores, so that `GridSearchCV` cannot repeat it."""
    races: bool = False
    """Whether it needs the search's `rounds`."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """A search's parameter space and strategy. An empty space gives one candidate."""

    model: str
    fixed: dict[str, Value]
    space: Space
    """A range with integer ends yields only integers."""
    strategy: Strategy
    trials: int
    seed: int
    first: dict[str, Value] | None = None
    """The model's defaults, which a search of the default grid always scores on every fold."""
    stages: str | None = None
    """A searched number of trees, if a booster's fit scores its smaller numbers at no cost."""
    rounds: tuple[Round, ...] = ()
    """Of a race, on the folds that it is run on."""

    @property
    def size(self) -> int:
        """How many candidates it tries, at most."""
        if not self.strategy.samples:
            return math.prod(len(grid_points(values)) for values in self.space.values())
        return int(min(self.trials, math.prod(map(count_values, self.space.values()))))

    def candidate(self, values: dict[str, Value]) -> Candidate:
        from foldwise.engine.units import Candidate  # `--help` and the first frame do without it.

        return Candidate(self.model, self.fixed | values)

    def probes(self) -> list[Candidate]:
        """Return a few candidates that together cover the listed values and each range's ends."""
        ends = {
            name: (values.low, values.high) if isinstance(values, Range) else values
            for name, values in self.space.items()
        }
        first = {name: values[0] for name, values in ends.items()}
        others = [{name: value} for name, values in ends.items() for value in values[1:][-30:]]
        return [self.candidate(first | change) for change in [{}, *others]]

    def candidates(self) -> list[Candidate]:
        """Return the candidates of a grid or random search; a grid's in scikit-learn's order."""
        names = sorted(self.space)
        if not self.strategy.samples:
            points = itertools.product(*(grid_points(self.space[name]) for name in names))
            return [self.candidate(dict(zip(names, point, strict=True))) for point in points]
        import numpy as np

        random = np.random.default_rng(self.seed)
        draws = (
            {name: draw(self.space[name], random) for name in names}
            for _ in range(100 * self.trials)
        )
        found: dict[str, Candidate] = {}
        for values in itertools.chain([self.first] if self.first else [], draws):
            candidate = self.candidate(values)
            found[candidate.key] = candidate
            if len(found) == self.size:
                break
        return list(found.values())


class _AllAtOnce:
    def __init__(self, search: Search, folds: int) -> None:
        self._batch = Batch(search.candidates(), range(folds))

    def next_batch(self, scores: Mapping[str, Losses]) -> Batch | None:
        return None if scores else self._batch


class _Bayesian:
    def __init__(self, search: Search, folds: int) -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        startup = min(10, max(3, search.trials // 3))
        sampler = optuna.samplers.TPESampler(seed=search.seed, n_startup_trials=startup)
        self._study = optuna.create_study(sampler=sampler)
        if search.first:
            self._study.enqueue_trial(search.first)
        self._search, self._folds = search, range(folds)
        self._asks_left = 10 * search.trials  # it may suggest a candidate again
        self._last: tuple[Any, str] | None = None

    def next_batch(self, scores: Mapping[str, Losses]) -> Batch | None:
        search = self._search
        while self._asks_left and len(scores) < search.size:
            if self._last:
                loss = scores[self._last[1]].mean
                self._study.tell(self._last[0], math.inf if loss is None else loss)
            self._asks_left -= 1
            trial = self._study.ask()
            values = {n: suggest_value(trial, n, search.space[n]) for n in sorted(search.space)}
            candidate = search.candidate(values)
            self._last = trial, candidate.key
            if candidate.key not in scores:
                return Batch([candidate], self._folds)
        return None


class _Race:
    """Replays the race from the scores so far, so the next best replaces a candidate that fails."""

    def __init__(self, search: Search, folds: int) -> None:
        self._candidates = {each.key: each for each in search.candidates()}
        self._rounds, self._folds = search.rounds, range(folds)
        self._stages = search.stages
        self._exempt = {search.candidate(search.first).key} if search.first else set()

    def next_batch(self, scores: Mapping[str, Losses]) -> Batch | None:
        known = {key: scores.get(key, Losses()) for key in self._candidates}
        going = [key for key, losses in known.items() if not losses.failed]
        for number, each in enumerate(self._rounds):
            if due := [key for key in going if len(known[key].after_round) <= number]:
                return Batch([self._candidates[key] for key in due], each.folds, number)
            exempt = self._exempt.intersection(going)
            rivals = {key: known[key].after_round[number] for key in going if key not in exempt}
            kept = exempt.union(survivors(rivals, each.keep - len(exempt)))
            going = self._with_earlier_stages(kept, going)
        due = [key for key in going if not known[key].finished]
        return Batch([self._candidates[key] for key in due], self._folds) if due else None

    def _with_earlier_stages(self, kept: Collection[str], going: Sequence[str]) -> list[str]:
        """Return those that are kept, and those that their fits will score anyway."""
        stages = {key: self._stage(self._candidates[key]) for key in going}
        longest = dict(sorted(stages[key] for key in kept))
        return [key for key, (fit, trees) in stages.items() if trees <= longest.get(fit, -1)]

    def _stage(self, candidate: Candidate) -> tuple[str, int]:
        others = dict(candidate.params)
        trees = others.pop(self._stages) if self._stages else 0
        assert isinstance(trees, int)
        return replace(candidate, params=others).key, trees


STRATEGIES: dict[str, Strategy] = {
    "grid": Strategy(_AllAtOnce),
    "random": Strategy(_AllAtOnce, samples=True),
    "bayes": Strategy(_Bayesian, samples=True, adaptive=True),
    RACE: Strategy(_Race, adaptive=True, races=True),
}
