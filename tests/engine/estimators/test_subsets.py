from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import load_diabetes, load_wine
from sklearn.feature_selection import SequentialFeatureSelector
from sklearn.linear_model import LinearRegression
from sklearn.model_selection import cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.utils.estimator_checks import check_estimator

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
