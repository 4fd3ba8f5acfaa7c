"""The main fit: the clusters of all the rows for each k, their scores, and the map."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from sklearn.decomposition import PCA, KernelPCA
from sklearn.metrics import adjusted_rand_score

from foldwise.analyses.clusters import fitting
from foldwise.analyses.clusters.fitting import Fit, Settings
from foldwise.analyses.clusters.problem import ClusterProblem, preparation_call
from foldwise.analyses.clusters.result import Cluster, Solution, Tree
from foldwise.analyses.clusters.scores import (
    all_distances,
    cross_counts,
    crossings,
    mean_of,
    silhouettes,
)
from foldwise.analyses.matrix import fit_matrix
from foldwise.codegen.call import build
from foldwise.datasets.reading import Kind
from foldwise.engine.estimators.clustering import nearest, numbers_by_size, sample_rows
from foldwise.engine.predictions import Array
from foldwise.text.numbers import number, percent

SCORED_ROWS = 10_000
"""Past this many rows, silhouettes are those of a sample."""
RESAMPLED = 0.75
"""The share of the rows in a resample."""
MAPPED_ROWS = 1000
TYPICAL_ROWS = 3
MOST_CLASSES = 20
"""A numeric label with more values is cut into quarters. Of other labels, the rarest are pooled."""


@dataclass(frozen=True, kw_only=True, eq=False)
class Found:
    """The outcome of the main fit. Each dict is keyed as `Fit` is, and labels count from 0."""

    preparation: Any
    arrays: dict[str, dict[str, Array]]
    solutions: dict[int, Solution]
    params: dict[str, Any]
    classes: tuple[str, ...]
    axes: tuple[str, str]
    tree: Tree | None
    radius: float | None
    k_distances: tuple[float, ...]
    one_cluster_bic: float | None
    checks: Settings
    pool: Array
    """The prepared rows that resamples and structureless tables are drawn from."""
    pool_labels: dict[int, Array]
    categories: Array
    """For each prepared column, the number of the category that it encodes, or 0."""
    crossings: dict[int, float]


def prepared(problem: ClusterProblem) -> tuple[Any, Array]:
    """Return the fitted preparation, and the matrix that it makes of the rows."""
    preparation = build(preparation_call(problem))
    X = fit_matrix(preparation, problem, problem.train)
    return preparation, np.ascontiguousarray(X, dtype=float)


def find(problem: ClusterProblem) -> Found:
    preparation, X = prepared(problem)
    method, seed, metric = problem.method, problem.spec.seed, problem.metric
    settings = Settings(
        model=problem.model, params=problem.params, metric=metric, ks=problem.ks, seed=seed
    )
    sample = sample_rows(len(X), method.most_rows, seed)
    fit = fitting.fit(X[sample], settings)
    if not fit.labels.keys() & set(problem.choosable):
        raise ValueError("too few of the prepared rows differ. Use a smaller --k")
    if len(sample) < len(X):
        fit = fitting.on_all_rows(X, fit, settings)

    numbers = {k: numbers_by_size(own, k or own.max() + 1) for k, own in fit.labels.items()}
    labels = {k: np.maximum(numbers[k] - 1, -1).astype(np.int16)[fit.labels[k]] for k in numbers}
    scored = sample_rows(len(X), SCORED_ROWS, seed)
    values = silhouettes(X[scored], {k: own[scored] for k, own in labels.items()}, metric)
    classes, codes = _classes(problem)
    solutions = {}
    for k, own in labels.items():
        clusters = _clusters(problem, own, len(numbers[k]) - 1, scored, *values[k])
        order = np.argsort(numbers[k][:-1])
        if k in fit.weights:
            weights = fit.weights[k][order].tolist()
            clusters = [replace(c, weight=w) for c, w in zip(clusters, weights, strict=True)]
        if k in fit.medoids:
            rows = problem.train[sample[fit.medoids[k][order]]].tolist()
            clusters = [replace(c, medoid=row) for c, row in zip(clusters, rows, strict=True)]
        if classes:
            shown = np.minimum(codes, len(classes) - 1)
            counts = cross_counts(own, shown, (len(clusters), len(classes))).tolist()
            clusters = [replace(c, classes=tuple(n)) for c, n in zip(clusters, counts, strict=True)]
        solutions[k] = Solution(
            clusters=tuple(clusters),
            noise=int(np.count_nonzero(own < 0)),
            silhouette=mean_of(values[k][0]),
            inertia=fit.inertia[k] if fit.inertia else _inertia(problem, X, fit, k),
            bic=fit.bic.get(k),
            agreement=adjusted_rand_score(codes[codes >= 0], own[codes >= 0]) if classes else None,
            branches=tuple(numbers[k][:-1].tolist()) if fit.tree else (),
        )

    axes, places = _map(problem, X, solutions)
    arrays = {"labels": {str(solutions[k].k): own for k, own in labels.items()}, "map": places}
    pool = sample_rows(len(X), round(method.checked_rows / RESAMPLED), seed)
    checked = sample_rows(len(X), method.checked_rows, seed)
    curve = fit.k_distances
    return Found(
        preparation=preparation,
        arrays=arrays | _prototypes(problem, fit, numbers),
        solutions=solutions,
        params=problem.params | fit.params,
        classes=classes,
        axes=axes,
        tree=fit.tree,
        radius=next(iter(fit.assigners.values())).radius,
        k_distances=() if curve is None else _quantiles(curve, 101),
        one_cluster_bic=fit.bic.get(1),
        checks=fitting.for_checks(settings, fit, len(pool) * RESAMPLED / len(sample)),
        pool=X[pool],
        pool_labels={k: own[pool] for k, own in labels.items()},
        categories=_categories(preparation, X[pool], metric),
        crossings=crossings(
            all_distances(X[checked], metric), {k: own[checked] for k, own in labels.items()}
        ),
    )


def _quantiles(values: Array, count: int) -> tuple[float, ...]:
    known = values[~np.isnan(values)]
    return tuple(np.quantile(known, np.linspace(0, 1, count)).tolist()) if len(known) else ()


def _clusters(
    problem: ClusterProblem, labels: Array, k: int, scored: Array, values: Array, within: Array
) -> list[Cluster]:
    clusters, of_scored = [], labels[scored]
    for label, size in enumerate(np.bincount(labels[labels >= 0], minlength=k).tolist()):
        own = of_scored == label
        central = scored[own][np.argsort(within[own], kind="stable")]
        typical = central if len(central) else np.flatnonzero(labels == label)
        cluster = Cluster(
            number=label + 1,
            size=size,
            silhouette=mean_of(values[own]),
            quantiles=_quantiles(values[own], 21)[::-1],
            typical=tuple(problem.train[typical[:TYPICAL_ROWS]].tolist()),
        )
        clusters.append(cluster)
    return clusters


def _inertia(problem: ClusterProblem, X: Array, fit: Fit, k: int) -> float | None:
    """Return the total distance to the medoids, mismatches with the modes, or sum of squares."""
    if problem.model in ("k-medoids", "k-modes"):
        total = float(nearest(X, fit.assigners[k].points, problem.metric)[1].sum())
        return float(round(total * X.shape[1])) if problem.model == "k-modes" else total
    if problem.metric != "euclidean":
        return None
    labels = fit.labels[k]
    groups = (X[labels == label] for label in np.unique(labels[labels >= 0]))
    return float(sum(rows.var(axis=0).sum() * len(rows) for rows in groups))


def _classes(problem: ClusterProblem) -> tuple[tuple[str, ...], Array]:
    """Return the label's classes as they are shown, and each row's code, or -1 if it has none."""
    if problem.label is None:
        return (), np.empty(0, dtype=int)
    values = problem.table.frame[problem.label].iloc[problem.train]
    is_numeric = problem.table.columns[problem.label].kind is Kind.NUMERIC
    if is_numeric and values.nunique() > MOST_CLASSES:
        edges = np.unique(values.quantile([0.25, 0.5, 0.75]))
        names = [*(f"≤ {number(edge)}" for edge in edges), f"> {number(edges[-1])}"]
        return tuple(names), np.where(values.isna(), -1, np.searchsorted(edges, values))
    counts = values.value_counts()
    levels = counts.index[counts > 0].tolist()
    levels = levels if len(levels) > MOST_CLASSES else sorted(levels)
    names = [number(level) if is_numeric else str(level) for level in levels]
    if len(names) > MOST_CLASSES:
        names[MOST_CLASSES - 1 :] = ["(other)"]
    return tuple(names), pd.Index(levels).get_indexer(pd.Index(values))


def _prototypes(
    problem: ClusterProblem, fit: Fit, numbers: dict[int, Array]
) -> dict[str, dict[str, Array]]:
    """Return what assigns new rows, as plain arrays. The fitted rows are stored only once."""
    groups = {}
    for k, assigner in fit.assigners.items():
        own = {"points": assigner.points, "labels": numbers[k][assigner.labels]}
        if assigner.whitening is not None and assigner.offsets is not None:
            own |= {"whitening": assigner.whitening, "offsets": assigner.offsets}
        if problem.method.is_tree:
            groups["points"] = {"points": own.pop("points")}
        groups[f"prototypes-{len(numbers[k]) - 1}"] = own
    return groups


def _map(
    problem: ClusterProblem, X: Array, solutions: dict[int, Solution]
) -> tuple[tuple[str, str], dict[str, Array]]:
    """Return the axes' labels, and the places of a sample that has some rows of every cluster."""
    typical = [c.typical[0] for s in solutions.values() for c in s.clusters if c.typical]
    rows = np.union1d(
        sample_rows(len(X), MAPPED_ROWS, problem.spec.seed), np.searchsorted(problem.train, typical)
    ).astype(int)
    features = problem.features
    kinds = {problem.table.columns[name].kind for name in features}
    if len(features) <= 2 and kinds == {Kind.NUMERIC}:
        own = problem.X.iloc[problem.train[rows]].to_numpy(dtype=float)
        places, axes = np.column_stack([own, problem.train[rows] + 1]), (*features, "row")
    elif problem.metric == "euclidean" and X.shape[1] > 1:
        pca = PCA(2, random_state=problem.spec.seed)
        places = pca.fit_transform(X[rows])
        shares = enumerate(pca.explained_variance_ratio_, start=1)
        axes = tuple(f"component {at} ({percent(share)})" for at, share in shares)
    else:
        # This is classical MDS, whose own class finds every eigenvector and not just two.
        scaling = KernelPCA(2, kernel="precomputed", random_state=problem.spec.seed)
        places = scaling.fit_transform(all_distances(X[rows], problem.metric) ** 2 / -2)
        axes = ("coordinate 1", "coordinate 2")
    return (axes[0], axes[1]), {"row": rows, "x": places[:, 0], "y": places[:, 1]}


def _categories(preparation: Any, X: Array, metric: str) -> Array:
    if metric == "hamming":
        return np.arange(X.shape[1]) + 1
    encoded = np.zeros(X.shape[1], dtype=bool)
    for branch, columns in preparation["prepare"].output_indices_.items():
        encoded[columns] |= branch.startswith("categories")
    # Each row has one level of each category, so counting them along a row tells them apart.
    return np.where(encoded, ((X != 0) & encoded).cumsum(axis=1).max(axis=0), 0)
