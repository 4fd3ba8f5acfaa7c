"""How often "Beats the baseline" is given to noise and to signal, with models cheap to simulate."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from foldwise.engine.fitting import pipelines
from foldwise.engine.metrics import METRICS
from foldwise.engine.predictions import Predictions
from foldwise.engine.result import Trial
from foldwise.engine.scoring.scores import mean_score, score
from foldwise.engine.spec import Task
from foldwise.engine.training.build_result import build_result
from foldwise.engine.units import Candidate

NOMINAL = 0.05


def ridge(columns, alpha=1.0):
    def model(X, y, new):
        centre = X[:, columns].mean(axis=0)
        X = X[:, columns] - centre
        slopes = np.linalg.solve(X.T @ X + alpha * np.eye(X.shape[1]), X.T @ y)
        return y.mean(axis=0) + (new[:, columns] - centre) @ slopes

    return model


def neighbours(count):
    def model(X, y, new):
        distances = (X**2).sum(axis=1) - 2 * new @ X.T
        return y[np.argpartition(distances, count, axis=1)[:, :count]].mean(axis=1)

    return model


PLAIN = [ridge(slice(None))]
SEARCH = [*(ridge([i, i + 1]) for i in range(7)), *map(neighbours, (1, 3, 5, 9, 15))]


def out_of_fold(problem, model, X):
    labels, parts = problem.target.labels, []
    y = np.eye(len(labels))[problem.y] if len(labels) else problem.y
    for number, fold in enumerate(problem.folds):
        found = model(X[fold.train], y[fold.train], X[fold.valid])
        if problem.task is Task.REGRESSION:
            answers = pipelines.from_values(found)
        else:
            answers = pipelines.from_probabilities(problem, found.clip(0, 1), labels)
        parts.append(pipelines.predictions_of(problem, fold.valid, answers, number))
    return parts


def gets_the_tick(problem, models, X):
    name = problem.metric
    tried = [out_of_fold(problem, model, X) for model in models]
    trials, best = (), 0
    if len(models) > 1:
        scores = [
            [score(problem.task, f, problem.positive, [name])[name] for f in t] for t in tried
        ]
        means = [mean_score(name, folds) for folds in scores]
        best = np.argmin([METRICS[name].loss(mean) for mean in means])
        if problem.rivals == 1:
            trials = tuple(Trial(params={}, mean=mean, folds=()) for mean in means)
    run = build_result(
        problem, Candidate("knn"), Predictions.join(tried[best]), None, trials=trials
    )
    return "no-better-than-baseline" not in [alert.code for alert in run.result.alerts]


@pytest.fixture
def ticks(problem_for):
    def ticks(runs, models=PLAIN, rows=120, cuts=(0,), signal=0, rivals=1, **options):
        """Count the ticks. With groups or time, the features and target are tied as rows are."""
        random, group, count = np.random.default_rng(0), np.arange(rows) // 10, 0

        def draw(columns):
            values = random.normal(size=(rows, columns))
            if "group" in options:
                return values / 2 + random.normal(size=(rows, columns))[group]
            return values.cumsum(axis=0) if "time" in options else values

        for run in range(runs):
            if run % 10 == 0:  # posing is the slow part, and new features make a new run
                hidden = draw(1)[:, 0]
                y = np.array(list("abcd"))[np.digitize(hidden, cuts)] if cuts else hidden
                table = pd.DataFrame({"x": random.random(rows), "g": group, "t": range(rows)})
                table = table.assign(y=y, w=random.lognormal(size=rows))
                tied = "group" in options or "time" in options
                options |= {"features": ["x"], "test_size": 0, "shuffle": not tied}
                problem = replace(problem_for(table, target="y", **options), rivals=rivals)
            X = draw(8)
            X[:, 0] += signal * hidden
            count += gets_the_tick(problem, models, X)
        return count

    return ticks


NOISE = {
    "plain": {},
    "regression": {"cuts": ()},
    "three classes": {"cuts": (-0.5, 0.5)},
    "rare class": {"cuts": (1.3,)},
    "few rows": {"rows": 24},
    "repeated": {"cv": "repeated", "repeats": 3},
    "holdout": {"cv": "holdout"},
    "weights": {"weight": "w"},
    "groups": {"group": "g"},
    "groups, regression": {"group": "g", "cuts": ()},
    "random walks": {"time": "t", "cuts": ()},
    "search": {"models": SEARCH},
    "search, regression": {"models": SEARCH, "cuts": ()},
    "search, few rows": {"models": SEARCH, "rows": 24},
    "search, groups": {"models": SEARCH, "group": "g"},
    "comparison": {"models": SEARCH, "rivals": len(SEARCH)},
}


@pytest.mark.sweep
@pytest.mark.parametrize("case", NOISE)
def test_noise_gets_the_tick_in_no_more_than_5_percent_of_runs(ticks, case):
    assert ticks(200, **NOISE[case]) <= stats.binom.ppf(0.9, 200, NOMINAL)


@pytest.mark.parametrize("case", NOISE)
def test_signal_gets_the_tick(ticks, case):
    assert ticks(10, signal=3, **NOISE[case] | {"rows": 200}) >= 9


@pytest.mark.parametrize("case", ["plain", "regression", "search"])
def test_modest_signal_mostly_gets_the_tick(ticks, case):
    assert ticks(10, signal=0.5, **NOISE[case] | {"rows": 300}) >= 8
