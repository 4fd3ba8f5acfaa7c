"""What a run's JSON says that the model learned, against published figures."""

import subprocess
import sys

import pytest

from foldwise.engine.explanations import learned


def by_feature(document, key):
    return {term["feature"]: term[key] for term in document["coefficients"]}


def leaves(node):
    return sum(map(leaves, node["children"])) or 1


def test_advertising_gives_the_textbook_regression_table(explained, data):
    document = explained(data / "Advertising.csv", "Sales", model="linear", test_size=0).document()
    values = {"TV": 0.04576, "Radio": 0.18853, "Newspaper": -0.00104}
    errors = {"TV": 0.00139, "Radio": 0.00861, "Newspaper": 0.00587}
    assert document["intercept"] == pytest.approx(2.939, abs=5e-4)
    assert by_feature(document, "value") == pytest.approx(values, abs=5e-6)
    assert by_feature(document, "std_error") == pytest.approx(errors, abs=5e-6)
    assert by_feature(document, "p_value")["Newspaper"] == pytest.approx(0.860, abs=5e-4)
    assert list(by_feature(document, "vif").values()) == pytest.approx(
        [1.005, 1.145, 1.145], abs=5e-4
    )
    assert [each["feature"] for each in document["importances"]] == ["TV", "Radio", "Newspaper"]


def test_the_hitters_lasso_has_its_zeros_and_no_p_values(explained, data):
    options = {"drop": "League,Division,NewLeague", "test_size": 0.25, "seed": 10}
    run = explained(data / "Hitters.csv", "Salary", model="lasso", params={"alpha": 6}, **options)
    document = run.document()
    zeros = {name for name, value in by_feature(document, "value").items() if value == 0}
    assert zeros == {"Runs", "RBI", "Years", "CAtBat", "CHits"}
    assert set(by_feature(document, "p_value").values()) == {None}


def test_play_tennis_gives_the_textbook_tree(explained, data):
    run = explained(data / "play-tennis.csv", "PlayTennis", model="id3", test_size=0)
    root = run.document()["tree"]
    assert (root["feature"], leaves(root)) == ("Outlook", 5)
    assert (root["impurity"], root["gain"]) == pytest.approx((0.940, 0.247), abs=5e-4)


def test_wine_gives_the_ordinal_coefficients(explained, data):
    options = {"features": "alcohol,volatile acidity", "model": "ordinal-logistic", "test_size": 0}
    document = explained(data / "winequality-red.csv", "quality", **options).document()
    expected = {"alcohol": 0.935, "volatile acidity": -4.043}
    assert by_feature(document, "value") == pytest.approx(expected, abs=1e-3)


def test_several_equations_are_told_apart_by_class(explained, mixed):
    document = explained(mixed("multiclass")).document()
    classes = {term["class"] for term in document["coefficients"]}
    assert classes == set(document["intercept"]) == {"ant", "bee", "cat"}


def test_a_large_table_keeps_its_coefficients_and_skips_what_is_slow(explained, mixed, monkeypatch):
    monkeypatch.setattr(learned, "MOST_CELLS", 10)
    document = explained(mixed("regression")).document()
    assert document["importances"] is None
    assert set(by_feature(document, "std_error").values()) == {None}
    assert by_feature(document, "value")["w [kg]"] == pytest.approx(10, abs=2)


def test_training_does_not_import_statsmodels():
    script = (
        "import sys, foldwise\n"
        "foldwise.train('iris', target='species', params={'C': 'inf'}, jobs=1)\n"
        "sys.exit('statsmodels' in sys.modules)"
    )
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
