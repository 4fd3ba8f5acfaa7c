import pickle
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from foldwise.engine.auto import plan
from foldwise.engine.auto.blend import blend, choose_weights
from foldwise.engine.auto.boosters import (
    FIRST_SIZE,
    SIZES,
    booster,
    on_levels,
    on_target_means,
    with_pairs,
)
from foldwise.engine.auto.budget import Budget
from foldwise.engine.auto.portfolio import gaussian_process, network
from foldwise.engine.auto.race import Race
from foldwise.engine.fitting.pipelines import fit, predict
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import BaselineRule
from foldwise.engine.scoring.baselines import baseline
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Candidate, Outcome, Unit


@pytest.fixture
def three_candidates(monkeypatch):
    """End the race early, with time to spare."""
    monkeypatch.setattr(Race, "left", lambda race: 1e6 if len(race.trials) < 3 else 0)


@pytest.fixture
def ratios():
    """Return a table whose target is a wave in the ratio of two of its columns."""

    def ratios(rows):
        frame = pd.DataFrame(
            np.random.default_rng(0).uniform(1, 3, (rows, 4)), columns=list("abcd")
        )
        return frame.assign(y=np.sin(6 * frame["a"] / frame["b"]))

    return ratios


@pytest.mark.parametrize("task", ["binary", "multiclass", "regression", "multilabel"])
def test_auto_has_a_model_whenever_it_is_stopped(run_training, mixed, task):
    frame = mixed(task)
    target = "y,z" if task == "multilabel" else "y"
    run = run_training(frame, target=target, model="auto", budget=1e6, folds=2, stop_after=7)
    assert run.result.search[0].params["model"] in ("ridge", "logistic")
    assert sum(member.weight for member in run.result.blend) == pytest.approx(1)
    assert "no-better-than-baseline" not in run.codes
    refitted = fit(run.problem, winner_of(run.result), run.problem.train)
    assert len(refitted.predict(frame)) == len(frame)


def test_model_is_the_weighted_mean_of_the_fold_models(run_training, mixed):
    frame = mixed("regression")
    run = run_training(frame, target="y", model="auto", budget=1e6, folds=2, stop_after=6)
    expected = sum(
        m.weight / 2 * fit(run.problem, Candidate(m.model, m.params), fold.train).predict(frame)
        for m in run.result.blend
        for fold in run.problem.folds
    )
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected)


def test_members_are_also_fitted_on_all_rows_when_time_remains(
    run_training, mixed, three_candidates
):
    frame = mixed("regression")
    run = run_training(frame, target="y", model="auto", budget=1e6, folds=2)
    problem, expected = run.problem, 0
    for member in run.result.blend:
        own = Candidate(member.model, member.params)
        folds = np.mean([fit(problem, own, f.train).predict(frame) for f in problem.folds], axis=0)
        fuller = Candidate(member.model, member.params | member.refit_params)
        refitted, share = fit(problem, fuller, problem.train).predict(frame), member.refit_share
        assert 0 < share < 1
        expected += member.weight * ((1 - share) * folds + share * refitted)
    assert run.trained.pipeline.predict(frame) == pytest.approx(expected)


def test_a_booster_gets_more_and_shorter_steps_on_all_rows(run_training, ratios, three_candidates):
    run = run_training(ratios(300), target="y", model="auto", budget=1e6, folds=2)
    member = next(each for each in run.result.blend if each.model == "lightgbm")
    final = member.params | member.refit_params
    assert final["n_estimators"] > member.params["n_estimators"]
    total = [each["n_estimators"] * each["learning_rate"] for each in (final, member.params)]
    assert total[0] == pytest.approx(total[1], rel=0.01)
    assert final in [each.params for each, _ in winner_of(run.result, final=True).blend]
    assert member.params in [each.params for each, _ in winner_of(run.result).blend]


@pytest.mark.parametrize(("noise", "further"), [(0, True), (3, False)])
def test_a_refit_goes_further_only_where_the_folds_were_still_learning(
    run_training, ratios, monkeypatch, noise, further
):
    def two_sizes(problem, race):
        for trees in (5, 20):
            race.run(Candidate("lightgbm", {"n_estimators": trees, "learning_rate": 0.1}))

    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", two_sizes)
    frame = ratios(3200)
    frame["y"] += np.random.default_rng(1).normal(0, noise, 3200)
    run = run_training(frame, target="y", model="auto", budget=1e6, folds=2)
    member = run.result.blend[0]
    steps = [p["n_estimators"] * p["learning_rate"] for p in (member.params, member.refit_params)]
    assert (steps[1] > 1.01 * steps[0]) == further
    assert (member.refit_share > 1 - member.refit_share) == further


def test_a_quick_member_is_refitted_though_the_last_candidate_ran_late(
    run_training, mixed, monkeypatch
):
    def late(problem, race):
        race.run(Candidate("ridge"))
        monkeypatch.setattr(Budget, "until_closing", lambda clock: -1.0)

    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", late)
    run = run_training(mixed("regression"), target="y", model="auto", budget=1000)
    [member] = run.result.blend
    assert member.refit_share > 0


