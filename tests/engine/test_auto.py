from dataclasses import replace

import numpy as np
import pytest

from foldwise.engine.auto.blend import blend
from foldwise.engine.predictions import Predictions
from foldwise.engine.training.conclusion import winner_of
from foldwise.engine.training.fitting import baseline, fit
from foldwise.engine.units import Candidate


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "multilabel"])
def test_auto_has_an_answer_whenever_it_is_stopped(studied, mixed, task):
    frame = mixed(task)
    target = "y,z" if task == "multilabel" else "y"
    run = studied(frame, target=target, model="auto", budget=1e6, folds=2, stop_after=7)
    assert run.result.search[0].params["model"] in ("ridge", "logistic")
    assert sum(member.weight for member in run.result.blend) == pytest.approx(1)
    assert "no-better-than-baseline" not in run.codes
    refitted = fit(run.problem, winner_of(run.result), run.problem.train)
    assert len(refitted.predict(frame)) == len(frame)


def test_model_is_the_weighted_mean_of_the_fold_models(studied, mixed):
    frame = mixed("regression")
    run = studied(frame, target="y", model="auto", budget=1e6, folds=2, stop_after=6)
    expected = sum(
        m.weight / 2 * fit(run.problem, Candidate(m.model, m.params), fold.train).predict(frame)
        for m in run.result.blend
        for fold in run.problem.folds
    )
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected)


def test_auto_starts_nothing_once_its_time_is_up(studied, mixed):
    run = studied(mixed(), target="y", model="auto", budget=1000, folds=2, tick=300)
    assert len(run.runner.units) == 4
    assert len(studied(mixed(), target="y", model="auto", budget=1, tick=300).result.blend) == 1


def test_class_that_a_fold_lacks_is_still_predicted(studied, mixed):
    frame = mixed("multiclass")
    frame.loc[0, "y"] = "unicorn"
    run = studied(frame, target="y", model="auto", budget=1e6, stop_after=5)
    assert run.trained.pipeline.predict_proba(frame).shape == (150, 4)


def test_weights_never_see_the_fold_that_they_are_scored_on(posed, mixed):
    problem = posed(mixed("regression"), target="y")
    guess = Predictions.join(
        [baseline(problem, f.train, f.valid, i) for i, f in enumerate(problem.folds)]
    )
    # Each member knows the truth on its own fold, and is far off on the others.
    members = [
        replace(guess, predicted=np.where(guess.fold == fold, guess.actual, guess.actual + 1000))
        for fold in range(5)
    ]
    mix = blend(problem, members)
    assert np.diag(mix.fold_weights).tolist() == [0] * 5
    assert mix.predictions.predicted - guess.actual == pytest.approx(1000)
    assert mix.weights == pytest.approx(0.2)
