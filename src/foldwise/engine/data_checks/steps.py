"""Alerts about the rows that a join found no match for, or that an expression failed on."""

from collections.abc import Iterator, Sequence

from foldwise.engine.alert import Finding, Severity
from foldwise.engine.data_checks.check import DataCheck, listed
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.recipe.derive import Derived
from foldwise.recipe.join import Joined
from foldwise.recipe.shaped import Step, steps_of

_FEW = 0.05
"""Below this share of the rows, the alert only informs."""


def _share(step: Step) -> tuple[str, Severity | None]:
    text = f"{step.missed:,} of {step.rows:,} rows"
    return text, Severity.INFO if step.missed < _FEW * step.rows else None


def _unmatched(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    for step in steps_of(data.table):
        if isinstance(step, Joined) and step.missed:
            rows, severity = _share(step)
            message = (
                f"{step.table_name} has no match by {listed(step.inputs)} for {rows}. "
                "The joined columns are missing in those rows."
            )
            yield Finding(message, step.inputs, severity=severity)


def _failed(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    for step in steps_of(data.table):
        if isinstance(step, Derived) and step.missed:
            rows, severity = _share(step)
            message = (
                f"The expression for {step.column.name} fails or is not finite in {rows}, "
                "so it is missing there."
            )
            yield Finding(message, (step.column.name,), severity=severity)


UNMATCHED_ROWS = DataCheck(
    code="unmatched-rows",
    severity=Severity.WARNING,
    help="A join found no match for some rows, so the joined columns are missing in them.",
    advise=_unmatched,
)
FAILED_ROWS = DataCheck(
    code="failed-rows",
    severity=Severity.WARNING,
    help="A derived column is missing where its expression fails, as in dividing by zero.",
    advise=_failed,
)
