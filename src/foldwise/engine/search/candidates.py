"""The candidates that a spec asks for."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import Model
from foldwise.engine.option_types import Number
from foldwise.engine.options import OPTIONS
from foldwise.engine.preprocessing.pipeline import STEPS, preparation_of
from foldwise.engine.preprocessing.transforms import target_as_fitted
from foldwise.engine.shared_fits.leave_one_out import has_closed_form
from foldwise.engine.spec import Range, Space, Task, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError, suggest

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

MAX_CANDIDATES = 50_000
_POINTS = 5
_EVERY_WHOLE_NUMBER = 30
"""A range of whole numbers up to this long is searched at each of them."""
_ELSEWHERE = {
    "random_state": "Use --seed.",
    "n_jobs": "Use --jobs.",
    "probability": "Leave it out: every classifier gives probabilities.",
    "early_stopping": "Search --grid n_estimators=10..500:50, which takes one fit a fold.",
}
"""Library parameters whose work is done in another way."""


@dataclass(frozen=True, kw_only=True)
class Search:
    """What varies, and how it is explored. With nothing to vary there is one candidate."""

    model: str
    fixed: dict[str, Value]
    space: Space
    """In a range, whole ends mean whole numbers."""
    method: str
    trials: int
    seed: int
    first: dict[str, Value] | None = None
    """The model's defaults, which a stock search tries before all else."""

    @property
    def size(self) -> int:
        """How many candidates it tries, at most."""
        if self.method == "grid":
            return math.prod(len(_points(values)) for values in self.space.values())
        return int(min(self.trials, math.prod(map(_extent, self.space.values()))))

    def in_closed_form(self, problem: Problem) -> bool:
        """Return whether one fit of each candidate scores all the folds."""
        return all(has_closed_form(problem, candidate) for candidate in self.probes())

    def fits(self, problem: Problem) -> int:
        """Return how many fits a study of it makes, the final one included."""
        folds = 1 if self.in_closed_form(problem) else len(problem.folds)
        if not (problem.spec.nested and self.size > 1):
            return self.size * folds + 1
        return self.size * (len(problem.fold_paths()) - 1) + folds + 1

    def candidate(self, values: dict[str, Value]) -> Candidate:
        return Candidate(self.model, self.fixed | values)

    def probes(self) -> list[Candidate]:
        """Return a few candidates that hold, between them, each listed value and range's end."""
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
        if self.method == "grid":
            points = itertools.product(*(_points(self.space[name]) for name in names))
            return [self.candidate(dict(zip(names, point, strict=True))) for point in points]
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

    def suggestions(self, loss_of: Callable[[Candidate], float | None]) -> Iterator[Candidate]:
        """Yield a Bayesian search's candidates. Each must have its loss before the next is due."""
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        sampler = optuna.samplers.TPESampler(
            seed=self.seed, n_startup_trials=min(10, max(3, self.trials // 3))
        )
        study = optuna.create_study(sampler=sampler)
        tried: set[str] = set()
        if self.first:
            study.enqueue_trial(self.first)
        for _ in range(10 * self.trials):
            trial = study.ask()
            values = {name: _suggest(trial, name, self.space[name]) for name in sorted(self.space)}
            candidate = self.candidate(values)
            if candidate.key not in tried:
                tried.add(candidate.key)
                yield candidate
            if len(tried) == self.size:
                return
            loss = loss_of(candidate)
            study.tell(trial, math.inf if loss is None else loss)


def plan_search(problem: Problem) -> Search:
    """Return the search that the spec asks for, with every value checked against the model."""
    spec, task, model = problem.spec, problem.task, MODELS[problem.model]
    fixed = dict(_checked(model, task, name, v, "params") for name, v in spec.params.items())
    space = dict(_checked_values(model, task, name, values) for name, values in spec.grid.items())
    fixed = {name: value for name, value in fixed.items() if name not in space}
    method = spec.search or "grid"
    usual_shape = fixed.get("target_transform", spec.preparation.target_transform)
    stock = default_space(problem, model, _points(space.get("target_transform", (usual_shape,))))

    first = None
    if not space and (spec.search or spec.nested):
        usual = {name: _usual(problem, name) for name in stock if name in STEPS}
        usual |= model.in_effect(task, fixed)
        space = {n: values for n, values in stock.items() if n in usual and n not in fixed}
        space = {name: _including(values, usual[name]) for name, values in space.items()}
        if method != "grid":
            first = {name: usual[name] for name in space}
            space = {name: _widened(values) for name, values in space.items()}
    elif (name := model.always_searches) and name not in fixed | space:
        space[name] = stock[name]
    search = Search(
        model=model.name,
        fixed=fixed,
        space=space,
        method=method if space else "grid",
        trials=spec.trials,
        seed=spec.seed,
        first=first,
    )
    if search.size > MAX_CANDIDATES:
        raise InputError(
            f"That search has {search.size:,} candidates, and the limit is {MAX_CANDIDATES:,}. "
            "Use --search random or bayes, with --trials of a few hundred at most.",
            "grid" if search.method == "grid" else "trials",
        )
    return search


def default_space(problem: Problem, model: Model, transforms: Sequence[Value]) -> Space:
    """Return a model's default values to search, for the target under each of `transforms`."""
    if problem.task is not Task.REGRESSION:
        return model.space(problem.task, 1.0)
    shapes = (
        preparation_of(problem, Candidate(model.name, {"target_transform": t})) for t in transforms
    )
    spreads = (target_as_fitted(problem, each.target_transform).std() for each in shapes)
    space, *others = (model.space(problem.task, float(spread)) for spread in spreads)
    for other in others:
        for name, values in other.items():
            if isinstance(own := space[name], tuple) and isinstance(values, tuple):
                space[name] = tuple(dict.fromkeys((*own, *values)))
    return space


def _usual(problem: Problem, step: str) -> Value:
    """Return the value of a numeric preparation choice when it is not searched."""
    value: int = getattr(problem.spec.preparation, step) or 1
    return value


def _including(values: tuple[Value, ...] | Range, usual: Value) -> tuple[Value, ...] | Range:
    return values if isinstance(values, Range) or usual in values else (*values, usual)


def _checked(model: Model, task: Task, name: str, value: Value, option: str) -> tuple[str, Value]:
    parameters = model.parameters_for(task)
    known = {each.lower(): each for each in (*STEPS, *parameters)}
    plain = name.rpartition("__")[2].lower().replace("-", "_")
    if (own := known.get(plain)) is None:
        hint = suggest(name, parameters)
        if plain != "early_stopping" or "n_estimators" in parameters:
            hint = _ELSEWHERE.get(plain, hint)
        raise InputError(f'{model.name} has no parameter "{name}". {hint}', option)
    try:
        return own, parameters[own].check(value) if own in parameters else value
    except InputError as error:
        raise InputError(str(error), option) from None


def _checked_values(
    model: Model, task: Task, name: str, values: tuple[Value, ...] | Range
) -> tuple[str, tuple[Value, ...] | Range]:
    listed = values if isinstance(values, tuple) else (values.low, values.high)
    checked = [_checked(model, task, name, value, "grid") for value in listed]
    own = checked[0][0]
    if isinstance(values, tuple):
        return own, tuple(dict.fromkeys(value for _, value in checked))
    if any(isinstance(value, float) and 0 < value < 1 for _, value in checked):
        number: type[int | float] = float
    elif own in STEPS:
        shape = OPTIONS[own].shape
        number = int if isinstance(shape, Number) and shape.whole else float
    else:
        number = model.parameters_for(task)[own].number or float
    return own, Range(number(values.low), number(values.high), values.points, values.log)


def _widened(values: tuple[Value, ...] | Range) -> tuple[Value, ...] | Range:
    """Return the range that a list of numbers spans."""
    if isinstance(values, Range):
        return values
    numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    if len(numbers) < len(values):
        return values
    low, high = min(numbers), max(numbers)
    return Range(low, high, log=high > 10 * low > 0)


def _extent(values: tuple[Value, ...] | Range) -> float:
    if isinstance(values, tuple):
        return len(values)
    return values.high - values.low + 1 if isinstance(values.low, int) else math.inf


def _points(values: tuple[Value, ...] | Range) -> tuple[Value, ...]:
    if isinstance(values, tuple):
        return values
    extent = _extent(values)
    points = values.points or (int(extent) if extent <= _EVERY_WHOLE_NUMBER else _POINTS)
    spaced = (np.geomspace if values.log else np.linspace)(values.low, values.high, points)
    if isinstance(values.low, int):
        return tuple(dict.fromkeys(round(point) for point in spaced.tolist()))
    return tuple(dict.fromkeys(float(f"{point:.12g}") for point in spaced))


def draw(values: tuple[Value, ...] | Range, random: np.random.Generator) -> Value:
    """Return one of the values, at random."""
    if isinstance(values, tuple):
        return values[random.integers(len(values))]
    whole = isinstance(values.low, int)
    low, high = values.low, values.high + whole
    if values.log:
        drawn = math.exp(random.uniform(math.log(low), math.log(high)))
    else:
        drawn = random.uniform(low, high)
    return max(low, math.floor(drawn)) if whole else _rounded(drawn, values)


def _suggest(trial: Any, name: str, values: tuple[Value, ...] | Range) -> Value:
    if isinstance(values, tuple):
        chosen: Value = trial.suggest_categorical(name, values)
        return chosen
    if isinstance(values.low, int):
        return int(trial.suggest_int(name, values.low, values.high, log=values.log))
    return _rounded(trial.suggest_float(name, values.low, values.high, log=values.log), values)


def _rounded(value: float, within: Range) -> float:
    """Return a value short enough to read and to type again."""
    return min(max(float(f"{value:.4g}"), within.low), within.high)
