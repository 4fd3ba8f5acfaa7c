"""The filter step: comparisons such as `Sex=male`, SQL expressions, and, or and not."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from typing import Any, TypeAlias

import pandas as pd

from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source
from foldwise.datasets.cells import Mask
from foldwise.datasets.names import fold
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.errors import InputError, suggest
from foldwise.recipe.expression import QUOTED, Expression, RefusedError, check_expression
from foldwise.recipe.query import Query, cause

_COMPARE = {
    "<=": operator.le,
    ">=": operator.ge,
    "!=": operator.ne,
    "==": operator.eq,
    "<": operator.lt,
    ">": operator.gt,
}
_SIGN = re.compile("<=|>=|!=|==|<|>|=")
_JOINTS = {"|": r"or|\|", "&": "and|&"}
"""In the order in which a condition is split, so that `and` binds more tightly."""
_MOST_JOINTS = 40
_NOT = re.compile(r"(?is)not(?=[\s(])(.*)")
_CONSTANT = re.compile(rf"{QUOTED}|[-+]?[\d.,]*")


@dataclass(frozen=True)
class Comparison:
    """A missing cell passes `!=` and fails every other comparison, as in pandas."""

    column: str
    sign: str
    value: float | str
    """A number, a level as the file spells it, or a date as ISO text."""

    @property
    def columns(self) -> tuple[str, ...]:
        return (self.column,)

    def passes(self, table: Table) -> Mask:
        """Return whether each row passes."""
        passed: Any = _COMPARE[self.sign](table.frame[self.column], self.value)
        mask: Mask = passed.to_numpy(dtype=bool)
        return mask

    def code(self, frame: str) -> str:
        """Return the script's expression for `passes`, given the variable that holds the rows."""
        return f"{frame}[{literal(self.column)}] {self.sign} {literal(self.value)}"


@dataclass(frozen=True)
class SqlCondition:
    query: Query
    expression: Expression

    @property
    def columns(self) -> tuple[str, ...]:
        return self.query.columns

    def passes(self, table: Table) -> Mask:
        return self.query.run(table.frame).to_numpy()

    def code(self, frame: str) -> str:
        return Source().flat(self.query.call(frame))

    def failure(self, table: Table) -> str | None:
        """Return the cause, if the expression fails on some rows and has a value on none."""
        import duckdb

        sql, query = self.expression.sql, self.expression.query
        if not query(f"try{sql} is not null as value", dtype="bool").run(table.frame).any():
            try:
                query(f"{sql}::text as value", dtype="str").run(table.frame)
            except duckdb.Error as error:
                return cause(error)
        return None


@dataclass(frozen=True)
class Negation:
    """Keeps exactly the rows that its condition drops."""

    condition: Condition

    @property
    def columns(self) -> tuple[str, ...]:
        return self.condition.columns

    def passes(self, table: Table) -> Mask:
        return ~self.condition.passes(table)

    def code(self, frame: str) -> str:
        return f"~({self.condition.code(frame)})"


@dataclass(frozen=True)
class Combination:
    """Conditions of which all (`&`) or any (`|`) must hold."""

    sign: str
    parts: tuple[Condition, ...]

    @property
    def columns(self) -> tuple[str, ...]:
        return tuple(dict.fromkeys(name for part in self.parts for name in part.columns))

    def passes(self, table: Table) -> Mask:
        masks = (part.passes(table) for part in self.parts)
        passed: Mask = reduce(operator.and_ if self.sign == "&" else operator.or_, masks)
        return passed

    def code(self, frame: str) -> str:
        codes = [part.code(frame) for part in self.parts]
        return f" {self.sign} ".join(f"({code})" for code in codes) if codes[1:] else codes[0]


Condition: TypeAlias = Comparison | SqlCondition | Negation | Combination


def all_of(table: Table, texts: Iterable[str]) -> Condition:
    """Return the condition that one or more conditions all hold."""
    return Combination("&", tuple(parse_condition(table, text) for text in texts))


def passing(table: Table, texts: Iterable[str], option: str) -> Mask:
    """Return whether each row passes all the conditions of an option."""
    try:
        return all_of(table, texts).passes(table)
    except InputError as error:
        raise InputError(str(error), option) from None


def kept_by(table: Table, text: str) -> Mask:
    """Return whether each row passes a `--where`, or raise an InputError if it fails on all."""
    condition = parse_condition(table, text)
    passed = condition.passes(table)
    if passed.all() or not passed.any():
        for part in _sql_parts(condition):
            if failure := part.failure(table):
                raise InputError(f"{part.expression.sql} fails on every row: {failure}.", "where")
    return passed


def uses_sql(condition: Condition) -> bool:
    """Return whether a condition's code calls the script's `sql` function."""
    return bool(_sql_parts(condition))


def _sql_parts(condition: Condition) -> list[SqlCondition]:
    if isinstance(condition, Combination):
        return [found for part in condition.parts for found in _sql_parts(part)]
    if isinstance(condition, Negation):
        return _sql_parts(condition.condition)
    return [condition] if isinstance(condition, SqlCondition) else []


def parse_condition(table: Table, text: str) -> Condition:
    """Return the condition in text such as `Age >= 18 and not (Sex=male or Fare/Size > 9)`.

    Names and values need no quotes, so they may hold signs, brackets, "and" or "or". Whatever
    can be read as one comparison of a column with a value is read so.

    >>> from foldwise.datasets.read import read_table
    >>> iris = read_table("iris")
    >>> int(parse_condition(iris, "species=setosa or species like 'vi%'").passes(iris).sum())
    100
    """
    try:
        return _Parser(table).parse(text)
    except RecursionError:
        raise InputError("The condition is nested too deeply.", "where") from None
    except InputError as error:
        raise InputError(str(error), "where") from None


