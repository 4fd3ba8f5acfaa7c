"""Giving rows their clusters, with the run's saved k and names."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.pipeline import Pipeline

from foldwise.analyses.clusters.result import Solution
from foldwise.engine.estimators.clustering import NOISE, NearestPrototype
from foldwise.engine.predictions import Array
from foldwise.exports.table import whole_where_possible
from foldwise.runs.results.predicting import beside
from foldwise.runs.store.run import StoredRun


def pipeline_of(run: StoredRun) -> Pipeline:
    """Return the preparation, followed by an estimator made from the stored arrays."""
    result, problem = run.result(), run.problem()
    if run.cache.get("assigner", [None])[0] != result.k:
        arrays: dict[str, Any] = run.arrays(f"prototypes-{result.k}")
        arrays |= run.arrays("points") if problem.method.is_tree else {}
        metric = "euclidean" if problem.method.uses_means else problem.metric
        assigner = NearestPrototype(metric=metric, radius=result.radius, **arrays)
        run.cache["assigner"] = (result.k, assigner)
    return Pipeline([*run.model().steps, ("model", run.cache["assigner"][1])])


def assigned(run: StoredRun, rows: pd.DataFrame) -> pd.DataFrame:
    """Return the columns that `predict` adds to new rows."""
    result = run.result()
    features = rows[list(result.features)]
    numbers = pipeline_of(run).predict(features) if len(rows) else np.empty(0)
    return _columns(result.solution, numbers)


def clustered_rows(run: StoredRun) -> pd.DataFrame:
    """Return the rows that were clustered, each with its number in the table and its cluster."""
    result, problem = run.result(), run.problem()
    labels = run.arrays("labels")[str(result.k)]
    found = _columns(result.solution, np.where(labels < 0, NOISE, labels + 1))
    found.insert(0, "row", problem.train + 1)
    cells = problem.table.frame.iloc[problem.train].reset_index(drop=True)
    return beside(pd.DataFrame({n: whole_where_possible(c) for n, c in cells.items()}), found)[0]


def _columns(solution: Solution, numbers: Array) -> pd.DataFrame:
    found = pd.DataFrame({"cluster": numbers.astype(int)})
    if any(cluster.name for cluster in solution.clusters):
        found["cluster_name"] = found["cluster"].map(solution.names).astype("str")
    return found
