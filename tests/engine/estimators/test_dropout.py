import numpy as np
import pytest
from sklearn.datasets import load_iris
from sklearn.metrics import log_loss
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.utils.estimator_checks import check_estimator

from foldwise.engine.estimators.dropout import DropoutMLPClassifier, DropoutMLPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


@pytest.mark.parametrize("activation", ["relu", "tanh", "logistic", "identity"])
def test_without_dropout_it_is_scikit_learns_network(activation):
    X, y = load_iris(return_X_y=True)
    params = {"activation": activation, "max_iter": 9, "batch_size": 40, "random_state": 0}
    ours = DropoutMLPClassifier((6, 4), dropout=0, **params).fit(X, y, 1 + y)
    theirs = MLPClassifier((6, 4), **params).fit(X, y, 1 + y)
    assert ours.predict_proba(X) == pytest.approx(theirs.predict_proba(X))
    ours = DropoutMLPRegressor((6,), dropout=0, **params).fit(X, y)
    theirs = MLPRegressor(hidden_layer_sizes=(6,), **params).fit(X, y)
    assert ours.loss_curve_ == pytest.approx(theirs.loss_curve_)


def test_dropout_in_a_linear_network_is_the_known_penalty():
    # With one hidden unit, the expected loss is least at the slope times 1 - dropout.
    x = np.random.default_rng(0).normal(size=(2000, 1))
    params = {"activation": "identity", "learning_rate_init": 0.01, "random_state": 0}
    model = DropoutMLPRegressor((1,), dropout=0.25, **params).fit(x, x[:, 0])
    assert np.diff(model.predict([[0], [1]]))[0] == pytest.approx(0.75, abs=0.05)


def test_dropout_overfits_noise_less():
    random = np.random.default_rng(0)
    X, y = random.normal(size=(300, 20)), random.integers(0, 2, 300)
    params = {"max_iter": 150, "learning_rate_init": 0.003, "random_state": 0}
    fits = [DropoutMLPClassifier(dropout=p, **params).fit(X[:99], y[:99]) for p in (0, 0.8)]
    plain, dropped = (log_loss(y[99:], fit.predict_proba(X[99:])) for fit in fits)
    assert dropped < 0.8 * plain


@pytest.mark.sweep
@pytest.mark.parametrize("network", [DropoutMLPClassifier, DropoutMLPRegressor])
@pytest.mark.parametrize("dropout", [0, 0.1])
def test_passes_scikit_learns_checks(network, dropout):
    model = network((20,), dropout=dropout, learning_rate_init=0.02, max_iter=40)
    checks = check_estimator(model, on_fail=None, on_skip=None)
    failed = {c["check_name"] for c in checks if c["status"] == "failed"}
    # A repeated row draws a mask for each copy, and a weighted row only one.
    assert {name for name in failed if not (dropout and "weight_equivalence" in name)} == set()
