"""Chooses the models of a comparison, which share their rows, folds and features."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any, Self

from foldwise.datasets.table import Table
from foldwise.engine.comparison_options import BASELINE, ONE_MODELS_OPTIONS
from foldwise.engine.metrics import METRICS, default_metric
from foldwise.engine.models.catalogue import MODELS, models_for
from foldwise.engine.options import change
from foldwise.engine.problem.problem import Problem
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.setup.choices import check_choices
from foldwise.engine.spec import Spec, Task
from foldwise.engine.trainers import check_cost, estimate
from foldwise.errors import CostlyError, InputError

AFFORDABLE_SECONDS = 120
AFFORDABLE_BOOSTINGS = 5
"""A model is included if it takes up to those seconds, or this many times as long as boosting."""
_REFERENCE_MODEL = "gradient-boosting"


@dataclass(frozen=True, kw_only=True)
class Lineup:
    problems: tuple[Any, ...]
    """One for each model, in the order of fitting: any baseline's, and then the cheapest first."""
    refused: dict[str, str]
    """Why models that were asked for by name cannot run."""
    passed_over: dict[str, str]
    """Why other models for this task were skipped."""
    race: bool = False
    """Whether poor models are to be eliminated after a fold or two."""

    @classmethod
    def of(
        cls, rivals: Sequence[Any], reasons: dict[str, str], *, named: bool, baseline: Any = None
    ) -> Self:
        """Return the lineup, given why the other models, `named` by the user or not, cannot run."""
        if reasons and not rivals:
            name, reason = next(iter(reasons.items()))
            raise InputError(f"There is no model to compare. {name}: {reason}", "models")
        return cls(
            problems=(baseline, *rivals) if baseline else tuple(rivals),
            refused=reasons if named else {},
            passed_over={} if named else reasons,
        )


def build_problem_for(
    names: Sequence[str], table: Table, spec: Spec, test_table: Table | None
) -> Problem:
    """Return the problem to compare on. The task follows the target, or else the named models."""
    spec = _plain(spec, BASELINE)
    problem = build_problem(table, spec, test_table)
    particular = [MODELS[name] for name in names if set(MODELS[name].tasks) != set(Task)]
    if particular and not any(problem.task in model.tasks for model in particular):
        # If that task does not suit the target either, `line_up` reports the reason.
        with suppress(InputError):
            return build_problem(table, replace(spec, model=particular[0].name), test_table)
    return problem


def line_up(problem: Problem, names: Sequence[str] = (), *, agreed: bool = False) -> Lineup:
    """Return the baseline and the named models, or else all that suit the task and the size.

    A named model that would take hours raises a `CostlyError`, unless the user has `agreed`.
    """
    if agreed:
        problem = replace(problem, spec=replace(problem.spec, yes=True))
    baseline = for_model(problem, BASELINE)
    check_cost(baseline)
    reference = estimate(_as_model(baseline, _REFERENCE_MODEL)).seconds
    limit = max(AFFORDABLE_SECONDS, AFFORDABLE_BOOSTINGS * reference)
    entered, reasons = [], {}
    usual = [model.name for model in models_for(problem.task) if not model.only_by_name]
    for name in names or usual:
        if name == BASELINE:
            continue
        if not names and MODELS[name].ordered and problem.task is Task.BINARY:
            reasons[name] = "With two classes, it is logistic regression."
            continue
        try:
            entry = for_model(baseline, name)
            seconds = estimate(entry).seconds
            if not names and seconds > limit:
                reasons[name] = _too_slow(entry, seconds)
                continue
            check_cost(entry)
            entered.append((seconds, entry))
        except InputError as error:
            if names and isinstance(error, CostlyError):
                raise
            reasons[name] = str(error)
    entered.sort(key=lambda pair: pair[0])
    rivals = [_sharing(replace(entry, rivals=len(entered)), entry) for _, entry in entered]
    return Lineup.of(rivals, reasons, named=bool(names), baseline=baseline)


def for_model(problem: Problem, name: str) -> Problem:
    """Return the same problem for another model with its defaults, with no guess made again."""
    adapted = check_choices(problem)
    entry = _as_model(problem, name)
    remarks = (*(each for each in problem.remarks if each not in adapted), *check_choices(entry))
    return _sharing(replace(entry, remarks=remarks), problem)


def advised_once(problems: Sequence[Problem]) -> Iterator[Problem]:
    """Yield a comparison's problems, reusing the first one's data checks for all."""
    advice = problems[0].alerts[len(problems[0].remarks) :]
    for problem in problems:
        vars(problem)["alerts"] = (*problem.remarks, *advice)
        vars(problem)["training_copies"] = problems[0].training_copies
        yield problem


def _as_model(problem: Problem, name: str) -> Problem:
    spec, earlier = _plain(problem.spec, name), MODELS.get(problem.spec.model or "")
    if earlier and set(earlier.tasks) != set(Task):
        spec = replace(spec, task=problem.task)  # the earlier model may have decided the task
    metric = problem.metric
    if METRICS[metric].needs_quantile:  # the quantile went with the earlier model's parameters
        spec, metric = replace(spec, metric=None), default_metric(problem.task)
    return _sharing(replace(problem, spec=spec, model=name, metric=metric), problem)


def _sharing(entry: Problem, problem: Problem) -> Problem:
    """Copy the cached properties that do not depend on the model from `problem` to `entry`."""
    for name in ("X", "level_counts", "split_key", "rarest", "fewest_rows"):
        vars(entry)[name] = getattr(problem, name)
    return entry


def _plain(spec: Spec, model: str) -> Spec:
    return change(spec, {**dict.fromkeys(ONE_MODELS_OPTIONS), "model": model})


def _too_slow(problem: Problem, seconds: float) -> str:
    time = f"{seconds / 60:.0f} minutes" if seconds < 7200 else f"{seconds / 3600:,.0f} hours"
    return (
        f"It may take {time} on {len(problem.train):,} rows. "
        "Name it in --models, or train it alone."
    )
