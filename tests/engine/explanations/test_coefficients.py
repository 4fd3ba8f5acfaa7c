import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit, softmax
from sklearn.linear_model import Lasso, Ridge
from sklearn.preprocessing import StandardScaler

from foldwise.analyses.supervised.views.features.coefficients import coefficients_view
from foldwise.engine.explanations.coefficients import coefficients
from foldwise.engine.explanations.path import path
from foldwise.engine.inspection import collinear
from foldwise.errors import InputError
from foldwise.views.stored import run_context
from foldwise.views.text import plain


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


def subscribers(rows=600):
    random = np.random.default_rng(0)
    internet = random.choice(["dsl", "fibre", "none"], rows)
    table = pd.DataFrame({"internet": internet, "spend": random.normal(50_000, 20_000, rows)})
    for extra in ("backup", "films"):
        table[extra] = np.where(internet == "none", "offline", random.choice(["no", "yes"], rows))
    odds = 3e-5 * (table.spend - 50_000) - 1.5 * (internet == "none")
    return table.assign(y=(odds + random.logistic(size=rows) > 0).astype(int))


def test_identical_indicators_are_one_term_with_the_whole_effect(explained):
    table = subscribers()
    run = explained(table, test_size=0, param={"C": "inf", "tol": 1e-9})
    levels = {"fibre": table.internet == "fibre", "none": table.internet == "none"}
    design = table[["spend"]].assign(**levels, a=table.backup == "yes", b=table.films == "yes")
    expected = sm.Logit(table.y, sm.add_constant(design.astype(float))).fit(disp=False)
    terms = {term["feature"]: term for term in run.document()["coefficients"]}
    none = terms["internet=none"]
    assert len(terms) == 5 and none["includes"] == ["backup=offline", "films=offline"]
    assert none["value"] == pytest.approx(expected.params["none"], rel=1e-3)
    assert none["std_error"] == pytest.approx(expected.bse["none"], rel=1e-3)
    assert run.document()["intercept"] == pytest.approx(expected.params["const"], rel=1e-3)


@pytest.mark.parametrize("model", ["linear", "ridge", "lasso"])
def test_terms_that_others_determine_are_merged_and_the_equation_still_predicts(explained, model):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(100, 2)), columns=["celsius", "b"])
    table = table.assign(fahrenheit=32 + 1.8 * table.celsius, both=table.celsius + 2 * table.b)
    run = explained(
        table.assign(y=9 * table.celsius + 5 * table.b + random.normal(size=100)), model=model
    )
    [equation] = run.explain(coefficients).equations
    names = [term.feature for term in equation.coefficients]
    assert names == ["celsius", "b", "both"][: 3 if model == "lasso" else 2]
    by_hand = equation.intercept + table[names] @ [term.value for term in equation.coefficients]
    assert by_hand.to_numpy() == pytest.approx(run.pipeline.predict(table))


@pytest.mark.parametrize("place", [0, 1, 3])
def test_a_total_is_merged_into_its_parts_wherever_it_stands(explained, place):
    random = np.random.default_rng(0)
    parts = pd.DataFrame(random.uniform(size=(100, 3)), columns=["ground", "upper", "attic"])
    table = parts.assign(y=parts @ [6, 5, 1] + random.normal(size=100))
    table.insert(place, "area", parts.sum(axis=1))
    [equation] = explained(table, test_size=0).explain(coefficients).equations
    expected = sm.OLS(table.y, sm.add_constant(parts)).fit().params.drop("const").to_dict()
    assert {term.feature: term.value for term in equation.coefficients} == pytest.approx(expected)


def test_rare_levels_that_agree_only_in_a_sample_are_not_merged(explained, monkeypatch):
    monkeypatch.setattr(collinear, "SAMPLE_CELLS", 0)
    random = np.random.default_rng(0)
    table = pd.DataFrame({"a": random.normal(size=2000), "y": random.normal(size=2000)})
    table["b"] = table.a.mask(table.index == 7, 3.0)
    assert not explained(table, test_size=0).explain(coefficients).merged


def test_the_views_say_what_was_merged_and_give_odds_for_a_readable_step(explained):
    run = explained(subscribers())
    text = " ".join(plain(coefficients_view.draw(run_context(run.stored)), width=200).split())
    assert "internet=none includes the effect of backup=offline, films=offline" in text
    [spend] = [term for term in run.document()["coefficients"] if term["feature"] == "spend"]
    assert f"{spend['odds_ratio'] ** 10_000:.4g} per 10,000" in text


def test_a_lasso_does_not_count_redundant_indicators_as_zeros(explained):
    random = np.random.default_rng(0)
    table = pd.DataFrame({"two": random.choice(["a", "b"], 300), "noise": random.normal(size=300)})
    table["three"] = random.choice(["p", "q", "r"], 300)
    y = 5 * (table.two == "b") + table.three.map({"p": -5, "q": 0, "r": 5})
    run = explained(
        table.assign(y=y + random.normal(size=300) / 9), model="lasso", param={"alpha": 0.1}
    )
    text = plain(coefficients_view.draw(run_context(run.stored)), width=200)
    assert "1 of 4 coefficients are zero" in text
