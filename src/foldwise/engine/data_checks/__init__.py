"""Alerts about a table: the columns to leave out by default, and advice that changes nothing.

To add an alert, write a `DataCheck` and list it in `CHECKS`.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert
from foldwise.engine.data_checks.check import DataCheck, Exclusion, listed
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.data_checks.classes import IMBALANCE, RARE_CLASS
from foldwise.engine.data_checks.constants import CONSTANT
from foldwise.engine.data_checks.duplicates import COLLINEAR, DUPLICATES
from foldwise.engine.data_checks.identifiers import IDENTIFIER
from foldwise.engine.data_checks.leaks import LEAK
from foldwise.engine.data_checks.levels import MANY_LEVELS, SIMILAR_LEVELS
from foldwise.engine.data_checks.missing import MOSTLY_MISSING, SENTINEL
from foldwise.engine.data_checks.outliers import OUTLIERS, SKEW
from foldwise.engine.data_checks.row_weights import ROW_WEIGHTS
from foldwise.engine.data_checks.steps import FAILED_ROWS, UNMATCHED_ROWS
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Ints

CHECKS: dict[str, DataCheck] = {
    check.code: check
    for check in (
        CONSTANT,
        ROW_WEIGHTS,
        IDENTIFIER,
        LEAK,
        UNMATCHED_ROWS,
        FAILED_ROWS,
        DUPLICATES,
        RARE_CLASS,
        IMBALANCE,
        SENTINEL,
        MOSTLY_MISSING,
        SIMILAR_LEVELS,
        MANY_LEVELS,
        COLLINEAR,
        SKEW,
        OUTLIERS,
    )
}


@dataclass(frozen=True)
class Screening:
    """The columns that are left out, each with its reason, and the alerts that say so."""

    left_out: dict[str, str]
    alerts: tuple[Alert, ...]


def screen(
    table: Table,
    rows: Ints,
    target: Sequence[str],
    task: Task | None,
    candidates: Sequence[str],
    named: Sequence[str] = (),
) -> Screening:
    """Return which `candidates` are constant, empty, identifiers or exact leaks on `rows`.

    The columns that the user has `named` as features get their alerts too, but stay in.
    """
    data = CheckedRows(table, np.sort(rows), tuple(target), task)
    remaining = list(dict.fromkeys([*candidates, *named]))
    found: list[tuple[DataCheck, Exclusion]] = []
    for check in CHECKS.values():
        findings = list(check.screen(data, remaining)) if check.screen and len(rows) else []
        found += [(check, finding) for finding in findings]
        taken = {name for finding in findings for name in finding.columns}
        remaining = [name for name in remaining if name not in taken]

    kept = set(named)
    if target and not remaining and not kept:
        # If every column is flagged, keep the leaks, or else the row numbers, to have a model.
        spared = [(check, finding) for check, finding in found if finding.last_resort]
        kept = {n for c, finding in spared if c is spared[-1][0] for n in finding.columns}
    left_out = {n: finding.reason for _, finding in found for n in finding.columns if n not in kept}
    why = "you chose it" if named else "nothing else is left"
    alerts = (
        check.report(replace(one, message=f"{one.message} {_outcome(one, kept, why)}"))
        for check, one in found
    )
    return Screening(left_out, tuple(alerts))


def _outcome(finding: Exclusion, kept: set[str], why: str) -> str:
    used = [name for name in finding.columns if name in kept]
    if len(used) == len(finding.columns):
        return f"Used, since {why}."
    return f"Left out, but for {listed(used)}, since {why}." if used else "Left out."


def advise(
    table: Table,
    rows: Ints,
    target: Sequence[str],
    task: Task | None,
    features: Sequence[str],
    test_rows: Ints | None = None,
    raised: Sequence[Alert] = (),
) -> tuple[Alert, ...]:
    """Return the alerts about `features` and the target that the user must decide on.

    Checks that use the target never see `test_rows`. Columns that already have an alert in `raised`
    are skipped.
    """
    reported = {name for alert in raised if alert.code in CHECKS for name in alert.columns}
    features = [name for name in features if name not in reported]
    training = CheckedRows(table, np.sort(rows), tuple(target), task)
    everything = training
    if test_rows is not None and len(test_rows):
        everything = CheckedRows(table, np.sort(np.append(rows, test_rows)), tuple(target), task)
    return tuple(
        check.report(finding)
        for check in CHECKS.values()
        if check.advise and len(rows)
        for finding in check.advise(training if check.uses_target else everything, features)
    )
