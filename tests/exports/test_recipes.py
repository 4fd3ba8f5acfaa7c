"""A recipe in a whole run: predicting, the test file, the store and each export."""

import pickle
import shlex
import warnings

import joblib
import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

import foldwise
from foldwise.analyses.supervised.predicting import inputs, predict_values
from foldwise.engine.options import command_line, read_spec_file
from foldwise.runs.store.root import Store

DERIVE = {
    "years": "years + 0.5",
    "ratio": "noise / share",
    "initial": "upper(left(colour, 1))",
    "senior": "years > 60",
    "busy": "visits_count + floor",
    "half": "price / 2",
}
FEATURES = ["years", "ratio", "initial", "senior", "busy", "region", "spent_mean"]


@pytest.fixture
def files(tmp_path, make_shop):
    """The shop table in three files, and two tables to join: one row for a key, and several."""
    table = make_shop(200)
    shops = [f"s{number}" for number in range(13)]
    random = np.random.default_rng(1)
    tables = {
        "first": table[:80],
        "second": table[80:160].iloc[:, ::-1].drop(columns="member"),
        "new": table[160:],
        "shops": pd.DataFrame({"id": shops, "floor": range(13), "region": [*"NSE" * 4, None]}),
        "visits": pd.DataFrame({"share": random.integers(1, 4, 30), "spent": random.random(30)}),
    }
    for name, frame in tables.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    return {name: str(tmp_path / f"{name}.csv") for name in tables}


@pytest.fixture
def shaped_run(files):
    def start(data=files["first"], **options):
        recipe = {
            "rename": {"age": "years"},
            "append": files["second"],
            "join": [f"{files['shops']}:shop=id", f"{files['visits']}:share"],
            "derive": DERIVE,
        }
        usual = {"target": "price", "features": FEATURES, "folds": 3, "jobs": 1, "test": True}
        return foldwise.train(data, **recipe | usual | options)

    return start


def test_raw_rows_get_the_same_predictions_everywhere(shaped_run, files, reproduces, tmp_path):
    run = shaped_run(where="half > 30 or not (years / 2 < 20)", model="ridge")
    script = reproduces(run)
    assert "not (half > 30 or not (years / 2 < 20))" in run.to_dict()["rows"]["reasons"]
    assert "foldwise" not in (tmp_path / "exported.py").read_text().split('"""', 2)[2]
    raw = pd.read_csv(files["new"]).drop(columns="price").set_axis(range(80, 0, -2))

    by_hand = raw.merge(pd.read_csv(files["shops"]), how="left", left_on="shop", right_on="id")
    visits = pd.read_csv(files["visits"]).groupby("share")["spent"]
    by_hand = by_hand.assign(
        years=lambda rows: rows["age"] + 0.5,
        ratio=lambda rows: rows["noise"] / rows["share"].replace(0, np.nan),
        initial=lambda rows: rows["colour"].str[0].str.upper(),
        senior=lambda rows: np.where(rows["years"] > 60, "true", "false"),
        busy=lambda rows: rows["share"].map(visits.size()).fillna(0) + rows["floor"],
        spent_mean=lambda rows: rows["share"].map(visits.mean()),
    )
    expected = script["predict"](by_hand[FEATURES])
    named = raw.rename(columns={"age": "years"})
    assert script["predict"](script["shape"](named)[FEATURES]) == pytest.approx(expected)

    for path in files.values():
        (tmp_path / path).unlink()
    predicted = foldwise.load(run.id).predict(raw)
    assert list(predicted)[: raw.shape[1]] == list(raw)
    assert predicted["prediction"].to_numpy() == pytest.approx(expected)
    assert any("shops.csv by shop" in note for note in predicted.attrs["notes"])

    model = joblib.load(run.export("model", tmp_path / "model.joblib"))
    assert b"foldwise" not in pickle.dumps(model)
    assert model.predict(named[model.feature_names_in_]) == pytest.approx(expected)
    assert model.predict(raw) == pytest.approx(expected)
    assert np.isfinite(model.predict(raw[:1].assign(colour=np.nan, shop=np.nan))).all()

    stored = Store().find(run.id)
    assert list(inputs(stored)) == ["years", "noise", "colour", "shop", "share"]
    assert inputs(stored)["years"].typical.isdecimal()
    typed = {name: str(named[name].iloc[0]).replace("nan", "") for name in inputs(stored)}
    assert predict_values(stored, typed).prediction == pytest.approx(expected[0])
    with warnings.catch_warnings(action="ignore"):
        reproduces(run)  # from copies, now that the files are gone


