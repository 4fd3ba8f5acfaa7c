"""Turns a spec's --param, --grid and --search into a validated `Search`."""

from collections.abc import Sequence
from dataclasses import replace
from keyword import iskeyword

from foldwise.engine.fitting.leave_one_out import has_closed_form
from foldwise.engine.metrics import METRICS
from foldwise.engine.models.boosting import QUANTILE
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.entry import Model, plain_name
from foldwise.engine.option_types import Number
from foldwise.engine.options import OPTIONS
from foldwise.engine.preprocessing.pipeline import STEPS, preparation_of
from foldwise.engine.preprocessing.transforms import target_as_fitted
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Validation
from foldwise.engine.search.race import LIGHTER_COST, fits_by_round
from foldwise.engine.search.space import Values, as_range, grid_points
from foldwise.engine.search.strategies import STRATEGIES, Search
from foldwise.engine.spec import Range, Round, Space, Task, Value
from foldwise.engine.training.rounds import FINALISTS, plan_rounds
from foldwise.engine.units import Candidate
from foldwise.errors import InputError, suggest

MAX_CANDIDATES = 50_000
_ELSEWHERE = {
    "random_state": "Use --seed.",
    "n_jobs": "Use --jobs.",
    "probability": "Leave it out: every classifier gives probabilities.",
    "early_stopping": "Search --grid n_estimators=10..500:50, which takes one fit a fold.",
}
"""Hints for library parameters that foldwise sets in another way."""


def plan_search(problem: Problem) -> Search:
    """Return the search that the spec asks for, with every value checked against the model."""
    spec, task, model = problem.spec, problem.task, MODELS[problem.model]
    fixed = dict(_checked(model, task, name, v, "params") for name, v in spec.params.items())
    space = dict(_checked_values(model, task, name, values) for name, values in spec.grid.items())
    fixed = {name: value for name, value in fixed.items() if name not in space}
    strategy = STRATEGIES[spec.search or "grid"]
    usual_shape = fixed.get("target_transform", spec.preparation.target_transform)
    default_grid = default_space(
        problem, model, grid_points(space.get("target_transform", (usual_shape,)))
    )

    first = None
    if not space and (spec.search or spec.nested):
        usual = {name: _usual(problem, name) for name in default_grid if name in STEPS}
        usual |= model.in_effect(task, fixed)
        space = {n: values for n, values in default_grid.items() if n in usual and n not in fixed}
        space = {name: _including(values, usual[name]) for name, values in space.items()}
        first = {name: usual[name] for name in space}
        if strategy.samples:
            space = {name: as_range(values) for name, values in space.items()}
    elif (name := model.always_searches) and name not in fixed | space:
        space[name] = default_grid[name]
    search = Search(
        model=model.name,
        fixed=fixed,
        space=space,
        strategy=strategy if space else STRATEGIES["grid"],
        trials=spec.trials,
        seed=spec.seed,
        first=first,
        stages=_stages(problem, model, space),
    )
    if search.size > MAX_CANDIDATES:
        raise InputError(
            f"That search has {search.size:,} candidates, and the limit is {MAX_CANDIDATES:,}. "
            "Use --search random or bayes, with --trials of a few hundred at most.",
            "trials" if strategy.samples else "grid",
        )
    return search


def in_closed_form(problem: Problem, search: Search) -> bool:
    """Return whether one fit of each candidate scores all the folds."""
    return all(has_closed_form(problem, candidate) for candidate in search.probes())


def race_rounds(problem: Problem, search: Search, validation: Validation) -> tuple[Round, ...]:
    """Return the rounds of a race on these folds, or none if the search eliminates nothing."""
    if not search.strategy.races or in_closed_form(problem, search):
        return ()
    # The model's defaults are one more finalist, so that tuning cannot score worse than they do.
    finalists = FINALISTS + bool(search.first)
    rounds = plan_rounds(problem, validation, search.size, finalists=finalists)
    form = MODELS[search.model].lighter
    eliminates = rounds and rounds[0].keep < search.size
    if form and eliminates and any(lighter(problem, each) != each for each in search.probes()):
        return replace(rounds[0], lighter=form.words), *rounds[1:]
    return rounds


