"""Choosing a support that suits the baskets, and refusing one that would explode."""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from foldwise.analyses.rules.mining import (
    MOST_RULES,
    MOST_SETS,
    frequent_sets,
    least_count,
    rules_among,
)
from foldwise.errors import InputError
from foldwise.text.numbers import count

_SUPPORTS = (
    *(1.0, 0.8, 0.6, 0.5, 0.4, 0.3, 0.2, 0.15, 0.1, 0.05, 0.03, 0.02, 0.01),
    *(0.005, 0.003, 0.002, 0.001, 0.0005, 0.0002, 0.0001),
)
_USUAL_SETS = 4_000
_ENOUGH_BASKETS = 20
"""A rule with fewer can seldom be confirmed on half of them."""
_SAMPLED_BASKETS = 50_000
_HIGHEST_SUPPORTS = {None: 0.05, 3: 0.2, 2: 1.0}
"""By the most items in a rule. Above these, shorter rules at a lower support say more."""


def usual_limits(matrix: Any, max_items: int | None, seed: int) -> tuple[float, int | None]:
    """Return the lowest round support that gives a few thousand item sets, and `max_items`."""
    baskets = matrix.shape[0]
    floor = max(min(_ENOUGH_BASKETS, baskets**0.5 / 2), 2)
    supports = [own for own in _SUPPORTS if least_count(own, baskets) >= floor] or [1.0]
    if baskets > _SAMPLED_BASKETS:
        matrix = matrix[np.random.RandomState(seed).permutation(baskets)[:_SAMPLED_BASKETS]]
    for longest in (max_items,) if max_items else _HIGHEST_SUPPORTS:
        support = _lowest(supports, _fits(matrix, None, longest, _USUAL_SETS))
        if support and support <= max(_HIGHEST_SUPPORTS.get(longest, 1), supports[-1]):
            break
    return support or 1.0, longest


def check_limits(matrix: Any, support: float, confidence: float, max_items: int | None) -> None:
    """Raise an `InputError` that names a better support, if this one gives too much."""
    fits = _fits(matrix, confidence, max_items, MOST_SETS)
    if fits(support):
        return
    better = _lowest([own for own in _SUPPORTS if own > support], fits)
    remedies = [f"--support {better:g} or more"] if better else []
    remedies += [] if max_items == 2 else [f"--max-items {min((max_items or 4) - 1, 3)}"]
    least = count(least_count(support, matrix.shape[0]), "basket")
    raise InputError(
        f"A support of {support:g} is {least}, and gives over {MOST_SETS:,} item sets or "
        f"{MOST_RULES:,} rules. Use {', or '.join(remedies) or 'fewer columns'}.",
        "support",
    )


def _fits(
    matrix: Any, confidence: float | None, max_items: int | None, most: int
) -> Callable[[float], bool]:
    def fits(support: float) -> bool:
        try:
            sets = frequent_sets(matrix, least_count(support, matrix.shape[0]), max_items, most)
        except OverflowError:
            return False
        return confidence is None or sum(1 for _ in rules_among(sets, confidence)) <= MOST_RULES

    return fits


def _lowest(falling: Sequence[float], fits: Callable[[float], bool]) -> float | None:
    fitting = bisect_left(falling, True, key=lambda support: not fits(support))
    return falling[fitting - 1] if fitting else None