def test_a_test_file_gets_the_recipe_but_not_the_appended_rows(shaped_run, files, reproduces):
    run = shaped_run(test_file=files["new"], target="left", fit_where="years * 2 > 50")
    assert (run.to_dict()["rows"]["train"], run.to_dict()["rows"]["test"]) == (160, 40)
    reproduces(run)
    with pytest.raises(foldwise.InputError, match='no "noise" column'):
        shaped_run(test_file=pd.read_csv(files["new"]).drop(columns="noise"))


@pytest.mark.parametrize("calibrate", [False, True])
def test_an_exported_model_keeps_recipe_and_threshold(shaped_run, files, tmp_path, calibrate):
    run = shaped_run(target="left", threshold="top:100", calibrate=calibrate, test=False)
    raw = pd.read_csv(files["new"])
    model, expected = joblib.load(run.export("model", tmp_path / "m.joblib")), run.predict(raw)
    assert list(model.predict(raw)) == list(expected["prediction"])
    columns = [f"probability_{name}" for name in model.classes_]
    assert model.predict_proba(raw) == pytest.approx(expected[columns].to_numpy())


def test_a_script_draws_the_same_sample_of_stacked_files(shaped_run, reproduces):
    run = shaped_run(sample=90)
    assert run.to_dict()["rows"]["train"] + run.to_dict()["rows"]["test"] == 90
    reproduces(run)


def test_leaks_are_left_out_and_failures_are_alerts(shaped_run):
    derive = DERIVE | {"blurred": "half + 100 * noise"}
    found = shaped_run(features=None, derive=derive, shuffle=True).to_dict()
    assert all(found["left_out"][name].startswith("leak") for name in ("half", "blurred"))
    assert {"unmatched-rows", "failed-rows", "leak"} <= {one["code"] for one in found["alerts"]}


def test_impute_drop_counts_only_features_and_never_drops_a_new_row(train, make_shop, reproduces):
    table = make_shop()
    run = train(target="left", impute="drop")
    rows = run.to_dict()["rows"]
    assert rows["train"] + rows["test"] == len(table.dropna(subset=["noise", "colour"]))
    assert run.predict(table)["prediction"].notna().sum() == len(table)
    reproduces(run)


def test_a_spec_file_and_the_command_line_hold_the_recipe(shaped_run, tmp_path):
    run = shaped_run(test=False)
    spec = read_spec_file(run.export("spec", tmp_path / "run.toml"))
    assert spec == Store().find(run.id).spec
    assert "ratio=noise / share" in shlex.split(command_line(spec))


def test_dataframes_can_be_stacked_and_joined(shaped_run, files, reproduces):
    first, second, shops, visits = (
        pd.read_csv(files[name]) for name in ("first", "second", "shops", "visits")
    )
    joins = [(shops, "shop=id"), (visits, ["share"])]
    derive = DERIVE | {"busy": "floor + table4_count"}
    run = shaped_run(first, append=second, join=joins, derive=derive)
    assert run.to_dict()["cv"]["metrics"] == shaped_run().to_dict()["cv"]["metrics"]
    with pytest.warns(UserWarning, match="no file of its own"):
        reproduces(run)


@pytest.mark.sweep
@settings(max_examples=12, deadline=None, derandomize=True, suppress_health_check=list(HealthCheck))
@given(
    st.fixed_dictionaries(
        {
            "target": st.sampled_from(["price", "left", "half", "senior"]),
            "model": st.sampled_from([None, "tree", "lightgbm"]),
            "features": st.sampled_from([None, ["ratio", "region", "initial", "spent_sum"]]),
            "where": st.sampled_from([None, "region=N or floor > 2", "not ratio between 0 and 1"]),
        },
        optional={
            "impute": st.just("drop"),
            "group": st.just("shop"),
            "time": st.just("day"),
            "drop_duplicates": st.just(True),
        },
    )
)
def test_the_script_gives_the_runs_scores(shaped_run, reproduces, options):
    reproduces(shaped_run(**options))


def test_a_step_that_is_given_with_new_rows_is_refused_and_not_ignored():
    run = foldwise.train("wave", target="y", folds=2, jobs=1)
    with pytest.raises(foldwise.InputError, match="--derive cannot be given for new rows"):
        run.predict("wave", derive={"x": "x * 2"})
