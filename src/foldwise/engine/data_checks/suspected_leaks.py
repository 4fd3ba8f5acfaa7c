"""Finds columns that predict the target suspiciously well."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Severity
from foldwise.engine.data_checks.bands import nearly_bands
from foldwise.engine.data_checks.check import drop, listed
from foldwise.engine.data_checks.checked_rows import SAMPLE_ROWS, CheckedRows, log_arrangements
from foldwise.engine.data_checks.flags import deciding_flags, forced_value
from foldwise.engine.data_checks.formulas import Formula, fit_formula, fit_most_rows
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import (
    Floats,
    Ints,
    as_codes,
    count_values,
    crosstab,
    evenly_spaced,
    ranks,
)

CORRELATION = 0.99
OVERLAP = 0.01
"""The share of row pairs from two classes that a suspect column may order wrongly."""
ERRORS_AVOIDED = 0.85
"""The share of the baseline's errors that a suspect column avoids."""
MOST_CELLS = 5_000_000
MOST_TERMS = 10
MOST_ALERTS = 3


def find_suspects(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    """Yield the columns that may be leaks, or may just be very good."""
    survey = data.survey
    for target in data.target:
        predictive = {
            name: what
            for name in names
            if (
                what := forced_value(survey, name, target)
                or _missingness_predicts(survey, name, target)
                or _values_predict(survey, name, target)
            )
        }
        if len(predictive) > MOST_ALERTS:
            yield _suspect(
                list(predictive), f"{listed(list(predictive))} each almost determine {target}"
            )
        else:
            yield from (_suspect([name], what) for name, what in predictive.items())
        cleared = [name for name in names if name not in predictive]
        if data.task is Task.REGRESSION:
            yield from _formulas(data.sample, data.of_kind(cleared, Kind.NUMERIC), target)
        elif rule := deciding_flags(survey, cleared, target, ERRORS_AVOIDED):
            flags, wrong = rule
            rows = f"all but {wrong:,} of" if wrong else "all"
            what = f"{listed(flags, 6)} together decide {target}"
            yield _suspect(flags, f"{what} in {rows} {len(survey.rows):,} rows")


def _suspect(names: Sequence[str], what: str) -> Finding:
    message = f"{what}. If that is not known at the time of predicting, it is a leak."
    return Finding(message, tuple(names), drop(names), severity=Severity.WARNING)


def _missingness_predicts(data: CheckedRows, name: str, target: str) -> str | None:
    missing, y = np.isnan(data.values(name)), data.values(target)
    if data.task is Task.REGRESSION or not missing.any() or missing.all():
        return None
    counts = crosstab(missing.astype(np.int64), as_codes(y))
    if _majority_predicts(counts):
        return f"Whether {name} is filled almost determines {target}"
    filled, sizes = counts[0], counts.sum(axis=0)
    only = filled.argmax()
    exceptions = filled.sum() - filled[only]
    # Allow exceptions only if chance would have given many more.
    allowed = 0.05 * filled.sum() * (1 - sizes[only] / len(y))
    chance = filled[only] * np.log(sizes[only] / len(y)) + exceptions * np.log(filled.sum() + 1)
    if (
        exceptions <= allowed
        and filled[only] >= max(10, sizes[only] / 4)
        and data.beyond_chance(chance + 5)
    ):
        value = data.spell(target, y[np.argmax(as_codes(y) == only)])
        return f"{name} is filled {'almost ' if exceptions else ''}only when {target} is {value}"
    return None


def _values_predict(data: CheckedRows, name: str, target: str) -> str | None:
    x, y = data.values(name), data.values(target)
    filled = ~np.isnan(x)
    x, y = x[filled], y[filled]
    if len(x) < max(8, len(filled) / 4) or x.min() == x.max() or y.min() == y.max():
        return None
    ordered = data.kind(name) in (Kind.NUMERIC, Kind.DATE)
    if data.task is Task.REGRESSION:
        fit = _correlation(x, y) if ordered else _correlation_ratio(as_codes(x), y)
        sure = data.beyond_chance((len(x) - 2) / 2 * np.log(1 - CORRELATION**2))
        if fit >= CORRELATION and sure:
            return f"{name} alone almost determines {target} (correlation {fit:.3f})"
        few = evenly_spaced(np.arange(len(x)), SAMPLE_ROWS)
        if ordered and _copies_most_rows(x[few], y[few]):
            return f"{name} follows {target} exactly in nearly all rows"
        if len(count_values(x[few])[0]) <= 20 and nearly_bands(x, y):
            return f"Each value of {name} marks its own range of {target}"
        return None
    classes = as_codes(y)
    if ordered and _separates(data, x, classes):
        return f"{name} alone separates the classes of {target}"
    levels = len(count_values(x)[0])
    voting = not ordered or levels <= max(10, classes.max() + 2)
    if (
        voting
        and levels * classes.max() < MOST_CELLS
        and _majority_predicts(crosstab(as_codes(x), classes))
    ):
        return f"{name} alone almost determines {target}"
    return None


def _correlation(x: Floats, y: Floats) -> float:
    """Return the larger of the linear and rank correlations, or 0 if they are weak."""
    with np.errstate(all="ignore"):
        straight = float(abs(np.corrcoef(x, y)[0, 1]))
    if not straight > 0.5:
        return 0
    curved, trend = np.abs(np.corrcoef([ranks(y), ranks(x), np.arange(len(y))])[0, 1:])
    if curved < 0.9:
        return 0  # the linear correlation comes from a few outliers
    # Any two columns with a trend have a high rank correlation.
    return straight if trend > 0.95 else max(straight, float(curved))


def _copies_most_rows(x: Floats, y: Floats) -> bool:
    """Return whether x is y rescaled, ignoring the 5% of rows that disagree most."""
    if len(y) < 50:
        return False
    with np.errstate(all="ignore"):
        direction = np.corrcoef(first := ranks(x), second := ranks(y))[0, 1]
        if not abs(direction) > 0.8:
            return False
        apart = np.abs((first if direction > 0 else len(x) + 1 - first) - second)
        kept = np.sort(np.argsort(apart)[: len(y) * 19 // 20])
    return len(count_values(y[kept])[0]) >= 5 and _correlation(x[kept], y[kept]) >= 0.999


def _correlation_ratio(levels: Ints, y: Floats) -> float:
    """Return the correlation ratio of y by level, using leave-one-out means."""
    sizes, y = np.bincount(levels)[levels], y / np.abs(y).max()
    others = (np.bincount(levels, y)[levels] - y) / np.maximum(sizes - 1, 1)
    errors = y - np.where(sizes > 1, others, y.mean())
    return float(np.sqrt(max(0, 1 - np.mean(errors**2) / y.var())))


def _separates(data: CheckedRows, x: Floats, classes: Ints) -> bool:
    """Return whether every class lies apart from its neighbours along x."""
    sizes = np.bincount(classes)
    order = [k for k in np.argsort(np.bincount(classes, x) / sizes) if sizes[k] >= 3]
    if len(order) < 2 or sizes[order].sum() < 0.9 * len(x):
        return False
    for lower, upper in pairwise(order):
        below, above = np.sort(x[classes == lower]), np.sort(x[classes == upper])
        ahead = np.searchsorted(below, above, "left") + np.searchsorted(below, above, "right")
        overlap = 1 - ahead.mean() / 2 / len(below)
        # A small sample often overlaps less than its classes really do.
        if overlap > max(0, OVERLAP - 0.35 / min(len(below), len(above))):
            return False
    return data.beyond_chance(len(order) * np.log(len(order)) - log_arrangements(sizes))


def _majority_predicts(counts: Ints) -> bool:
    """Return whether each level's majority class is nearly always right."""
    best = counts.max(axis=1)
    missed = counts.sum() - best[best > 1].sum()
    missed_by_baseline = counts.sum() - counts.sum(axis=0).max()
    return bool(missed_by_baseline >= 15 and missed <= (1 - ERRORS_AVOIDED) * missed_by_baseline)


def _formulas(data: CheckedRows, names: Sequence[str], target: str) -> Iterator[Finding]:
    columns, y = {name: data.values(name) for name in names}, data.values(target)
    forms = [(columns, y)]
    if (y > 0).mean() > 0.5:
        # Products and ratios are sums of logs.
        forms.append(({name: _log(x) for name, x in columns.items() if not (x < 0).any()}, _log(y)))
    fits = (fit(*form) for fit in (fit_formula, fit_most_rows) for form in forms)
    if close := [formula for formula in fits if formula and _is_close(formula)]:
        parts = list(min(close, key=lambda formula: formula.unexplained).weights)
        yield _suspect(parts, f"{target} can be calculated from {listed(parts, 6)}")


def _is_close(formula: Formula) -> bool:
    """Return whether a formula fits suspiciously well. A weighted mean is allowed more error."""
    weights = np.array(list(formula.weights.values()))
    mean = len(weights) > 2 and weights.min() > 0 and abs(weights.sum() - 1) < 0.02
    return len(weights) <= MOST_TERMS and formula.unexplained < (3e-3 if mean else 3e-4)


def _log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))
