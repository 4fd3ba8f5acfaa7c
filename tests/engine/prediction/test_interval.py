import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.linear_model import LinearRegression

import foldwise
from foldwise.engine.prediction.interval import Interval
from foldwise.engine.predictions import Predictions

FLOOR = 0.9
"""The least coverage of a 95% interval in any tenth of the predictions."""

NOISES = {
    "constant": lambda mean, noise: mean + noise,
    "growing": lambda mean, noise: mean + noise * mean / 5,
    "shrinking": lambda mean, noise: mean + noise * (11 - mean),
    "largest in the middle": lambda mean, noise: mean + noise * (0.5 + mean * (10 - mean) / 8),
    "multiplied": lambda mean, noise: mean * np.exp(noise / 2),
    "counts": lambda mean, noise: np.random.default_rng(len(mean)).poisson(mean),
    "curved": lambda mean, noise: np.exp(mean / 3) + noise,
}


def held_out(actual, predicted, weight=None):
    rows = np.arange(len(actual))
    return Predictions(row=rows, fold=rows % 5, actual=actual, predicted=predicted, weight=weight)


def by_tenth(actual, predicted, lower, upper):
    inside = pd.Series((lower <= actual) & (actual <= upper))
    return inside.groupby(pd.qcut(pd.Series(predicted).rank(method="first"), 10)).mean()


def simulated(noise, rows, seed):
    random = np.random.default_rng(seed)
    mean = random.uniform(0.2, 10, rows)
    return NOISES[noise](mean, random.normal(size=rows)).astype(float), mean


@pytest.mark.parametrize(("rows", "samples"), [(200, 20), (3000, 1)])
@pytest.mark.parametrize("noise", NOISES)
def test_every_tenth_of_the_predictions_is_covered(noise, rows, samples):
    actual, predicted = simulated(noise, 10_000, seed=99)
    intervals = [Interval.of(held_out(*simulated(noise, rows, seed))) for seed in range(samples)]
    tenths = np.mean(
        [by_tenth(actual, predicted, *each.around(predicted)) for each in intervals], 0
    )
    assert tenths.min() >= FLOOR
    assert tenths.mean() == pytest.approx(0.95, abs=0.02)


def test_a_level_too_rare_for_a_width_of_its_own_is_not_given_the_common_one():
    random = np.random.default_rng(0)
    spreads = pd.Series({"common": 0.3, "other": 2.0, "rare": 8.0})
    levels = np.repeat(spreads.index, [300, 100, 15])
    features = pd.DataFrame({"level": pd.Categorical(levels)})
    errors = random.normal(size=415) * spreads[levels].to_numpy()
    interval = Interval.of(held_out(errors, np.zeros(415)), features)
    lower, upper = interval.around(np.zeros(1), features[-1:])
    assert upper[0] - lower[0] > 2 * 1.28 * spreads["rare"]  # which holds 80%


def test_a_log_model_of_a_target_with_one_zero_covers_every_tenth():
    random = np.random.default_rng(0)
    x = random.uniform(0, 6, 11_000)
    table = pd.DataFrame({"x": x, "y": np.exp(1 + x + random.normal(0, 0.4, len(x)))})
    table.loc[table.x[:1000].idxmin(), "y"] = 0
    options = {"target": "y", "target_transform": "log", "test_size": 0, "jobs": 1}
    found = foldwise.train(table[:1000], **options).predict(table[1000:])
    columns = ("y", "prediction", "prediction_lower", "prediction_upper")
    assert by_tenth(*(found[name] for name in columns)).min() >= FLOOR


@pytest.mark.parametrize("dtype", ["category", "float", "boolean", "Int64"])
def test_the_width_follows_a_feature_that_leaves_the_prediction_alone(dtype):
    random = np.random.default_rng(0)
    noisy, predicted = random.integers(2, size=1500), random.normal(size=1500)
    features = pd.DataFrame({"kind": pd.Series(noisy).astype(dtype), "other": random.random(1500)})
    features.loc[0, "kind"] = None
    actual = predicted + random.normal(size=1500) * (1 + 4 * noisy)
    lower, upper = Interval.of(held_out(actual, predicted), features).around(predicted, features)
    widths = pd.Series(upper - lower).groupby(noisy).median()
    assert list(widths) == pytest.approx([2 * 1.96, 10 * 1.96], rel=0.15)


def test_every_tenth_is_covered_by_weight():
    def rows(count, seed):
        random = np.random.default_rng(seed)
        heavy, predicted = random.random(count) < 0.2, random.normal(size=count)
        actual = predicted + random.normal(size=count) * np.where(heavy, 5, 1)
        return held_out(actual, predicted, np.where(heavy, 20.0, 1.0))

    new = rows(20_000, 1)
    new = new.take(np.repeat(new.row, new.weight.astype(int)))
    ends = Interval.of(rows(3000, 0)).around(new.predicted)
    assert by_tenth(new.actual, new.predicted, *ends).min() >= FLOOR


def test_few_errors_promise_only_what_they_can_however_often_they_are_repeated():
    once = held_out(np.arange(9) - 4.0, np.zeros(9))
    for rows in (once, Predictions.join([once] * 10)):
        interval = Interval.of(rows)
        assert interval.coverage == pytest.approx(0.8)
        assert np.ravel(interval.around(np.zeros(1))).tolist() == [-4, 4]


def test_exact_predictions_have_no_width():
    exact = np.arange(200.0)
    assert np.array_equal(Interval.of(held_out(exact, exact)).around(exact), [exact, exact])


@pytest.mark.parametrize("least", [0, -1])
def test_a_never_negative_target_stops_at_zero_here_and_in_the_exports(least, tmp_path):
    x = np.linspace(-2, 10, 80)
    table = pd.DataFrame({"x": x, "y": np.maximum(x + np.sin(9 * x), least)})
    table.to_csv(tmp_path / "table.csv", index=False)
    run = foldwise.train(tmp_path / "table.csv", target="y", test_size=0, shuffle=True, jobs=1)
    new = pd.DataFrame({"x": [-20.0, 0.0, 5.0]})
    line = LinearRegression().fit(table[["x"]], table.y).predict(new)
    expected = pytest.approx(line if least else line.clip(min=0))
    found = run.predict(new)
    assert found["prediction"].to_numpy() == expected
    assert (found["prediction_lower"].min() == 0) == (least == 0)

    run.export("model", tmp_path / "model.joblib")
    model = joblib.load(tmp_path / "model.joblib")
    assert b"foldwise" not in (tmp_path / "model.joblib").read_bytes()
    for each in (model, run.pipeline):
        assert each.predict(new) == expected
        assert each[-1].coef_ == pytest.approx(np.polyfit(x / x.std(), table.y, 1)[:1])
        assert clone(each).fit(table[["x"]], table.y).predict(new) == pytest.approx(line)
        assert each.fit(table[["x"]], 2 * table.y).predict(new) / 2 == expected
    run.export("script", tmp_path / "script.py")
    exec((tmp_path / "script.py").read_text(), script := {})
    assert script.get("predict", script["model"].predict)(new) == expected
