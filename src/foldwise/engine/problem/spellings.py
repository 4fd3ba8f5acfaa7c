"""Merges spellings of a target's class that differ only in case or spacing."""

from foldwise.datasets.kinds.levels import respelled, respellings
from foldwise.datasets.names import fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.alert import Alert, Fix, Severity
from foldwise.engine.data_checks.levels import SIMILAR_LEVELS
from foldwise.engine.spec import Spec
from foldwise.text.wording import counted, listed, quoted


def with_one_spelling(table: Table, spec: Spec) -> tuple[Table, list[Alert]]:
    """Return the table with each class in its commonest spelling, and alerts that say so.

    Spellings stay apart in a target whose kind the user has set, and where nothing else tells
    the classes apart, as with AA, Aa and aa.
    """
    kind_given, alerts = set(map(fold, spec.reading.kind)), []
    for name in spec.target:
        if table.columns[name].kind is not Kind.CATEGORY or fold(name) in kind_given:
            continue
        counts = table.frame[name].value_counts()
        merged = respellings(counts.index.tolist())
        if not merged or len(counts) - len(merged) < 2:
            continue
        table = respelled(table, name, merged)
        pairs = listed((f"{quoted(cell)} as {quoted(own)}" for cell, own in merged.items()), 3)
        rows = counted(int(counts[list(merged)].sum()), "row")
        message = f"Read {pairs} in {name} ({rows}): they are typed almost alike."
        fix = Fix(f"Keep those classes of {name} apart", {"kind": [f"{name}=category"]})
        alerts.append(SIMILAR_LEVELS.alert(message, (name,), fix, Severity.INFO))
    return table, alerts
