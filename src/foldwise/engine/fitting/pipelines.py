"""Fitting a candidate on some rows, and reading a fitted model's answers as predictions."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.codegen.call import build
from foldwise.engine.fitting.overflow import bounded, naming_extremes
from foldwise.engine.models.gaussian import few_steps
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.preprocessing.pair_features import PAIRS
from foldwise.engine.preprocessing.pipeline import WEIGHT_KEYWORD, pipeline_call, preparation_of
from foldwise.engine.preprocessing.transforms import transformable
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """What a model says of some rows, in the terms of `Predictions`."""

    predicted: Array
    probability: Array | None = None


def fit(problem: Problem, candidate: Candidate, rows: Array) -> Any:
    """Return the candidate's pipeline, fitted on `rows` and on nothing else."""
    if candidate.blend:
        parts = [(fit(problem, member, rows), share) for member, share in candidate.blend]
        return parts[0][0] if len(parts) == 1 else averaged(problem, parts)
    rows = transformable_rows(problem, candidate, problem.sample(rows, candidate.rows))
    weight = {} if problem.weight is None else {WEIGHT_KEYWORD: problem.weight[rows]}
    pipeline = build(pipeline_call(problem, candidate))
    with naming_extremes(problem, rows):
        return portable(pipeline.fit(problem.X.iloc[rows], problem.labelled(rows), **weight))


def transformable_rows(problem: Problem, candidate: Candidate, rows: Array) -> Array:
    """Return the rows whose target suits the transform, which only training rows have settled."""
    return rows[transformable(problem, preparation_of(problem, candidate).target_transform)[rows]]


def averaged(problem: Problem, parts: Sequence[tuple[Any, float]]) -> Any:
    """Return a library model that gives the weighted mean of fitted pipelines."""
    from sklearn.ensemble import VotingClassifier, VotingRegressor
    from sklearn.frozen import FrozenEstimator

    # A fold that lacked a class has no probability for it to be averaged.
    known = max((getattr(pipeline, "classes_", ()) for pipeline, _ in parts), key=len)
    parts = [part for part in parts if np.array_equal(getattr(part[0], "classes_", ()), known)]
    members = [(f"member_{i + 1}", FrozenEstimator(part[0])) for i, part in enumerate(parts)]
    weights = [weight for _, weight in parts]
    # Frozen members learn nothing from these fits, which only tell the vote its classes.
    if problem.task is Task.REGRESSION:
        return VotingRegressor(members, weights=weights).fit(problem.X.iloc[:1], [0.0])
    return VotingClassifier(members, voting="soft", weights=weights).fit(problem.X.iloc[:1], known)


def at_threshold(problem: Problem, pipeline: Any, threshold: float) -> Any:
    """Return a fitted pipeline that calls a row positive from `threshold` up."""
    from sklearn.model_selection import FixedThresholdClassifier

    # The wrapper takes a fitted model as it is, so nothing is fitted again.
    return FixedThresholdClassifier(
        without_threshold(pipeline),
        threshold=threshold,
        pos_label=problem.target.labels[problem.positive].item(),
        response_method="predict_proba",
    )


def without_threshold(pipeline: Any) -> Any:
    """Return the pipeline inside `at_threshold`'s wrapper, or the pipeline if it has none."""
    return pipeline.estimator if hasattr(pipeline, "threshold") else pipeline


def model_output(problem: Problem, model: Any, X: Any) -> ModelOutput:
    """Return a fitted model's answers for `X`. Labels always follow the probabilities."""
    if problem.task is Task.REGRESSION:
        return from_values(model.predict(X))
    answers = from_probabilities(problem, model.predict_proba(X), getattr(model, "classes_", None))
    if without_threshold(model) is model or problem.positive is None:
        return answers
    assert answers.probability is not None
    is_positive = answers.probability[:, problem.positive] >= model.threshold
    labels = np.where(is_positive, problem.positive, 1 - problem.positive)
    return ModelOutput(labels.astype(np.int16), answers.probability)


def from_values(amounts: Array) -> ModelOutput:
    """Return the answers of a regressor."""
    return ModelOutput(bounded(np.asarray(amounts, dtype=float).ravel()))


def from_probabilities(problem: Problem, found: Any, labels: Array | None) -> ModelOutput:
    """Return the answers for probabilities of `labels`, of which a fold may lack some."""
    if problem.task is Task.MULTILABEL:
        if isinstance(found, list):
            found = np.column_stack([each[:, -1] for each in found])
        return ModelOutput((bounded(found) > 0.5).astype(np.int8), found.astype(float))
    assert labels is not None
    known = problem.target.labels
    by_label = np.argsort(known)
    positions = by_label[np.searchsorted(known, labels, sorter=by_label)]
    probability = np.zeros((len(found), len(known)))
    probability[:, positions] = bounded(found)
    return ModelOutput(positions[found.argmax(axis=1)].astype(np.int16), probability)


def predictions_of(
    problem: Problem, rows: Array, answers: ModelOutput, fold: int = 0
) -> Predictions:
    """Return the answers for `rows` beside the truth."""
    return Predictions(
        row=rows,
        fold=np.full(len(rows), fold, dtype=np.int32),
        actual=problem.y[rows],
        predicted=answers.predicted,
        probability=answers.probability,
        weight=None if problem.weight is None else problem.weight[rows],
    )


def predict(problem: Problem, pipeline: Any, rows: Array, fold: int = 0) -> Predictions:
    """Return a fitted pipeline's predictions for rows of the problem's table."""
    with naming_extremes(problem, rows):
        return predictions_of(
            problem, rows, model_output(problem, pipeline, problem.X.iloc[rows]), fold
        )


def portable(pipeline: Any) -> Any:
    """Return the pipeline without what only its fitting needed. It predicts the same."""
    pipeline.steps = [
        (name, step.union_ if name == PAIRS else step) for name, step in pipeline.steps
    ]
    model = pipeline[-1]
    while hasattr(model, "regressor_"):
        for inner in (model.regressor, model.regressor_):
            names = (name for name, value in inner.get_params().items() if value is few_steps)
            inner.set_params(**dict.fromkeys(names, "fmin_l_bfgs_b"))
        model = model.regressor_
    return pipeline
