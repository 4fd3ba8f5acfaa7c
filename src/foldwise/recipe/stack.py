"""The stack step: the rows of several files as one table, with columns matched by name."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.codegen.call import call
from foldwise.codegen.source import Code, Source
from foldwise.datasets.cells import Distinct
from foldwise.datasets.kinds.guess import read_column
from foldwise.datasets.kinds.levels import TRUTHS, is_free_text, remembered
from foldwise.datasets.kinds.rules import ColumnRules, options_within
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.table import Column, Note, Table
from foldwise.text.wording import counted, listed

_LEVELS = (Kind.CATEGORY, Kind.BOOLEAN)
_WORDS = (Kind.CATEGORY, Kind.TEXT)
_UNTYPED = ("csv", "spaced", "excel")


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


def read_as_one(read: Callable[[ReadOptions], list[Table]], reading: ReadOptions) -> list[Table]:
    """Return the parts that `read` gives, with the kinds that they would have in one file.

    `read` follows the first file's guesses. It is called again only where those may be wrong.
    """
    parts = read(reading)
    if not parts[1:]:
        return parts
    guessed = {
        name: column.kind
        for name, column in columns_of(parts).items()
        if not ((own := options_within(reading, [name])).kind or own.merge_levels)
    }
    # Other formats may declare a category, which then is no guess.
    words = _WORDS if parts[0].layout.format in _UNTYPED else (Kind.TEXT,)
    kinds = {name: _kind_of_words(parts, name) for name in guessed if guessed[name] in words}
    unread = {name for part in parts[1:] for name, own in part.columns.items() if own.strays}
    if doubtful := [name for name in guessed if name in unread]:
        texts = read(replace(reading, kind={**reading.kind, **dict.fromkeys(doubtful, Kind.TEXT)}))
        for name in doubtful:
            rules = ColumnRules(name=name, decimal=reading.decimal, dayfirst=reading.dayfirst)
            cells = _texts(part.frame[name] for part in texts if _holds(part, name))
            if (kind := read_column(cells, rules).column.kind) in _WORDS:
                kinds[name] = kind
    changed = {name: kind for name, kind in kinds.items() if kind is not guessed[name]}
    return read(replace(reading, kind={**reading.kind, **changed})) if changed else parts


def _kind_of_words(parts: Sequence[Table], name: str) -> Kind:
    tallies = [part.frame[name].value_counts(sort=False) for part in parts if _holds(part, name)]
    column = Distinct.of(_texts(tally.index for tally in tallies))
    counts = np.bincount(column.codes, weights=np.concatenate(tallies)).astype(np.int64)
    is_text = counts.any() and is_free_text(replace(column, counts=counts))
    return Kind.TEXT if is_text else Kind.CATEGORY


def _texts(pieces: Iterable[pd.Series[Any] | pd.Index[Any]]) -> pa.ChunkedArray:
    arrays = (pa.chunked_array(pa.array(piece.astype("str"))) for piece in pieces)
    return pa.chunked_array(
        [own for each in arrays for own in each.cast(pa.string()).chunks], pa.string()
    )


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
