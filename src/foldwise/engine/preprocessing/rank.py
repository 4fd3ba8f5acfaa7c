"""Chooses the tolerance below which least squares treats features as collinear."""

from weakref import WeakKeyDictionary

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.models.entry import RANK_TOLERANCE
from foldwise.engine.problem.problem import Problem
from foldwise.engine.stats.arrays import Floats, as_floats, evenly_spaced

SINGLE_TOLERANCE = 1e-6
"""scikit-learn's default, which is about the rounding error of float32."""
_ROWS = 2000
_MOST_COLUMNS = 300
_found: WeakKeyDictionary[Problem, float] = WeakKeyDictionary()


def rank_tolerance(problem: Problem) -> float:
    """Return the share of the largest singular value below which others count as zero.

    A column saved to seven digits may be a sum of others apart from rounding. Fitting that rounding
    gives huge coefficients, and huge errors on rows that break the sum, such as imputed ones.
    """
    if problem not in _found:
        rows = evenly_spaced(problem.fitted, _ROWS)
        numbers = [n for n in problem.features if problem.table.columns[n].kind is Kind.NUMERIC]
        columns = [as_floats(problem.table.frame[name], rows) for name in numbers]
        _found[problem] = (
            SINGLE_TOLERANCE if _collinear_but_for_rounding(columns) else RANK_TOLERANCE
        )
    return _found[problem]


def _collinear_but_for_rounding(columns: list[Floats]) -> bool:
    columns = [values for values in columns if np.isnan(values).mean() < 0.5]
    rounded = np.array([_is_single_precision(values) for values in columns])
    if not rounded.any():
        return False
    matrix = np.column_stack(columns)
    matrix = matrix[~np.isnan(matrix).any(axis=1)]
    if len(columns) >= min(len(matrix), _MOST_COLUMNS):  # too wide to tell
        return True
    spread = matrix.std(axis=0)
    matrix = (matrix - matrix.mean(axis=0)) / np.where(spread > 0, spread, 1)
    every, exact = (np.linalg.svd(m, compute_uv=False) for m in (matrix, matrix[:, ~rounded]))
    low, high = every[0] * RANK_TOLERANCE, every[0] * SINGLE_TOLERANCE
    return bool(((low < every) & (every < high)).sum() > ((low < exact) & (exact < high)).sum())


def _is_single_precision(values: Floats) -> bool:
    """Return whether fractions were stored as float32, or written to about as many digits."""
    sizes = abs(values[(values % 1 > 0) & (abs(values) > 1e-30)])
    mantissas = sizes / 10 ** np.floor(np.log10(sizes))

    def fit_in(digits: int) -> bool:
        return np.allclose(mantissas, mantissas.round(digits - 1), rtol=1e-13, atol=0)

    binary = np.frexp(sizes)[0]
    stored = np.allclose(binary, binary.astype(np.float32), rtol=1e-13, atol=0)
    return not fit_in(6) and (stored or fit_in(10))
