"""Computes the columns that `predict` adds to new rows."""

from __future__ import annotations

from copy import copy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.fitting.by_level import by_level
from foldwise.engine.fitting.pipelines import ModelOutput, model_output
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.prediction.interval import Interval
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.errors import RunError
from foldwise.quiet import ignoring_warnings

PREDICTION = "prediction"
LOWER = "prediction_lower"
UPPER = "prediction_upper"
PROBABILITY = "probability_"
_MOST_ROWS = 25_000
"""Encoded rows can be a hundred times wider, so only this many are prepared at once."""


def is_never_negative(problem: Problem) -> bool:
    """Return whether the target is numeric, and zero or more in every training row."""
    return problem.task is Task.REGRESSION and bool(problem.y[problem.train].min() >= 0)


def needs_floor(problem: Problem) -> bool:
    """Return whether the model could predict a never-negative target to be below zero."""
    model = MODELS.get(problem.model)
    return is_never_negative(problem) and not (model and model.averages_target)


def floored(problem: Problem, model: Any) -> Any:
    """Return the fitted model with predictions clipped at zero, if the target needs that.

    It uses only scikit-learn's classes, and only `predict` is replaced. Its steps and coefficients
    are unchanged, and a clone is the model that the run scored.
    """
    from sklearn.compose import TransformedTargetRegressor
    from sklearn.frozen import FrozenEstimator

    if not needs_floor(problem):
        return model
    floor = TransformedTargetRegressor(
        FrozenEstimator(model),
        func=np.asarray,
        inverse_func=partial(np.maximum, 0.0),
        check_inverse=False,
    ).fit([[0.0]], [0.0])
    floor.regressor = floor.regressor_ = model
    same = copy(model)
    same.predict = floor.predict
    return same


@dataclass(frozen=True, eq=False)
class Predictor:
    """A problem's final model. Only regression has an interval."""

    problem: Problem
    model: Any
    interval: Interval | None

    @cached_property
    def has_floor(self) -> bool:
        return is_never_negative(self.problem)

    def columns(self, frame: pd.DataFrame, *, spelled: bool = True) -> pd.DataFrame:
        """Return the predictions for `frame`, with their probabilities or interval.

        Labels are text as in the file, or without `spelled`, the values that the model returns.
        """
        if len(frame) > _MOST_ROWS:
            parts = (frame[at : at + _MOST_ROWS] for at in range(0, len(frame), _MOST_ROWS))
            return pd.concat([self.columns(p, spelled=spelled) for p in parts], ignore_index=True)
        frame = within_limits(self.problem, frame)
        try:
            with ignoring_warnings():  # unseen levels are counted apart
                found = self._values(frame) if self.interval else self._classes(frame, spelled)
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise RunError(f"The model cannot predict these rows: {cause}") from error
        return pd.DataFrame(found)

    def _values(self, frame: pd.DataFrame) -> dict[str, Any]:
        assert self.interval is not None
        predicted = np.asarray(by_level(self.model).predict(frame), dtype=float).ravel()
        predicted = np.where(np.isfinite(predicted), predicted, np.nan)
        lower, upper = self.interval.around(predicted, frame)
        floor = 0.0 if self.has_floor else -np.inf
        found = {PREDICTION: predicted, LOWER: lower, UPPER: upper}
        return {name: np.maximum(values, floor) for name, values in found.items()}

    def _classes(self, frame: pd.DataFrame, spelled: bool) -> dict[str, Any]:
        output = model_output(self.problem, by_level(self.model), frame)
        return class_columns(self.problem, output, spelled=spelled)


def within_limits(problem: Problem, frame: pd.DataFrame) -> pd.DataFrame:
    """Return the rows with numbers that are too large to compute with as missing values."""
    numbers = frame.select_dtypes("float")
    limits = [problem.table.columns[name].limit for name in numbers.columns]
    if (huge := numbers.abs().ge(limits)).any(axis=None):
        frame = frame.copy()
        frame[numbers.columns] = numbers.mask(huge)
    return frame


def class_columns(problem: Problem, output: ModelOutput, *, spelled: bool) -> dict[str, Any]:
    """Return a classifier's predictions and probabilities, by the names of their columns."""
    assert problem.classes is not None and output.probability is not None
    classes = np.array(problem.classes)
    shares = {PROBABILITY + name: output.probability[:, i] for i, name in enumerate(classes)}
    if problem.task is not Task.MULTILABEL:
        labels = pd.Series(classes if spelled else problem.target.labels).array
        return {PREDICTION: labels.take(output.predicted), **shares}
    each = {f"{PREDICTION}_{name}": output.predicted[:, i] for i, name in enumerate(classes)}
    together = ["; ".join(classes[row == 1]) for row in output.predicted]
    return {PREDICTION: together, **shares, **each}
