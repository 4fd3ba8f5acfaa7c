"""Intervals and importances where rows come in groups, or in order of time."""

from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import signal, stats

from foldwise.engine.explanations import Context, intervals
from foldwise.engine.explanations.importance import importance
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Split
from foldwise.engine.scoring.scores import score
from foldwise.engine.spec import Spec, Task

ROWS, RUNS = 400, 100
GROUPS = np.arange(ROWS) // 20


def in_groups(random):
    return 0.8 * random.normal(size=20)[GROUPS] + 0.6 * random.normal(size=ROWS)


def in_time(random):
    return signal.lfilter([0.19**0.5], [1, -0.9], random.normal(size=2 * ROWS))[ROWS:]


def in_copies(random):
    return random.normal(size=ROWS)[np.arange(ROWS) // 4]


CASES = {
    "four test groups": (in_groups, Split(group="g"), GROUPS),
    "time": (in_time, Split(time="t"), None),
    "copies": (in_copies, Split(copies=True), np.arange(ROWS) // 4),
}


def bounds(task, case, random):
    """Return the intervals of a model whose errors are standard normal, and tied as rows are."""
    draw, split, groups = CASES[case]
    truth, errors, place = 2 * draw(random), draw(random), np.arange(ROWS)
    answers = {"actual": truth + errors, "predicted": truth}
    if task is Task.BINARY:
        answers = {name: (values > 0) * 1 for name, values in answers.items()}
        answers["probability"] = stats.norm.cdf(np.c_[-truth, truth])
    rows = Predictions(row=place, fold=place // 80, **answers)
    folds, test = rows.take(place[:320]), rows.take(place[320:])
    positive = 1 if task is Task.BINARY else None
    splitter = SimpleNamespace(groups=groups)
    context = Context(
        load_problem=lambda: SimpleNamespace(
            task=task, positive=positive, quantile=None, spec=Spec(), split=split, splitter=splitter
        ),
        result=SimpleNamespace(
            test=SimpleNamespace(scores=SimpleNamespace(metrics=score(task, test, positive)))
        ),
        out_of_fold=folds,
        test=test,
        load_pipeline=None,
    )
    return intervals.intervals.compute(context).bounds


def coverage(task, case, truths):
    random = np.random.default_rng(0)
    found = [bounds(task, case, random) for _ in range(RUNS)]
    return {
        name: np.mean([each[name][0] <= truth <= each[name][1] for each in found])
        for name, truth in truths.items()
    }


@pytest.mark.sweep
@pytest.mark.parametrize("case", CASES)
def test_the_95_percent_interval_of_a_test_score_covers_about_95_percent(case, monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 80)
    truths = {"rmse": 1, "mae": np.sqrt(2 / np.pi), "r2": 0.8}
    assert min(coverage(Task.REGRESSION, case, truths).values()) >= 0.9


@pytest.mark.sweep
def test_so_does_that_of_accuracy_on_four_test_groups(monkeypatch):
    monkeypatch.setattr(intervals, "RESAMPLES", 80)
    truth = 1 - np.arctan(1 / 2) / np.pi  # how often two such normal values share their sign
    assert coverage(Task.BINARY, "four test groups", {"accuracy": truth})["accuracy"] >= 0.9


def test_four_test_groups_still_give_an_interval_that_says_something():
    low, high = bounds(Task.REGRESSION, "four test groups", np.random.default_rng(0))["rmse"]
    assert 0.3 < low < 1 < high < 3


@pytest.mark.parametrize("test", [False, True])
@pytest.mark.parametrize("split", ["group", "time"])
def test_a_feature_that_is_constant_in_the_held_out_rows_has_its_importance(explained, split, test):
    random, site = np.random.default_rng(0), np.arange(210) // 42
    table = pd.DataFrame({"site": site, "altitude": np.array([3.0, 9, 1, 6, 12])[site]})
    table["rain"] = random.normal(size=210)
    table["y"] = table.altitude + table.rain + random.normal(size=210) / 3
    options = {"features": ["altitude", "rain"], "folds": 3, "test": test, split: "site"}
    first, second = explained(table, **options).explain(importance).features
    assert first.feature == "altitude" and first.value > 2 * second.value > 0
