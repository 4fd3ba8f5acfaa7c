import numpy as np
import pandas as pd
import pytest

from foldwise.engine.contributions.explainer import Explainer
from foldwise.engine.fitting.pipelines import fit
from foldwise.engine.units import Candidate

pytestmark = pytest.mark.sweep


@pytest.fixture
def shap():
    return pytest.importorskip("shap")


@pytest.fixture
def fitted(problem_for):
    """Return a model's last step, our values for some rows, and what that step gets."""

    def fitted(model, *, binary=False, **params):
        random = np.random.default_rng(0)
        X = pd.DataFrame(random.normal(size=(500, 10))).add_prefix("x")
        y = 2 * X.x0 - X.x1 + X.x2 * X.x3 + random.normal(size=500)
        problem = problem_for(X.assign(y=(y > 1) * 1 if binary else y), target="y", model=model)
        pipeline = fit(problem, Candidate(model, params), problem.train)
        explainer, rows = Explainer(problem, pipeline, problem.train), X.iloc[problem.test[:5]]
        prepared = map(pipeline[:-1].transform, (rows, explainer.background, X.iloc[problem.train]))
        return pipeline[-1], explainer.explain(rows), *prepared

    return fitted


def test_a_linear_model_agrees_with_the_linear_explainer(shap, fitted):
    model, ours, rows, _, train = fitted("ridge")
    theirs = shap.LinearExplainer(model, shap.maskers.Independent(train, len(train)))(rows)
    assert ours.values == pytest.approx(theirs.values)
    assert ours.base == pytest.approx(theirs.base_values)


@pytest.mark.parametrize("name", ["lightgbm", "xgboost"])
def test_a_booster_agrees_with_the_tree_explainer(shap, fitted, name):
    pytest.importorskip(name)
    model, ours, rows, *_ = fitted(name, n_estimators=30)
    assert ours.values == pytest.approx(shap.TreeExplainer(model).shap_values(rows), abs=1e-4)


@pytest.mark.parametrize(
    ("name", "tolerance"), [("random-forest", 1e-5), ("gradient-boosting", 0.08)]
)
def test_trees_agree_with_the_tree_explainer_on_the_same_background(shap, fitted, name, tolerance):
    model, ours, rows, background, _ = fitted(name, max_depth=5)
    theirs = shap.TreeExplainer(model, background).shap_values(rows, check_additivity=False)
    assert ours.values == pytest.approx(theirs, abs=tolerance)


@pytest.mark.parametrize(
    ("name", "tolerance"), [("logistic", 0.005), ("gradient-boosting", 0.015), ("lightgbm", 0.06)]
)
def test_probabilities_agree_with_the_exact_explainer(shap, fitted, name, tolerance):
    model, ours, rows, background, _ = fitted(name, binary=True)
    theirs = shap.ExactExplainer(lambda X: model.predict_proba(X)[:, 1], background)(rows[:2])
    assert ours.values[:2] == pytest.approx(theirs.values, abs=tolerance)
    assert ours.base[:2] == pytest.approx(theirs.base_values)
