"""The candidates that auto tries on any table, beside its boosters."""

import math
from dataclasses import replace

import numpy as np

from foldwise.engine.auto.boosters import BoosterSize, has_lightgbm
from foldwise.engine.models.neural import RAMP_NETWORK
from foldwise.engine.preprocessing.pipeline import branches_of, pipeline_call
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Preparation, Task, Value
from foldwise.engine.training.cost import prepared_columns
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

SVM_ROWS = 6000
SPLINE_COLUMNS = 150
FULL_BATCH_ROWS = 10_000
_RAMPS = 400
"""About the most inputs that a network makes of the numeric features."""
_NETWORK_CELLS = 100_000_000
_PROCESS_CELLS = 15_000_000
"""A Gaussian process holds a few numbers for each pair of rows and each column."""


def linear(problem: Problem) -> Candidate:
    return Candidate("ridge" if problem.task is Task.REGRESSION else "logistic")


def curved(problem: Problem) -> Candidate | None:
    """Return the linear model on splines, unless there are too many numeric features."""
    numbers = len(branches_of(problem, linear(problem)).numbers)
    params: dict[str, Value] = {"splines": 5, "scale": "none"}
    return replace(linear(problem), params=params) if 0 < numbers <= SPLINE_COLUMNS else None


def forest(problem: Problem, model: str) -> Candidate:
    wide = model == "extra-trees" and problem.task is Task.REGRESSION
    params: dict[str, Value] = {
        "max_features": 0.6 if wide else 0.4,
        "min_samples_leaf": 1 + (len(problem.train) > 2000),
        "max_leaf_nodes": 2000,  # bounds the time, and the size of five stored forests
        "n_estimators": 60,
    }
    return Candidate(model, params)


def deep_forest(problem: Problem) -> Candidate | None:
    """Return fully grown extra trees, which suit classes that form small clusters."""
    usual = forest(problem, "extra-trees")
    deep: dict[str, Value] = {"max_features": 0.9, "min_samples_leaf": 1, "criterion": "entropy"}
    return None if problem.task is Task.REGRESSION else replace(usual, params=usual.params | deep)


def network(problem: Problem, size: BoosterSize) -> Candidate | None:
    """Return a ramp network, which trains for longer on a table that suits larger boosters."""
    batches = math.ceil(len(problem.train) / 160)
    passes = max(1.5 * size.steps, size.steps**2 * 2.5 / batches)
    return _network(problem, passes, bins=12, learning_rate_init=0.02, alpha=0.1, weight_decay=0.05)


def smooth_network(problem: Problem) -> Candidate | None:
    """Return a network on straight terms only, with a strong decay, which suits noisy tables."""
    passes = max(500 / math.ceil(len(problem.train) / 160), 10)
    return _network(problem, passes, bins=1, learning_rate_init=0.004, alpha=0.05, weight_decay=2.0)


def _network(problem: Problem, passes: float, bins: int, **rates: float) -> Candidate | None:
    branches = branches_of(problem, Candidate(RAMP_NETWORK.name))
    columns = prepared_columns(branches)
    bins = min(bins, max(_RAMPS // max(branches.numeric_terms, 1), 1))
    cells = len(problem.train) * (columns + bins * branches.numeric_terms)
    if problem.task not in RAMP_NETWORK.tasks or cells > _NETWORK_CELLS:
        return None
    params: dict[str, Value] = {"max_iter": round(passes), "bins": bins, "units": 64, **rates}
    if problem.X[branches.numbers].isna().any(axis=None):
        params["missing_indicator"] = True
    return Candidate(RAMP_NETWORK.name, params | {"weighs_columns": has_lightgbm()})


def smooth_perceptron(problem: Problem) -> Candidate | None:
    """Return a small network fitted with L-BFGS, if the table is small enough."""
    params: dict[str, Value] = {
        "hidden_layer_sizes": "24x12",
        "activation": "tanh",
        "solver": "lbfgs",
        "alpha": 1.0 if problem.task is Task.REGRESSION else 3.0,
        "max_iter": 120,
    }
    return Candidate("mlp", params) if len(problem.train) <= FULL_BATCH_ROWS else None


def svm(problem: Problem) -> Candidate | None:
    return Candidate("svm", {"C": 3.0}) if len(problem.train) <= SVM_ROWS else None


def gaussian_process(problem: Problem) -> Candidate | None:
    """Return a Gaussian process for a small regression with one column for each feature."""
    branches = branches_of(problem, linear(problem))
    columns = len(branches.numbers) + len(branches.categories)
    is_plain = columns == len(problem.features) and problem.spec.preparation == Preparation()
    is_small = len(problem.train) ** 2 * (columns + 4) <= _PROCESS_CELLS
    if problem.task is not Task.REGRESSION or not (is_plain and is_small):
        return None
    encoding = {"encode": "target"} if branches.categories else {}
    return Candidate("gaussian-process", {"columns": columns, **encoding})


def on_log(problem: Problem, candidate: Candidate | None) -> Candidate | None:
    """Return the candidate with a log target, if the target is positive and right-skewed."""
    if candidate is None or problem.task is not Task.REGRESSION:
        return None
    y = problem.y[problem.train]
    if y.min() <= 0 or np.mean((y - y.mean()) ** 3) <= y.std() ** 3:
        return None
    return replace(candidate, params=candidate.params | {"target_transform": "log"})


def suits(problem: Problem, candidate: Candidate) -> bool:
    """Return whether the candidate can be fitted under the user's options."""
    try:
        pipeline_call(problem, candidate)
    except InputError:
        return False
    return True
