import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.metrics import root_mean_squared_error

from foldwise.analyses.supervised.provisional import fit_sample
from foldwise.engine.training import sampled_fold as sampling
from foldwise.engine.training.sampled_fold import sampled_fold

ROWS = 6000


@pytest.fixture
def slow(monkeypatch):
    """Have every run count as slow, and its sample as few rows."""
    monkeypatch.setattr(sampling, "SLOW_SECONDS", 0)
    monkeypatch.setattr(sampling, "_SAMPLE_SECONDS", 0)


@pytest.fixture
def visits():
    random = np.random.default_rng(0)
    x = random.permutation(ROWS) / ROWS  # tells the rows apart
    return pd.DataFrame(
        {
            "x": x,
            **{f"noise{n}": random.normal(size=ROWS) for n in range(40)},
            "patient": random.integers(60, size=ROWS),
            "day": random.integers(500, size=ROWS),
            "w": random.integers(1, 4, ROWS),
            "y": 3 * x + random.normal(size=ROWS),
        }
    )


def sides(sample):
    [fold] = sample.problem.folds
    return (sample.problem.table.frame.iloc[rows] for rows in (fold.train, fold.valid))


def test_a_quick_run_has_no_sample(problem_for, visits):
    assert sampled_fold(problem_for(visits, target="y")) is None


@pytest.mark.parametrize(
    "options",
    [
        {"group": "patient"},
        {"time": "day"},
        {"group": "patient", "time": "day"},
        {"group": "patient", "cv": "loo"},
        {"cv": "holdout", "weight": "w"},
        {"model": "random-forest", "search": "random", "nested": True, "trials": 2},
        {"model": "auto", "fit_where": "x > 0.5"},
    ],
)
def test_the_sample_keeps_to_the_split_and_has_no_test_row(problem_for, visits, slow, options):
    problem = problem_for(visits, target="y", **options)
    sample = sampled_fold(problem)
    fitted, scored = sides(sample)
    assert {*fitted.x, *scored.x} <= set(visits.x[problem.train])
    assert not set(fitted.x) & set(scored.x)
    if "group" in options:
        assert not set(fitted.patient) & set(scored.patient)
    if "time" in options:
        assert fitted.day.max() < scored.day.min()
    if "fit_where" in options:
        assert scored.x.min() < 0.5 < fitted.x.min()
    found = fit_sample(pickle.loads(pickle.dumps(sample)))
    assert found.rows == len(fitted) < found.train_rows / 2


def test_the_score_and_baseline_are_those_of_the_sampled_rows(problem_for, visits, slow):
    problem = problem_for(visits, target="y", shuffle=True, metric="rmse")
    sample, names = sampled_fold(problem), list(problem.features)
    (fitted, scored), found = sides(sample), fit_sample(sample)
    predicted = LinearRegression().fit(fitted[names], fitted.y).predict(scored[names])
    assert found.score == pytest.approx(root_mean_squared_error(scored.y, predicted))
    mean = np.full(len(scored), visits.y[problem.folds[-1].train].mean())
    assert found.baseline == pytest.approx(root_mean_squared_error(scored.y, mean))
    assert found.preview.kind == "predicted"


def test_a_rare_class_is_in_the_sample_and_gets_a_curve(problem_for, visits, slow):
    sample = sampled_fold(problem_for(visits.assign(y=visits.y > 4.6), target="y"))
    assert np.bincount(sample.problem.y[sample.problem.folds[0].train]).min() >= 20
    assert fit_sample(sample).preview.kind == "roc"
