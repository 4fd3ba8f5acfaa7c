"""A table that joins and derived columns were added to, and what each column was made from."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import TypeAlias

import msgspec
import pandas as pd

from foldwise.datasets.table import Note, Table
from foldwise.recipe.derive import Derived
from foldwise.recipe.files import absolute
from foldwise.recipe.join import Joined
from foldwise.recipe.spec import Derive, Join

Step: TypeAlias = Derived | Joined


@dataclass(frozen=True, kw_only=True, eq=False)
class ShapedTable(Table):
    """A table, with all that is needed to undo its steps or to replay them on new rows."""

    steps: tuple[Step, ...] = ()
    lookups: dict[str, Table] = field(default_factory=dict)
    replaced: Table | None = None
    """The columns of the source that derived ones have taken the place of."""
    source_notes: int = 0
    """How many of the notes are the source's."""


def steps_of(table: Table) -> tuple[Step, ...]:
    """Return the joins and derive steps that made a table, in the order that they ran."""
    return table.steps if isinstance(table, ShapedTable) else ()


def step_for(table: Table, asked: Derive | Join) -> Step | None:
    """Return the table's step that was asked for so, whether or not a join's path is absolute."""
    located = replace(asked, file=absolute(asked.file)) if isinstance(asked, Join) else asked
    return next((step for step in steps_of(table) if step.asked in (asked, located)), None)


def lookups_of(table: Table) -> dict[str, Table]:
    """Return the tables that were joined, by the name that their steps know them by."""
    return table.lookups if isinstance(table, ShapedTable) else {}


def source_of(table: Table) -> Table:
    """Return the table as it was read, named and stacked, before any join or derive step."""
    if not isinstance(table, ShapedTable):
        return table
    made = {name for step in table.steps for name in step.outputs}
    replaced = table.replaced.columns if table.replaced else {}
    homes = {
        name: table.replaced if table.replaced and name in replaced else table
        for name in table.columns
        if name in replaced or name not in made
    }
    return Table(
        name=table.name,
        frame=pd.DataFrame({name: home.frame[name] for name, home in homes.items()}, copy=False),
        columns={name: home.columns[name] for name, home in homes.items()},
        notes=table.notes[: table.source_notes],
        layout=table.layout,
    )


def with_step(
    table: Table,
    step: Step,
    values: pd.DataFrame,
    lookups: Mapping[str, Table],
    notes: Iterable[Note] = (),
) -> ShapedTable:
    """Return the table with the columns that a step has made."""
    if not isinstance(table, ShapedTable):
        table = ShapedTable(**vars(table), source_notes=len(table.notes))
    made = {name for earlier in table.steps for name in earlier.outputs}
    replaced = table.replaced
    for name in step.outputs:
        if name in table.columns and name not in made:
            kept = replaced or Table(name=table.name, frame=table.frame[[]], columns={})
            columns = kept.columns | {name: table.columns[name]}
            replaced = replace(
                kept, frame=with_columns(kept.frame, table.frame[[name]]), columns=columns
            )
    return replace(
        table,
        frame=with_columns(table.frame, values),
        columns=table.columns | step.outputs,
        notes=(*table.notes, *notes, *filter(None, [step.note(step.missed, len(values))])),
        steps=(*table.steps, msgspec.structs.replace(step, rows=len(values))),
        lookups=table.lookups | dict(lookups),
        replaced=replaced,
    )


def with_columns(frame: pd.DataFrame, values: pd.DataFrame) -> pd.DataFrame:
    """Return a frame with more columns, which replace any of their names. Nothing is copied."""
    return pd.DataFrame(dict(frame.items()) | dict(values.items()), frame.index, copy=False)


def needed_for(table: Table, wanted: Iterable[str]) -> tuple[list[Step], list[str]]:
    """Return the steps that make the wanted columns, and the source's columns that they take."""
    names, steps = dict.fromkeys(wanted), []
    for step in reversed(steps_of(table)):
        if not names.keys().isdisjoint(step.outputs):
            steps.append(step)
            names = {name: None for name in names if name not in step.outputs}
            names |= dict.fromkeys(step.inputs)
    return steps[::-1], [name for name in table.columns if name in names] if steps else list(names)


def made_with(table: Table, targets: Collection[str]) -> list[str]:
    """Return the other columns that are made from a target, or from what a target is made from.

    A joined column is made from its keys, but a joined target does not make its keys a leak.
    """
    if not (steps := steps_of(table)):
        return []
    origins = {name: {name} for name in table.columns}
    reach = dict(origins)
    for step in steps:
        inherited = {origin for name in step.inputs for origin in reach[name]}
        if isinstance(step, Derived):
            origins[step.column.name] = {origin for n in step.inputs for origin in origins[n]}
            reach[step.column.name] = inherited
        else:
            for name in step.outputs:
                echoed = reach[step.echoes[name]] if name in step.echoes else set()
                reach[name] = {name} | inherited | echoed
    sealed = {origin for name in targets for origin in origins[name]}
    return [name for name in table.columns if name not in targets and reach[name] & sealed]
