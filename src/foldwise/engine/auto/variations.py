"""Other forms of a candidate: nearby ones to tune it, and quicker or fuller ones for the time."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise.engine.search.candidates import draw
from foldwise.engine.spec import Range, Space, Value
from foldwise.engine.units import Candidate

FEWEST_ROWS = 2000
"""A member that is too slow on all rows learns from a sample, but no smaller than this."""

_EFFORT = {
    "lightgbm": ("n_estimators", 60),
    "gradient-boosting": ("max_iter", 40),
    "extra-trees": ("n_estimators", 16),
    "random-forest": ("n_estimators", 16),
    "mlp": ("max_iter", 15),
}
"""The parameter that trades quality for time, and the least that is worth running."""
BAGGED: dict[str, Value] = {"subsample": 0.7, "subsample_freq": 1}

_KNOTS = Range(3, 12)
_SEED: Space = {"random_state": tuple(range(100))}
_FOREST: Space = {"max_features": Range(0.05, 1.0), "min_samples_leaf": Range(1, 30), **_SEED}
SPACES: dict[str, Space] = {
    "ridge": {"alpha": Range(0.01, 1000.0, log=True), "splines": _KNOTS},
    "logistic": {"C": Range(0.003, 100.0, log=True), "splines": _KNOTS},
    "lightgbm": {
        "n_estimators": Range(50, 2000),
        "num_leaves": Range(2, 256),
        "min_child_samples": Range(1, 150),
        "colsample_bytree": Range(0.1, 1.0),
        "reg_lambda": Range(0.01, 100.0),
        **_SEED,
    },
    "gradient-boosting": {
        "max_iter": Range(30, 1000),
        "max_leaf_nodes": Range(2, 128),
        "min_samples_leaf": Range(1, 150),
        "max_features": Range(0.1, 1.0),
        "l2_regularization": Range(0.01, 100.0),
        **_SEED,
    },
    "extra-trees": _FOREST,
    "random-forest": _FOREST,
    "svm": {"C": Range(0.1, 300.0), "gamma": Range(0.002, 0.5, log=True)},
    "mlp": {
        "alpha": Range(0.01, 30.0),
        "hidden_layer_sizes": ("16", "32", "64", "32x16", "64x64"),
        "max_iter": Range(20, 400),
        **_SEED,
    },
}
"""What is varied, for the models that have anything to vary."""


def variation(leader: Candidate, random: np.random.Generator) -> Candidate:
    """Return a candidate near a leader: some of its numbers up to three times more or less."""
    params = dict(leader.params)
    for name, values in SPACES[leader.model].items():
        usual = params.get(name)
        if (name not in _SEED and random.random() < 0.4) or (name == "splines" and usual is None):
            continue
        if isinstance(values, Range) and isinstance(usual, int | float):
            kind, reach = type(values.low), 10 if values.high > 5000 * values.low else 3
            low, high = max(values.low, usual / reach), min(values.high, usual * reach)
            values = Range(kind(low), kind(high), log=True) if low < high else values
        params[name] = draw(values, random)
    return Candidate(leader.model, params)


def can_grow(candidate: Candidate) -> bool:
    """Return whether more trees would steady it."""
    name, _ = _EFFORT.get(candidate.model, ("", 0))
    return name in candidate.params and candidate.model != "mlp"


def fuller(candidate: Candidate, effort: float, *, further: bool) -> dict[str, Value]:
    """Return the parameters that change when a candidate gets `effort` times its trees.

    A booster takes shorter steps, each on some of the rows. In all they go as far as before, or
    somewhat `further`.
    """
    name = _EFFORT[candidate.model][0]
    trees, rate = candidate.params[name], candidate.params.get("learning_rate")
    assert isinstance(trees, int)
    changes: dict[str, Value] = {name: round(trees * effort)}
    if isinstance(rate, float):
        shortening = effort ** (0.65 if further else 1)
        changes["learning_rate"] = round(rate / shortening, 4)
    is_unbagged = candidate.model == "lightgbm" and "subsample" not in candidate.params
    return changes | (BAGGED if is_unbagged else {})


def quicker(candidate: Candidate, rows: int) -> Iterator[Candidate]:
    """Yield the candidate, then ever quicker forms: fewer rounds or trees, then fewer rows."""
    yield candidate
    name, least = _EFFORT.get(candidate.model, ("", 0))
    while isinstance(effort := candidate.params.get(name), int) and effort * 4 // 5 >= least:
        params = candidate.params | {name: effort * 4 // 5}
        if isinstance(rate := params.get("learning_rate"), float):
            params["learning_rate"] = round(min(rate * 1.15, 0.3), 4)
        yield (candidate := replace(candidate, params=params))
    while (rows := rows * 2 // 3) >= FEWEST_ROWS:
        yield replace(candidate, rows=rows)
