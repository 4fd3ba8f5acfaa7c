import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.data_checks import advise
from foldwise.engine.spec import Task


def planted(values, code, every=12):
    return np.where(np.arange(len(values)) % every == 0, code, values)


@pytest.mark.parametrize("code", [0, -1, -9, -200, -999, 999, 9999, 999.9])
def test_a_stand_in_for_missing_is_named_and_changes_nothing(check, rng, code):
    found = check({"pulse": planted(rng.normal(75, 10, 300).round(), code)})
    assert [alert.fix.options for alert in found.of("sentinel")] == [{"na": [f"pulse={code}"]}]
    assert found.left_out == {}


@pytest.mark.parametrize("code", [-9, 99])
def test_a_stand_in_is_found_in_a_column_of_zeros_and_ones(check, rng, code):
    assert check({"smokes": planted(rng.integers(2, size=99), code)}).columns("sentinel") == {
        "smokes"
    }


def test_survey_codes_are_each_named(check, rng):
    found = check({"answer": planted(planted(rng.integers(1, 8, 300), 98), 99, every=25)})
    fixes = [alert.fix.options["na"] for alert in found.of("sentinel")]
    assert fixes == [["answer=98"], ["answer=99"]]


def test_real_zeros_nines_and_negatives_are_no_stand_ins(check, rng):
    garage = rng.random(400) < 0.9
    columns = {
        "children": rng.poisson(2, 400),
        "visits": rng.negative_binomial(1, 0.05, 400),
        "rain": np.maximum(0, rng.normal(2, 6, 400)).round(1),
        "percent": rng.integers(0, 100, 400),
        "sign": rng.integers(-1, 2, 400),
        "change": rng.integers(-1, 30, 400),
        "frost": rng.integers(-9, 20, 400),
        "price": rng.choice([199, 299, 499, 799, 999], 400),
        "garage_area": garage * rng.normal(480, 90, 400).round(),
        "garage_cars": garage * rng.integers(1, 4, 400),
    }
    assert check(columns).of("sentinel") == []


def test_mostly_missing_means_over_half(check, rng):
    x = pd.Series(rng.normal(size=100))
    found = check({"most": x.mask(x.index < 70), "some": x[::-1].mask(x.index < 40).to_numpy()})
    assert found.columns("mostly-missing") == {"most"}


def test_skew_offers_the_transform_that_evens_it_out(check, rng):
    long, signed, y = rng.lognormal(0, 1, (3, 500))
    found = check({"long": long, "signed": signed - 1, "even": rng.normal(size=500), "y": y})
    assert [alert.fix.options for alert in found.of("skew")] == [
        {"transform": ["long=log", "signed=yeo-johnson"]},
        {"target_transform": "log"},
    ]
    assert found.of("outliers") == []


def test_one_slip_is_an_outlier_and_no_skew(check, rng):
    height = rng.normal(170, 9, 30_000)
    height[12_345] = 1750
    found = check({"height": height})
    assert "height (1750)" in found.of("outliers")[0].message
    assert found.columns("outliers") == {"height"}
    assert found.of("skew") == []


def test_many_levels_offer_target_encoding(check, rng):
    towns = [f"town {number}" for number in rng.integers(80, size=2000)]
    (alert,) = check({"town": towns, "few": rng.choice(list("abc"), 2000)}).of("many-levels")
    assert alert.fix.options == {"encode": ["town=target"]}


def test_levels_that_differ_in_case_or_spacing_are_named(check):
    found = check({"a": ["Oslo", "oslo", "Rome"] * 9, "b": ["New York", "New  York", "Rome"] * 9})
    assert found.columns("similar-levels") == {"a", "b"}
    assert check({"a": ["Oslo", "Rome", "Bern"] * 9}).of("similar-levels") == []


def test_duplicates_are_counted_across_the_split(check, rng):
    x = rng.normal(size=40)
    found = check({"x": np.append(x, x[:7])}, noise=False, rows=np.arange(40))
    assert found.of("duplicates")[0].message.startswith("7 of 47 rows")
    assert check({"x": x}).of("duplicates") == []


def test_collinear_columns_offer_to_keep_the_first(check, rng):
    x, z = rng.normal(size=(2, 200))
    (alert,) = check({"m": x, "z": z, "ft": 3.28 * x, "near": -x + z / 9}).of("collinear")
    assert (alert.columns, alert.fix.options) == (("m", "ft", "near"), {"drop": ["ft", "near"]})


def test_one_far_row_or_few_rows_make_nothing_collinear(check, rng):
    x, z = rng.normal(size=(2, 200))
    x[0] = z[0] = 1e4
    assert check({"x": x, "z": z}).of("collinear") == []
    assert check(pd.DataFrame(rng.normal(size=(6, 40))).add_prefix("x")).of("collinear") == []


def test_imbalance_gives_the_accuracy_of_guessing(check):
    (alert,) = check({"y": ["no"] * 180 + ["yes"] * 20}).of("imbalance")
    assert "90.0%" in alert.message
    assert check({"y": ["no"] * 130 + ["yes"] * 70}).of("imbalance") == []


def test_a_rare_class_is_named_with_its_rows(check):
    (alert,) = check({"y": ["a"] * 50 + ["b"] * 50 + ["c"] * 2}, Task.MULTICLASS).of("rare-class")
    assert "c (2)" in alert.message
    assert alert.fix.options == {"where": ["y!=c"]}


def test_no_class_is_rare_where_all_are_small(check):
    assert check({"y": ["a"] * 9 + ["b"] * 5}).of("rare-class") == []


@pytest.mark.parametrize(("lowest", "suspected"), [(20, set()), (150, {"x"})])
def test_zeros_are_real_where_the_other_values_trail_down_to_them(check, rng, lowest, suspected):
    others = np.append(rng.normal(250, 25, 360), np.linspace(lowest, 190, 40)).round()
    x = rng.permutation(np.append(others, np.zeros(60)))
    assert check({"x": x}).columns("sentinel") == suspected


def test_the_test_rows_suggest_no_transform(rng):
    values = np.append(rng.uniform(1, 2, 400), rng.lognormal(3, 1, 100))
    table, rows = (
        read_table(pd.DataFrame({"x": rng.permutation(values), "y": values})),
        np.arange(500),
    )

    def skewed(train, test):
        alerts = advise(table, train, ["y"], Task.REGRESSION, ["x"], test)
        return {name for alert in alerts if alert.code == "skew" for name in alert.columns}

    assert "y" in skewed(rows, None)
    assert "y" not in skewed(rows[:400], rows[400:])
