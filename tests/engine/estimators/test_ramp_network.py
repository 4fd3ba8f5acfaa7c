import numpy as np
import pytest
from scipy.special import expit

from foldwise.engine.estimators.ramp_network import RampNetworkClassifier, RampNetworkRegressor


@pytest.fixture
def X():
    return np.random.default_rng(0).uniform(-1, 1, (1500, 3))


def test_it_learns_a_curve_in_the_targets_units_and_levels_off_far_away(X):
    y = 1e6 + 100 * np.sin(6 * X[:, 0]) * (X[:, 1] > 0)
    model = RampNetworkRegressor(random_state=0).fit(X[:1200], y[:1200])
    assert model.score(X[1200:], y[1200:]) > 0.9
    far, further = model.predict([[50, 0, 0], [5000, 0, 0]])
    assert far == pytest.approx(further)


def test_its_probabilities_are_near_the_true_ones(X):
    chance = expit(3 * X[:, 0])
    y = np.where(np.random.default_rng(1).random(len(X)) < chance, "yes", "no")
    model = RampNetworkClassifier(max_iter=8, bins=1, n_networks=3, random_state=0).fit(X, y)
    assert np.abs(model.predict_proba(X)[:, 1] - chance).mean() < 0.05


def test_rows_count_by_their_weights_even_with_constant_columns():
    y, weight = np.resize([0.0, 10.0], 200), np.resize([1, 4], 200)
    model = RampNetworkRegressor(max_iter=200, random_state=0).fit(np.ones((200, 2)), y, weight)
    assert model.predict([[1, 1]]) == pytest.approx(8, abs=0.2)
