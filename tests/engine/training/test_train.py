import numpy as np
import pandas as pd
import pytest
from sklearn.compose import ColumnTransformer
from sklearn.dummy import DummyClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge
from sklearn.model_selection import (
    GridSearchCV,
    KFold,
    LeaveOneOut,
    StratifiedKFold,
    cross_val_predict,
    cross_val_score,
    train_test_split,
)
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import MinMaxScaler, OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from foldwise.engine.training.build_result import with_threshold
from foldwise.engine.units import Stopped
from foldwise.errors import InputError, RunError


def plain(model):
    numbers = Pipeline([("fill", SimpleImputer(strategy="median")), ("scale", StandardScaler())])
    levels = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    columns = [("n", numbers, ["w [kg]", "count", "0"]), ("c", levels, ["prediction", "a[/]"])]
    return Pipeline([("prepare", ColumnTransformer(columns)), ("model", model)])


def fold_table(search):
    folds = [search.cv_results_[f"split{i}_test_score"] for i in range(search.n_splits_)]
    return np.abs(folds).T


@pytest.mark.parametrize("seed", [0, 7, 42])
def test_grid_agrees_with_gridsearchcv_fold_by_fold(run_training, mixed, seed):
    frame = mixed(seed=seed)
    run = run_training(frame, target="y", seed=seed, grid={"C": [0.01, 1, 100]}, metric="log_loss")
    X, X_test, y, y_test = train_test_split(
        frame, frame.y, test_size=0.2, random_state=seed, stratify=frame.y
    )
    folds = StratifiedKFold(5, shuffle=True, random_state=seed)
    grid = {"model__C": [0.01, 1, 100]}
    oracle = GridSearchCV(plain(LogisticRegression()), grid, scoring="neg_log_loss", cv=folds)
    oracle.fit(X, y)

    assert np.array([t.folds for t in run.result.search]) == pytest.approx(fold_table(oracle))
    assert run.result.params["C"] == oracle.best_params_["model__C"]
    assert run.opened().metrics["log_loss"] == pytest.approx(-oracle.score(X_test, y_test))
    guess = cross_val_score(DummyClassifier(), X, y, cv=folds, scoring="neg_log_loss")
    assert run.result.baseline.metrics["log_loss"] == pytest.approx(-guess.mean())
    assert run.runner.expected == sum(len(unit.candidates) for unit in run.runner.units) == 16


def test_preparation_is_searched_like_a_parameter(run_training, mixed):
    frame = mixed("regression")
    grid = {"alpha": [1, 50], "scale": ["standard", "minmax", "none"]}
    run = run_training(frame, target="y", model="ridge", grid=grid, test_size=0)
    scalers = [StandardScaler(), MinMaxScaler(), "passthrough"]
    oracle = GridSearchCV(
        plain(Ridge()),
        {"model__alpha": [1, 50], "prepare__n__scale": scalers},
        scoring="neg_root_mean_squared_error",
        cv=KFold(5, shuffle=True, random_state=42),
    ).fit(frame, frame.y)
    assert np.array([t.folds for t in run.result.search]) == pytest.approx(fold_table(oracle))


def test_nested_score_is_that_of_a_search_inside_each_fold(run_training, mixed):
    frame, depths = mixed(), [1, 3, 6]
    run = run_training(
        frame,
        target="y",
        model="tree",
        grid={"max_depth": depths},
        nested=True,
        folds=3,
        test_size=0,
    )
    folds = StratifiedKFold(3, shuffle=True, random_state=42)
    tree = plain(DecisionTreeClassifier(random_state=42))
    inner = GridSearchCV(tree, {"model__max_depth": depths}, scoring="roc_auc", cv=folds)
    assert run.result.nested
    assert run.fold_scores == pytest.approx(
        cross_val_score(inner, frame, frame.y, cv=folds, scoring="roc_auc")
    )
    assert run.runner.expected == sum(len(unit.candidates) for unit in run.runner.units)


def test_weights_count_in_fits_and_scores_and_are_no_feature(run_training, mixed):
    frame = mixed("regression").assign(w=np.random.default_rng(1).integers(1, 9, 150))
    run = run_training(frame, target="y", weight="w", test_size=0, metric="mse")
    expected = []
    for fit, held in KFold(5, shuffle=True, random_state=42).split(frame):
        fit, held = frame.iloc[fit], frame.iloc[held]
        model = plain(LinearRegression()).fit(fit, fit.y, model__sample_weight=fit.w)
        expected.append(np.average((model.predict(held) - held.y) ** 2, weights=held.w))
    assert run.fold_scores == pytest.approx(expected)
    assert run.result.left_out == {"w": "weights the rows"}


@pytest.mark.parametrize("search", ["random", "bayes"])
def test_sampled_searches_stay_in_range_and_repeat_with_the_seed(run_training, mixed, search):
    options = {"model": "ridge", "search": search, "trials": 6, "grid": "alpha=0.1..1000:log"}
    first, again = (
        run_training(mixed("regression"), target="y", folds=2, **options) for _ in range(2)
    )
    alphas = [trial.params["alpha"] for trial in first.result.search]
    assert len(set(alphas)) == 6
    assert all(0.1 <= alpha <= 1000 for alpha in alphas)
    assert first.result == again.result
    assert first.score == pytest.approx(min(trial.mean for trial in first.result.search))


