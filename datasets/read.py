"""From a path, standard input, a sample's name or a DataFrame to a typed table."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeAlias

import pandas as pd
import pyarrow as pa

from foldwise.datasets.cells import map_ahead
from foldwise.datasets.kinds.guess import read_source_column
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    FileLocale,
    TypedColumn,
    as_notes,
    find_locale,
    options_within,
    rules_for,
    rules_like,
)
from foldwise.datasets.layout.subtotals import options_like
from foldwise.datasets.names import tidy_name, unique_names
from foldwise.datasets.new_rows import (
    Chunk,
    earlier_names,
    headers_of,
    match_columns,
    read_like,
    read_row,
)
from foldwise.datasets.raw import RawTable
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.source.limits import check_size, enough_memory
from foldwise.datasets.source.memory import free_memory
from foldwise.datasets.source.sampling import sample_rows
from foldwise.datasets.sources import Source, no_rows, open_source, rows_of
from foldwise.datasets.table import Note, Table
from foldwise.errors import InputError
from foldwise.text.wording import counted, listed, quoted

__all__ = ["Chunk", "Naming", "Source", "read_like", "read_row", "read_table"]

Naming: TypeAlias = Callable[[list[str]], list[str]]

_PREVIEW_ROWS = 1000
_PARSING_SHARE = 0.5
_LONG_ROWS = 20_000
_SECONDS = ColumnNote("Lengths of time are read as seconds", None)


def read_table(
    source: Source,
    options: ReadOptions | None = None,
    *,
    like: Table | None = None,
    naming: Naming | None = None,
    expected: Sequence[str] = (),
    on_progress: Callable[[float], None] | None = None,
    on_preview: Callable[[Table], None] | None = None,
) -> Table:
    """Return the table in `source`, with a note of every guess and of all that was set aside.

    The columns that it shares with the table `like` get that table's names, kinds and guesses.
    `naming` gives new names for the file's own. Options then use the new ones, and any that name
    no column here are left for the caller. `expected` are names that help to find the header.

    `on_progress` gets the share that is done, and may raise to stop the reading. `on_preview`
    gets the first rows of a long file, whose kinds may yet change, before the rest is read.

    >>> read_table("iris").columns["species"].categories
    ('setosa', 'versicolor', 'virginica')
    """
    options = options_like(options or ReadOptions(), like.columns.values() if like else ())
    report = on_progress or (lambda done: None)
    known = [*like.columns, *earlier_names(like.columns)] if like else expected
    with open_source(source, options, whole=not options.sample, known=known) as raw:
        stream = _pieces(raw, options, naming, report, on_preview)
        if options.sample:
            pieces, total = sample_rows(stream, options.sample)
            if total > options.sample:
                raw.layout = replace(raw.layout, sampled_from=total)
                message = f"Read a random sample of {options.sample:,} of the {total:,} rows."
                raw.notes.append(Note(message, "sample"))
        else:
            pieces = list(stream)
    if not any(piece.num_rows for piece in pieces):
        raise no_rows(raw, options)
    with enough_memory(raw.name):
        return _typed(raw, pieces, options, like, naming, report)


def _pieces(
    raw: RawTable,
    options: ReadOptions,
    naming: Naming | None,
    report: Callable[[float], None],
    on_preview: Callable[[Table], None] | None,
) -> Iterator[pa.Table]:
    memory, held = free_memory(), 0
    for batch in rows_of(raw, options):
        if on_preview and batch.done < 1 and batch.cells.num_rows:
            # The user's kinds are left out, since the first rows alone may not fit them.
            first = [batch.cells.slice(0, _PREVIEW_ROWS)]
            guessed = replace(options, kind={})
            on_preview(_typed(raw, first, guessed, None, naming, lambda done: None))
            on_preview = None
        if not options.sample and batch.done < 1:
            held += batch.cells.get_total_buffer_size()
            check_size(raw.name, held / batch.done, memory)
        report(_PARSING_SHARE * batch.done)
        yield batch.cells


def _typed(
    raw: RawTable,
    pieces: list[pa.Table],
    options: ReadOptions,
    like: Table | None,
    naming: Naming | None,
    report: Callable[[float], None],
) -> Table:
    """Give each column its kind. `pieces` is emptied, so that text is freed as it is converted."""
    whole = pa.concat_tables(pieces)
    rules = _rules(raw, options, like, naming, find_locale(whole, raw.layout.sep))
    names = [own.name for own in rules]
    long = whole.num_rows > _LONG_ROWS
    waiting = dict(enumerate(whole.columns))
    del whole
    pieces.clear()

    def read(position: int) -> TypedColumn:
        return read_source_column(waiting.pop(position), rules[position], raw, position)

    kept: dict[int, TypedColumn] = {}
    for position, typed in enumerate((map_ahead if long else map)(read, range(len(names)))):
        blank = typed.column.kind is Kind.EMPTY and not typed.notes
        if tidy_name(raw.header[position]) or not blank or rules[position].kind:
            kept[position] = typed
        report(_PARSING_SHARE + (1 - _PARSING_SHARE) * (position + 1) / len(names))
    if long:
        pa.default_memory_pool().release_unused()
    if not kept:
        raise InputError(f"{raw.name} is empty: no column holds anything.", "file")

    notes = [(own.column.name, note) for own in kept.values() for note in own.notes]
    notes += [(names[position], _SECONDS) for position in raw.layout.durations]
    pairs = zip(names, raw.header, strict=True)
    renamed = {name: cell for name, cell in pairs if name != cell and any(raw.header)}
    return Table(
        name=raw.name,
        # A copy gathers the columns into blocks, which pandas prefers, at twice the memory.
        frame=pd.DataFrame({own.column.name: own.values for own in kept.values()}, copy=not long),
        columns={own.column.name: own.column for own in kept.values()},
        notes=(
            *raw.notes,
            *_name_notes(raw.header, unique_names(raw.header), list(kept)),
            *as_notes(notes),
        ),
        layout=replace(raw.layout, width=len(names), positions=tuple(kept), renamed=renamed),
    )


def _rules(
    raw: RawTable,
    options: ReadOptions,
    like: Table | None,
    naming: Naming | None,
    locale: FileLocale,
) -> list[ColumnRules]:
    """Return the rules for each column, by position."""
    names = unique_names(raw.header)
    if like is None:
        names = naming(names) if naming else names
        own = options_within(options, names) if naming else options
        return list(rules_for(names, own, locale, raw.name).values())
    known = list(like.columns)
    headers = headers_of(like.columns, raw.header)
    found = match_columns(raw, dict(enumerate(names)), known, headers=headers)
    shared = {position: name for name, position in found.items()}
    names = unique_names([shared.get(at, name) for at, name in enumerate(names)])
    names = naming(names) if naming else names
    # A column that was empty before may hold values now.
    typed = {name: column for name, column in like.columns.items() if column.kind is not Kind.EMPTY}
    earlier = rules_like(typed, known, options_within(options, known), locale)
    fresh = rules_for(names, options_within(options, names), locale, raw.name)
    return [earlier.get(shared.get(at, "")) or fresh[name] for at, name in enumerate(names)]


def _name_notes(header: Sequence[str], names: Sequence[str], kept: list[int]) -> Iterator[Note]:
    given = [tidy_name(cell) for cell in header]
    if dropped := sorted(set(range(len(names))) - set(kept)):
        numbers = listed(position + 1 for position in dropped)
        what = counted(len(dropped), "empty column")
        yield Note(f"Set aside {what} with no name (number {numbers}).", "kind")
    if any(given) and (unnamed := [names[position] for position in kept if not given[position]]):
        have = "has" if len(unnamed) == 1 else "have"
        yield Note(f"{listed(unnamed)} {have} no name in the header.", "header")
    repeated = Counter(given)
    renamed = [
        f"{quoted(own)} to {quoted(name)}"
        for own, name in zip(given, names, strict=True)
        if own and repeated[own] > 1 and own != name
    ]
    if renamed:
        yield Note(f"Renamed repeated columns: {listed(renamed)}.", "header")
