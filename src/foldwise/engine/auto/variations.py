"""Versions of a candidate: random neighbours for tuning, and quicker or larger ones."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.models.entry import SEEDS, Effort
from foldwise.engine.models.neural import RAMP_NETWORK
from foldwise.engine.search.space import draw
from foldwise.engine.spec import Range, Value
from foldwise.engine.units import Candidate

FEWEST_ROWS = 2000
"""The smallest sample on which a slow candidate is trained."""

BAGGED: dict[str, Value] = {"subsample": 0.7, "subsample_freq": 1}


def variation(leader: Candidate, random: np.random.Generator) -> Candidate:
    """Return a random neighbour of a candidate, with some parameters scaled up or down."""
    params = dict(leader.params)
    for name, values in MEMBERS[leader.model].variations.items():
        usual = params.get(name)
        if (name not in SEEDS and random.random() < 0.4) or (name == "splines" and usual is None):
            continue
        if isinstance(values, Range) and isinstance(usual, int | float):
            kind, reach = type(values.low), 10 if values.high > 5000 * values.low else 3
            low, high = max(values.low, usual / reach), min(values.high, usual * reach)
            values = Range(kind(low), kind(high), log=True) if low < high else values
        params[name] = draw(values, random)
    return Candidate(leader.model, params)


def can_grow(candidate: Candidate) -> bool:
    """Return whether the candidate has a number of trees or networks that can be raised."""
    effort = _effort(candidate)
    has_trees = effort.counts_trees and effort.parameter in candidate.params
    return has_trees or candidate.model == RAMP_NETWORK.name


def fuller(candidate: Candidate, effort: float, *, further: bool) -> dict[str, Value]:
    """Return the parameters that change when a candidate gets `effort` times its trees.

    A booster's learning rate falls in proportion, or by less if it should learn `further`.
    """
    if candidate.model == RAMP_NETWORK.name:
        return {"n_networks": int(effort + 0.2)}
    name = _effort(candidate).parameter
    trees, rate = candidate.params[name], candidate.params.get("learning_rate")
    assert isinstance(trees, int)
    changes: dict[str, Value] = {name: round(trees * effort)}
    if isinstance(rate, float):
        shortening = effort ** (0.65 if further else 1)
        changes["learning_rate"] = round(rate / shortening, 4)
    is_unbagged = candidate.model.startswith("lightgbm") and "subsample" not in candidate.params
    return changes | (BAGGED if is_unbagged else {})


def quicker(candidate: Candidate, rows: int) -> Iterator[Candidate]:
    """Yield the candidate, then ever quicker forms: fewer rounds or trees, then fewer rows."""
    yield candidate
    name, least, _ = _effort(candidate)
    while isinstance(effort := candidate.params.get(name), int) and effort * 4 // 5 >= least:
        params = candidate.params | {name: effort * 4 // 5}
        if isinstance(rate := params.get("learning_rate"), float):
            params["learning_rate"] = round(min(rate * 1.15, 0.3), 4)
        yield (candidate := replace(candidate, params=params))
    while (rows := rows * 2 // 3) >= FEWEST_ROWS:
        yield replace(candidate, rows=rows)


def _effort(candidate: Candidate) -> Effort:
    return MEMBERS[candidate.model].effort or Effort("", 0)
