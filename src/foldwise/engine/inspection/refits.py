"""Fitting a finished run's model again, on its folds or on parts of them, at a bounded cost."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.codegen.call import build
from foldwise.engine.fitting.overflow import explaining_overflow
from foldwise.engine.fitting.pipelines import at_threshold, fit, predict
from foldwise.engine.fitting.prepared_folds import PreparedFolds
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.preprocessing.pipeline import branches_of, estimator, preparation_of
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Fold
from foldwise.engine.result import Result
from foldwise.engine.scoring.scores import mean_score, score_for
from foldwise.engine.scoring.threshold import DEFAULT_THRESHOLD, relabelled
from foldwise.engine.stats.arrays import subsample
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.training.schedule import schedule
from foldwise.engine.units import Candidate
from foldwise.quiet import ignoring_warnings

MOST_FOLDS = 5
CURVE_SECONDS = 90
"""About how long a curve's fits may take together, by the catalogue's estimates."""
CURVE_ROWS = (500, 100_000)
"""The bounds on the training rows of each fit in a curve."""
SCORED_ROWS = 5000


def few_folds(problem: Problem) -> tuple[Fold, ...]:
    """Return the run's first few folds; in place of leave-one-out, a few larger ones."""
    if not problem.validation.pooled:
        return problem.folds[:MOST_FOLDS]
    return problem.splitter.with_folds(MOST_FOLDS).validate(problem.train).folds


def on_folds(problem: Problem, folds: Sequence[Fold]) -> Problem:
    """Return the problem with other folds, so that the pipeline suits their sizes."""
    validation = replace(problem.validation, folds=tuple(folds), pooled=False)
    return replace(problem, spec=replace(problem.spec, nested=False), validation=validation)


def refit(problem: Problem, result: Result, candidate: Candidate, rows: Array) -> Any:
    """Return the candidate fitted on `rows`, labelling at the run's threshold."""
    return _at_own_threshold(problem, result, fit(problem, candidate, rows))


def refit_fold(problem: Problem, result: Result, candidate: Candidate, number: int) -> Any:
    """Return `refit`'s model for a fold, fitted on category codes as the run's own folds were.

    That is several times quicker, but its steps know no level's name, so it serves only to predict.
    """
    spec, smote = problem.spec, preparation_of(problem, candidate).resample == "smote"
    if candidate.blend or spec.calibrate or spec.self_train or smote:
        return refit(problem, result, candidate, problem.folds[number].train)
    with explaining_overflow(problem, problem.train):
        fold = PreparedFolds(problem).get((number,), candidate)
        model = fold.fit(build(estimator(branches_of(problem, candidate), candidate)))
    return _at_own_threshold(problem, result, fold.pipeline(model))


def _at_own_threshold(problem: Problem, result: Result, pipeline: Any) -> Any:
    if result.threshold is None or result.threshold == DEFAULT_THRESHOLD:
        return pipeline
    return at_threshold(problem, pipeline, result.threshold)


def affordable_rows(problem: Problem, candidates: Sequence[Candidate], fits_each: float) -> int:
    """Return how many rows each fit may have, if every candidate is fitted so many times."""
    seconds = fits_each * sum(fit_cost(problem, candidate).seconds for candidate in candidates)
    return int(np.clip(len(problem.train) * CURVE_SECONDS / seconds, *CURVE_ROWS))


def shrunk(problem: Problem, fold: Fold, size: int) -> Fold:
    """Return the fold with at most `size` training rows. Smaller samples nest in larger ones.

    The sample is the latest rows in a split by time, and otherwise stratified.
    """
    rows = problem.to_fit(fold.train)
    if problem.split.time:
        rows = rows[-size:]
    else:
        order = np.random.default_rng(problem.spec.seed).permutation(len(rows))
        if len(problem.target.labels):
            y = problem.y[rows[order]]
            place = np.empty(len(rows))
            for label in np.unique(y):
                place[y == label] = np.linspace(0, 1, np.count_nonzero(y == label), endpoint=False)
            order = order[np.argsort(place, kind="stable")]
        rows = rows[np.sort(order[:size])]
    return Fold.of(rows, subsample(fold.valid, SCORED_ROWS))


def fold_predictions(
    problem: Problem, candidates: Sequence[Candidate], folds: Sequence[Fold]
) -> Iterator[tuple[int, int, Predictions | None]]:
    """Yield the positions of a candidate and a fold, and the predictions, or None if a fit fails.

    As in a search, the candidates share each fold's preprocessing, and one fit where they can.
    """
    problem = on_folds(problem, folds)
    fitter, positions = UnitFitter(problem), {each.key: at for at, each in enumerate(candidates)}
    for number, fold in enumerate(folds):
        if candidates[0].blend:
            [blend], found = candidates, None
            with suppress(ValueError):
                found = predict(problem, fit(problem, blend, fold.train), fold.valid)
            yield 0, number, found
            continue
        for unit in schedule(problem, [(number,)], candidates):
            with ignoring_warnings():
                parts = list(fitter.predictions(unit))
            for candidate, found in zip(unit.candidates, parts, strict=True):
                yield positions[candidate.key], number, found


def fold_scores(
    problem: Problem, result: Result, candidates: Sequence[Candidate], folds: Sequence[Fold]
) -> list[tuple[float | None, float | None]]:
    """Return each one's mean score on fitted rows and on held-out ones, or None if a fit fails."""
    samples = [subsample(problem.to_fit(fold.train), SCORED_ROWS) for fold in folds]
    both = [
        Fold.of(fold.train, np.concatenate([sample, fold.valid]))
        for fold, sample in zip(folds, samples, strict=True)
    ]
    metric, threshold = result.metric, result.threshold
    scores: list[list[list[float | None]]] = [[] for _ in candidates]
    for at, number, found in fold_predictions(problem, candidates, both):
        if found is None:
            continue
        if problem.positive is not None and threshold not in (None, DEFAULT_THRESHOLD):
            found = relabelled(found, problem.positive, threshold or 0)
        parts = map(found.take, np.split(np.arange(len(found)), [len(samples[number])]))
        scores[at].append([score_for(problem, part, [metric])[metric] for part in parts])
    return [
        (mean_score(metric, [pair[0] for pair in own]), mean_score(metric, [p[1] for p in own]))
        if len(own) == len(folds)
        else (None, None)
        for own in scores
    ]
