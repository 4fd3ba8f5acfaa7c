"""Folds after their preparation has been fitted on their training rows."""

from collections import OrderedDict
from dataclasses import dataclass
from typing import Any

from foldwise.engine.branches import Step
from foldwise.engine.call import build
from foldwise.engine.predictions import Array
from foldwise.engine.preparation import branches_of, pipeline_of, preparing_steps
from foldwise.engine.problem import Problem
from foldwise.engine.shortcuts.shortcut import Matrices
from foldwise.engine.units import Candidate

CACHE_BYTES = 128 * 2**20
"""How much room earlier prepared folds may take, beside the one in use."""
FITTED_SAMPLE = 2000
"""The most fitted rows that the final model is scored on, where predicting is costly."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Prepared(Matrices):
    number: int
    steps: list[tuple[str, Any]]
    scored_rows: Array

    @property
    def nbytes(self) -> int:
        parts = (self.X, self.scored)
        return sum(12 * part.nnz if hasattr(part, "nnz") else part.nbytes for part in parts)

    def pipeline(self, model: Any) -> Any:
        """Return the fitted steps and a fitted model as one pipeline."""
        return build(pipeline_of([*self.steps, ("model", model)]))


class PreparedFolds:
    """Prepares a fold once for all the candidates, of any model, that prepare it alike."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._steps: dict[str, list[Step]] = {}
        self._kept: OrderedDict[tuple[object, ...], Prepared] = OrderedDict()

    def get(self, path: tuple[int, ...], candidate: Candidate) -> Prepared:
        """Return the fold at a unit's path."""
        branches = branches_of(self._problem, candidate)
        choices = f"{candidate.model} {branches.steps}"
        if choices not in self._steps:
            self._steps[choices] = preparing_steps(branches)
        steps, kept = self._steps[choices], self._kept
        sample = None if path else FITTED_SAMPLE * (100 if branches.model.linear else 1)
        key = (path, sample, candidate.rows, repr(steps))
        if key not in kept:
            while len(kept) > 64 or sum(fold.nbytes for fold in kept.values()) > CACHE_BYTES:
                kept.popitem(last=False)
            rows = self._problem.sample(self._problem.fitted_rows(path), candidate.rows)
            kept[key] = self._prepare(path, rows, steps, sample)
        kept.move_to_end(key)
        return kept[key]

    def _prepare(
        self, path: tuple[int, ...], rows: Array, steps: list[Step], sample: int | None
    ) -> Prepared:
        """Steps learn from the fold's training rows, and only those rows are resampled."""
        problem = self._problem
        scored_rows = rows[:: -(-len(rows) // sample)] if sample else problem.fold(path).valid
        X, y, scored = problem.X.iloc[rows], problem.labelled(rows), problem.X.iloc[scored_rows]
        fitted = build(steps)
        for name, step in fitted:
            if name == "resample":
                X, y = step.fit_resample(X, y)
            else:
                X = step.fit_transform(X, y)
                scored = step.transform(scored)
        return Prepared(
            X=X,
            y=y,
            weight=None if problem.weight is None else problem.weight[rows],
            scored=scored,
            number=path[-1] if path else 0,
            steps=fitted,
            scored_rows=scored_rows,
        )
