"""--where on the target, and --fit-where."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression

from foldwise.errors import InputError


@pytest.fixture
def frame():
    random = np.random.default_rng(0)
    x = random.normal(size=100)
    return pd.DataFrame({"x": x, "y": 3 * x + random.normal(size=100) + 40 * (np.arange(100) < 5)})


def line(rows):
    return LinearRegression().fit(rows[["x"]], rows.y)


@pytest.mark.parametrize("options", [{}, {"cv": "loo"}, {"model": "ridge", "grid": "alpha=0,1e9"}])
def test_fit_where_trims_the_fitted_rows_and_scores_them_all(run_training, frame, options):
    run = run_training(frame, target="y", fit_where="y<20", shuffle=True, **options)
    train, found = frame.iloc[run.problem.train], run.trained.predictions
    assert sorted(found.row) == sorted(train.index)
    assert run.result.not_fitted == (train.y >= 20).sum() > 0
    for fold, own in zip(run.problem.folds[:9], found.by_fold(), strict=False):
        model = line(frame.iloc[fold.train].query("y < 20"))
        assert own.predicted == pytest.approx(model.predict(frame.iloc[own.row][["x"]]))
    final = line(train.query("y < 20")).predict(frame[["x"]])
    assert run.trained.pipeline.predict(frame[["x"]]) == pytest.approx(final)


@pytest.mark.parametrize("condition", ["y>1000", "z>1"])
def test_a_bad_fit_where_names_its_option(problem_for, frame, condition):
    with pytest.raises(InputError) as raised:
        problem_for(frame, target="y", fit_where=condition)
    assert raised.value.option == "fit_where"


def test_where_on_the_target_also_gives_the_score_on_all_rows(run_training, frame):
    run = run_training(frame, target="y", where="y<20", shuffle=True)
    found, trimmed = run.trained.predictions, frame[:5]
    missed = trimmed.y - line(frame.iloc[run.problem.train]).predict(trimmed[["x"]])
    mse = 0.95 * np.mean((found.actual - found.predicted) ** 2) + 0.05 * np.mean(missed**2)
    assert run.result.all_rows["rmse"] == pytest.approx(np.sqrt(mse))
    assert run.result.all_rows["rmse"] > 5 * run.result.cv.metrics["rmse"]


def test_where_on_a_feature_needs_no_second_score(run_training, frame):
    assert run_training(frame, target="y", where="x<1").result.all_rows is None
