"""Reading new rows the way that a table was read before, to predict or to test on them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from foldwise.datasets.kinds.guess import check_fit, read_column
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    TypedColumn,
    as_notes,
    find_locale,
    rules_like,
)
from foldwise.datasets.layout.subtotals import options_like
from foldwise.datasets.matching import match_columns, require_columns
from foldwise.datasets.names import unique_names
from foldwise.datasets.raw import RawBatch, RawTable
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.sources import Source, no_rows, open_source, rows_of
from foldwise.datasets.table import Column, Layout, Note
from foldwise.errors import InputError
from foldwise.text.wording import quoted

CHUNK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive rows of a new source, numbered from 0."""

    cells: pd.DataFrame
    """All of the source's columns as they stand in it: text, or values of their own types."""
    frame: pd.DataFrame
    """The wanted columns, typed, under their earlier names."""
    source: str
    layout: Layout
    notes: tuple[Note, ...] = ()
    """How the source was read. They come with the last chunk, and cover all of them."""


def read_like(
    source: Source,
    columns: Mapping[str, Column],
    options: ReadOptions | None = None,
    *,
    all_columns: Sequence[str] = (),
    targets: Sequence[str] = (),
) -> Iterator[Chunk]:
    """Yield the rows of `source` in chunks, with `columns` in the kinds that they had before.

    Columns are matched by name, in any order or letter case. A source with no header must have
    `all_columns` of the earlier table in their order, with or without its `targets`.
    """
    options = options_like(options or ReadOptions(), columns.values())
    known = list(all_columns or columns)
    with open_source(source, options, whole=False, known=known) as raw:
        batches = _gathered(rows_of(raw, options, keep_gaps=True))
        cells, following = next(batches, None), next(batches, None)
        if cells is None:
            raise no_rows(raw, options)
        # A column may yet be filled in a later chunk, and one without a name may be needed.
        widths = (len(known), len(known) - len(targets))
        margins = following is None if any(raw.header) else len(raw.header) not in widths
        shown = _shown(raw, cells, margins=margins)
        found = match_columns(raw, shown, known, targets)
        require_columns(raw.name, shown, columns.keys(), found)
        positions = {name: found[name] for name in columns}
        if not any(raw.header):
            shown = {position: name for name, position in found.items()}
        rules = rules_like(columns, known, options, find_locale(cells, raw.layout.sep))

        findings: list[tuple[str, ColumnNote]] = []
        while cells is not None:
            values = {}
            for name, position in positions.items():
                typed = read_column(cells.column(position), rules[name].within(raw, position))
                check_fit(typed, rules[name], raw.name)
                rules[name] = _carried(rules[name], typed, raw.name)
                findings += [(name, finding) for finding in typed.findings]
                values[name] = typed.values
            yield Chunk(
                cells=_untouched(source, cells, shown),
                frame=pd.DataFrame({name: values[name] for name in columns}, range(len(cells))),
                source=raw.name,
                layout=raw.layout,
                notes=(*raw.notes, *as_notes(findings)) if following is None else (),
            )
            cells, following = following, next(batches, None)


def read_row(cells: Mapping[str, str], columns: Mapping[str, Column]) -> pd.DataFrame:
    """Return one row from cells that were typed by hand. A blank or absent one is missing.

    A cell that does not fit its column raises an error whose `option` is that column.
    """
    row = {}
    for name, column in columns.items():
        cell = cells.get(name, "")
        typed = read_column(
            pa.chunked_array([[cell or None]], pa.string()),
            ColumnRules(name=name).following(column),
        )
        if typed.column.strays:
            wanted = "a date, such as 2024-01-31" if column.kind is Kind.DATE else "a number"
            wanted += f" in {column.symbol}" if column.symbol else ""
            wanted += " or a time, such as 1:30:00" if column.notation else ""
            raise InputError(f"{name} takes {wanted}, not {quoted(cell)}.", name)
        row[name] = typed.values
    return pd.DataFrame(row, index=range(1))


def _gathered(batches: Iterator[RawBatch]) -> Iterator[pa.Table]:
    """Join small batches, since each chunk costs a call of the model."""
    held: list[pa.Table] = []
    for batch in batches:
        if batch.cells.num_rows:
            held.append(batch.cells)
        if sum(cells.num_rows * cells.num_columns for cells in held) >= CHUNK_CELLS:
            yield pa.concat_tables(held)
            held = []
    if held:
        yield pa.concat_tables(held)


def _untouched(source: Source, cells: pa.Table, shown: dict[int, str]) -> pd.DataFrame:
    if isinstance(source, pd.DataFrame):
        return source.reset_index(drop=True)
    named = cells.select(list(shown)).rename_columns(list(shown.values()))
    frame: pd.DataFrame = named.to_pandas(types_mapper=pd.ArrowDtype)
    return frame


def _shown(raw: RawTable, cells: pa.Table, *, margins: bool) -> dict[int, str]:
    """Return the names by position. With `margins`, unnamed empty columns are left out."""
    return {
        position: name
        for position, name in enumerate(unique_names(raw.header))
        if raw.header[position].strip() or not margins or cells[position].null_count < len(cells)
    }


def _carried(rules: ColumnRules, typed: TypedColumn, source: str) -> ColumnRules:
    """Return the rules for the next chunk, which must read its dates alike."""
    dayfirst = typed.column.dayfirst
    if dayfirst is None:
        return rules
    if rules.settled and rules.dayfirst != dayfirst:
        raise InputError(
            f'Later dates in "{rules.name}" of {source} put day and month in the other order. '
            f"Read it again with --{'day' if dayfirst else 'month'}first.",
            "dayfirst",
        )
    return replace(rules, dayfirst=dayfirst, settled=True)
