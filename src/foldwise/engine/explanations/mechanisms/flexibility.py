"""Errors as a model grows more flexible: loss by iteration, and bias and variance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.learning import Point
from foldwise.engine.explanations.mechanisms.knob import turned
from foldwise.engine.models.knobs import knob_values, spell_knob
from foldwise.engine.predictions import Array
from foldwise.engine.result import Result
from foldwise.engine.spec import Task, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.problem.splits.splitter import Fold

ITERATIONS = {
    **dict.fromkeys(("sgd", "mlp", "gradient-boosting"), "max_iter"),
    **dict.fromkeys(("adaboost", "lightgbm", "xgboost"), "n_estimators"),
}
"""The parameter that limits each iterative model's passes or trees."""
LOSS_POINTS = 16
BOOTSTRAPS = 10
BOOTSTRAPPED_FOLDS = 3


@dataclass(frozen=True, kw_only=True)
class LossCurve:
    metric: str
    points: tuple[Point, ...]
    stopped: int | None
    """The iteration at which the fit ended, if that was before its limit."""
    rows: int


@dataclass(frozen=True, kw_only=True)
class Decomposition:
    """The two parts of the mean squared error, at one value of a parameter."""

    at: Value
    bias: float
    """Squared, and with the noise, since no table can tell the two apart."""
    variance: float


@dataclass(frozen=True, kw_only=True)
class BiasVariance:
    points: tuple[Decomposition, ...]
    folds: int
    sampled: int | None


def is_iterative(result: Result) -> bool:
    return result.model in ITERATIONS and result.task is not Task.MULTILABEL


@explanation("loss-curve", costly=True, follows_test=False)
def loss_curve(context: Context) -> LossCurve:
    """Fit one fold again and again with a rising limit. The seed makes each retrace the last."""
    from foldwise.engine.fitting.pipelines import fit
    from foldwise.engine.inspection import refits
    from foldwise.engine.inspection.fitted_parts import estimator_of
    from foldwise.quiet import ignoring_warnings

    problem, name, winner = context.problem, ITERATIONS[context.result.model], turned(context, "")
    metric = "mse" if problem.task is Task.REGRESSION else "log_loss"
    metric = "pinball" if problem.quantile else metric
    result, limit = replace(context.result, metric=metric), int(context.result.params[name] or 0)
    most = refits.affordable_rows(problem, [winner], LOSS_POINTS / 2)
    # By time the last fold has the most rows, and otherwise all have as many.
    fold = refits.shrunk(problem, refits.few_folds(problem)[-1], most)
    with ignoring_warnings():
        model = estimator_of(fit(refits.on_folds(problem, [fold]), winner, fold.train))[0]
        ran = int(getattr(model, "n_iter_", 0)) or len(getattr(model, "estimators_", ())) or limit
        steps = np.unique(np.linspace(1, ran**0.5, LOSS_POINTS) ** 2 // 1).astype(int).tolist()
        points = tuple(
            Point(at, *refits.fold_scores(problem, result, turned(context, f"{name}={at}"), [fold]))
            for at in sorted({*steps[:-1], ran})
        )
    if all(point.held_out is None for point in points):
        raise InputError("None of the fits for this curve could be scored: there are too few rows.")
    stopped = ran if ran < limit else None
    return LossCurve(metric=metric, points=points, stopped=stopped, rows=len(fold.train))


@explanation("bias-variance", costly=True, follows_test=False)
def bias_variance(context: Context, parameter: str) -> BiasVariance:
    """Split the held-out squared error, of the probabilities if there are classes."""
    from foldwise.engine.inspection import refits
    from foldwise.quiet import ignoring_warnings

    problem, values = context.problem, knob_values(context.result, parameter)
    candidates = [turned(context, spell_knob(parameter, value)) for value in values]
    folds = refits.few_folds(problem)[-BOOTSTRAPPED_FOLDS:]
    most = refits.affordable_rows(problem, candidates, len(folds) * BOOTSTRAPS)
    sampled = any(len(problem.to_fit(fold.train)) > most for fold in folds)
    parts, points = [refits.shrunk(problem, fold, most) for fold in folds], []
    problem = refits.on_folds(problem, parts)
    for value, candidate in zip(values, candidates, strict=True):
        try:
            with ignoring_warnings():
                found = np.mean([_decompose(problem, candidate, part) for part in parts], axis=0)
        except ValueError:
            continue
        if np.isfinite(found).all():
            points.append(Decomposition(at=value, bias=float(found[0]), variance=float(found[1])))
    if not points:
        raise InputError("The model could not be fitted to resampled rows: there are too few.")
    return BiasVariance(points=tuple(points), folds=len(folds), sampled=most if sampled else None)


def _decompose(problem: Problem, candidate: Candidate, fold: Fold) -> tuple[float, float]:
    """Return the squared bias and the variance, which add up to the mean squared error."""
    from foldwise.engine.fitting.pipelines import fit, predict

    def outputs(rows: Array) -> Array:
        found = predict(problem, fit(problem, candidate, np.sort(rows)), fold.valid)
        return found.predicted[:, None] if found.probability is None else found.probability

    size = (BOOTSTRAPS, len(fold.train))
    draws = np.random.default_rng(problem.spec.seed).choice(np.sort(fold.train), size)
    predicted, truth = np.array([outputs(rows) for rows in draws]), problem.y[fold.valid, None]
    if problem.classes:
        truth = truth == np.arange(len(problem.classes))
    if problem.positive is not None:
        predicted, truth = predicted[..., [problem.positive]], truth[:, [problem.positive]]
    weight = None if problem.weight is None else problem.weight[fold.valid]
    error = np.average(((predicted - truth) ** 2).mean(axis=0).sum(axis=1), weights=weight)
    # The sample variance: with few draws, the plain one would count a tenth of it as bias.
    variance = min(np.average(predicted.var(axis=0, ddof=1).sum(axis=1), weights=weight), error)
    return float(error - variance), float(variance)
