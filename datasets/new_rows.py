"""Reading new rows the way that a table was read before, to predict or to test on them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from foldwise.datasets.kinds.guess import read_column, read_source_column
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    TypedColumn,
    as_notes,
    find_locale,
    rules_like,
)
from foldwise.datasets.layout.subtotals import options_like
from foldwise.datasets.names import fold, unique_names
from foldwise.datasets.raw import RawBatch, RawTable
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.sources import Source, no_rows, open_source, rows_of
from foldwise.datasets.table import Column, Layout, Note
from foldwise.errors import InputError
from foldwise.text.wording import counted, listed, quoted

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
    with open_source(source, options, whole=False, known=[*known, *earlier_names(columns)]) as raw:
        batches = _gathered(rows_of(raw, options, new_rows=True))
        cells, following = next(batches, None), next(batches, None)
        if cells is None:
            raise no_rows(raw, options)
        # A column may yet be filled in a later chunk, and one without a name may be needed.
        widths = (len(known), len(known) - len(targets))
        trim = following is None if any(raw.header) else len(raw.header) not in widths
        shown = _shown(raw, cells, trim=trim)
        headers = headers_of(columns, raw.header)
        found = match_columns(raw, shown, known, targets, headers)
        if absent := [_either(name, headers) for name in columns if name not in found]:
            raise InputError(
                f"{raw.name} lacks the column{'s' * (len(absent) > 1)} {listed(absent, 25)}. "
                f"Its own are {listed(shown.values(), 12)}. Add or rename what is missing.",
                "file",
            )
        positions = {name: found[name] for name in columns}
        if not any(raw.header):
            shown = {position: name for name, position in found.items()}
        rules = rules_like(columns, known, options, find_locale(cells, raw.layout.sep))

        notes: list[tuple[str, ColumnNote]] = []
        while cells is not None:
            values = {}
            for name, position in positions.items():
                typed = read_source_column(cells.column(position), rules[name], raw, position)
                rules[name] = _carried(rules[name], typed, raw.name)
                notes += [(name, note) for note in typed.notes]
                values[name] = typed.values
            yield Chunk(
                cells=_untouched(source, cells, shown),
                frame=pd.DataFrame({name: values[name] for name in columns}, range(len(cells))),
                source=raw.name,
                layout=raw.layout,
                notes=(*raw.notes, *as_notes(notes)) if following is None else (),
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
    """Join small batches, since each chunk costs one call of the model."""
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


def _shown(raw: RawTable, cells: pa.Table, *, trim: bool) -> dict[int, str]:
    """Return the names by position. With `trim`, unnamed empty columns are left out."""
    return {
        position: name
        for position, name in enumerate(unique_names(raw.header))
        if raw.header[position].strip() or not trim or cells[position].null_count < len(cells)
    }


def _carried(rules: ColumnRules, typed: TypedColumn, source: str) -> ColumnRules:
    """Return the rules for the next chunk, which must use the same order of day and month."""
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


def earlier_names(columns: Mapping[str, Column]) -> list[str]:
    """Return every name that the columns had before the user changed it."""
    return [name for own in columns.values() for name in (own.header, own.alias) if name]


def headers_of(columns: Mapping[str, Column], header: Sequence[str]) -> dict[str, str]:
    """Return the earlier name by which to look for each renamed column in a new `header`.

    That is the first file's own name, unless the header has only the one that `--names` gave.
    """
    headers = {name: column.header for name, column in columns.items() if column.header}
    aliases = {name: column.alias for name, column in columns.items() if column.alias}
    present, firsts = {*map(_loose, header)}, {*map(_loose, headers.values())}
    finals = present - {*map(_loose, aliases.values())}
    for name, alias in aliases.items():
        is_found = _loose(name) in finals or _loose(headers.get(name, name)) in present
        if not is_found and _loose(alias) in present - firsts:
            headers[name] = alias
    return headers


def _either(name: str, headers: Mapping[str, str]) -> str:
    return f'"{name}"' + (f' (or "{headers[name]}")' if name in headers else "")


def match_columns(
    raw: RawTable,
    names: Mapping[int, str],
    known: Sequence[str],
    targets: Sequence[str] = (),
    headers: Mapping[str, str] | None = None,
) -> dict[str, int]:
    """Return the positions of those of the `known` columns that are among the source's `names`.

    `known` are all of the earlier table's columns, in order. A source without names must have
    them all, or all but the `targets`. A renamed column is looked for under its first name, which
    `headers` has, and then under its new one.
    """
    if headers and any(raw.header):
        firsts = {_loose(header): name for name, header in headers.items()}
        renamed = {at: firsts[_loose(own)] for at, own in names.items() if _loose(own) in firsts}
        taken = set(renamed.values())
        names = {at: renamed.get(at, "" if own in taken else own) for at, own in names.items()}
    exact = {name: position for position, name in names.items()}
    earlier = set(known)
    loose = {_loose(name): exact[name] for name in reversed(exact) if name not in earlier}
    found = {name: exact[name] if name in exact else loose.pop(_loose(name), -1) for name in known}
    positions = {name: position for name, position in found.items() if position >= 0}

    # Names such as 0, 1, 2 or column_1 do not identify columns, so match those by position.
    counting = list(raw.header) == [str(number) for number in range(len(raw.header))]
    was_nameless = bool(known) and all(
        re.fullmatch(r"column_\d+", (headers or {}).get(name, name)) for name in known
    )
    if any(raw.header) and (positions or not (counting or was_nameless)):
        return positions
    features = [name for name in known if name not in targets]
    for order in (known, features):
        if len(order) == len(names):
            return dict(zip(order, names, strict=True))
    raise InputError(
        f"{raw.name} has {counted(len(names), 'column')} and none of the earlier names, so they "
        f"cannot be matched. Add a header, or give these in order: {listed(features, 25)}.",
        "header",
    )


def _loose(name: str) -> str:
    return fold(name.replace("_", " "))
