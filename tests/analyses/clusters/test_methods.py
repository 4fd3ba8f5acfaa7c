"""Each method finds what its reference implementation does."""

from dataclasses import replace
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from sklearn.cluster import DBSCAN, HDBSCAN, AgglomerativeClustering, KMeans
from sklearn.datasets import load_iris
from sklearn.manifold import ClassicalMDS
from sklearn.metrics import adjusted_rand_score, silhouette_samples, silhouette_score
from sklearn.mixture import GaussianMixture
from sklearn.preprocessing import scale

from foldwise.analyses.clusters.fitting import Settings, narrowed
from foldwise.analyses.clusters.methods import METHODS
from foldwise.analyses.clusters.problem import preparation_call
from foldwise.analyses.clusters.scores import all_distances, silhouettes
from foldwise.analyses.clusters.solutions import prepared
from foldwise.codegen.call import build
from foldwise.datasets.read import read_table
from foldwise.engine.estimators.clustering import divisive, k_medoids
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.registry import find_analysis
from foldwise.runs.store.root import Store

IRIS = load_iris()


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_one_pass_gives_scikit_learns_silhouettes(metric):
    random = np.random.RandomState(0)
    X = random.randn(450, 3)
    labels = {k: random.randint(-1, k, len(X)) for k in (2, 5)}
    labels[5][labels[5] == 4], labels[5][0] = 3, 4  # a cluster of one row
    for k, (values, _) in silhouettes(X + 1e7, labels, metric).items():
        kept = labels[k] >= 0
        expected = silhouette_samples(X[kept], labels[k][kept], metric=metric)
        assert values[kept] == pytest.approx(expected, abs=1e-6)
        assert np.isnan(values[~kept]).all()


@pytest.mark.parametrize("metric", ["euclidean", "cityblock"])
def test_the_matrix_of_distances_is_scipys_despite_a_large_offset(metric):
    X = np.random.RandomState(0).randn(60, 3)
    distances, labels = all_distances(X + 1e7, metric), np.arange(60) % 3
    assert distances == pytest.approx(cdist(X, X, metric), abs=1e-6)
    [(values, _)] = silhouettes(distances, {3: labels}, "precomputed").values()
    assert values == pytest.approx(silhouette_samples(X, labels, metric=metric), abs=1e-6)


def test_narrowed_rows_keep_their_distances_and_equal_rows_stay_equal():
    settings = Settings(model="k-means", params={}, metric="euclidean", ks=(2,), seed=0)
    X = np.random.RandomState(0).randn(20, 100) + 1e4
    narrow = narrowed(X, settings)
    assert narrow.shape == (20, 19)
    assert cdist(narrow, narrow) == pytest.approx(cdist(X, X))
    X[7] = X[3]
    assert np.array_equal(*narrowed(X, settings)[[3, 7]])


def mixture(shape):
    options = {"model": "gaussian-mixture", "k": 3, "params": {"covariance_type": shape}}
    reference = GaussianMixture(3, covariance_type=shape, n_init=3, random_state=42)
    return pytest.param(options, reference, marks=() if shape == "full" else pytest.mark.sweep)


@pytest.mark.parametrize(
    ("options", "reference"),
    [
        ({"k": 3}, KMeans(3, n_init=10, random_state=42)),
        *(
            (
                {"model": "agglomerative", "k": 4, "params": {"linkage": how}},
                AgglomerativeClustering(4, linkage=how),
            )
            for how in ("ward", "complete", "average", "single")
        ),
        *map(mixture, ("full", "tied", "diag", "spherical")),
        ({"model": "dbscan", "params": {"eps": 0.6}}, DBSCAN(0.6)),
        ({"model": "hdbscan", "params": {"min_cluster_size": 8}}, HDBSCAN(8, copy=True)),
    ],
)
def test_clusters_are_scikit_learns_on_scaled_rows(cluster, options, reference):
    run, X = cluster("iris", label="species", **options), scale(IRIS.data)
    expected, found = reference.fit_predict(X), run.to_dict()
    assigned, kept = run.predict("iris")["cluster"], expected >= 0
    assert adjusted_rand_score(expected, assigned) == 1
    assert (assigned == -1).tolist() == (~kept).tolist()
    assert found["sizes"] == sorted(np.bincount(expected[kept]), reverse=True)
    assert found["sizes"] == np.bincount(assigned[kept])[1:].tolist()
    assert found["silhouette"] == pytest.approx(silhouette_score(X[kept], expected[kept]))
    assert found["agreement"] == pytest.approx(adjusted_rand_score(IRIS.target, expected))
    assert "species" not in found["features"]


def test_k_medoids_finds_the_best_of_all_choices():
    X = np.random.RandomState(3).rand(18, 2)
    distances = cdist(X, X)
    for k, medoids in k_medoids(distances, [2, 3]).items():
        best = min(distances[list(own)].min(axis=0).sum() for own in combinations(range(18), k))
        assert distances[medoids].min(axis=0).sum() == pytest.approx(best)


