"""How the keys of two tables are matched, and which columns look like keys."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.names import fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.recipe.distinct import Codes, distinct_values
from foldwise.recipe.expression import EXACT_BELOW
from foldwise.recipe.query import Query, identifier

_SAMPLE = 5_000
_MOST_SHARED = 10
_MOST_OTHERS = 30
_ROW_NUMBER = re.compile(r"column_\d+|row.?names?|index")


@dataclass(frozen=True)
class Suggestion:
    """Keys that two tables could be joined by."""

    keys: tuple[tuple[str, str], ...]
    matched: float
    """The share of our rows that have a match, in a sample of a long table."""
    unique: bool
    """No key has several rows in the other table."""


def key_queries(table: Table, name: str, other: Table, its_name: str) -> tuple[Query, Query]:
    """Return the queries that spell a key alike in both tables, so that 7 matches "007"."""
    sides = ((table, name), (other, its_name))
    kinds = {side.columns[key].kind for side, key in sides}
    numbers = [side.frame[key] for side, key in sides if side.columns[key].kind is Kind.NUMERIC]
    if Kind.DATE in kinds:
        sql, dtype = "try_cast({} as timestamp)", "datetime64[us]"
    elif Kind.BOOLEAN in kinds:
        sql, dtype = "coalesce(try_cast({0} as boolean)::text, lower({0}::text))", "str"
    elif numbers and not any(values.abs().max() >= EXACT_BELOW for values in numbers):
        sql, dtype = "try_cast({} as double) + 0", "float64"
    else:
        sql, dtype = "trim({}::text)", "str"
    own, its = (Query((k,), (f"{sql.format(identifier(k))} as value",), dtype) for _, k in sides)
    return own, its


def key_codes(query: Query, frame: pd.DataFrame, theirs: pd.Series[Any]) -> tuple[Codes, Codes]:
    """Return the codes of one key in our rows, -1 with no match, and in the other table's."""
    its_codes, levels = pd.factorize(theirs)
    [name] = query.columns
    cells = frame[name]
    is_coded = isinstance(cells.dtype, pd.CategoricalDtype)
    codes, distinct = (
        (cells.cat.codes, cells.cat.categories) if is_coded else distinct_values(cells)
    )
    found = pd.Index(levels).get_indexer(pd.Index(query.run(pd.DataFrame({name: distinct}))))
    return np.append(found, -1)[np.asarray(codes)], its_codes


def combined(keys: Sequence[tuple[Codes, Codes]]) -> tuple[Codes, Codes]:
    """Return the codes of several keys together, numbered in the other table's order."""
    (own, its), *rest = keys
    for more, its_more in rest:
        size = int(its_more.max(initial=0)) + 1
        known = (its >= 0) & (its_more >= 0)
        pairs, its = (its * size + its_more)[known], np.full(len(its), -1)
        its[known], levels = pd.factorize(pairs)
        ours = np.where((own >= 0) & (more >= 0), own * size + more, -1)
        own = pd.Index(levels).get_indexer(pd.Index(ours))
    return own, its


def try_keys(table: Table, other: Table, keys: Sequence[tuple[str, str]]) -> Suggestion:
    """Return how well the given keys match, or raise an InputError if one is no column."""
    keys = tuple((table.find(name), other.find(its_name)) for name, its_name in keys)
    queries = (key_queries(table, name, other, its_name) for name, its_name in keys)
    codes = [key_codes(own, table.frame, its.run(other.frame)) for own, its in queries]
    ours, theirs = combined(codes)
    unique = theirs.max(initial=-1) + 1 == np.count_nonzero(theirs >= 0)
    return Suggestion(keys, float(np.mean(ours >= 0)), bool(unique))


def suggest_keys(table: Table, other: Table, most: int = 5) -> list[Suggestion]:
    """Return the likeliest keys first: those that match many rows, each with few of the other's."""
    rows = table.frame.iloc[:: -(-len(table.frame) // _SAMPLE)]
    shared = [(n, its) for n in table.columns for its in other.columns if _same(n, its)]
    shared = [pair for pair in shared if not _ROW_NUMBER.fullmatch(fold(pair[1]))][:_MOST_SHARED]
    others = [pair for pair in _lookalikes(table, other) if pair not in shared][:_MOST_OTHERS]
    codes = {}
    for name, its_name in (*shared, *others):
        own, its = key_queries(table, name, other, its_name)
        codes[name, its_name] = key_codes(own, rows, its.run(other.frame))

    ranked: dict[Suggestion, float] = {}
    sets = [keys for size in (1, 2, 3) for keys in combinations(shared, size)]
    for keys in (*sets, *([tuple(shared)] if shared[3:] else []), *((pair,) for pair in others)):
        if any(one.unique and set(one.keys) < set(keys) for one in ranked):
            continue
        ours, theirs = combined([codes[pair] for pair in keys])
        if matched := float(np.mean(ours >= 0)):
            distinct = float((theirs.max() + 1) / np.count_nonzero(theirs >= 0))
            prior = 0.8 if keys[0] in others else 0.98 ** len(keys)
            ranked[Suggestion(keys, matched, distinct == 1)] = prior * matched * distinct**0.25
    return sorted(ranked, key=ranked.__getitem__, reverse=True)[:most]


def _same(name: str, other: str) -> bool:
    return _letters(name) == _letters(other)


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", fold(name))


def _lookalikes(table: Table, other: Table) -> Iterator[tuple[str, str]]:
    """Yield columns of other names that may be keys. Any two ranges of numbers overlap."""
    for its_name, its in other.columns.items():
        is_key = its.kind is not Kind.EMPTY and other.frame[its_name].dropna().is_unique
        for name, own in table.columns.items():
            shorter, longer = sorted((_letters(name), _letters(its_name)), key=len)
            worded = {own.kind, its.kind} <= {Kind.CATEGORY, Kind.TEXT}
            dated = own.kind is its.kind is Kind.DATE
            if (is_key and (worded or dated)) or (shorter[1:] and longer.endswith(shorter)):
                yield name, its_name
