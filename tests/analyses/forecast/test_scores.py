"""The forecasts and their scores."""

import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import foldwise
from foldwise.analyses.forecast.stored import forecasts_of
from foldwise.runs.store.root import Store


def codes(result):
    return {alert["code"]: alert["message"] for alert in result["alerts"]}


def predictions(result, series=None):
    return np.array([own["prediction"] for own in result["forecast"] if own["series"] == series])


def test_scores_are_those_of_a_plain_loop_over_origins(forecast, monthly):
    result, y = forecast(monthly, "drift", horizon=6, origins=4), monthly["y"].to_numpy()
    errors, scaled = [], []
    for origin in (42, 48, 54, 60):
        line = y[origin - 1] + (y[origin - 1] - y[0]) / (origin - 1) * np.arange(1, 7)
        errors.append(np.abs(line - y[origin : origin + 6]))
        scaled.append(errors[-1] / np.abs(y[12:origin] - y[: origin - 12]).mean())
    expected = {"mae": np.mean(errors), "rmse": np.mean(np.square(errors)) ** 0.5}
    assert result["cv"]["metrics"] == pytest.approx(expected | {"mase": np.mean(scaled)})
    assert [own["metrics"]["mae"] for own in result["by_step"]] == pytest.approx(np.mean(errors, 0))
    assert result["baseline"]["model"] == "seasonal-naive"
    assert result["baseline"]["metrics"]["mae"] == pytest.approx(abs(y[42:66] - y[30:54]).mean())
    assert predictions(result)[0] == pytest.approx(y[-1] + (y[-1] - y[0]) / 71)
    assert (result["rows"]["train"], result["rows"]["test"], result["test"]) == (66, 6, None)


def test_nothing_after_an_origin_reaches_its_forecast(shops):
    shops = shops[shops["shop"] != "s2"].sort_values("day").reset_index(drop=True)
    shops = shops.assign(visits=shops["y"].shift(-4)).drop(index=[20, 181, 182, 183, 184])
    later = shops["day"] >= "2024-04-02"
    changed = shops.copy()
    changed.loc[later, ["y", "visits"]] = np.random.RandomState(3).normal(0, 900, (later.sum(), 2))
    options = {"target": "y", "series": "shop", "horizon": 14, "origins": 2, "jobs": 1}
    first, second = (Store().find(foldwise.forecast(d, **options).id) for d in (shops, changed))
    assert first.result().by_origin[1].name == "2024-04-02"
    for name in ("prediction", "lower", "upper", "scale"):
        before, after = (getattr(forecasts_of(run), name) for run in (first, second))
        np.testing.assert_array_equal(before[:2], after[:2])
        assert np.isfinite(before).all() and (before[2] != after[2]).any()


def test_the_sealed_stretch_is_in_no_score_and_looks_are_counted(forecast, monthly):
    changed = monthly.assign(y=monthly["y"] + 50 * (monthly.index >= 60))
    assert forecast(monthly, "theta")["cv"] == forecast(changed, "theta")["cv"]
    test = forecast(monthly, test=True)["test"]
    assert test["metrics"]["mae"] == pytest.approx(monthly["y"].diff(12)[60:].abs().mean())
    assert (test["looks"], forecast(monthly, "naive", test=True)["test"]["looks"]) == (1, 2)


@pytest.mark.skipif("FOLDWISE_TEST_DATA" not in os.environ, reason="needs the public tables")
@pytest.mark.parametrize(
    ("model", "params", "low", "high"),
    [
        ("seasonal-naive", {}, 47.75, 47.85),
        ("ets", {"trend": "additive", "season": "multiplicative"}, 10.25, 10.35),
        ("auto", {}, 0, 20),
    ],
)
def test_the_airline_figures(forecast, model, params, low, high):
    file = Path(os.environ["FOLDWISE_TEST_DATA"], "airline-passengers.csv")
    result = forecast(file, model, params=params, test=True)
    assert low < result["test"]["metrics"]["mae"] < high
    assert (result["frequency"], result["forecast"][-1]["time"]) == ("monthly", "1961-12-01")
    assert result["beats_baseline"] == (model != "seasonal-naive")


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.sweep) for n in (1, 2, 3))]
)
def test_nothing_beats_the_last_value_of_a_random_walk(forecast, seed):
    walk = np.random.RandomState(seed).normal(size=300).cumsum()
    result = forecast(pd.DataFrame({"at": pd.date_range("2020", periods=300), "y": walk}), "auto")
    assert codes(result)["no-better-than-baseline"].startswith("Nothing beats the last value")


