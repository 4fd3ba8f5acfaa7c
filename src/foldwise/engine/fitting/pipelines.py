"""Fits a candidate's pipeline, and turns a fitted model's output into `Predictions`."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from foldwise.codegen.call import build
from foldwise.engine.fitting.calibration import fit_calibrated, uncalibrated
from foldwise.engine.fitting.overflow import bounded, explaining_overflow
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.models.gaussian import few_steps
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.preprocessing.pair_features import PAIRS
from foldwise.engine.preprocessing.pipeline import fit_keywords, pipeline_call, preparation_of
from foldwise.engine.preprocessing.transforms import transformable
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.unlabelled import LABELLED_ONLY, unlabelled_for
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate


@dataclass(frozen=True, eq=False)
class ModelOutput:
    """A model's predictions and probabilities, encoded as in `Predictions`."""

    predicted: Array
    probability: Array | None = None


def fit(problem: Problem, candidate: Candidate, rows: Array) -> Any:
    """Return the candidate's pipeline, fitted on `rows` and on nothing else."""
    if candidate.blend:
        parts = [(fit(problem, member, rows), share) for member, share in candidate.blend]
        return parts[0][0] if len(parts) == 1 else averaged(problem, parts)
    rows = transformable_rows(problem, candidate, problem.sample(rows, candidate.rows))
    pipeline = build(pipeline_call(problem, candidate))
    with explaining_overflow(problem, rows):
        if problem.spec.calibrate:
            calibrated = fit_calibrated(problem, pipeline, rows)
            portable(uncalibrated(calibrated))
            return calibrated
        if problem.spec.self_train and LABELLED_ONLY not in candidate.params:
            from foldwise.engine.estimators.self_training import self_trained

            X, more = problem.X.iloc[rows], problem.X.iloc[unlabelled_for(problem, rows)]
            return portable(self_trained(pipeline, X, problem.labelled(rows), more))
        keywords = fit_keywords(problem, pipeline, rows)
        return portable(pipeline.fit(problem.X.iloc[rows], problem.labelled(rows), **keywords))


def transformable_rows(problem: Problem, candidate: Candidate, rows: Array) -> Array:
    """Return the rows whose target is in the transform's domain, which a test row may not be."""
    return rows[transformable(problem, preparation_of(problem, candidate).target_transform)[rows]]


def averaged(problem: Problem, parts: Sequence[tuple[Any, float]]) -> Any:
    """Return a scikit-learn voting model that averages fitted pipelines."""
    from sklearn.ensemble import VotingClassifier, VotingRegressor
    from sklearn.frozen import FrozenEstimator

    # Skip fold models that never saw one of the classes.
    known = max((getattr(pipeline, "classes_", ()) for pipeline, _ in parts), key=len)
    parts = [part for part in parts if np.array_equal(getattr(part[0], "classes_", ()), known)]
    members = [(f"member_{i + 1}", FrozenEstimator(part[0])) for i, part in enumerate(parts)]
    weights = [weight for _, weight in parts]
    # The members are frozen, so this fit only sets the ensemble's classes.
    if problem.task is Task.REGRESSION:
        return VotingRegressor(members, weights=weights).fit(problem.X.iloc[:1], [0.0])
    return VotingClassifier(members, voting="soft", weights=weights).fit(problem.X.iloc[:1], known)


def at_threshold(problem: Problem, pipeline: Any, threshold: float) -> Any:
    """Wrap a fitted pipeline so that it predicts positive at or above `threshold`."""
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


def bare_pipeline(model: Any) -> Any:
    """Return the pipeline of a model's steps, without any threshold or calibration."""
    return uncalibrated(without_threshold(model))


def model_output(problem: Problem, model: Any, X: Any) -> ModelOutput:
    """Return a fitted model's output for `X`.

    Labels are derived from the probabilities, except that the user's own model gives its own.
    """
    if problem.task is Task.REGRESSION:
        return from_values(model.predict(X))
    output = from_probabilities(problem, model.predict_proba(X), getattr(model, "classes_", None))
    if (entry := MODELS.get(problem.model)) and entry.any_parameter:
        labels = _positions(problem, np.ravel(model.predict(X)))
        return ModelOutput(labels.astype(np.int16), output.probability)
    if without_threshold(model) is model or problem.positive is None:
        return output
    assert output.probability is not None
    is_positive = output.probability[:, problem.positive] >= model.threshold
    labels = np.where(is_positive, problem.positive, 1 - problem.positive)
    return ModelOutput(labels.astype(np.int16), output.probability)


def from_values(values: Array) -> ModelOutput:
    """Return the output for a regressor's predicted values."""
    return ModelOutput(bounded(np.asarray(values, dtype=float).ravel()))


def from_probabilities(problem: Problem, found: Any, labels: Array | None) -> ModelOutput:
    """Return the output for probabilities of `labels`, which may lack some of the classes."""
    if problem.task is Task.MULTILABEL:
        if isinstance(found, list):
            found = np.column_stack([each[:, -1] for each in found])
        return ModelOutput((bounded(found) > 0.5).astype(np.int8), found.astype(float))
    assert labels is not None
    positions = _positions(problem, labels)
    probability = np.zeros((len(found), len(problem.target.labels)))
    probability[:, positions] = bounded(found)
    return ModelOutput(positions[found.argmax(axis=1)].astype(np.int16), probability)


def _positions(problem: Problem, labels: Array) -> Array:
    by_label = np.argsort(known := problem.target.labels)
    return np.asarray(by_label[np.searchsorted(known, labels, sorter=by_label)])


def predictions_of(
    problem: Problem, rows: Array, output: ModelOutput, fold: int = 0
) -> Predictions:
    """Return a model's output for `rows` together with their actual values."""
    return Predictions(
        row=rows,
        fold=np.full(len(rows), fold, dtype=np.int32),
        actual=problem.y[rows],
        predicted=output.predicted,
        probability=output.probability,
        weight=None if problem.weight is None else problem.weight[rows],
    )


def predict(problem: Problem, pipeline: Any, rows: Array, fold: int = 0) -> Predictions:
    """Return a fitted pipeline's predictions for rows of the problem's table."""
    with explaining_overflow(problem, rows):
        return predictions_of(
            problem, rows, model_output(problem, pipeline, problem.X.iloc[rows]), fold
        )


def portable(pipeline: Any) -> Any:
    """Remove foldwise's own fitting code from a fitted pipeline, so that it loads anywhere."""
    pipeline.steps = [
        (name, step.union_ if name == PAIRS else _plain(step)) for name, step in pipeline.steps
    ]
    model = pipeline[-1]
    while hasattr(model, "regressor_"):
        if hasattr(model.regressor_, "plain_"):
            model.regressor = model.regressor_ = model.regressor_.plain_
        for inner in (model.regressor, model.regressor_):
            if names := [name for name, value in inner.get_params().items() if value is few_steps]:
                inner.set_params(**dict.fromkeys(names, "fmin_l_bfgs_b"))
        model = model.regressor_
    return pipeline


def _plain(step: Any) -> Any:
    return getattr(step, "plain_", step)
