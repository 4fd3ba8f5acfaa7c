import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.stats.outliers_influence import variance_inflation_factor

from foldwise.engine.explanations.coefficients import coefficients
from foldwise.engine.explanations.inference import inference
from foldwise.errors import InputError

TERMS = {"a": "a", "b": "b", "kind=q": "kind[T.q]", "kind=r": "kind[T.r]"}
PLAIN = {"test_size": 0, "features": "a,b,kind"}
UNPENALISED = {"params": {"C": "inf", "tol": 1e-9}, **PLAIN}


@pytest.fixture
def frame():
    random = np.random.default_rng(1)
    a, kind = random.normal(100, 20, 200), random.choice(["p", "q", "r"], 200)
    frame = pd.DataFrame({"a": a, "b": a / 50 + random.normal(size=200), "kind": kind})
    y = 8 + a / 20 - frame.b / 2 + (kind == "q") + random.logistic(size=200)
    grade = np.digitize(y, np.quantile(y, [0.3, 0.7]))
    return frame.assign(y=y, grade=grade, top=(grade == 2) * 1, w=random.uniform(1, 3, 200))


def assert_agrees(run, label, params, errors, p_values):
    [equation] = [e for e in run.explain(coefficients).equations if e.label == label]
    tested = run.explain(inference).equations[label]
    names = [TERMS[term.feature] for term in equation.coefficients]
    values, estimates = [term.value for term in equation.coefficients], list(tested.terms)
    assert len(names) == len(TERMS)
    if "Intercept" in params:
        names, values = [*names, "Intercept"], [*values, equation.intercept]
        estimates.append(tested.intercept)
    assert values == pytest.approx(params[names].tolist(), rel=1e-3)
    assert [each.std_error for each in estimates] == pytest.approx(errors[names].tolist(), rel=1e-3)
    assert [e.p_value for e in estimates] == pytest.approx(p_values[names].tolist(), rel=1e-2)


@pytest.mark.parametrize(
    ("options", "response"),
    [
        ({}, "y"),
        ({"target_transform": "log", "scale": "minmax"}, "np.log(y)"),
        ({"weight": "w"}, "y"),
    ],
    ids=str,
)
def test_least_squares_agrees_with_statsmodels(explained, frame, options, response):
    weights = frame.w if "weight" in options else 1.0
    oracle = smf.wls(f"{response} ~ a + b + kind", frame, weights=weights).fit()
    run = explained(frame, **PLAIN, **options)
    assert_agrees(run, "y", oracle.params, oracle.bse, oracle.pvalues)
    tested = run.explain(inference).equations["y"]
    assert [tested.terms[0].low, tested.terms[0].high] == pytest.approx(
        oracle.conf_int().loc["a"].tolist()
    )
    assert tested.summary["adjusted R²"] == pytest.approx(oracle.rsquared_adj)
    assert run.explain(coefficients).references == {"kind": "p"}


def test_vif_agrees_with_statsmodels(explained, frame):
    design = smf.ols("y ~ a + b + kind", frame)
    places = [design.exog_names.index(name) for name in TERMS.values()]
    expected = [variance_inflation_factor(design.exog, place) for place in places]
    assert explained(frame, **PLAIN).explain(inference).vif == pytest.approx(expected)


def test_logistic_agrees_with_statsmodels(explained, frame):
    oracle = smf.logit("top ~ a + b + kind", frame).fit(disp=False)
    run = explained(frame, "top", **UNPENALISED)
    assert_agrees(run, "1", oracle.params, oracle.bse, oracle.pvalues)
    summary = run.explain(inference).equations["1"].summary
    assert summary["McFadden's R²"] == pytest.approx(oracle.prsquared)


def test_multinomial_agrees_with_statsmodels(explained, frame):
    oracle = smf.mnlogit("grade ~ a + b + kind", frame).fit(disp=False)
    run = explained(frame, "grade", task="multiclass", **UNPENALISED)
    for column, label in enumerate(["1", "2"]):
        assert_agrees(
            run, label, *(part[column] for part in (oracle.params, oracle.bse, oracle.pvalues))
        )


def test_ordinal_agrees_with_statsmodels(explained, frame):
    dummies = {f"kind[T.{level}]": (frame.kind == level) * 1.0 for level in "qr"}
    model = OrderedModel(frame.grade, frame[["a", "b"]].assign(**dummies), distr="logit")
    oracle = model.fit(method="newton", disp=False)
    run = explained(frame, "grade", model="ordinal-logistic", **PLAIN)
    assert_agrees(run, "grade", oracle.params, oracle.bse, oracle.pvalues)


def test_copies_of_a_column_are_tested_as_one_term(explained, frame):
    run = explained(frame.assign(c=2 * frame.b), test_size=0, features="a,b,c")
    found = run.explain(inference)
    errors = [term.std_error for term in found.equations["y"].terms]
    assert errors == pytest.approx(list(smf.ols("y ~ a + b", frame).fit().bse[["a", "b"]]))


def test_a_level_of_one_class_gets_no_test_and_the_rest_keep_theirs(explained, frame):
    frame.loc[frame.kind == "r", "top"] = 0
    a, *_, level = explained(frame, "top", **UNPENALISED).explain(inference).equations["1"].terms
    oracle = smf.logit("top ~ a + b + kind", frame[frame.kind != "r"]).fit(disp=False)
    assert (a.std_error, level) == (pytest.approx(oracle.bse["a"], rel=1e-3), None)


@pytest.mark.parametrize("model", ["logistic", "ordinal-logistic"])
def test_separated_classes_get_no_tests(explained, frame, model):
    run = explained(
        frame.assign(top=(frame.a > 100) * 1), "top", model=model, params={"C": "inf"}, **PLAIN
    )
    with pytest.raises(InputError, match="separate the classes"):
        run.explain(inference)


@pytest.mark.parametrize(
    ("options", "reason"),
    [
        ({"model": "ridge"}, "a penalty"),
        ({"target": "top"}, "a penalty"),
        ({"target": "top", "params": {"C": "inf"}, "class_weight": True}, "balanced"),
        ({"target": "top", "params": {"C": "inf"}, "weight": "w"}, "weights"),
        ({"select": 2}, "selected"),
        ({"pca": 2}, "principal components"),
        ({"encode": "target"}, "target encoding"),
        ({"time": "w"}, "independent rows"),
        ({"where": "a>128", "poly": 5}, "too few"),
    ],
    ids=str,
)
def test_invalid_tests_are_withheld_with_the_reason(explained, frame, options, reason):
    with pytest.raises(InputError, match=reason):
        explained(frame, **PLAIN, **options).explain(inference)
