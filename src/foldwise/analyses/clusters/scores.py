"""Measures of labelled rows: silhouettes, separation, and similarity to other labels."""

from collections.abc import Mapping

import numpy as np
from scipy.spatial.distance import cdist, pdist, squareform
from sklearn.metrics.pairwise import euclidean_distances

from foldwise.engine.predictions import Array

_BLOCK = 200
_NEIGHBOURS = 10


def all_distances(X: Array, metric: str) -> Array:
    """Return the square matrix of distances between the rows, computing each pair once."""
    if metric != "euclidean":
        return np.asarray(squareform(pdist(X, metric)))
    # A large offset would lose the distances to rounding. A whole shift keeps ties exact.
    X = X - X.mean(axis=0).round()
    squares = X @ X.T
    lengths = squares.diagonal().copy()
    squares *= -2
    squares += lengths[:, None]
    squares += lengths
    return np.asarray(np.sqrt(squares.clip(0, out=squares), out=squares))


def _distances_onward(X: Array, start: int, end: int, metric: str) -> Array:
    """Return the distances from a block of rows to those rows and all later ones."""
    if metric == "precomputed":
        return X[start:end, start:]
    A, B = X[start:end], X[start:]
    block: Array = euclidean_distances(A, B) if metric == "euclidean" else cdist(A, B, metric)
    np.fill_diagonal(block, 0)
    return block


def silhouettes(
    X: Array, labels: Mapping[int, Array], metric: str
) -> dict[int, tuple[Array, Array]]:
    """Return for each labelling every row's silhouette, and its mean distance within its cluster.

    One pass over the distances serves every labelling. Noise has NaN, as has a lone cluster.
    With the metric "precomputed", X holds the distances.
    """
    if not labels:
        return {}
    members = [own[:, None] == np.arange(max(own.max() + 1, 1)) for own in labels.values()]
    membership = np.hstack(members).astype(float)
    sums = np.zeros_like(membership)
    if metric == "euclidean":
        X = X - X.mean(axis=0)  # a large offset would lose the distances to rounding
    for start in range(0, len(X), _BLOCK):
        end = start + _BLOCK
        block = _distances_onward(X, start, end, metric)
        sums[start:end] += block @ membership[start:]
        sums[end:] += block[:, _BLOCK:].T @ membership[start:end]
    parts = np.split(sums, np.cumsum([each.shape[1] for each in members])[:-1], axis=1)
    return {k: _silhouette(*pair) for k, *pair in zip(labels, parts, members, strict=True)}


def _silhouette(sums: Array, members: Array) -> tuple[Array, Array]:
    sizes = members.sum(axis=0)
    own_size = members @ sizes
    within = (sums * members).sum(axis=1) / np.maximum(own_size - 1, 1)
    if np.count_nonzero(sizes) < 2:
        return np.full(len(sums), np.nan), within
    between = np.where(members | (sizes == 0), np.inf, sums / np.maximum(sizes, 1)).min(axis=1)
    larger = np.maximum(within, between)
    values = np.where(own_size > 1, (between - within) / np.where(larger > 0, larger, 1), 0)
    return np.where(own_size > 0, values, np.nan), within


def mean_of(values: Array) -> float | None:
    """Return the mean of the values that are not NaN, if there are any."""
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def crossings(distances: Array, labels: Mapping[int, Array]) -> dict[int, float]:
    """Return for each labelling how often a row's nearest neighbours are outside its cluster.

    It is a share of the links from outside the largest cluster, so that splitting off a few rows
    does not score well.
    """
    count = min(_NEIGHBOURS + 1, len(distances))
    neighbours = np.argpartition(distances, count - 1, axis=1)[:, :count]
    found = {}
    for k, own in labels.items():
        sizes, theirs = np.bincount(own[own >= 0], minlength=1), own[neighbours]
        crossing = (theirs != own[:, None]) & (own[:, None] >= 0)
        links = (sizes.sum() - sizes.max()) * (count - 1)
        found[k] = min(crossing.sum() / links, 1.0) if links else 1.0
    return found


def cross_counts(rows: Array, columns: Array, shape: tuple[int, int]) -> Array:
    """Return how often each pair of codes occurs. Pairs with a negative code do not count."""
    known = (rows >= 0) & (columns >= 0)
    cells = rows[known].astype(np.intp) * shape[1] + columns[known]
    return np.bincount(cells, minlength=shape[0] * shape[1]).reshape(shape)


def jaccard(labels: Array, others: Array, k: int) -> Array:
    """Return each of k clusters' similarity to the most similar other one, or NaN if empty."""
    width = max(int(others.max()) + 1, 1)
    sizes = np.bincount(labels[labels >= 0], minlength=k)
    shared = cross_counts(labels, others, (k, width))
    either = sizes[:, None] + np.bincount(others[others >= 0], minlength=width) - shared
    return np.where(sizes > 0, (shared / np.maximum(either, 1)).max(axis=1), np.nan)
