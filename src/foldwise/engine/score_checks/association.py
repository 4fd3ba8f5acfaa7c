"""Tests whether held-out predictions are related to the target beyond chance.

A few fold scores are too few to test, so this tests the correlation over rows. The sample size is
reduced for weights, groups and autocorrelation.
"""

import math
from dataclasses import replace

import numpy as np
import pandas as pd
from scipy import fft, special

from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import BaselineRule
from foldwise.engine.scoring.baselines import baseline
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly_spaced

MOST_CELLS = 500_000
UNITS_A_FOLD = 10
"""The fewest rows or groups per fold for predictions to be centred within each fold."""


def skill_p_value(problem: Problem, rule: BaselineRule, out_of_fold: Predictions) -> float:
    """Return the one-sided p-value for the predictions being unrelated to the target."""
    rows, by_time = out_of_fold, problem.split.time is not None
    if by_time:
        rows = _beyond_baseline(problem, rule, rows)
    rows = _sample(rows)
    if len(rows) < 3:
        return 1.0
    if problem.quantile:
        # A quantile can follow the target's spread alone, so test which side of it rows are on.
        level = 0 if by_time else np.quantile(rows.actual, problem.quantile)
        rows = replace(rows, actual=problem.quantile - (rows.actual <= level))
    weight = np.ones(len(rows)) if rows.weight is None else rows.weight
    groups = problem.splitter.groups
    units = len(np.unique(rows.row if groups is None else groups[rows.row]))
    folds = len(problem.folds)
    repeats = len(rows) / len(np.unique(rows.row))
    within = units * repeats >= UNITS_A_FOLD * folds
    actual, predicted = _columns(problem, rows, rows.fold * within, weight)

    # A row that repeated folds predict several times counts once.
    row, actual, predicted, weight = _by_row(rows.row, actual, predicted, weight)
    root = np.sqrt(weight / weight.mean())[:, None]
    actual, predicted = actual * root, predicted * root
    spread = math.sqrt(np.sum(actual**2) * np.sum(predicted**2))
    if not 0 < spread < math.inf:
        return 1.0
    correlation = min(float(np.sum(actual * predicted)) / spread, 1 - 1e-12)

    overlap = 1.0
    if groups is not None:
        overlap = _group_overlap(groups[row], actual, predicted)
    if by_time:
        overlap = max(overlap, _time_overlap(actual, predicted))
    independent = weight.sum() ** 2 / (weight @ weight) / overlap
    freedom = independent * _independent_columns(actual, predicted) - 2
    if freedom < 1:
        return 1.0
    chance = special.stdtr(freedom, -correlation * math.sqrt(freedom / (1 - correlation**2)))
    if by_time or folds == 1:
        return float(chance)
    # Each row helps to predict the others, which at most doubles the variance.
    return float(special.ndtr(special.ndtri(chance) / math.sqrt(2)))


def _beyond_baseline(problem: Problem, rule: BaselineRule, rows: Predictions) -> Predictions:
    """Return the predictions relative to the baseline, which has skill in a split by time.

    For regression, the baseline is subtracted and each fold is rescaled so that none dominates. For
    classification, each fold is divided by the baseline's predicted class.
    """
    parts = []
    for part in rows.by_fold():
        guess = baseline(problem, rule, problem.folds[part.fold[0]].train, part.row).predicted
        if problem.task is Task.REGRESSION:
            scale = np.abs(part.actual - guess).mean() or 1.0
            actual, predicted = (part.actual - guess) / scale, (part.predicted - guess) / scale
            parts.append(replace(part, actual=actual, predicted=predicted))
        else:
            said = np.unique(guess, axis=0, return_inverse=True)[1].ravel()
            parts.append(replace(part, fold=part.fold + len(problem.folds) * said))
    return Predictions.join(parts)


def _sample(rows: Predictions) -> Predictions:
    """Return the predictions with non-zero weight, sampled evenly if there are very many."""
    kept = np.arange(len(rows)) if rows.weight is None else np.flatnonzero(rows.weight)
    columns = 1 if rows.probability is None else rows.probability.shape[1]
    return rows.take(evenly_spaced(kept, max(MOST_CELLS // columns, 5000)) if len(kept) else kept)


def _columns(problem: Problem, rows: Predictions, part: Array, weight: Array) -> list[Array]:
    """Return the target and the predictions, centred in each part, with a column for each class.

    Probabilities are ranked, as in ROC AUC.
    """
    if rows.probability is None:
        both = [rows.actual[:, None], rows.predicted[:, None]]
        if problem.split.time:
            return both  # not centred, since a constant shift from the baseline is skill too
    else:
        classes = range(rows.probability.shape[1])
        hits = np.column_stack([rows.one_against_rest(each)[0] for each in classes])
        both = [hits, pd.DataFrame(rows.probability).groupby(part).rank(pct=True).to_numpy()]
    part = pd.factorize(part)[0]
    totals = np.bincount(part, weight)[:, None]
    means = [_sums(part, values * weight[:, None]) / totals for values in both]
    # Treat the rounding error of a centred constant as zero.
    return [
        np.where(np.isclose(values, mean[part], rtol=1e-12, atol=0), 0, values - mean[part])
        for values, mean in zip(both, means, strict=True)
    ]


def _sums(codes: Array, values: Array) -> Array:
    return np.column_stack([np.bincount(codes, column) for column in values.T])


def _by_row(row: Array, actual: Array, predicted: Array, weight: Array) -> tuple[Array, ...]:
    """Return each row once, in the order of first appearance, with its mean entries."""
    codes, rows = pd.factorize(row)
    counts = np.bincount(codes)
    means = (_sums(codes, values) / counts[:, None] for values in (actual, predicted))
    return rows, *means, np.bincount(codes, weight) / counts


def _group_overlap(groups: Array, actual: Array, predicted: Array) -> float:
    """Return the variance inflation due to groups, by Moulton's formula."""
    codes = pd.factorize(groups)[0]
    mates = np.sum(np.bincount(codes) ** 2.0) / len(codes) - 1
    if not mates:
        return 1.0
    alike = (
        (np.sum(_sums(codes, values) ** 2) / np.sum(values**2) - 1) / mates
        for values in (actual, predicted)
    )
    return float(1 + mates * math.prod(np.clip(each, 0, 1) for each in alike))


def _time_overlap(actual: Array, predicted: Array) -> float:
    """Return the variance inflation due to autocorrelation, by Bartlett's formula."""
    size, lags = fft.next_fast_len(2 * len(actual)), len(actual) // 4
    powers = ((abs(fft.rfft(each, size, axis=0)) ** 2).sum(axis=1) for each in (actual, predicted))
    first, second = (fft.irfft(power, size)[: lags + 1] for power in powers)
    return float(max(1 + 2 * (first[1:] @ second[1:]) / (first[0] * second[0]), 1))


def _independent_columns(actual: Array, predicted: Array) -> float:
    """Return the effective number of independent class or label columns, which is 1 if binary."""
    first, second = (each.T @ each / np.sum(each**2) for each in (actual, predicted))
    return float(np.clip(1 / max(np.sum(first * second), 1e-12), 1, actual.shape[1]))
