"""Numbers with a long tail, or with a few values far from the rest."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, listed, subject
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.data_checks.missing import stand_ins
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, runs, tally
from foldwise.engine.stats.distribution import in_order, moments, quantile, transformed

SKEWED = 2
FAR = 3
"""How many times the span of the middle 90% an outlier lies beyond that span."""


def _amounts(evidence: CheckedRows, names: Sequence[str]) -> Iterator[tuple[str, Floats]]:
    """Yield the sorted values of the columns that are no mere codes or rare events."""
    for name in evidence.of_kind(names, Kind.NUMERIC):
        ordered = in_order(evidence.survey.values(name))
        varied = len(ordered) >= 30 and len(runs(ordered)[0]) > 10
        if varied and quantile(ordered, 0.25) < quantile(ordered, 0.75):
            yield name, ordered


def _remedy(ordered: Floats) -> str | None:
    """Return the transform that best evens out a long tail, if there is one to even out."""
    trim = len(ordered) // 100 + 1
    if (moments(ordered)[2] or 0) < SKEWED or (moments(ordered[:-trim])[2] or 0) < SKEWED / 2:
        return None
    skews = {name: abs(moments(new)[2] or 0) for name, new in transformed(ordered).items()}
    return min(skews, key=lambda name: skews[name]) if ordered[0] >= 0 else "yeo-johnson"


def _find_skew(evidence: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    remedies = {name: how for name, values in _amounts(evidence, names) if (how := _remedy(values))}
    if skewed := list(remedies):
        message = (
            f"{subject(skewed, 'has', 'have')} a long right tail, so a few rows can steer "
            "linear and distance models."
        )
        choices = [f"{name}={how}" for name, how in remedies.items()]
        yield Finding(
            message, tuple(skewed), Fix(f"Transform {listed(skewed)}", {"transform": choices})
        )
    targets = evidence.target if evidence.task is Task.REGRESSION else ()
    for target, values in _amounts(evidence, targets):
        if how := _remedy(values):
            message = f"The target {target} has a long right tail, so a few rows rule the errors."
            fix = Fix(f"Fit the {how} of {target}", {"target_transform": how})
            yield Finding(message, (target,), fix)


def _find_outliers(evidence: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    farthest = {}
    for name, ordered in _amounts(evidence, names):
        low, high = quantile(ordered, 0.05), quantile(ordered, 0.95)
        # One wrong cell in a million is the usual case, so the ends come from all rows.
        values = evidence.values(name)
        ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
        beyond = (ends - (low, high)) * (-1, 1)
        value = ends[beyond.argmax()]
        far = beyond.max() > FAR * (high - low)
        if far and not _remedy(ordered) and value not in stand_ins(*tally(ordered)):
            farthest[name] = value
    if columns := list(farthest):
        each = [f"{name} ({value:.6g})" for name, value in farthest.items()]
        message = f"{subject(each, 'has', 'have')} values far from the rest: slips, or rare cases."
        choices = [f"{name}=robust" for name in columns]
        fix = Fix(f"Scale {listed(columns)} by the quartiles", {"scale": choices})
        yield Finding(message, tuple(columns), fix)


SKEW = DataCheck(
    code="skew",
    severity=Severity.INFO,
    help="In a long-tailed column the few large values outweigh the rest; a log or root evens it.",
    advise=_find_skew,
    sealed=True,
)
OUTLIERS = DataCheck(
    code="outliers",
    severity=Severity.INFO,
    help="A value far from the rest may be a slip, and it distorts means and scaling.",
    advise=_find_outliers,
)
