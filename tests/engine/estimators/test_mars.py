import numpy as np
import pytest
from sklearn.datasets import make_friedman1

from foldwise.engine.estimators.mars import MARSRegressor


def squared_error(columns, y):
    basis = np.column_stack([np.ones(len(y)), *columns])
    return ((y - basis @ np.linalg.lstsq(basis, y)[0]) ** 2).sum()


def test_each_step_takes_the_knot_that_trying_them_all_finds():
    random = np.random.default_rng(1)
    X = random.uniform(-3, 3, (120, 2))
    y = 2 * abs(X[:, 0] - 1) + np.cos(X[:, 1]) * 2 + random.normal(0, 0.2, 120)
    columns, knots = [], set()
    for _ in range(2):
        tried = {
            (at, knot): [np.maximum(sign * (X[:, at] - knot), 0) for sign in (1, -1)]
            for at in (0, 1)
            for knot in np.sort(X[:, at])[8:-9]
        }
        best = min(tried, key=lambda key: squared_error(columns + tried[key], y))
        columns += tried[best]
        knots.add(best)
    model = MARSRegressor(max_terms=5, min_span=1).fit(X, y)
    assert {(hinge.feature, hinge.knot) for (hinge,) in model.terms_} == knots
    assert ((y - model.predict(X)) ** 2).sum() == pytest.approx(squared_error(columns, y))


def test_it_finds_the_structure_of_friedmans_example():
    X, y = make_friedman1(400, noise=0.5, random_state=0)
    model = MARSRegressor(max_degree=2).fit(X, y)
    used = {frozenset(hinge.feature for hinge in term) for term in model.terms_}
    assert {frozenset({0, 1}), frozenset({2}), frozenset({3}), frozenset({4})} <= used
    assert model.score(*make_friedman1(400, random_state=1)) > 0.97


def test_pruning_leaves_little_of_a_fit_to_noise():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 3)), random.normal(size=300)
    assert len(MARSRegressor().fit(X, y).terms_) < len(MARSRegressor(penalty=0).fit(X, y).terms_)
