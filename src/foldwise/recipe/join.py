"""The join step: columns looked up in another table. It never adds, drops or reorders rows."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from operator import methodcaller
from pathlib import Path

import msgspec
import numpy as np
import pandas as pd

from foldwise.codegen.call import call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.datasets.kinds.levels import remembered
from foldwise.datasets.location import split_table
from foldwise.datasets.names import find_column, fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Note, Table
from foldwise.errors import InputError
from foldwise.recipe.distinct import Codes
from foldwise.recipe.join_keys import combined, key_codes, key_queries, suggest_keys
from foldwise.recipe.name import renamed
from foldwise.recipe.query import Chain, Function, Query
from foldwise.recipe.spec import Join
from foldwise.text.wording import counted, listed

_SUMMARIES = {Kind.NUMERIC: ("mean", "sum", "min", "max"), Kind.DATE: ("min", "max")}
_COUNT = "size"
_SUFFIXES = {"nunique": "_distinct", "first": ""}


class Joined(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """A join step as it was resolved. Its lookup is the other table with one row for each key."""

    asked: Join
    lookup: str
    """The lookup's name in `ShapedTable.lookups`, and in a script."""
    table_name: str
    names: dict[str, str]
    """What each of the other table's columns is called here."""
    keys: tuple[Query, ...]
    its_keys: tuple[Query, ...]
    summaries: dict[str, tuple[str, str]]
    """Where keys repeat: the column and the pandas aggregation that make each new column."""
    outputs: dict[str, Column]
    echoes: dict[str, str] = {}
    """The summaries that take in our own row's value of a column, each with that column."""
    rows: int = 0
    missed: int = 0
    """The table's rows, and how many of them have no match."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return tuple(query.columns[0] for query in self.keys)

    @property
    def _key_names(self) -> list[str]:
        return [f"(key {number})" for number, _ in enumerate(self.keys, start=1)]

    @property
    def _zeros(self) -> dict[str, int]:
        """A row with no match has a count of 0, which is not a missing value."""
        return {name: 0 for name, (_, how) in self.summaries.items() if how == _COUNT}

    def prepare(self, other: Table) -> Table:
        """Return the lookup, given the other table under our `names`."""
        return self._lookup(self._keyed(other), other.name)

    def _lookup(self, frame: pd.DataFrame, table_name: str) -> Table:
        if self.summaries:
            frame = frame.groupby(self._key_names, as_index=False).agg(**self.summaries)
        frame = frame[[*self._key_names, *self.outputs]].reset_index(drop=True)
        keys = {name: Column(name=name, kind=Kind.TEXT) for name in self._key_names}
        return Table(name=table_name, frame=frame, columns=keys | self.outputs)

    def _keyed(self, other: Table) -> pd.DataFrame:
        pairs = zip(self._key_names, self.its_keys, strict=True)
        keys = {name: query.run(other.frame) for name, query in pairs}
        return other.frame.assign(**keys).dropna(subset=self._key_names)

    def apply(self, frame: pd.DataFrame, lookups: Mapping[str, Table]) -> tuple[pd.DataFrame, int]:
        """Return the new columns, and how many rows have no match."""
        lookup = lookups[self.lookup].frame
        places = self._places(frame, lookup)
        used = np.zeros(len(lookup) + 1, dtype=bool)
        used[places] = True
        found = {}
        for name in self.outputs:
            cells = lookup[name]
            if isinstance(cells.dtype, pd.CategoricalDtype):
                levels = cells[used[:-1]].cat.remove_unused_categories().cat.categories
                cells = cells.cat.set_categories(levels)
            values = cells.to_numpy() if isinstance(cells.dtype, np.dtype) else cells.array
            found[name] = pd.api.extensions.take(
                values, places, allow_fill=True, fill_value=self._zeros.get(name)
            )
        return pd.DataFrame(found, frame.index, copy=False), int(np.count_nonzero(places < 0))

    def _places(self, frame: pd.DataFrame, lookup: pd.DataFrame) -> Codes:
        pairs = zip(self.keys, self._key_names, strict=True)
        return combined([key_codes(query, frame, lookup[name]) for query, name in pairs])[0]

    def note(self, missed: int, rows: int) -> Note:
        """Return what the user should know, given what `apply` counted."""
        share = f"{np.floor(1000 * (rows - missed) / rows) / 10:g}%"
        message = (
            f"Joined {self.table_name} by {listed(self.inputs)}: {rows - missed:,} of "
            f"{counted(rows, 'row')} ({share}) have a match."
        )
        if self.summaries:
            made = [name for name, (_, how) in self.summaries.items() if how != "first"]
            message += f" Some keys have several rows there, which are summarised: {listed(made)}."
        return Note(message=message, option="join")

    def lookup_code(self, source: Source) -> list[str]:
        """Return the script's statements that turn the other table into the lookup."""
        frame, keys = self.lookup, self._key_names
        pairs = zip(keys, self.its_keys, strict=True)
        lines = [query.assign(source, frame, name) for name, query in pairs]
        if not self.summaries:
            return [*lines, f"{frame} = {frame}.dropna(subset={literal(keys)})"]
        return [
            *lines,
            source.assign("summaries", self.summaries),
            f"{frame} = {frame}.groupby({literal(keys)}, as_index=False).agg(**summaries)",
        ]

    def code(self, source: Source, frame: str, depth: int) -> list[str]:
        """Return the script's statements."""
        keys, margin = self._key_names, "    " * depth
        pairs = zip(keys, self.keys, strict=True)
        lookup = Code(f"{self.lookup}.set_index({literal(keys)})[columns]")
        joined = call(f':{frame}.drop(columns=columns, errors="ignore").join', lookup, on=keys)
        filled = f".fillna({literal(self._zeros)})" if self._zeros else ""
        return [
            *(query.assign(source, frame, name, depth) for name, query in pairs),
            source.assign("columns", list(self.outputs), depth),
            source.assign(frame, joined, depth),
            f"{margin}{frame} = {frame}.drop(columns={literal(keys)}){filled}",
        ]

    def portable(self, chain: Chain, lookups: Mapping[str, Table]) -> list[Function]:
        """Return functions from rows to rows, for a model that is loaded without foldwise."""
        keys = self._key_names
        pairs = zip(keys, self.keys, strict=True)
        return [
            methodcaller("assign", **{name: query.portable(chain) for name, query in pairs}),
            methodcaller("drop", columns=list(self.outputs), errors="ignore"),
            methodcaller("join", lookups[self.lookup].frame.set_index(keys), on=keys),
            methodcaller("fillna", self._zeros),
        ]


