"""Finds exactly collinear terms, whose separate effects cannot be estimated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import linalg

from foldwise.engine.predictions import Array
from foldwise.engine.stats.arrays import subsample

EXACT = 1e-11
"""A remainder below this share of a term's spread is rounding error."""
MOST_TERMS = 500
"""With more terms than this, only collinear pairs are looked for."""
SAMPLE_CELLS = 2_000_000
CHUNK_CELLS = 20_000_000
_SPARE_ROWS = 16


@dataclass(frozen=True, eq=False)
class Sketch:
    """A random projection of a matrix's rows, which keeps linear relations between columns."""

    columns: Array
    """Centred, and of length 1; zero for a constant."""
    lengths: Array
    means: Array
    whole: bool
    """Whether it has enough rows to show relations among many columns, and not only pairs."""

    @staticmethod
    def of(matrix: Callable[[Array], Any], rows: Array, terms: int, *, centred: bool) -> "Sketch":
        """Return the sketch of `matrix(rows)`. Without `centred`, a relation has no constant."""
        whole = terms <= MOST_TERMS and len(rows) > terms + 1
        size = terms * whole + _SPARE_ROWS

        def sketch(rows: Array) -> Sketch:
            random, mixed = np.random.default_rng(0), np.zeros((size, terms))
            ones, sums = np.zeros(size), np.zeros(terms)
            for chunk in np.array_split(rows, len(rows) * size // CHUNK_CELLS + 1):
                part, mixtures = matrix(chunk), random.random((size, len(chunk))) - 0.5
                mixed += mixtures @ part
                ones += mixtures.sum(axis=1)
                sums += np.ravel(part.sum(axis=0))
            means = sums / len(rows) * centred
            columns = mixed - np.outer(ones, means)
            lengths = np.linalg.norm(columns, axis=0)
            lengths[lengths <= EXACT * np.linalg.norm(mixed, axis=0)] = np.inf
            return Sketch(columns / lengths, lengths, means, whole)

        sample = subsample(rows, max(SAMPLE_CELLS // size, 4 * size))
        found = sketch(sample)
        # What holds in a sample may fail in the other rows.
        holds = np.isinf(found.lengths).any() or found.twins() or found.sums(np.arange(terms))
        return sketch(rows) if len(sample) < len(rows) and holds else found

    def twins(self) -> list[Array]:
        """Return each set of columns that are multiples of each other."""
        varying = np.flatnonzero(np.isfinite(self.lengths))
        turned = self.columns[:, varying] * np.sign(self.columns[0, varying])
        order = np.argsort(turned[0])
        differs = np.linalg.norm(np.diff(turned[:, order]), axis=0) > EXACT
        sets = np.split(varying[order], np.flatnonzero(differs) + 1)
        return [np.sort(each) for each in sets if len(each) > 1]

    def factor(self, column: int, twin: int) -> float:
        """Return the factor that turns `twin` into `column`."""
        sign = np.sign(self.columns[:, column] @ self.columns[:, twin])
        return float(sign * self.lengths[column] / self.lengths[twin])

    def sums(self, order: Array) -> dict[int, dict[int, float]]:
        """Return each column that is a weighted sum of some earlier in `order`, and the weights."""
        if not self.whole:
            return {}
        basis: list[int] = []
        axes, found = np.zeros((len(order), len(self.columns))), {}
        for column in order[np.isfinite(self.lengths[order])].tolist():
            own = rest = self.columns[:, column]
            known = axes[: len(basis)]
            for _ in range(2):  # the second pass removes the first one's rounding
                rest = rest - (known @ rest) @ known
            if (length := np.linalg.norm(rest)) > EXACT:
                axes[len(basis)] = rest / length
                basis.append(column)
                continue
            shares = linalg.solve_triangular(known @ self.columns[:, basis], known @ own)
            found[column] = {
                other: float(share * self.lengths[column] / self.lengths[other])
                for other, share in zip(basis, shares, strict=True)
                if abs(share) > 1e-7
            }
        return found
