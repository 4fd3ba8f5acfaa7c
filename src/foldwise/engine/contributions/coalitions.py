"""Shapley's formula, over every subset of the features or over sampled orders of them.

A coalition is a set of features that keep the explained row's values, while the others take those
of one background row.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from math import comb
from typing import TypeAlias

import numpy as np

from foldwise.engine.predictions import Array

Game: TypeAlias = Callable[[Array, Array], Array]
"""Takes coalitions, as masks and background rows. Returns predictions by output, row, coalition."""

MOST_ORDERS = 100
FEWEST_ORDERS = 8
_PIECE = 500_000
"""About how many predictions are asked of a game at once."""


@dataclass(frozen=True, eq=False)
class Shares:
    """A base value for each output, and contributions by output, row and feature."""

    base: Array
    values: Array
    exact: bool
    coarse: bool = False
    """Whether the rows were so many that each got few samples."""


@dataclass(frozen=True, eq=False)
class Plan:
    """The coalitions to predict: with each background row named, all of them or one order's."""

    features: int
    references: Array
    exhaustive: bool = False
    seed: int = 0

    def solve(self, game: Game, size: int) -> Shares:
        """Return the Shapley values of a game that gives `size` numbers for each coalition."""
        total = sum(game(own, rows) @ weights for own, rows, weights in self._pieces(size))
        mean = np.asarray(total) / len(self.references)
        base = np.nanmax(mean[:, :, -1], axis=1)  # equal in all rows but those that overflow
        return Shares(base, mean[:, :, :-1], self.exhaustive)

    def _pieces(self, size: int) -> Iterator[tuple[Array, Array, Array]]:
        """Yield masks, their background rows, and their weights in each feature and the base."""
        each = 2**self.features if self.exhaustive else 2 * self.features + 2
        step = max(_PIECE // (each * max(size, self.features)), 1)
        parts = self._subsets() if self.exhaustive else self._orders()
        for start in range(0, len(self.references), step):
            rows = self.references[start : start + step]
            own, weights = zip(*(next(parts) for _ in rows), strict=True)
            yield np.vstack(own), np.repeat(rows, each), np.vstack(weights)

    def _subsets(self) -> Iterator[tuple[Array, Array]]:
        count = self.features
        own = (np.arange(2**count)[:, None] >> np.arange(count) & 1).astype(bool)
        by_others = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
        weights = np.where(own, 1, -1) * by_others[own.sum(axis=1)[:, None] - own]
        while True:
            yield own, np.column_stack([weights, ~own.any(axis=1)])

    def _orders(self) -> Iterator[tuple[Array, Array]]:
        """A random order goes with its reverse, which makes interactions of two features exact."""
        random, taken = np.random.default_rng(self.seed), np.arange(self.features + 1)[:, None]
        while True:
            place = random.permutation(self.features)
            own, gains = place < taken, (place == taken - 1).astype(float) - (place == taken)
            forward = np.column_stack([gains, taken == 0])
            backward = np.column_stack([-gains, taken == self.features])
            yield np.vstack([own, ~own]), np.vstack([forward, backward]) / 2


def plan_within(predictions: int, features: int, background: int, seed: int) -> Plan:
    """Return the most precise plan that needs about so many predictions for each row."""
    if background * 2**features <= predictions:
        return Plan(features, np.arange(background), exhaustive=True)
    orders = int(np.clip(predictions // (2 * features + 2), FEWEST_ORDERS, MOST_ORDERS))
    if orders > background:
        orders -= orders % background
    return Plan(features, np.arange(orders) % background, seed=seed)
