"""Checks that a model suits the task, and that the options suit the model."""

from collections.abc import Iterator

from foldwise.engine.alert import Alert
from foldwise.engine.models.catalogue import MODELS, models_for
from foldwise.engine.notices import NO_EFFECT, PREPARATION_CHANGED
from foldwise.engine.option_types import write_value
from foldwise.engine.preprocessing.pipeline import pipeline_call, resampling
from foldwise.engine.preprocessing.transforms import shifted_logs
from foldwise.engine.problem.problem import Problem
from foldwise.engine.search.strategies import STRATEGIES, Search
from foldwise.engine.training.plan import plan_search
from foldwise.errors import InputError


def check_model_options(problem: Problem) -> tuple[dict[str, str], list[Alert]]:
    """Return why some options have no effect on the model, and alerts for adapted ones."""
    _check_model(problem)
    search = plan_search(problem)
    for candidate in search.probes():
        pipeline_call(problem, candidate)
    unused = {"budget": "only auto has a budget"}
    if MODELS[problem.model].categories == "codes":
        unused["encode"] = f"{problem.model} takes categories as they are"
    if search.size == 1:
        unused["nested"] = "there is no search to repeat"
    if problem.spec.search and not STRATEGIES[problem.spec.search].samples:
        unused["trials"] = f"a {problem.spec.search} search tries every candidate"
    alerts = [*_idle_parameters(problem, search), *_adaptations(problem)]
    if search.strategy.races and len(problem.folds) == 1:
        alerts.append(NO_EFFECT.alert("A race needs several folds, so no candidate is eliminated."))
    return unused, alerts


def _check_model(problem: Problem) -> None:
    model = MODELS[problem.model]
    if problem.task not in model.tasks:
        known = ", ".join(each.name for each in models_for(problem.task))
        raise InputError(f"{model.name} has no {problem.task} form. Choose from: {known}.", "model")
    if command := model.install_command:
        raise InputError(
            f"{model.title} is not installed. In your clone of foldwise, run: {command}", "model"
        )
    if model.ordered and not problem.target.order:
        classes = ",".join(problem.classes or ())
        raise InputError(
            f"{model.name} needs the classes from low to high. Reorder: --order {classes}",
            "order",
        )


def _idle_parameters(problem: Problem, search: Search) -> Iterator[Alert]:
    """Yield an alert for each parameter that was set and matters to no candidate."""
    model = MODELS[problem.model]
    tried = [model.in_effect(problem.task, each.params) for each in search.probes()]
    for name, parameter in model.parameters_for(problem.task).items():
        if parameter.when and name in search.fixed | search.space:
            other, needed = parameter.when
            if not any(values[other] in needed for values in tried):
                setting = f"{other}={write_value(tried[0][other])}"
                yield NO_EFFECT.alert(f"{name} has no effect with {setting}.")


def _adaptations(problem: Problem) -> Iterator[Alert]:
    """Yield an alert for each step that replaces the one that was asked for."""
    steps, changed = problem.spec.preparation, PREPARATION_CHANGED.alert
    for name in shifted_logs(problem):
        yield changed(f'"{name}" holds zeros, so its transform is log(1 + x).', (name,))
    used = resampling(problem, MODELS[problem.model], steps)
    if used == "over" and steps.resample == "smote":
        yield changed(
            "A class has too few rows for SMOTE to draw between, so its rows are repeated."
        )
    elif used == "over" and steps.resample != "over":
        yield changed(
            f"{problem.model} takes no class weights, so rarer classes' rows are repeated."
        )
