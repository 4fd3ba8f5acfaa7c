"""Figures that plain scikit-learn, statsmodels or a textbook gives for public tables."""

import numpy as np
import pytest


def test_breast_cancer(run_training, data):
    run = run_training(data / "breast-cancer-data.csv", target="diagnosis", stratify=False)
    test = run.opened()
    assert (len(run.result.features), run.result.positive) == (30, "M")
    assert test.confusion == ((70, 1), (2, 41))
    assert (test.metrics["accuracy"], test.metrics["roc_auc"], run.score) == pytest.approx(
        (0.9737, 0.9974, 0.9945), abs=5e-5
    )


def test_housing(run_training, data):
    options = {"model": "ridge", "grid": "alpha=0.1,1,10,100", "metric": "mae", "test_size": 0.3}
    run = run_training(data / "housing.csv", target="median_house_value", **options)
    assert (run.result.rows.train, run.result.params["alpha"]) == (14_448, 0.1)
    assert (run.score, run.opened().metrics["mae"]) == pytest.approx((49_782, 50_079), abs=0.5)


@pytest.mark.parametrize(("features", "mse"), [("RA", 94.48), ("RS", 96.93), ("RS,RA", 15.93)])
def test_baseball(run_training, data, features, mse):
    run = run_training(
        data / "baseball.csv", target="W", model="linear", test_size=0, features=features
    )
    assert run.result.cv.metrics["mse"] == pytest.approx(mse, abs=0.005)
    assert run.result.baseline.metrics["mse"] == pytest.approx(131, abs=0.5)


def test_advertising(run_training, data):
    file = data / "Advertising.csv"
    test = run_training(file, target="sales", features="TV", test_size=0.3).opened().metrics
    assert (test["mse"], test["r2"]) == pytest.approx((8.971, 0.6714), abs=5e-4)
    fitted = run_training(file, target="Sales", test_size=0).result.fitted
    assert (fitted["r2"], fitted["adjusted_r2"]) == pytest.approx((0.8972, 0.8956), abs=5e-5)


def test_pima(run_training, data):
    options = {"test_size": 0.3, "seed": 7, "stratify": False}
    run = run_training(data / "pima-indians-diabetes.csv", target="column_9", **options)
    assert run.opened().confusion == ((130, 17), (35, 49))


def test_hitters(run_training, data):
    options = {"model": "lasso", "params": "alpha=6", "test_size": 0.25, "seed": 10}
    run = run_training(
        data / "Hitters.csv", target="Salary", drop="League,Division,NewLeague", **options
    )
    zeroed = np.array(run.result.features)[run.trained.pipeline[-1].coef_ == 0]
    assert (run.result.rows.train, run.result.rows.left_out) == (197, 59)
    assert list(zeroed) == ["Runs", "RBI", "Years", "CAtBat", "CHits"]


EMOTIONS = "amazed-suprised,happy-pleased,relaxing-calm,quiet-still,sad-lonely,angry-aggresive"


@pytest.mark.parametrize(
    ("file", "target", "task"),
    [
        ("Advertising.csv", "Sales", "regression"),
        ("AirQualityUCI.csv", "C6H6(GT)", "regression"),
        ("Hitters.csv", "Salary", "regression"),
        ("Telco-Customer-Churn.csv", "Churn", "binary"),
        ("ames-train.csv", "SalePrice", "regression"),
        ("auto-mpg.csv", "mpg", "regression"),
        ("auto-mpg.data", "column_1", "regression"),
        ("bank.csv", "y", "binary"),
        ("baseball.csv", "Playoffs", "binary"),
        ("baseball.csv", "W", "regression"),
        ("bike-day.csv", "cnt", "regression"),
        ("breast-cancer-data.csv", "diagnosis", "binary"),
        ("emotions.arff", EMOTIONS, "multilabel"),
        ("housing.csv", "median_house_value", "regression"),
        ("hypothyroid.arff", "Class", "multiclass"),
        ("pima-indians-diabetes.csv", "column_9", "binary"),
        ("play-tennis.csv", "PlayTennis", "binary"),
        ("titanic-train.csv", "Survived", "binary"),
        ("winequality-red.csv", "quality", "regression"),
    ],
)
def test_every_file_trains_with_the_defaults(run_training, data, file, target, task):
    run = run_training(data / file, target=target)
    baseline = run.result.baseline.metrics[run.result.metric]
    assert run.result.task == task
    if file != "play-tennis.csv":  # eleven rows can show nothing
        assert run.score < baseline if task == "regression" else run.score > baseline
