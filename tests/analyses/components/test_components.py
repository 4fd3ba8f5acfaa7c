import runpy

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler

import foldwise
from foldwise.analyses import matrix
from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.errors import InputError
from foldwise.recipe.read import read_shaped
from foldwise.registry import find_analysis


def noise(rows, columns, seed=0):
    values = np.random.RandomState(seed).randn(rows, columns)
    return pd.DataFrame(values, columns=[f"x{at}" for at in range(columns)])


def two_factors(rows=300):
    """Six columns: three follow one hidden factor, and three another."""
    factors = np.random.RandomState(1).randn(rows, 2)
    return 0.5 * noise(rows, 6) + factors.repeat(3, axis=1)


def codes(found):
    return [alert["code"] for alert in found["alerts"]]


def coordinates(run, rows):
    return run.predict(rows).filter(regex=r"^component_")


def test_us_arrests_has_the_published_shares_and_loadings(data):
    found = foldwise.components(data / "USArrests.csv", jobs=1).to_dict()
    assert found["explained_variance_ratio"] == pytest.approx(
        [0.620, 0.247, 0.089, 0.043], abs=6e-4
    )
    first = {"Murder": 0.536, "Assault": 0.583, "UrbanPop": 0.278, "Rape": 0.543}
    assert found["loadings"][0] == pytest.approx(first, abs=6e-4)
    assert found["real"] == 1


def test_coordinates_are_scikit_learns_on_standardised_numbers_and_flags():
    frame = two_factors().assign(flag=lambda own: (own["x0"] > 0).astype(int))
    run = foldwise.components(frame.assign(kind=["a", "b", "c"] * 100), jobs=1)
    expected = PCA().fit_transform(StandardScaler().fit_transform(frame))
    np.testing.assert_allclose(coordinates(run, frame), expected, atol=1e-8)
    found = run.to_dict()
    assert (found["real"], found["left_out"]) == (2, {"kind": "a category"})
    assert "by kind" in run.view("map")


@pytest.mark.parametrize("shape", [(200, 2), (500, 10), (30, 80)])
def test_noise_has_no_structure(shape):
    found = foldwise.components(noise(*shape), jobs=1).to_dict()
    assert found["real"] == 0
    assert "no-structure" in codes(found)


def test_the_levels_of_one_category_are_not_structure_but_related_categories_are():
    random = np.random.RandomState(0)
    frame = pd.DataFrame({name: random.choice(list("abc"), 300) for name in "pqr"})
    found = foldwise.components(frame, jobs=1).to_dict()
    assert "no-structure" in codes(found)
    assert len(found["explained_variance_ratio"]) == 6  # three levels vary in two directions
    frame["q"] = frame["p"].where(random.rand(300) < 0.6, frame["q"])
    assert foldwise.components(frame, jobs=1).to_dict()["real"] == 2


def test_structure_is_found_behind_a_feature_with_a_larger_variance():
    frame = two_factors().assign(large=100 * noise(300, 1, seed=5)["x0"])
    assert foldwise.components(frame, scale="none", jobs=1).to_dict()["real"] == 2


@pytest.mark.parametrize(("asked", "kept"), [(1, 1), (0.8, 2)])
def test_a_count_or_a_share_limits_the_components(asked, kept):
    run = foldwise.components(two_factors(), components=asked, jobs=1)
    assert coordinates(run, two_factors()).shape == (300, kept)
    assert run.to_dict()["real"] == 2
    assert "component 1" in run.view("map")


@pytest.mark.parametrize(
    ("options", "message"),
    [({"components": 7}, "at most 6 components"), ({"features": "x0"}, "need two features")],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(InputError, match=message):
        foldwise.components(two_factors(), **options)


@pytest.mark.parametrize("analysis", ["components", "anomalies", "clusters"])
def test_a_column_derived_from_the_label_is_left_out_unless_it_is_named(analysis):
    def problem(**options):
        derive = {"hint": "length(species) + sepal_width", "area": "petal_length * petal_width"}
        given = {"analysis": analysis, "file": "iris", "label": "species", "derive": derive}
        spec = make_spec(given | options)
        return find_analysis(analysis).setup(read_shaped("iris", spec.reading, spec.recipe), spec)

    assert problem().left_out["hint"] == "made from the same values as species"
    assert "area" in problem().features
    assert problem(features="hint,area").features == ("hint", "area")


@pytest.mark.filterwarnings("ignore:.*has no file of its own")
def test_the_script_repeats_a_sampled_run_of_mixed_columns(tmp_path, monkeypatch):
    monkeypatch.setattr(matrix, "MOST_CELLS", 4000)
    rows = read_table("churn").frame
    options = {"encode": "onehot", "where": "age > 25", "label": "churned"}
    run = foldwise.components("churn", **options, jobs=1)
    assert "sampled" in codes(run.to_dict())
    path = run.export("script", tmp_path / "again.py")
    assert "import foldwise" not in path.read_text()
    assert "from foldwise" not in path.read_text()
    monkeypatch.chdir(tmp_path)
    script = runpy.run_path(str(path))
    expected = run.to_dict()["explained_variance_ratio"]
    assert script["explained_variance_ratio"] == pytest.approx(expected)
    expected = coordinates(run, rows[rows["age"] > 25])
    np.testing.assert_allclose(script["predict"](script["data"]), expected, atol=1e-8)


def test_every_view_draws_and_the_report_holds_them(tmp_path):
    run = foldwise.components("iris", jobs=1)
    assert "+petal_length" in run.view()
    assert "2 for 95%" in run.view("scree")
    assert "Component 2: 22.9%" in run.view("loadings", component="2")
    assert "sepal_width" in run.view("all-loadings")
    assert "≤ 5.1" in run.view("map", column="sepal_length", axes="2,3")
    assert "virginica" in run.view("t-sne")
    assert "Scree" in run.export("report", tmp_path / "report.html").read_text()
