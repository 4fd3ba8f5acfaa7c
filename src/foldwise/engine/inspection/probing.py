"""Predicts on modified or synthetic rows, at a bounded cost."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.engine.fitting.pipelines import ModelOutput, model_output
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.stats.arrays import subsample
from foldwise.errors import InputError

MOST_PREDICTIONS = 60_000
FEWEST_PREDICTIONS = 5000
TYPICAL_SAMPLE = 50_000


def predicts_slowly(problem: Problem) -> bool:
    """Return whether a prediction may take a pass over the training rows."""
    return (model := MODELS.get(problem.model)) is None or model.slow_predictions


def affordable_predictions(problem: Problem) -> int:
    """Return how many rows one explanation may predict."""
    most = min(MOST_PREDICTIONS, 10_000_000 // len(problem.features))
    steps = problem.spec.preparation
    if steps.impute.uses("knn"):
        most = min(most, 50_000_000 // len(problem.train))
    if predicts_slowly(problem):
        most = min(most, 100_000_000 // len(problem.train))
    if (steps.poly or 1) > 1 or any(_kind_of(problem, n) is Kind.TEXT for n in problem.features):
        most //= 5
    return max(most, FEWEST_PREDICTIONS)


def probe(problem: Problem, model: Any, X: pd.DataFrame) -> ModelOutput:
    """Return a model's output for synthetic rows, or raise an InputError if it fails."""
    with explaining_failure():
        return model_output(problem, model, X)


@contextmanager
def explaining_failure() -> Iterator[None]:
    """Turn a model's failure on synthetic rows into an InputError."""
    try:
        yield
    except ValueError as error:
        cause = str(error).partition("\n")[0].rstrip(".")
        raise InputError(f"The model cannot predict the rows that this needs: {cause}.") from error


def _kind_of(problem: Problem, name: str) -> Kind:
    return problem.table.columns[name].kind


def training_values(problem: Problem, name: str) -> "pd.Series[Any]":
    """Return a feature's non-missing values in a sample of the training rows."""
    return problem.X[name].iloc[subsample(problem.train, TYPICAL_SAMPLE)].dropna()


def typical_rows(problem: Problem, count: int) -> pd.DataFrame:
    """Return `count` copies of a row of medians and most common levels, with text missing."""
    X = problem.X.iloc[subsample(problem.train, TYPICAL_SAMPLE)]
    numbers = X[[name for name in X.columns if _kind_of(problem, name) is Kind.NUMERIC]]
    medians = pd.DataFrame(numbers.to_numpy(dtype=float), columns=numbers.columns).median()
    columns = {}
    for name, column in X.drop(columns=numbers.columns).items():
        kind = _kind_of(problem, str(name))
        if kind in (Kind.CATEGORY, Kind.BOOLEAN):
            columns[name] = column.mode(dropna=False).iloc[:1].reset_index(drop=True)
        elif kind is Kind.TEXT:
            columns[name] = pd.Series([None], dtype=column.dtype)
        else:
            columns[name] = pd.Series([column.median()], dtype=column.dtype)
    row = pd.concat([medians.to_frame().T, pd.DataFrame(columns)], axis=1)[X.columns]
    return row.iloc[np.zeros(count, dtype=int)].reset_index(drop=True)


def with_values(X: pd.DataFrame, name: str, values: Any) -> pd.DataFrame:
    """Return the rows with other values in one feature."""
    changed = X.copy(deep=False)
    changed[name] = pd.Series(values, index=X.index, dtype=_holding_any(X[name]))
    return changed


def _holding_any(column: "pd.Series[Any]") -> Any:
    """Return the column's dtype, or float if it holds integers."""
    return float if column.dtype.kind in "iu" else column.dtype
