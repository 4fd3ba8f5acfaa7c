"""A clustering is an ordinary run: changed, named, compared, shown and exported."""

import json
import re
import runpy
from dataclasses import replace
from unittest.mock import Mock

import joblib
import pandas as pd
import pytest
from click.testing import CliRunner
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

import foldwise
from foldwise.analyses.clusters import running
from foldwise.analyses.clusters.methods import METHODS
from foldwise.cli import main
from foldwise.errors import InputError
from foldwise.runs.jobs import control
from foldwise.runs.store.root import Store
from foldwise.views.result_view import views_for


@pytest.fixture
def shell(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(*words, code=0):
        result = CliRunner().invoke(main, list(map(str, words)), prog_name="foldwise")
        assert result.exit_code == code, result.output
        return json.loads(result.stdout) if "--json" in words else result.output

    return run


def test_a_saved_cut_and_names_reach_predict_and_the_exports(shell, blobs):
    frame = blobs[0]
    frame.to_csv("rows.csv", index=False)
    assert shell("clusters", "rows.csv", "--model", "agglomerative", "--json")["k"] == 3
    assert "not saved" in shell("show", "last", "--view", "dendrogram", "--with", "k=5")
    found = shell("show", "last", "--save", "k=5", "--name", "2=Far out", "--json")
    assert (found["k"], found["names"][1], len(found["stability"])) == (5, "Far out", 5)

    predicted = pd.DataFrame(shell("predict", "last", "rows.csv", "--json"))
    expected = fcluster(linkage(scale(frame), "ward"), 5, "maxclust")
    assert adjusted_rand_score(expected, predicted["cluster"]) == 1
    assert (predicted["cluster_name"] == "Far out").equals(predicted["cluster"] == 2)
    for kind, file in {"clusters": "a.csv", "script": "a.py", "model": "a.joblib"}.items():
        shell("export", "last", "--as", kind, "-o", file)
    ours = ["cluster", "cluster_name"]
    assert pd.read_csv("a.csv")[ours].equals(predicted[ours])
    assert runpy.run_path("a.py")["data"][ours].equals(predicted[ours])
    assert joblib.load("a.joblib").predict(frame).tolist() == predicted["cluster"].tolist()
    assert "k = 5" in foldwise.load().export("spec", "a.toml").read_text()

    assert "no k = 40" in shell("show", "last", "--save", "k=40", code=2)
    assert "no cluster" in shell("show", "last", "--name", "9=Nine", code=2)
    assert "Two clusters" in shell("show", "last", "--name", "1=Far out", code=2)
    assert foldwise.load().save(k=3).to_dict()["names"] == ["", "", ""]
    assert foldwise.load().save({2: ""}, k=5).to_dict()["names"] == [""] * 5


@pytest.mark.parametrize(
    ("model", "most"),
    [
        pytest.param(
            name, most, marks=() if (name, most) == ("k-medoids", 90) else pytest.mark.sweep
        )
        for name in METHODS
        for most in (90, 1000)
    ],
)
def test_the_script_finds_the_same_clusters(cluster, mixed, tmp_path, monkeypatch, model, most):
    monkeypatch.setitem(METHODS, model, replace(METHODS[model], most_rows=most))
    mixed.to_csv(path := tmp_path / "rows.csv", index=False)
    options = {"drop": "a,b,c"} if model == "k-modes" else {}
    options |= {} if METHODS[model].by_density else {"k": "3..4"}
    run = cluster(path, model=model, where="b>-1.5", **options)
    script = run.export("script", tmp_path / "again.py")
    assert not re.search(r"(import|from) foldwise", script.read_text())
    names, found = runpy.run_path(str(script)), run.to_dict()
    assert (names["sizes"], names["silhouette"]) == (
        found["sizes"],
        pytest.approx(found["silhouette"]),
    )
    predicted = run.predict(mixed[mixed["b"] > -1.5])["cluster"].tolist()
    assert names["clusters"].tolist() == names["predict"](names["data"]).tolist() == predicted


def test_profiles_are_in_original_units_and_rules_are_exact(cluster, mixed):
    run = cluster(mixed, k=3)
    labels = run.predict(mixed)["cluster"]
    described = Store().run(run.id).explanation("profiles")[3].clusters
    for number, profile in enumerate(described, start=1):
        own = mixed[labels == number]
        for trait in profile.traits:
            values = (
                own[trait.feature] if trait.level is None else own[trait.feature] == trait.level
            )
            assert trait.value == pytest.approx(values.mean())
        rule = re.sub(r"([=≠]) (\w)", r"\1= '\2'", profile.rule).replace("≠", "!")
        passed = mixed.eval(rule.replace("≤", "<="), engine="python")
        assert profile.coverage == pytest.approx(passed[labels == number].mean())
        assert profile.precision == pytest.approx((labels[passed] == number).mean())
        assert min(profile.coverage, profile.precision) > 0.8


@pytest.mark.parametrize("model", ["divisive", "dbscan"])
def test_every_view_draws(cluster, mixed, model):
    run = cluster(mixed, model=model, label="shape")
    views = views_for(Store().run(run.id).result())
    assert {"dendrogram", "k-distance"} & {view.name for view in views}
    for view in views:
        assert run.view(view.name)
        if model == "divisive" and view.name != "alerts":
            assert "7 clusters, not saved" in run.view(view.name, k="7")


def test_new_rows_may_have_unseen_levels_and_missing_values(cluster, mixed):
    run = cluster(mixed, k=3)
    new = mixed.iloc[[0]].assign(shape="unseen", c=None)
    assert run.predict(new)["cluster"].tolist() == run.predict(mixed.iloc[[0]])["cluster"].tolist()


def test_another_scikit_learn_refits_the_preparation_and_keeps_the_clusters(cluster, mixed):
    run = cluster(mixed, k=3).save({1: "Many"})
    before, stored = run.predict(mixed), Store().run(run.id)
    versions = stored.versions() | {"scikit-learn": "0.1"}
    (stored.folder / "versions.json").write_text(json.dumps(versions))
    (stored.folder / "pipeline.joblib").write_bytes(b"not to be loaded")
    after = foldwise.load(run.id).predict(mixed)
    assert after.equals(before) and "refitted" in " ".join(after.attrs["notes"])


def test_compare_ranks_the_methods_with_doubtful_ones_last(shell, blobs):
    pd.concat([blobs[0], pd.DataFrame({"a": [40], "b": [40], "c": [40]})]).to_csv(
        "r.csv", index=False
    )
    board = shell(
        "compare", "r.csv", "--models", "agglomerative,hdbscan,k-modes", "--k", 2, "--json"
    )
    best, doubted, refused = board["leaderboard"]
    assert (board["analysis"], best["model"], doubted["model"]) == (
        "clusters",
        "hdbscan",
        "agglomerative",
    )
    assert doubted["mean"] > best["mean"] and "only outliers" in doubted["remark"]
    assert "categories" in refused["error"]
    assert shell("show", "last", "--json")["run"] == best["run"]
    assert "only outliers" in shell("show", board["comparison"])


@pytest.mark.sweep
def test_compare_scores_mixed_columns_by_one_distance(mixed):
    runs = foldwise.compare(mixed, k=3, jobs=1).runs
    assert set(METHODS) - set(runs) == {"k-modes", "gaussian-mixture"}
    assert {run.to_dict()["distance"] for run in runs.values()} == {"gower"}
    with pytest.raises(InputError, match="--target"):
        foldwise.compare(mixed, models=["tree"])


def test_an_interrupted_run_resumes_without_fitting_again(cluster, blobs, monkeypatch):
    whole = cluster(blobs[0], model="agglomerative").to_dict()
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(running, "structureless", Mock(side_effect=KeyboardInterrupt))
        cluster(blobs[0], model="agglomerative")
    monkeypatch.setattr(running, "find", None)
    [stopped] = (run for run in Store().runs() if not run.has_result)
    resumed = control.resume_here(stopped).document()
    assert all(resumed[key] == whole[key] for key in ("search", "stability", "sizes"))
