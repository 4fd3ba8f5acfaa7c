"""Checks for missing values, and for sentinels such as 999 that stand for them."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, drop, listed, subject
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Floats, Ints, Mask, count_values
from foldwise.engine.stats.distribution import quantile

NINES = re.compile(r"-?(9+[6-9](\.9+)?|9+\.9+|888+|777+)|-9")
ROUND = re.compile(r"-[1-9]0*|-32768")


def _find_mostly_missing(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    likely = [name for name in names if np.isnan(data.survey.values(name)).mean() > 0.45]
    shares = {name: float(np.isnan(data.values(name)).mean()) for name in likely}
    if incomplete := sorted((n for n in shares if shares[n] > 0.5), key=lambda name: -shares[name]):
        each = [f"{name} ({min(shares[name], 0.99):.0%})" for name in incomplete]
        yield Finding(
            f"{subject(each, 'is', 'are')} mostly missing.", tuple(incomplete), drop(incomplete)
        )


def _find_sentinels(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    numeric_target = data.target if data.task is Task.REGRESSION else ()
    numeric = data.of_kind([*names, *numeric_target], Kind.NUMERIC)
    found: dict[float, list[str]] = defaultdict(list)
    zeros: dict[str, bool] = {}
    for name in numeric:
        values, counts = count_values(data.survey.values(name))
        for code in sentinels(values, counts):
            found[code].append(name)
        if _zero_stands_apart(values, counts):
            zeros[name] = _zero_is_implausible(values, counts)
    if suspects := _missing_zeros(data.survey, zeros):
        found[0] = suspects
    for code, columns in found.items():
        cells = sum(np.count_nonzero(data.values(name) == code) for name in columns)
        text = f"{code:.15g}"
        message = (
            f"{text} may stand for missing in {listed(columns, 6)}: it fills {cells:,} "
            f"cell{'' if cells == 1 else 's'}, apart from all other values."
        )
        fix = Fix(f"Read {text} as missing there", {"na": [f"{name}={text}" for name in columns]})
        yield Finding(message, tuple(columns), fix)


def sentinels(values: Floats, counts: Ints) -> Iterator[float]:
    """Yield the extreme values that look like codes for missing, such as -200 or 999."""
    if len(values) < 3:
        return
    low, rest = f"{values[0]:.15g}", values[1:]
    if NINES.fullmatch(low) or ROUND.fullmatch(low):
        remote = rest[0] - values[0] > rest[-1] - rest[0]
        # If all other values are non-negative, a negative one need not be far from them.
        heaped = counts[0] >= max(3, 2 * counts[1]) or rest[0] - values[0] > 5 * (rest[1] - rest[0])
        alone = rest[0] >= 0 and len(values) > 8 and heaped
        if values[0] < 0 and (remote or alone) and (counts[0] > 1 or NINES.fullmatch(low)):
            yield float(values[0])
    # Surveys use several, such as 98 for refused and 99 for unknown.
    end = len(values)
    while end > 2 and values[end - 1] > 0 and NINES.fullmatch(f"{values[end - 1]:.15g}"):
        end -= 1
        gap, span = values[end] - values[end - 1], values[end - 1] - values[0]
        needed = 2 if counts[end:].sum() == 1 else 0.5 if values[end] < 100 else 0.25
        if gap > max(needed * span, 2 * np.diff(values[:end]).max()):
            yield from values[end:].tolist()
            return


def _zero_stands_apart(values: Floats, counts: Ints) -> bool:
    if len(values) < 20 or values[0] != 0 or not 3 <= counts[0] <= 0.6 * counts.sum():
        return False
    return bool(values[1] >= 4 * np.median(np.diff(values[1:20])))


def _zero_is_implausible(values: Floats, counts: Ints) -> bool:
    """Return whether zero would be an outlier, and the other values stop well short of it."""
    others = np.repeat(values[1:], counts[1:])
    low, q1, median, q3 = (quantile(others, share) for share in (0.01, 0.25, 0.5, 0.75))
    return bool(q1 > 1.5 * (q3 - q1) and low > median / 3 and counts[0] <= counts.sum() / 2)


def _missing_zeros(data: CheckedRows, zeros: dict[str, bool]) -> list[str]:
    """Return the columns with implausible zeros, and others that are zero in the same rows."""
    masks = {name: data.values(name) == 0 for name in zeros}
    sure = [name for name in zeros if zeros[name]]
    if not sure:
        return []
    absent = _absences(data, [name for name in data.table.columns if name not in zeros])
    sure = [name for name in sure if masks[name].tobytes() not in absent]

    def follows(zero: Mask) -> bool:
        return any(
            zero[masks[other]].mean() >= 0.9 and masks[other].sum() * -np.log(zero.mean()) > 7
            for other in sure
        )

    return [name for name in zeros if name in sure or follows(masks[name])]


def _absences(data: CheckedRows, names: Sequence[str]) -> set[bytes]:
    """Return the row masks where a column is missing or zero, which can explain other zeros."""
    masks = set()
    for name in names:
        values = data.values(name)
        masks.add(np.isnan(values).tobytes())
        if data.kind(name) is Kind.NUMERIC:
            masks.add((values == 0).tobytes())
    return masks


MOSTLY_MISSING = DataCheck(
    code="mostly-missing",
    severity=Severity.INFO,
    help="Where over half of a column is missing, a model sees mostly imputed values.",
    advise=_find_mostly_missing,
)
SENTINEL = DataCheck(
    code="sentinel",
    severity=Severity.WARNING,
    help="A code for missing, such as 0, -200 or 999, is taken for a real value.",
    advise=_find_sentinels,
)
