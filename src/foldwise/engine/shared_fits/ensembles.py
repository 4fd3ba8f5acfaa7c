"""Shared fits for ensembles: a smaller ensemble is the first trees of the largest."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array
from foldwise.engine.shared_fits import Matrices


def _at(sizes: Sequence[int], stages: Iterable[Array]) -> Iterator[Array]:
    """Yield the stage at each size, or the last where the fit stopped early."""
    kept = {}
    for size, stage in enumerate(stages, 1):
        if size in sizes:
            kept[size] = stage
    return (kept.get(size, stage) for size in sizes)


def _method(model: Any) -> str:
    return "predict_proba" if hasattr(model, "classes_") else "predict"


def forest(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    largest = fold.fit(models[0])
    scored = fold.scored.astype(np.float32)
    votes = (getattr(tree, _method(largest))(scored) for tree in largest.estimators_)
    sizes = [model.n_estimators for model in models]
    for size, total in zip(sizes, _at(sizes, accumulate(votes)), strict=True):
        yield total / size


def staged(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Yield the staged predictions of one of scikit-learn's boosters."""
    largest = fold.fit(models[0])
    sizes = [getattr(model, "n_estimators", None) or model.max_iter for model in models]
    yield from _at(sizes, getattr(largest, f"staged_{_method(largest)}")(fold.scored))


def lightgbm(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    predict = getattr(largest := fold.fit(models[0]), _method(largest))
    for model in models:
        yield predict(fold.scored, num_iteration=model.n_estimators)


def xgboost(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    largest = fold.fit(models[0])
    voting = hasattr(largest, "voting")
    predict = getattr(largest.estimators_[0] if voting else largest, _method(largest))
    for model in models:
        size = (model.estimators[0][1] if voting else model).n_estimators
        yield predict(fold.scored, iteration_range=(0, size))
