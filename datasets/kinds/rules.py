"""The rules for reading one column, and the typed column and notes that result."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import pyarrow as pa

from foldwise.datasets.cells import Distinct, Mask, first_columns, is_text, matching, spread
from foldwise.datasets.kinds.numerals import DECIMAL_COMMA, DECIMAL_POINT
from foldwise.datasets.missing import MISSING, MissingTokens
from foldwise.datasets.names import find_column
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.table import Column, Note
from foldwise.errors import InputError
from foldwise.text.wording import counted, listed, quoted

# Dates that can be read in one way only.
_DAY_FIRST = r"^(1[3-9]|2\d|3[01])[-/.](0?\d|1[0-2])[-/.]\d{4}\b"
_MONTH_FIRST = r"^(0?\d|1[0-2])[-/.](1[3-9]|2\d|3[01])[-/.]\d{4}\b"


@dataclass(frozen=True)
class FileLocale:
    """The file's decimal mark and date order, which decide where one column is ambiguous."""

    decimal: str | None = None
    dayfirst: bool | None = None
    semicolons: bool = False


def find_locale(cells: pa.Table, sep: str | None) -> FileLocale:
    """Return what most of the unambiguous cells in a table agree on."""
    some = spread(first_columns(cells, 200), 400)
    columns = [column.cast(pa.string()) for column in some.columns if is_text(column)]
    texts = pa.chunked_array([chunk for own in columns for chunk in own.chunks], pa.string())
    texts = texts.combine_chunks()

    def prefers(this: str, that: str) -> bool | None:
        lead = int(matching(texts, this).sum()) - int(matching(texts, that).sum())
        return lead > 0 if lead else None

    commas = prefers(DECIMAL_COMMA, DECIMAL_POINT)
    decimal = None if commas is None else "," if commas else "."
    return FileLocale(decimal, prefers(_DAY_FIRST, _MONTH_FIRST), sep == ";")


@dataclass(frozen=True, kw_only=True)
class ColumnRules:
    """How to read one column."""

    name: str
    kind: Kind | None = None
    """The kind that it must have."""
    categorical: bool = False
    """The format declares it as categorical."""
    fractional: bool = False
    """The format stores fractions in it, so a point in a bare number is the decimal mark."""
    seconds: bool = False
    """The format stores durations in it, which arrive as seconds."""
    percentages: bool = False
    """The format stores 0.12 and shows 12%. The cells arrive as 12%."""
    date_format: str | None = None
    """The date format that the file declares."""
    na: MissingTokens = field(default_factory=MissingTokens)
    merge: bool = False
    decimal: str | None = None
    dayfirst: bool | None = None
    settled: bool = False
    """Earlier rows of the same source have been read in the order `dayfirst`."""
    locale: FileLocale = FileLocale()
    like: Column | None = None
    """How the same column was read from an earlier file."""

    def following(self, earlier: Column) -> "ColumnRules":
        """Return these rules with the kind and the missing-value tokens of an earlier column."""
        na = MissingTokens(
            added=self.na.added | set(earlier.missing),
            kept=self.na.kept | (MISSING & set(earlier.categories)),
        )
        return replace(self, kind=earlier.kind, na=na, like=earlier)


def rules_for(
    names: Sequence[str], options: ReadOptions, locale: FileLocale, table: str
) -> dict[str, ColumnRules]:
    """Return the rules that the user's options set for each column."""
    if options.decimal not in (None, ".", ","):
        raise InputError(f'The decimal mark is "." or ",", not "{options.decimal}".', "decimal")
    kinds = {find_column(name, names, table, "kind"): kind for name, kind in options.kind.items()}
    merged = {find_column(name, names, table, "merge_levels") for name in options.merge_levels}
    added = [_token(text, names, table, "na") for text in options.na]
    kept = [_token(text, names, table, "not_na") for text in options.not_na]

    def own(tokens: list[tuple[str | None, str]], name: str) -> frozenset[str]:
        return frozenset(token for column, token in tokens if token and column in (None, name))

    return {
        name: ColumnRules(
            name=name,
            kind=Kind(kinds[name]) if name in kinds else None,
            na=MissingTokens(own(added, name), own(kept, name)),
            merge=name in merged,
            decimal=options.decimal,
            dayfirst=options.dayfirst,
            locale=locale,
        )
        for name in names
    }


