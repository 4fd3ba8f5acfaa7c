"""The shared fit for k-nearest neighbours: one query serves every k."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from foldwise.engine.predictions import Array
from foldwise.engine.shared_fits import Matrices

_TIE = 1e-9


def neighbours(fold: Matrices, models: Sequence[Any]) -> Iterator[Array]:
    """Query once for the largest k plus one, so that ties can be detected."""
    if models[0].n_neighbors >= len(fold.y):
        return
    index = fold.fit(models[0])
    all_distances, all_found = index.kneighbors(fold.scored, index.n_neighbors + 1)
    labels, codes = np.unique(fold.y, return_inverse=True)
    nearest: dict[int, tuple[Array, Array]] = {}
    for model in models:
        k = model.n_neighbors
        if k not in nearest:
            distances, found = all_distances[:, :k].copy(), all_found[:, :k].copy()
            # Which tied neighbour is the k-th depends on k, so query those rows again.
            gap = all_distances[:, k] - all_distances[:, k - 1]
            if len(tied := np.flatnonzero(gap <= _TIE * (1 + all_distances[:, k]))):
                distances[tied], found[tied] = index.kneighbors(fold.scored[tied], k)
            nearest = {k: (distances, found)}
        distances, found = nearest[k]
        weights = _inverse(distances) if model.weights == "distance" else np.ones(found.shape)
        if hasattr(index, "classes_"):
            cells = np.arange(len(found))[:, None] * len(labels) + codes[found]
            votes = np.bincount(cells.ravel(), weights.ravel(), len(found) * len(labels))
            votes = votes.reshape(len(found), len(labels))
            yield votes / votes.sum(axis=1, keepdims=True)
        else:
            yield (fold.y[found] * weights).sum(axis=1) / weights.sum(axis=1)


def _inverse(distances: Array) -> Array:
    """Return 1 / distance. Neighbours that match a row exactly take all of its weight."""
    exact = distances == 0
    with np.errstate(divide="ignore"):
        return np.where(exact.any(axis=1, keepdims=True), exact, 1 / distances)
