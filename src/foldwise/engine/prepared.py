"""A fold after its preparation has been fitted on its training rows."""

from dataclasses import dataclass
from typing import Any

from foldwise.engine.branches import Step
from foldwise.engine.call import build
from foldwise.engine.models.entry import Model
from foldwise.engine.predictions import Array
from foldwise.engine.preparation import pipeline_of
from foldwise.engine.problem import Problem

FITTED_SAMPLE = 2000
"""The most fitted rows that are scored, where predicting is costly."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared:
    steps: list[tuple[str, Any]]
    X: Any
    y: Array
    weight: Array | None
    scored: Any
    scored_rows: Array

    @property
    def nbytes(self) -> int:
        sparse = hasattr(self.X, "nnz")
        return sum(12 * part.nnz if sparse else part.nbytes for part in (self.X, self.scored))

    def fit(self, model: Any) -> Any:
        """Return the model, fitted on the training rows."""
        weight = {} if self.weight is None else {"sample_weight": self.weight}
        return model.fit(self.X, self.y, **weight)

    def pipeline(self, model: Any) -> Any:
        """Return the fitted steps and a fitted model as one pipeline."""
        return build(pipeline_of([*self.steps, ("model", model)]))


def prepare(problem: Problem, path: tuple[int, ...], steps: list[Step], model: Model) -> Prepared:
    """Return the fold at `path`. Steps learn from its training rows, and only those resample."""
    rows = problem.fitted_rows(path)
    scored_rows = problem.fold(path).valid if path else _sample(rows, model)
    X, y, scored = problem.X.iloc[rows], problem.labelled(rows), problem.X.iloc[scored_rows]
    fitted = build(steps)
    for name, step in fitted:
        if name == "resample":
            X, y = step.fit_resample(X, y)
        else:
            X = step.fit_transform(X, y)
            scored = step.transform(scored)
    weight = None if problem.weight is None else problem.weight[rows]
    return Prepared(steps=fitted, X=X, y=y, weight=weight, scored=scored, scored_rows=scored_rows)


def _sample(rows: Array, model: Model) -> Array:
    """Return the fitted rows that the final model is scored on, to tell overfitting."""
    most = 100 * FITTED_SAMPLE if model.linear else FITTED_SAMPLE
    return rows[:: -(-len(rows) // most)]
