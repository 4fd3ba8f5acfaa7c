"""The derive step: a new column from an expression."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import replace
from operator import methodcaller
from typing import Any

import msgspec
import numpy as np
import pandas as pd
import pyarrow as pa

from foldwise.codegen.source import Source
from foldwise.datasets.cells import Distinct
from foldwise.datasets.kinds.levels import is_free_text, remembered, respellings
from foldwise.datasets.kinds.rules import ColumnRules, FileLocale, options_within, rules_for
from foldwise.datasets.names import fold, tidy_name
from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.table import LIMIT, Column, Note, Table
from foldwise.errors import InputError
from foldwise.recipe.distinct import Codes, by_row
from foldwise.recipe.expression import EXACT_BELOW, Expression, check_expression
from foldwise.recipe.query import Chain, Function, Query, cause, string
from foldwise.recipe.spec import Derive
from foldwise.text.wording import counted

_NUMBER = re.compile(r"\w*INT(EGER)?|DOUBLE|FLOAT|DECIMAL\(.*\)")
_KINDS = {"BOOLEAN": Kind.BOOLEAN, "DATE": Kind.DATE, "TIMESTAMP": Kind.DATE, "VARCHAR": Kind.TEXT}
_DTYPES = {Kind.NUMERIC: "float64", Kind.DATE: "datetime64[us]", Kind.TEXT: "str"}
_NUMBER_AS_TEXT = (
    f"case when value = trunc(value) and abs(value) < {EXACT_BELOW} then value::bigint::text "
    "when isfinite(value) then value::text end"
)


class Derived(msgspec.Struct, frozen=True, kw_only=True, tag=True):
    """A derive step as it was resolved, so that new rows get the same column."""

    asked: Derive
    column: Column
    query: Query
    failures: Query
    """Of rows that have no value: whether that is a failure, and not just a missing input."""
    rows: int = 0
    missed: int = 0
    """The table's rows, and on how many of them the expression failed."""

    @property
    def inputs(self) -> tuple[str, ...]:
        return self.query.columns

    @property
    def outputs(self) -> dict[str, Column]:
        return {self.column.name: self.column}

    def apply(self, frame: pd.DataFrame, lookups: Mapping[str, Table]) -> tuple[pd.DataFrame, int]:
        """Return the new column, and on how many rows the expression failed."""
        values = self.query.run(frame)
        return values.to_frame(self.column.name), self.count_failures(frame, values)

    def count_failures(self, frame: pd.DataFrame, values: pd.Series[Any]) -> int:
        if not (missing := values.isna()).any():
            return 0
        return int(self.failures.run(frame.loc[missing, list(self.inputs)]).sum())

    def note(self, missed: int, rows: int) -> Note | None:
        """Return what the user should know, given what `apply` counted."""
        message = (
            f"{self.column.name} is missing in {counted(missed, 'row')} of {rows:,}, where its "
            "expression fails or is not finite."
        )
        return Note(message=message, option="derive", column=self.column.name) if missed else None

    def code(self, source: Source, frame: str, depth: int) -> list[str]:
        """Return the script's statements."""
        return [self.query.assign(source, frame, self.column.name, depth)]

    def portable(self, chain: Chain, lookups: Mapping[str, Table]) -> list[Function]:
        """Return functions from rows to rows, for a model that is loaded without foldwise."""
        return [methodcaller("assign", **{self.column.name: self.query.portable(chain)})]


def derive(table: Table, asked: Derive, reading: ReadOptions) -> tuple[Derived, pd.DataFrame]:
    """Return the step and its column. A name that the table has replaces that column.

    The reading options that name the column, such as `kind`, hold for it too.
    """
    try:
        expression = check_expression(table, asked.expression)
        step, values = evaluate(expression, table, asked, reading)
        if step.missed and values.isna().all():
            raise InputError(f"It fails on every row: {first_failure(expression, table.frame)}.")
    except InputError as error:
        raise InputError(f"Cannot derive {asked.name}. {error}", "derive") from None
    return step, values.to_frame(step.column.name)


