"""Fitting a method to prepared rows, for several values of k at once."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from scipy.cluster.hierarchy import linkage, to_tree
from scipy.spatial.distance import pdist, squareform
from sklearn.cluster import DBSCAN, HDBSCAN, KMeans
from sklearn.mixture import GaussianMixture
from sklearn.neighbors import NearestNeighbors

from foldwise.analyses.clusters.methods import AUTO
from foldwise.analyses.clusters.result import Tree
from foldwise.engine.estimators import clustering
from foldwise.engine.estimators.clustering import NearestPrototype
from foldwise.engine.predictions import Array

BRANCHES = 30
"""The most branches that a dendrogram shows, unless k is larger."""


@dataclass(frozen=True, kw_only=True)
class Settings:
    """All that a fit needs, beside its rows."""

    model: str
    params: dict[str, Any]
    metric: str
    ks: tuple[int, ...]
    seed: int
    distances: Array | None = field(default=None, compare=False)
    """Between the rows, if they are known already."""


@dataclass(frozen=True, eq=False)
class Fit:
    """The clusters for each k, labelled from 0. A method that finds k by itself has the key 0."""

    assigners: dict[int, NearestPrototype]
    labels: dict[int, Array]
    """Of the fitted rows."""
    params: dict[str, Any] = field(default_factory=dict)
    """The values that the fit chose."""
    inertia: dict[int, float] = field(default_factory=dict)
    bic: dict[int, float] = field(default_factory=dict)
    weights: dict[int, Array] = field(default_factory=dict)
    medoids: dict[int, Array] = field(default_factory=dict)
    tree: Tree | None = None
    k_distances: Array | None = None
    """Sorted."""


def fit(X: Array, settings: Settings) -> Fit:
    """Return the clusters for each k that so many distinct rows allow."""
    most = min(len({row.tobytes() for row in X + 0.0}), len(X) - 1)
    ks = tuple(k for k in settings.ks if k <= most)
    return _FITS[settings.model](X, replace(settings, ks=ks)) if ks else Fit({}, {})


def on_all_rows(X: Array, fitted: Fit, settings: Settings) -> Fit:
    """Return a sample's fit with labels for all rows. k-means goes on from the sample's centres."""
    if settings.model == "k-means":
        starts = fitted.assigners.items()
        return _of_means({k: KMeans(k, init=own.points, n_init=1).fit(X) for k, own in starts})
    if fitted.tree:  # every cut has the same points, so one search serves them all
        points = next(iter(fitted.assigners.values())).points
        positions, _ = clustering.nearest(X, points, settings.metric)
        return replace(fitted, labels={k: own[positions] for k, own in fitted.labels.items()})
    return replace(fitted, labels={k: own.predict(X) for k, own in fitted.assigners.items()})


def for_checks(settings: Settings, fitted: Fit, share: float) -> Settings:
    """Return the settings for other tables, which have a share of the fitted number of rows."""
    params = dict(settings.params)
    if "n_init" in params and settings.model != "k-modes":  # its starts differ far more
        params["n_init"] = min(params["n_init"], 1 if fitted.bic else 3)
    if fitted.k_distances is not None:  # a radius suits one density only
        params["dense_share"] = float(np.mean(fitted.k_distances <= fitted.params["eps"]))
    elif settings.model == "hdbscan":
        params = {name: max(round(n * share), min(n, 10)) for name, n in params.items()}
    return replace(settings, params=params, ks=tuple(fitted.labels))


def with_distances(X: Array, settings: Settings) -> Settings:
    """Return the settings with the rows' distances, if the method would compute them all."""
    needed = settings.model in ("k-medoids", "divisive")
    return replace(settings, distances=_distances(X, settings) if needed else None)


def for_rows(settings: Settings, rows: Array) -> Settings:
    """Return the settings for some of the rows."""
    known = settings.distances
    return settings if known is None else replace(settings, distances=known[np.ix_(rows, rows)])


def _distances(X: Array, settings: Settings) -> Array:
    known = settings.distances
    return np.asarray(squareform(pdist(X, settings.metric))) if known is None else known


def narrowed(X: Array, settings: Settings) -> Array:
    """Return rows that get the same labels as X's, in fewer columns if X is very wide.

    k-means depends only on the distances between rows, which n - 1 columns can hold.
    """
    if settings.model != "k-means" or X.shape[1] < 2 * len(X):
        return X
    relative = X[1:] - X[0]
    with suppress(np.linalg.LinAlgError):
        factor = np.linalg.cholesky(relative @ relative.T)
        if factor.diagonal().min() > 1e-5 * factor.max():  # or rounding could part equal rows
            return np.pad(factor, ((1, 0), (0, 0)))
    return X


def _k_means(X: Array, settings: Settings) -> Fit:
    keywords = {"random_state": settings.seed, **settings.params}
    return _of_means({k: KMeans(k, **keywords).fit(X) for k in settings.ks})


def _of_means(models: dict[int, KMeans]) -> Fit:
    return Fit(
        {k: NearestPrototype(model.cluster_centers_, np.arange(k)) for k, model in models.items()},
        {k: model.labels_ for k, model in models.items()},
        inertia={k: float(model.inertia_) for k, model in models.items()},
    )


def _about(X: Array, centres: dict[int, Array], metric: str) -> Fit:
    assigners = {k: NearestPrototype(own, np.arange(k), metric) for k, own in centres.items()}
    return Fit(assigners, {k: own.predict(X) for k, own in assigners.items()})


