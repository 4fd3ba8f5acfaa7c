"""Columns of words: booleans, categories and text."""

import re
from collections.abc import Collection, Iterable
from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from foldwise.datasets.cells import MANY, Distinct, matching, spread
from foldwise.datasets.kinds.rules import (
    ColumnNote,
    ColumnRules,
    TypedColumn,
    described,
    missing_notes,
)
from foldwise.datasets.missing import is_code
from foldwise.datasets.names import fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.errors import InputError
from foldwise.text.wording import listed, quoted

_BOOLEANS = [
    ({"true", "t"}, {"false", "f"}),
    ({"yes", "y"}, {"no", "n"}),
    ({"true", "yes", "1"}, {"false", "no", "0"}),
    ({"on"}, {"off"}),
    ({"ja"}, {"nein", "nee", "nej"}),
    ({"wahr"}, {"falsch"}),
    ({"oui"}, {"non"}),
    ({"vrai"}, {"faux"}),
    ({"si", "sí", "sì", "sim"}, {"no", "não"}),
]
TRUTHS = {word: truth for pair in _BOOLEANS for truth in (True, False) for word in pair[not truth]}
"""What each spelling of a boolean means, in lower case."""

_FEW_LEVELS = 50
_REMEMBERED_LEVELS = 1_000
_PROSE = r"(\S+\s+){5}\S"


def words(column: Distinct, rules: ColumnRules) -> TypedColumn:
    """Read a column as a boolean, a category or text, or as empty if all its values are missing."""
    tokens = column.tally(column.among(rules.na.among_words()))
    notes = []
    if len(column.texts) < 1000 and not rules.like:
        others = set(column.texts.drop_null().to_pylist()) - set(tokens)
        declared = ["NA"] if rules.categorical else []
        for code in [cell for cell in tokens if cell in declared or is_code(cell, others)]:
            if code not in rules.na.added:
                remark = "It is a code like the other levels."
                notes.append(
                    ColumnNote(f"{quoted(code)} is a value", "na", tokens.pop(code), remark)
                )
    column = column.lacking(tokens)
    notes += missing_notes(tokens, rules.na)
    missing = tuple(sorted({*tokens, *rules.na.added}))
    typed = replace(described(column, rules, Kind.CATEGORY), missing=missing)

    if rules.kind is None and not column.present.any():
        return TypedColumn(
            replace(typed, kind=Kind.EMPTY), np.full(len(column.codes), np.nan), notes
        )
    if rules.kind is Kind.TEXT or (not (rules.kind or rules.categorical) and is_free_text(column)):
        values = pd.array(column.by_row(), dtype="str")
        return TypedColumn(replace(typed, kind=Kind.TEXT), values, notes)

    tally = column.tally(column.present)
    if rules.like:
        merged = _known_levels(tally, rules.like)
        typed = replace(typed, kind=rules.like.kind, true_label=rules.like.true_label)
    elif rules.kind is Kind.BOOLEAN or (rules.kind is None and _is_boolean(tally)):
        merged = _merged(tally, (TRUTHS.get(cell.lower(), cell) for cell in tally))
        typed = replace(typed, kind=Kind.BOOLEAN, true_label=_true_label(tally, merged, rules.name))
    else:
        merged = respellings(tally) if rules.merge else {}
    if merged:
        pairs = listed((f"{quoted(cell)} as {quoted(own)}" for cell, own in merged.items()), 3)
        option = "merge_levels" if rules.merge else "kind"
        notes.append(ColumnNote(f"Read {pairs}", option, sum(tally[cell] for cell in merged)))
    levels = sorted({merged.get(cell, cell) for cell in tally})
    typed = replace(typed, categories=remembered(levels), levels=merged)
    return TypedColumn(typed, _categorical(column, levels, merged), notes)


def remembered(levels: Collection[str]) -> tuple[str, ...]:
    """Return the levels for `Column.categories`, which holds none if there are very many."""
    return tuple(levels) if len(levels) <= _REMEMBERED_LEVELS else ()


