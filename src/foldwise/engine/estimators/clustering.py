"""The clustering algorithms that scikit-learn lacks, and the estimator that assigns new rows.

Exported scripts hold these functions in full, so each uses only numpy, scipy and scikit-learn.
"""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from scipy.spatial.distance import cdist
from sklearn.base import BaseEstimator
from sklearn.neighbors import NearestNeighbors

from foldwise.engine.predictions import Array

NOISE = -1


def sample_rows(rows: int, most: int, seed: int) -> Array:
    """Return the positions of at most `most` random rows, in order."""
    if rows <= most:
        return np.arange(rows)
    return np.sort(np.random.RandomState(seed).choice(rows, most, replace=False))


def k_medoids(distances: Array, ks: Sequence[int]) -> dict[int, Array]:
    """Return the medoids' rows for each k, by PAM: a greedy start, then swaps while they help."""
    greedy, near = [], np.full(len(distances), np.inf)
    for _ in range(max(ks)):
        greedy.append(np.minimum(distances, near).sum(axis=1).argmin())
        near = np.minimum(near, distances[greedy[-1]])
    found = {k: np.array(greedy[:k]) for k in ks}
    for k, medoids in found.items():
        improved = True
        while improved:
            improved = False
            for start in range(0, len(distances), 128):
                first, second = np.partition(distances[medoids], 1, axis=0)[:2]
                members = np.eye(k)[distances[medoids].argmin(axis=0)]
                block = distances[start : start + 128]
                added = np.minimum(block, first)
                # The total distance after each row of the block replaces each medoid.
                totals = added.sum(axis=1)[:, None] + (np.minimum(block, second) - added) @ members
                row, replaced = divmod(totals.argmin(), k)
                if totals[row, replaced] < first.sum() * (1 - 1e-9):
                    medoids[replaced], improved = start + row, True
    return found


def k_modes(X: Array, k: int, starts: int, seed: int) -> Array:
    """Return the k modes with the fewest mismatches, over several random starts."""
    random = np.random.RandomState(seed)
    levels, columns = zip(*(np.unique(each, return_inverse=True) for each in X.T), strict=True)
    codes, most = np.column_stack(columns), max(map(len, levels))
    cells, size = codes + most * np.arange(len(levels)), most * len(levels)
    tried = []
    for _ in range(starts):
        modes = codes[[random.randint(len(codes))]]
        while len(modes) < k:
            far = cdist(codes, modes, "hamming").min(axis=1) ** 2
            modes = np.vstack([modes, codes[random.choice(len(codes), p=far / far.sum())]])
        cost = np.inf
        while (distances := cdist(codes, modes, "hamming")).min(axis=1).sum() < cost - 1e-9:
            cost = distances.min(axis=1).sum()
            placed = cells + size * distances.argmin(axis=1)[:, None]
            counts = np.bincount(placed.ravel(), minlength=k * size).reshape(k, -1, most)
            modes = np.where(counts.any(axis=2), counts.argmax(axis=2), modes)
        tried.append((cost, modes))
    best = min(tried, key=lambda pair: pair[0])[1]
    return np.column_stack([own[column] for own, column in zip(levels, best.T, strict=True)])


def divisive(distances: Array, most: int) -> tuple[Array, list[int], list[float]]:
    """Split the widest cluster until there are `most`, by DIANA.

    Returns each row's cluster, and for each split the cluster that was split and its diameter.
    """
    labels, diameters = np.zeros(len(distances), dtype=int), [distances.max()]
    parents, heights = [], []
    while len(diameters) < most and max(diameters) > 0:
        parent = int(np.argmax(diameters))
        rows = np.flatnonzero(labels == parent)
        within = distances[np.ix_(rows, rows)]
        moved = np.zeros(len(rows), dtype=bool)
        to_rest, to_moved = within.sum(axis=1), np.zeros(len(rows))
        row = to_rest.argmax()
        for left in range(len(rows) - 1, 0, -1):
            moved[row] = True
            to_rest -= within[row]
            to_moved += within[row]
            pull = to_rest / max(left - 1, 1) - to_moved / (len(rows) - left)
            row = np.where(moved, -np.inf, pull).argmax()
            if pull[row] <= 0:
                break
        labels[rows[moved]] = len(diameters)
        parents.append(parent)
        heights.append(float(diameters[parent]))
        diameters[parent] = within[np.ix_(~moved, ~moved)].max()
        diameters.append(within[np.ix_(moved, moved)].max())
    return labels, parents, heights


def nearest(X: Array, points: Array, metric: str) -> tuple[Array, Array]:
    """Return the position of each row's nearest point, and the distance to it."""
    if len(points) > 100 and metric != "hamming":
        distances, positions = NearestNeighbors(metric=metric).fit(points).kneighbors(X, 1)
        return positions[:, 0], distances[:, 0]
    blocks = (cdist(X[start : start + 2000], points, metric) for start in range(0, len(X), 2000))
    positions, distances = zip(*((d.argmin(axis=1), d.min(axis=1)) for d in blocks), strict=True)
    return np.concatenate(positions), np.concatenate(distances)


def numbers_by_size(labels: Array, k: int) -> Array:
    """Return the new number of each label: 1 for the largest cluster. Noise stays -1."""
    sizes = np.bincount(labels[labels >= 0], minlength=k)
    order = sorted(range(k), key=lambda label: (-sizes[label], (labels == label).argmax()))
    return np.append(np.argsort(order) + 1, -1)


class NearestPrototype(BaseEstimator):  # type: ignore[misc]
    """Gives each row the cluster of its nearest point, or -1 if that is beyond `radius`.

    With `whitening` and `offsets`, the points are a Gaussian mixture's means, and the likeliest
    one counts as the nearest. It is made from a finished clustering, so `fit` does nothing.
    """

    def __init__(
        self,
        points: Array,
        labels: Array,
        metric: str = "euclidean",
        radius: float | None = None,
        whitening: Array | None = None,
        offsets: Array | None = None,
    ) -> None:
        self.points = points
        self.labels = labels
        self.metric = metric
        self.radius = radius
        self.whitening = whitening
        self.offsets = offsets

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def fit(self, X: Any, y: Any = None) -> Self:
        return self

    def predict(self, X: Any) -> Array:
        X = np.asarray(X, dtype=float)
        if self.whitening is None or self.offsets is None:
            positions, distances = nearest(X, self.points, self.metric)
            is_far = distances > (np.inf if self.radius is None else self.radius)
            return np.where(is_far, NOISE, self.labels[positions])
        parts = zip(self.points, self.whitening, self.offsets, strict=True)
        scores = [
            offset - np.square((X - mean) @ matrix.reshape(len(mean), -1)).sum(axis=1) / 2
            for mean, matrix, offset in parts
        ]
        labels: Array = self.labels[np.argmax(scores, axis=0)]
        return labels
