from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression, QuantileRegressor, Ridge
from sklearn.metrics import mean_pinball_loss
from sklearn.model_selection import GroupKFold, TimeSeriesSplit, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsRegressor
from sklearn.utils.estimator_checks import check_estimator

import foldwise
from foldwise.engine.estimators.subsets import SubsetSearch
from foldwise.errors import InputError

METHODS = ("forward", "backward", "best-first", "annealing")
MSE = "neg_mean_squared_error"


@pytest.mark.parametrize("method", METHODS[:2])
@pytest.mark.parametrize(
    ("load", "model", "scoring"),
    [(load_diabetes, LinearRegression(), MSE), (load_wine, GaussianNB(), "neg_brier_score")],
)
def test_hill_climbing_keeps_what_scikit_learn_keeps(method, load, model, scoring):
    X, y = load(return_X_y=True)
    options = {"direction": method, "scoring": scoring, "cv": 3}
    theirs = SequentialFeatureSelector(model, n_features_to_select=3, **options).fit(X[:, :6], y)
    assert (SubsetSearch(model, method, 3).fit(X[:, :6], y).support_ == theirs.support_).all()


@pytest.mark.parametrize("method", METHODS[2:])
def test_wider_searches_find_a_pair_that_only_helps_together(method):
    shared, signal, weak = np.random.default_rng(3).normal(size=(3, 200))
    X = np.column_stack([30 * shared + signal, 30 * shared, signal + 2 * weak])
    y = signal + np.random.default_rng(0).normal(0, 0.3, 200)
    subsets = [list(each) for size in (1, 2) for each in combinations(range(3), size)]
    scores = [cross_val_score(LinearRegression(), X[:, s], y, cv=3, scoring=MSE) for s in subsets]
    best = subsets[np.mean(scores, axis=1).argmax()]

    def kept(how):
        search = SubsetSearch(LinearRegression(), how, 2, random_state=0)
        return search.fit(X, y).get_support(indices=True).tolist()

    assert kept(method) == best != kept("forward")


@pytest.mark.sweep
def test_passes_scikit_learns_checks():
    checks = check_estimator(SubsetSearch(LinearRegression(), k=1), on_fail=None, on_skip=None)
    assert {c["check_name"]: c["exception"] for c in checks if c["status"] == "failed"} == {}


@pytest.mark.sweep
@pytest.mark.parametrize("method", METHODS)
def test_a_search_scores_at_chance_on_noise_though_its_own_folds_flatter_it(run_training, method):
    scores, own = [], []
    for seed in range(3):
        frame = pd.DataFrame(np.random.default_rng(seed).normal(size=(40, 11))).add_prefix("x")
        run = run_training(
            frame, target="x0", select_by=method, test_size=0, shuffle=True, folds=3, metric="mse"
        )
        scores.append(run.score / run.result.baseline.metrics["mse"])
        least = min(error for _, error in run.trained.pipeline["select"].path_)
        own.append(least / run.result.baseline.metrics["mse"])
    assert np.mean(own) < 1 < np.mean(scores)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"select_by": "score"}, "--select K"),
        ({"select_by": "forward", "model": "auto"}, "one model"),
    ],
)
def test_what_cannot_be_searched_is_refused(problem_for, mixed, options, message):
    with pytest.raises(InputError, match=message):
        problem_for(mixed(), target="y", **options)


def sites(seed=0):
    """Return rows in which `badge` names the site, and only `weak` holds for a new one."""
    random = np.random.default_rng(seed)
    site, weak = np.repeat(np.arange(30), 8), random.normal(size=240)
    badge, level = random.normal(size=(2, 30))
    y = 1.5 * level[site] + weak
    return pd.DataFrame({"site": site, "badge": badge[site], "weak": weak, "y": y})


@pytest.mark.parametrize(
    ("split", "kept"), [({"shuffle": True}, 0), ({"group": "site"}, 1), ({"time": "site"}, 1)]
)
def test_subsets_are_judged_on_rows_as_new_as_the_folds_are(run_training, split, kept):
    options = {"model": "knn", "select_by": "forward", "select": 1, "folds": 2}
    run = run_training(sites(), target="y", features="badge,weak", **options, **split)
    assert run.trained.pipeline["select"].get_support(indices=True).tolist() == [kept]


def test_a_subsets_error_is_scikit_learns_with_groups_weights_and_a_quantile():
    frame = sites()
    X, y, weight = frame[["weak"]], frame.y, 1 + frame.badge.abs()
    model = QuantileRegressor(quantile=0.8, alpha=0)
    search = SubsetSearch(model, random_state=1, quantile=0.8).fit(X, y, weight, frame.site)
    losses = []
    for fit, held in GroupKFold(3, shuffle=True, random_state=1).split(X, y, frame.site):
        found = model.fit(X.iloc[fit], y[fit], weight[fit]).predict(X.iloc[held])
        losses.append(mean_pinball_loss(y[held], found, sample_weight=weight[held], alpha=0.8))
    assert search.path_ == [((0,), pytest.approx(np.mean(losses)))]


def test_repeated_rows_of_a_rare_class_do_not_flatter_a_subset(run_training):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 2)), columns=["noise", "signal"]).round(6)
    frame = frame.assign(y=frame.signal + random.normal(size=200) > 1.8)
    options = {"model": "tree", "select_by": "forward", "folds": 2, "shuffle": True}
    plain, over = (
        run_training(frame, target="y", resample=how, **options).trained.pipeline["select"].path_
        for how in ("none", "over")
    )
    assert over == plain


def test_reading_the_coefficients_leaves_the_chosen_subset_alone():
    random = np.random.default_rng(0)
    table = pd.DataFrame({"x": random.normal(size=60), "kind": random.choice([*"abc"], 60)})
    table["y"] = table["x"] + (table["kind"] == "b") + random.normal(0, 0.1, 60)
    options = {"select_by": "backward", "select": 4, "test_size": 0, "folds": 2, "jobs": 1}
    run = foldwise.train(table, target="y", model="ridge", **options)
    run.view("coefficients")
    X = pd.get_dummies(table[["x", "kind"]], dtype=float)
    X["x"] = (X["x"] - X["x"].mean()) / X["x"].std(ddof=0)
    expected = Ridge().fit(X, table["y"]).predict(X)
    assert run.to_dict()["coefficients"]
    assert run.predict(table)["prediction"].to_numpy() == pytest.approx(expected)


@pytest.mark.parametrize("rows", [16, 12])
def test_a_period_too_short_for_the_model_is_passed_over(rows):
    X = np.random.default_rng(0).normal(size=(rows, 2))
    search = SubsetSearch(KNeighborsRegressor(5), k=1).fit(X, X[:, 1], times=np.arange(rows))
    folds = list(TimeSeriesSplit(3).split(X))[1:]
    scores = cross_val_score(KNeighborsRegressor(5), X[:, 1:], X[:, 1], cv=folds, scoring=MSE)
    assert search.path_ == [((1,), pytest.approx(-scores.mean()))]
