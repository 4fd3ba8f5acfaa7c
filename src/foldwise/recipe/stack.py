"""The stack step: the rows of several files as one table, with columns matched by name."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import pandas as pd

from foldwise.codegen.call import call
from foldwise.codegen.source import Code, Source
from foldwise.datasets.kinds.levels import TRUTHS, remembered
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Note, Table
from foldwise.text.wording import counted, listed

_LEVELS = (Kind.CATEGORY, Kind.BOOLEAN)


def columns_of(parts: Sequence[Table]) -> dict[str, Column]:
    """Return all the parts' columns, each as it was read where it first held a value."""
    columns: dict[str, Column] = {}
    for part in parts:
        for name, column in part.columns.items():
            if name not in columns:
                columns[name] = column
            elif columns[name].kind is Kind.EMPTY:
                columns[name] = replace(
                    column, header=columns[name].header, alias=columns[name].alias
                )
    return columns


def stack(parts: Sequence[Table]) -> Table:
    """Return one table of all the parts' rows. A column is missing where a part lacks it."""
    first, *others = parts
    if not others:
        return first
    columns, values = columns_of(parts), {}
    for name, column in columns.items():
        dtype = "str" if column.kind in (*_LEVELS, Kind.TEXT) else "float64"
        dtype = "datetime64[us]" if column.kind is Kind.DATE else dtype
        pieces = [
            part.frame[name].astype("str" if dtype == "str" else part.frame[name].dtype)
            if _holds(part, name)
            else pd.Series(index=part.frame.index, dtype=dtype)
            for part in parts
        ]
        values[name] = pd.concat(pieces, ignore_index=True)
        if column.kind in _LEVELS:
            values[name] = values[name].astype("category")
            levels = list(values[name].cat.categories)
            if len(levels) > 2:
                column = replace(column, kind=Kind.CATEGORY, true_label=None)
            elif column.true_label and column.true_label not in levels:  # only no in the first file
                true = (level for level in levels if TRUTHS.get(level.lower()))
                column = replace(column, true_label=next(true, column.true_label))
            columns[name] = replace(column, categories=remembered(levels))
    frame = pd.DataFrame(values, copy=False)
    return replace(first, frame=frame, columns=columns, notes=_notes(parts, list(columns)))


def stack_code(
    source: Source, frame: str, parts: Sequence[str], columns: Mapping[str, Column]
) -> list[str]:
    """Return the script's statements, given the parts' variables and the columns read."""
    joined = call("pandas:concat", [Code(part) for part in parts], ignore_index=True)
    lines = [source.assign(frame, joined)]
    if levels := [name for name, column in columns.items() if column.kind in _LEVELS]:
        lines.append(source.statement("for column in ", levels) + ":")
        lines.append(f'    {frame}[column] = {frame}[column].astype("str").astype("category")')
    return lines


def _holds(part: Table, name: str) -> bool:
    return name in part.columns and part.columns[name].kind is not Kind.EMPTY


def _notes(parts: Sequence[Table], names: list[str]) -> tuple[Note, ...]:
    sizes = listed(f"{part.name} ({len(part.frame):,})" for part in parts)
    rows = counted(sum(len(part.frame) for part in parts), "row")
    notes = [*parts[0].notes, Note(message=f"Stacked {rows} from {sizes}.", option="append")]
    said = {note.message for note in notes}
    for part in parts[1:]:
        own = (note for note in part.notes if not note.routine and note.message not in said)
        notes += [replace(note, message=f"{part.name}: {note.message}") for note in own]
    lacking: dict[str, list[str]] = {}
    for part in parts:
        if absent := [name for name in names if name not in part.columns]:
            lacking.setdefault(listed(absent), []).append(part.name)
    notes += [
        Note(message=f"The rows of {listed(files)} have no {absent}.", option="append")
        for absent, files in lacking.items()
    ]
    return tuple(notes)
