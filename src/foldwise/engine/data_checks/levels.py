"""Checks for categories with many levels, or with several spellings of a level."""

from collections.abc import Iterator, Sequence

from foldwise.datasets.kinds.levels import respellings
from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Finding, Fix, Severity
from foldwise.engine.data_checks.check import DataCheck
from foldwise.engine.data_checks.checked_rows import CheckedRows
from foldwise.engine.option_types import Names

MANY = 50


def _find_many(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    for name in data.of_kind(names, Kind.CATEGORY):
        if len(data.table.frame[name].cat.categories) <= MANY:
            continue
        if (levels := data.distinct_and_filled(name)[0]) > MANY:
            message = (
                f"{name} has {levels:,} levels, which one-hot encoding makes into many columns."
            )
            fix = Fix(f"Encode {name} by the target", {"encode": [f"{name}=target"]})
            yield Finding(message, (name,), fix)


def _find_similar(data: CheckedRows, names: Sequence[str]) -> Iterator[Finding]:
    for name in data.of_kind([*data.target, *names], Kind.CATEGORY):
        if alike := respellings(data.table.frame[name].cat.categories.tolist()):
            example = " and ".join(f'"{level}"' for level in reversed(min(alike.items())))
            message = f"{name} has levels that differ only in case or spacing, such as {example}."
            fix = Fix(f"Merge those levels of {name}", {"merge_levels": Names().plain([name])})
            yield Finding(message, (name,), fix)


SIMILAR_LEVELS = DataCheck(
    code="similar-levels",
    severity=Severity.WARNING,
    help="Spellings of one level, such as Paris and paris, are learned as different things.",
    advise=_find_similar,
)
MANY_LEVELS = DataCheck(
    code="many-levels",
    severity=Severity.INFO,
    help="A category with over 50 levels makes many features, each seen in few rows.",
    advise=_find_many,
)
