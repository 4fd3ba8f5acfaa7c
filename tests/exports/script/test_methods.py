"""Self-training and the user's own estimators, from training to the script and the report."""

import numpy as np
import pytest
from sklearn.decomposition import PCA
from sklearn.ensemble import BaggingRegressor, VotingClassifier
from sklearn.linear_model import HuberRegressor, LogisticRegression, RidgeClassifier
from sklearn.model_selection import FixedThresholdClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeRegressor

import foldwise
from foldwise.engine.models import own
from foldwise.errors import InputError

SWEEP = pytest.mark.sweep


@pytest.mark.parametrize(
    "options",
    [
        {"group": "shop", "time": "day"},
        pytest.param({"where": "age<70", "impute": "noise=drop", "threshold": "f1"}, marks=SWEEP),
        pytest.param({"grid": {"C": [0.1, 1]}, "nested": True, "resample": "over"}, marks=SWEEP),
        pytest.param({"target": "grade", "task": "multiclass", "model": "knn"}, marks=SWEEP),
    ],
)
def test_self_training(train, reproduces, make_shop, options):
    table, options = make_shop(), {"target": "left"} | options
    table.loc[::3, options["target"]] = None
    run = train(table, self_train=True, **options)
    reproduces(run)
    assert "without self-training" in " ".join(run.view().split())


@SWEEP
def test_self_training_from_a_copy_of_a_frame(reproduces, make_shop):
    table = make_shop()[["age", "noise", "colour", "old"]]
    table.loc[::3, "old"] = None
    reproduces(foldwise.train(table, target="old", self_train=True, folds=3, jobs=1))


def test_an_estimator_is_trained_stored_explained_and_exported(
    train, reproduces, make_shop, tmp_path
):
    def bagging(seed=None):
        trees = BaggingRegressor(DecisionTreeRegressor(max_depth=3), 4, random_state=seed)
        return make_pipeline(FunctionTransformer(np.tanh), trees)

    table = make_shop().dropna()
    features = ["age", "noise"]
    train(table, target="price", features=features, model=bagging(), test_size=0, shuffle=True)
    run = foldwise.load()
    plain = make_pipeline(StandardScaler(), bagging(42)).fit(table[features], table.price)
    assert run.pipeline.predict(table) == pytest.approx(plain.predict(table[features]))
    reproduces(run)
    assert len(run.explain(row=1).to_dict()["contributions"]) == 2
    assert "BaggingRegressor" in run.export("report", tmp_path / "report.html").read_text()
    spec = run.export("spec", tmp_path / "run.toml")
    assert "Bagging" not in spec.read_text()
    with pytest.raises(InputError, match="given as an estimator in Python"):
        foldwise.train(spec=spec)


@pytest.mark.parametrize("options", [{}, pytest.param({"threshold": 0.7}, marks=SWEEP)])
def test_a_classifier_keeps_its_own_labels(train, reproduces, make_shop, options):
    table, model = (
        make_shop()[["age", "old"]],
        FixedThresholdClassifier(LogisticRegression(), threshold=0.2),
    )
    run = train(
        table, target="old", features=["age"], model=model, test_size=0, shuffle=True, **options
    )
    plain = make_pipeline(StandardScaler(), model).fit(table[["age"]], table["old"])
    expected = plain.predict_proba(table[["age"]])[:, 1] >= options.get("threshold", 0.2)
    assert run.predict(table)["prediction"].tolist() == expected.tolist()
    reproduces(run)


@SWEEP
def test_a_classifier_without_probabilities_is_searched_and_compared(train, reproduces):
    reproduces(train(target="left", model=RidgeClassifier(), grid={"alpha": "1..100:3"}, jobs=2))
    board = foldwise.compare("iris", target="species", models=["lda", RidgeClassifier()], jobs=1)
    assert set(board.runs) == {"baseline", "lda", "own-classifier"}
    assert "RidgeClassifier" in repr(board.runs["own-classifier"].pipeline)


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (StandardScaler(), "not a scikit-learn classifier"),
        (HuberRegressor, "instance"),
        (VotingClassifier([("one", LogisticRegression())]), 'voting="soft"'),
        (make_pipeline(FunctionTransformer(lambda x: x), HuberRegressor()), "top level"),
        ("sklearn.linear_model:HuberRegressor", "not a choice"),
    ],
)
def test_what_cannot_be_a_model_is_refused(train, model, message):
    with pytest.raises(InputError, match=message):
        train(target="price", model=model)


def test_an_installed_package_adds_a_model(train, reproduces, tmp_path, monkeypatch, request):
    (info := tmp_path / "robust-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: robust\nVersion: 1\n")
    points = "[foldwise.regressors]\nhuber = sklearn.linear_model:HuberRegressor\n"
    points += "bagging = sklearn.ensemble : BaggingRegressor\n"
    (info / "entry_points.txt").write_text(points)
    monkeypatch.syspath_prepend(tmp_path)
    own.installed.cache_clear()
    request.addfinalizer(own.installed.cache_clear)
    run = train(target="price", model="huber", params={"epsilon": 2})
    assert run.pipeline[-1].get_params() == HuberRegressor(epsilon=2).get_params()
    reproduces(run)
    reproduces(train(target="price", model="bagging", grid={"n_estimators": [1, 2]}))
    with pytest.raises(InputError, match="no parameter"):
        train(target="price", model="huber", params={"a), print(b": 2})


@SWEEP
def test_the_parts_of_a_pipeline_are_searched_by_scikit_learns_names(train, reproduces):
    model, name = make_pipeline(PCA(), RidgeClassifier()), "pca__n_components"
    run = train(target="left", model=model, grid={name: [1, 5]})
    assert run.to_dict()["params"][name] == 5
    assert run.pipeline[-1].estimator["pca"].n_components == 5
    reproduces(run)
    with pytest.raises(InputError, match="Invalid parameter 'size'"):
        train(target="left", model=model, params={"pca__size": 1})


@pytest.mark.parametrize(
    "line", ['model = "planted:Model"', 'estimator = {path = "planted:Model"}']
)
def test_a_spec_file_cannot_name_code(tmp_path, monkeypatch, line):
    (tmp_path / "planted.py").write_text("raise SystemExit")
    monkeypatch.syspath_prepend(tmp_path)
    (spec := tmp_path / "run.toml").write_text(f'file = "iris"\n{line}\n')
    with pytest.raises(InputError, match=line.split()[0] + "|not a choice"):
        foldwise.train(spec=spec)
