import numpy as np
import pandas as pd
import pytest
from sklearn import datasets

from foldwise.datasets.read import read_table
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.spec import Spec, Task

RECODINGS = {
    "copy": lambda y: y,
    "rescaled": lambda y: 32 - 1.8 * y,
    "thousands, rounded": lambda y: (y / 1000).round(1),
    "log, rounded": lambda y: np.log(y).round(2),
    "root": np.sqrt,
    "reciprocal": lambda y: 1 / y,
    "percentile": lambda y: pd.Series(y).rank(pct=True),
    "bands": lambda y: pd.qcut(y, 4, labels=["low", "mid", "high", "top"]),
    "above the median": lambda y: (y > np.median(y)).astype(int),
    "copy with gaps": lambda y: np.where(np.arange(len(y)) % 3, y, np.nan),
}


@pytest.mark.parametrize("how", RECODINGS)
def test_a_transformed_target_is_left_out(check, rng, how):
    y = rng.lognormal(12, 0.5, 800).round()
    found = check({"x": RECODINGS[how](y), "y": y})
    assert found.left_out == {"x": "leak: y transformed"}
    assert [alert.severity for alert in found.of("leak")] == ["danger"]


def test_the_log_of_a_sorted_target_is_left_out_but_a_trend_is_not(check, rng):
    y = np.cumsum(rng.uniform(0.1, 3, 60) ** 3)
    found = check({"log": np.log(y), "year": np.arange(1950, 2010), "y": y})
    assert list(found.left_out) == ["log"]


@pytest.mark.parametrize("codes", [[5, 9, 2], ["x", "z", "w"]])
def test_recoded_classes_are_left_out(check, rng, codes):
    y = rng.integers(3, size=90)
    columns = {"x": np.array(codes)[y], "y": np.array(["a", "b", "c"])[y]}
    assert check(columns, Task.MULTICLASS).left_out == {"x": "leak: y recoded"}


def test_a_rating_recoded_as_points_is_left_out(check, rng):
    y = rng.integers(1, 6, 200)
    assert list(check({"points": np.array([0, 1, 2, 10, 11, 50])[y], "y": y}).left_out) == [
        "points"
    ]


def test_classes_spread_over_indicator_columns_are_left_out_together(check, rng):
    y = rng.choice(list("abcd"), 200)
    columns = {f"is_{label}": (y == label).astype(int) for label in "abc"}
    assert set(check({**columns, "y": y}, Task.MULTICLASS).left_out) == set(columns)
    assert check({"is_a": columns["is_a"], "y": y}, Task.MULTICLASS).left_out == {}


@pytest.mark.parametrize("positives", [5, 300, 2995])
def test_a_column_filled_exactly_for_one_class_is_left_out(check, rng, positives):
    y = rng.permutation(np.arange(3000) < positives).astype(int)
    found = check({"x": np.where(y, rng.integers(3, size=3000) / 2, np.nan), "y": y})
    assert found.left_out == {"x": "leak: filled exactly when y is 1"}


@pytest.fixture
def parts(rng):
    return pd.DataFrame(rng.gamma(2, 50, (400, 8)).round(2), columns=list("abcdefgh"))


@pytest.mark.parametrize(
    ("formula", "expected"),
    [("a + b", "ab"), ("a - c", "ac"), ("a + b + c + d + e", "abcde"), ("(f + g + h) / 3", "fgh")],
)
def test_columns_that_add_up_to_the_target_are_left_out(check, parts, formula, expected):
    found = check(parts.assign(y=parts.eval(formula).round(2)))
    assert found.left_out == dict.fromkeys(expected, "leak: adds up to y")
    assert len(found.of("leak")) == 1


def test_a_sum_is_found_through_rounding_gaps_and_a_slip(check, parts):
    y = parts.a + parts.b
    assert set(check(parts.round().assign(y=y.round())).left_out) == {"a", "b"}
    unrecorded = parts.assign(a=parts.a.mask(parts.index % 7 == 0), y=y)
    assert set(check(unrecorded).left_out) == {"a", "b"}
    nothing = parts.a.mask(parts.index % 3 > 0)
    assert set(check(parts.assign(a=nothing, y=nothing.fillna(0) + parts.b)).left_out) == {"a", "b"}
    assert set(check(parts.assign(y=y + 50 * (parts.index == 9))).left_out) == {"a", "b"}


def test_each_of_two_breakdowns_of_a_total_is_left_out(check, parts):
    y = parts.a + parts.b
    found = check(parts.assign(d=y - parts.c, y=y))
    assert set(found.left_out) == set("abcd")


