"""The search for a few columns from which the target can be calculated."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.stats.arrays import Floats

MOST_TERMS = 40
UNEXPLAINED = 0.01
"""The share of the target's variance that a formula may leave to rounding and typos."""
EXCEPTIONS = 0.1


@dataclass(frozen=True)
class Formula:
    """The weights of some columns, and the share of the target's variance left unexplained."""

    weights: dict[str, float]
    unexplained: float


def fit_formula(columns: dict[str, Floats], target: Floats) -> Formula | None:
    """Return a few columns whose weighted sum almost equals the target, if there are any.

    A missing value may mean zero or unknown, so both are tried.
    """
    known = ~np.isnan(target)
    if len(columns) < 2 or known.sum() < 8:
        return None
    names, cells = np.array(list(columns)), np.column_stack(list(columns.values()))[known]
    missing, target = np.isnan(cells), target[known]
    found = _fit(names, np.where(missing, 0, cells), target)
    if missing.any() and (found is None or found.unexplained > 1e-9):
        # Add columns, least missing first, while enough rows are complete.
        order = np.argsort(missing.sum(axis=0), kind="stable")
        complete = ~np.logical_or.accumulate(missing[:, order], axis=1)
        taken = order[complete.sum(axis=0) >= max(8, min(60, len(target) // 3))]
        rows = ~missing[:, taken].any(axis=1)
        found = _fit(names[taken], cells[rows][:, taken], target[rows]) or found
    return found


def fit_most_rows(columns: dict[str, Floats], target: Floats) -> Formula | None:
    """Return a formula as `fit_formula` does, ignoring the tenth of the rows that fit worst."""
    known = ~np.isnan(target)
    if len(columns) < 2 or known.sum() < 50:
        return None
    cells, y = np.nan_to_num(np.column_stack(list(columns.values()))[known]), target[known]
    cells = cells / np.maximum(np.abs(cells).max(axis=0), 1e-300)
    y = y / max(np.abs(y).max(), 1e-300)
    kept = np.ones(len(y), dtype=bool)
    for _ in range(3):
        x, centred = cells - cells[kept].mean(axis=0), y - y[kept].mean()
        chosen, left = _choose(x[kept], centred[kept], min(MOST_TERMS, len(y) // 5))
        if left > (0.5 if kept.all() else 0.1):
            return None
        weights = np.linalg.lstsq(x[kept][:, chosen], centred[kept], rcond=None)[0]
        errors = np.abs(centred - x[:, chosen] @ weights)
        kept = errors <= np.quantile(errors, 1 - EXCEPTIONS)
    return fit_formula({name: x[known][kept] for name, x in columns.items()}, target[known][kept])


def find_sum(data: CheckedRows, names: Sequence[str], target: str) -> dict[str, float] | None:
    """Return the columns that add up or average to the target on all rows, with their weights."""
    sample = data.sample
    formula = fit_formula({name: sample.values(name) for name in names}, sample.values(target))
    if formula is None:
        return None
    for unit in (1, 1 / len(formula.weights)):
        weights = {
            name: float(np.sign(weight)) * unit
            for name, weight in formula.weights.items()
            if abs(abs(weight) / unit - 1) < 0.2
        }
        if len(weights) > 1 and _adds_up(data, weights, target):
            return weights
    return None


def _adds_up(data: CheckedRows, weights: dict[str, float], target: str) -> bool:
    total = data.values(target)
    rest, complete, slack = total.copy(), np.ones(len(total), dtype=bool), _rounding(total)
    for name, weight in weights.items():
        part = data.values(name)
        rest -= weight * np.nan_to_num(part)
        complete &= ~np.isnan(part)
        slack += abs(weight) * _rounding(part)
    # Coarse numbers, such as ratings, must add up exactly: their rounding could hide anything.
    spread = float(np.nanstd(total))
    slack = (slack if slack < 0.05 * spread else 0) + 1e-5 * spread
    offset = np.nanmedian(rest[complete]) if complete.any() else 0
    fits = np.abs(rest - offset) <= slack
    judged = np.count_nonzero((fits | complete) & ~np.isnan(total))
    return bool(judged >= len(total) / 4 and np.count_nonzero(fits) >= 0.99 * judged)


def _rounding(values: Floats) -> float:
    """Return the most by which values may have been rounded, going by their decimals."""
    for decimals in range(7):
        scaled = values[:1000] * 10**decimals
        if not (np.abs(scaled - np.rint(scaled)) > 1e-4).any():
            return 0.5 / 10.0**decimals
    return 0


def _fit(names: Sequence[str] | np.ndarray, cells: Floats, target: Floats) -> Formula | None:
    if len(names) < 2 or np.ptp(target) == 0:
        return None
    # Scale before squaring, so that no magnitude overflows.
    scales = np.maximum(np.abs(cells).max(axis=0), 1e-300)
    scale = np.abs(target).max()
    cells, target = cells / scales, target / scale
    cells, target = cells - cells.mean(axis=0), target - target.mean()
    chosen, left = _choose(cells, target, min(MOST_TERMS, len(target) - 4))
    while len(chosen) > 1 and left <= UNEXPLAINED:
        inverse = np.linalg.pinv(cells[:, chosen])
        weights = inverse @ target
        left = float(np.sum((target - cells[:, chosen] @ weights) ** 2) / (target @ target))
        if left > UNEXPLAINED:
            break
        noise = np.sqrt(max(left, 1e-18) * (target @ target) / (len(target) - len(chosen) - 1))
        certainty = np.abs(weights) / (noise * np.linalg.norm(inverse, axis=1))
        if certainty.min() < 6:
            del chosen[certainty.argmin()]
            continue
        # With few rows and many columns, a good fit can be chance.
        chance = (len(target) - len(chosen) - 1) / 2 * np.log(max(left, 1e-18))
        if chance + len(chosen) * np.log(len(names)) > -12:
            break
        own = weights * scale / scales[chosen]
        return Formula({str(names[i]): w for i, w in sorted(zip(chosen, own, strict=True))}, left)
    return None


def _choose(cells: Floats, target: Floats, most: int) -> tuple[list[int], float]:
    """Return the columns that forward selection takes, and the share of variance they leave."""
    sizes = np.einsum("ij,ij->j", cells, cells)
    floor, total = 1e-10 * sizes + 1e-300, target @ target
    basis = np.empty((0, len(target)))
    chosen: list[int] = []
    for _ in range(most):
        gains = np.where(sizes > floor, (target @ cells) ** 2 / np.maximum(sizes, floor), 0)
        best = int(gains.argmax())
        if gains[best] <= 1e-18 * total:
            break
        chosen.append(best)
        direction = cells[:, best] - (basis @ cells[:, best]) @ basis
        direction /= np.linalg.norm(direction)
        basis = np.vstack([basis, direction])
        target = target - (target @ direction) * direction
        sizes = sizes - (direction @ cells) ** 2
    return chosen, float(target @ target / total) if total else 1.0
