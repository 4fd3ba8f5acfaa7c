import ast
import json
import runpy
import subprocess
import sys
from dataclasses import replace

import nbformat
import pytest
from hypothesis import given
from hypothesis import strategies as st

from foldwise.codegen.source import Source
from foldwise.engine.auto.boosters import SIZES
from foldwise.engine.auto.portfolio import gaussian_process, network
from foldwise.engine.fitting.pipelines import fit
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.result import Member
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate
from foldwise.errors import InputError
from foldwise.exports.formats import export
from foldwise.runs.store.root import Store
from foldwise.runs.store.run import StoredRun

WITHOUT_FOLDWISE = "import sys; sys.modules['foldwise'] = None\n"


@pytest.mark.parametrize(
    "options",
    [
        {"target": "left", "grid": {"C": [0.1, 1]}},
        {"target": "price", "model": "tree", "grid": "max_depth=1,3", "nested": True},
        {"target": "left", "threshold": "youden", "group": "shop", "weight": "share"},
        {"target": "price", "bin_target": "200,300", "time": "day", "where": "age>20"},
    ],
    ids=["grid", "nested", "threshold", "binned"],
)
def test_the_script_gives_the_runs_scores(train, reproduces, options):
    reproduces(train(**options))


@pytest.mark.parametrize(
    ("model", "unit", "where"), [("ridge", 1e-4, "price<400"), ("gradient-boosting", 1e40, None)]
)
def test_tiny_or_huge_weights_score_as_weights_of_mean_one_do(
    train, reproduces, make_shop, model, unit, where
):
    table = make_shop()
    options = {"target": "price", "model": model, "weight": "share"}
    options |= {"where": where} if where else {}
    usual = train(table.assign(share=table.share / 2), **options).to_dict()["cv"]["metrics"]["r2"]
    run = train(table.assign(share=table.share * unit), **options)
    assert run.to_dict()["cv"]["metrics"]["r2"] == pytest.approx(usual, abs=0.01)
    reproduces(run)


def test_the_search_in_the_script_scores_each_candidate_as_the_run_did(train, reproduces):
    run = train(target="price", model="ridge", grid={"alpha": [1, 100], "scale": "minmax,robust"})
    found = reproduces(run)["search"].cv_results_["mean_test_rmse"]
    assert list(found) == pytest.approx([trial["mean"] for trial in run.to_dict()["search"]])


@pytest.mark.parametrize(
    ("options", "metric"),
    [
        ({"target": "left", "group": "shop"}, "accuracy"),
        ({"target": "price", "cv": "loo", "folds": None, "where": "age>65"}, "mse"),
        ({"target": ["old", "left"]}, "accuracy"),
    ],
    ids=["groups", "leave-one-out", "labels"],
)
def test_the_script_scores_the_baseline_too(train, reproduces, options, metric):
    run = train(**options)
    expected = run.to_dict()["baseline"]["metrics"][metric]
    assert reproduces(run)["baseline"] == pytest.approx(expected)


def test_a_sealed_test_set_stays_sealed_in_the_script(train, reproduces):
    assert "test_scores" not in reproduces(train(target="left", test=False))


def test_a_test_file_is_read_by_the_script_too(train, reproduces, make_shop, tmp_path):
    make_shop(40, seed=1).rename(columns={"age": "AGE"}).to_csv(
        tmp_path / "later.csv", sep=";", index=False
    )
    run = train(target="price", test_file=tmp_path / "later.csv", features=None, drop="grade,left")
    assert reproduces(run)["test_file"] == str(tmp_path / "later.csv")


def test_a_table_with_no_file_gets_a_copy_that_replaces_nothing(train, reproduces, tmp_path):
    run = train("iris", target="species")
    assert reproduces(run)["data_file"] == str(tmp_path / "exported.data.parquet")
    with pytest.raises(InputError, match=r"exported\.py and .*exported\.data\.parquet already"):
        run.export("script", tmp_path / "exported.py")
    (tmp_path / "exported.py").unlink()
    with pytest.raises(InputError, match=r"^\S*exported\.data\.parquet already exists"):
        run.export("script", tmp_path / "exported.py")
    assert not (tmp_path / "exported.py").exists()


def test_names_and_values_stay_text_in_the_script(train, reproduces, make_shop):
    trap = '"""\'); raise SystemExit  # {x}\\'
    table = make_shop().replace({"gone": trap}).rename(columns={"left": trap, "shop": trap + "s"})
    found = reproduces(
        train(table, target=f"{trap}".replace('"', '""').join('""'), group=trap + "s")
    )
    assert found["target"] == found["positive"] == trap


VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(-1e9, 1e9) | st.text(),
    lambda inner: st.lists(inner) | st.lists(inner).map(tuple) | st.dictionaries(st.text(), inner),
)


@given(VALUES)
def test_any_value_reads_back_from_its_source(value):
    [statement] = ast.parse(Source().assign("value", value)).body
    assert ast.literal_eval(statement.value) == value


def test_the_notebook_is_valid_and_gives_the_runs_scores(train, tmp_path):
    run = train(target="price")
    notebook = nbformat.read(run.export("notebook", tmp_path / "run.ipynb"), as_version=4)
    nbformat.validate(notebook)
    found = {}
    for cell in notebook.cells:
        if cell.cell_type == "code":
            exec(cell.source, found)
    assert found["cv_scores"]["rmse"] == pytest.approx(run.to_dict()["cv"]["metrics"]["rmse"])