def _k_medoids(X: Array, settings: Settings) -> Fit:
    medoids = clustering.k_medoids(_distances(X, settings), settings.ks)
    centres = {k: X[rows] for k, rows in medoids.items()}
    return replace(_about(X, centres, settings.metric), medoids=medoids)


def _k_modes(X: Array, settings: Settings) -> Fit:
    starts = settings.params["n_init"]
    modes = {k: clustering.k_modes(X, k, starts, settings.seed) for k in settings.ks}
    return _about(X, modes, settings.metric)


def _agglomerative(X: Array, settings: Settings) -> Fit:
    how = settings.params["linkage"]
    branches = [to_tree(linkage(pdist(X, "euclidean" if how == "ward" else settings.metric), how))]
    labels, parents, heights = np.zeros(len(X), dtype=int), [], []
    while len(branches) < max(BRANCHES, *settings.ks):
        parent = max(range(len(branches)), key=lambda at: branches[at].id)  # the latest join
        if not (node := branches[parent]).dist:
            break
        smaller, branches[parent] = sorted((node.left, node.right), key=lambda own: own.count)
        labels[smaller.pre_order()] = len(branches)
        branches.append(smaller)
        parents.append(parent)
        heights.append(float(node.dist))
    return _of_tree(X, settings, labels, parents, heights)


def _divisive(X: Array, settings: Settings) -> Fit:
    distances = _distances(X, settings)
    return _of_tree(X, settings, *clustering.divisive(distances, max(BRANCHES, *settings.ks)))


def _of_tree(
    X: Array, settings: Settings, labels: Array, parents: Sequence[int], heights: Sequence[float]
) -> Fit:
    tree = Tree(tuple(parents), tuple(heights), tuple(np.bincount(labels).tolist()))
    cuts = {k: np.array(tree.cut(k))[labels] for k in settings.ks if k <= len(tree.sizes)}
    assigners = {k: NearestPrototype(X, own, settings.metric) for k, own in cuts.items()}
    return Fit(assigners, cuts, tree=tree)


def _gaussian_mixture(X: Array, settings: Settings) -> Fit:
    keywords = {"random_state": settings.seed, **settings.params}
    models = {k: GaussianMixture(k, **keywords).fit(X) for k in (1, *settings.ks)}
    return Fit(
        {k: _likeliest(models[k]) for k in settings.ks},
        {k: models[k].predict(X) for k in settings.ks},
        bic={k: float(model.bic(X)) for k, model in models.items()},
        weights={k: models[k].weights_ for k in settings.ks},
    )


def _likeliest(model: GaussianMixture) -> NearestPrototype:
    (k, width), factors = model.means_.shape, model.precisions_cholesky_
    if model.covariance_type in ("diag", "spherical"):
        factors = factors.reshape(k, -1, 1) * np.eye(width)
    factors = np.broadcast_to(factors, (k, width, width))
    offsets = np.log(model.weights_) + np.log(factors.diagonal(axis1=1, axis2=2)).sum(axis=1)
    whitening = factors.reshape(k, -1).copy()
    return NearestPrototype(model.means_, np.arange(k), whitening=whitening, offsets=offsets)


def _k_distances(X: Array, count: int, metric: str) -> Array:
    """Return the radius that holds `count` rows around each row, itself included."""
    neighbours = NearestNeighbors(n_neighbors=min(count, len(X)), metric=metric).fit(X)
    distances: Array = neighbours.kneighbors(X)[0][:, -1]
    return distances


def knee(curve: Array) -> float:
    """Return the value of a rising curve where it is furthest below its chord."""
    return float(curve[np.argmax(np.linspace(curve[0], curve[-1], len(curve)) - curve)])


def _dbscan(X: Array, settings: Settings) -> Fit:
    count, eps = settings.params["min_samples"], settings.params["eps"]
    curve = np.sort(_k_distances(X, count, settings.metric))
    if "dense_share" in settings.params:
        eps = max(np.quantile(curve, settings.params["dense_share"]), 1e-6)
    elif eps == AUTO:
        # At the knee itself, a thin stretch of a cluster often breaks it in two.
        eps = float(f"{knee(curve) * 1.15:.3g}") or 1e-6
    labels = DBSCAN(eps, min_samples=count, metric=settings.metric).fit_predict(X)
    assigner = NearestPrototype(X, labels, settings.metric, eps)
    return Fit({0: assigner}, {0: labels}, {"eps": eps}, k_distances=curve)


def _hdbscan(X: Array, settings: Settings) -> Fit:
    params = {name: min(count, len(X)) for name, count in settings.params.items()}
    labels = HDBSCAN(**params, metric=settings.metric, copy=True).fit_predict(X)
    reach = _k_distances(X, max(params["min_samples"], 2), settings.metric)[labels >= 0]
    radius = float(reach.max(initial=1e-6))
    return Fit({0: NearestPrototype(X, labels, settings.metric, radius)}, {0: labels})


_FITS: dict[str, Callable[[Array, Settings], Fit]] = {
    "k-means": _k_means,
    "k-medoids": _k_medoids,
    "k-modes": _k_modes,
    "agglomerative": _agglomerative,
    "divisive": _divisive,
    "gaussian-mixture": _gaussian_mixture,
    "dbscan": _dbscan,
    "hdbscan": _hdbscan,
}
