"""Checks for rare and imbalanced classes."""

from collections.abc import Iterator, Sequence

import numpy as np

from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, listed
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import count_values

RARE_ROWS = 10
IMBALANCE_RATIO = 4


def _find_rare(data: CheckedRows, _: Sequence[str]) -> Iterator[Finding]:
    for target in data.target if data.task is not Task.REGRESSION else ():
        classes, counts = count_values(data.values(target))
        # In a tiny table every class is small, and none is the rare one.
        limit = RARE_ROWS if counts.max() >= 2 * RARE_ROWS else 3
        rare = [at for at in np.argsort(counts, kind="stable") if counts[at] < limit]
        if not rare:
            continue
        labels = [data.spell(target, classes[at]) for at in rare[:50]]
        sizes = [f"{label} ({counts[at]})" for label, at in zip(labels, rare, strict=False)]
        message = (
            f"{target} has {'a class' if len(rare) == 1 else f'{len(rare):,} classes'} with too "
            f"few rows to learn or to score: {', '.join(sizes[:5])}{' ...' if rare[5:] else '.'}"
        )
        fix = Fix("Weight the classes", {"class_weight": True})
        # A binned target's classes are not in the file, so --where cannot name them.
        cut = getattr(data.table.frame[target].dtype, "ordered", False)
        if len(classes) - len(rare) >= 2 and len(rare) == len(labels) and not cut:
            filters = [f"{target}!={label}" for label in labels]
            fix = Fix(f"Leave out the rows of {listed(labels)}", {"where": filters})
        yield Finding(message, (target,), fix if len(data.target) == 1 else None)


def _find_imbalance(data: CheckedRows, _: Sequence[str]) -> Iterator[Finding]:
    for target in data.target if data.task in (Task.BINARY, Task.MULTICLASS) else ():
        classes, counts = count_values(data.values(target))
        ratio = IMBALANCE_RATIO if len(classes) == 2 else 2.5 * IMBALANCE_RATIO
        if counts.max() >= ratio * counts.min():
            common = data.spell(target, classes[counts.argmax()])
            rare = data.spell(target, classes[counts.argmin()])
            message = (
                f"{target} is {common} in {counts.max():,} rows and {rare} in {counts.min():,}. "
                f"Always predicting {common} is {counts.max() / counts.sum():.1%} accurate, so "
                "look beyond accuracy."
            )
            yield Finding(message, (target,), Fix("Weight the classes", {"class_weight": True}))


RARE_CLASS = DataCheck(
    code="rare-class",
    severity=Severity.WARNING,
    help="A class of under ten rows can hardly be learned, and its scores are mostly luck.",
    advise=_find_rare,
)
IMBALANCE = DataCheck(
    code="imbalance",
    severity=Severity.WARNING,
    help="Where one class far outnumbers another, a model that ignores the rarer looks accurate.",
    advise=_find_imbalance,
)