def test_a_stop_among_the_boosters_of_a_large_table_keeps_one(run_training, ratios, monkeypatch):
    monkeypatch.setattr("foldwise.engine.auto.race.SCREENING_ROWS", 100)
    run = run_training(ratios(400), target="y", model="auto", budget=1e6, folds=3, stop_after=11)
    assert run.result.blend[0].model == "lightgbm"


def test_on_a_large_table_the_losing_boosters_get_one_fold(run_training, ratios, monkeypatch):
    monkeypatch.setattr("foldwise.engine.auto.race.SCREENING_ROWS", 100)
    monkeypatch.setattr("foldwise.engine.auto.train.follow_plan", plan._find_the_booster)
    run = run_training(ratios(400), target="y", model="auto", budget=1e6, folds=3)
    boosters = [trial for trial in run.result.search if trial.params["model"] == "lightgbm"]
    first, whole = [trial for trial in boosters if trial.mean is not None]
    assert first is boosters[0]
    assert len(boosters) >= 3
    assert whole.folds[0] == min(trial.folds[0] for trial in boosters)
    assert whole.params["pairs"] > 0
    on_folds = [unit.key for unit in run.runner.units if unit.fold]
    assert len(on_folds) == len(set(on_folds))


def test_a_booster_with_pairs_learns_a_ratio_and_names_nothing_of_ours(problem_for, ratios):
    problem = problem_for(ratios(400), target="y")
    plain = booster(problem, SIZES[FIRST_SIZE])
    paired = with_pairs(problem, plain)
    without, fold = UnitFitter(problem).perform(Unit((0,), (plain, paired), keep_model=True))
    assert fold.score < 0.6 * without.score
    assert b"foldwise" not in pickle.dumps([fold.pipeline, fit(problem, paired, problem.train)])
    scored = problem.X.iloc[problem.folds[0].valid]
    assert fold.pipeline.predict(scored).tolist() == fold.predictions.predicted.tolist()


def test_pairs_are_chosen_without_the_rows_that_are_scored(problem_for, ratios):
    problem = problem_for(ratios(400), target="y")
    frame = ratios(400)
    frame.loc[problem.folds[0].valid, "y"] = 1000 * frame["c"] * frame["d"]
    unit = Unit((0,), (with_pairs(problem, booster(problem, SIZES[0])),))
    [first], [second] = (
        UnitFitter(p).perform(unit) for p in (problem, problem_for(frame, target="y"))
    )
    assert first.predictions.predicted.tolist() == second.predictions.predicted.tolist()


def test_in_time_order_the_model_learns_from_the_latest_rows(run_training, three_candidates):
    # The level jumps in the last block of training rows, which no fold is fitted on.
    random = np.random.default_rng(0)
    frame = pd.DataFrame({"day": pd.date_range("2020-01-01", periods=240)})
    frame["x"] = random.normal(size=240)
    frame["new"] = np.where((frame.index >= 205) | (frame.index % 100 == 7), "yes", "no")
    frame["y"] = frame["x"] + 10 * (frame.index >= 205)
    options = {"time": "day", "features": "x,new", "test_size": 0, "task": "regression"}
    run = run_training(frame, target="y", model="auto", budget=1e6, **options)
    assert {member.refit_share for member in run.result.blend} == {1}
    assert (run.trained.pipeline.predict(frame[205:]) - frame["x"][205:]).mean() > 7


@pytest.mark.parametrize(("noise", "way"), [(0.0, 1), (10.0, -1)])
def test_boosters_grow_on_a_clean_table_and_shrink_on_a_noisy_one(run_training, noise, way):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (600, 3)), columns=list("abc"))
    frame["y"] = frame.prod(axis=1) + frame["a"] * frame["b"] + random.normal(0, noise, 600)
    run = run_training(frame, target="y", model="auto", budget=1e6, folds=2, stop_after=10)
    tried = [trial.params for trial in run.result.search]
    first, *later = [params["num_leaves"] for params in tried if "num_leaves" in params]
    assert np.sign(next(leaves for leaves in later if leaves != first) - first) == way


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_gaussian_process_ignores_idle_columns_and_names_nothing_of_ours(problem_for):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.uniform(-1, 1, (100, 5)), columns=list("abcde"))
    frame["kind"] = random.choice(["p", "q"], 100)
    frame["y"] = np.exp(3 * np.sin(3 * frame["a"]))
    problem = problem_for(frame, target="y")
    plain = gaussian_process(problem)
    for candidate in (plain, replace(plain, params=plain.params | {"target_transform": "log"})):
        [fold] = UnitFitter(problem).perform(Unit((0,), (candidate,), keep_model=True))
        assert fold.score < 0.1 * frame["y"].std()
        assert b"foldwise" not in pickle.dumps(
            [fold.pipeline, fit(problem, candidate, problem.train)]
        )


