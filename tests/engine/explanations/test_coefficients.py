import numpy as np
import pandas as pd
import pytest
from scipy.special import expit, softmax
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from foldwise.engine.explanations.coefficients import coefficients
from foldwise.engine.explanations.path import path
from foldwise.errors import InputError


@pytest.fixture
def shop():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "price": random.lognormal(3, 0.5, 120),
            "size": np.where(random.random(120) < 0.1, np.nan, random.normal(50, 9, 120)),
            "colour": random.choice(["red", "green", "blue"], 120),
            "sold": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(900, size=120), "D"),
        }
    )
    signal = frame.price / 5 + (frame.colour == "red") * 3 + random.normal(size=120)
    return frame.assign(y=signal + 10)


def by_hand(frame, name):
    """Return a term's values, from nothing but its name."""
    if " × " in name:
        return np.prod([by_hand(frame, factor) for factor in name.split(" × ")], axis=0)
    if name.endswith("^2"):
        return by_hand(frame, name.removesuffix("^2")) ** 2
    if name.endswith(")"):
        function, _, column = name[:-1].partition("(")
        return getattr(np, function)(by_hand(frame, column))
    if name.endswith(" missing"):
        return frame[name.removesuffix(" missing")].isna()
    if name.startswith("sold "):
        return getattr(frame.sold.dt, name.removeprefix("sold "))
    column, _, level = name.partition("=")
    return frame[column] == level if level else frame[column].fillna(frame[column].median())


def sums(frame, found):
    columns = [
        (each.intercept or 0) + sum(t.value * by_hand(frame, t.feature) for t in each.coefficients)
        for each in found.equations
    ]
    return np.column_stack(columns)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": "minmax", "missing_indicator": True},
        {"scale": "robust", "poly": 2, "transform": "price=log"},
        {"model": "ridge", "pca": 4},
        {"model": "ridge", "select": 4, "pca": 2},
        {"model": "lasso", "params": {"alpha": 0.2}, "prune_correlated": 0.01},
        {"params": {"fit_intercept": False}},
    ],
    ids=str,
)
def test_the_equation_worked_by_hand_gives_the_models_predictions(explained, shop, options):
    run = explained(shop, test_size=0, **options)
    expected = run.pipeline.predict(run.problem.X)
    np.testing.assert_allclose(sums(shop, run.explain(coefficients))[:, 0], expected)


def test_a_transformed_target_is_named_and_gives_ratios(explained, shop):
    run = explained(shop, test_size=0, target_transform="log")
    found = run.explain(coefficients)
    first = found.equations[0].coefficients[0]
    assert (found.target_transform, first.ratio) == ("log", pytest.approx(np.exp(first.value)))
    np.testing.assert_allclose(np.exp(sums(shop, found)[:, 0]), run.pipeline.predict(run.problem.X))


@pytest.mark.parametrize("positive", ["dear", "cheap"])
@pytest.mark.parametrize("options", [{}, {"resample": "smote", "threshold": "youden"}], ids=str)
def test_log_odds_are_those_of_the_positive_class(explained, shop, positive, options):
    shop = shop.fillna(50).assign(y=np.where(shop.y > 16, "dear", "cheap"))
    run = explained(shop, test_size=0, positive=positive, **options)
    expected = run.pipeline.predict_proba(run.problem.X)[:, int(positive == "dear")]
    np.testing.assert_allclose(expit(sums(shop, run.explain(coefficients))[:, 0]), expected)


@pytest.mark.parametrize("params", [{}, {"C": "inf"}], ids=str)
def test_multinomial_equations_give_the_probabilities(explained, shop, params):
    shop = shop.assign(y=pd.qcut(shop.y, 3, labels=["a", "b", "c"]))
    run = explained(shop, test_size=0, params=params)
    found = run.explain(coefficients)
    scores = np.c_[np.zeros((len(shop), int(found.against == "a"))), sums(shop, found)]
    np.testing.assert_allclose(softmax(scores, axis=1), run.pipeline.predict_proba(run.problem.X))


def test_ordinal_cuts_give_the_cumulative_probabilities(explained, shop):
    shop = shop.assign(y=pd.qcut(shop.y, 3, labels=["low", "mid", "high"]))
    run = explained(shop, test_size=0, model="ordinal-logistic", order="low,mid,high")
    found = run.explain(coefficients)
    high, low, _ = run.pipeline.predict_proba(run.problem.X).T
    below = expit(np.array([found.cuts["low"], found.cuts["mid"]]) - sums(shop, found))
    np.testing.assert_allclose(below, np.c_[low, 1 - high], atol=1e-9)


def test_standardised_coefficients_do_not_depend_on_the_scaler(explained, shop):
    run = explained(shop, test_size=0, features="price", scale="minmax")
    [term] = run.explain(coefficients).equations[0].coefficients
    slope = np.polyfit(shop.price, shop.y, 1)[0]
    assert term.standardised == pytest.approx(slope * shop.price.std(ddof=0))


def test_a_model_without_coefficients_says_so(explained, shop):
    with pytest.raises(InputError, match="knn has no coefficients"):
        explained(shop, model="knn").explain(coefficients)


@pytest.mark.parametrize(("model", "oracle"), [("ridge", Ridge), ("lasso", Lasso)])
def test_the_path_holds_plain_fits_from_free_to_flat(explained, shop, model, oracle):
    shop = shop.dropna()
    run = explained(shop, test_size=0, features="price,size", model=model, params={"alpha": 0.5})
    found = run.explain(path)
    X = StandardScaler().fit_transform(shop[["price", "size"]])
    expected = [oracle(alpha).fit(X, shop.y).coef_[0] for alpha in found.alphas]
    assert found.lines["price"] == pytest.approx(expected, abs=1e-3)
    assert 0.5 in found.alphas
    assert found.lines["price"][-1] < 0.02 * found.lines["price"][0]
