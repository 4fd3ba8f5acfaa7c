"""Traces a numeric overflow in a fit or prediction to the most extreme cell."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.stats.arrays import as_floats

OVERFLOWED = "its numbers grew too large to compute with"
_LARGEST = 1e72
"""Statistics of the errors take their fourth power."""
_SIGNS = re.compile(
    rf"^{OVERFLOWED}$|contains? (NaN|inf)|value too large|non-finite|SVD did not converge"
)


def bounded(predictions: Array) -> Array:
    """Return the predictions, or raise a ValueError if they cannot be scored."""
    if not abs(predictions).max(initial=0).item() < _LARGEST:
        raise ValueError(OVERFLOWED)
    return predictions


@contextmanager
def explaining_overflow(problem: Problem, rows: Array) -> Iterator[None]:
    """Re-raise an overflow with a plain message that names the most extreme cell in `rows`."""
    try:
        yield
    except ValueError as error:
        if not (_SIGNS.search(str(error)) and (cells := list(_extremes(problem, rows)))):
            raise
        _, name, row, value = max(cells)
        raise ValueError(
            f'{OVERFLOWED}. The most extreme cell is {value:.6g}, in row {row + 1:,} of "{name}": '
            "correct it, change the column's unit, or leave the column out"
        ) from error


def _extremes(problem: Problem, rows: Array) -> Iterator[tuple[float, str, int, float]]:
    """Yield each numeric column's most extreme cell, with a measure of how extreme it is."""
    for name in (*problem.features, *problem.spec.target):
        if problem.table.columns[name].kind is not Kind.NUMERIC:
            continue
        values = as_floats(problem.table.frame[name], rows)
        usual = np.unique(as_floats(problem.table.frame[name], problem.train))
        usual = usual[~np.isnan(usual)]
        if len(usual) > 1 and not np.isnan(values).all():
            middle = usual[(len(usual) - 1) // 2]
            deviations = np.sort(abs(usual - middle))
            at = np.nanargmax(abs(values - middle))
            far, typical = float(abs(values[at] - middle)), float(deviations[len(usual) // 2])
            distance = max(far / typical, far, 1 / typical)
            yield distance, name, int(rows[at]), float(values[at])
