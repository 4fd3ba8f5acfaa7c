"""Checking an SQL expression: it must see one row, and use only what `functions` allows."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import numpy as np

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Column, Table
from foldwise.errors import InputError, suggest
from foldwise.recipe import functions
from foldwise.recipe.query import Query, cause, connection, identifier, string

Node: TypeAlias = dict[str, Any]
"""A part of DuckDB's parse tree."""

QUOTED = r"""(?<!\w)(?:'(?:[^']|'')*'|"(?:[^"]|"")*"|`[^`]*`)"""
"""The pattern of a string or a quoted name."""
EXACT_BELOW = 2**53
"""From here on, a float cannot hold every whole number."""

_LONGEST_EXPRESSION = 50_000
_LONGEST_RESULT = 1_000_000
_AS_TEXT = ("||", "concat", "concat_ws")
_LENGTHENING = (*_AS_TEXT, "replace", "regexp_replace", "lpad", "rpad", "nullif")
_OTHER_ROWS = "looks at other rows, and an expression sees only one"
_AS_NUMBER = "Count true as 1 with ::int, as in member::int or (a > 0)::int."
_TYPE_HINTS = {
    "(BOOLEAN": _AS_NUMBER,
    "(TIMESTAMP, INT": "Add days to a date as in sold + interval 3 day.",
    "(TIMESTAMP, BIGINT": "Add days to a date as in sold + to_days(wait).",
    "is boolean": _AS_NUMBER,
    "": "Convert a value with ::double, ::text or ::date.",
}
_REFUSED = {
    "WINDOW": f"A window function {_OTHER_ROWS}.",
    "SUBQUERY": f"A subquery {_OTHER_ROWS}. Use --join to look values up in another table.",
    "STAR": "An expression must name each column that it uses.",
}


class RefusedError(InputError):
    """An expression that is good SQL, but not allowed."""


@dataclass(frozen=True)
class Expression:
    """An expression that has been checked against a table."""

    sql: str
    """In brackets, so that it can stand inside another."""
    columns: tuple[str, ...]
    casts: str
    """The projection that gives each column its type, however new rows happen to store it."""
    type: str
    """The result's, in DuckDB."""
    operation: str
    """What is done last, such as COMPARE_EQUAL."""

    def query(self, *stages: str, dtype: str) -> Query:
        """Return the query that applies `stages` to the typed columns."""
        return Query(self.columns, (self.casts, *stages), dtype)


def check_expression(table: Table, text: str) -> Expression:
    """Return the expression, or raise an InputError that says what is wrong with it.

    Names such as 1stFlrSF or Sepal.Length may go without quotes, if that leaves no doubt.

    >>> from foldwise.datasets.read import read_table
    >>> check_expression(read_table("iris"), "upper(Species)").columns
    ('species',)
    """
    if len(text) > _LONGEST_EXPRESSION:
        raise RefusedError(f"An expression may have up to {_LONGEST_EXPRESSION:,} characters.")
    try:
        try:
            return _checked(table, text)
        except InputError:
            if (quoted := _with_names_quoted(table, text)) == text:
                raise
        return _checked(table, quoted)
    except RecursionError:
        raise RefusedError("The expression is nested too deeply. Split it into steps.") from None


def spelled(name: str) -> str:
    """Return a column's name as an expression needs it: in quotes, unless it is a plain word."""
    is_plain = re.fullmatch(r"[^\W\d]\w*", name) and name.lower() not in _keywords()
    return name if is_plain else identifier(name)


@cache
def _keywords() -> frozenset[str]:
    listing = "select keyword_name from duckdb_keywords() where keyword_category != 'unreserved'"
    with connection() as cursor:
        return frozenset(word for (word,) in cursor.execute(listing).fetchall())


def _with_names_quoted(table: Table, text: str) -> str:
    odd = [name for name in table.columns if name in text and spelled(name) != name]
    odd = [name for name in odd if re.search(r"[^\W\d]", name)]  # 2020 stays a number
    if not odd:
        return text
    names = "|".join(map(re.escape, sorted(odd, key=len, reverse=True)))
    pattern = rf"{QUOTED}|(?<![\w.])({names})(?![\w(])"
    return re.sub(pattern, lambda found: identifier(found[1]) if found[1] else found[0], text)


