"""A model that predicts a quantile is judged by the pinball loss at that quantile."""

import numpy as np
import pandas as pd
import pytest
from sklearn.dummy import DummyRegressor
from sklearn.metrics import d2_pinball_score, mean_pinball_loss

from foldwise.engine.setup.lineup import line_up
from foldwise.errors import InputError

OPTIONS = {"target": "y", "features": "x", "model": "lightgbm", "folds": 3, "shuffle": True}
PARAMS = {"quantile": 0.9, "n_estimators": 30, "num_leaves": 3}


def fan(rows=600, grows=True, seed=0):
    """Return a target whose mean is constant, and whose spread may grow with x."""
    random = np.random.default_rng(seed)
    x = random.uniform(0.1, 3, rows)
    y = random.normal(size=rows) * (x if grows else 1)
    return pd.DataFrame({"x": x, "w": random.uniform(1, 4, rows), "y": y})


@pytest.mark.parametrize("weight", [None, "w"])
def test_the_model_and_the_baseline_score_as_in_scikit_learn(run_training, weight):
    frame = fan()
    run = run_training(frame, **OPTIONS, params=PARAMS, weight=weight)
    assert (run.result.metric, run.result.quantile) == ("pinball", 0.9)
    for number, rows in enumerate(run.trained.predictions.by_fold()):
        known, held = frame.iloc[run.problem.folds[number].train], frame.iloc[rows.row]
        dummy = DummyRegressor(strategy="quantile", quantile=0.9)
        guess = dummy.fit(known, known.y, known.get(weight)).predict(held)
        options = {"alpha": 0.9, "sample_weight": held.get(weight)}
        for scores, predicted in ((run.result.cv, rows.predicted), (run.result.baseline, guess)):
            own = scores.folds[number]
            assert own["pinball"] == pytest.approx(mean_pinball_loss(held.y, predicted, **options))
            assert own["d2_pinball"] == pytest.approx(
                d2_pinball_score(held.y, predicted, **options)
            )


def test_following_the_spread_alone_beats_the_baseline_and_noise_does_not(run_training):
    doubt = "no-better-than-baseline"
    assert doubt not in run_training(fan(), **OPTIONS, params=PARAMS).codes
    assert doubt in run_training(fan(grows=False), **OPTIONS, params=PARAMS).codes


def test_a_search_is_not_drawn_towards_the_mean(run_training):
    params = {"quantile": 0.9, "num_leaves": 3}
    run = run_training(fan(), **OPTIONS, params=params, grid={"n_estimators": [1, 40]})
    assert run.result.params["n_estimators"] == 40


def test_other_models_are_not_compared_on_the_quantile(problem_for):
    lineup = line_up(problem_for(fan(), **OPTIONS, params=PARAMS), ["linear", "lightgbm"])
    assert {(each.metric, each.quantile) for each in lineup.problems} == {("rmse", None)}


@pytest.mark.parametrize(
    ("options", "message"),
    [({"metric": "pinball"}, "Set one"), ({"grid": {"quantile": [0.1, 0.9]}}, "no search")],
)
def test_the_quantile_must_be_one_given_value(problem_for, options, message):
    with pytest.raises(InputError, match=message):
        problem_for(fan(), **OPTIONS, **options)