def lighter(problem: Problem, candidate: Candidate) -> Candidate:
    """Return the quicker candidate that stands in for this one in a race's first round."""
    model = MODELS[candidate.model]
    # Self-training labels rows by their probabilities, which a lighter form would change.
    if model.lighter is None or problem.spec.self_train:
        return candidate
    params = model.defaults(problem.task) | candidate.params
    changes = model.lighter.change(params, METRICS[problem.metric].form)
    return replace(candidate, params=candidate.params | changes)


def search_fits(problem: Problem, search: Search, validation: Validation) -> tuple[int, int]:
    """Return how many lighter fits and how many full ones a search makes on these folds."""
    folds = 1 if in_closed_form(problem, search) else len(validation.folds)
    rounds = race_rounds(problem, search, validation)
    fits = fits_by_round(search.size, rounds, folds)
    light = fits[0] if rounds and rounds[0].lighter else 0
    return light, sum(fits) - light


def count_fits(problem: Problem, search: Search) -> int:
    """Return the fits that a run makes, the final one included. In a race, ties add some."""
    return sum(_run_fits(problem, search))


def count_work(problem: Problem, search: Search) -> float:
    """Return how many full fits the run's fits are worth."""
    light, full = _run_fits(problem, search)
    return LIGHTER_COST * light + full


def _run_fits(problem: Problem, search: Search) -> tuple[int, int]:
    outer = range(len(problem.folds) if problem.spec.nested and search.size > 1 else 0)
    searched = (problem.validation, *map(problem.inner, outer))
    light, full = zip(*(search_fits(problem, search, each) for each in searched), strict=True)
    return sum(light), sum(full) + len(outer) + 1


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


def _stages(problem: Problem, model: Model, space: Space) -> str | None:
    shared, spec = model.shared_fit, problem.spec
    fits_each = spec.calibrate or spec.self_train or problem.task is Task.MULTILABEL
    if fits_each or not (shared and shared.staged and shared.along[0] in space):
        return None
    return shared.along[0]


def _usual(problem: Problem, step: str) -> Value:
    """Return the value of a numeric preprocessing option when it is not searched."""
    value: int = getattr(problem.spec.preparation, step) or 1
    return value


def _including(values: Values, usual: Value) -> Values:
    return values if isinstance(values, Range) or usual in values else (*values, usual)


def _checked(model: Model, task: Task, name: str, value: Value, option: str) -> tuple[str, Value]:
    parameters = model.parameters_for(task)
    known = {each.lower(): each for each in (*STEPS, *parameters)}
    plain = plain_name(name)
    if (own := known.get(plain)) is None:
        if model.any_parameter and name.isidentifier() and not iskeyword(name):
            return name, value
        hint = suggest(name, parameters)
        if plain != "early_stopping" or "n_estimators" in parameters:
            hint = _ELSEWHERE.get(plain, hint)
        raise InputError(f'{model.name} has no parameter "{name}". {hint}', option)
    try:
        return own, parameters[own].check(value) if own in parameters else value
    except InputError as error:
        raise InputError(str(error), option) from None


def _checked_values(model: Model, task: Task, name: str, values: Values) -> tuple[str, Values]:
    listed = values if isinstance(values, tuple) else (values.low, values.high)
    checked = [_checked(model, task, name, value, "grid") for value in listed]
    own = checked[0][0]
    if own == QUANTILE and own in model.parameters_for(task):
        raise InputError(
            "A quantile is what the model predicts, so no search can choose it. "
            "Give one with --param, and train once for each.",
            "grid",
        )
    if isinstance(values, tuple):
        return own, tuple(dict.fromkeys(value for _, value in checked))
    if any(isinstance(value, float) and 0 < value < 1 for _, value in checked):
        number: type[int | float] = float
    elif own in STEPS:
        shape = OPTIONS[own].shape
        number = int if isinstance(shape, Number) and shape.whole else float
    elif model.any_parameter:
        number = int if all(isinstance(value, int) for _, value in checked) else float
    else:
        number = model.parameters_for(task)[own].number or float
    return own, Range(number(values.low), number(values.high), values.points, values.log)
