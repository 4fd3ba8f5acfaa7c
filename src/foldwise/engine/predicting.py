"""A fitted model's answers for new rows, as the columns that `predict` adds."""

from __future__ import annotations

import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.posing.problem import Problem
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.spec import Task
from foldwise.engine.training.fitting import ask
from foldwise.errors import RunError

PREDICTION = "prediction"
LOWER = "prediction_lower"
UPPER = "prediction_upper"
PROBABILITY = "probability_"
COVERAGE = 0.95


@dataclass(frozen=True, kw_only=True)
class Interval:
    """How far from its prediction an actual amount lies, in `coverage` of the held-out rows."""

    below: float
    above: float
    coverage: float
    relative: bool
    """Whether the ends multiply a prediction, as suits a model of the target's log."""

    @staticmethod
    def of(held_out: Predictions, *, relative: bool = False) -> Interval:
        """Return the interval between two of the sorted errors, as conformal prediction does.

        Fewer than 39 errors cannot promise 95%, so `coverage` says what they can.
        """
        actual, predicted = held_out.actual, held_out.predicted
        relative = relative and bool(min(actual.min(), predicted.min()) > 0)
        errors = np.sort(actual / predicted if relative else actual - predicted)
        outside = max(1, int((len(errors) + 1) * (1 - COVERAGE) / 2 + 1e-9))
        exact = float(relative)
        return Interval(
            below=min(float(errors[outside - 1]), exact),
            above=max(float(errors[-outside]), exact),
            coverage=min(COVERAGE, 1 - 2 * outside / (len(errors) + 1)),
            relative=relative,
        )

    def around(self, amounts: Array) -> tuple[Array, Array]:
        """Return the lower and upper end for each predicted amount."""
        if self.relative:
            return amounts * self.below, amounts * self.above
        return amounts + self.below, amounts + self.above


@dataclass(frozen=True, eq=False)
class Predictor:
    """A problem's final model. Only regression has an interval."""

    problem: Problem
    model: Any
    interval: Interval | None

    def columns(self, frame: pd.DataFrame, *, spelled: bool = True) -> pd.DataFrame:
        """Return the prediction for each row of typed features, and what goes with it.

        Labels are text, as the file spelled them, or with `spelled` off as the model gives them.
        """
        numbers = frame.select_dtypes("float")
        limits = [self.problem.table.columns[name].limit for name in numbers.columns]
        if (huge := numbers.abs().ge(limits)).any(axis=None):
            frame = frame.copy()
            frame[numbers.columns] = numbers.mask(huge)
        try:
            with warnings.catch_warnings(action="ignore"):  # unseen levels are counted apart
                found = self._amounts(frame) if self.interval else self._classes(frame, spelled)
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise RunError(f"The model cannot predict these rows: {cause}") from error
        return pd.DataFrame(found)

    def _amounts(self, frame: pd.DataFrame) -> dict[str, Any]:
        assert self.interval is not None
        amounts = np.asarray(self.model.predict(frame), dtype=float).ravel()
        amounts = np.where(np.isfinite(amounts), amounts, np.nan)
        lower, upper = self.interval.around(amounts)
        return {PREDICTION: amounts, LOWER: lower, UPPER: upper}

    def _classes(self, frame: pd.DataFrame, spelled: bool) -> dict[str, Any]:
        answers = ask(self.problem, self.model, frame)
        assert self.problem.classes is not None and answers.probability is not None
        classes = np.array(self.problem.classes)
        shares = {PROBABILITY + name: answers.probability[:, i] for i, name in enumerate(classes)}
        if self.problem.task is not Task.MULTILABEL:
            labels = classes if spelled else self.problem.target.labels
            return {PREDICTION: labels[answers.predicted], **shares}
        each = {f"{PREDICTION}_{name}": answers.predicted[:, i] for i, name in enumerate(classes)}
        together = ["; ".join(classes[row == 1]) for row in answers.predicted]
        return {PREDICTION: together, **shares, **each}
