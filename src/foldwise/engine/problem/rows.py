"""Chooses the usable rows, reads their weights, and appends a test file's rows."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Spec
from foldwise.engine.stats.copies import Copies, find_copies
from foldwise.errors import InputError
from foldwise.recipe.filter import all_of, kept_by
from foldwise.recipe.shaped import needed_for

MIN_ROWS = 3
_WORDS = (Kind.CATEGORY, Kind.BOOLEAN, Kind.TEXT)


def usable_rows(
    table: Table, spec: Spec, copies: Copies | None = None
) -> tuple[Array, dict[str, int]]:
    """Return the positions of the usable rows, and the others counted by reason."""
    frame = table.frame
    tests = _conditions(table, spec)
    tests += [("no target", frame[name].notna().to_numpy()) for name in spec.target]
    roles = {"group": spec.group, "time": spec.time, "weight": spec.weight}
    tests += [
        (f"no {role}", frame[name].notna().to_numpy()) for role, name in roles.items() if name
    ]
    if spec.weight:
        tests.append(("zero weight", weights(table, spec.weight) != 0))
    tests += _cleaning(table, spec, copies)

    kept = np.ones(len(frame), dtype=bool)
    reasons: Counter[str] = Counter()
    for reason, passed in tests:
        reasons[reason] += int(np.count_nonzero(kept & ~passed))
        kept &= passed
    if np.count_nonzero(kept) < MIN_ROWS:
        for name in spec.target:
            if table.columns[name].too_large and frame[name].count() < MIN_ROWS:
                raise InputError(
                    f'The values of "{name}" are too large to compute with. '
                    "Use a larger unit, or take their log.",
                    "target",
                )
        why = "".join(f" {count:,} left out: {reason}." for reason, count in (+reasons).items())
        raise InputError(
            f"Training needs {MIN_ROWS} rows, and {table.name} has {kept.sum()} to use.{why}",
            "where" if spec.where else "impute" if spec.complete else "target",
        )
    return np.flatnonzero(kept), dict(+reasons)


def filtered_rows(table: Table, spec: Spec) -> Array:
    """Return whether each row passes the spec's filters, with or without a target."""
    tests = (*_conditions(table, spec), *_cleaning(table, spec, None))
    passed: Array = np.all([np.ones(len(table.frame), bool), *(own for _, own in tests)], axis=0)
    return passed


def _conditions(table: Table, spec: Spec) -> list[tuple[str, Array]]:
    return [(opposite(text), kept_by(table, text)) for text in spec.where]


def opposite(text: str) -> str:
    """Return what holds of the rows that a condition leaves out, as the reason to show."""
    if negated := re.fullmatch(r"(?i)not\s*\(([^()]*)\)", text):
        return negated[1]
    return f"not ({text})" if re.search(r"(?i)^not\s|\sor\s", text) else f"not {text}"


def _cleaning(table: Table, spec: Spec, copies: Copies | None) -> list[tuple[str, Array]]:
    tests = [(f"no {name}", table.frame[name].notna().to_numpy()) for name in spec.complete]
    if spec.drop_duplicates:
        repeats = (copies or find_copies(table, spec.target)).repeats()
        tests.append(("duplicate", ~np.isin(np.arange(len(table.frame)), repeats)))
    return tests


def weights(table: Table, name: str) -> Array:
    """Return a column as weights."""
    if table.columns[name].kind is not Kind.NUMERIC or table.frame[name].min() < 0:
        raise InputError(f'Weights are numbers from 0 up, and "{name}" holds others.', "weight")
    return table.frame[name].to_numpy(dtype=float)


def weight_unit(table: Table, name: str | None, train: Array) -> float:
    """Return the divisor for the weights: their mean if it is tiny or huge, otherwise 1.

    Penalties and minimum leaf sizes treat weights as row counts, so a model learns nothing from
    weights that sum to 1. Huge weights overflow a booster's sums.
    """
    mean = float(weights(table, name)[train].mean()) if name else 1.0
    return 1.0 if 0.1 <= mean <= 1e6 else mean


def with_test_rows(table: Table, test: Table, spec: Spec) -> Table:
    """Return the table with a test file's rows below its own. Columns match by name.

    A column that the test file lacks, or holds as another kind, is missing in its rows.
    """
    for name in spec.target:
        if _match(test, name) is None:
            raise InputError(
                f'{test.name} has no "{name}" column, so it cannot be scored. '
                "Train without --test-file, then use predict on it.",
                "test_file",
            )
    compared = all_of(table, spec.where).columns
    needed = (*spec.target, spec.group, spec.time, spec.weight, *compared, *spec.complete)
    check_test_columns(table, test, filter(None, needed))
    joined = {}
    for name, column in table.columns.items():
        own, match = table.frame[name], _match(test, name)
        added = own.iloc[:0].reindex(test.frame.index)
        if match and match.kind is not Kind.EMPTY and _alike(column.kind, match.kind):
            added = test.frame[match.name]
        both = pd.concat([own, added], ignore_index=True)
        if column.kind in _WORDS:
            both = both.astype("str" if column.kind is Kind.TEXT else "category")
        joined[name] = both
    return replace(table, frame=pd.DataFrame(joined, copy=False))


def check_test_columns(table: Table, test: Table, names: Iterable[str]) -> None:
    """Raise an InputError unless the test file has these columns, of the table's kinds."""
    for name in names:
        kind, match = table.columns[name].kind, _match(test, name)
        if match is None:
            inputs = (own for own in needed_for(table, [name])[1] if own not in test.columns)
            raise InputError(
                f'{test.name} has no "{next(inputs, name)}" column, which this run uses. '
                "Add it to that file, or train without it.",
                "test_file",
            )
        if match.kind is not Kind.EMPTY and not _alike(kind, match.kind):
            raise InputError(
                f'"{name}" is {kind} in {table.name}, but {match.kind} in {test.name}. '
                "Set one kind with --kind.",
                "test_file",
            )


def check_test_rows(test: Table, rows: Array, left_out: dict[str, int]) -> None:
    """Raise an InputError if none of a test file's rows is left to score."""
    if not len(rows):
        raise InputError(
            f"{test.name} has no row left to score ({', '.join(left_out)}). "
            "Train without --test-file, then use predict on it.",
            "test_file",
        )


def _match(test: Table, name: str) -> Column | None:
    folded = (own for own in test.columns.values() if own.name.casefold() == name.casefold())
    return test.columns.get(name) or next(folded, None)


def _alike(kind: Kind, other: Kind) -> bool:
    return kind is other or (kind in _WORDS and other in _WORDS)
