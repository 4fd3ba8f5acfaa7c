"""Performs units of work in one process, preparing each fold once."""

import pickle
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from foldwise.codegen.call import build
from foldwise.engine.fitting import pipelines
from foldwise.engine.fitting.leave_one_out import has_closed_form, left_out_predictions
from foldwise.engine.fitting.overflow import explaining_overflow
from foldwise.engine.fitting.prepared_folds import (
    FITTED_SAMPLE,
    PreparedFold,
    PreparedFolds,
    scored_of_final,
)
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.predictions import Predictions
from foldwise.engine.preprocessing.pipeline import branches_of, estimator
from foldwise.engine.problem.problem import Problem
from foldwise.engine.scoring.scores import score_for
from foldwise.engine.shared_fits import sweep
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly_spaced
from foldwise.engine.training.attempt import attempt
from foldwise.engine.training.schedule import shared_key
from foldwise.engine.units import EVERY_FOLD, Candidate, Outcome, Unit


class UnitFitter:
    def __init__(self, problem: Problem) -> None:
        self._problem = problem
        self._folds = PreparedFolds(problem)
        self._refits = problem.spec.calibrate or problem.spec.self_train
        """Whether one fit refits the pipeline on several sets of rows, and so shares no work."""

    def perform(
        self, unit: Unit, on_start: Callable[[Candidate], None] = lambda candidate: None
    ) -> tuple[Outcome, ...]:
        """Return an outcome for each candidate. A failure or a warning is part of its outcome."""
        shared = self._shared(unit)
        outcomes = []
        for candidate in unit.candidates:
            on_start(candidate)
            outcomes.append(attempt(candidate, partial(self._next, shared, unit, candidate)))
        return tuple(outcomes)

    def predictions(self, unit: Unit) -> Iterator[Predictions | None]:
        """Yield each candidate's predictions, or None if it cannot be fitted to these rows."""
        shared = self._shared(unit)
        for candidate in unit.candidates:
            try:
                yield self._next(shared, unit, candidate).predictions
            except ValueError:
                yield None

    def _next(self, shared: Iterator[Outcome], unit: Unit, candidate: Candidate) -> Outcome:
        with explaining_overflow(self._problem, self._problem.train):
            return next(shared, None) or self._plain(unit, candidate)

    def _plain(self, unit: Unit, candidate: Candidate) -> Outcome:
        problem = self._problem
        if unit.fold == EVERY_FOLD:
            return self._scored(candidate, self._each_row_left_out(candidate))
        if self._refits:
            return self._whole(unit, candidate)
        fold = self._folds.get(unit.fold, candidate, keep=unit.keep_model)
        model = fold.fit(self._model(candidate))
        outcome = self._scored(candidate, self._predictions(fold, model))
        if unit.score_fitted:
            own = self._predictions(self._folds.scoring_fitted_rows(fold), model)
            outcome = replace(outcome, fitted=score_for(problem, own))
        return _with_model(outcome, unit, fold.pipeline(model)) if unit.keep_model else outcome

    def _whole(self, unit: Unit, candidate: Candidate) -> Outcome:
        """Fit the whole pipeline, with no prepared fold."""
        problem, path = self._problem, unit.fold
        model = pipelines.fit(problem, candidate, problem.fitted_rows(path))
        rows = problem.sample(problem.fitted_rows(path), candidate.rows)
        most = scored_of_final(MEMBERS[candidate.model])
        scored = problem.fold(path).valid if path else evenly_spaced(rows, most)
        predictions = pipelines.predict(problem, model, scored, path[-1] if path else 0)
        outcome = self._scored(candidate, predictions)
        if unit.score_fitted:
            own = pipelines.predict(problem, model, evenly_spaced(rows, FITTED_SAMPLE))
            outcome = replace(outcome, fitted=score_for(problem, own))
        return _with_model(outcome, unit, model) if unit.keep_model else outcome

    def _shared(self, unit: Unit) -> Iterator[Outcome]:
        """Yield outcomes from the model's shared fit, for as many candidates as it covers."""
        problem, first = self._problem, unit.candidates[0]
        shared_fit = MEMBERS[first.model].shared_fit
        alike = len({shared_key(each) for each in unit.candidates}) == 1 < len(unit.candidates)
        plain = unit.keep_model or unit.fold == EVERY_FOLD or problem.task is Task.MULTILABEL
        if plain or self._refits or not (shared_fit and alike):
            return
        # If the shared fit fails, the plain fits will show which candidate is at fault.
        with suppress(ValueError, MemoryError):
            fold = self._folds.get(unit.fold, first)
            labels = np.unique(fold.y)
            found = sweep(
                shared_fit.function, fold, [self._model(each) for each in unit.candidates]
            )
            for candidate, values in zip(unit.candidates, found, strict=False):
                if problem.task is Task.REGRESSION:
                    output = pipelines.from_values(values)
                else:
                    output = pipelines.from_probabilities(problem, values, labels)
                yield self._scored(candidate, self._with_actual(fold, output))

    def _each_row_left_out(self, candidate: Candidate) -> Predictions:
        problem, whole = self._problem, self._folds.get((), candidate)
        alpha = getattr(self._model(candidate), "alpha", 0.0)
        predicted = np.full(len(whole.y), np.nan)
        # The plan checked only a few candidates, so check this one too.
        if has_closed_form(problem, candidate):
            predicted = left_out_predictions(
                branches_of(problem, candidate), whole.X, whole.y, alpha
            )
        for row in np.flatnonzero(np.isnan(predicted)).tolist():
            fold = self._folds.get((row,), candidate)
            [predicted[row]] = fold.fit(self._model(candidate)).predict(fold.scored)
        predictions = pipelines.predictions_of(
            problem, problem.train, pipelines.from_values(predicted)
        )
        return replace(predictions, fold=np.arange(len(predicted), dtype=np.int32))

    def _model(self, candidate: Candidate) -> Any:
        return build(estimator(branches_of(self._problem, candidate), candidate))

    def _predictions(self, fold: PreparedFold, model: Any) -> Predictions:
        return self._with_actual(fold, pipelines.model_output(self._problem, model, fold.scored))

    def _with_actual(self, fold: PreparedFold, output: pipelines.ModelOutput) -> Predictions:
        return pipelines.predictions_of(self._problem, fold.scored_rows, output, fold.number)

    def _scored(self, candidate: Candidate, predictions: Predictions) -> Outcome:
        problem = self._problem
        found = score_for(problem, predictions, [problem.metric])
        return Outcome(candidate=candidate, score=found[problem.metric], predictions=predictions)


def _with_model(outcome: Outcome, unit: Unit, model: Any) -> Outcome:
    return replace(outcome, pipeline=pickle.dumps(model, 5) if unit.packed else model)
