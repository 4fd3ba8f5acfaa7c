import re

import numpy as np
import pandas as pd
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import train_test_split

import foldwise
from foldwise.analyses.supervised.views.verdict import verdict_lines
from foldwise.engine.score_checks import CHECKS
from foldwise.engine.setup.lineup import line_up
from foldwise.runs.store.root import Store
from foldwise.views.stored import run_context


def verdict(table, target="y", **options):
    alerts = foldwise.train(table, target=target, jobs=1, **options).to_dict()["alerts"]
    return {alert["code"]: alert for alert in alerts if alert["code"] in CHECKS}


def features(rows=300, seed=0):
    random = np.random.default_rng(seed)
    return pd.DataFrame(random.normal(size=(rows, 4)), columns=list("abcd")), random


def noisy_line(rows=300, noise=1.0):
    table, random = features(rows)
    return table.assign(y=table.a + noise * random.normal(size=rows))


@pytest.mark.parametrize(
    ("sample", "target"),
    [("breast-cancer", "diagnosis"), ("wine", "cultivar"), ("diabetes", "progression")],
)
def test_a_sound_model_gets_no_alert(sample, target):
    assert verdict(sample, target, test=True) == {}


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("classes", [2, 3, None])
def test_noise_is_no_better_than_the_baseline(classes, seed):
    table, random = features(seed=seed)
    y = random.choice(list("xyz")[:classes], len(table)) if classes else random.normal(size=300)
    assert "no-better-than-baseline" in verdict(table.assign(y=y), model="knn")


@pytest.mark.parametrize("cv", ["loo", "holdout", "repeated"])
def test_noise_is_told_from_signal_under_any_validation(cv):
    table, random = features(100)
    noise = table.assign(y=random.choice(["x", "y"], len(table)))
    signal = table.assign(y=np.where(table.a + random.normal(size=100) / 3 > 0, "x", "y"))
    assert "no-better-than-baseline" in verdict(noise, cv=cv, model="naive-bayes")
    assert "no-better-than-baseline" not in verdict(signal, cv=cv, model="naive-bayes")


def test_a_clear_win_on_every_fold_counts_though_the_folds_differ_in_difficulty():
    table = noisy_line(noise=0.1).assign(day=range(300))
    table[["a", "y"]] = table[["a", "y"]].mul(1.03**table.day, axis=0)
    assert "no-better-than-baseline" not in verdict(table, time="day", features=["a"])


def test_a_wide_win_counts_though_two_folds_are_too_few_for_a_t_test():
    table, random = features(900)
    noise = random.normal(size=900) * np.repeat([0.1, 0.1, 1.2], 300)
    table = table.assign(day=range(900), y=np.where(table.a + noise > 0, "x", "y"))
    options = {"time": "day", "features": ["a"], "folds": 2, "test_size": 0}
    assert "no-better-than-baseline" not in verdict(table, **options)
    assert "no-better-than-baseline" in verdict(table, **options | {"features": ["b"]})


def test_the_baseline_is_not_blamed_for_being_the_baseline():
    assert verdict(noisy_line(), model="baseline", test=True) == {}


def test_an_unpruned_tree_overfits_and_a_pruned_one_does_not():
    found = verdict(noisy_line(), model="tree")["overfit"]
    assert found["severity"] == "warning"
    assert "1.000 on fitted rows" in found["message"]
    assert "overfit" not in verdict(noisy_line(), model="tree", param={"max_depth": 2})


def test_a_good_forest_is_not_told_to_be_simpler():
    found = verdict(noisy_line(noise=0.7), model="random-forest", param={"n_estimators": 20})
    assert found["overfit"]["severity"] == "info"


def test_too_strong_a_penalty_underfits():
    assert "underfit" in verdict(noisy_line(), model="ridge", param={"alpha": 2000})
    assert "underfit" not in verdict(noisy_line(), model="ridge", param={"alpha": 1})


def test_few_rows_make_unstable_folds():
    assert "unstable-folds" in verdict(noisy_line(40))
    assert "unstable-folds" not in verdict(noisy_line(1000))


def test_a_nearly_perfect_score_is_suspicious():
    assert "too-good" in verdict(noisy_line(noise=0.01), features=["a", "b"])
    assert "too-good" not in verdict(noisy_line(noise=0.2))


def test_accuracy_that_only_reflects_imbalance_is_called_out_until_it_is_fixed():
    table, random = features(600)
    table["y"] = (table.a / 2 + random.normal(size=600) > 1.6).astype(int)
    assert verdict(table)["misleading-accuracy"]["fix"]["options"] == {"class_weight": True}
    assert "misleading-accuracy" not in verdict(table, class_weight=True)


def test_a_best_value_at_an_open_end_of_the_grid_is_named():
    found = verdict(noisy_line(), model="ridge", grid={"alpha": [100, 1000, 10000]})
    assert "alpha 100 is the smallest tried" in found["grid-edge"]["message"]
    found = verdict(noisy_line(), model="knn", grid={"n_neighbors": [1, 2, 5]})
    assert "n_neighbors 5 is the largest tried" in found["grid-edge"]["message"]


