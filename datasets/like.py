"""Reading new rows the way that a table was read before, to predict or to test on them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
import pyarrow as pa

from foldwise.datasets.kinds import read_column
from foldwise.datasets.missing import MISSING, Gaps
from foldwise.datasets.names import fold, unique_names
from foldwise.datasets.raw import Batch, Raw
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.rules import Habits, Rules, Typed, as_notes, find_habits, rules_for
from foldwise.datasets.sources import Source, no_rows, open_source, rows_of
from foldwise.datasets.table import Column, Note, Table
from foldwise.datasets.wording import listed, quoted
from foldwise.errors import InputError

_CHUNK_CELLS = 1_000_000


@dataclass(frozen=True, eq=False)
class Chunk:
    """Consecutive rows of a new source, numbered from 0."""

    cells: pd.DataFrame
    """All of the source's columns as they stand in it: text, or values of their own types."""
    frame: pd.DataFrame
    """The wanted columns, typed, under their earlier names."""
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
    for chunk, _ in _chunks(source, columns, options or ReadOptions(), all_columns, targets):
        yield chunk


def read_table_like(
    source: Source, table: Table, names: Sequence[str], options: ReadOptions | None = None
) -> Table:
    """Return the whole of `source` as a table, with the columns `names` read as in `table`."""
    columns = {name: table.columns[name] for name in names}
    read = list(_chunks(source, columns, options or ReadOptions(), list(table.columns), ()))
    frame = pd.concat([chunk.frame for chunk, _ in read], ignore_index=True)
    levels = [name for name in names if columns[name].kind in (Kind.CATEGORY, Kind.BOOLEAN)]
    last, raw = read[-1]
    return Table(
        name=raw.name,
        frame=frame.astype(dict.fromkeys(levels, "category")),
        columns=columns,
        notes=last.notes,
        layout=raw.layout,
    )


def read_row(cells: Mapping[str, str], columns: Mapping[str, Column]) -> pd.DataFrame:
    """Return one row from cells that were typed by hand. A blank or absent one is missing.

    A cell that does not fit its column raises an error whose `option` is that column.
    """
    row = {}
    for name, column in columns.items():
        cell = cells.get(name, "")
        typed = read_column(
            pa.chunked_array([[cell or None]], pa.string()), _like(Rules(name=name), column)
        )
        if typed.column.strays:
            wanted = "a date, such as 2024-01-31" if column.kind is Kind.DATE else "a number"
            raise InputError(f"{name} takes {wanted}, not {quoted(cell)}.", name)
        row[name] = typed.values
    return pd.DataFrame(row, index=range(1))


def _like(rules: Rules, column: Column) -> Rules:
    gaps = Gaps(
        added=rules.gaps.added | set(column.missing),
        kept=rules.gaps.kept | (MISSING & set(column.categories)),
    )
    return replace(rules, kind=column.kind, gaps=gaps, like=column)


def _chunks(
    source: Source,
    columns: Mapping[str, Column],
    options: ReadOptions,
    all_columns: Sequence[str],
    targets: Sequence[str],
) -> Iterator[tuple[Chunk, Raw]]:
    known = list(all_columns or columns)
    with open_source(source, options, whole=False, known=known) as raw:
        batches = _gathered(rows_of(raw, options, keep_gaps=True))
        batch = next(batches, None)
        if batch is None:
            raise no_rows(raw, options)
        following = next(batches, None)
        shown = _shown(raw, batch.cells, whole=following is None)
        positions = _match(raw, shown, list(columns), known, targets)
        rules = _rules(columns, known, options, find_habits(batch.cells, raw.layout.sep))

        findings = []
        first = True
        while batch:
            typed = {
                name: read_column(batch.cells.column(positions[name]), rules[name])
                for name in columns
            }
            for name, own in typed.items():
                rules[name] = _carried(rules[name], own, raw.name, first=first)
                findings += [(name, finding) for finding in own.findings]
            rows = range(batch.cells.num_rows)
            chunk = Chunk(
                cells=source.reset_index(drop=True)
                if isinstance(source, pd.DataFrame)
                else batch.cells.select(list(shown))
                .rename_columns(list(shown.values()))
                .to_pandas(),
                frame=pd.DataFrame({name: own.values for name, own in typed.items()}, index=rows),
                notes=() if following else (*raw.notes, *as_notes(findings)),
            )
            yield chunk, raw
            batch, following, first = following, next(batches, None), False


