"""Checks that the metric, split and other options suit the problem."""

from collections.abc import Iterator

import numpy as np

from foldwise.datasets.table import LIMIT
from foldwise.engine.alert import Alert
from foldwise.engine.drift.columns import drift_alerts, sample_of
from foldwise.engine.fitting.calibration import check_calibration
from foldwise.engine.metrics import METRICS, default_metric, metrics_for
from foldwise.engine.models.boosting import quantile_of
from foldwise.engine.notices import FOLDS_CHANGED, TEST_OVERLAPS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Validation
from foldwise.engine.problem.target import Target
from foldwise.engine.problem.unlabelled import check_self_training
from foldwise.engine.scoring.threshold import top_count
from foldwise.engine.setup.idle_options import idle_options
from foldwise.engine.spec import Spec, Task
from foldwise.engine.threshold_rule import Top, parse_rule
from foldwise.engine.trainers import trainer_for
from foldwise.errors import InputError


def choose_metric(spec: Spec, task: Task, target: Target, validation: Validation) -> str:
    """Return the metric that ranks candidates."""
    quantile = quantile_of(spec) if task is Task.REGRESSION else None
    metric = spec.metric or default_metric(task, quantile)
    if METRICS[metric].needs_quantile and not quantile:
        raise InputError(
            f"{metric} scores a predicted quantile. Set one for a gradient booster, as in "
            "--model lightgbm --param quantile=0.9.",
            "metric",
        )
    if metric not in metrics_for(task, quantile):
        known = ", ".join(metrics_for(task, quantile))
        raise InputError(f"{metric} does not score a {task} task. Choose from: {known}.", "metric")
    if not METRICS[metric].ranks_rows:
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
    if spec.threshold and isinstance(top := parse_rule(spec.threshold), Top):
        top_count(top, np.concatenate([fold.valid for fold in problem.folds]))  # refuses too many
    if spec.calibrate:
        check_calibration(problem)
    if spec.self_train:
        check_self_training(problem)
    if problem.task is Task.REGRESSION:
        _check_spread(problem)
        _check_domain(problem)
    unused, adapted = trainer_for(problem.model).check(problem)
    return (*_split_remarks(problem), *idle_options(problem, unused), *adapted)


def _check_spread(problem: Problem) -> None:
    """Refuse a target whose squared errors would round to zero."""
    if 0 < (span := np.ptp(problem.y[problem.train])) < 1 / LIMIT:
        raise InputError(
            f'The values of "{problem.spec.target[0]}" lie within {span:.2g} of each other, which '
            "is too little to compute with. Use a smaller unit, or take their log.",
            "target",
        )


def _check_domain(problem: Problem) -> None:
    """Refuse to rank by a metric that some of the target's values do not have."""
    y = problem.y[problem.train]
    unscored = {"rmsle": ("negative", y < 0), "mape": ("zero", y == 0)}
    if problem.metric in unscored and (rows := np.count_nonzero(unscored[problem.metric][1])):
        raise InputError(
            f'"{problem.spec.target[0]}" is {unscored[problem.metric][0]} in {rows:,} of the '
            f"training rows, so they have no {METRICS[problem.metric].label}. Rank by mae or rmse.",
            "metric",
        )


def _split_remarks(problem: Problem) -> Iterator[Alert]:
    """Yield an alert if a split leaves out many rows, or a test file overlaps or has drifted."""
    split, frame, splitter = problem.split, problem.table.frame, problem.splitter
    if splitter.is_panel(problem.train):
        yield FOLDS_CHANGED.alert(
            f"Each {split.group} runs through the dates, so few rows are both new and later. "
            "To score forecasts for the same ones, use --time alone."
        )
    if problem.own_rows == len(frame):
        return
    tested = sample_of(problem.table, problem.test, problem.features)
    yield from drift_alerts(problem.table, problem.train, tested, split.time, "The test rows")
    for name in filter(None, (split.group, split.time)):
        train, test = frame[name].iloc[problem.train], frame[name].iloc[problem.test]
        grouped = name == split.group
        if rows := np.count_nonzero(test.isin(train.dropna()) if grouped else test <= train.max()):
            what = "share a group with a training row" if grouped else "are no later than training"
            yield TEST_OVERLAPS.alert(
                f"By {name}, {rows:,} of {len(test):,} test rows {what}.", (name,)
            )
