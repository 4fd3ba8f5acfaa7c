"""Every release opens the stores that earlier ones wrote."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression

from foldwise.runs import jobs, requests
from foldwise.runs.comparisons import comparisons
from foldwise.runs.leaderboard import Standings
from foldwise.runs.state import Status
from foldwise.runs.store import Store


@pytest.fixture(params=["store-v1"])
def old(request, tmp_path):
    return Store(shutil.copytree(Path(__file__).with_name(request.param), tmp_path / "store"))


def test_its_runs_are_listed_newest_first(old):
    assert [(one.name, one.status, one.model) for one in old.summaries()] == [
        ("interrupted", Status.INTERRUPTED, "knn"),
        ("regression", Status.DONE, "linear"),
        ("multiclass", Status.DONE, "tree"),
        ("binary", Status.DONE, "logistic"),
        (None, Status.DONE, "tree"),
        (None, Status.DONE, "baseline"),
    ]


def test_its_comparison_ranks_its_runs(old):
    [comparison] = comparisons(old.root)
    assert [(row.model, row.status, row.tied) for row in Standings(comparison).read().rows] == [
        ("tree", Status.DONE, None),
        ("baseline", Status.DONE, False),
        ("ridge", Status.FAILED, None),
    ]


def test_its_results_show(old):
    binary, search = old.find("binary"), old.find("multiclass").document()
    assert binary.spec.threshold == "youden"
    assert binary.document()["classes"] == ["versicolor", "virginica"]
    assert binary.document()["test"]["looks"] == binary.looks() == 1
    assert binary.predictions(test=True).probability.shape == (20, 2)
    assert [trial["params"] for trial in search["search"]] == [{"max_depth": 1}, {"max_depth": 2}]
    assert np.sum(search["cv"]["confusion"]) == 120


def test_its_models_predict_as_plain_scikit_learn_does(old):
    run, iris = old.find("regression"), load_iris()
    X, y = np.column_stack([iris.data[:, :3], np.eye(3)[iris.target]]), iris.data[:, 3]
    rows = run.predictions().row
    expected = LinearRegression().fit(X[rows], y[rows]).predict(X)
    np.testing.assert_allclose(run.pipeline().predict(run.table().frame), expected)


def test_its_sealed_test_set_opens_and_its_unfinished_run_resumes(old):
    assert requests.open_test(old.find("multiclass")).test.looks == 1
    assert jobs.resume_here(old.find("interrupted")).state().status is Status.DONE
