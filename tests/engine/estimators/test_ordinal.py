import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from statsmodels.miscmodels.ordinal_model import OrderedModel

from foldwise.engine.estimators.ordinal import OrdinalLogisticRegression


@pytest.fixture
def graded():
    random = np.random.default_rng(0)
    X = random.normal([0, 50, 0], [1, 10, 0.1], size=(300, 3))
    return X, np.digitize(X @ [1, -0.1, 4] + random.logistic(size=300), [-6.5, -5, -3])


def test_agrees_with_statsmodels(graded):
    X, y = graded
    oracle = OrderedModel(y, X, distr="logit").fit(method="newton", disp=False)
    for matrix in (X, sparse.csr_array(X)):
        model = OrdinalLogisticRegression().fit(matrix, y)
        np.testing.assert_allclose(model.coef_, oracle.params[:3], rtol=1e-4)
        np.testing.assert_allclose(model.predict_proba(matrix), oracle.predict(X), atol=1e-5)


def test_reproduces_the_wine_coefficients(data):
    wine = pd.read_csv(data / "winequality-red.csv", sep=";")
    model = OrdinalLogisticRegression().fit(wine[["alcohol", "volatile acidity"]], wine["quality"])
    assert model.coef_ == pytest.approx([0.935, -4.043], abs=1e-3)


def test_two_classes_give_penalised_logistic_regression(graded):
    X, y = graded
    oracle = LogisticRegression(C=0.05, solver="newton-cholesky", tol=1e-10).fit(X, y > 1)
    model = OrdinalLogisticRegression(C=0.05).fit(X, y > 1)
    np.testing.assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=1e-5)


def test_words_follow_the_order_given_while_classes_stay_sorted(graded):
    X, y = graded
    words = np.array(["poor", "fair", "good", "best"])
    model = OrdinalLogisticRegression(order=["awful", *words]).fit(X, words[y])
    by_number = OrdinalLogisticRegression().fit(X, y).predict_proba(X)
    assert model.classes_.tolist() == ["best", "fair", "good", "poor"]
    np.testing.assert_allclose(model.predict_proba(X), by_number[:, [3, 1, 2, 0]])


def test_a_label_missing_from_the_order_is_named(graded):
    with pytest.raises(ValueError, match=r"does not name \[3\]"):
        OrdinalLogisticRegression(order=[0, 1, 2]).fit(*graded)


def test_warns_when_it_runs_out_of_iterations(graded):
    with pytest.warns(ConvergenceWarning):
        OrdinalLogisticRegression(max_iter=1).fit(*graded)