def test_first_candidate_that_overruns_gives_way_to_its_quickest_form(problem_for, mixed):
    problem = problem_for(mixed("regression", rows=30_000), target="y", folds=2)

    class Slow:
        """Every fit that has a limit runs past it."""

        expect, cores, spent = (lambda self, fits: None), (lambda self: 1), (lambda self: 0)

        def run(self, units):
            for unit in units:
                late = (Outcome(candidate=unit.candidates[0], error="it timed out"),)
                yield unit, late if unit.seconds else UnitFitter(problem).perform(unit)

    race = Race(problem, Budget(problem, Slow(), budget=60))
    finisher = race.enter(Candidate("ridge"), 0.3)
    assert [trial.error for trial in race.trials] == ["it timed out", None]
    assert finisher.candidate.rows < problem.fewest_rows


def test_auto_starts_nothing_once_its_time_is_up(run_training, mixed):
    run = run_training(mixed(), target="y", model="auto", budget=1000, folds=2, tick=300)
    assert len(run.runner.units) == 4
    assert (
        len(run_training(mixed(), target="y", model="auto", budget=1, tick=300).result.blend) == 1
    )


def test_class_that_a_fold_lacks_is_still_predicted(run_training, mixed):
    frame = mixed("multiclass")
    frame.loc[0, "y"] = "unicorn"
    run = run_training(frame, target="y", model="auto", budget=1e6, stop_after=5)
    assert run.trained.pipeline.predict_proba(frame).shape == (150, 4)


def test_weights_never_see_the_fold_that_they_are_scored_on(problem_for, mixed):
    problem = problem_for(mixed("regression"), target="y")
    guess = Predictions.join(
        [
            baseline(problem, BaselineRule(), f.train, f.valid, i)
            for i, f in enumerate(problem.folds)
        ]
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


def regressors(problem, actual, *predicted):
    guess = baseline(problem, BaselineRule(), problem.train, problem.train)
    return [replace(guess, actual=actual, predicted=each) for each in predicted]


def test_one_outlier_does_not_choose_the_weights(problem_for, mixed):
    problem = problem_for(mixed("regression", rows=500), target="y", test_size=0)
    signs, wild = np.resize([1.0, -1.0], 500), np.arange(500) == 0
    steady, lucky = np.where(wild, 60, signs), np.where(wild, 30, 2 * signs)
    assert np.mean(lucky**2) < np.mean(steady**2)
    assert choose_weights(problem, regressors(problem, np.zeros(500), steady, lucky))[0] > 0.8


def test_rare_large_values_are_not_blended_away(problem_for, mixed):
    problem = problem_for(mixed("regression", rows=500), target="y", test_size=0)
    claims = np.where(np.arange(500) % 20, 0.0, 20.0)
    members = regressors(problem, claims, np.zeros(500), np.full(500, claims.mean()))
    assert choose_weights(problem, members).tolist() == [0, 1]


@pytest.fixture
def shops():
    """Return a table whose target depends on which of 150 shops a row is from."""
    random = np.random.default_rng(0)
    shop, x = random.integers(150, size=3000), random.normal(size=3000)
    y = random.normal(size=150)[shop] + x / 2
    return pd.DataFrame({"shop": [f"s{each}" for each in shop], "x": x, "y": y})


def test_a_booster_on_levels_tells_apart_more_levels_than_one_hot_keeps(problem_for, shops):
    problem = problem_for(shops, target="y", features="shop,x", shuffle=True)
    plain = booster(problem, SIZES[FIRST_SIZE])
    unit = Unit((0,), (plain, on_levels(problem, plain)), keep_model=True)
    one_hot, native = UnitFitter(problem).perform(unit)
    assert native.score < 0.5 * one_hot.score
    assert not native.warnings
    strangers = shops[:2].assign(shop=["new", None])
    assert np.isfinite(native.pipeline.predict(strangers)).all()


def test_the_users_encoding_is_kept(problem_for, shops):
    problem = problem_for(shops, target="y", features="shop,x", encode="ordinal")
    plain = booster(problem, SIZES[FIRST_SIZE])
    assert on_levels(problem, plain) is on_target_means(problem, plain) is None


@pytest.mark.parametrize(
    ("task", "change"),
    [("binary", {}), ("multiclass", {}), ("regression", {"target_transform": "log"})],
)
def test_a_stored_network_predicts_as_it_was_scored_and_names_nothing_of_ours(
    problem_for, mixed, task, change
):
    problem = problem_for(mixed(task), target="y")
    plain = network(problem, SIZES[0])
    candidate = replace(plain, params=plain.params | change)
    [fold] = UnitFitter(problem).perform(Unit((0,), (candidate,), keep_model=True, packed=True))
    assert b"foldwise" not in fold.pipeline
    stored = predict(problem, pickle.loads(fold.pipeline), problem.folds[0].valid)
    assert stored.predicted.tolist() == fold.predictions.predicted.tolist()


@pytest.mark.parametrize("installed", [True, False])
def test_catboost_is_tried_only_if_it_is_installed(problem_for, mixed, monkeypatch, installed):
    monkeypatch.setattr("foldwise.engine.models.entry.find_spec", lambda name: installed)
    problem, entered = problem_for(mixed(), target="y"), []
    race = Race(problem, Budget(problem, None, budget=60))
    race.enter = race.screen = lambda candidate, *shares, **options: entered.append(candidate)
    plan.follow_plan(problem, race)
    assert ("catboost" in {each.model for each in entered if each}) == installed
