"""Checks for skewed columns and outliers."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, listed, subject
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.data_checks.missing import sentinels
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, count_values, runs
from foldwise.engine.stats.distribution import in_order, moments, quantile, transformed

SKEWED = 2
FAR = 3
"""An outlier lies this many times the 5th to 95th percentile range beyond that range."""


def _continuous_columns(data: CheckedRows, names: Sequence[str]) -> Iterator[tuple[str, Floats]]:
    """Yield the name and sorted values of each numeric column with enough distinct values."""
    for name in data.of_kind(names, Kind.NUMERIC):
        ordered = in_order(data.survey.values(name))
        varied = len(ordered) >= 30 and len(runs(ordered)[0]) > 10
        if varied and quantile(ordered, 0.25) < quantile(ordered, 0.75):
            yield name, ordered


def _best_transform(ordered: Floats) -> str | None:
    """Return the transform that best reduces a long right tail, or None if there is none."""
    trim = len(ordered) // 100 + 1
    if (moments(ordered)[2] or 0) < SKEWED or (moments(ordered[:-trim])[2] or 0) < SKEWED / 2:
        return None
    skews = {name: abs(moments(new)[2] or 0) for name, new in transformed(ordered).items()}
    return min(skews, key=lambda name: skews[name]) if ordered[0] >= 0 else "yeo-johnson"


def _find_skew(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    transforms = {
        name: how
        for name, values in _continuous_columns(data, names)
        if (how := _best_transform(values))
    }
    if skewed := list(transforms):
        message = (
            f"{subject(skewed, 'has', 'have')} a long right tail, so a few rows can steer "
            "linear and distance models."
        )
        choices = [f"{name}={how}" for name, how in transforms.items()]
        yield Finding(
            message, tuple(skewed), Fix(f"Transform {listed(skewed)}", {"transform": choices})
        )
    targets = data.target if data.task is Task.REGRESSION else ()
    for target, values in _continuous_columns(data, targets):
        if how := _best_transform(values):
            message = (
                f"The target {target} has a long right tail, so a few rows dominate the errors."
            )
            fix = Fix(f"Fit the {how} of {target}", {"target_transform": how})
            yield Finding(message, (target,), fix)


def _find_outliers(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    farthest = {}
    for name, ordered in _continuous_columns(data, names):
        low, high = quantile(ordered, 0.05), quantile(ordered, 0.95)
        # A sample would miss a single wrong value, so take the extremes from all rows.
        values = data.values(name)
        ends = np.array([np.fmin.reduce(values), np.fmax.reduce(values)])
        beyond = (ends - (low, high)) * (-1, 1)
        value = ends[beyond.argmax()]
        far = beyond.max() > FAR * (high - low)
        if far and not _best_transform(ordered) and value not in sentinels(*count_values(ordered)):
            farthest[name] = value
    if columns := list(farthest):
        each = [f"{name} ({value:.6g})" for name, value in farthest.items()]
        message = f"{subject(each, 'has', 'have')} values far from the rest: errors, or rare cases."
        choices = [f"{name}=robust" for name in columns]
        fix = Fix(f"Scale {listed(columns)} by the quartiles", {"scale": choices})
        yield Finding(message, tuple(columns), fix)


SKEW = DataCheck(
    code="skew",
    severity=Severity.INFO,
    help="In a long-tailed column the few large values outweigh the rest; a log or root evens it.",
    advise=_find_skew,
    uses_target=True,
)
OUTLIERS = DataCheck(
    code="outliers",
    severity=Severity.INFO,
    help="A value far from the rest may be an error, and it distorts means and scaling.",
    advise=_find_outliers,
)
