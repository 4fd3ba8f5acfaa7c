"""Every release opens the stores that earlier ones wrote."""

import json
import re
import runpy
import shutil
import warnings
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.linear_model import LinearRegression

from foldwise.analyses.comparison import comparing
from foldwise.analyses.comparison.leaderboard import Standings
from foldwise.analyses.supervised.stored import predictions_of
from foldwise.api import Run
from foldwise.codegen.call import call
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.spec import Spec
from foldwise.errors import InputError, StoreError
from foldwise.runs.jobs import control, requests
from foldwise.runs.store.comparisons import comparisons
from foldwise.runs.store.root import Store
from foldwise.runs.store.state import Status
from foldwise.views.result_view import views_for


@pytest.fixture(params=["store-v1"])
def old(request, tmp_path):
    return Store(shutil.copytree(Path(__file__).parents[1] / request.param, tmp_path / "store"))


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
    assert predictions_of(binary, test=True).probability.shape == (20, 2)
    assert [trial["params"] for trial in search["search"]] == [{"max_depth": 1}, {"max_depth": 2}]
    assert np.sum(search["cv"]["confusion"]) == 120


def test_its_models_predict_as_plain_scikit_learn_does(old):
    run, iris = old.find("regression"), load_iris()
    X, y = np.column_stack([iris.data[:, :3], np.eye(3)[iris.target]]), iris.data[:, 3]
    rows = predictions_of(run).row
    expected = LinearRegression().fit(X[rows], y[rows]).predict(X)
    np.testing.assert_allclose(run.model().predict(run.table().frame), expected)


def test_its_sealed_test_set_opens_and_its_unfinished_run_resumes(old):
    assert requests.open_test(old.find("multiclass")).test.looks == 1
    assert control.resume_here(old.find("interrupted")).state().status is Status.DONE


VARIED = Path(__file__).parents[1] / "store-v1-varied"
GAVE = json.loads(VARIED.with_suffix(".json").read_text())
"""By run: the rows and scores that the release which wrote the store gave."""
NAMES = {run.name or run.header.model + "-compared": run.id for run in Store(VARIED).runs()}
UNFINISHED = ("interrupted", "cancelled", "tree-compared")
FINISHED = [name for name in NAMES if name not in UNFINISHED]


@pytest.fixture
def varied(tmp_path):
    store = Store(shutil.copytree(VARIED, tmp_path / "store"))
    return lambda name: store.run(NAMES[name])


@pytest.fixture
def other_defaults(monkeypatch):
    for name, value in {"seed": 1, "test_size": 0.4, "folds": 4, "stratify": False}.items():
        monkeypatch.setitem(Spec.__init__.__kwdefaults__, name, value)
    assert Spec().seed == 1


def score_on_test_set(run):
    return requests.open_test(run).test.scores.metrics[run.header.metric]


@pytest.mark.parametrize("name", NAMES)
def test_an_old_run_has_its_rows_and_score_whatever_the_defaults(varied, other_defaults, name):
    run, gave = varied(name), GAVE[NAMES[name]]
    for _ in ("recovered", "as stored by the recovery"):
        problem = varied(name).problem()
        assert problem.train.tolist() == gave["train_rows"]
        assert problem.test.tolist() == gave["test_rows"]
    if name in FINISHED:
        assert score_on_test_set(run) == pytest.approx(gave["test"], rel=1e-6)


def test_a_new_run_has_its_score_whatever_the_defaults_become(store, train, request):
    sealed, opened = train(model="knn"), train(model="knn", open_test=True)
    request.getfixturevalue("other_defaults")
    run = store.find(sealed.id)
    assert (run.spec.seed, run.spec.test_size) == (42, 0.2)
    assert score_on_test_set(run) == score_on_test_set(opened)
    assert (
        predictions_of(run, test=True).row.tolist()
        == predictions_of(opened, test=True).row.tolist()
    )


def test_an_old_run_keeps_its_split_when_it_is_renamed(varied, other_defaults):
    varied("by-time").rename("another")
    run = varied("by-time")
    assert (run.name, run.result().split.time) == ("another", "day")
    assert score_on_test_set(run) == pytest.approx(GAVE[run.id]["test"])


