"""`score`, `drift` and `retrain --append`."""

import numpy as np
import pandas as pd
import pytest
from sklearn import metrics

import foldwise


def month(seed, rows=300, shift=0.0, slope=2.0):
    random = np.random.default_rng(seed)
    x, colour = random.normal(shift, 1, rows).round(5), random.choice(["red", "blue"], rows)
    signal = slope * (x - shift) + random.normal(size=rows)
    return pd.DataFrame({"x": x, "colour": colour, "left": np.where(signal > 0.8, "yes", "no")})


def codes(document):
    return [alert["code"] for alert in document["alerts"]]


@pytest.fixture
def run(shell):
    month(0).to_csv("january.csv", index=False)
    return shell.train("january.csv", "--target", "left", "--threshold", 0.3)["run"]


def given(shell, *more, **columns):
    pd.DataFrame(columns).to_csv("given.csv", index=False)
    return shell.json("score", "given.csv", "--actual", "a", "--predicted", "p", *more)


def test_the_textbooks_two_examples(shell):
    found = given(shell, a=[3, -0.5, 2, 7], p=[2.5, 0, 2, 8.5])
    assert found["scores"][0]["metrics"]["mse"] == 0.6875
    counts = [120, 30, 50, 800]
    for yes, no in ((1, 0), ("spam", "ham")):
        actual, predicted = np.repeat([yes, yes, no, no], counts), np.repeat([yes, no] * 2, counts)
        found = given(shell, a=actual, p=predicted)
        scores = found["scores"][0]["metrics"]
        shown = [round(scores[name], 3) for name in ("accuracy", "precision", "recall", "f1")]
        assert shown == [0.92, 0.706, 0.8, 0.75]
        assert found["scores"][0]["confusion"] == [[800, 50], [30, 120]]
        assert (found["rows"], found["baseline"]["metrics"]["accuracy"]) == (1000, 0.85)


def test_probabilities_are_scored_as_probabilities(shell):
    actual, shares = ["no", "yes", "no", "yes", "no", None], [0.1, 0.8, 0.6, 0.4, 0.2, 0.5]
    found = given(shell, "--threshold", 0.3, a=actual, p=shares)
    scores, truth = found["scores"][0]["metrics"], [0, 1, 0, 1, 0]
    assert scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(truth, shares[:5]))
    assert scores["brier"] == pytest.approx(metrics.brier_score_loss(truth, shares[:5]))
    assert scores["recall"] == 1
    assert "unscored-rows" in codes(found)
    for view in shell.json("score", "given.csv", "--actual", "a", "--predicted", "p", "--views"):
        shell.run("score", "given.csv", "--actual", "a", "--predicted", "p", "--view", view)


def test_each_class_may_have_a_column_of_probabilities():
    table = pd.DataFrame({"y": [*"abc"], "p_c": [0.1, 0.5, 0.8], "p_a": [0.7, 0.1, 0.1]})
    table["p_b"] = 1 - table.p_a - table.p_c
    found = foldwise.score(table, actual="y", predicted=["p_c", "p_a", "p_b"]).to_dict()
    expected = metrics.log_loss(table.y, table[["p_a", "p_b", "p_c"]])
    assert found["scores"][0]["metrics"]["log_loss"] == pytest.approx(expected)


def test_labels_that_are_only_predicted_or_spelled_otherwise_are_scored(shell):
    found = given(shell, a=["cat", "dog", "cat", "owl"], p=["Cat", "fox", "cat", "owl"])
    assert found["classes"] == ["cat", "dog", "fox", "owl"]
    assert found["scores"][0]["metrics"]["accuracy"] == 0.75


def test_a_stored_model_scores_as_it_predicts(shell, run):
    later = month(1)
    later.to_csv("february.csv", index=False)
    found = shell.json("score", "february.csv", "--run", run)
    predicted, scores = foldwise.load(run).predict(later), found["scores"][0]
    assert scores["run"] == run
    assert (
        scores["confusion"] == metrics.confusion_matrix(later.left, predicted.prediction).tolist()
    )
    auc = metrics.roc_auc_score(later.left, predicted.probability_yes)
    assert scores["metrics"]["roc_auc"] == pytest.approx(auc)
    assert scores["interval"][0] < auc < scores["interval"][1]
    assert codes(found) == []
    assert "Deciles of 30 rows" in foldwise.load(run).score(later).view("gains")


def test_sealed_rows_count_as_a_look_and_fitted_rows_are_named(shell, run):
    found = shell.json("score", "january.csv", "--run", run)
    assert {"fitted-rows", "sealed-rows"} <= set(codes(found))
    assert (found["scores"][0]["fitted"], found["unfitted_rows"]) == (240, 60)
    test = shell.json("show", run, "--test")["test"]
    assert test["looks"] == 2
    assert found["scores"][0]["score"] == pytest.approx(test["metrics"]["roc_auc"])