def _gathered(batches: Iterator[Batch]) -> Iterator[Batch]:
    """Join small batches, since each one costs a call of the model."""
    held: list[pa.Table] = []
    for batch in batches:
        if batch.cells.num_rows:
            held.append(batch.cells)
        if sum(cells.num_rows * cells.num_columns for cells in held) >= _CHUNK_CELLS:
            yield Batch(pa.concat_tables(held), batch.done)
            held = []
    if held:
        yield Batch(pa.concat_tables(held), 1)


def _shown(raw: Raw, cells: pa.Table, *, whole: bool) -> dict[int, str]:
    """Return the names by position, less those of columns that are known to be mere margins."""
    names = dict(enumerate(unique_names(raw.header)))
    if whole and any(raw.header):
        for position, cell in enumerate(raw.header):
            if not cell.strip() and cells.column(position).null_count == cells.num_rows:
                del names[position]
    return names


def _match(
    raw: Raw, shown: dict[int, str], wanted: list[str], known: list[str], targets: Sequence[str]
) -> dict[str, int]:
    """Return the position of each wanted column."""
    exact = {name: position for position, name in shown.items()}
    folded = {fold(name): position for name, position in exact.items() if name not in known}
    found = {name: exact.get(name, folded.get(fold(name))) for name in wanted}
    positions = {name: position for name, position in found.items() if position is not None}

    # Names that only count columns say nothing of which is which.
    numbered = list(raw.header) == [str(n) for n in range(len(raw.header))] and "0" not in known
    nameless = not any(raw.header) or numbered
    if nameless or (not positions and all(re.fullmatch(r"column_\d+", name) for name in known)):
        features = [name for name in known if name not in targets]
        for order in (known, features):
            if len(order) == len(shown):
                if not any(raw.header):
                    shown.update(zip(list(shown), order, strict=True))
                return {name: list(shown)[order.index(name)] for name in wanted}
        raise InputError(
            f"{raw.name} has none of the earlier names and {len(shown)} columns, so they cannot be "
            f"matched. Add a header, or give these {len(features)} in order: "
            f"{listed(features, 25)}.",
            "header",
        )
    if absent := [f'"{name}"' for name in wanted if name not in positions]:
        raise InputError(
            f"{raw.name} lacks the column{'s' * (len(absent) > 1)} {listed(absent, 25)}. "
            f"Its own are {listed(shown.values(), 12)}. Add or rename what is missing.",
            "file",
        )
    return positions


def _rules(
    columns: Mapping[str, Column], known: list[str], options: ReadOptions, habits: Habits
) -> dict[str, Rules]:
    # Kinds and merged levels were settled with the earlier table.
    rules = rules_for(known, replace(options, kind={}, merge_levels=()), habits, "the run's table")
    return {name: _like(rules[name], column) for name, column in columns.items()}


def _carried(rules: Rules, typed: Typed, source: str, *, first: bool) -> Rules:
    """Check a chunk's column, and return the rules for the next, which must read it alike."""
    name, strays = rules.name, typed.column.strays
    if strays >= 5 and strays > len(typed.values) / 2:
        raise InputError(
            f'Column "{name}" was {rules.kind} before, but most of its cells in {source} are not: '
            f"{next(found.what for found in typed.findings if 'missing' in found.what)}. "
            "Check that it is the same column.",
            "file",
        )
    dayfirst = typed.column.dayfirst
    if dayfirst is None:
        return rules
    if not first and rules.dayfirst not in (None, dayfirst):
        raise InputError(
            f'Later dates in "{name}" of {source} put day and month in the other order. '
            f"Read it again with --{'day' if dayfirst else 'month'}first.",
            "dayfirst",
        )
    return replace(rules, dayfirst=dayfirst)
