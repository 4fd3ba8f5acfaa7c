"""Errors as a model grows more flexible: loss by iteration, and bias and variance."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.explanations import Context, explanation
from foldwise.engine.explanations.learning import Point
from foldwise.engine.explanations.mechanisms.knob import turned
from foldwise.engine.models.knobs import knob_values, spell_knob
from foldwise.engine.models.linear import RANKING_LOSSES
from foldwise.engine.predictions import Array
from foldwise.engine.problem.splits.splitter import Fold
from foldwise.engine.result import Result
from foldwise.engine.spec import Task, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem

ITERATIONS = {
    **dict.fromkeys(("sgd", "mlp", "gradient-boosting"), "max_iter"),
    **dict.fromkeys(("adaboost", "lightgbm", "xgboost", "catboost"), "n_estimators"),
}
"""The parameter that limits each iterative model's passes or trees."""
LOSS_POINTS = 16
BOOTSTRAPS = 10
BOOTSTRAPPED_FOLDS = 3


@dataclass(frozen=True, kw_only=True)
class LossCurve:
    metric: str
    """Accuracy, for a model that has no probabilities to take a loss of."""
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


def _loss_of(result: Result) -> str:
    if result.task is Task.REGRESSION:
        return "pinball" if result.quantile else "mse"
    return "accuracy" if result.params.get("loss") in RANKING_LOSSES else "log_loss"


@explanation("loss-curve", costly=True, follows_test=False)
def loss_curve(context: Context) -> LossCurve:
    """Fit one fold again and again with a rising limit. The seed makes each retrace the last."""
    from foldwise.engine.fitting.pipelines import fit
    from foldwise.engine.inspection import refits
    from foldwise.engine.inspection.fitted_parts import estimator_of
    from foldwise.quiet import ignoring_warnings

    problem, name, winner = context.problem, ITERATIONS[context.result.model], turned(context, "")
    metric = _loss_of(context.result)
    result, limit = replace(context.result, metric=metric), int(context.result.params[name] or 0)
    most = refits.affordable_rows(problem, [winner], LOSS_POINTS / 2)
    # By time the last fold has the most rows, and otherwise all have as many.
    fold = refits.shrunk(problem, refits.few_folds(problem)[-1], most)
    with ignoring_warnings():
        model = estimator_of(fit(refits.on_folds(problem, [fold]), winner, fold.train))[0]
        ran = int(getattr(model, "n_iter_", 0)) or len(getattr(model, "estimators_", ())) or limit
    steps = np.unique(np.linspace(1, ran**0.5, LOSS_POINTS) ** 2 // 1).astype(int).tolist()
    steps = sorted({*steps[:-1], ran})
    candidates = [turned(context, f"{name}={at}") for at in steps]
    scores = refits.fold_scores(problem, result, candidates, [fold])
    points = tuple(Point(at, *pair) for at, pair in zip(steps, scores, strict=True))
    if all(point.held_out is None for point in points):
        raise InputError("None of the fits for this curve could be scored: there are too few rows.")
    stopped = ran if ran < limit else None
    return LossCurve(metric=metric, points=points, stopped=stopped, rows=len(fold.train))


@explanation("bias-variance", costly=True, follows_test=False)
def bias_variance(context: Context, parameter: str) -> BiasVariance:
    """Split the held-out squared error, of the probabilities if there are classes."""
    from foldwise.engine.inspection import refits

    problem, values = context.problem, knob_values(context.result, parameter)
    candidates = [turned(context, spell_knob(parameter, value)) for value in values]
    folds = refits.few_folds(problem)[-BOOTSTRAPPED_FOLDS:]
    most = refits.affordable_rows(problem, candidates, len(folds) * BOOTSTRAPS)
    sampled = any(len(problem.to_fit(fold.train)) > most for fold in folds)
    parts = [refits.shrunk(problem, fold, most) for fold in folds]
    found = np.mean([_decompose(problem, candidates, part) for part in parts], axis=0)
    points = tuple(
        Decomposition(at=value, bias=bias, variance=variance)
        for value, (bias, variance) in zip(values, found.tolist(), strict=True)
        if np.isfinite(bias + variance)
    )
    if not points:
        raise InputError("The model could not be fitted to resampled rows: there are too few.")
    return BiasVariance(points=points, folds=len(folds), sampled=most if sampled else None)


@np.errstate(all="ignore")
def _decompose(problem: Problem, candidates: list[Candidate], fold: Fold) -> Array:
    """Return each one's squared bias and variance, which add up to its mean squared error."""
    from foldwise.engine.inspection.refits import fold_predictions

    size = (BOOTSTRAPS, len(fold.train))
    draws = np.random.default_rng(problem.spec.seed).choice(np.sort(fold.train), size)
    resampled = [Fold.of(np.sort(rows), fold.valid) for rows in draws]
    truth = problem.y[fold.valid].reshape(len(fold.valid), -1)
    if problem.task in (Task.BINARY, Task.MULTICLASS):
        truth = truth == np.arange(len(problem.classes or ()))
    outputs = slice(None) if problem.positive is None else [problem.positive]
    weight = None if problem.weight is None else problem.weight[fold.valid]
    error, mean = np.zeros(len(candidates)), np.zeros((len(candidates), *truth[:, outputs].shape))
    for at, _, found in fold_predictions(problem, candidates, resampled):
        if found is None:
            error[at] = np.nan
            continue
        predicted = found.predicted[:, None] if found.probability is None else found.probability
        residuals = (predicted - truth)[:, outputs]
        error[at] += np.average((residuals**2).sum(axis=1), weights=weight) / BOOTSTRAPS
        mean[at] += residuals / BOOTSTRAPS
    spread = error - np.average((mean**2).sum(axis=2), axis=1, weights=weight)
    # The sample variance: with few draws, the plain one would count a tenth of it as bias.
    variance = np.clip(spread * BOOTSTRAPS / (BOOTSTRAPS - 1), 0, error)
    return np.column_stack([error - variance, variance])
