"""The inside of a fitted pipeline: its estimator, and the matrix that the estimator gets."""

from dataclasses import dataclass
from typing import Any, Self
from weakref import WeakKeyDictionary

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, clone

from foldwise.codegen.call import build
from foldwise.engine.estimators.self_training import self_trained
from foldwise.engine.fitting.calibration import uncalibrated
from foldwise.engine.fitting.pipelines import bare_pipeline, transformable_rows
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.unlabelled import unlabelled_for
from foldwise.engine.result import Result
from foldwise.engine.training.build_result import winner_of
from foldwise.errors import InputError
from foldwise.quiet import ignoring_warnings

SYNTHETIC = -1
"""The table position of a row that SMOTE made."""

_SELF_TRAINED: WeakKeyDictionary[Any, tuple[Array, Array]] = WeakKeyDictionary()
"""The rows and classes of each self-trained model, since finding them repeats its fits."""


@dataclass(frozen=True, eq=False)
class TrainingMatrix:
    """What an estimator is fitted on, after preprocessing and resampling."""

    X: Any
    y: Array
    rows: Array
    """Each row's position in the table, or `SYNTHETIC`."""


def estimator_of(model: Any) -> tuple[Any, list[Any]]:
    """Return the estimator inside all wrappers, and its target's transformers, outermost first."""
    inner, transformers = bare_pipeline(model)[-1], []
    while hasattr(inner, "regressor_"):
        transformers.append(inner.transformer_)
        inner = inner.regressor_
    if hasattr(inner, "voting"):  # A vote of one, which only encodes the labels.
        inner = inner.estimators_[0]
    return uncalibrated(inner), transformers


def prepared(model: Any, X: Any) -> Any:
    """Return typed features as the estimator gets them when it predicts."""
    for name, step in bare_pipeline(model).steps[:-1]:
        if name != "resample":
            X = step.transform(X)
    return X


class _Recording(BaseEstimator):  # type: ignore[misc]
    """A classifier that remembers which rows and classes it was fitted on."""

    def __init__(self, pipeline: Any) -> None:
        self.pipeline = pipeline

    def fit(self, X: Any, y: Array) -> Self:
        self.index_, self.y_, self.classes_ = X.index, y, self.pipeline.fit(X, y).classes_
        return self

    def predict_proba(self, X: Any) -> Any:
        return self.pipeline.predict_proba(X)


def final_rows(problem: Problem, result: Result, model: Any) -> tuple[Array, Array]:
    """Return the rows and targets of the final fit, in the order in which the model got them."""
    winner = winner_of(result)
    rows = transformable_rows(problem, winner, problem.fitted)
    if not problem.spec.self_train:
        return rows, problem.labelled(rows)
    if model not in _SELF_TRAINED:
        recording, X = _Recording(build(pipeline_call(problem, winner))), problem.X
        more = X.iloc[unlabelled_for(problem, rows)]
        with ignoring_warnings():
            last = self_trained(recording, X.iloc[rows], problem.labelled(rows), more)
        _SELF_TRAINED[model] = X.index.get_indexer(last.index_), last.y_
    return _SELF_TRAINED[model]


def training_matrix(problem: Problem, model: Any, rows: Array, y: Array) -> TrainingMatrix:
    """Repeat the preprocessing of a fit on `rows`.

    The steps are fitted again, since resampling and target encoding differ from `transform`.
    """
    X = problem.X.iloc[rows]
    for name, fitted in bare_pipeline(model).steps[:-1]:
        step = clone(fitted)
        if name != "resample":
            X = fitted.transform(X) if name == "select" else step.fit_transform(X, y)
            continue
        X, y = step.fit_resample(X, y)
        if hasattr(step, "sample_indices_"):
            rows = rows[step.sample_indices_]
        else:
            rows = np.r_[rows, np.full(len(y) - len(rows), SYNTHETIC)]
    matrix = sparse.csr_matrix(X) if sparse.issparse(X) else np.asarray(X)
    return TrainingMatrix(matrix, np.asarray(y), rows)


def dense(matrix: Any) -> Array:
    return np.asarray(matrix.toarray() if sparse.issparse(matrix) else matrix, dtype=float)


def as_fitted(transformers: list[Any], y: Array) -> Array:
    """Return a numeric target as the estimator sees it."""
    for transformer in transformers:
        y = np.ravel(transformer.transform(y[:, None]))
    return y


def training_position(problem: Problem, row: int) -> int:
    """Return the position of a training row, given its number from 1."""
    if row - 1 not in problem.train:
        cause = "is in the test set" if row - 1 in problem.test else "is not a training row"
        raise InputError(f"Row {row:,} {cause}. Try row {problem.train.min() + 1:,}.", "view")
    return row - 1