def test_lasso_searches_for_alpha_in_the_targets_units(run_training, mixed):
    frame = mixed("regression")
    run = run_training(frame.assign(y=frame.y / 1e6), target="y", model="lasso")
    assert run.result.cv.metrics["r2"] > 0.6


def test_failed_candidate_is_shown_with_its_cause_and_not_ranked(run_training, mixed):
    run = run_training(mixed(), target="y", model="knn", grid={"n_neighbors": [3, 9, 5000]})
    *good, bad = run.result.search
    assert all(trial.mean for trial in good)
    assert bad.mean is None
    assert "n_neighbors" in bad.error
    assert "failed-candidates" in run.codes


def test_model_that_cannot_fit_names_the_cause(run_training, mixed):
    with pytest.raises(RunError, match=r"failed on fold 1: .*n_neighbors"):
        run_training(mixed(), target="y", model="knn", params={"n_neighbors": 5000})


def test_stopped_search_keeps_its_best_so_far(run_training, mixed):
    options = {"target": "y", "grid": {"scale": ["standard", "minmax", "robust"]}}
    whole, stopped = (
        run_training(mixed(), **options),
        run_training(mixed(), stop_after=7, **options),
    )
    assert stopped.result.search[0] == whole.result.search[0]
    assert stopped.result.search[1].mean is None
    assert stopped.result.params["scale"] == "standard"
    with pytest.raises(Stopped):
        run_training(mixed(), stop_after=4, **options)


def test_convergence_warning_arrives_once_as_an_alert(run_training, mixed, recwarn):
    run = run_training(mixed(), target="y", params={"max_iter": 1})
    assert run.codes.count("convergence") == 1
    assert not recwarn.list


def test_text_labels_score_as_zeros_and_ones_do(run_training, mixed):
    frame = mixed()
    words = run_training(frame, target="y", positive="bee")
    numbers = run_training(frame.assign(y=(frame.y == "bee").astype(int)), target="y")
    assert words.result.cv == numbers.result.cv


def test_leave_one_out_pools_and_has_no_auc(run_training, mixed):
    frame = mixed(rows=25)
    run = run_training(frame, target="y", cv="loo", test_size=0)
    predicted = cross_val_predict(plain(LogisticRegression()), frame, frame.y, cv=LeaveOneOut())
    assert run.result.metric == "accuracy"
    assert run.score == pytest.approx((predicted == frame.y).mean())
    assert run.result.cv.metrics["roc_auc"] is None
    with pytest.raises(InputError, match="roc_auc needs folds"):
        run_training(frame, target="y", cv="loo", metric="roc_auc")


@pytest.mark.parametrize(
    "model",
    [
        "svm",
        *(
            pytest.param(name, marks=pytest.mark.sweep)
            for name in ("logistic", "knn", "gradient-boosting", "naive-bayes")
        ),
    ],
)
@pytest.mark.parametrize(("task", "rare"), [("binary", 1), ("binary", 2), ("multiclass", 1)])
def test_class_of_one_or_two_rows_trains_and_is_named(run_training, mixed, model, task, rare):
    frame = mixed(task, rows=40)
    if task == "binary":
        frame["y"] = "ant"
    frame.loc[: rare - 1, "y"] = "unicorn"
    run = run_training(frame, target="y", model=model)
    assert "unicorn" in run.result.classes
    assert run.score is not None
    assert any("unicorn" in alert.message for alert in run.result.alerts)


def test_more_folds_than_rows_trains_and_says_so(run_training):
    frame = pd.DataFrame({"x": [1.5, 4, 2, 8, 5.5, 7], "y": [1.1, 3.9, 2.5, 7.2, 5.1, 7.7]})
    run = run_training(frame, target="y", folds=10, test_size=0)
    expected = cross_val_predict(LinearRegression(), frame[["x"]], frame.y, cv=LeaveOneOut())
    assert run.result.cv.metrics["mae"] == pytest.approx(np.abs(expected - frame.y).mean())
    assert "Using 6 folds, not 10" in str(run.result.alerts)


def test_threshold_reaches_the_model_and_can_be_taken_back(run_training, mixed):
    frame = mixed()
    usual, low = run_training(frame, target="y"), run_training(frame, target="y", threshold=0.2)
    probability = usual.trained.pipeline.predict_proba(frame)[:, 1]
    assert list(low.trained.pipeline.predict(frame)) == list(
        np.where(probability >= 0.2, "bee", "ant")
    )
    assert with_threshold(low.problem, low.trained, None).result == usual.result


def test_mean_over_only_some_folds_says_so(run_training, mixed):
    frame = mixed().assign(site=np.arange(150) % 3)
    frame.loc[frame.site == 0, "y"] = "ant"
    run = run_training(frame, target="y", group="site", folds=3, test_size=0)
    assert run.fold_scores.count(None) == 1
    assert any("mean of 2 of the 3 folds" in alert.message for alert in run.result.alerts)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"pca": 50}, "--pca 50 is too many components for 9"),
        ({"params": ["penalty=l1", "solver=lbfgs"]}, "solver=lbfgs takes no l1"),
        (
            {"model": "gradient-boosting", "params": "early_stopping=true", "where": "0>1.2"},
            "early_stopping",
        ),
    ],
)
def test_common_failures_are_put_in_the_users_terms(run_training, mixed, options, cause):
    with pytest.raises(RunError, match=cause):
        run_training(mixed(), target="y", folds=2, **options)
