"""Calibration, a count of top rows, and the newer metrics: in the run, and in its script."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.calibration import CalibratedClassifierCV
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import brier_score_loss
from sklearn.model_selection import StratifiedKFold, cross_val_score, train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import foldwise
from foldwise import InputError


def rare(rows=1000):
    random = np.random.default_rng(0)
    x = random.normal(size=rows)
    return pd.DataFrame({"x": x, "y": (random.random(rows) < 1 / (1 + np.exp(2.5 - x))) * 1})


def test_calibration_is_scikit_learns_inside_each_fold():
    table = rare()
    run = foldwise.train(table, target="y", class_weight=True, calibrate=True, folds=2, jobs=1)
    train, _ = train_test_split(table, test_size=0.2, random_state=42, stratify=table.y)
    model = CalibratedClassifierCV(
        make_pipeline(StandardScaler(), LogisticRegression(class_weight="balanced")),
        cv=StratifiedKFold(3, shuffle=True, random_state=42),
        ensemble=False,
    )
    folds = StratifiedKFold(2, shuffle=True, random_state=42)
    scores = cross_val_score(model, train[["x"]], train.y, cv=folds, scoring="neg_brier_score")
    assert run.to_dict()["cv"]["metrics"]["brier"] == pytest.approx(-scores.mean(), rel=1e-3)
    assert run.to_dict()["coefficients"][0]["value"] > 0
    assert "before calibration" in run.view("equation")
    assert b"foldwise" not in pickle.dumps(run.pipeline)


def test_calibration_undoes_what_resampling_does_to_probabilities():
    table = rare()
    options = {"target": "y", "resample": "under", "folds": 2, "jobs": 1}
    raw, calibrated = (
        foldwise.train(table, calibrate=each, **options).predict(table)["probability_1"]
        for each in (False, True)
    )
    assert raw.mean() > 3 * table.y.mean()
    assert calibrated.mean() == pytest.approx(table.y.mean(), abs=0.015)
    assert brier_score_loss(table.y, calibrated) < brier_score_loss(table.y, raw) / 2


def test_a_count_of_top_rows_makes_that_many_positive():
    run = foldwise.train(rare(), target="y", threshold="top:200", folds=2, jobs=1)
    assert np.sum(run.to_dict()["cv"]["confusion"], axis=0).tolist() == [600, 200]
    assert "the top 200" in run.view("threshold")


def test_saved_costs_stay_in_view_at_another_threshold():
    run = foldwise.train(rare(), target="y", threshold="cost:1,5", folds=2, jobs=1)
    assert "Cost at FP 1, FN 5" in run.view("threshold")
    # At a threshold of 0 every row is positive, so the cost is the count of negatives.
    negatives = sum(run.to_dict()["cv"]["confusion"][0])
    lines = [line.split()[:2] for line in run.view("threshold", at="0").splitlines()]
    assert ["cost", str(negatives)] in lines


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"target": "price", "calibrate": True}, "this is regression"),
        ({"target": "left", "threshold": "top:5000"}, "only 128 rows"),
        ({"target": "left", "threshold": "top:2.5"}, "as in top:200"),
        ({"target": "share", "task": "regression", "metric": "mape"}, "is zero in"),
        ({"target": "noise", "features": "age", "metric": "rmsle"}, "is negative in"),
    ],
)
def test_what_cannot_work_is_refused(train, options, words):
    with pytest.raises(InputError, match=words):
        train(**options)


def slow(**options):
    return pytest.param(options, marks=pytest.mark.sweep)


@pytest.mark.parametrize(
    "options",
    [
        {"target": "left", "calibrate": True, "group": "shop", "weight": "share", "folds": 2},
        {"target": "price", "metric": "rmsle", "folds": 2},
        slow(target="left", calibrate=True, time="day", threshold="top:20", metric="brier"),
        slow(target="grade", calibrate=True, resample="smote", metric="brier", model="tree"),
        slow(target="left", calibrate=True, grid="C=0.1,1", nested=True, fit_where="age>20"),
        slow(target="left", threshold="top:10%", cv="repeated", repeats=2),
        slow(target="left", calibrate=True, model="auto", budget=3),
        slow(target="price", metric="mape"),
    ],
    ids=lambda options: "-".join(options),
)
def test_the_script_gives_the_runs_scores(train, reproduces, options):
    reproduces(train(**options))