def joined_names(
    header: Sequence[str], file: str, taken: Collection[str], rename: Mapping[str, str]
) -> list[str]:
    """Return a name for each column of another table. Its `year` beside ours is `year_planes`."""
    ours = {fold(name) for name in taken}
    wanted = [f"{name}_{_stem(file)}" if fold(name) in ours else name for name in header]
    return _unused(wanted, taken, rename)


def join(
    table: Table, asked: Join, other: Table, lookup: str, rename: Mapping[str, str]
) -> tuple[Joined, Table]:
    """Return the step and its lookup. The columns of `other` are named by `joined_names`."""
    names = {column.header or name: name for name, column in other.columns.items()}
    if not asked.keys:
        raise InputError(
            f"Name the keys to join {other.name} by.{_hint(table, asked, other)}", "join"
        )
    try:
        pairs = [
            (table.find(own), names[find_column(its, names, other.name)]) for own, its in asked.keys
        ]
    except InputError as error:
        raise InputError(f"{error}{_hint(table, asked, other)}", "join") from None
    keys, its_keys = zip(*(key_queries(table, own, other, its) for own, its in pairs), strict=True)
    values = [name for name in other.columns if name not in dict(pairs).values()]
    step = Joined(
        asked=asked,
        lookup=lookup,
        table_name=other.name,
        names=names,
        keys=keys,
        its_keys=its_keys,
        summaries={},
        outputs={name: replace(other.columns[name], header=None) for name in values},
    )
    keyed = step._keyed(other)
    if keyed.duplicated(step._key_names).any() or not values:
        step = _summarising(step, keyed, table.columns, rename)
    prepared = step._lookup(keyed, other.name)
    return msgspec.structs.replace(step, echoes=dict(_echoes(step, table, prepared))), prepared


