"""Fitting a finished run's model again, on its folds or on parts of them, at a bounded cost."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.engine.fitting.pipelines import at_threshold, fit, predict
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Fold
from foldwise.engine.result import Result
from foldwise.engine.scoring.scores import mean_score, score_for
from foldwise.engine.scoring.threshold import DEFAULT_THRESHOLD
from foldwise.engine.stats.arrays import subsample
from foldwise.engine.training.cost import fit_cost
from foldwise.engine.units import Candidate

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
    pipeline = fit(problem, candidate, rows)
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
    both = np.concatenate([rows, subsample(fold.valid, SCORED_ROWS)])
    return Fold(both, np.arange(len(rows), len(both)), np.arange(len(rows)))


def fold_scores(
    problem: Problem, result: Result, candidate: Candidate, folds: Sequence[Fold]
) -> tuple[float | None, float | None]:
    """Return the mean score on the fitted rows and on the held-out ones, or None if a fit fails."""
    problem, metric = on_folds(problem, folds), result.metric
    scores: tuple[list[float | None], list[float | None]] = ([], [])
    for fold in folds:
        try:
            pipeline = refit(problem, result, candidate, fold.train)
            parts = [
                predict(problem, pipeline, r)
                for r in (subsample(problem.to_fit(fold.train), SCORED_ROWS), fold.valid)
            ]
        except ValueError:
            return None, None
        for found, part in zip(scores, parts, strict=True):
            found.append(score_for(problem, part, [metric])[metric])
    return mean_score(metric, scores[0]), mean_score(metric, scores[1])