def test_the_script_and_the_models_work_where_foldwise_cannot_be_imported(train, tmp_path, home):
    run = train(target="left", model="svm", threshold="0.3")
    run.export("script", tmp_path / "script.py")
    run.export("model", tmp_path / "model.joblib")
    code = f"""{WITHOUT_FOLDWISE}
import joblib, pandas, runpy
runpy.run_path("script.py")
for path in sys.argv[1:]:
    print(*joblib.load(path).predict(pandas.read_csv("shop.csv")))
"""
    models = ["model.joblib", home / "runs" / run.id / "pipeline.joblib"]
    done = subprocess.run(
        [sys.executable, "-c", code, *models], cwd=tmp_path, capture_output=True, text=True
    )
    assert done.stderr == ""
    assert f"{run.to_dict()['test']['metrics']['recall']:.4f}" in done.stdout
    expected = " ".join(run.predict(tmp_path / "shop.csv")["prediction"])
    assert done.stdout.splitlines()[-2:] == [expected, expected]


@pytest.mark.sweep
def test_every_model_loads_without_foldwise_unless_it_says_otherwise(train, tmp_path):
    expected = {}
    for name, model in MODELS.items():
        if model.install_command:
            continue
        target = "price" if Task.REGRESSION in model.tasks else "left"
        run = train(target=target, model=name, cv="holdout", features=["age", "colour", "day"])
        notes = export(Store().find(run.id), "model", tmp_path / name)
        if "foldwise" not in notes[-1]:
            expected[name] = run.predict(tmp_path / "shop.csv")["prediction"].tolist()
    ours = {"ordinal-logistic", "id3", "c45", "chaid", "naive-bayes", "mars", "bayes-net"}
    assert {name for name in MODELS if not MODELS[name].install_command} - ours <= set(expected)
    code = f"""{WITHOUT_FOLDWISE}
import joblib, json, pandas
table = pandas.read_csv("shop.csv", parse_dates=["day"])
print(json.dumps({{name: joblib.load(name).predict(table).tolist() for name in sys.argv[1:]}}))
"""
    printed = subprocess.check_output([sys.executable, "-c", code, *expected], cwd=tmp_path)
    assert json.loads(printed) == {name: pytest.approx(own) for name, own in expected.items()}


@pytest.mark.parametrize("target", ["left", "price"])
def test_a_member_that_had_time_for_a_sample_gets_the_same_one(
    train, tmp_path, monkeypatch, target
):
    run = train(target=target, model="tree", test=False)
    stored = Store().find(run.id)
    member = Member(model="tree", params={}, rows=30, mean=None, weight=1, fold_weights=(1, 1, 1))
    blended = replace(stored.result(), blend=(member,))
    monkeypatch.setattr(StoredRun, "result", lambda own: blended)
    found = runpy.run_path(str(run.export("script", tmp_path / "blend.py")))
    problem = stored.problem()
    expected = fit(problem, Candidate("tree", {}, 30), problem.folds[0].train)
    assert list(found["fold_models"][0].predict(problem.X)) == list(expected.predict(problem.X))


def test_the_script_of_a_blend_refits_it_and_needs_no_foldwise(
    train, reproduces, tmp_path, monkeypatch
):
    def plan(problem, race):
        race.run(Candidate("ridge", {"alpha": 300.0}))
        race.run(gaussian_process(problem))

    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", plan)
    run = train(target="price", model="auto", budget=600)
    shares = {member["model"]: member["refit_share"] for member in run.to_dict()["blend"]}
    assert shares["gaussian-process"] == 0.5
    reproduces(run, tolerance=1e-4)
    assert "from foldwise" not in (tmp_path / "exported.py").read_text()


@pytest.mark.parametrize(
    ("target", "on_log"), [("price", {"target_transform": "log"}), ("left", {})]
)
def test_the_script_chooses_pairs_and_adds_trees_as_the_blend_did(
    train, reproduces, tmp_path, monkeypatch, target, on_log
):
    def plan(problem, race):
        race.run(
            Candidate("lightgbm", {"n_estimators": 9, "learning_rate": 0.2, "pairs": 3} | on_log)
        )

    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", plan)
    run = train(target=target, model="auto", budget=600)
    assert run.to_dict()["blend"][0]["refit_params"]["n_estimators"] == 36
    reproduces(run)
    assert "from foldwise" not in (tmp_path / "exported.py").read_text()


@pytest.mark.parametrize("target", ["price", pytest.param("left", marks=pytest.mark.sweep)])
@pytest.mark.parametrize(
    "member", ["network", "levels", pytest.param("catboost", marks=pytest.mark.sweep)]
)
def test_the_script_repeats_the_members_that_only_auto_builds(
    train, reproduces, tmp_path, monkeypatch, target, member
):
    if member == "catboost":
        pytest.importorskip("catboost")

    def plan(problem, race):
        model = "catboost" if member == "catboost" else "lightgbm-levels"
        booster = Candidate(model, {"n_estimators": 9, "learning_rate": 0.2})
        race.run(network(problem, SIZES[0]) if member == "network" else booster)

    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", plan)
    reproduces(train(target=target, model="auto", budget=600))
    assert "from foldwise" not in (tmp_path / "exported.py").read_text()


def test_the_script_merges_classes_as_the_run_did(train, reproduces, make_shop):
    frame = make_shop()
    frame["size"] = (["small", "large", "huge"] * 5 + ["Small", "LARGE", "Huge"] * 1) * 8 + [
        "small"
    ] * 16
    run = train(frame, target="size", where="size!=Huge")
    assert run.to_dict()["classes"] == ["large", "small"]
    reproduces(run)