def test_intervals_of_random_walks_are_as_wide_as_theory_says(forecast):
    walks = np.random.RandomState(4).normal(size=(100, 200)).cumsum(axis=1)
    rows = {"t": np.tile(np.arange(200), 100), "id": np.repeat(np.arange(100), 200)}
    result = forecast(
        pd.DataFrame(rows | {"y": walks.ravel() - 99}), "naive", series="id", horizon=4
    )
    reach = np.reshape([own["upper"] - own["prediction"] for own in result["forecast"]], (100, 4))
    assert reach.mean(axis=0) == pytest.approx(1.96 * np.sqrt([1, 2, 3, 4]), rel=0.12)
    assert 0.93 < result["coverage"] < 0.975


@pytest.mark.parametrize("model", ["ets", "theta", "arima", "ridge"])
def test_each_model_follows_a_trend_and_a_season(forecast, monthly, model):
    steps = np.arange(72, 84)
    truth = 100 + steps + 20 * np.sin(2 * np.pi * steps / 12)
    assert np.abs(predictions(forecast(monthly, model, origins=1)) - truth).mean() < 6


def test_one_model_forecasts_every_series_and_odd_ones_stop_nothing(forecast, shops):
    last = shops[shops["shop"] == "s1"].sort_values("day")
    odd = [last.assign(shop="flat", y=3), last[-2:].assign(shop="new")]
    odd += [last.assign(shop="blank", y=np.nan), last[:60].assign(shop="shut")]
    result = forecast(pd.concat([shops, *odd]), "ridge", series="shop", horizon=7)
    assert [own["name"] for own in result["by_series"]] == [
        "flat",
        "new",
        "s1",
        "s2",
        "s10",
        "shut",
    ]
    week = np.array([1, 1.1, 1.2, 1.5, 2, 0.6, 1])
    assert predictions(result, "s1") == pytest.approx(100 * week, rel=0.06)
    assert predictions(result, "flat") == pytest.approx(np.full(7, 3))
    assert predictions(result, "new") == pytest.approx(np.full(7, last["y"].iloc[-1]))
    assert result["forecast"][-7]["time"] == "2024-03-01"
    assert {"series-failed", "constant-series", "periods-changed"} <= codes(result).keys()


def test_a_column_is_used_ahead_only_if_its_future_is_given(forecast):
    random = np.random.RandomState(5)
    promotion = random.rand(307) < 0.3
    rows = pd.DataFrame({"at": pd.date_range("2020", periods=307), "promotion": promotion})
    rows["y"] = 50 + 30 * promotion + random.normal(0, 1, 307)
    blind = forecast(rows[:300], "ridge", horizon=7, features="promotion")
    given = forecast(rows[:300], "ridge", append=rows[300:].drop(columns="y"))
    assert (blind["known_ahead"], given["known_ahead"]) == ([], ["promotion"])
    assert blind["cv"]["metrics"]["mae"] > 8 > 3 > given["cv"]["metrics"]["mae"]
    assert predictions(given) == pytest.approx(rows["y"][300:], abs=6)
    short = forecast(rows[:300], "ridge", append=rows[300:].drop(columns="y"), horizon=9)
    assert not short["known_ahead"] and "part of the horizon" in codes(short)["future-values"]


def test_a_leading_column_helps_through_its_lag(forecast):
    orders = np.random.RandomState(6).normal(0, 10, 305)
    rows = pd.DataFrame({"at": pd.date_range("2020", periods=300), "orders": orders[5:]})
    steps = forecast(rows.assign(y=orders[:300]), "ridge", horizon=8)["by_step"]
    errors = [own["metrics"]["mae"] for own in steps]
    assert max(errors[:3]) < 3 < min(errors[5:])


@pytest.mark.parametrize(
    ("values", "code"),
    [
        (np.full(30, 7.0), "constant-series"),
        (np.zeros(30), "constant-series"),
        (np.arange(14.0) % 5 - 2, "short-series"),
        (np.arange(6.0), "short-series"),
        (np.random.RandomState(7).poisson(0.2, 60), "no-better-than-baseline"),
    ],
)
def test_odd_series_get_a_forecast_and_an_alert(forecast, values, code):
    rows = pd.DataFrame({"at": pd.date_range("2020", periods=len(values), freq="MS"), "y": values})
    result = forecast(rows, "auto", origins=2)
    assert code in codes(result)
    for own in result["forecast"]:
        assert own["lower"] <= own["prediction"] <= own["upper"]
        assert own["lower"] >= 0 or values.min() < 0


def test_a_model_that_cannot_fit_says_why(monthly):
    rows = monthly.assign(y=monthly["y"] - 120)
    with pytest.raises(foldwise.RunError, match="above 0"):
        foldwise.forecast(rows, model="ets", params={"season": "multiplicative"}, jobs=1)
