"""A cache of preprocessed folds, which candidates share."""

from collections import OrderedDict
from dataclasses import dataclass, replace
from typing import Any

from foldwise.codegen.call import build
from foldwise.engine.fitting.by_level import by_level
from foldwise.engine.fitting.coded_columns import CodedColumns, CodedTable, fit_columns
from foldwise.engine.fitting.pipelines import portable
from foldwise.engine.models.entry import Model
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.branches import Step
from foldwise.engine.preprocessing.pipeline import branches_of, pipeline_of, preparing_steps
from foldwise.engine.preprocessing.selection import search_keywords
from foldwise.engine.problem.problem import Problem
from foldwise.engine.shared_fits import Matrices
from foldwise.engine.stats.arrays import evenly_spaced
from foldwise.engine.units import Candidate

CACHE_BYTES = 128 * 2**20
"""The memory that cached folds may take, besides the one in use."""
FITTED_SAMPLE = 2000
"""The most training rows that a slow model is scored on."""
LINEAR_SAMPLE = 25_000
_MOST_KEPT = 64


@dataclass(frozen=True, kw_only=True, eq=False)
class PreparedFold(Matrices):
    number: int
    steps: list[tuple[str, Any]]
    coded: bool
    """Whether the steps take row numbers instead of a DataFrame."""
    fitted_rows: Array
    scored_rows: Array

    @property
    def nbytes(self) -> int:
        parts = (self.X, self.scored)
        return sum(12 * part.nnz if hasattr(part, "nnz") else part.nbytes for part in parts)

    def pipeline(self, model: Any) -> Any:
        """Return the fitted steps and a fitted model as one pipeline."""
        return portable(build(pipeline_of([*self.steps, ("model", model)])))


class PreparedFolds:
    """Preprocesses a fold once for all candidates that have the same steps."""

    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._table = CodedTable(problem.X)
        self._steps: dict[str, list[Step]] = {}
        self._kept: OrderedDict[tuple[object, ...], PreparedFold] = OrderedDict()

    def get(
        self, path: tuple[int, ...], candidate: Candidate, *, keep: bool = False
    ) -> PreparedFold:
        """Return the fold at a unit's path. With `keep`, its fitted steps accept a DataFrame."""
        problem, kept = self._problem, self._kept
        branches = branches_of(problem, candidate)
        choices = f"{candidate.model} {branches.steps} {branches.pairs} {branches.centres}"
        if choices not in self._steps:
            self._steps[choices] = preparing_steps(branches)
        steps, coded = self._steps[choices], not keep
        most = None if path else scored_of_final(branches.model)
        key = (path, most, candidate.rows, coded, repr(steps))
        if key not in kept:
            self._make_room(path)
            rows = problem.sample(problem.fitted_rows(path), candidate.rows)
            scored = evenly_spaced(rows, most) if most else problem.fold(path).valid
            kept[key] = self._prepare(steps, rows, scored, path[-1] if path else 0, coded=coded)
        kept.move_to_end(key)
        return kept[key]

    def scoring_fitted_rows(self, fold: PreparedFold) -> PreparedFold:
        """Return the fold with a sample of its training rows as the rows to predict."""
        rows = evenly_spaced(fold.fitted_rows, FITTED_SAMPLE)
        scored = self._features(rows, coded=fold.coded)
        for name, step in fold.steps:
            if name != "resample":
                scored = step.transform(scored)
        return replace(fold, scored=scored, scored_rows=rows)

    def _make_room(self, path: tuple[int, ...]) -> None:
        kept, share = self._kept, CACHE_BYTES / len(self._problem.folds)
        # Folds are used in rotation, so caching helps only if all of them fit.
        for key in [key for key, fold in kept.items() if key[0] != path and fold.nbytes > share]:
            del kept[key]
        while len(kept) > _MOST_KEPT or sum(fold.nbytes for fold in kept.values()) > CACHE_BYTES:
            kept.popitem(last=False)

    def _features(self, rows: Array, *, coded: bool) -> Any:
        return rows if coded else self._problem.X.iloc[rows]

    def _prepare(
        self, steps: list[Step], rows: Array, scored_rows: Array, number: int, *, coded: bool
    ) -> PreparedFold:
        """Fit the preprocessing on a fold's training rows, and resample only those rows."""
        problem = self._problem
        y, (label, columns), others = problem.labelled(rows), steps[0], build(steps[1:])
        first = CodedColumns(columns, self._table) if coded else build(columns)
        X = first.fit_transform(rows, y) if coded else fit_columns(first, self._table, rows, y)
        scored = by_level(first).transform(self._features(scored_rows, coded=coded))
        for name, step in others:
            if name == "resample":
                X, y = step.fit_resample(X, y)
            else:
                X = step.fit_transform(X, y, **search_keywords(problem, step, rows))
                scored = step.transform(scored)
        return PreparedFold(
            X=X,
            y=y,
            weight=None if problem.weight is None else problem.weight[rows],
            scored=scored,
            number=number,
            steps=[(label, first), *others],
            coded=coded,
            fitted_rows=rows,
            scored_rows=scored_rows,
        )


def scored_of_final(model: Model) -> int:
    """Return the most training rows that a final model is scored on."""
    return LINEAR_SAMPLE if model.linear else FITTED_SAMPLE
