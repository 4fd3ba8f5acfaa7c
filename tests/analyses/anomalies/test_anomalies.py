import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import IsolationForest
from sklearn.metrics import roc_auc_score
from sklearn.neighbors import LocalOutlierFactor
from sklearn.preprocessing import StandardScaler

import foldwise
from foldwise.analyses import matrix
from foldwise.errors import InputError
from foldwise.views.result_view import find_view
from foldwise.views.stored import run_context

FOREST = {"model": "isolation-forest", "params": {"n_estimators": 50}, "jobs": 1}
FACTOR = {"model": "local-outlier-factor", "jobs": 1}
BOTH = pytest.mark.parametrize("options", [FOREST, FACTOR], ids=["forest", "factor"])


def noise(rows=400, seed=0):
    return pd.DataFrame(np.random.RandomState(seed).randn(rows, 4), columns=list("abcd"))


def planted():
    frame = noise()
    frame.loc[6, "b"], frame.loc[41, "d"] = 15, -15
    return frame


def codes(found):
    return [alert["code"] for alert in found["alerts"]]


@pytest.mark.sweep
def test_the_forest_finds_the_calcifications_of_mammography(data):
    path = data / "mammography.csv"
    label = foldwise.describe(path).to_dict()["columns"][-1]["name"]
    found = foldwise.anomalies(path, label=label, jobs=1).to_dict()
    assert found["roc_auc"] == pytest.approx(0.86, abs=0.02)
    assert found["baseline"]["precision_at_top"] == pytest.approx(260 / 11183)


@BOTH
def test_wrong_values_rank_first_with_their_columns(options):
    run = foldwise.anomalies(planted(), **options)
    found = run.to_dict()
    assert {odd["row"]: odd["reasons"] for odd in found["top"][:2]} == {7: ["b"], 42: ["d"]}
    assert "no-structure" not in codes(found)
    scored = run.predict(planted(), top=2, reasons=1).sort_index()
    assert scored["reason_1"].str.split(r" \(usually").str[0].tolist() == ["b = 15", "d = -15"]
    assert scored["anomaly_score"].max() == pytest.approx(found["top"][0]["score"])


def test_the_scores_are_scikit_learns():
    X, new = StandardScaler().fit_transform(noise()), noise(20, seed=1)
    forest = IsolationForest(n_estimators=50, max_samples=400, random_state=3).fit(X)
    ours = foldwise.anomalies(noise(), seed=3, **FOREST).predict(noise())
    np.testing.assert_allclose(ours["anomaly_score"], -forest.score_samples(X))
    run, factor = foldwise.anomalies(noise(), **FACTOR), LocalOutlierFactor(novelty=True).fit(X)
    fitted = -factor.negative_outlier_factor_
    np.testing.assert_allclose(run.predict(noise())["anomaly_score"], fitted)
    unseen = -factor.score_samples(StandardScaler().fit(noise()).transform(new))
    np.testing.assert_allclose(run.predict(new)["anomaly_score"], unseen)


def test_the_forest_ranks_a_far_value_that_few_trees_or_none_have_seen():
    frame = pd.DataFrame(np.random.RandomState(0).randn(2000, 30)).add_prefix("x")
    frame.loc[5, "x2"] = 40
    run = foldwise.anomalies(frame, params={"n_estimators": 20, "max_samples": 64}, jobs=1)
    first = run.to_dict()["top"][0]
    assert (first["row"], first["reasons"]) == (6, ["x2"])
    scores = run.predict(frame[:3].assign(x7=[0, 20, 2000]))["anomaly_score"]
    assert scores[0] < 0.6 < scores[1] < scores[2] <= 1


@BOTH
def test_nothing_stands_out_of_a_stretched_normal_cloud(options):
    frame = noise().assign(b=lambda own: 50 * own["a"] + 20 * own["b"])
    found = foldwise.anomalies(frame, **options).to_dict()
    assert "no-structure" in codes(found)
    assert found["standing_out"] == 0


def test_a_usual_value_that_does_not_fit_its_row_is_said_to():
    frame = noise().assign(b=lambda own: own["a"] + 0.05 * own["b"])[["a", "b"]]
    frame.loc[9] = 1.2, -1.2
    [first, *_] = foldwise.anomalies(frame, **FACTOR).to_dict()["top"]
    assert (first["row"], sorted(first["reasons"])) == (10, ["a", "b"])
    assert all("would fit" in words for words in first["why"])


