"""Columns that predict the target too well to take on trust."""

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
from foldwise.engine.stats.arrays import Floats, Ints, as_codes, crosstab, evenly, ranks, tally

CORRELATION = 0.99
OVERLAP = 0.01
"""The share of pairs of rows, from two classes, that a suspect may put in the wrong order."""
MENDED = 0.85
"""The share of the baseline's mistakes that a suspect avoids."""
MOST_CELLS = 5_000_000
MOST_TERMS = 10
MOST_ALERTS = 3


def find_suspects(evidence: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    """Yield the columns that may be leaks, or may just be very good."""
    survey = evidence.survey
    for target in evidence.target:
        telling = {
            name: what
            for name in names
            if (
                what := forced_value(survey, name, target)
                or _gaps_tell(survey, name, target)
                or _values_tell(survey, name, target)
            )
        }
        if len(telling) > MOST_ALERTS:
            yield _suspect(list(telling), f"{listed(list(telling))} each all but decide {target}")
        else:
            yield from (_suspect([name], what) for name, what in telling.items())
        cleared = [name for name in names if name not in telling]
        if evidence.task is Task.REGRESSION:
            yield from _formulas(evidence.sample, evidence.of_kind(cleared, Kind.NUMERIC), target)
        elif rule := deciding_flags(survey, cleared, target, MENDED):
            flags, wrong = rule
            rows = f"all but {wrong:,} of" if wrong else "all"
            what = f"{listed(flags, 6)} together decide {target}"
            yield _suspect(flags, f"{what} in {rows} {len(survey.rows):,} rows")


def _suspect(names: Sequence[str], what: str) -> Finding:
    message = f"{what}. If that is not known at the time of predicting, it is a leak."
    return Finding(message, tuple(names), drop(names), severity=Severity.WARNING)


def _gaps_tell(evidence: CheckedRows, name: str, target: str) -> str | None:
    gaps, y = np.isnan(evidence.values(name)), evidence.values(target)
    if evidence.task is Task.REGRESSION or not gaps.any() or gaps.all():
        return None
    counts = crosstab(gaps.astype(np.int64), as_codes(y))
    if _votes_well(counts):
        return f"Whether {name} is filled all but decides {target}"
    filled, sizes = counts[0], counts.sum(axis=0)
    only = filled.argmax()
    exceptions = filled.sum() - filled[only]
    # Exceptions count only where the other classes would have given many more by chance.
    allowed = 0.05 * filled.sum() * (1 - sizes[only] / len(y))
    chance = filled[only] * np.log(sizes[only] / len(y)) + exceptions * np.log(filled.sum() + 1)
    if (
        exceptions <= allowed
        and filled[only] >= max(10, sizes[only] / 4)
        and evidence.beyond_chance(chance + 5)
    ):
        value = evidence.spell(target, y[np.argmax(as_codes(y) == only)])
        return f"{name} is filled {'almost ' if exceptions else ''}only when {target} is {value}"
    return None


def _values_tell(evidence: CheckedRows, name: str, target: str) -> str | None:
    x, y = evidence.values(name), evidence.values(target)
    filled = ~np.isnan(x)
    x, y = x[filled], y[filled]
    if len(x) < max(8, len(filled) / 4) or x.min() == x.max() or y.min() == y.max():
        return None
    ordered = evidence.kind(name) in (Kind.NUMERIC, Kind.DATE)
    if evidence.task is Task.REGRESSION:
        fit = _correlation(x, y) if ordered else _correlation_ratio(as_codes(x), y)
        sure = evidence.beyond_chance((len(x) - 2) / 2 * np.log(1 - CORRELATION**2))
        if fit >= CORRELATION and sure:
            return f"{name} alone all but fixes {target} (correlation {fit:.3f})"
        few = evenly(np.arange(len(x)), SAMPLE_ROWS)
        if ordered and _copies_most_rows(x[few], y[few]):
            return f"{name} follows {target} exactly in nearly all rows"
        if len(tally(x[few])[0]) <= 20 and nearly_bands(x, y):
            return f"Each value of {name} marks its own range of {target}"
        return None
    classes = as_codes(y)
    if ordered and _separates(evidence, x, classes):
        return f"{name} alone separates the classes of {target}"
    levels = len(tally(x)[0])
    voting = not ordered or levels <= max(10, classes.max() + 2)
    if (
        voting
        and levels * classes.max() < MOST_CELLS
        and _votes_well(crosstab(as_codes(x), classes))
    ):
        return f"{name} alone all but decides {target}"
    return None


def _correlation(x: Floats, y: Floats) -> float:
    """Return how closely x follows y along a line or a curve, or 0 if it is far from doing so."""
    with np.errstate(all="ignore"):
        straight = float(abs(np.corrcoef(x, y)[0, 1]))
    if not straight > 0.5:
        return 0
    curved, trend = np.abs(np.corrcoef([ranks(y), ranks(x), np.arange(len(y))])[0, 1:])
    if curved < 0.9:
        return 0  # A few far rows make a line of anything.
    # Whatever grows over time keeps step, in ranks, with a target that does.
    return straight if trend > 0.95 else max(straight, float(curved))


def _copies_most_rows(x: Floats, y: Floats) -> bool:
    """Tell whether x is y rescaled, once the twentieth of rows that disagree most is ignored."""
    if len(y) < 50:
        return False
    with np.errstate(all="ignore"):
        direction = np.corrcoef(first := ranks(x), second := ranks(y))[0, 1]
        if not abs(direction) > 0.8:
            return False
        apart = np.abs((first if direction > 0 else len(x) + 1 - first) - second)
        kept = np.sort(np.argsort(apart)[: len(y) * 19 // 20])
    return len(tally(y[kept])[0]) >= 5 and _correlation(x[kept], y[kept]) >= 0.999


def _correlation_ratio(levels: Ints, y: Floats) -> float:
    """Return how well each row's y follows from the other rows of its level."""
    sizes, y = np.bincount(levels)[levels], y / np.abs(y).max()
    others = (np.bincount(levels, y)[levels] - y) / np.maximum(sizes - 1, 1)
    errors = y - np.where(sizes > 1, others, y.mean())
    return float(np.sqrt(max(0, 1 - np.mean(errors**2) / y.var())))


def _separates(evidence: CheckedRows, x: Floats, classes: Ints) -> bool:
    """Tell whether every class lies apart from its neighbours along x."""
    sizes = np.bincount(classes)
    order = [k for k in np.argsort(np.bincount(classes, x) / sizes) if sizes[k] >= 3]
    if len(order) < 2 or sizes[order].sum() < 0.9 * len(x):
        return False
    for lower, upper in pairwise(order):
        below, above = np.sort(x[classes == lower]), np.sort(x[classes == upper])
        ahead = np.searchsorted(below, above, "left") + np.searchsorted(below, above, "right")
        overlap = 1 - ahead.mean() / 2 / len(below)
        # Few rows often overlap less than their classes do.
        if overlap > max(0, OVERLAP - 0.35 / min(len(below), len(above))):
            return False
    return evidence.beyond_chance(len(order) * np.log(len(order)) - log_arrangements(sizes))


def _votes_well(counts: Ints) -> bool:
    """Tell whether the commonest class of each level is nearly always right, on unseen rows."""
    best = counts.max(axis=1)
    missed = counts.sum() - best[best > 1].sum()
    missed_by_baseline = counts.sum() - counts.sum(axis=0).max()
    return bool(missed_by_baseline >= 15 and missed <= (1 - MENDED) * missed_by_baseline)


def _formulas(evidence: CheckedRows, names: Sequence[str], target: str) -> Iterator[Finding]:
    columns, y = {name: evidence.values(name) for name in names}, evidence.values(target)
    forms = [(columns, y)]
    if (y > 0).mean() > 0.5:
        # Products and ratios are sums of logs.
        forms.append(({name: _log(x) for name, x in columns.items() if not (x < 0).any()}, _log(y)))
    fits = (fit(*form) for fit in (fit_formula, fit_most_rows) for form in forms)
    if close := [formula for formula in fits if formula and _is_close(formula)]:
        parts = list(min(close, key=lambda formula: formula.unexplained).weights)
        yield _suspect(parts, f"{target} can be calculated from {listed(parts, 6)}")


def _is_close(formula: Formula) -> bool:
    """Tell whether a formula fits too well to be a model. A weighted mean may fit less well."""
    weights = np.array(list(formula.weights.values()))
    mean = len(weights) > 2 and weights.min() > 0 and abs(weights.sum() - 1) < 0.02
    return len(weights) <= MOST_TERMS and formula.unexplained < (3e-3 if mean else 3e-4)


def _log(values: Floats) -> Floats:
    return np.log(np.where(values > 0, values, np.nan))
