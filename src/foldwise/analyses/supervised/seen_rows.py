"""Finding which rows to predict are also in the run's training or test set."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
import pandas as pd

from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem

_IN_PLACE = 30
"""If this many rows equal the table's first rows, in order, they are the same table."""


class SeenRows:
    """Matches rows by their features, and ignores as many matches as chance would give."""

    def __init__(self, problem: Problem, fitted: Array, sealed: Array) -> None:
        self._hashes = row_hashes(problem.X)
        self._own_rows = problem.own_rows
        codes, distinct = pd.factorize(self._hashes)
        self._distinct, self._in_table = pd.Index(distinct), np.bincount(codes)
        self._fitted, self._sealed = (
            np.bincount(codes[rows], minlength=len(self._distinct)) for rows in (fitted, sealed)
        )
        # A new row is as likely to match as a row of the table is to match another.
        self._chance = 0.0 if problem.split.copies else float(np.mean(self._in_table[codes] > 1))
        self._found = np.zeros_like(self._in_table)
        self._rows = 0
        self._in_place = True
        self._has_copies = problem.split.copies

    def add(self, features: pd.DataFrame) -> None:
        """Add the next chunk of rows, with the features in the run's order."""
        hashes = row_hashes(features)
        above = self._hashes[self._rows : self._own_rows][: len(hashes)]
        self._in_place &= np.array_equal(above, hashes[: len(above)])
        self._rows += len(hashes)
        places = self._distinct.get_indexer(pd.Index(hashes))
        np.add.at(self._found, places[places >= 0], 1)

    def counts(self) -> tuple[int, int]:
        """Return how many of the rows were fitted, and how many are in the test set."""
        if not self._beyond_chance():
            return 0, 0
        # Equal rows are paired off one by one, so the table itself gives the run's own counts.
        fitted = np.minimum(self._found, self._fitted)
        if (self._found >= self._sealed).all():  # the whole test set, with any equal fitted rows
            fitted = np.minimum(self._found - self._sealed, self._fitted)
        sealed = np.minimum(self._found - fitted, self._sealed)
        further = np.maximum(self._found - self._in_table, 0)
        fitted += np.where(self._fitted > 0, further, 0)
        sealed += np.where((self._fitted == 0) & (self._sealed > 0), further, 0)
        return int(fitted.sum()), int(sealed.sum())

    def position(self, row: pd.DataFrame, place: int, *, labelled: bool) -> int | None:
        """Return the table position of the added row number `place`, or None if it is new."""
        # Where the table has copies, a new row may well equal one of them in all its features.
        is_telling = labelled or self._in_place or not self._has_copies
        matches = np.flatnonzero(self._hashes == row_hashes(row)[0])
        if not (len(matches) and is_telling and self._beyond_chance()):
            return None
        return place if place in matches else int(matches[0])

    def notes(self) -> Iterator[str]:
        fitted, sealed = self.counts()
        if fitted:
            yield (
                f"Rows that the model was fitted to: {fitted:,} of {self._rows:,}. "
                "Their predictions look better than those for new rows will be."
            )
        if sealed:
            yield f"Rows that the run sealed as its test set: {sealed:,} of {self._rows:,}."

    def _beyond_chance(self) -> bool:
        if self._in_place and self._rows >= min(self._own_rows, _IN_PLACE):
            return True
        if np.array_equal(self._found, self._in_table):
            return True
        # The rate itself is estimated from the table's rows, which adds to the spread.
        expected = self._rows * self._chance
        variance = expected * (1 - self._chance) * (1 + 2 * self._rows / len(self._hashes))
        return bool(self._found.sum() > expected + 3 * math.sqrt(variance))


def row_hashes(features: pd.DataFrame) -> Array:
    """Return a hash of each row that does not depend on the columns' dtypes."""
    columns: dict[int, pd.Series] = {}
    for place, (_, values) in enumerate(features.items()):
        if pd.api.types.is_numeric_dtype(values):
            numbers = values.astype(float)
            columns[place] = (numbers + 0.0).fillna(np.inf)  # zero and NaN have several forms
        elif pd.api.types.is_datetime64_any_dtype(values):
            columns[place] = values.dt.as_unit("us")
        else:
            columns[place] = values.astype("category")
    return pd.util.hash_pandas_object(pd.DataFrame(columns, copy=False), index=False).to_numpy()