def test_divisive_follows_kaufman_and_rousseeuws_example():
    distances = np.zeros((5, 5))
    distances[np.triu_indices(5, 1)] = [2, 6, 10, 9, 5, 9, 8, 4, 5, 3]
    labels, parents, heights = divisive(distances + distances.T, 3)
    assert (labels.tolist(), parents, heights) == ([1, 1, 2, 0, 0], [0, 0], [10, 5])


def test_mixed_columns_get_k_medoids_by_gower_distance(cluster, mixed):
    frame = mixed.dropna()
    extras = {"id": range(len(frame)), "seen": pd.date_range("2020", periods=len(frame))[::-1]}
    run = cluster(frame.assign(**extras))
    parts = [abs(np.subtract.outer(*[frame[n].to_numpy()] * 2)) / np.ptp(frame[n]) for n in "abc"]
    parts += [np.not_equal.outer(*[frame[n].factorize()[0]] * 2) for n in ("colour", "shape")]
    gower, found = np.mean(parts, axis=0), run.to_dict()
    assert (found["model"], found["features"]) == ("k-medoids", list(frame))
    labels = run.predict(frame)["cluster"]
    assert found["silhouette"] == pytest.approx(
        silhouette_score(gower, labels, metric="precomputed")
    )
    medoids = np.array(found["medoids"]) - 1
    assert found["inertia"] == pytest.approx(gower[medoids].min(axis=0).sum())


def test_categories_get_k_modes_whose_inertia_counts_mismatches(cluster, mixed):
    frame = mixed[["colour", "shape"]].fillna("none")
    run = cluster(frame, k=3)
    groups = frame.groupby(run.predict(frame)["cluster"])
    matches = sum(rows[name].value_counts().max() for _, rows in groups for name in frame)
    assert (run.to_dict()["model"], run.to_dict()["inertia"]) == ("k-modes", frame.size - matches)


@pytest.mark.parametrize("model", ["k-medoids", "divisive", "hdbscan"])
def test_past_its_limit_a_method_samples_assigns_the_rest_and_says_so(
    cluster, blobs, monkeypatch, model
):
    monkeypatch.setitem(METHODS, model, replace(METHODS[model], most_rows=60))
    frame, truth = blobs
    found = cluster(frame.assign(truth=truth), label="truth", model=model).to_dict()
    assert (found["k"], sum(found["sizes"]) + found["noise"]) == (3, 150)
    assert found["agreement"] > 0.95
    assert "60 random rows of 150" in next(
        alert["message"] for alert in found["alerts"] if alert["code"] == "sampled"
    )


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"k": 1}, "from 2 to 100"),
        ({"k": "5..3"}, "not a count or a range"),
        ({"k": "2..90"}, "at most 30"),
        ({"k": 40, "where": "a>10"}, "at most"),
        ({"model": "dbscan", "k": 3}, "Leave out --k"),
        ({"model": "k-modes"}, "needs categories"),
        ({"params": {"eps": 1}}, 'k-means has no parameter "eps"'),
        ({"model": "hdbscan", "params": {"min_cluster_size": 999}}, "only 150 rows"),
        ({"distance": "gower", "pca": 2}, "--pca"),
    ],
)
def test_what_cannot_be_done_is_refused_in_words(cluster, blobs, options, words):
    with pytest.raises(InputError, match=words):
        cluster(blobs[0], **options)


@pytest.mark.sweep
@pytest.mark.parametrize("model", METHODS)
def test_a_few_repeated_rows_give_a_result_and_every_view(cluster, model, tmp_path):
    frame = pd.DataFrame({"a": [1.5, 1.5, 1.5, 9, 9, 4, None], "b": list("xxxyyx[")})
    run = cluster(frame, model=model, features="a,b", kind={"b": "category"})
    assert sum(run.to_dict()["sizes"]) + run.to_dict()["noise"] == len(run.predict(frame)) == 7
    assert "Map" in run.export("report", tmp_path / "r.md").read_text()


@pytest.mark.parametrize("model", ["k-means", "k-medoids", "k-modes"])
def test_a_long_table_is_prepared_as_scikit_learn_would(mixed, model):
    frame = mixed.sample(2500, replace=True, random_state=0, ignore_index=True)
    frame = frame[["colour", "shape"]] if model == "k-modes" else frame
    spec = make_spec({"analysis": "clusters", "model": model, "k": 3})
    problem = find_analysis("clusters").setup(read_table(frame), spec)
    expected = build(preparation_call(problem)).fit_transform(problem.X)
    preparation, X = prepared(problem)
    np.testing.assert_allclose(X, expected, atol=1e-12)
    np.testing.assert_allclose(preparation.transform(problem.X), expected, atol=1e-12)


@pytest.mark.parametrize("rows", [150, 300])
def test_the_map_of_mixed_columns_is_classical_scaling(cluster, mixed, rows):
    frame = mixed.sample(rows, replace=True, random_state=0, ignore_index=True)
    stored = Store().find(cluster(frame, model="k-medoids", k=3).id)
    expected = ClassicalMDS(2, metric="cityblock").fit_transform(prepared(stored.problem())[1])
    drawn = stored.arrays("map")
    np.testing.assert_allclose(np.column_stack([drawn["x"], drawn["y"]]), expected, atol=1e-6)
