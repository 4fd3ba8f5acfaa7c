"""Held-out predictions, row by row."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]


@dataclass(frozen=True, kw_only=True, eq=False)
class Predictions:
    """One entry for each prediction. Repeated folds predict a row once in each repeat.

    `actual` and `predicted` hold class indices, numeric values in the target's units, or for
    multilabel one 0/1 column per label. `probability` has one column per class or label.
    """

    row: Array
    """Positions in the problem's table."""
    fold: Array
    actual: Array
    predicted: Array
    probability: Array | None = None
    weight: Array | None = None

    def __len__(self) -> int:
        return len(self.row)

    def arrays(self) -> dict[str, Array]:
        """Return the arrays that are present, by name."""
        named = {part.name: getattr(self, part.name) for part in fields(self)}
        return {name: array for name, array in named.items() if array is not None}

    def take(self, chosen: Array) -> Predictions:
        """Return the entries at the chosen positions, or under a mask."""
        return Predictions(**{name: array[chosen] for name, array in self.arrays().items()})

    def once_each(self) -> Predictions:
        """Return the first entry of each row, in the order of the table."""
        return self.take(np.unique(self.row, return_index=True)[1])

    def one_against_rest(self, position: int) -> tuple[Array, Array]:
        """Return the actual and the predicted mask for one class or label."""
        if self.actual.ndim == 2:
            return self.actual[:, position] == 1, self.predicted[:, position] == 1
        return self.actual == position, self.predicted == position

    def probability_of_truth(self) -> Array:
        """Return the probability of the actual class, with a column per label if multilabel."""
        assert self.probability is not None
        if self.actual.ndim == 2:
            return np.where(self.actual == 1, self.probability, 1 - self.probability)
        return np.take_along_axis(self.probability, self.actual[:, None].astype(np.intp), axis=1)

    def by_fold(self) -> list[Predictions]:
        """Return each fold's entries, in the order of the folds."""
        order = np.argsort(self.fold, kind="stable")
        starts = np.flatnonzero(np.diff(self.fold[order])) + 1
        return [self.take(part) for part in np.split(order, starts)]

    @staticmethod
    def join(parts: Sequence[Predictions]) -> Predictions:
        """Return the parts concatenated."""
        arrays = [part.arrays() for part in parts]
        return Predictions(**{key: np.concatenate([a[key] for a in arrays]) for key in arrays[0]})
