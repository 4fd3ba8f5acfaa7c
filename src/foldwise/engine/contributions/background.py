"""Chooses the few training rows that a prediction is compared with."""

from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.stats.arrays import as_floats, subsample

BACKGROUND_ROWS = 100
_CANDIDATES = 2000
_CANDIDATE_CELLS = 200_000
_BINS = 5
_LEVELS = 12


def background_rows(problem: Problem, fitted: Array) -> Array:
    """Return rows whose columns are distributed like those of all the `fitted` rows.

    Each row is the one that brings the distributions closest (herding), so the first few rows are
    a fair sample too. A random sample of this size would shift every contribution.
    """
    most = np.clip(_CANDIDATE_CELLS // len(problem.features), 2 * BACKGROUND_ROWS, _CANDIDATES)
    rows = subsample(fitted, int(most))
    weight = None if problem.weight is None else problem.weight[rows]
    columns = [values for _, values in problem.X.iloc[rows].items()]
    columns += [pd.Series(y[rows]) for y in np.atleast_2d(problem.y.T)]
    traits = np.hstack([_traits(column) for column in columns])
    traits -= np.average(traits, axis=0, weights=weight if np.any(weight) else None)
    # The squared distance that the sample would have from the mean, less a constant.
    distance, chosen = (traits**2).sum(axis=1), []
    for _ in range(min(BACKGROUND_ROWS, len(rows))):
        chosen.append(best := int(distance.argmin()))
        distance += 2 * traits @ traits[best]
        distance[best] = np.inf
    return rows[chosen]


def _traits(column: "pd.Series[Any]") -> Array:
    """Return numbers whose means describe a column: its level or quantile, and its value."""
    if column.dtype.kind not in "iufM":
        codes, _ = pd.factorize(column, use_na_sentinel=False)
        commonest = np.argsort(-np.bincount(codes), kind="stable")[:_LEVELS]
        return np.asarray(codes[:, None] == commonest, dtype=float)
    values = as_floats(column)
    missing = np.isnan(values)
    if missing.all():
        return missing[:, None].astype(float)
    known = values[~missing]
    edges = np.unique(np.quantile(known, np.arange(1, _BINS) / _BINS))
    standard = np.where(missing, 0, (values - known.mean()) / (known.std() or 1))
    return np.column_stack([values[:, None] > edges, missing, standard / 2])