def test_a_shifted_month_drifts_scores_lower_and_is_learned(shell, run, tmp_path):
    month(2, 900, shift=1.0, slope=-2.0).to_csv("march.csv", index=False)
    drift = shell.json("drift", run, "march.csv")
    assert drift["drifted"]
    assert [(one["name"], one["drifted"]) for one in drift["columns"]] == [
        ("x", True),
        ("colour", False),
    ]
    assert drift["columns"][0]["importance"] > 0.9
    assert "drifted from the training rows: x" in shell.run("predict", run, "march.csv").stderr
    assert {"drift", "score-drop"} <= set(codes(shell.json("score", "march.csv", "--run", run)))

    (tmp_path / "january.csv").unlink()
    new = shell.json("retrain", run, "--append", "march.csv")
    assert new["run"] != run
    assert new["rows"]["train"] + new["rows"]["test"] == 1200
    both = shell.json("score", "march.csv", "--run", run, "--run", new["run"])
    assert both["scores"][1]["difference_interval"][0] > 0
    assert 0 < both["unfitted_rows"] <= 900 - both["scores"][1]["fitted"]


def test_a_test_file_that_is_appended_is_no_longer_the_test_set():
    run = foldwise.train(month(0), target="left", test_file=month(1), folds=2, jobs=1)
    assert run.retrain(append=month(1)).to_dict()["rows"]["test"] == 120
    assert run.retrain(append=month(2)).to_dict()["rows"]["test"] == 300


def test_random_labels_do_not_beat_the_baseline_though_their_f1_is_higher(shell):
    actual, guessed = np.random.default_rng(0).choice([*"abc"], (2, 300))
    found = given(shell, a=actual, p=guessed)
    assert found["scores"][0]["interval"][0] > found["baseline"]["metrics"]["f1"]
    assert codes(found) == ["no-better-than-baseline"]


def test_a_few_equal_rows_among_very_many_are_no_look(shell, run):
    later = month(5, 30_000)
    assert later.merge(month(0), on=["x", "colour"]).size
    assert codes(foldwise.load(run).score(later, metric="accuracy").to_dict()) == []
    with_old = pd.concat([later, month(0)[:100]])
    assert "sealed-rows" in codes(foldwise.load(run).score(with_old, metric="accuracy").to_dict())


def test_a_class_that_the_model_never_saw_is_a_mistake():
    run = foldwise.train("iris", target="species", folds=2, jobs=1)
    new = pd.DataFrame({"sepal_length": [5.01, 5.02], "sepal_width": 3.4, "petal_length": 1.5})
    new = new.assign(petal_width=0.2, species=["SETOSA", "pumila"])
    found = run.score(new).to_dict()
    assert found["scores"][0]["metrics"]["accuracy"] == 0.5
    assert "unfamiliar-rows" in codes(found)


def test_what_cannot_be_scored_is_refused_with_its_cause(shell, run):
    month(1).drop(columns="left").to_csv("unlabelled.csv", index=False)
    month(1).replace({"yes": "gone", "no": "here"}).to_csv("respelled.csv", index=False)
    assert 'lacks "left"' in shell.refusal("score", "unlabelled.csv", "--run", run)
    assert 'lacks "left"' in shell.refusal("retrain", run, "--append", "unlabelled.csv")
    assert "as they were in training" in shell.refusal("score", "respelled.csv", "--run", run)
    assert "either --run" in shell.refusal("score", "january.csv")
    words = ("score", "january.csv", "--actual", "left", "--predicted", "x")
    assert "probabilities from 0 to 1" in shell.refusal(*words)
    assert "no file" in shell.refusal("drift", "december", "january.csv")


@pytest.mark.sweep
@pytest.mark.parametrize(
    "options",
    [
        {"target": "size", "time": "day", "weight": "w", "derive": {"twice": "x * 2"}},
        {"target": "size", "bin_target": "2,3", "group": "shop", "where": "x>-1"},
        {"target": ["left", "colour"], "features": "x"},
    ],
    ids=["time", "binned", "multilabel"],
)
def test_every_view_of_new_rows_is_drawn_and_the_new_runs_script_runs(options, tmp_path):
    import runpy

    from foldwise.analyses.supervised.monitoring.score_views import views_of

    def table(seed):
        rows, days = month(seed), pd.date_range(f"202{seed}-01-01", periods=300)
        size = np.exp(1 + rows.x / 3 + np.random.default_rng(seed + 9).normal(0, 0.2, 300))
        shops = [f"s{n % 30}" for n in range(300)]
        rows = rows.assign(size=size.round(2), day=days, w=np.arange(300) % 3 + 1, shop=shops)
        rows.to_csv(path := tmp_path / f"{seed}.csv", index=False)
        return path

    run = foldwise.train(table(0), folds=2, jobs=1, **options)
    report = run.score(table(1))
    assert report.to_dict()["rows"] == 300
    assert all(report.view(name) for name in ("overview", *views_of(report._scoring)))
    assert run.drift(table(1)).to_dict()["drifted"] == ("where" in options)
    new = run.retrain(append=table(1))
    found = runpy.run_path(str(new.export("script", tmp_path / "again.py")))
    metric = new.to_dict()["metric"]
    assert found["cv_scores"][metric] == pytest.approx(new.to_dict()["cv"]["metrics"][metric])
