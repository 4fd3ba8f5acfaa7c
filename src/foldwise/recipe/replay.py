"""Replaying a table's steps on new rows, which come with the source's columns."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from operator import attrgetter, itemgetter, methodcaller

import msgspec
import pandas as pd

from foldwise.datasets.read import Chunk, Source, read_like, read_row
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.table import Note, Table
from foldwise.recipe.name import portable_names
from foldwise.recipe.query import Chain, Function
from foldwise.recipe.shaped import (
    lookups_of,
    needed_for,
    source_of,
    steps_of,
    with_columns,
    with_step,
)


def replay(like: Table, table: Table) -> Table:
    """Return a table that was read like another's source, with each step that it has inputs for."""
    lookups = lookups_of(like)
    lacking: set[str] = set()
    for step in steps_of(like):
        if all(name in table.columns and name not in lacking for name in step.inputs):
            values, missed = step.apply(table.frame, lookups)
            table = with_step(table, msgspec.structs.replace(step, missed=missed), values, {})
            lacking -= step.outputs.keys()
        else:
            lacking |= step.outputs.keys()
    # A column that a step would have replaced must not pass for that step's result.
    columns = {name: column for name, column in table.columns.items() if name not in lacking}
    return replace(table, frame=table.frame[list(columns)], columns=columns) if lacking else table


class Replay:
    """Makes some of a table's columns for new rows, and counts what its steps could not do."""

    def __init__(self, table: Table, wanted: Sequence[str]) -> None:
        self._table, self._wanted = table, list(wanted)
        self.steps, inputs = needed_for(table, wanted)
        self.source = source_of(table)
        self.columns = {name: self.source.columns[name] for name in inputs}
        """The source's columns that new rows must have."""
        self._missed, self._rows = [0] * len(self.steps), 0

    def read(
        self, source: Source, reading: ReadOptions | None = None, targets: Sequence[str] = ()
    ) -> Iterator[Chunk]:
        """Yield every row of a source, as `read_like` does, with the wanted columns as `frame`."""
        for chunk in self.read_inputs(source, reading, targets):
            yield replace(chunk, frame=self.apply(chunk.frame))

    def read_inputs(
        self, source: Source, reading: ReadOptions | None = None, targets: Sequence[str] = ()
    ) -> Iterator[Chunk]:
        """Yield every row of a source with its typed `columns` as `frame`, before any step."""
        unknown = [name for name in needed_for(self._table, targets)[1] if name not in self.columns]
        names = list(self.source.columns)
        return read_like(source, self.columns, reading, all_columns=names, targets=unknown)

    def read_row(self, cells: Mapping[str, str]) -> pd.DataFrame:
        """Return the wanted columns for one row of the source's columns, typed by hand."""
        return self.apply(read_row(cells, self.columns))

    def apply(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Return the wanted columns, given typed `columns`."""
        self._rows += len(frame)
        for number, step in enumerate(self.steps):
            values, missed = step.apply(frame, lookups_of(self._table))
            frame = with_columns(frame, values)
            self._missed[number] += missed
        return frame[self._wanted] if self.steps else frame

    def notes(self) -> list[Note]:
        """Return a note for each step that failed, or found no match, on some rows so far."""
        pairs = zip(self.steps, self._missed, strict=True)
        return [*filter(None, (step.note(missed, self._rows) for step, missed in pairs if missed))]

    def portable(self, chain: Chain) -> list[Function]:
        """Return functions that do the same in turn, and pickle without foldwise. Often none."""
        functions = portable_names(replace(self.source, columns=self.columns))
        if not (functions or self.steps):
            return []
        functions += self.portable_levels(chain)
        for step in self.steps:
            functions += step.portable(chain, lookups_of(self._table))
        return [methodcaller("reset_index", drop=True), *functions, itemgetter(self._wanted)]

    def portable_levels(self, chain: Chain) -> list[Function]:
        """Return a function that spells levels as text, where pandas has numbers or booleans."""
        spelled = {
            name: chain(
                [
                    itemgetter(name),
                    methodcaller("astype", "category"),
                    attrgetter("cat"),
                    methodcaller("rename_categories", levels),
                    methodcaller("astype", "str"),
                ]
            )
            for name, column in self.columns.items()
            if (levels := _levels_by_value(column.categories))
        }
        return [methodcaller("assign", **spelled)] if spelled else []


def _levels_by_value(levels: Sequence[str]) -> dict[float, str]:
    """Return each level by the value that pandas reads it as, unless they stay text there."""
    if {level.lower() for level in levels} <= {"true", "false"}:
        return {level.lower() == "true": level for level in levels}
    try:
        return {int(level) if level.isdecimal() else float(level): level for level in levels}
    except ValueError:
        return {}