class _Parser:
    """Tries each way to split a text, and remembers what became of each piece."""

    def __init__(self, table: Table) -> None:
        self._table = table
        self._seen: dict[str, Condition | InputError] = {}

    def parse(self, text: str) -> Condition:
        text = text.strip()
        if text not in self._seen:
            try:
                self._seen[text] = self._parse(text)
            except InputError as error:
                self._seen[text] = error
        if isinstance(found := self._seen[text], InputError):
            raise found
        return found

    def _parse(self, text: str) -> Condition:
        table = self._table
        if _is_column(table, text):
            column = table.columns[table.find(_unquoted(text))]
            if column.true_label:
                return Comparison(column.name, "==", column.true_label)
        sides = _sides(table, text)
        with suppress(InputError):
            if sides and _is_certain(table, comparison := _comparison(table, *sides)):
                return comparison
        failure = None
        for sign, pieces in _splits(text):
            try:
                parts = tuple(map(self.parse, pieces))
            except InputError as error:
                failure = failure or error
            else:
                return Negation(parts[0]) if sign == "~" else Combination(sign, parts)
        if sides and _CONSTANT.fullmatch(sides[2]) and not _is_column(table, sides[2]):
            return _comparison(table, *sides)
        try:
            return _sql_condition(table, text)
        except RefusedError:
            raise
        except InputError as error:
            if failure is None or re.search(r"(?i)\b(between|case)\b", text):
                failure = error if sides is None or re.search(r"[(*/+|]", sides[2]) else None
        is_value = sides and not _SIGN.search(sides[2])
        if sides and (failure is None or (is_value and table.columns[sides[0]].kind is Kind.TEXT)):
            return _comparison(table, *sides)
        assert failure is not None
        raise failure


def _splits(text: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each way to take a condition apart, outside brackets and quotes."""
    depth, outside = 0, []
    for piece in re.findall(rf"(?s){QUOTED}|.", text):
        depth -= piece == ")"
        outside.append(piece if depth == 0 and len(piece) == 1 else "_" * len(piece))
        depth += piece == "("
    bare = "".join(outside)
    for sign, words in _JOINTS.items():
        joints = list(re.finditer(rf"(?i)(?<=[\s)])(?:{words})(?=[\s(])", bare))
        if len(joints) > _MOST_JOINTS:  # Trying each would take long, and SQL needs no help.
            return
        for joint in joints:
            yield sign, (text[: joint.start()], text[joint.end() :])
    if negated := _NOT.fullmatch(text):
        yield "~", (negated[1],)
    elif re.fullmatch(r"\(_*\)", bare):
        yield "&", (text[1:-1],)


def _sides(table: Table, text: str) -> tuple[str, str, str] | None:
    """Return a column, a sign and the rest, if the text starts so. A name may hold a sign."""
    for sign in reversed(list(_SIGN.finditer(text))):
        if _is_column(table, text[: sign.start()]):
            column = table.find(_unquoted(text[: sign.start()]))
            return column, "==" if sign[0] == "=" else sign[0], text[sign.end() :].strip()
    return None


def _is_column(table: Table, text: str) -> bool:
    name = fold(_unquoted(text))
    return any(fold(own) == name for own in table.columns)


def _is_certain(table: Table, comparison: Comparison) -> bool:
    """Any words can be compared with a column of text, so those must be among its cells."""
    is_text = table.columns[comparison.column].kind is Kind.TEXT
    return not is_text or bool((table.frame[comparison.column] == comparison.value).any())


def _sql_condition(table: Table, text: str) -> SqlCondition:
    expression = check_expression(table, text)
    if expression.type != "BOOLEAN":
        raise InputError(f'"{text}" is not a comparison. Write one such as Age>=18.')
    if_missing = "true" if expression.operation == "COMPARE_NOTEQUAL" else "false"
    stage = f"coalesce(try{expression.sql}, {if_missing}) as value"
    return SqlCondition(expression.query(stage, dtype="bool"), expression)


def _comparison(table: Table, column: str, sign: str, rest: str) -> Comparison:
    return Comparison(column, sign, _value(table, column, sign, _unquoted(rest)))


def _unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "\"'`" else text


def _value(table: Table, column: str, sign: str, text: str) -> float | str:
    kind = table.columns[column].kind
    if not text:
        raise InputError(f'Give a value to compare "{column}" with.', "where")
    if kind in (Kind.NUMERIC, Kind.EMPTY, Kind.DATE):
        try:
            if kind is Kind.DATE:
                return str(pd.to_datetime(text, format="ISO8601"))
            return float(text.replace(table.columns[column].decimal, "."))
        except ValueError:
            wanted = "dates, such as 2020-01-31" if kind is Kind.DATE else "numbers"
            raise InputError(
                f'"{column}" holds {wanted}, so it cannot be compared with "{text}".', "where"
            ) from None
    if sign not in ("==", "!="):
        raise InputError(f'"{column}" holds text, so compare it with = or !=.', "where")
    if kind is Kind.TEXT:
        return text
    return find_label(text, list(table.frame[column].cat.categories), column, "where")


def find_label(text: str, labels: list[str], column: str, option: str) -> str:
    """Return the label that `text` means, whatever its letter case."""
    if text in labels:
        return text
    found = [label for label in labels if _plain(label) == _plain(text)]
    if len(found) != 1:
        raise InputError(f'"{column}" has no value "{text}". {suggest(text, labels)}', option)
    return found[0]


def _plain(label: str) -> str:
    return label.strip().casefold().removesuffix(".0")
