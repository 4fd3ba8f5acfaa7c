"""Guessing how a table's columns hold items, where each row is one basket.

A column's way is a dictionary, which `baskets.column_items` follows and scripts print:

- `{}`: each value is an item
- `{"split": ","}`: each cell is a list of items
- `{"tick": "yes"}`: the column's name is an item where it has that value, or for None is above 0
- `{"prefix": "sex="}`: each value is an item, named with its column
- with `edges` and `bands` too: numbers are first cut into bands
"""

import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from foldwise.analyses.items.problem import spelled
from foldwise.datasets.formats.delimited.baskets import ITEMS, have_shared_items, split_items
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.data_checks import screen
from foldwise.engine.predictions import Array

Way: TypeAlias = dict[str, Any]

_WORDS = (Kind.CATEGORY, Kind.TEXT)
_SAMPLED_ROWS = 1000
_FEW_VALUES = 8


def choose_columns(
    table: Table, rows: Array, free: Sequence[str], named: bool
) -> tuple[str, dict[str, Way], dict[str, str]]:
    """Return the table's layout, the way of each column to use, and why others are left out."""
    frame = table.frame[list(free)].iloc[rows]
    sample = frame.iloc[:: -(-len(frame) // _SAMPLED_ROWS)]
    if table.layout.format == "baskets":
        lines = [n for n in free if (table.columns[n].header or n) == ITEMS]
        if lines and not (named and free[1:]):
            return "lists", {lines[0]: {"split": ","}}, {}
    words = [name for name in free if table.columns[name].kind in _WORDS]
    if slots := _slots(sample[words]):
        return "slots", {name: {} for name in slots}, {}
    lists = {name: {"split": sep} for name in words if (sep := list_separator(sample[name]))}
    ticks = {name: way for name in free if (way := _tick(table, frame[name], name))}
    others = [name for name in free if name not in lists]
    left_out = {} if named else screen(table, rows, (), None, others).left_out
    for name in others:
        if (kind := table.columns[name].kind) in (Kind.DATE, Kind.EMPTY):
            left_out.setdefault(name, "a date" if kind is Kind.DATE else "empty")
        elif kind is Kind.TEXT and not named:
            left_out.setdefault(name, "free text")
    rest = [name for name in others if name not in left_out and name not in ticks]
    # In a table of categories, a no says as much as a yes.
    if not _are_ticks(frame, ticks, len(rest)):
        ticks = {name: way for name, way in ticks.items() if _is_mark(frame[name])}
        rest = [name for name in others if name not in left_out and name not in ticks]
    ways = lists | ticks | {name: _levels(table, frame[name], name) for name in rest}
    layout = "categories" if rest else "ticks" if ticks else "lists"
    left_out = {name: why for name, why in left_out.items() if name not in ways}
    return layout, {name: ways[name] for name in free if name in ways}, left_out


def commonest_separator(values: "pd.Series[Any]") -> str:
    """Return what most often separates the items within a column's cells."""
    cells = [str(cell) for cell in values.dropna().head(_SAMPLED_ROWS)]
    return max(",;|", key=lambda own: sum(own in cell for cell in cells))


def list_separator(values: "pd.Series[Any]") -> str | None:
    """Return the separator, if the cells are lists of items that recur in different places."""
    sep = commonest_separator(values)
    lists = [split_items(str(cell), sep) for cell in values.dropna().head(_SAMPLED_ROWS)]
    several = sum(len(items) > 1 for items in lists)
    return sep if several >= len(lists) / 5 and have_shared_items(lists, 0.08) else None


def _slots(sample: pd.DataFrame) -> list[str]:
    """Return the columns that list a basket's items from the left, such as item 1 and item 2."""
    by_stem = defaultdict(list)
    for name in sample:
        by_stem[re.sub(r"\d+", "", str(name))].append(str(name))
    numbered: list[str] = max(by_stem.values(), key=len, default=[])
    for names in (numbered, list(map(str, sample))):
        filled = sample[names].notna().to_numpy()
        from_left = (filled[:, :-1] >= filled[:, 1:]).all(axis=1)
        if names[1:] and from_left.mean() > 0.95 and (names is numbered or filled.mean() < 0.9):
            rows = zip(sample[names].to_numpy(object)[from_left], filled[from_left], strict=True)
            if have_shared_items([list(cells[own]) for cells, own in rows]):
                return names
    return []


def _tick(table: Table, values: "pd.Series[Any]", name: str) -> Way | None:
    column = table.columns[name]
    if column.kind is Kind.BOOLEAN:
        return {"tick": column.true_label}
    if column.kind is Kind.CATEGORY:
        return {"tick": str(values.dropna().iloc[0])} if _is_mark(values) else None
    if column.kind is not Kind.NUMERIC:
        return None
    known = values.dropna()
    are_counts = (known >= 0).all() and (known % 1 == 0).all() and (values > 0).mean() < 0.5
    return {"tick": None} if are_counts or known.isin([0, 1]).all() else None


def _is_mark(values: "pd.Series[Any]") -> bool:
    """Return whether a column has one short value, such as x or 1, and is otherwise blank."""
    distinct = values.dropna().unique()
    marks = r"(?i)[^\d\Wfn]|[✓✔*+]|1(\.0)?|yes|true"
    return len(distinct) == 1 and values.hasnans and bool(re.fullmatch(marks, str(distinct[0])))


def _are_ticks(frame: pd.DataFrame, ticks: dict[str, Way], others: int) -> bool:
    if not others or len(ticks) < 4 * others:
        return not others
    ticked = [
        (frame[name] > 0 if way["tick"] is None else frame[name] == way["tick"]).mean()
        for name, way in ticks.items()
    ]
    return bool(np.mean(ticked) < 1 / 3)


def _levels(table: Table, values: "pd.Series[Any]", name: str) -> Way:
    way: Way = {"prefix": f"{name}="}
    if table.columns[name].kind is not Kind.NUMERIC or values.nunique() <= _FEW_VALUES:
        return way
    above = values[values > values.min()].min()
    thirds = values.quantile([1 / 3, 2 / 3], interpolation="higher").clip(lower=above)
    edges = sorted(set(map(float, thirds)))
    ends = [f"{edge:.6g}" if abs(edge) < 1e6 else spelled(edge) for edge in edges]
    ends = ends if len(set(ends)) == len(ends) else list(map(spelled, edges))
    between = [f"{low} to {high}" for low, high in pairwise(ends)]
    return way | {"edges": edges, "bands": [f"under {ends[0]}", *between, f"{ends[-1]} or more"]}
