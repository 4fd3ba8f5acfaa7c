"""Asking which column to predict."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING

from foldwise.datasets.reading import Kind
from foldwise.screens.dialogs.picking import Pick, Shapes

if TYPE_CHECKING:
    from foldwise.datasets.table import Table

_USUAL_NAMES = ("target", "label", "class", "y", "outcome")


def column_rows(table: Table) -> dict[str, tuple[str, ...]]:
    """Return each column's name with its kind and a few of its values, to choose from."""
    from foldwise.views.explore.setup import first_values

    return {name: (own.kind, first_values(table, name)) for name, own in table.columns.items()}


def column_shapes(table: Table) -> Shapes:
    """Return each column's sparkline, for a list of columns."""
    from foldwise.engine.profiling.sketch import Sketch

    return {name: Sketch(table, name) for name in table.columns}


def likely_target(table: Table) -> str | None:
    """Return the column to preselect: one with a name such as "target", or else the last."""
    names = [name for name, column in table.columns.items() if column.kind is not Kind.EMPTY]
    named = [name for name in names if name.casefold() in _USUAL_NAMES]
    return next(reversed(named or names), None)


def pick_target(
    table: Table, current: str | None = None, goals: Mapping[str, str] | None = None
) -> Pick:
    """Return the dialog that asks for the target. `goals` are further rows, with their help."""
    title = "Which column should the model predict?"
    rows = column_rows(table) | {label: ("", help) for label, help in (goals or {}).items()}
    return Pick(title, rows, current or likely_target(table), shapes=column_shapes(table))
