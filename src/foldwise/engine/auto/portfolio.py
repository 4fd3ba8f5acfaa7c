"""The candidates that auto tries: a fixed portfolio, then variations on its leaders."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise.engine.catalogue import MODELS
from foldwise.engine.posing.problem import Problem
from foldwise.engine.preparing.preparation import branches_of, recipe
from foldwise.engine.spec import Range, Space, Task, Value
from foldwise.engine.training.search import draw
from foldwise.engine.units import Candidate
from foldwise.errors import InputError

FEWEST_ROWS = 2000
"""A member that is too slow on all rows learns from a sample, but no smaller than this."""
SVM_ROWS = 6000
SPLINE_COLUMNS = 150
_ENOUGH_TO_HOLD_BACK = 1000
"""With fewer rows, a tenth is too few to tell when to stop."""

_EFFORT = {
    "lightgbm": ("n_estimators", 60),
    "gradient-boosting": ("max_iter", 40),
    "extra-trees": ("n_estimators", 16),
    "random-forest": ("n_estimators", 16),
    "mlp": ("max_iter", 15),
}
"""The parameter that trades quality for time, and the least that is worth running."""

_KNOTS = Range(3, 12)
_FOREST: Space = {"max_features": Range(0.05, 1.0), "min_samples_leaf": Range(1, 30)}
_VARIATIONS: dict[str, Space] = {
    "ridge": {"alpha": Range(0.01, 1000.0, log=True), "splines": _KNOTS},
    "logistic": {"C": Range(0.003, 100.0, log=True), "splines": _KNOTS},
    "lightgbm": {
        "n_estimators": Range(50, 2000),
        "num_leaves": Range(2, 256),
        "min_child_samples": Range(1, 150),
        "colsample_bytree": Range(0.1, 1.0),
        "reg_lambda": Range(0.01, 100.0),
    },
    "gradient-boosting": {
        "max_iter": Range(30, 1000),
        "max_leaf_nodes": Range(2, 128),
        "min_samples_leaf": Range(1, 150),
        "max_features": Range(0.1, 1.0),
        "l2_regularization": Range(0.01, 100.0),
    },
    "extra-trees": _FOREST,
    "random-forest": _FOREST,
    "svm": {"C": Range(0.1, 300.0), "gamma": Range(0.002, 0.5, log=True)},
    "mlp": {
        "alpha": Range(1e-4, 10.0),
        "hidden_layer_sizes": ("32", "128", "64x64", "128x64"),
        "learning_rate_init": Range(0.001, 0.02),
    },
}


def portfolio(problem: Problem) -> list[Candidate]:
    """Return the candidates for any table, with the surest gain for the time first."""
    rows, regression = len(problem.train), problem.task is Task.REGRESSION
    linear = "ridge" if regression else "logistic"
    stops = rows >= _ENOUGH_TO_HOLD_BACK and (regression or problem.rarest >= 10)

    def forest(model: str, share: float) -> Candidate:
        # The cap on leaves bounds the time, and the size of five stored forests.
        shape = {"max_features": share, "min_samples_leaf": 1 + (rows > 2000)}
        return Candidate(model, {**shape, "max_leaf_nodes": 2000, "n_estimators": 60})

    perceptron: dict[str, Value] = {
        "hidden_layer_sizes": "64x64",
        "learning_rate_init": 0.004,
        "alpha": 0.05 if stops else 0.5,
        "early_stopping": stops,
        "max_iter": 40 if stops else 80,
    }
    numbers = len(branches_of(problem, Candidate(linear)).numbers)
    curved = Candidate(linear, {"splines": 5, "scale": "none"})
    shallow = _booster(rows, leaves=6, leaf=10, share=0.4, steps=14, stops=stops)
    on_log = [
        replace(each, params=each.params | {"target_transform": "log"})
        for each in (curved if 0 < numbers <= SPLINE_COLUMNS else Candidate(linear), shallow)
        if regression and _is_skewed(problem)
    ]
    tried = [
        Candidate(linear),
        _booster(rows, leaves=24, leaf=10, share=0.5, steps=8, stops=stops),
        *([curved] if 0 < numbers <= SPLINE_COLUMNS else []),
        forest("extra-trees", 0.6 if regression else 0.4),
        shallow,
        *on_log,
        Candidate("mlp", perceptron),
        *([Candidate("svm", {"C": 3.0})] if rows <= SVM_ROWS else []),
        forest("random-forest", 0.33),
        _booster(rows, leaves=64, leaf=4, share=0.3, steps=8, stops=stops),
    ]
    return [candidate for candidate in tried if _suits(problem, candidate)]


def _is_skewed(problem: Problem) -> bool:
    """Return whether the target is positive with a long tail, as prices are."""
    y = problem.y[problem.train]
    return bool(y.min() > 0 and np.mean((y - y.mean()) ** 3) > y.std() ** 3)


def _booster(
    rows: int, *, leaves: int, leaf: int, share: float, steps: int, stops: bool
) -> Candidate:
    """Return a booster whose rounds times its rate is about `steps`, or more on many rows.

    LightGBM grows a tree several times sooner than scikit-learn, so it is used where installed.
    """
    quick = MODELS["lightgbm"].install_command is None
    rate = (0.05 if quick else 0.1) * (2 if rows > 10_000 else 1)
    rounds = round(steps * min(max(rows / 3000, 1), 9) ** 0.5 / rate)
    if quick:
        shape = {"num_leaves": leaves, "min_child_samples": leaf, "colsample_bytree": share}
        return Candidate(
            "lightgbm", {"learning_rate": rate, "n_estimators": rounds, **shape, "reg_lambda": 1.0}
        )
    shape = {"max_leaf_nodes": leaves, "min_samples_leaf": leaf, "max_features": share}
    more = {"l2_regularization": 1.0, "early_stopping": stops}
    return Candidate(
        "gradient-boosting", {"learning_rate": rate, "max_iter": rounds, **shape, **more}
    )


def variation(leader: Candidate, random: np.random.Generator) -> Candidate:
    """Return a candidate near a leader: some of its numbers up to three times more or less."""
    params = dict(leader.params)
    for name, values in _VARIATIONS[leader.model].items():
        usual = params.get(name)
        if random.random() < 0.4 or (name == "splines" and usual is None):
            continue
        if isinstance(values, Range) and isinstance(usual, int | float):
            kind, reach = type(values.low), 10 if values.high > 1000 * values.low else 3
            low, high = max(values.low, usual / reach), min(values.high, usual * reach)
            values = Range(kind(low), kind(high), log=True) if low < high else values
        params[name] = draw(values, random)
    return Candidate(leader.model, params)


def quicker(candidate: Candidate, rows: int) -> Iterator[Candidate]:
    """Yield the candidate, then ever quicker forms: fewer rounds or trees, then fewer rows."""
    yield candidate
    name, least = _EFFORT.get(candidate.model, ("", 0))
    while isinstance(effort := candidate.params.get(name), int) and effort * 2 // 3 >= least:
        params = candidate.params | {name: effort * 2 // 3}
        if isinstance(rate := params.get("learning_rate"), float):
            params["learning_rate"] = round(min(rate * 1.5, 0.3), 4)
        yield (candidate := replace(candidate, params=params))
    while (rows := rows * 2 // 3) >= FEWEST_ROWS:
        yield replace(candidate, rows=rows)


def _suits(problem: Problem, candidate: Candidate) -> bool:
    try:
        recipe(problem, candidate)
    except InputError:
        return False
    return True
