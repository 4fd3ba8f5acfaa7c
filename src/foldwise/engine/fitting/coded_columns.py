"""Fits a pipeline's first step on category codes, which gives the same matrix as strings do."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache, partial
from typing import Any

import numpy as np
import pandas as pd

from foldwise.codegen.call import Call, build
from foldwise.engine.fitting.stacking import OneHot, stacked
from foldwise.engine.predictions import Array

_MANY_ROWS = 2000


class CodedTable:
    """The features, with each category as its levels' sorted ranks, which encode far quicker."""

    def __init__(self, X: pd.DataFrame) -> None:
        self.X = X
        self._column = cache(partial(_coded, X))

    def codes(self, name: str, rows: Array) -> Array:
        codes: Array = self._column(name)[rows]
        return codes

    def levels(self, name: str, codes: Array) -> Array:
        """Return the levels that some codes stand for."""
        levels = np.sort(self.X[name].cat.categories.to_numpy(dtype=object))
        return np.array([np.nan if np.isnan(c) else levels[int(c)] for c in codes], dtype=object)

    def take(self, names: str | list[str], rows: Array) -> Any:
        """Return a new matrix of numeric or categorical columns, or else the table's own values."""
        if isinstance(names, str) or self.X[names[0]].dtype.kind == "M":
            return self.X[names].iloc[rows]
        columns = [self._column(name) for name in names]
        are_codes = all(values.dtype == np.float32 for values in columns)
        matrix = np.empty((len(rows), len(columns)), np.float32 if are_codes else float, order="F")
        for position, values in enumerate(columns):
            matrix[:, position] = values[rows]
        return matrix


class CodedColumns:
    """Stands in for a ColumnTransformer whose model is only scored, and takes row numbers.

    Each branch reads its columns from the table and works on them in place, which spares copies.
    """

    def __init__(self, described: Call, table: CodedTable) -> None:
        self._table = table
        self._may_be_sparse = bool(described.keywords.get("sparse_threshold"))
        self.transformers = [
            (label, build(_by_position(step, names)), names)
            for label, step, names in described.args[0]
        ]
        self.feature_names_in_ = table.X.columns
        for part in _parts(self):
            if type(part).__name__ in ("SimpleImputer", "StandardScaler"):
                part.copy = False

    def fit_transform(self, rows: Array, y: Array) -> Any:
        with _quick_medians(self, len(rows)):
            return self._stacked(self._table, rows, y)

    def transform(self, rows: Array | pd.DataFrame) -> Any:
        """Return the matrix of some row numbers, or of a frame with the table's own dtypes."""
        if isinstance(rows, pd.DataFrame):
            return self._stacked(CodedTable(rows), np.arange(len(rows)), None)
        return self._stacked(self._table, rows, None)

    def _stacked(self, table: CodedTable, rows: Array, y: Array | None) -> Any:
        """Return the branches' outputs side by side, fitting them first if `y` is given."""
        blocks, sparse = [], False
        for _, step, names in self.transformers:
            X = table.take(names, rows)
            if type(step).__name__ == "OneHotEncoder":
                X = _one_hot(step if y is None else step.fit(X), X)
            elif step != "passthrough":
                X = step.transform(X) if y is None else step.fit_transform(X, y)
            blocks.append(X)
            sparse |= hasattr(X, "nnz") or getattr(step, "sparse_output", False)
        return stacked(blocks, sparse=sparse and self._may_be_sparse)


def _one_hot(encoder: Any, X: Array) -> OneHot:
    """Return what a fitted encoder makes of codes, by looking up each code's column."""
    places, width = np.empty(X.shape, np.int32, order="F"), 0
    pooled = getattr(encoder, "infrequent_categories_", [None] * X.shape[1])
    for position, (seen, rare) in enumerate(zip(encoder.categories_, pooled, strict=True)):
        codes, own = _shifted(X[:, position]), _shifted(seen)
        if rare is not None:
            own = own[~np.isin(own, _shifted(rare))]
        # Rare and unseen levels share a last column, if there are any rare ones.
        others = -1 if rare is None else width + len(own)
        columns = np.full(max(codes.max(initial=0), own.max(initial=0)) + 1, others, np.int32)
        columns[own] = width + np.arange(len(own))
        places[:, position] = columns[codes]
        width += len(own) + (rare is not None)
    return OneHot(places, (len(X), width))


def _shifted(codes: Array) -> Array:
    """Return codes as whole numbers from 1, with 0 for a missing one."""
    shifted: Array = np.fmax(codes + 1, 0).astype(np.intp)
    return shifted


def fit_columns(step: Any, table: CodedTable, rows: Array, y: Array | None) -> Any:
    """Fit a ColumnTransformer that is to be kept, and return its output for the rows.

    Its encoders are fitted on codes, and then given the levels that those stand for.
    """
    X = table.X.iloc[rows]
    if len(rows) < _MANY_ROWS:
        return step.fit_transform(X, y)
    for _, names in _encoders(step.transformers):
        for name in names:
            X[name] = table.codes(name, rows)
    with _quick_medians(step, len(rows)):
        matrix = step.fit_transform(X, y)
    for encoder, names in _encoders(step.transformers_):
        encoder.categories_ = list(map(table.levels, names, encoder.categories_))
    return matrix


def _encoders(branches: Any) -> Iterator[tuple[Any, list[str]]]:
    """Yield each encoder that is the first step of its branch, with its columns."""
    for _, part, names in branches:
        first = part[0] if hasattr(part, "steps") else part
        if type(first).__name__ in ("OneHotEncoder", "OrdinalEncoder", "TargetEncoder"):
            yield first, names


@contextmanager
def _quick_medians(step: Any, rows: int) -> Iterator[None]:
    """Have a step's imputers find their medians without sorting, while it is fitted."""

    def swap(old: object, new: object) -> None:
        for part in _parts(step) if rows >= _MANY_ROWS else ():
            if getattr(part, "strategy", None) == old:
                part.strategy = new

    swap("median", _median)
    yield
    swap(_median, "median")


def _median(values: Array) -> float:
    """Return the median, or 0 for an empty column, as the imputer's own strategy does."""
    if not len(values):
        return 0.0
    middle = len(values) // 2
    parted = np.partition(values, middle)
    return float(
        parted[middle] if len(values) % 2 else (parted[:middle].max() + parted[middle]) / 2
    )


def _parts(step: Any) -> Iterator[Any]:
    """Yield a transformer and all those inside it, fitted or not."""
    yield step
    for inside in ("steps", "transformers", "transformers_"):
        for _, part, *_ in getattr(step, inside, ()):
            yield from _parts(part)


def _coded(X: pd.DataFrame, name: str) -> Array:
    column = X[name]
    if not isinstance(values := column.array, pd.Categorical):
        return column.to_numpy()
    ranks = values.categories.to_numpy(dtype=object).argsort().argsort()
    coded: Array = np.append(ranks, np.nan).astype(np.float32)[values.codes]
    return coded


def _by_position(step: Any, names: list[str]) -> Any:
    """Return a branch in which any inner ColumnTransformer picks its columns by position."""
    if not getattr(step, "path", "").endswith(":Pipeline"):
        return step
    (label, first), *others = step.args[0]
    if not first.path.endswith(":ColumnTransformer"):
        return step
    place = {name: position for position, name in enumerate(names)}
    branches = [(name, part, [place[each] for each in own]) for name, part, own in first.args[0]]
    return replace(step, args=([(label, replace(first, args=(branches,))), *others],))