def test_a_sum_is_found_among_more_columns_than_rows(check, rng):
    frame = pd.DataFrame(rng.normal(size=(100, 300))).add_prefix("x")
    found = check(frame.assign(y=frame.x7 + frame.x150 + frame.x299))
    assert set(found.left_out) == {"x7", "x150", "x299"}


def test_a_good_linear_model_is_no_leak(check, parts, rng):
    found = check(parts.assign(y=parts.a + parts.b + rng.normal(0, 3, 400)))
    assert (found.left_out, found.of("leak")) == ({}, [])


def test_a_pattern_that_breaks_outside_the_sample_is_only_suspected(check, rng):
    y = rng.integers(2, size=6000)
    found = check({"x": np.where(np.arange(6000) % 1999 == 1000, 1 - y, y), "y": y})
    assert found.left_out == {}
    assert [alert.severity for alert in found.of("leak")] == ["warning"]


def test_test_rows_have_no_say(check, rng):
    y = rng.integers(2, size=200)
    x = np.append(y[:150], 1 - y[150:])
    assert list(check({"x": x, "y": y}, rows=np.arange(150)).left_out) == ["x"]


def test_a_leak_stays_when_nothing_else_is_left(check):
    celsius = np.linspace(-20, 40, 25)
    found = check({"n": np.arange(25), "x": celsius, "y": 32 + 1.8 * celsius}, noise=False)
    assert found.left_out == {"n": "identifier"}
    assert ["nothing else is left" in alert.message for alert in found.of("leak")] == [True]


def test_a_named_part_of_a_sum_is_used_and_the_other_is_not(check, parts):
    found = check(parts.assign(y=parts.a + parts.b), named=["a"])
    assert list(found.left_out) == ["b"]
    assert found.columns("leak") == {"a", "b"}


def suspects(rng):
    amount, label = rng.lognormal(3, 0.4, 600), rng.integers(2, size=600)
    flipped = np.where(rng.random(600) < 0.03, 1 - label, label)
    return {
        "separates the classes": {"x": label * 9 + rng.normal(size=600), "y": label},
        "the amount behind the classes": {"x": amount, "y": (amount > 22).astype(int)},
        "a finer category": {"x": np.array(list("abcd"))[2 * label + flipped], "y": label},
        "a noisy copy": {"x": amount + rng.normal(0, 0.6, 600), "y": amount},
        "filled for most of a class": {"x": np.where(flipped, amount, np.nan), "y": label},
        "filled in one class only": {"x": np.where(label * amount > 20, 1.5, np.nan), "y": label},
        "far-apart groups": {"x": np.array(["cat", "cow"])[label], "y": amount + 900 * label},
        "a product": {"x": amount, "z": amount[::-1], "y": (amount * amount[::-1]).round(2)},
        "a weighted sum": {"x": amount, "z": amount[::-1], "y": 0.6 * amount + 0.4 * amount[::-1]},
    }


@pytest.mark.parametrize("case", suspects(np.random.default_rng(0)))
def test_what_merely_predicts_too_well_is_used_with_an_alert(check, rng, case):
    found = check(suspects(rng)[case])
    assert found.left_out == {}
    assert "x" in found.columns("leak")