def evaluate(
    expression: Expression, table: Table, asked: Derive, reading: ReadOptions
) -> tuple[Derived, pd.Series[Any]]:
    """Return the step and its values, though the expression may fail on every row."""
    import duckdb

    name = _name(table, asked.name)
    rules = rules_for([name], options_within(reading, [name]), FileLocale(), table.name)[name]
    query, kind = _query(expression, rules)
    try:
        values, codes = query.run_distinct(table.frame)
    except duckdb.Error as error:
        raise InputError(f"{cause(error)}.") from None
    if kind is Kind.TEXT and rules.kind is None and not _is_free_text(values, codes):
        kind, query = Kind.CATEGORY, replace(query, dtype="category")
        values = values.astype("category")
    values = by_row(values, codes, table.frame.index)
    if rules.merge and kind is Kind.CATEGORY and (merged := respellings(values.dropna().unique())):
        cases = " ".join(f"when {string(old)} then {string(new)}" for old, new in merged.items())
        query = replace(
            query, stages=(*query.stages, f"case value {cases} else value end as value")
        )
        values = query.run(table.frame)

    column = Column(name=name, kind=kind, true_label="true" if kind is Kind.BOOLEAN else None)
    if query.dtype == "category":
        column = replace(column, categories=remembered(list(values.cat.categories)))
    step = Derived(asked=asked, column=column, query=query, failures=_failures(expression))
    return msgspec.structs.replace(step, missed=step.count_failures(table.frame, values)), values


def first_failure(expression: Expression, frame: pd.DataFrame) -> str:
    """Return why an expression fails on some of the rows."""
    import duckdb

    try:
        expression.query(f"{expression.sql}::text as value", dtype="str").run(frame)
    except duckdb.Error as error:
        return cause(error)
    return "the result is not a finite number"


def _name(table: Table, given: str) -> str:
    name = tidy_name(given) or given
    same = (own for own in table.columns if fold(own) == fold(name))
    return name if name in table.columns else next(same, name)


def _is_free_text(values: pd.Series[Any], codes: Codes | None) -> bool:
    if not values.count():
        return False
    column = Distinct.of(pa.chunked_array(pa.array(values)))
    if codes is not None:
        counts = np.bincount(column.codes, weights=np.bincount(codes)).astype(np.int64)
        column = replace(column, counts=counts)
    return is_free_text(column)


def _query(expression: Expression, rules: ColumnRules) -> tuple[Query, Kind]:
    """Return the query whose values are of one of our kinds, and that kind."""
    stages, found = [f"try{expression.sql}"], expression.type
    if found == "INTERVAL":
        stages, found = [f"try(epoch{expression.sql} / 86400)"], "DOUBLE"
    own = Kind.NUMERIC if _NUMBER.fullmatch(found) else _KINDS.get(found)
    if own is None:
        hint = " Take one item of the list, such as [1]." * found.endswith("]")
        raise InputError(f"Its result must be a number, text, a date or true/false.{hint}")
    kind = rules.kind or own
    if kind is Kind.NUMERIC:
        if found != "DOUBLE":
            stages.append("try_cast(value as double)")
        stages.append(f"case when abs(value) < {LIMIT:g} then value end")
    elif kind is Kind.DATE:
        stages.append("try_cast(value as timestamp)")
        stages.append("case when year(value) between 1 and 9999 then value end")
    elif kind is Kind.BOOLEAN:
        stages.append("try_cast(value as boolean)::text")
    else:
        stages.append(_NUMBER_AS_TEXT if own is Kind.NUMERIC else "nullif(trim(value::text), '')")
    stages += [
        f"case when value = try_cast({string(token)} as {_sql_type(kind)}) then null else value end"
        for token in sorted(rules.na.added)
    ]
    named = (f"{stage} as value" for stage in stages)
    return expression.query(*named, dtype=_DTYPES.get(kind, "category")), kind


def _sql_type(kind: Kind) -> str:
    return {Kind.NUMERIC: "double", Kind.DATE: "timestamp"}.get(kind, "text")


def _failures(expression: Expression) -> Query:
    """`try` gives null for an error, and so does not tell it from a missing value by itself."""
    if _NUMBER.fullmatch(expression.type):
        test = f"coalesce(not abs({expression.sql}::double) < {LIMIT:g}, false)"
    else:
        test = f"length(coalesce({expression.sql}::text, '')) < 0"
    return expression.query(f"coalesce(try({test}), true) as value", dtype="bool")
