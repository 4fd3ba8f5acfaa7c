"""Whether the model, metric and preparation suit the problem and each other."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from foldwise.datasets.table import LIMIT
from foldwise.engine.alert import Alert
from foldwise.engine.metrics import DEFAULT_METRIC, metrics_for
from foldwise.engine.models.catalogue import AUTO, MODELS, models_for
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.problem.splits.splitter import Validation
from foldwise.engine.problem.target import Target
from foldwise.engine.scoring.scores import RANK_METRICS
from foldwise.engine.search.candidates import plan_search
from foldwise.engine.setup.adaptations import adaptations, split_remarks
from foldwise.engine.setup.idle_options import idle_options, idle_parameters
from foldwise.engine.spec import Spec, Task
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem


def choose_metric(spec: Spec, task: Task, target: Target, validation: Validation) -> str:
    """Return the metric that ranks candidates."""
    metric = spec.metric or DEFAULT_METRIC[task]
    if metric not in metrics_for(task):
        known = ", ".join(metrics_for(task))
        raise InputError(f"{metric} does not score a {task} task. Choose from: {known}.", "metric")
    if metric not in RANK_METRICS:
        return metric
    if not validation.pooled and any(np.ptp(target.y[fold.valid]) for fold in validation.folds):
        return metric
    if spec.metric:
        raise InputError(
            f"{metric} needs folds that each hold both classes, which {validation.words} "
            "does not give here. Rank by accuracy, or use fewer folds.",
            "metric",
        )
    return "accuracy"


def check_choices(problem: Problem) -> tuple[Alert, ...]:
    """Return alerts for the choices that had to be adapted; raise for those that cannot be."""
    spec = problem.spec
    if spec.threshold and problem.task is not Task.BINARY:
        raise InputError(f"A threshold needs two classes, and this is {problem.task}.", "threshold")
    if problem.task is Task.REGRESSION:
        _check_spread(problem)
    if problem.model == AUTO:
        _check_auto(spec)
        return (*split_remarks(problem), *idle_options(problem))
    _check_model(problem)
    search = plan_search(problem)
    for candidate in search.probes():
        pipeline_call(problem, candidate)
    idle = (*idle_options(problem, search), *idle_parameters(problem, search))
    return (*split_remarks(problem), *idle, *adaptations(problem))


def _check_spread(problem: Problem) -> None:
    """Refuse a target whose squared errors would round to zero."""
    if 0 < (span := np.ptp(problem.y[problem.train])) < 1 / LIMIT:
        raise InputError(
            f'The values of "{problem.spec.target[0]}" lie within {span:.2g} of each other, which '
            "is too little to compute with. Use a smaller unit, or take their log.",
            "target",
        )


def _check_auto(spec: Spec) -> None:
    if spec.params or spec.grid or spec.search or spec.nested:
        option = "params" if spec.params else "grid" if spec.grid else "search"
        raise InputError(
            "auto chooses its own parameters. To set or search them, name a model.", option
        )
    if spec.cv in ("loo", "holdout"):
        raise InputError("auto needs several folds to weigh its blend on. Use --cv kfold.", "cv")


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
