"""What the analyses that work on a matrix of prepared rows share. Imports no scikit-learn."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.codegen.call import Call
from foldwise.codegen.source import Source
from foldwise.datasets.reading import Kind
from foldwise.engine.models.entry import MAX_LEVELS
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.branches import MAX_DENSE_WORDS
from foldwise.engine.preprocessing.feature_origins import FeatureOrigin
from foldwise.engine.problem.base import BaseProblem, UnsupervisedProblem

MOST_CELLS = 25_000_000
"""The largest matrix that a `SampledProblem` prepares at once."""
TEXT_AND_DATES = {Kind.TEXT: "free text", Kind.DATE: "a date"}
"""Their many word counts and calendar parts would swamp the other features."""


@dataclass(frozen=True, kw_only=True, eq=False)
class SampledProblem(UnsupervisedProblem):
    """A problem whose model is fitted on a sample of a large table."""

    most_rows: int

    @property
    def sample_size(self) -> int:
        return min(len(self.train), self.most_rows)

    @cached_property
    def sample(self) -> Array:
        """The rows that the model is fitted on."""
        from foldwise.engine.estimators.clustering import sample_rows

        return self.train[sample_rows(len(self.train), self.most_rows, self.spec.seed)]

    def sample_code(self, source: Source) -> str:
        """Return a script's expression for the sample's features."""
        if self.sample_size == len(self.train):
            return "X"
        draw = source.name("foldwise.engine.estimators.clustering:sample_rows")
        return f"X.iloc[{draw}(len(X), {self.most_rows}, {self.spec.seed})]"


def without_kinds(
    base: UnsupervisedProblem, reasons: Mapping[Kind, str], *, fewest: int = 1
) -> UnsupervisedProblem:
    """Leave out features of some kinds, unless the user named them or too few would remain."""
    kinds = {name: base.table.columns[name].kind for name in base.features}
    aside = {name: reasons[kind] for name, kind in kinds.items() if kind in reasons}
    if base.spec.features or len(kinds) - len(aside) < fewest:
        return base
    features = tuple(name for name in kinds if name not in aside)
    return replace(base, features=features, left_out=base.left_out | aside)


def prepared_width(problem: BaseProblem) -> int:
    """Return about how many columns the features become, with categories one-hot encoded."""
    widths = {Kind.TEXT: MAX_DENSE_WORDS, Kind.DATE: 5}
    levels, columns = problem.level_counts, problem.table.columns
    return sum(
        widths.get(columns[name].kind) or min(levels.get(name, 1), MAX_LEVELS)
        for name in problem.features
    )


def chunk_rows(problem: BaseProblem) -> int:
    """Return how many rows may be prepared at once."""
    return max(MOST_CELLS // prepared_width(problem), 100)


def chunks(problem: BaseProblem, rows: pd.DataFrame) -> Iterator[pd.DataFrame]:
    """Yield the features of some rows, a few enough at a time to fit in memory when prepared."""
    size, features = chunk_rows(problem), rows[list(problem.features)]
    for start in range(0, len(rows), size):
        yield features.iloc[start : start + size]


def fit_matrix(preparation: Any, problem: BaseProblem, rows: Array) -> Array:
    """Fit a pipeline to some rows and return its output, by the fold loop's quicker way."""
    from foldwise.engine.fitting.coded_columns import CodedTable, fit_columns

    first, *others = (step for _, step in preparation.steps if step != "passthrough")
    X: Array = fit_columns(first, CodedTable(problem.X), rows, None)
    for step in others:
        X = step.fit_transform(X)
    return X


def with_model(preparation: Call, model: Call | str) -> Call:
    """Return a pipeline with one more step, `model`."""
    return replace(preparation, args=([*preparation.args[0], ("model", model)],))


def columns_by_feature(origins: Sequence[FeatureOrigin]) -> dict[str, list[int]]:
    """Return the positions of the prepared columns that each feature became."""
    found: dict[str, list[int]] = {}
    for position, origin in enumerate(origins):
        found.setdefault(origin.columns[0], []).append(position)
    return found


def shuffled(X: Array, features: Mapping[str, Sequence[int]], random: Any) -> Array:
    """Return X with each feature in a random order of its own. A feature's columns move as one."""
    drawn: Array = random.permuted(X, axis=0)
    for columns in features.values():
        if len(columns) > 1:
            drawn[:, columns] = random.permutation(X[:, columns])
    return drawn


def principal_axes(X: Array) -> Array:
    """Return X's principal axes as rows, each as long as the standard deviation along it."""
    _, lengths, axes = np.linalg.svd(X - X.mean(axis=0), full_matrices=False)
    return np.asarray(lengths[:, None] / np.sqrt(len(X)) * axes)


def stretched(noise: Array, axes: Array) -> Array:
    """Return noise of unit variance, with the covariance of these principal axes."""
    return np.asarray(noise[:, : len(axes)] @ axes)
