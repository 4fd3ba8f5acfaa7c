"""The candidates that auto tries: a fixed portfolio, then variations on its leaders."""

from collections.abc import Iterator

import numpy as np

from foldwise.engine.preparation import branches_of, recipe
from foldwise.engine.problem import Problem
from foldwise.engine.search import draw
from foldwise.engine.spec import Range, Space, Task, Value
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

SVM_ROWS = 6000
SPLINE_COLUMNS = 150
_ENOUGH_TO_HOLD_BACK = 1000
"""With fewer rows, a tenth is too few to tell when to stop."""

_VARIATIONS: dict[str, Space] = {
    "ridge": {"alpha": Range(0.01, 1000.0, log=True)},
    "logistic": {"C": Range(0.003, 100.0, log=True)},
    "gradient-boosting": {
        "learning_rate": Range(0.02, 0.15, log=True),
        "max_leaf_nodes": Range(3, 96, log=True),
        "min_samples_leaf": Range(2, 60, log=True),
        "max_features": Range(0.1, 1.0),
        "l2_regularization": Range(0.01, 20.0, log=True),
    },
    "extra-trees": {"max_features": Range(0.1, 1.0), "min_samples_leaf": Range(1, 10, log=True)},
    "random-forest": {"max_features": Range(0.1, 0.8), "min_samples_leaf": Range(1, 20, log=True)},
    "svm": {"C": Range(0.3, 100.0, log=True), "gamma": Range(0.003, 0.5, log=True)},
    "mlp": {
        "alpha": Range(1e-4, 3.0, log=True),
        "hidden_layer_sizes": ("32", "128", "64x64", "128x64"),
        "learning_rate_init": Range(0.001, 0.01, log=True),
    },
}


def portfolio(problem: Problem) -> list[Candidate]:
    """Return the candidates for any table, with the surest gain for the time first."""
    rows, regression = len(problem.train), problem.task is Task.REGRESSION
    linear = "ridge" if regression else "logistic"
    stops = rows >= _ENOUGH_TO_HOLD_BACK and (regression or problem.rarest >= 10)
    rate = 0.05 if rows < 5000 else 0.1

    def booster(leaves: int, leaf: int, share: float, rounds: int) -> Candidate:
        params: dict[str, Value] = {
            "learning_rate": rate,
            "max_leaf_nodes": leaves,
            "min_samples_leaf": leaf,
            "max_features": share,
            "l2_regularization": 1.0,
            "early_stopping": stops,
            "max_iter": 4 * rounds if stops else rounds,
        }
        return Candidate("gradient-boosting", params | ({"n_iter_no_change": 20} if stops else {}))

    def forest(model: str, share: float, leaf: int) -> Candidate:
        # The cap on leaves bounds the time, and the size of five stored forests.
        shape = {"max_features": share, "min_samples_leaf": leaf, "max_leaf_nodes": 2000}
        return Candidate(model, dict(shape))

    perceptron: dict[str, Value] = {
        "hidden_layer_sizes": "64x64",
        "learning_rate_init": 0.003,
        "alpha": 0.01 if stops else 1.0,
        "early_stopping": stops,
        "max_iter": 100,
    }
    numbers = len(branches_of(problem, Candidate(linear)).numbers)
    curved = Candidate(linear, {"splines": 5, "scale": "none"})
    tried = [
        Candidate(linear),
        booster(31, 20 if stops else 10, 0.5, 100),
        *([curved] if 0 < numbers <= SPLINE_COLUMNS else []),
        forest("extra-trees", 0.6 if regression else 0.4, 2),
        Candidate("mlp", perceptron),
        booster(6, 10, 0.4, 150),
        *([Candidate("svm", {"C": 3.0})] if rows <= SVM_ROWS else []),
        forest("random-forest", 0.33, 2),
        booster(64, 5, 0.25, 100),
    ]
    return [candidate for candidate in tried if _suits(problem, candidate)]


def variations(problem: Problem, leader: Candidate, number: int) -> Iterator[Candidate]:
    """Yield candidates like a leader, the same ones for the same seed and `number`."""
    random = np.random.default_rng([problem.spec.seed, number])
    space = _VARIATIONS[leader.model]
    for _ in range(20):
        names = [name for name in space if random.random() < 0.6]
        params = leader.params | {name: draw(space[name], random) for name in names}
        if "splines" in params:
            params["splines"] = int(random.integers(3, 10))
        yield Candidate(leader.model, params)


def _suits(problem: Problem, candidate: Candidate) -> bool:
    try:
        recipe(problem, candidate)
    except InputError:
        return False
    return True
