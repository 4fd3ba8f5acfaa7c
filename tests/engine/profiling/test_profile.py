import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from foldwise.datasets.read import read_table
from foldwise.engine.data_checks import CHECKS
from foldwise.engine.options import add, make_spec
from foldwise.engine.profiling.profile import profile


def describe(source, **options):
    spec = make_spec(options)
    return profile(read_table(source, spec.reading), spec)


def flagged(found, code):
    return {name for alert in found.alerts if alert.code == code for name in alert.columns}


def test_the_document_is_strict_json_with_null_for_what_cannot_be_computed():
    frame = pd.DataFrame(
        {
            "x": [1.0, 2.0, None, 6.0, 6.0],
            "same": [3, 3, 3, 3, 3],
            "level": ["a", "b", "a", None, "a"],
            "day": pd.to_datetime(["2024-01-01", "2024-01-03", None, "2024-01-05", "2024-01-03"]),
            "none": np.nan,
        }
    )
    document = json.loads(json.dumps(describe(frame).to_dict(), allow_nan=False))
    x, _, level, day, none = document["columns"]
    assert (x["kind"], x["missing"], x["distinct"], x["top"][0]) == ("numeric", 1, 3, [6, 2])
    assert (x["mean"], x["q1"], x["median"], x["max"]) == (3.75, 1.75, 4, 6)
    assert (level["mean"], level["top"]) == (None, [["a", 3], ["b", 1]])
    assert (day["min"], day["median"], day["max"]) == ("2024-01-01", "2024-01-03", "2024-01-05")
    assert (none["kind"], none["missing"], none["min"], none["top"]) == ("empty", 5, None, [])
    assert document["correlations"]["x"] == {"x": 1, "same": None}
    assert {"code", "severity", "columns", "message"} <= set(document["alerts"][0])


def test_statistics_cover_all_rows_but_nothing_against_the_target_sees_the_test_set():
    frame = read_table("iris").frame.iloc[:, :4].set_axis(["a", "b", "c", "y"], axis=1)
    before = describe(frame, target="y")
    changed = frame.copy()
    changed.loc[before.problem.test, "a"] *= -1
    after = describe(changed, target="y")
    assert after.strengths == before.strengths
    assert after.to_dict()["pairs"] == before.to_dict()["pairs"]
    assert after.summary.columns["a"].shape.mean == pytest.approx(changed.a.mean())


def test_strengths_equal_the_textbook_measures_and_give_noise_nothing():
    rng = np.random.default_rng(0)
    x, level = rng.normal(size=900), rng.integers(3, size=900)
    y = np.exp(level - 2 * x + rng.normal(size=900))
    many = [f"level {n}" for n in rng.integers(150, size=900)]
    frame = pd.DataFrame({"many": many, "level": np.array(list("abc"))[level], "x": x, "y": y})
    first, second, third = describe(frame, target="y", test_size=0).strengths
    assert (first.column, first.value) == ("x", pytest.approx(stats.spearmanr(x, y).statistic))
    h = stats.kruskal(*(y[level == k] for k in range(3))).statistic
    assert (second.column, second.value) == ("level", pytest.approx(np.sqrt((h - 2) / 897)))
    assert third.value < 0.2  # Uncorrected, 150 levels would get 0.4.


# The others are about a recipe's steps, which only the user can mend, and an ARFF file's weights.
OF_A_FILE = [c for c in CHECKS if c not in ("unmatched-rows", "failed-rows", "row-weights")]


@pytest.fixture(scope="module")
def messy(tmp_path_factory):
    """A file that raises every alert."""
    rng, n = np.random.default_rng(0), 400
    y = rng.permutation(["common"] * 360 + ["less so"] * 37 + ["rare, very"] * 3)
    height = rng.normal(170, 9, n).round(1)
    frame = pd.DataFrame(
        {
            "id": np.arange(n),
            "clinic id": rng.integers(40, size=n),
            "same": 1,
            "outcome": pd.factorize(y)[0],
            "pulse, resting": np.where(rng.random(n) < 0.1, 0, rng.normal(70, 9, n).round(1)),
            "sparse, a=b": np.where(rng.random(n) < 0.7, np.nan, rng.random(n)),
            "city, home": rng.choice(["Oslo", "oslo", "Rome"], n),
            "street": [f"road {number}" for number in rng.integers(70, size=n)],
            "cm": height,
            "inches": height / 2.54,
            "income": rng.lognormal(9, 1.2, n),
            "weight": np.append(7000, rng.normal(70, 9, n - 1)),
            "y": y,
        }
    )
    path = tmp_path_factory.mktemp("messy") / "messy.csv"
    pd.concat([frame, frame.iloc[5:12]]).to_csv(path, index=False)
    return path


@pytest.mark.parametrize("code", OF_A_FILE)
def test_every_check_has_a_fix_that_clears_its_alert_and_leaves_the_file(messy, code):
    content, spec = messy.read_bytes(), make_spec({"target": "y"})
    alerts = [alert for alert in describe(messy, target="y").alerts if alert.code == code]
    assert alerts
    for alert in alerts:
        spec = add(spec, alert.fix.options)
    after = profile(read_table(messy, spec.reading), spec)
    assert [alert for alert in after.alerts if alert.code == code] == []
    assert messy.read_bytes() == content