@pytest.mark.parametrize("name", ["iris", "wine", "breast_cancer"])
def test_easy_tables_raise_no_leak(check, name):
    frame = getattr(datasets, f"load_{name}")(as_frame=True).frame.rename(columns={"target": "y"})
    task = Task.BINARY if name == "breast_cancer" else Task.MULTICLASS
    for seed in range(12):
        rows = np.random.default_rng(seed).permutation(len(frame))[: len(frame) * 4 // 5]
        found = check(frame, task, rows=rows)
        assert (found.left_out, found.of("leak")) == ({}, [])


@pytest.mark.parametrize(("rows", "width"), [(8, 6), (12, 400), (30, 400)])
def test_chance_makes_no_leak_in_small_or_wide_noise(check, rng, rows, width):
    bits = pd.DataFrame(rng.integers(2, size=(rows, width))).add_prefix("x")
    y = np.arange(rows) % 2
    if rows <= 12:
        bits["x0"] = y  # As likely as not to happen here by itself.
    assert check(bits.assign(y=y)).of("leak") == []
    numbers = pd.DataFrame(rng.normal(size=(rows, width))).add_prefix("x")
    assert check(numbers.assign(y=rng.normal(size=rows))).of("leak") == []


def test_levels_with_equal_means_are_not_the_target_in_bands(check):
    assert check({"x": list("ab") * 60, "y": np.repeat(np.arange(60) % 7, 2)}).of("leak") == []


def test_groups_that_just_touch_are_not_the_target_in_bands(check, rng):
    small, large = rng.normal(20, 3, 150), rng.normal(0, 3, 150)
    y, order = np.append(small, large - large.min() + small.max() + 0.01), rng.permutation(300)
    assert check({"x": np.repeat(["cat", "dog"], 150)[order], "y": y[order]}).left_out == {}


def test_periods_of_a_rising_target_are_not_its_bands(check, rng):
    y = (
        np.arange(120).reshape(-1, 12) + rng.uniform(0, 1.5, (10, 12)) * (np.arange(12) < 9)
    ).ravel()
    assert check({"year": np.repeat(np.arange(2000, 2010), 12), "y": y}).left_out == {}


@pytest.mark.parametrize("states", [("No", "Yes"), (0, 1), ("closed", None), (None, "x")])
def test_a_flag_that_forces_the_target_to_zero_is_used_with_an_alert(check, rng, states):
    closed = rng.random(2000) < 0.05
    y = np.where(closed, 0, np.ceil(rng.lognormal(4.5, 1.1, 2000)))
    found = check({"x": [states[0] if each else states[1] for each in closed], "y": y})
    assert found.left_out == {}
    assert "y is 0 exactly when x is" in found.of("leak")[0].message


@pytest.mark.parametrize("rule", [np.any, np.all])
@pytest.mark.parametrize("states", [(0, 1), ("no", "yes")])
def test_flags_that_decide_the_class_are_named_despite_exceptions(check, rng, rule, states):
    flags = rng.random((1500, 4)) < (0.015 if rule is np.any else 0.7)
    y = rule(flags, axis=1)
    y[rng.choice(1500, 3, replace=False)] ^= True
    columns = pd.DataFrame(np.array(states)[flags * 1], columns=list("abcd"))
    found = check(columns.assign(other=rng.integers(2, size=1500), y=np.where(y, "bad", "ok")))
    assert found.columns("leak") == set("abcd")
    assert "all but 3 of 1,500 rows" in found.of("leak")[0].message


def test_flags_that_only_raise_the_odds_are_no_leak(check, rng):
    flags = pd.DataFrame(rng.integers(2, size=(1500, 6))).add_prefix("x")
    y = rng.random(1500) < 1 / (1 + np.exp(4.5 - 1.5 * flags.sum(axis=1)))
    assert check(flags.assign(y=y * 1)).of("leak") == []


@pytest.mark.parametrize("errors", ["small", "a few gross"])
def test_a_weighted_total_is_named_despite_errors(check, rng, errors):
    scores = pd.DataFrame(rng.uniform(10, 100, (400, 7)).round(1), columns=list("abcdefg"))
    y = scores[list("abcde")] @ [0.3, 0.3, 0.3, 0.025, 0.075]
    y += 0.15 * rng.standard_t(3, 400) if errors == "small" else 30 * (rng.random(400) < 0.04)
    found = check(scores.assign(y=y.round(1)))
    assert (found.left_out, found.columns("leak")) == ({}, set("abcde"))


@pytest.mark.parametrize("how", ["copy", "bands"])
def test_a_restated_target_is_named_despite_exceptions(check, rng, how):
    y = rng.normal(50, 10, 1000)
    x = np.where(np.arange(1000) < (15 if how == "bands" else 30), y[::-1], y)
    found = check({"x": pd.qcut(x, 4, labels=list("abcd")) if how == "bands" else x, "y": y})
    assert (found.left_out, found.columns("leak")) == ({}, {"x"})


def test_a_flag_of_zero_is_left_out_once_the_target_is_cut_at_zero(rng):
    y = rng.poisson(2, 400) * rng.integers(1, 50, 400)
    table = read_table(pd.DataFrame({"any": (y > 0) * 1, "x": rng.normal(size=400), "y": y}))
    assert build_problem(table, Spec(target=("y",))).left_out == {}
    assert list(build_problem(table, Spec(target=("y",), bin_target=(0,))).left_out) == ["any"]


def test_a_few_measurements_that_keep_step_by_nature_stay_but_their_ranks_go(check, rng):
    distance = rng.permutation(np.geomspace(0.1, 300, 40))
    y = 2.5 * distance**1.1 * rng.uniform(0.97, 1.03, 40)
    found = check({"distance": distance, "share": pd.Series(y).rank(pct=True), "y": y})
    assert list(found.left_out) == ["share"]