def is_free_text(column: Distinct) -> bool:
    """Return whether the cells are mostly distinct, or sentences, rather than levels."""
    distinct, rows = int(column.present.sum()), column.rows(column.present)
    if distinct > MANY or distinct > max(_FEW_LEVELS, rows / 2):
        return True
    varied = distinct > min(_FEW_LEVELS, max(rows / 2, 4))
    return varied and bool(matching(spread(column.texts.drop_null(), 200), _PROSE).mean() > 0.5)


def _is_boolean(cells: Collection[str]) -> bool:
    spelled = {cell.lower() for cell in cells}
    if len(spelled) == 1:  # A lone "F" or "N" may stand for anything.
        return spelled <= {"true", "false", "yes", "no"}
    return any(spelled <= true | false for true, false in _BOOLEANS) and not spelled <= {"0", "1"}


def respellings(levels: Collection[str]) -> dict[str, str]:
    """Map each level to the first that differs from it only in case, spacing or a final point.

    >>> respellings(["New York", "Rome", "newyork"])
    {'newyork': 'New York'}
    """
    return _merged(levels, (fold(level).replace(" ", "").rstrip(".") for level in levels))


def respelled(table: Table, name: str, merged: dict[str, str]) -> Table:
    """Return the table with some levels of a category read as others."""
    column, values = table.columns[name], table.frame[name]
    if column.kind is not Kind.CATEGORY or merged.keys().isdisjoint(values.cat.categories):
        return table
    levels = sorted({merged.get(level, level) for level in values.cat.categories})
    frame = table.frame.copy(deep=False)
    frame[name] = pd.Categorical(values.astype("str").replace(merged), levels)
    earlier = {cell: merged.get(level, level) for cell, level in column.levels.items()}
    column = replace(column, categories=tuple(levels), levels=merged | earlier)
    return replace(table, frame=frame, columns=table.columns | {name: column})


def _merged(cells: Iterable[str], meanings: Iterable[object]) -> dict[str, str]:
    """Map each cell to the first that has its meaning, unless it is that one."""
    first: dict[object, str] = {}
    pairs = zip(cells, meanings, strict=True)
    levels = {cell: first.setdefault(meaning, cell) for cell, meaning in pairs}
    return {cell: level for cell, level in levels.items() if cell != level}


def _true_label(cells: Iterable[str], merged: dict[str, str], name: str) -> str:
    levels = sorted(cell for cell in cells if cell not in merged)
    if len(levels) > 2:
        raise InputError(
            f'Column "{name}" cannot be a boolean: it holds {listed(map(quoted, levels))}. '
            "Read it as a category.",
            "kind",
        )
    not_false = [level for level in levels if TRUTHS.get(level.lower(), True)]
    true = [level for level in not_false if level.lower() in TRUTHS]
    return (true or not_false or ["true"])[-1]


def _known_levels(cells: Iterable[str], like: Column) -> dict[str, str]:
    """Map each new spelling to the one earlier level that it can mean, if there is one."""

    def meaning(cell: str) -> object:
        if like.kind is Kind.BOOLEAN and cell.lower() in TRUTHS:
            return TRUTHS[cell.lower()]
        # pandas and spreadsheets save the code 007 as 7 or 7.0.
        number = re.fullmatch(r"0*(\d+?)(\.0+)?", cell)
        return number[1] if number else fold(cell)

    earlier: dict[object, list[str]] = {}
    for level in like.categories:
        earlier.setdefault(meaning(level), []).append(level)
    found = {cell: earlier.get(meaning(cell), []) for cell in cells}
    known = {cell: own[0] for cell, own in found.items() if len(own) == 1 and own[0] != cell}
    return known | {cell: level for cell, level in like.levels.items() if cell in found}


def _categorical(column: Distinct, levels: list[str], merged: dict[str, str]) -> pd.Categorical:
    texts = column.texts
    if merged:
        texts = pa.array([merged.get(cell, cell) for cell in texts.to_pylist()], texts.type)
    positions = np.asarray(pc.index_in(texts, pa.array(levels, texts.type)).fill_null(-1))
    codes = positions.astype(np.min_scalar_type(-len(levels) - 2)).take(column.codes)
    return pd.Categorical.from_codes(codes, pd.Index(levels, dtype="str"), validate=False)