def _checked(table: Table, text: str) -> Expression:
    import duckdb

    sql = f"({text}\n)" if "--" in text else f"({text})"
    root = _parse(sql)
    for node in _nodes(root):
        _check_node(node)
    names = _columns(table, root, text)
    _check_length(table, root, names)

    # Whole numbers are floats where they can be, since a new row may hold a fraction.
    whole = [name for name in names.values() if _is_whole(table, name)]
    as_text = {names[reference] for reference in _needing_integers(root)}
    exact = [n for n in whole if n in as_text or table.frame[n].abs().max() >= EXACT_BELOW]
    truths = {names[reference] for reference in _used_as_truths(root)}
    columns, failure = tuple(dict.fromkeys(names.values())), ""
    for integers in (exact, whole):
        aliases = {reference.encode().lower(): reference for reference in names}.values()
        casts = ", ".join(
            f"{_typed(table.columns[names[alias]], integers, truths)} as {identifier(alias)}"
            for alias in aliases
        )
        try:
            found = Query(columns, (casts, f"try{sql} as value"), "").sql_type(table.frame)
        except duckdb.Error as error:
            failure = cause(error)
        else:
            return Expression(sql, columns, casts, found, root["type"])
    kinds = ", ".join(f"{name} is {table.columns[name].kind}" for name in columns[:6])
    failure = f"{failure} ({kinds})"
    hint = next(hint for word, hint in _TYPE_HINTS.items() if word in failure)
    raise InputError(f"{failure}. {hint}")


def _statements(sql: str) -> Node:
    with connection() as cursor:
        [(tree,)] = cursor.execute("select json_serialize_sql(?)", [f"select try{sql}"]).fetchall()
    parsed: Node = json.loads(tree)
    return parsed


@cache
def _bare_statement() -> Node:
    statement: Node = _statements("(1)")["statements"][0]["node"]
    return statement | {"select_list": None}


def _parse(sql: str) -> Node:
    """Return the tree of the very text that is run, once it is known to be one expression."""
    if re.search("[\0\ud800-\udfff]", sql):
        raise RefusedError("The expression holds a character that is not text.")
    parsed = _statements(sql)
    if parsed.get("error"):
        problem = parsed["error_message"].partition("\n")[0]
        if problem.endswith(('near ")"', "end of input")):
            raise InputError("The expression is not complete, or its brackets do not match.")
        raise InputError(f"This is not an SQL expression: {problem}.")
    statement, *others = (each["node"] for each in parsed["statements"])
    if not others and statement | {"select_list": None} == _bare_statement():
        match statement["select_list"]:
            case [{"type": "OPERATOR_TRY", "alias": "", "children": [dict() as root]}]:
                return root
    raise RefusedError("Give one expression, such as a + b, and not a query.")


def _children(part: Any) -> Iterator[Node]:
    """Yield the nearest nodes inside a part of the tree, under whatever keys they stand."""
    for inner in part.values() if isinstance(part, dict) else part:
        if isinstance(inner, dict) and "class" in inner:
            yield inner
        elif isinstance(inner, dict | list):
            yield from _children(inner)


def _nodes(node: Node) -> Iterator[Node]:
    yield node
    for child in _children(node):
        yield from _nodes(child)


def _function(node: Node) -> str:
    return str(node.get("function_name", "")).lower()


def _check_node(node: Node) -> None:
    kind, name = node["class"], _function(node)
    if kind not in functions.ALLOWED_NODES and node["type"] not in functions.ALLOWED_OPERATORS:
        what = node["type"].lower().replace("_", " ")
        raise RefusedError(_REFUSED.get(kind, f"An expression may not use this ({what})."))
    if node.get("schema") or node.get("catalog"):
        raise RefusedError("Write a function before its value, such as lower(name).")
    if name == "//":  # DuckDB's does not round a fraction at all.
        raise RefusedError("Write floor(a / b) in place of a // b.")
    if kind == "FUNCTION" and name not in functions.ALLOWED_FUNCTIONS:
        if name in functions.WHY_NOT:
            hint = " Use least or greatest for several columns." * (name in ("min", "max"))
            raise RefusedError(f"{name.removesuffix('_star')}() {functions.WHY_NOT[name]}.{hint}")
        hint = suggest(name, functions.FUNCTIONS)
        raise RefusedError(f"{name}() is not among the functions that are allowed. {hint}")
    if kind == "TYPE" and node["type_name"].lower() not in functions.ALLOWED_TYPES:
        types = "double, integer, text, boolean, date or timestamp"
        raise RefusedError(f"A value cannot be cast to {node['type_name']}. Use {types}.")


def _columns(table: Table, root: Node, text: str) -> dict[str, str]:
    """Return the table's column for each name in the expression."""
    found = {}
    for node in _nodes(root):
        if node["class"] != "COLUMN_REF":
            continue
        reference = ".".join(node["column_names"])
        try:
            found[reference] = table.find(reference)
        except InputError as error:
            reason = functions.WHY_NOT.get(reference.lower())
            if reason and reference.lower().startswith(("current_", "local")):
                raise RefusedError(f"{reference} {reason}.") from None
            hint = " Text goes in single quotes." * (identifier(reference) in text)
            raise InputError(f"{error}{hint}") from None
        if node["column_names"][1:]:
            raise InputError(f"Put {identifier(found[reference])} in double quotes.")
    if not found:
        raise InputError("The expression uses no column, so it is the same in every row.")
    if len({name.lower() for name in found.values()}) < len(set(found.values())):
        raise RefusedError("SQL cannot tell names apart by letter case. Rename one with --rename.")
    return found