def test_a_best_value_inside_the_grid_or_at_a_natural_limit_is_not():
    assert "grid-edge" not in verdict(noisy_line(), model="knn", grid={"n_neighbors": [1, 15, 180]})
    table, random = features()
    step = table.assign(y=3.0 * (table.a > 0) + random.normal(size=len(table)))
    run = foldwise.train(step, target="y", model="tree", grid={"max_depth": [1, 6, 9]}, jobs=1)
    assert run.to_dict()["params"]["max_depth"] == 1
    assert "grid-edge" not in [alert["code"] for alert in run.to_dict()["alerts"]]


def test_the_third_look_at_a_test_set_is_warned_of():
    looks = [verdict(noisy_line(), model=model, test=True) for model in ("linear", "ridge", "knn")]
    assert ["many-looks" in found for found in looks] == [False, False, True]


def test_a_test_set_unlike_the_training_rows_is_noticed(tmp_path):
    table = noisy_line(400, noise=0.3)
    table[300:].assign(y=-table.y).to_csv(tmp_path / "later.csv", index=False)
    found = verdict(table[:300], test_file=str(tmp_path / "later.csv"), test=True)
    assert "on the test set" in found["no-better-than-baseline"]["message"]
    assert "test-drop" in found


@pytest.mark.sweep
def test_a_small_test_set_like_the_training_rows_seldom_seems_a_drop():
    alarms = 0
    for seed in range(100):
        table, random = features(200, seed)
        table["y"] = table.a / 2 + random.normal(size=200)
        alarms += "test-drop" in verdict(table, test=True)
    assert alarms <= 5


def standing(run):
    return verdict_lines(run_context(Store().find(run.id)))[0]


@pytest.mark.parametrize(("change", "says"), [("shift", "test accuracy"), ("blur", "much less")])
def test_the_tick_goes_when_the_opened_test_set_lets_the_folds_down(tmp_path, change, says):
    table, random = features(800)
    table["y"] = np.where(table.a + random.normal(size=800) / 2 > 0.4, "yes", "no")
    later = table[400:].assign(a=table.a + 9 if change == "shift" else table.a / 2 + table.b / 2)
    later.to_csv(tmp_path / "later.csv", index=False)
    options = {"target": "y", "test_file": str(tmp_path / "later.csv"), "jobs": 1}
    assert standing(foldwise.train(table[:400], **options)).tone == "good"
    opened = standing(foldwise.train(table[:400], test=True, **options))
    assert opened.tone != "good" and says in opened.text


def test_each_run_of_a_comparison_knows_how_many_models_had_a_chance(problem_for):
    lineup = line_up(problem_for(noisy_line(), target="y"), ["linear", "ridge", "knn"])
    assert [problem.rivals for problem in lineup.problems] == [1, 3, 3, 3]


@pytest.mark.parametrize(
    ("file", "target", "options"),
    [
        ("titanic-train.csv", "Survived", {}),
        ("pima-indians-diabetes.csv", "column_9", {"search": "grid"}),
        ("Hitters.csv", "Salary", {"model": "lasso"}),
        ("Hitters.csv", "Salary", {"model": "lasso", "param": {"alpha": 6}, "seed": 10}),
        ("Hitters.csv", "Salary", {"model": "lasso", "param": {"alpha": 100}, "seed": 10}),
    ],
)
def test_real_signal_beats_the_baseline(data, file, target, options):
    assert "no-better-than-baseline" not in verdict(data / file, target, **options)


def with_copies():
    table, random = features(200)
    table["y"] = np.where(table.a + random.normal(size=200) > 0, "x", "y")
    return pd.concat([table, table[:100]], ignore_index=True)


@pytest.mark.parametrize("numbered", [False, True])
def test_the_score_without_copies_is_scikit_learns(numbered):
    table = with_copies()
    train, test = train_test_split(table, test_size=0.2, random_state=42, stratify=table.y)
    forest = RandomForestClassifier(10, random_state=42).fit(train[list("abcd")], train.y)
    fresh = test[~test.a.isin(train.a)]
    expected = forest.score(fresh[list("abcd")], fresh.y)
    if numbered:
        table.insert(0, "id", range(1, len(table) + 1))
    options = {"model": "random-forest", "param": {"n_estimators": 10}, "shuffle": True}
    found = verdict(table, **options, test=True)
    assert f"{expected:.3f} on the other {len(fresh)}." in found["copies-in-training"]["message"]


def test_copies_flatter_the_folds_too_until_they_are_dropped():
    options = {"model": "knn", "param": {"n_neighbors": 1}, "shuffle": True}
    found = verdict(with_copies(), **options)["copies-in-training"]
    assert found["severity"] == "warning"
    assert "validation rows have a copy" in found["message"]
    assert "copies-in-training" not in verdict(with_copies(), **options, **found["fix"]["options"])


def test_different_people_with_the_same_coarse_features_are_no_copies():
    table = with_copies().round().assign(name=[f"Person {n:03}x" for n in range(300)])
    assert "copies-in-training" not in verdict(table, model="knn", shuffle=True)


def test_red_wine_scores_lower_without_its_copies(data):
    options = {"task": "multiclass", "model": "random-forest", "test": True, "folds": 2}
    options["shuffle"] = True
    found = verdict(data / "winequality-red.csv", "quality", **options)["copies-in-training"]
    figures = re.search(r"accuracy is (\S+) on all, and (\S+) on the other 244\.", found["message"])
    assert [float(figure) for figure in figures.groups()] == pytest.approx([0.68, 0.58], abs=0.01)
