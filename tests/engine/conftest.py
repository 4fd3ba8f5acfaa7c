import time
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

from foldwise.datasets.read import read_table
from foldwise.engine.options import make_spec
from foldwise.engine.setup.build_problem import build_problem
from foldwise.engine.trainers import train_and_evaluate
from foldwise.engine.training.fit_unit import UnitFitter
from foldwise.engine.training.test_set import open_test
from foldwise.engine.units import Stopped


class InOrder:
    """The plainest runner. Its clock is the real one, or `tick` seconds a unit."""

    def __init__(self, problem, stop_after=None, tick=None):
        self.bench = UnitFitter(problem)
        self.stop_after = stop_after
        self.tick = tick
        self.started = time.monotonic()
        self.units = []
        self.expected = None

    def expect(self, fits):
        self.expected = fits

    def cores(self):
        return 1

    def spent(self):
        return self.tick * len(self.units) if self.tick else time.monotonic() - self.started

    def run(self, units):
        for unit in units:
            if len(self.units) == self.stop_after:
                raise Stopped
            self.units.append(unit)
            yield unit, self.bench.perform(unit)


@dataclass
class TrainedRun:
    problem: object
    trained: object
    runner: InOrder

    @property
    def result(self):
        return self.trained.result

    @property
    def score(self):
        return self.result.cv.metrics[self.result.metric]

    @property
    def fold_scores(self):
        return [fold[self.result.metric] for fold in self.result.cv.folds]

    @property
    def codes(self):
        return [alert.code for alert in self.result.alerts]

    def opened(self):
        return open_test(self.problem, self.trained, looks=1)[0].test.scores


@pytest.fixture
def problem_for():
    """Return the problem that some options set on a source."""

    def problem_for(source, test_table=None, **options):
        spec = make_spec(options)
        return build_problem(read_table(source, spec.reading), spec, test_table)

    return problem_for


@pytest.fixture
def run_training(problem_for):
    """Train in this process, with no store."""

    def run_training(source, stop_after=None, tick=None, **options):
        problem = problem_for(source, **options)
        runner = InOrder(problem, stop_after, tick)
        return TrainedRun(problem, train_and_evaluate(problem, runner), runner)

    return run_training


@pytest.fixture
def mixed():
    """Return a table with gaps, categories and odd names, and a target `y` of the given task."""

    def mixed(task="binary", rows=150, seed=0):
        random = np.random.default_rng(seed)
        a, b, c = random.normal(size=(3, rows))
        colour = random.choice(["red", "green", "blue"], rows)
        frame = pd.DataFrame(
            {
                "w [kg]": 70 + 10 * a,
                "count": np.where(random.random(rows) < 0.1, np.nan, b),
                "0": c,
                "prediction": pd.Series(colour).mask(random.random(rows) < 0.1),
                "a[/]": random.choice(["no", "yes"], rows),
            }
        )
        signal = a - b + (colour == "red") + random.normal(scale=0.7, size=rows)
        if task == "regression":
            return frame.assign(y=1000 + 100 * signal)
        if task == "multilabel":
            return frame.assign(y=(signal > 0).astype(int), z=(c + signal > 1).astype(int))
        cuts = [0.8] if task == "binary" else [-0.4, 1]
        return frame.assign(y=np.array(["ant", "bee", "cat"])[np.digitize(signal, cuts)])

    return mixed


@pytest.fixture
def few_steps():
    """Return the parameters with which each slow model fits quickly."""
    return {
        "random-forest": {"n_estimators": 8},
        "extra-trees": {"n_estimators": 8},
        "adaboost": {"n_estimators": 8},
        "gradient-boosting": {"max_iter": 8},
        "lightgbm": {"n_estimators": 8},
        "xgboost": {"n_estimators": 8},
        "catboost": {"n_estimators": 8},
        "mlp": {"max_iter": 15},
    }