def rules_like(
    columns: Mapping[str, Column], known: Sequence[str], options: ReadOptions, locale: FileLocale
) -> dict[str, ColumnRules]:
    """Return the rules for reading `columns` again. Options may name any of the `known` ones."""
    rules = rules_for(known, replace(options, kind={}, merge_levels=()), locale, "the first table")
    return {name: rules[name].following(column) for name, column in columns.items()}


def options_within(options: ReadOptions, names: Sequence[str]) -> ReadOptions:
    """Return the options without those that name a column other than `names`."""

    def fits(find: Callable[..., object], text: str) -> bool:
        try:
            find(text, names, "", "")
        except InputError:
            return False
        return True

    return replace(
        options,
        kind={name: kind for name, kind in options.kind.items() if fits(find_column, name)},
        merge_levels=tuple(name for name in options.merge_levels if fits(find_column, name)),
        na=tuple(text for text in options.na if fits(_token, text)),
        not_na=tuple(text for text in options.not_na if fits(_token, text)),
    )


def _token(text: str, names: Sequence[str], table: str, option: str) -> tuple[str | None, str]:
    """Split `[COLUMN=]TOKEN`. Either part may hold an equals sign of its own."""
    splits = [(text[:at], text[at + 1 :]) for at, sign in enumerate(text) if sign == "="]
    for name, token in splits:
        with suppress(InputError):
            return find_column(name, names, table), token.strip()
    if splits and any(map(str.isalnum, splits[0][0])):
        find_column(splits[0][0], names, table, option)
    return None, text.strip()


@dataclass(frozen=True)
class ColumnNote:
    """A note on one column, which is joined with the same note on others."""

    what: str
    option: str | None
    cells: int = 0
    remark: str = ""


@dataclass(frozen=True, eq=False)
class TypedColumn:
    """A column that has been read. `values` is an array that a DataFrame can hold."""

    column: Column
    values: Any
    notes: Sequence[ColumnNote] = ()
    other_unit: str | None = None
    """A cell that is a number in another unit than the earlier file's."""


def described(column: Distinct, rules: ColumnRules, kind: Kind, unreadable: int = 0) -> Column:
    """Return what every kind of column records about its written cells."""
    padded, plain = column.padded, column.plain
    return Column(name=rules.name, kind=kind, strays=unreadable, padded=padded, plain=plain)


def unread_cells(
    column: Distinct, read: Mask, rules: ColumnRules
) -> tuple[dict[str, int], dict[str, int]]:
    """Count the cells that are not `read`: missing-value tokens, and unreadable cells."""
    others = column.tally(column.present & ~read)
    missing = {cell: rows for cell, rows in others.items() if rules.na.among_numbers(cell)}
    return missing, {cell: rows for cell, rows in others.items() if cell not in missing}


def missing_notes(tokens: Mapping[str, int], na: MissingTokens) -> list[ColumnNote]:
    """Return a note for each missing-value token that was found."""
    return [
        ColumnNote(
            f"{quoted(cell)} is read as missing", "na" if cell in na.added else "not_na", rows
        )
        for cell, rows in tokens.items()
    ]


def unreadable_notes(unreadable: Mapping[str, int], noun: str) -> list[ColumnNote]:
    """Return a note that names the cells that are not a `noun`, if there are any."""
    if not unreadable:
        return []
    verb = f"is not a {noun}, and is" if len(unreadable) == 1 else f"are not {noun}s, and are"
    what = f"{listed(map(quoted, unreadable))} {verb} read as missing"
    return [ColumnNote(what, "kind", sum(unreadable.values()))]


def as_notes(notes: Iterable[tuple[str, ColumnNote]]) -> Iterator[Note]:
    """Merge equal column notes, and yield each with the names of its columns."""
    columns: dict[ColumnNote, dict[str, int]] = {}
    for name, note in notes:
        cells = columns.setdefault(replace(note, cells=0), {})
        cells[name] = cells.get(name, 0) + note.cells
    for note, cells in columns.items():
        total = sum(cells.values())
        count = f" ({counted(total, 'cell')})" if total else ""
        yield Note(
            f"{note.what} in {listed(cells)}{count}. {note.remark}".rstrip(),
            note.option,
            column=next(iter(cells)) if len(cells) == 1 else None,
        )
