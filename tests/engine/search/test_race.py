import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.model_selection import GridSearchCV, KFold, cross_val_score
from sklearn.tree import DecisionTreeRegressor

from foldwise.engine.trainers import estimate
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.units import Outcome, Stopped

GRID = {"max_depth": [1, 2, 3, 4], "min_samples_leaf": [1, 4, 9, 16, 25, 36]}
TREES = {"target": "y", "model": "tree", "grid": GRID, "search": "race", "test_size": 0}
FEW = {"max_depth": [1, 2, 3], "min_samples_leaf": [1, 9]}
FOLDS = KFold(5, shuffle=True, random_state=42)
RMSE = "neg_root_mean_squared_error"


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    frame = pd.DataFrame(random.normal(size=(200, 3)), columns=list("abc"))
    return frame.assign(y=frame.a * 2 + frame.b.abs() + random.normal(size=200))


def finalists(run):
    return [trial for trial in run.result.search if trial.mean is not None]


def fits(run):
    return sum(len(unit.candidates) for unit in run.runner.units)


def test_a_quarter_get_a_second_fold_and_two_get_the_rest(run_training, table):
    grid = {"max_depth": [5, 8], "min_samples_leaf": list(range(2, 38, 3))}
    oracle = GridSearchCV(DecisionTreeRegressor(random_state=42), grid, cv=FOLDS, scoring=RMSE)
    found = oracle.fit(table[list("abc")], table.y).cv_results_
    errors = -np.array([found[f"split{fold}_test_score"] for fold in range(5)]).T
    quarter = np.flatnonzero(errors[:, 0] <= np.sort(errors[:, 0])[5] + 1e-12)
    two_folds = errors[quarter, :2].sum(axis=1)
    last = quarter[two_folds <= np.sort(two_folds)[1] + 1e-12]

    run = run_training(table, **TREES | {"grid": grid})
    for at, trial in enumerate(run.result.search):
        folds = 5 if at in last else 2 if at in quarter else 1
        assert trial.params == found["params"][at]
        assert trial.folds == pytest.approx((*errors[at, :folds], *[None] * (5 - folds)))
        assert trial.rounds == pytest.approx(tuple(errors[at, : min(folds, 2)]))
        assert (trial.eliminated, trial.mean is None) == (folds < 5, folds < 5)
    assert run.result.chosen == found["params"][last[errors[last].mean(axis=1).argmin()]]
    assert fits(run) == run.runner.expected == 24 + len(quarter) + 3 * len(last) + 1
    assert estimate(run.problem).fits == 24 + 6 + 3 * 2 + 1


def test_a_forests_first_round_has_a_fifth_of_the_trees_and_counts_for_no_fold(run_training, table):
    grid, params = {"min_samples_leaf": [1, 3, 10, 30, 60]}, {"n_estimators": 55}
    run = run_training(table, **TREES | {"model": "random-forest", "grid": grid, "params": params})

    def errors(trees, trial, folds):
        forest = RandomForestRegressor(trees, random_state=42, **trial.params)
        folds = list(FOLDS.split(table))[:folds]
        return -cross_val_score(forest, table[list("abc")], table.y, cv=folds, scoring=RMSE)

    worst, best = run.result.search[-1], finalists(run)[0]
    assert worst.rounds == pytest.approx(tuple(errors(11, worst, 1)))
    assert worst.folds == (None,) * 5
    assert best.folds[:1] == pytest.approx(tuple(errors(55, best, 1)))
    assert fits(run) == run.runner.expected == 5 + 4 + 2 * 4 + 1
    assert estimate(run.problem).fits == fits(run)


def test_a_booster_starts_in_longer_steps_and_its_earlier_stages_go_on_with_it(run_training, table):
    grid = {"learning_rate": [0.01, 0.03, 0.1], "max_iter": [8, 16, 24]}
    run = run_training(table, **TREES | {"model": "gradient-boosting", "grid": grid})
    quick = HistGradientBoostingRegressor(learning_rate=0.04, max_iter=2)
    first = [next(FOLDS.split(table))]
    [error] = -cross_val_score(quick, table[list("abc")], table.y, cv=first, scoring=RMSE)
    assert run.result.search[0].rounds == pytest.approx((error,))
    last = [tuple(trial.params.values()) for trial in finalists(run)]
    assert last == [(0.1, 8), (0.1, 16), (0.1, 24)]
    assert fits(run) == run.runner.expected


def test_an_uncalibrated_machine_ranks_the_first_fold_as_a_calibrated_one(run_training, mixed):
    options = {"target": "y", "model": "svm", "grid": "C=0.1,0.3,1,3,10"}
    grid, race = (run_training(mixed(), search=name, **options) for name in ("grid", "race"))
    assert race.result.rounds[0].lighter
    first = [trial.rounds[0] for trial in race.result.search]
    assert first == pytest.approx([trial.folds[0] for trial in grid.result.search], abs=1e-3)


