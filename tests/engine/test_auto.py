import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise.engine.auto.blend import blend
from foldwise.engine.auto.boosters import FIRST_RUNG, LADDER
from foldwise.engine.auto.portfolio import gaussian_process
from foldwise.engine.auto.race import Race
from foldwise.engine.predictions import Predictions
from foldwise.engine.training.conclusion import winner_of
from foldwise.engine.training.fitting import baseline, fit
from foldwise.engine.training.workbench import Workbench
from foldwise.engine.units import Candidate, Outcome, Unit


@pytest.fixture
def three_candidates(monkeypatch):
    """End the race early, with time to spare."""
    monkeypatch.setattr(Race, "left", lambda race: 1e6 if len(race.trials) < 3 else 0)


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


def test_members_are_also_fitted_on_all_rows_when_time_remains(studied, mixed, three_candidates):
    frame = mixed("regression")
    run = studied(frame, target="y", model="auto", budget=1e6, folds=2)
    problem, expected = run.problem, 0
    for member in run.result.blend:
        own = Candidate(member.model, member.params)
        folds = np.mean([fit(problem, own, f.train).predict(frame) for f in problem.folds], axis=0)
        expected += member.weight * (folds + fit(problem, own, problem.train).predict(frame)) / 2
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected)


def test_in_time_order_the_model_learns_from_the_latest_rows(studied, three_candidates):
    # The level jumps in the last block of training rows, which no fold is fitted on.
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=240)})
    frame["x"] = random.normal(size=240)
    frame["new"] = np.where((frame.index >= 205) | (frame.index % 100 == 7), "yes", "no")
    frame["y"] = frame["x"] + 10 * (frame.index >= 205)
    options = {"time": "day", "features": "x,new", "test_size": 0, "task": "regression"}
    run = studied(frame, target="y", model="auto", budget=1e6, **options)
    assert {member.refit_share for member in run.result.blend} == {1}
    assert (run.trained.pipeline.predict(frame[205:]) - frame["x"][205:]).mean() > 7


@pytest.mark.parametrize(("noise", "way"), [(0.0, 1), (10.0, -1)])
def test_boosters_grow_on_a_clean_table_and_shrink_on_a_noisy_one(studied, noise, way):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (600, 3)), columns=list("abc"))
    frame["y"] = frame.prod(axis=1) + frame["a"] * frame["b"] + random.normal(0, noise, 600)
    run = studied(frame, target="y", model="auto", budget=1e6, folds=2, stop_after=8)
    fourth = run.result.search[3].params
    leaves = fourth.get("num_leaves") or fourth["max_leaf_nodes"]
    assert leaves == LADDER[FIRST_RUNG + way].leaves


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_gaussian_process_ignores_idle_columns_and_names_nothing_of_ours(posed):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (100, 5)), columns=list("abcde"))
    frame["kind"] = random.choice(["p", "q"], 100)
    frame["y"] = np.exp(3 * np.sin(3 * frame["a"]))
    problem = posed(frame, target="y")
    plain = gaussian_process(problem)
    for candidate in (plain, replace(plain, params=plain.params | {"target_transform": "log"})):
        [fold] = Workbench(problem).perform(Unit((0,), (candidate,), keep_model=True))
        assert fold.score < 0.1 * frame["y"].std()
        assert b"foldwise" not in pickle.dumps(
            [fold.pipeline, fit(problem, candidate, problem.train)]
        )


def test_first_candidate_that_overruns_gives_way_to_its_quickest_form(posed, mixed):
    problem = posed(mixed("regression", rows=30_000), target="y", folds=2)

    class Slow:
        """Every fit that has a limit runs past it."""

        expect, cores, spent = (lambda self, fits: None), (lambda self: 1), (lambda self: 0)

        def run(self, units):
            for unit in units:
                late = (Outcome(candidate=unit.candidates[0], error="it timed out"),)
                yield unit, late if unit.seconds else Workbench(problem).perform(unit)

    race = Race(problem, Slow(), budget=60)
    finisher = race.enter(Candidate("ridge"), 0.3)
    assert [trial.error for trial in race.trials] == ["it timed out", None]
    assert finisher.candidate.rows < problem.fewest_rows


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
