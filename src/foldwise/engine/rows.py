"""Which rows take part, and why the others do not."""

from collections import Counter
from dataclasses import replace

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.predictions import Array
from foldwise.engine.spec import Spec
from foldwise.engine.where import parse_condition
from foldwise.errors import InputError

MIN_ROWS = 3


def usable_rows(table: Table, spec: Spec) -> tuple[Array, dict[str, int]]:
    """Return the positions of the rows that take part, and the others counted by reason."""
    frame = table.frame
    tests = [(f"not {text}", parse_condition(table, text).passes(table)) for text in spec.where]
    tests += [("no target", frame[name].notna().to_numpy()) for name in spec.target]
    roles = {"group": spec.group, "time": spec.time, "weight": spec.weight}
    tests += [
        (f"no {role}", frame[name].notna().to_numpy()) for role, name in roles.items() if name
    ]
    if spec.weight:
        tests.append(("zero weight", weights(table, spec.weight) != 0))
    if spec.drop_duplicates:
        tests.append(("duplicate", ~frame.duplicated().to_numpy()))

    kept = np.ones(len(frame), dtype=bool)
    reasons: Counter[str] = Counter()
    for reason, passed in tests:
        reasons[reason] += int(np.count_nonzero(kept & ~passed))
        kept &= passed
    if np.count_nonzero(kept) < MIN_ROWS:
        why = "".join(f" {count:,} left out: {reason}." for reason, count in (+reasons).items())
        raise InputError(
            f"Training needs {MIN_ROWS} rows, and {table.name} has {kept.sum()} to use.{why}",
            "where" if spec.where else "target",
        )
    return np.flatnonzero(kept), dict(+reasons)


def weights(table: Table, name: str) -> Array:
    """Return a column as weights."""
    if table.columns[name].kind is not Kind.NUMERIC or table.frame[name].min() < 0:
        raise InputError(f'Weights are numbers from 0 up, and "{name}" holds others.', "weight")
    return table.frame[name].to_numpy(dtype=float)


def with_test_rows(table: Table, test: Table, spec: Spec) -> Table:
    """Return the table with a test file's rows below its own. Columns match by name."""
    theirs = {name.casefold(): name for name in test.columns}
    for name in spec.target:
        if name.casefold() not in theirs:
            raise InputError(
                f'{test.name} has no "{name}" column, so it cannot be scored. '
                "Train without --test-file, then use predict on it.",
                "test_file",
            )
    joined = {}
    for name, column in table.columns.items():
        own = table.frame[name]
        match = name if name in test.columns else theirs.get(name.casefold())
        added = own.iloc[:0].reindex(test.frame.index)
        if match and test.columns[match].kind is not Kind.EMPTY:
            if (test.columns[match].kind in _WORDS) != (column.kind in _WORDS):
                raise InputError(
                    f'"{name}" is {column.kind} in {table.name}, but {test.columns[match].kind} '
                    f"in {test.name}. Set one kind with --kind.",
                    "test_file",
                )
            added = test.frame[match]
        both = pd.concat([own, added], ignore_index=True)
        if column.kind in _WORDS:
            both = both.astype("str" if column.kind is Kind.TEXT else "category")
        joined[name] = both
    return replace(table, frame=pd.DataFrame(joined, copy=False))


_WORDS = (Kind.CATEGORY, Kind.BOOLEAN, Kind.TEXT)