def test_a_remark_on_a_column_hides_no_advice_on_it(messy):
    found = describe(messy, target="y", transform={"pulse, resting": "log"})
    assert "pulse, resting" in flagged(found, "sentinel")


def test_without_a_target_the_other_alerts_still_show(messy):
    codes = {alert.code for alert in describe(messy).alerts}
    assert codes == set(OF_A_FILE) - {"leak", "imbalance", "rare-class"}


def test_the_fix_for_a_rare_band_of_a_cut_target_can_be_posed():
    frame = pd.DataFrame({"x": np.random.default_rng(0).random(99), "y": np.arange(99)})
    found = describe(frame, target="y", bin_target="2,50")
    (alert,) = (alert for alert in found.alerts if alert.code == "rare-class")
    assert profile(found.table, add(found.spec, alert.fix.options)).problem.rows.left_out == 0


def test_profiling_imports_neither_scikit_learn_nor_scipy_stats():
    script = (
        "import sys, foldwise.engine.profiling.profile;"
        "sys.exit('sklearn' in sys.modules or 'scipy.stats' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


@pytest.mark.parametrize(
    ("file", "target", "identifiers", "leaks"),
    [
        ("breast-cancer-data.csv", "diagnosis", {"id"}, set()),
        ("titanic-train.csv", "Survived", {"PassengerId", "Name", "Ticket", "Cabin"}, set()),
        ("Advertising.csv", "Sales", {"column_1"}, set()),
        ("Hitters.csv", "Salary", {"column_1"}, set()),
        ("housing.csv", "median_house_value", set(), set()),
        ("baseball.csv", "Playoffs", set(), {"RankSeason", "RankPlayoffs"}),
        ("baseball.csv", "W", set(), set()),
        ("play-tennis.csv", "PlayTennis", set(), set()),
        ("pima-indians-diabetes.csv", "column_9", set(), set()),
        ("auto-mpg.csv", "mpg", {"car name"}, set()),
        ("bank.csv", "y", set(), set()),
        ("winequality-red.csv", "quality", set(), set()),
        ("Telco-Customer-Churn.csv", "Churn", {"customerID"}, set()),
        ("ames-train.csv", "SalePrice", {"Id"}, set()),
        ("bike-day.csv", "cnt", {"instant"}, {"casual", "registered"}),
    ],
)
def test_real_files_lose_their_identifiers_and_leaks_and_nothing_else(
    data, file, target, identifiers, leaks
):
    found = describe(data / file, target=target)
    assert (flagged(found, "identifier"), flagged(found, "leak")) == (identifiers, leaks)
    assert set(found.left_out) == identifiers | leaks


@pytest.mark.parametrize("target", [None, "column_9"])
def test_pima_zeros_stand_for_missing_but_not_in_the_first_column(data, target):
    found = describe(data / "pima-indians-diabetes.csv", target=target)
    assert flagged(found, "sentinel") == {f"column_{n}" for n in range(2, 7)}


def test_air_quality_is_told_of_its_minus_200(data):
    found = describe(data / "AirQualityUCI.csv")
    (alert,) = (alert for alert in found.alerts if alert.code == "sentinel")
    assert (alert.message.split()[0], len(alert.columns)) == ("-200", 13)
    assert flagged(found, "outliers") == set()
    date = found.to_dict()["columns"][0]
    assert (date["min"], date["max"]) == ("2004-03-10", "2005-04-04")


def test_ames_zeros_mean_none_and_not_missing(data):
    assert flagged(describe(data / "ames-train.csv"), "sentinel") == set()


def test_red_wine_has_240_duplicates(data):
    found = describe(data / "winequality-red.csv", target="quality")
    (alert,) = (alert for alert in found.alerts if alert.code == "duplicates")
    assert (found.summary.duplicates, alert.message.split()[0]) == (240, "240")


def test_hypothyroid_has_a_rare_class_and_an_empty_column(data):
    found = describe(data / "hypothyroid.arff", target="Class")
    assert (found.left_out["TBG measured"], found.left_out["TBG"]) == ("constant", "empty")
    assert any(alert.code == "rare-class" and "(2)" in alert.message for alert in found.alerts)


def test_bank_is_imbalanced(data):
    alerts = describe(data / "bank.csv", target="y").alerts
    assert any(alert.code == "imbalance" and "yes in 521" in alert.message for alert in alerts)


def test_titanic_has_its_gaps_and_mean_age(data):
    columns = {c["name"]: c for c in describe(data / "titanic-train.csv").to_dict()["columns"]}
    assert [columns[name]["missing"] for name in ("Age", "Cabin", "Embarked")] == [177, 687, 2]
    assert columns["Age"]["mean"] == pytest.approx(29.699, abs=5e-4)
