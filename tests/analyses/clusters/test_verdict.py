"""Noise is called noise, and real clusters are not."""

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_moons

NOISE = {
    "stretched": lambda random: random.randn(300, 2) @ [[10, 9], [0, 1]],
    "box": lambda random: random.rand(300, 2),
    "cloud": lambda random: random.randn(300, 6),
    "skewed": lambda random: random.exponential(size=(300, 3)),
    "ratings": lambda random: random.randint(1, 6, (300, 4)),
    "levels": lambda random: random.choice(list("abc"), (300, 5)),
}


def codes(run):
    return {alert["code"] for alert in run.to_dict()["alerts"]}


@pytest.mark.parametrize(
    "shape",
    [pytest.param(name, marks=pytest.mark.sweep if name != "box" else ()) for name in NOISE],
)
def test_structureless_rows_are_called_so(cluster, shape):
    run = cluster(NOISE[shape](np.random.RandomState(0)))
    assert "no-structure" in codes(run) and "No structure" in repr(run)


@pytest.mark.sweep
@pytest.mark.parametrize("shape", ["stretched", "box"])
@pytest.mark.parametrize(
    "model", ["k-medoids", "agglomerative", "divisive", "gaussian-mixture", "dbscan", "hdbscan"]
)
def test_no_method_finds_structure_in_noise(cluster, shape, model):
    assert "no-structure" in codes(cluster(NOISE[shape](np.random.RandomState(1)), model=model))


def test_real_clusters_beat_the_baseline_and_are_stable(cluster, blobs):
    run = cluster(blobs[0], k="2..5")
    found = run.to_dict()
    assert (found["sizes"], found["doubt"], codes(run)) == ([70, 50, 30], None, set())
    assert found["silhouette"] > found["baseline"]["silhouette"] + 0.2
    assert min(found["stability"]) > 0.95
    assert [each["k"] for each in found["search"]] == [2, 3, 4, 5]


def test_a_cluster_that_is_cut_in_two_is_unstable(cluster, blobs):
    found = cluster(blobs[0], model="agglomerative", k=7).to_dict()
    assert min(found["stability"]) < 0.75


@pytest.mark.parametrize("model", ["dbscan", "hdbscan"])
def test_separated_shapes_are_real_despite_a_low_silhouette(cluster, model):
    X, truth = make_moons(400, noise=0.05, random_state=0)
    frame = pd.DataFrame(X).add_prefix("x").assign(truth=truth)
    found = cluster(frame, model=model, label="truth").to_dict()
    assert (found["k"], found["doubt"], found["agreement"] > 0.95) == (2, None, True)


def test_clusters_that_follow_one_category_are_called_so(cluster):
    random = np.random.RandomState(0)
    frame = pd.DataFrame(random.randn(200, 2)).add_prefix("x")
    found = cluster(frame.assign(member=random.choice(["yes", "no"], 200))).to_dict()
    [alert] = (each for each in found["alerts"] if each["code"] == "follows-category")
    assert alert["fix"]["options"] == {"drop": ["member"]}
    assert "no-structure" in {each["code"] for each in found["alerts"]}


def test_clusters_that_only_split_off_outliers_are_called_so(cluster):
    random = np.random.RandomState(0)
    run = cluster(np.vstack([random.randn(200, 3), random.randn(3, 3) + 30]), k="2..3")
    assert (run.to_dict()["doubt"], run.to_dict()["sizes"]) == ("only outliers", [200, 3])
    assert "outlier-clusters" in codes(run)


def test_a_category_that_hides_real_clusters_is_not_called_no_structure(cluster, blobs):
    member = np.random.RandomState(0).choice(["yes", "no"], 150)
    run = cluster(blobs[0][["a", "b"]].assign(member=member), k="2..3")
    [alert] = run.to_dict()["alerts"]
    assert alert["code"] == "follows-category"
    assert alert["message"].endswith("Without it, there are 3 real clusters.")


def test_hdbscan_takes_three_rows(cluster):
    assert "no-structure" in codes(cluster(np.eye(3) + np.arange(3), model="hdbscan"))


def test_shapes_that_k_means_cannot_cut_are_not_called_no_structure(cluster):
    run = cluster(make_moons(500, noise=0.1, random_state=2)[0])
    [alert] = run.to_dict()["alerts"]
    assert (alert["code"], alert["fix"]["options"]) == ("unsuited-method", {"model": "dbscan"})
    assert "dbscan finds 2." in repr(run)