def test_candidates_that_tie_are_not_eliminated(run_training, table):
    run = run_training(table, **TREES | {"grid": {"max_depth": [40, 50, 60, 70, 80, 90]}})
    assert len(finalists(run)) == 6
    assert fits(run) == run.runner.expected == 31


def test_the_defaults_reach_the_final_so_tuning_cannot_score_worse(run_training, table):
    plain = run_training(table, target="y", model="tree")
    tuned = run_training(table, target="y", model="tree", search="race")
    [usual] = [
        t for t in finalists(tuned) if t.params == {"max_depth": None, "min_samples_leaf": 1}
    ]
    assert usual.mean == pytest.approx(plain.score)
    assert tuned.score <= plain.score
    assert len(finalists(tuned)) < len(tuned.result.search) / 2


def test_the_next_best_replace_finalists_that_fail(run_training, table, monkeypatch):
    doomed = [trial.params for trial in finalists(run_training(table, **TREES))]
    perform = UnitFitter.perform

    def failing(fitter, unit):
        outcomes = perform(fitter, unit)
        fails = [unit.fold == (3,) and each.candidate.params in doomed for each in outcomes]
        failures = (Outcome(candidate=each, error="it was skipped") for each in unit.candidates)
        return tuple(b if f else a for a, b, f in zip(outcomes, failures, fails, strict=True))

    monkeypatch.setattr(UnitFitter, "perform", failing)
    run = run_training(table, **TREES)
    failed = [trial for trial in run.result.search if trial.error]
    assert [(trial.params, trial.eliminated) for trial in failed] == [(p, False) for p in doomed]
    assert len(finalists(run)) >= 2
    assert "failed-candidates" in run.codes
    assert fits(run) == run.runner.expected


def test_a_race_by_time_starts_with_the_latest_fold(run_training, table):
    run = run_training(table.assign(day=range(200)), **TREES | {"grid": FEW}, time="day")
    assert [each.folds for each in run.result.rounds] == [(4,), (3,)]
    assert all(trial.folds[4] == trial.rounds[0] for trial in run.result.search)


@pytest.mark.parametrize(
    ("options", "sizes"),
    [
        ({"folds": 10}, [2, 2]),
        ({"folds": 2}, [1]),
        ({"cv": "repeated", "repeats": 2}, [1, 1]),
        ({"cv": "loo"}, [8, 8]),
        ({"group": "shop"}, [1, 1]),
        ({"weight": "share"}, [1, 1]),
        ({"nested": True, "folds": 3}, [1, 1]),
        ({"grid": {"max_depth": [1, 2]}}, []),
        ({"cv": "holdout"}, []),
    ],
    ids=str,
)
def test_finalists_score_as_in_a_grid_search(run_training, table, options, sizes):
    table = table[:40].assign(shop=np.arange(40) % 10, share=np.arange(40) % 3 + 1)
    options = TREES | {"grid": FEW, "features": list("abc")} | options
    grid, race = run_training(table, **options | {"search": "grid"}), run_training(table, **options)
    assert [len(each.folds) for each in race.result.rounds] == sizes
    for own, full in zip(race.result.search, grid.result.search, strict=True):
        assert (
            own.mean is None if own.eliminated else (own.mean, own.folds) == (full.mean, full.folds)
        )
    assert any(trial.eliminated for trial in race.result.search) == bool(sizes)
    assert fits(race) == race.runner.expected
    assert ("no-effect" in race.codes) == (options.get("cv") == "holdout")


@pytest.mark.parametrize(
    ("task", "options"),
    [("multilabel", {"target": ["y", "z"]}), ("binary", {"target": "y", "threshold": "youden"})],
)
def test_the_winner_scores_as_it_does_alone(run_training, mixed, task, options):
    race = run_training(mixed(task), model="tree", grid=FEW, search="race", **options)
    alone = run_training(mixed(task), model="tree", params=race.result.chosen, **options)
    assert (race.result.cv, race.result.threshold) == (alone.result.cv, alone.result.threshold)


def test_finalists_are_fitted_again_if_a_round_is_too_large_to_hold(
    run_training, table, monkeypatch
):
    held = run_training(table, **TREES | {"grid": FEW})
    monkeypatch.setattr("foldwise.engine.training.evaluate.SHARED_PREDICTIONS", 0)
    again = run_training(table, **TREES | {"grid": FEW})
    assert (again.result.search, again.result.cv) == (held.result.search, held.result.cv)
    assert fits(held) < fits(again) == again.runner.expected


def test_a_race_that_is_stopped_before_a_finalist_ends_has_no_result(run_training, table):
    with pytest.raises(Stopped):
        run_training(table, stop_after=2, **TREES)


def test_the_edge_of_the_grid_counts_the_eliminated_candidates(run_training, table):
    inside = run_training(table, **TREES | {"grid": {"max_depth": [1, 2, 3, 4, 9, 30]}})
    edge = run_training(table, **TREES | {"grid": {"min_samples_leaf": [20, 35, 50, 70, 90]}})
    assert ("grid-edge" in inside.codes, "grid-edge" in edge.codes) == (False, True)
