"""Fits that a library's defaults would get wrong, against an independent computation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from sklearn.linear_model import Lasso, LogisticRegression
from sklearn.metrics import recall_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from foldwise.engine.fitting.pipelines import fit
from foldwise.engine.units import Candidate
from foldwise.errors import InputError


@pytest.fixture
def random():
    return np.random.default_rng(1)


@pytest.mark.parametrize("options", [{}, {"cv": "loo"}, {"scale": "none"}])
def test_a_cubic_in_the_year_is_least_squares(run_training, random, options):
    year = random.integers(2010, 2021, 80)
    t = year - 2015.0
    frame = pd.DataFrame({"year": year, "y": t**3 / 20 - t + random.normal(0, 0.2, 80)})
    run = run_training(frame, target="y", poly=3, metric="r2", test_size=0, **options)
    expected = sm.OLS(frame.y, np.vander(t, 4)).fit().fittedvalues
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected, abs=1e-4)
    assert run.score > 0.95


def test_nearly_equal_columns_are_least_squares(run_training, random):
    a, gap, other = random.normal(size=(3, 80))
    frame = pd.DataFrame({"a": a, "b": a + 1e-8 * gap, "c": other.round(6), "y": a + gap + other})
    run = run_training(frame, target="y", features="a,b,c", test_size=0)
    assert run.trained.pipeline.predict(frame) == pytest.approx(frame.y, abs=1e-4)


@pytest.mark.parametrize("saved", [float, lambda value: float(f"{value:.7g}")])
def test_the_rounding_in_a_sum_of_columns_is_not_fitted(run_training, random, saved):
    now, before, noise = random.normal(size=(3, 80)).astype(np.float32)
    frame = pd.DataFrame({"now": now, "before": before, "change": now - before}).map(saved)
    frame["y"] = frame.now + noise / 10
    frame.loc[0, "change"] = np.nan
    assert run_training(frame, target="y", metric="r2", test_size=0).score > 0.95


@pytest.fixture
def proportional(random):
    x = random.uniform(10, 20, 80)
    return pd.DataFrame({"x": x, "y": 3 * x + random.normal(0, 2, 80)})


@pytest.mark.parametrize("scale", ["standard", "minmax", "robust"])
@pytest.mark.parametrize("model", ["linear", "ridge", "lasso", "elastic-net"])
def test_no_intercept_goes_through_the_origin(run_training, proportional, model, scale):
    params = {"fit_intercept": False} | ({} if model == "linear" else {"alpha": 1e-4})
    run = run_training(
        proportional, target="y", model=model, params=params, scale=scale, test_size=0
    )
    slope = sm.OLS(proportional.y, proportional.x).fit().params.item()
    found = run.trained.pipeline.predict(pd.DataFrame({"x": [0.0, 1.0]}))
    assert found == pytest.approx([0, slope], rel=1e-3)


def test_logistic_with_no_intercept_has_even_odds_at_the_origin(run_training, proportional):
    frame = proportional.assign(y=proportional.y > 40)
    run = run_training(frame, target="y", params={"fit_intercept": False, "C": "inf"}, test_size=0)
    plain = LogisticRegression(C=np.inf, fit_intercept=False).fit(frame[["x"]], frame.y)
    rows = pd.DataFrame({"x": [0.0, 15.0]})
    found = run.trained.pipeline.predict_proba(rows)
    assert found == pytest.approx(plain.predict_proba(rows), abs=1e-3)


def test_a_search_of_the_intercept_scales_each_candidate_its_own_way(run_training, proportional):
    run = run_training(proportional, target="y", grid="fit_intercept=true,false", metric="r2")
    assert min(trial.mean for trial in run.result.search) > 0.85


def test_pca_cannot_go_through_the_origin(problem_for, proportional):
    with pytest.raises(InputError, match="--pca centres"):
        problem_for(proportional, target="y", params={"fit_intercept": False}, pca=1)


@pytest.fixture
def prices(random):
    a, b, noise = random.normal(size=(3, 150))
    return pd.DataFrame({"a": a, "b": b, "y": 2e5 * np.exp(0.3 * a - 0.2 * b + 0.05 * noise)})


@pytest.mark.parametrize(
    "options",
    [
        {"model": "lasso", "target_transform": "log"},
        {"model": "elastic-net", "target_transform": "log"},
        {"model": "lasso", "target_transform": "yeo-johnson", "search": "grid"},
        {"model": "lasso", "grid": "target_transform=none,log"},
    ],
)
def test_default_alphas_suit_the_transformed_target(run_training, prices, options):
    assert run_training(prices, target="y", metric="r2", folds=3, **options).score > 0.93


def test_a_given_alpha_means_what_it_does_in_the_library(run_training, prices):
    options = {"model": "lasso", "params": {"alpha": 0.1}, "target_transform": "log"}
    run = run_training(prices, target="y", test_size=0, **options)
    X = prices[["a", "b"]]
    plain = make_pipeline(StandardScaler(), Lasso(alpha=0.1)).fit(X, np.log(prices.y))
    assert run.trained.pipeline.predict(X) == pytest.approx(np.exp(plain.predict(X)))


def test_a_parameter_in_the_targets_units_keeps_them(run_training, prices):
    frame = prices.assign(y=prices.y * 1e-10)
    run = run_training(frame, target="y", model="tree", params={"ccp_alpha": 1e-6})
    assert run.trained.pipeline[-1].get_n_leaves() == 1


@pytest.mark.parametrize(("unit", "shift"), [(1, 0), (1, -3), (1e3, 1e6), (1e-20, 0)])
def test_yeo_johnson_predicts_within_the_fitted_range(run_training, random, unit, shift):
    a, noise = random.normal(size=(2, 150))
    frame = pd.DataFrame({"a": a, "y": shift + unit * np.exp(a + 0.2 * noise)})
    run = run_training(frame, target="y", target_transform="yeo-johnson", metric="r2", test_size=0)
    low, middle, high = run.trained.pipeline.predict(pd.DataFrame({"a": [-1e3, 0, 1e3]}))
    expected = (np.array([frame.y.min(), frame.y.max()]) - shift) / unit
    assert (np.array([low, high]) - shift) / unit == pytest.approx(expected, rel=1e-3)
    assert (middle - shift) / unit == pytest.approx(1, abs=0.25)


def test_a_square_root_below_zero_predicts_zero(run_training, proportional):
    run = run_training(proportional, target="y", target_transform="sqrt", test_size=0)
    slope, constant = np.polyfit(proportional.x, np.sqrt(proportional.y), 1)
    found = run.trained.pipeline.predict(pd.DataFrame({"x": [-500.0, -100.0, 15.0]}))
    assert found == pytest.approx([0, 0, (15 * slope + constant) ** 2])


@pytest.mark.parametrize(("transform", "value"), [("log", 0), ("log", -1), ("sqrt", -1)])
def test_a_test_row_that_the_transform_cannot_take_is_not_refitted(
    problem_for, prices, transform, value
):
    options = {"target": "y", "target_transform": transform}
    row = problem_for(prices, **options).test[0]
    prices.loc[row, "y"] = value
    model = fit(problem_for(prices, **options), Candidate("linear"), np.arange(len(prices)))
    others = prices.drop(index=row)
    plain = sm.OLS(getattr(np, transform)(others.y), sm.add_constant(others[["a", "b"]])).fit()
    found = getattr(np, transform)(model.predict(others))
    assert found == pytest.approx(plain.fittedvalues.to_numpy())


@pytest.fixture
def rare(random):
    a, b, noise = random.normal(size=(3, 300))
    return pd.DataFrame({"a": a, "b": b, "y": np.where(a + b + 1.5 * noise > 2.4, "yes", "no")})


def test_svm_with_class_weights_labels_as_the_plain_machine_does(run_training, rare):
    run = run_training(rare, target="y", model="svm", class_weight=True, test_size=0, folds=2)
    X = rare[["a", "b"]]
    plain = make_pipeline(StandardScaler(), SVC(class_weight="balanced")).fit(X, rare.y)
    found = run.trained.pipeline.predict(X)
    assert list(found) == list(plain.predict(X))
    assert recall_score(rare.y, found, pos_label="yes") > 0.7


@pytest.mark.parametrize("task", ["binary", "multiclass"])
def test_a_search_of_a_weighted_svm_scores_as_single_fits_do(run_training, mixed, task):
    options = {
        "target": "y",
        "model": "svm",
        "class_weight": True,
        "metric": "log_loss",
        "folds": 2,
    }
    for trial in run_training(mixed(task), **options, grid="C=0.3,10").result.search:
        alone = run_training(mixed(task), **options, params=trial.params)
        assert trial.mean == pytest.approx(alone.score, rel=1e-3)
