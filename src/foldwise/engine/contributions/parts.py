"""A fitted model as weighted pipelines, each split after the steps that keep columns apart."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from foldwise.engine.contributions.coalitions import Game
from foldwise.engine.fitting.by_level import by_level
from foldwise.engine.fitting.calibration import uncalibrated
from foldwise.engine.fitting.pipelines import at_threshold, model_output, without_threshold
from foldwise.engine.predictions import Array
from foldwise.engine.preprocessing.feature_origins import origins
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import runs

_COLUMNWISE = ("prepare", "resample", "encode", "select")
_BATCH_CELLS = 4_000_000
_CACHED_CELLS = 500_000
"""An ensemble reads a batch once for each tree, which is quicker if it fits the CPU's cache."""
_WORTH_A_CALL = 10_000
"""With fewer rows than this, a model's fixed cost for each call outweighs that gain."""


@dataclass(frozen=True, eq=False)
class Part:
    """One pipeline. Its `steps` run once, and only `rest` runs on each mixture of two rows."""

    problem: Problem
    weight: float
    rest: Any
    steps: tuple[Any, ...] = ()
    owners: Array | None = None
    """The feature that each prepared column comes from. None if there are no `steps`."""

    def prepare(self, frame: pd.DataFrame) -> Any:
        prepared: Any = frame
        for step in self.steps:
            prepared = by_level(step).transform(prepared)
        return prepared.tocsr() if sparse.issparse(prepared) else prepared

    def predict(self, prepared: Any) -> Array:
        """Return the values, or the probabilities that are explained, by output and row."""
        if self.problem.task is Task.REGRESSION:
            return np.asarray(self.rest.predict(prepared), dtype=float).reshape(1, -1)
        found = model_output(self.problem, self.rest, prepared).probability
        assert found is not None
        return found.T if self.problem.positive is None else found.T[[self.problem.positive]]

    def game(self, prepared: Any, hashes: Array, first: int) -> Game:
        """Return the game of the prepared rows from `first` on. The background rows lead."""

        def game(own: Array, references: Array) -> Array:
            # Rows often share values, so most mixtures occur many times. Each is predicted once.
            keys = hashes[first:] @ own.T + (hashes[references] * ~own).sum(axis=1)
            codes, distinct = pd.factorize(keys.ravel())
            examples = np.empty(len(distinct), dtype=np.intp)
            examples[codes] = np.arange(len(codes))
            found = []
            for batch in np.array_split(examples, self._batches(prepared, len(examples))):
                row, mask = np.divmod(batch, len(own))
                mixed = self._mixed(prepared, first + row, references[mask], own[mask])
                found.append(self.predict(mixed))
            return np.hstack(found)[:, codes].reshape(-1, *keys.shape)

        return game

    def swapped(self, prepared: Any, rows: Array, others: Array, features: Array) -> Iterator[Any]:
        """Yield `rows` in batches, each with one of the `features` taken from one of `others`."""
        for batch in np.array_split(np.arange(len(rows)), self._batches(prepared, len(rows))):
            own, other, feature = rows[batch], others[batch], features[batch]
            if self.owners is None or sparse.issparse(prepared):
                kept = feature[:, None] != np.arange(len(self.problem.features))
                yield self._mixed(prepared, own, other, kept)
                continue
            mixed = prepared.take(own, axis=0)
            for start, count in zip(*runs(feature), strict=True):
                some, columns = slice(start, start + count), self.owners == feature[start]
                mixed[some, columns] = prepared[:, columns].take(other[some], axis=0)
            yield mixed

    def _batches(self, prepared: Any, rows: int) -> int:
        width = prepared.shape[1] if self.steps else 20 * prepared.shape[1]
        cells = _BATCH_CELLS
        if sparse.issparse(prepared):
            width = 10 * prepared.nnz // prepared.shape[0] + len(self.problem.features)
        elif self.steps:
            cells = min(max(_WORTH_A_CALL * width, _CACHED_CELLS), cells)
        return int(min(rows * width // cells + 1, rows))

    def _mixed(self, prepared: Any, rows: Array, others: Array, own: Array) -> Any:
        """Return `rows`, with the values of `others` in the features that are not their `own`."""
        if self.owners is None:
            sources = np.where(own.T, rows, others)
            columns = zip(prepared.items(), sources, strict=True)
            return pd.DataFrame({name: column.array.take(at) for (name, column), at in columns})
        if not sparse.issparse(prepared):
            return np.where(own[:, self.owners], prepared[rows], prepared[others])
        mine, theirs = prepared[rows], prepared[others]
        for matrix, kept in ((mine, own), (theirs, ~own)):
            row = np.repeat(np.arange(len(rows)), np.diff(matrix.indptr))
            matrix.data[~kept[row, self.owners[matrix.indices]]] = 0
        return mine + theirs


def cell_hashes(frame: pd.DataFrame) -> Array:
    """Return a random number for each distinct value of each column, whose sums are exact.

    They are complex, since the bits of one float are too few to rule out equal sums by chance.
    """
    random, most = np.random.default_rng(0), 2**52 // frame.shape[1]
    columns = []
    for _, column in frame.items():
        codes, distinct = pd.factorize(column, use_na_sentinel=False)
        real, imaginary = random.integers(most, size=(2, len(distinct)))
        columns.append((real + 1j * imaginary)[codes])
    return np.column_stack(columns)


def parts_of(problem: Problem, model: Any, weight: float = 1.0) -> Iterator[Part]:
    """Yield the pipelines that a model averages: a blend's members, or else the model itself."""
    model = without_threshold(model)
    if isinstance(model, FrozenEstimator):
        yield from parts_of(problem, model.estimator, weight)
    elif type(model).__name__ in ("VotingClassifier", "VotingRegressor"):  # slow to import
        for member, share in zip(model.estimators_, model.weights, strict=True):
            yield from parts_of(problem, member, weight * share / sum(model.weights))
    elif (part := _split(problem, uncalibrated(model), weight)) is None:
        yield Part(problem, weight, model)
    elif uncalibrated(model) is model:
        yield part
    else:
        yield replace(part, rest=_calibrated_like(model, part.rest))


def as_one_part(problem: Problem, model: Any) -> Part:
    """Return a part whose `rest` gives the whole model's output, at any threshold that it has."""
    part, *others = parts_of(problem, model)
    if others or not part.steps:
        return Part(problem, 1.0, by_level(model))
    if without_threshold(model) is model:
        return part
    return replace(part, rest=at_threshold(problem, part.rest, model.threshold))


def _calibrated_like(calibrated: Any, rest: Any) -> Any:
    """Return the last steps of a calibrated pipeline, with the same calibration after them."""
    outer, [inner] = copy(calibrated), map(copy, calibrated.calibrated_classifiers_)
    inner.estimator, outer.calibrated_classifiers_ = rest, [inner]
    return outer


def _split(problem: Problem, model: Any, weight: float) -> Part | None:
    """Return the pipeline split in two, or None if its first step already mixes columns."""
    if not isinstance(model, Pipeline) or _imputes_from_neighbours(model[0]):
        return None
    head = list(takewhile(lambda step: step[0] in _COLUMNWISE, model.steps[:-1]))
    found = origins(model[: len(head) + 1])
    rest = model[-1] if len(head) + 1 == len(model) else model[len(head) :]
    if any(len(origin.columns) != 1 for origin in found):
        return None
    if getattr(rest, "n_features_in_", len(found)) != len(found):
        return None
    position = {name: at for at, name in enumerate(problem.features)}
    owners = np.array([position[origin.columns[0]] for origin in found])
    steps = tuple(step for name, step in head if name != "resample")
    return Part(problem, weight, rest, steps, owners)


def _imputes_from_neighbours(step: Any) -> bool:
    inner = [part[1] for name in ("steps", "transformers") for part in getattr(step, name, ())]
    return type(step).__name__ == "KNNImputer" or any(map(_imputes_from_neighbours, inner))