def test_many_copies_of_a_row_make_neither_it_nor_its_neighbours_odd():
    frame = pd.concat([planted(), pd.DataFrame(0.0, range(200), list("abcd"))], ignore_index=True)
    top = foldwise.anomalies(frame, **FACTOR).to_dict()["top"]
    assert {odd["row"] for odd in top[:2]} == {7, 42}


def test_a_rare_level_is_a_reason_and_many_levels_hide_no_wrong_value():
    frame = planted().assign(shop=[f"s{at % 40}" for at in range(400)], card="chip")
    frame.loc[::2, "card"] = "tap"
    frame.loc[99, "card"] = "typed"
    top = foldwise.anomalies(frame, jobs=1).to_dict()["top"]
    assert {odd["row"]: odd["reasons"][0] for odd in top[:3]} == {7: "b", 42: "d", 100: "card"}


def test_a_label_scores_the_ranking_beside_chance_and_is_not_a_feature():
    frame = noise().assign(fault=[1.0] * 20 + [0.0] * 370 + [None] * 10)
    frame.loc[:19, ["a", "b"]] *= 4
    run = foldwise.anomalies(frame, label="fault", **FOREST)
    found, scored = run.to_dict(), run.predict(frame).dropna()
    assert found["features"] == list("abcd")
    assert found["roc_auc"] == pytest.approx(
        roc_auc_score(scored["fault"], scored["anomaly_score"])
    )
    precision = scored.nlargest(20, "anomaly_score")["fault"].mean()
    assert found["precision_at_top"] == pytest.approx(precision)
    assert found["baseline"]["precision_at_top"] == pytest.approx(20 / 390)
    assert "no-structure" not in codes(found)
    other = foldwise.anomalies(frame, label="fault", positive=0, **FACTOR).to_dict()
    assert other["roc_auc"] < 0.5
    assert "no-structure" in codes(other)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"label": "a"}, "has 400 values"),
        ({"positive": "x"}, "Give both"),
        ({"label": "kind", "positive": "z"}, 'no class "z"'),
    ],
)
def test_a_label_that_marks_nothing_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        foldwise.anomalies(noise().assign(kind=["x", "y"] * 200), **options)


@BOTH
@pytest.mark.filterwarnings("ignore:.*has no file of its own")
def test_the_script_repeats_a_sampled_run(options, tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "MOST_CELLS", 6000)
    run = foldwise.anomalies("payments", label="fraud", where="hour > 1", **options)
    found = run.to_dict()
    assert "sampled" in codes(found)
    path = run.export("script", tmp_path / "again.py")
    assert "import foldwise" not in path.read_text()
    assert "from foldwise" not in path.read_text()
    monkeypatch.chdir(tmp_path)
    script = runpy.run_path(str(path))
    assert script["roc_auc"] == pytest.approx(found["roc_auc"])
    scores = [odd["score"] for odd in found["top"]]
    assert script["ranked"]["anomaly_score"][:100].tolist() == pytest.approx(scores)


def test_ranked_rows_open_their_records_and_the_report_lists_none(tmp_path):
    frame = planted().assign(fault=lambda own: np.where(own.abs().max(axis=1) > 3, "yes", "no"))
    frame.loc[6, "b"] = 987.6
    run = foldwise.anomalies(frame, label="fault", where="a > -1.5", **FACTOR)
    context = run_context(run._stored)
    [link] = find_view("ranked", context.result).draw(context).links
    opened = link.opens(0).find()
    assert (opened.positions.tolist(), opened.first_columns) == ([6], ("b",))
    [listing] = find_view("all-rows", context.result).draw(context).links
    assert listing.rows.find().positions[:2].tolist() == [6, 41]
    [bins] = find_view("scores", context.result).draw(context).links
    assert bins.opens(29).find().positions.tolist() == [6]
    assert "987.6" in run.view("why")
    report = run.export("report", tmp_path / "report.html").read_text()
    assert "ROC AUC" in report
    assert "987.6 (usually" not in report
