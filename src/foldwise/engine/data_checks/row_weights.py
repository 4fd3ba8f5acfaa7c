"""The check for the weights that a file gives its rows."""

from collections.abc import Iterator, Sequence

from foldwise.engine.alert import Fix, Severity
from foldwise.engine.data_checks.check import DataCheck, Exclusion
from foldwise.engine.data_checks.checked_rows import CheckedRows


def _find(data: CheckedRows, names: Sequence[str]) -> Iterator[Exclusion]:
    for name in names:
        if data.table.columns[name].row_weights:
            message = f"{name} holds the file's row weights, which count only with --weight."
            fix = Fix(f"Weight the rows by {name}", {"weight": name})
            yield Exclusion(message, (name,), fix, reason="row weights")


ROW_WEIGHTS = DataCheck(
    code="row-weights",
    severity=Severity.INFO,
    help="A row's weight says how much the row counts. It does not describe the row, and is often "
    "computed from its class.",
    screen=_find,
)