def _needing_integers(node: Node, needed: bool = False) -> Iterator[str]:
    """Yield the names whose values become text, where 7.0 is not 7."""
    if node["class"] == "COLUMN_REF" and needed:
        yield node["column_names"][0]
    needed |= _casts_to_text(node) or _function(node) in _AS_TEXT
    for child in _children(node):
        yield from _needing_integers(child, needed and not node["type"].startswith("COMPARE"))


def _casts_to_text(node: Node) -> bool:
    return node.get("type_expr", {}).get("type_name", "").lower() in functions.TEXT_TYPES


def _used_as_truths(root: Node) -> Iterator[str]:
    """Yield the names that stand where true or false is needed, or that are cast to a number."""
    for node in _nodes(root):
        children = list(_children(node))
        if node["class"] == "CASE":
            children = [check["when_expr"] for check in node["case_checks"]]
        elif _function(node) == "if":
            children = children[:1]
        elif not (
            node["class"] == "CONJUNCTION"
            or node["type"] == "OPERATOR_NOT"
            or (node["class"] == "CAST" and not _casts_to_text(node))
            or any(child.get("literal", {}).get("kind") == "BOOLEAN" for child in children)
        ):
            continue
        yield from (child["column_names"][0] for child in children if "column_names" in child)


def _is_whole(table: Table, name: str) -> bool:
    if table.columns[name].kind is not Kind.NUMERIC:
        return False
    values = table.frame[name].to_numpy()
    parts = (values[:1000], values[1000:])  # The first rows usually settle it.
    return values.dtype.kind == "i" or not any(
        np.any((np.floor(part) < part) | (abs(part) > 9e18)) for part in parts
    )


def _typed(column: Column, integers: list[str], truths: set[str]) -> str:
    """Return the SQL for a column's values. A yes/no column is text, unless it is in `truths`."""
    sql_type = _sql_type(column, integers)
    cast = f"try_cast({identifier(column.name)} as {sql_type})"
    if sql_type == "text" and column.true_label and column.name in truths:
        return f"coalesce(try_cast({cast} as boolean), {cast} = {string(column.true_label)})"
    return cast


def _sql_type(column: Column, integers: list[str]) -> str:
    if column.kind in (Kind.NUMERIC, Kind.EMPTY):
        return "bigint" if column.name in integers else "double"
    if column.kind is Kind.BOOLEAN and {c.lower() for c in column.categories} <= {"true", "false"}:
        return "boolean"
    return "timestamp" if column.kind is Kind.DATE else "text"


def _check_length(table: Table, root: Node, names: dict[str, str]) -> None:
    """Refuse an expression that could fill the memory, such as replacements of replacements."""
    if not any(_function(node) in _LENGTHENING for node in _nodes(root)):
        return

    @cache
    def longest(reference: str) -> float:
        cells = table.frame[names[reference]]
        if cells.dtype.kind in "fiM":
            return 30
        texts = cells.cat.categories.to_series() if cells.dtype == "category" else cells
        return float(np.nan_to_num(texts.str.len().max()))

    if _length(root, longest) > _LONGEST_RESULT:
        raise RefusedError(
            f"The expression could make a text of over {_LONGEST_RESULT:,} characters. "
            "Split it into steps, or replace less."
        )


def _length(node: Node, longest: Callable[[str], float]) -> float:
    """Return about the most characters that a node's value can have."""
    if node["class"] == "COLUMN_REF":
        return longest(node["column_names"][0])
    if (constant := _constant(node)) is not None:
        return len(constant)
    children = list(_children(node))
    sizes = [_length(child, longest) for child in children]
    known = [_constant(child) for child in children]
    match _function(node), sizes:
        case "replace", [text, _, new]:
            return text * max(1, new / len(known[1] or "."))
        case "regexp_replace", [text, _, new, *flags]:
            groups = new if known[2] is None else known[2].count("\\")
            return text * (1 + groups) + new * (text + 1 if flags else 1)
        case "lpad" | "rpad", [_, _, _]:
            return float(known[1]) if known[1] and known[1].isdecimal() else math.inf
        case "concat_ws", [separator, *rest]:
            return sum(rest) + separator * len(rest)
        case "nullif" | "strftime", _:  # DuckDB writes the first argument of nullif out twice.
            return 2 * sum(sizes)
    return sum(sizes) if _function(node) in (*_AS_TEXT, "list_value") else max(sizes, default=0)


def _constant(node: Node) -> str | None:
    return str(node["literal"].get("text", "")) if node["class"] == "CONSTANT" else None
