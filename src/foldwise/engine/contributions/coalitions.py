"""Shapley's formula, over every subset of the features or over sampled orders of them.

A coalition is a set of features that keep the explained row's values, while the others take those
of one background row.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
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
class Subsets:
    """Every coalition, with each of some background rows."""

    references: Array
    features: int

    @cached_property
    def _own(self) -> Array:
        return (np.arange(2**self.features)[:, None] >> np.arange(self.features) & 1).astype(bool)

    def masks(self) -> Array:
        """Return the features in each coalition, by background row, coalition and feature."""
        return np.broadcast_to(self._own, (len(self.references), *self._own.shape))

    def sums(self, terms: Array) -> Array:
        """Add up each coalition's terms, which come by background row, feature and anything."""
        return np.asarray(self._own.astype(float) @ terms)

    def gains(self, predicted: Array) -> Array:
        """Return each feature's total gain, from values by background row and coalition."""
        own, count = self._own, self.features
        by_others = np.array([1 / (count * comb(count - 1, others)) for others in range(count)])
        weights = np.where(own, 1, -1) * by_others[own.sum(axis=1)[:, None] - own]
        return np.asarray(weights.T @ predicted.sum(axis=0))


@dataclass(frozen=True, eq=False)
class Orders:
    """The same for the coalitions along one order of the features for each background row.

    An order goes with its reverse, which makes interactions of two features exact. Only the masks
    take more than linear time in the features.
    """

    references: Array
    places: Array
    """Each feature's place, by background row."""

    def masks(self) -> Array:
        own = self.places[:, None] < np.arange(self.places.shape[1] + 1)[:, None]
        return np.concatenate([own, ~own], axis=1)

    def sums(self, terms: Array) -> Array:
        orders, features, size = terms.shape
        found, each = np.empty((orders, 2, features + 1, size)), np.arange(orders)
        forward, backward = found.swapaxes(0, 1)
        forward[:, 0] = 0
        # `cumsum` is several times slower along any axis but the last.
        for place, taken in enumerate(np.argsort(self.places).T):
            np.add(forward[:, place], terms[each, taken], out=forward[:, place + 1])
        np.subtract(forward[:, -1:], forward, out=backward)
        return found.reshape(orders, -1, size)

    def gains(self, predicted: Array) -> Array:
        forward, backward = np.split(predicted, 2, axis=1)
        steps = np.diff(forward - backward, axis=1)
        return np.asarray(steps[np.arange(len(steps))[:, None], self.places].sum(axis=0) / 2)


Coalitions: TypeAlias = Subsets | Orders
Payoff: TypeAlias = Callable[[Coalitions], Array]
"""Returns predictions by background row, coalition, output and row. The empty one is first."""


def payoff_of(game: Game, players: Array) -> Payoff:
    """Return a game's predictions, where `players` numbers the features that move together."""

    def payoff(coalitions: Coalitions) -> Array:
        masks = coalitions.masks()
        own = masks.reshape(-1, masks.shape[2])
        references = np.repeat(coalitions.references, masks.shape[1])
        parts = np.array_split(np.arange(len(own)), len(own) * len(players) // (4 * _PIECE) + 1)
        found = np.concatenate([game(own[at][:, players], references[at]) for at in parts], axis=2)
        return np.moveaxis(found, 2, 0).reshape(*masks.shape[:2], *found.shape[:2])

    return payoff


@dataclass(frozen=True, eq=False)
class Plan:
    """The coalitions to predict: with each background row named, all of them or one order's."""

    features: int
    references: Array
    exhaustive: bool = False
    seed: int = 0

    def solve(self, payoff: Payoff, size: int) -> Shares:
        """Return the Shapley values of a payoff that gives `size` numbers for each coalition."""
        empty = gains = np.zeros(1)
        for piece in self._pieces(size):
            predicted = payoff(piece)
            empty = empty + predicted[:, 0].sum(axis=0)
            gains = gains + piece.gains(predicted.reshape(*predicted.shape[:2], -1))
        values = gains.T.reshape(*empty.shape, -1) / len(self.references)
        base = np.nanmax(empty, axis=1)  # equal in all rows but those that overflow
        return Shares(base / len(self.references), values, self.exhaustive)

    def _pieces(self, size: int) -> Iterator[Coalitions]:
        each = 2**self.features if self.exhaustive else 2 * self.features + 2
        step = max(_PIECE // (each * max(size, self.features)), 1)
        random = np.random.default_rng(self.seed)
        for start in range(0, len(self.references), step):
            rows = self.references[start : start + step]
            if self.exhaustive:
                yield Subsets(rows, self.features)
            else:
                yield Orders(rows, np.array([random.permutation(self.features) for _ in rows]))


def plan_within(predictions: int, features: int, background: int, seed: int) -> Plan:
    """Return the most precise plan that needs about so many predictions for each row."""
    if background * 2**features <= predictions:
        return Plan(features, np.arange(background), exhaustive=True)
    orders = int(np.clip(predictions // (2 * features + 2), FEWEST_ORDERS, MOST_ORDERS))
    if orders > background:
        orders -= orders % background
    return Plan(features, np.arange(orders) % background, seed=seed)