def check_matches(step: Joined, table: Table, other: Table) -> None:
    """Raise an InputError if the join found nothing at all."""
    if step.missed == len(table.frame):
        raise InputError(
            f"No row of {table.name} has a match in {other.name} by {listed(step.inputs)}. "
            f"Check that both spell the keys alike.{_hint(table, step.asked, other)}",
            "join",
        )


def with_own_levels(step: Joined, values: pd.DataFrame) -> Joined:
    """Return the step with the levels that its columns have among our rows."""
    outputs = dict(step.outputs)
    for name in values.select_dtypes("category"):
        levels = remembered(list(values[name].cat.categories))
        outputs[str(name)] = replace(outputs[str(name)], categories=levels)
    return msgspec.structs.replace(step, outputs=outputs)


def _summarising(
    step: Joined, keyed: pd.DataFrame, taken: Collection[str], rename: Mapping[str, str]
) -> Joined:
    groups = keyed.groupby(step._key_names)
    made = [(f"{_stem(step.asked.file)}_count", step._key_names[0], _COUNT)]
    for name, column in step.outputs.items():
        if column.kind is not Kind.EMPTY:
            ways = _SUMMARIES.get(column.kind) or (
                "nunique" if groups[name].nunique().max() > 1 else "first",
            )
            made += [(name + _SUFFIXES.get(how, f"_{how}"), name, how) for how in ways]
    summaries, outputs = {}, {}
    names = _unused([wanted for wanted, _, _ in made], taken, rename)
    for name, (_, own, how) in zip(names, made, strict=True):
        summaries[name] = (own, how)
        kept = how in ("first", "min", "max")
        plain = Column(name=name, kind=Kind.NUMERIC)
        outputs[name] = replace(step.outputs[own], name=name) if kept else plain
    return msgspec.structs.replace(step, summaries=summaries, outputs=outputs)


def _echoes(step: Joined, table: Table, lookup: Table) -> Iterator[tuple[str, str]]:
    """Find the columns that both tables have, where each of our values is among its matches.

    The mean of a target over a row's group then holds that row's own target.
    """
    made = {summary: name for name, summary in step.summaries.items()}
    shared = [
        (own, its)
        for header, its in step.names.items()
        for own, column in table.columns.items()
        if fold(header) in (fold(own), fold(column.header or own))
        and (its, "mean") in made
        and column.kind is Kind.NUMERIC
    ]
    places = step._places(table.frame, lookup.frame) if shared else np.zeros(0, np.intp)
    for own, its in shared:
        cells = table.frame[own].to_numpy(float)[places >= 0]
        low, high = (
            lookup.frame[made[its, end]].to_numpy(float)[places[places >= 0]]
            for end in ("min", "max")
        )
        if np.count_nonzero((cells < low) | (cells > high)) <= len(cells) / 100:
            yield from ((name, own) for (column, _), name in made.items() if column == its)


def _stem(file: str) -> str:
    name = split_table(file)[1] or Path(file).name.partition(".")[0]
    return re.sub(r"\W+", "_", name).strip("_") or "joined"


def _unused(wanted: Sequence[str], taken: Collection[str], rename: Mapping[str, str]) -> list[str]:
    """Return the names as `rename` has them, with a number after any that is in use."""
    used, found = {fold(name) for name in taken}, []
    for name in wanted:
        [stem] = renamed([name], rename)
        if fold(stem) in used:  # That change was meant for a column of ours.
            stem = name
        name, number = stem, 1
        while fold(name) in used:
            number += 1
            name = f"{stem}_{number}"
        used.add(fold(name))
        found.append(name)
    return found


def _hint(table: Table, asked: Join, other: Table) -> str:
    """Return a sentence that offers the likeliest keys, if there are any."""
    headers = {name: column.header or name for name, column in other.columns.items()}
    columns = {headers[name]: column for name, column in other.columns.items()}
    as_named = replace(other, frame=other.frame.rename(columns=headers), columns=columns)
    for best in suggest_keys(table, as_named, 1):
        option = Join(asked.file, best.keys)
        share = int(100 * best.matched)  # rounded down, so that 100% means every row
        return f" Try --join {option}, by which {share}% of the rows have a match."
    return "" if asked.keys else f" Write --join {asked.file}:KEY, or KEY=ITS_KEY."
