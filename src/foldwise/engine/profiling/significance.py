"""Tests of whether each column is related to the target, corrected for their number."""

from collections.abc import Sequence

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.profiling.relations import (
    RANKED_CELLS,
    RANKED_ROWS,
    Groups,
    Strength,
    TargetSummary,
    is_continuous,
)
from foldwise.engine.stats.arrays import (
    Floats,
    Ints,
    as_codes,
    as_floats,
    crosstab,
    ranks,
    subsample,
)

FEWEST_EXPECTED = 5
MOST_SPARSE_CELLS = 0.2
"""Cochran's rule: chi-square needs all but this share of the cells to expect five rows."""


def corrected_p_values(
    table: Table, strengths: Sequence[Strength], rows: Ints, outcomes: Sequence[TargetSummary]
) -> list[float | None]:
    """Return a p-value for each strength, with Holm's correction, or None where no test holds."""
    most = min(RANKED_ROWS, max(2000, RANKED_CELLS // max(1, len(strengths))))
    kept, targets = subsample(np.arange(len(rows)), most), {o.name: o.values for o in outcomes}
    raw = np.full(len(strengths), np.nan)
    for at, strength in enumerate(strengths):
        if strength.value is not None:
            y = targets[strength.target]
            y = Groups(y.labels, y.codes[kept]) if isinstance(y, Groups) else y[kept]
            x = as_floats(table.frame[strength.column], rows[kept])
            raw[at] = _p_value(x, y, continuous=is_continuous(table, strength.column))
    order = np.argsort(raw)[: np.isfinite(raw).sum()]
    # Each column was shown with the best of its targets, so all of those tests count.
    tests = len(order) * len(outcomes) - np.arange(len(order))
    raw[order] = np.maximum.accumulate(raw[order] * tests).clip(max=1)
    return [None if np.isnan(p) else p for p in raw.tolist()]


def _p_value(x: Floats, y: Floats | Groups, *, continuous: bool) -> float:
    filled = ~np.isnan(x)
    if not continuous:
        levels = as_codes(x)
        return _chi_square(levels, y.codes) if isinstance(y, Groups) else _kruskal(levels, y)
    if isinstance(y, Groups):
        return _kruskal(y.codes[filled], x[filled])
    return _spearman(x[filled], y[filled])


def _kruskal(groups: Ints, values: Floats) -> float:
    from scipy.special import chdtrc  # scipy.stats would take a second to import

    sizes = np.bincount(groups)
    if (used := sizes > 0).sum() < 2 or np.ptp(values) == 0:
        return np.nan
    centred = (ranked := ranks(values)) - ranked.mean()
    between = (np.bincount(groups, centred)[used] ** 2 / sizes[used]).sum()
    return float(chdtrc(used.sum() - 1, between / centred.var(ddof=1)))


def _spearman(x: Floats, y: Floats) -> float:
    from scipy.special import betainc

    if len(x) < 3 or np.ptp(x) == 0 or np.ptp(y) == 0:
        return np.nan
    rho = np.corrcoef(ranks(x), ranks(y))[0, 1]
    return float(betainc((len(x) - 2) / 2, 0.5, 1 - rho**2))


def _chi_square(first: Ints, second: Ints) -> float:
    from scipy.special import chdtrc

    counts = crosstab(first, second)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    sparse = (expected < FEWEST_EXPECTED).mean() > MOST_SPARSE_CELLS or expected.min() < 1
    if sparse or min(counts.shape) < 2:
        return np.nan
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    return float(chdtrc(freedom, ((counts - expected) ** 2 / expected).sum()))