def test_an_old_run_whose_split_comes_out_differently_only_shows(varied):
    path = varied("dated").folder / "run.json"
    header = json.loads(path.read_text())
    path.write_text(json.dumps(header | {"options": header["options"] | {"seed": 1}}))
    assert varied("dated").document()["status"] == "done"
    with pytest.raises(StoreError, match="test rows come out differently"):
        varied("dated").problem()
    path.write_text(json.dumps(header | {"options": header["options"] | {"folds": 4}}))
    with pytest.raises(StoreError, match="folds come out differently"):
        varied("dated").problem()


def test_an_old_run_shows_its_overview_without_its_table(varied):
    shutil.rmtree(varied("leak").root / "tables")
    assert "ROC" in Run(varied("leak")).view()
    assert "RMSE" in Run(varied("dated")).view()


def test_old_unfinished_runs_resume_on_their_own_rows_and_columns(varied):
    features = varied("cancelled").result().features
    resumed = control.resume_here(varied("cancelled"))
    assert varied("cancelled").problem().features == resumed.result().features == features
    control.resume_here(varied("interrupted"))
    [comparison] = comparisons(resumed.root)
    comparing.resume_here(comparison)
    assert len({run.result().features for run in comparison.runs().values()}) == 1
    for name in UNFINISHED:
        run = varied(name)
        assert sorted(predictions_of(run).row) == sorted(GAVE[run.id]["train_rows"])


def test_an_old_store_that_is_read_only_predicts(varied, monkeypatch):
    expected = Run(varied("dated")).predict(varied("dated").table().frame)["prediction"]
    (varied("dated").folder / "decisions.json").unlink()

    def refuse(*_, **__):
        raise PermissionError(13, "Permission denied")

    monkeypatch.setattr(Path, "touch", refuse)
    for name in ("retrained", "logistic-compared", "dated"):
        found = Run(varied(name)).predict(varied(name).table().frame)["prediction"]
        assert not (varied(name).folder / "decisions.json").exists()
    assert found.equals(expected)


def test_the_json_never_describes_a_refit_that_differs_from_the_old_model(varied, monkeypatch):
    assert varied("dated").document()["coefficients"]
    penalised = replace(
        MEMBERS["linear"], estimator=lambda _: call("sklearn.linear_model:Ridge", 9)
    )
    monkeypatch.setitem(MEMBERS, "linear", penalised)
    assert varied("by-time").document()["coefficients"] is None


def test_an_old_look_counts_against_nearly_the_same_rows(varied, spec):
    old = varied("dated")
    options = {"target": "level", "features": "dose", "shuffle": True, "test_size": 0.18}
    new = control.run_here(Store(old.root), old.table(), spec(**options), open_test=True)
    assert new.header.split != old.header.split
    assert new.result().test.looks == 2


@pytest.mark.sweep
@pytest.mark.parametrize("name", FINISHED)
def test_an_old_run_shows_predicts_and_exports(varied, name, tmp_path):
    stored, gave = varied(name), GAVE[NAMES[name]]
    run, refusals = Run(stored).open_test(), []
    refits = ("learning-curve", "validation-curve", "importance", "bias-variance", "loss-curve")
    slow = () if name == "dated" else refits
    for view in views_for(stored.result()):
        if not view.paired and view.name not in slow:
            try:
                assert run.view(view.name)
            except InputError as error:
                refusals.append(str(error))
    assert all(re.search("numeric features|No standard errors", one) for one in refusals), refusals
    assert len(run.predict(stored.table().frame)) == len(stored.table().frame)
    run.export("model", tmp_path / "model.joblib")
    if name == "dated":
        run.export("report", tmp_path / "report.html")
    with warnings.catch_warnings(action="ignore"):
        found = runpy.run_path(str(run.export("script", tmp_path / "script.py")))
    assert len(found["train"]) == len(gave["train_rows"])
    for part in ("cv", "test"):
        assert found[f"{part}_scores"][gave["metric"]] == pytest.approx(gave[part], rel=1e-4)
