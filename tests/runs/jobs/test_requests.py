import json
import subprocess
import sys

import numpy as np
import pytest
from sklearn.model_selection import train_test_split
from sklearn.tree import DecisionTreeClassifier

from foldwise.analyses.supervised import changes, saving
from foldwise.analyses.supervised.pipelines import pipeline_of
from foldwise.analyses.supervised.stored import predictions_of, refit_reason
from foldwise.datasets.read import read_table
from foldwise.engine.units import Candidate
from foldwise.errors import InputError
from foldwise.runs.jobs import requests


@pytest.fixture(scope="module")
def two_species(iris):
    return read_table(iris.frame.iloc[50:].astype({"species": str}))


def test_the_test_set_is_sealed_until_opened(train, iris):
    run = train()
    assert run.document()["test"] is None
    with pytest.raises(InputError, match="sealed"):
        predictions_of(run, test=True)

    X, y = iris.frame.drop(columns="species"), iris.frame["species"].astype(str)
    X_train, X_test, y_train, y_test = train_test_split(
        X, y, test_size=0.2, random_state=42, stratify=y
    )
    expected = DecisionTreeClassifier(random_state=42).fit(X_train, y_train).score(X_test, y_test)
    assert requests.open_test(run).test.scores.metrics["accuracy"] == pytest.approx(expected)
    assert predictions_of(run, test=True).row.tolist() == X_test.index.tolist()


def test_looks_are_counted_across_runs_and_outlive_them(store, train):
    first = train(open_test=True)
    assert requests.open_test(first).test.looks == 1
    store.delete(first)
    second = train(model="knn", drop="sepal_width")
    assert second.looks() == 1
    assert requests.open_test(second).test.looks == 2
    assert requests.open_test(second).test.looks == 2


def test_another_split_target_or_table_has_its_own_count(train, iris):
    train(open_test=True)
    other = read_table(iris.frame.assign(species=iris.frame["species"].str.upper()))
    for change in ({"seed": 1}, {"target": "petal_width"}, {"table": other}):
        assert train(open_test=True, **change).result().test.looks == 1


def test_reading_a_file_another_way_does_not_reset_its_looks(train, iris, spec, tmp_path):
    path = tmp_path / "flowers.csv"
    iris.frame.assign(species=iris.frame["species"].cat.codes + 5).to_csv(path, index=False)
    ways = [{}, {"na": "sepal_width=3.0"}, {"kind": "petal_width=category"}]
    ways += [{"kind": "species=numeric"}, {"kind": "species=category"}]
    for looks, way in enumerate(ways, start=1):
        table = read_table(path, spec(**way).reading)
        run = train(table=table, task="multiclass", open_test=True, **way)
        assert run.result().test.looks == looks


def test_asking_for_a_test_set_that_is_not_there_is_no_look(train):
    run = train(test_size=0)
    with pytest.raises(InputError, match="no test set"):
        requests.open_test(run)
    assert run.looks() == 0


def test_a_threshold_is_saved_with_the_run_and_its_model(store, train, two_species):
    run = train(table=two_species, model="logistic", positive="virginica", open_test=True)
    changes.set_threshold(store.find(run.id), "0.9")
    assert (run.result().threshold, run.spec.threshold) == (0.9, "0.9")
    assert run.result().test.looks == 2

    changes.retrain(run)
    for pipeline in (pipeline_of(run, all_rows=False), run.model()):
        chance = pipeline.predict_proba(two_species.frame)[:, 1]
        assert ((chance > 0.5) & (chance < 0.9)).any()
        assert ((pipeline.predict(two_species.frame) == "virginica") == (chance >= 0.9)).all()
    for held in (predictions_of(run), predictions_of(run, test=True)):
        assert (held.predicted == (held.probability[:, 1] >= 0.9)).all()


def test_retraining_uses_every_row_and_never_touches_the_scores(train):
    run, twin = train(), train()
    changes.retrain(run)
    assert run.model()[-1].tree_.n_node_samples[0] == 150
    assert pipeline_of(run, all_rows=False)[-1].tree_.n_node_samples[0] == 120
    assert requests.open_test(run).test.scores == requests.open_test(twin).test.scores


def test_an_explanation_is_computed_once(store, train):
    run = train()
    assert run.explanation("learned") is None
    computed = requests.explain(run, "learned")
    (run.folder / "pipeline.joblib").write_bytes(b"")
    assert requests.explain(store.find(run.id), "learned") == computed


def test_a_run_deleted_while_it_is_explained_stays_deleted(store, train, monkeypatch):
    run = train()
    load = saving.pipeline_of

    def load_then_delete(run, **which):
        pipeline = load(run, **which)
        store.delete(run)
        return pipeline

    monkeypatch.setattr(saving, "pipeline_of", load_then_delete)
    requests.explain(run, "learned")
    assert store.runs() == []


def test_another_scikit_learn_refits_and_says_so(store, train, iris):
    run = train(model="logistic")
    expected, result = run.model().predict_proba(iris.frame), run.result()
    (run.folder / "versions.json").write_text(
        json.dumps(run.versions() | {"scikit-learn": "0.24.2"})
    )
    (run.folder / "pipeline.joblib").write_bytes(b"only 0.24.2 could load this")
    run = store.find(run.id)
    assert run.result() == result
    assert "scikit-learn 0.24.2" in refit_reason(run)
    np.testing.assert_allclose(run.model().predict_proba(iris.frame), expected)


def test_a_blend_is_refitted_under_another_version_of_a_members_library(store, train, monkeypatch):
    pytest.importorskip("lightgbm")
    monkeypatch.setattr(
        "foldwise.engine.auto.train.follow_plan", lambda _, race: race.run(Candidate("lightgbm"))
    )
    run = train(model="auto", budget=600)
    (run.folder / "versions.json").write_text(json.dumps(run.versions() | {"lightgbm": "3.0"}))
    assert "lightgbm 3.0" in refit_reason(store.find(run.id))


def test_the_stored_pipeline_predicts_where_foldwise_cannot_be_imported(train, iris, tmp_path):
    run = train(model="logistic")
    iris.frame.to_csv(tmp_path / "iris.csv")
    script = """
import sys
sys.modules["foldwise"] = None
import joblib, pandas
print(*joblib.load(sys.argv[1]).predict(pandas.read_csv(sys.argv[2]))[[0, 149]])
"""
    command = [sys.executable, "-c", script, run.folder / "pipeline.joblib", tmp_path / "iris.csv"]
    assert subprocess.check_output(command, text=True) == "setosa virginica\n"
