import numpy as np
import pandas as pd
import pytest


def walks(shops=1, days=200, seed=0):
    random = np.random.default_rng(seed)
    level = random.normal(size=(shops, days)).cumsum(axis=1) + 50 * np.arange(shops)[:, None]
    frame = pd.DataFrame(
        {
            "day": np.tile(pd.date_range("2020-01-01", periods=days), shops),
            "shop": np.repeat([f"s{n}" for n in range(shops)], days),
            "x": random.normal(size=level.size),
            "y": level.ravel().round(3),
        }
    )
    return frame.sample(frac=1, random_state=seed).reset_index(drop=True)


def fold_errors(run, frame, guess):
    sides = ((frame.iloc[f.train], frame.iloc[f.valid]) for f in run.problem.folds)
    return [(scored.y - guess(known, scored)).abs().mean() for known, scored in sides]


def baseline_errors(run):
    return [fold["mae"] for fold in run.result.baseline.folds]


def test_a_random_walk_shows_no_skill_against_its_latest_known_value(run_training):
    frame = walks(days=400)
    run = run_training(frame, target="y", time="day", model="tree")
    assert run.result.baseline_rule.name(run.result.task) == "the latest known value"
    expected = fold_errors(run, frame, lambda known, _: known.y[known.day.idxmax()])
    assert baseline_errors(run) == pytest.approx(expected)
    assert "no-better-than-baseline" in run.codes


def test_the_mean_stays_the_baseline_where_it_does_better(run_training):
    frame = walks().assign(y=lambda rows: rows.x.to_numpy()[::-1])
    run = run_training(frame, target="y", time="day")
    assert baseline_errors(run) == pytest.approx(fold_errors(run, frame, lambda k, _: k.y.mean()))


@pytest.mark.parametrize("two_columns", [False, True])
def test_in_a_panel_each_series_has_its_own_latest_value(run_training, two_columns):
    frame = walks(shops=6, days=60)
    given, number = frame, frame.shop.str[1].astype(int)
    if two_columns:
        given = frame.assign(shop=number % 2, item=number % 3)
    run = run_training(given, target="y", time="day")

    def guess(known, scored):
        return scored.shop.map(known.sort_values("day").groupby("shop").y.last())

    assert baseline_errors(run) == pytest.approx(fold_errors(run, frame, guess))


def test_a_model_that_is_given_yesterdays_value_must_beat_repeating_it(run_training):
    frame = walks().sort_values("day", ignore_index=True)
    frame["yesterday"] = frame.y.shift()
    run = run_training(frame, target="y", time="day", features=["x", "yesterday"])
    assert baseline_errors(run) == pytest.approx(fold_errors(run, frame, lambda _, s: s.yesterday))
    assert "no-better-than-baseline" in run.codes


def test_a_class_that_persists_is_predicted_by_the_latest_class(run_training):
    frame = walks(days=120).sort_values("day", ignore_index=True)
    frame["y"] = np.repeat(["a", "b", "c"], [10, 30, 80])
    run = run_training(frame, target="y", time="day", test_size=0, features="x")
    assert [fold["accuracy"] for fold in run.result.baseline.folds] == [1, 0, 1, 1, 1]


def test_each_fold_has_its_dates(run_training):
    run = run_training(walks(days=30), target="y", time="day", test_size=0, folds=2)
    assert [(period.fitted, period.scored) for period in run.result.periods] == [
        (("2020-01-01", "2020-01-10"), ("2020-01-11", "2020-01-20")),
        (("2020-01-01", "2020-01-20"), ("2020-01-21", "2020-01-30")),
    ]
