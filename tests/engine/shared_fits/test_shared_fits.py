"""Each shortcut gives the fold scores of `GridSearchCV` over plain fits."""

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import GridSearchCV, LeaveOneOut, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, PolynomialFeatures, StandardScaler

from foldwise.codegen.call import build
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.preprocessing.pipeline import pipeline_call
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Candidate

EXACT, ITERATIVE = 1e-9, 1e-3
SIZES = {"n_estimators": [2, 7]}
GRIDS = {
    "ridge": ({"alpha": [0.001, 1, 100]}, EXACT),
    "lasso": ({"alpha": [0.01, 0.3]}, ITERATIVE),
    "elastic-net": ({"alpha": [0.01, 0.3], "l1_ratio": [0.2, 0.8]}, ITERATIVE),
    "knn": ({"n_neighbors": [1, 4, 9], "weights": ["uniform", "distance"]}, EXACT),
    "svm": ({"C": [0.3, 10]}, ITERATIVE),
    "random-forest": (SIZES, EXACT),
    "extra-trees": (SIZES, EXACT),
    "adaboost": (SIZES, EXACT),
    "gradient-boosting": ({"max_iter": [2, 7]}, EXACT),
    "lightgbm": (SIZES, EXACT),
    "xgboost": (SIZES, 1e-6),  # it computes in single precision
}


def table(shape, task):
    random = np.random.default_rng(3)
    X = random.normal(size=(90, 120 if shape == "wide" else 6))
    if shape == "collinear":
        X[:, 1], X[:, 2] = X[:, 0] + 1e-4 * X[:, 1], X[:, 3] - X[:, 4]
    if shape == "tied":
        X = X.round()[:, :3]
    y = X[:, 0] - X[:, 2] + random.normal(size=90)
    if task != "regression":
        y = np.digitize(y, [0] if task == "binary" else [-0.8, 0.8])
    return pd.DataFrame(X).add_prefix("x").assign(y=y)


def test_every_shortcut_is_tested():
    assert GRIDS.keys() == {name for name, model in MODELS.items() if model.shared_fit}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(
    ("model", "task", "shape"),
    [
        pytest.param(model, task, shape, marks=[] if shape == "tied" else [pytest.mark.sweep])
        for model in GRIDS
        for task, shape in [
            ("regression", "collinear"),
            ("regression", "wide"),
            ("regression", "tied"),
            ("binary", "wide"),
            ("multiclass", "tied"),
        ]
        if task in MODELS[model].tasks
    ],
)
def test_shortcut_agrees_with_plain_fits(run_training, monkeypatch, model, task, shape):
    if MODELS[model].install_command:
        pytest.skip(f"{model} is not installed")
    (grid, tolerance), frame = GRIDS[model], table(shape, task)
    metric, scoring = ("mse", "neg_mean_squared_error")
    if task != "regression":
        metric, scoring = "log_loss", "neg_log_loss"
    plain_fits = []
    plain = UnitFitter._plain
    monkeypatch.setattr(UnitFitter, "_plain", lambda *a: plain_fits.append(a) or plain(*a))
    options = {"task": task, "model": model, "metric": metric, "folds": 2, "test_size": 0}
    run = run_training(frame, target="y", grid=grid, **options)

    pipeline = build(pipeline_call(run.problem, Candidate(model)))
    paths = [key for key in pipeline.get_params() if key.startswith("model__")]
    full = {next(p for p in paths if p.endswith(f"__{name}")): grid[name] for name in grid}
    folds = [(fold.train, fold.valid) for fold in run.problem.folds]
    oracle = GridSearchCV(pipeline, full, scoring=scoring, cv=folds, refit=False)
    found = oracle.fit(run.problem.X, frame.y).cv_results_
    expected = -np.column_stack([found["split0_test_score"], found["split1_test_score"]])
    assert np.array([t.folds for t in run.result.search]) == pytest.approx(expected, rel=tolerance)
    if not (shape == "wide" and model in ("lasso", "elastic-net")):
        assert len(plain_fits) == 1, "only the final fit is a plain one"


@pytest.mark.parametrize(("model", "grid"), [("ridge", "alpha=0,1,30"), ("lasso", "alpha=0.1,2")])
@pytest.mark.parametrize("options", [{"weight": "w"}, {"target_transform": "log"}])
def test_shortcut_follows_weights_and_target_transforms(run_training, mixed, model, grid, options):
    frame = mixed("regression").assign(w=np.random.default_rng(0).uniform(0.1, 5, 150))
    options = options | {"target": "y", "model": model, "folds": 2, "drop": "prediction,a[/]"}
    for trial in run_training(frame, grid=grid, **options).result.search:
        assert trial.folds == pytest.approx(
            run_training(frame, params=trial.params, **options).fold_scores
        )


@pytest.mark.parametrize(
    ("options", "model", "scaler", "closed"),
    [
        ({"model": "linear"}, LinearRegression(), StandardScaler(), True),
        ({"model": "ridge", "scale": "none"}, Ridge(), "passthrough", True),
        ({"model": "ridge"}, Ridge(), StandardScaler(), True),
        ({"model": "ridge", "params": {"alpha": 40}}, Ridge(40), StandardScaler(), True),
        ({"model": "ridge", "scale": "minmax"}, Ridge(), MinMaxScaler(), False),
    ],
)
def test_leave_one_out_in_closed_form_equals_a_fit_a_row(
    run_training, options, model, scaler, closed
):
    frame = table("plain", "regression").head(30).assign(kind=["alone", *"ab" * 14, "a"])
    run = run_training(frame, target="y", cv="loo", test_size=0, **options)
    levels = OneHotEncoder(handle_unknown="ignore")
    columns = make_column_transformer((scaler, list(frame)[:6]), (levels, ["kind"]))
    expected = cross_val_predict(make_pipeline(columns, model), frame, frame.y, cv=LeaveOneOut())
    assert run.trained.predictions.predicted == pytest.approx(expected, rel=1e-9)
    assert len(run.runner.units) == run.runner.expected == (2 if closed else 31)


def test_scaled_ridge_in_closed_form_copes_with_products_and_a_lone_value(run_training):
    frame = table("collinear", "regression").head(30)[["x0", "x1", "x2", "y"]]
    frame["x2"] = np.where(frame.index == 4, 7.5, 0.5)
    run = run_training(
        frame, target="y", model="ridge", features="x0,x1,x2", poly=2, cv="loo", test_size=0
    )
    plain = make_pipeline(PolynomialFeatures(include_bias=False), StandardScaler(), Ridge())
    expected = cross_val_predict(plain, frame.drop(columns="y"), frame.y, cv=LeaveOneOut())
    assert run.trained.predictions.predicted == pytest.approx(expected, rel=1e-9)
    assert len(run.runner.units) == 2


def test_a_candidate_without_a_closed_form_among_others_is_fitted_row_by_row(run_training):
    frame = table("plain", "regression").head(15)[["x0", "x1", "y"]]
    grid = {"alpha": [0, 5], "scale": ["none", "minmax"]}
    run = run_training(frame, target="y", model="ridge", grid=grid, cv="loo", test_size=0)
    plain = make_pipeline(MinMaxScaler(), Ridge(5))
    errors = cross_val_predict(plain, frame[["x0", "x1"]], frame.y, cv=LeaveOneOut()) - frame.y
    assert run.result.search[-1].params == {"alpha": 5, "scale": "minmax"}
    assert run.result.search[-1].mean == pytest.approx(np.sqrt((errors**2).mean()), rel=1e-9)
