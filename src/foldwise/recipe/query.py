"""SQL that makes one column from others. The same text is run, printed and pickled."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import itemgetter, methodcaller
from typing import TYPE_CHECKING, Any, TypeAlias

import pandas as pd
import pyarrow as pa

from foldwise.codegen.call import Call, call
from foldwise.codegen.literals import literal
from foldwise.codegen.source import Code, Source
from foldwise.recipe.distinct import Codes, by_row, distinct_rows

if TYPE_CHECKING:
    import duckdb

Function: TypeAlias = Callable[[Any], Any]
Chain: TypeAlias = Callable[[Sequence[Function]], Function]
"""Makes one picklable function of several, each of which gets the result of the one before."""

_SQL_FUNCTION = '''\
def sql(rows, *stages):
    """Return the column that some SQL makes of each row."""
    relation = duckdb.from_df(rows)
    for stage in stages:
        relation = relation.project(stage)
    return relation.df()["value"].set_axis(rows.index)

'''


@dataclass(frozen=True)
class Query:
    """Projections of `columns`, each of the one before. The last gives a column named value."""

    columns: tuple[str, ...]
    stages: tuple[str, ...]
    dtype: str
    """The result's, in pandas."""

    def run(self, frame: pd.DataFrame) -> pd.Series[Any]:
        """Return the value for each row."""
        return by_row(*self.run_distinct(frame), frame.index)

    def run_distinct(self, frame: pd.DataFrame) -> tuple[pd.Series[Any], Codes | None]:
        """Return the values of the distinct rows and each row's code, or all values and None."""
        # Arithmetic is quicker than finding the repeats. Work on text is not.
        has_text = self._casts or any(frame[name].dtype.kind == "O" for name in self.columns)
        repeats = distinct_rows(frame, self.columns) if has_text else None
        codes, rows = repeats or (None, frame)
        with connection() as cursor:
            found = self._relation(cursor, rows).to_arrow_table().column(0)
        return found.to_pandas().astype(self.dtype), codes

    def sql_type(self, frame: pd.DataFrame) -> str:
        """Return the name of the result's type in DuckDB, without computing a value."""
        with connection() as cursor:
            return str(self._relation(cursor, frame.iloc[:0]).types[0])

    def _relation(self, cursor: duckdb.DuckDBPyConnection, frame: pd.DataFrame) -> Any:
        cells = {name: pa.array(frame[name], from_pandas=True) for name in self.columns}
        relation = cursor.from_arrow(pa.table(cells))
        for stage in self.stages:
            relation = relation.project(stage)
        return relation

    def call(self, frame: str) -> Call:
        """Return the script's call for the values, given the variable that holds the rows."""
        return call(":sql", Code(f"{frame}[{literal(self.columns)}]"), *self.stages)

    def assign(self, source: Source, frame: str, name: str, depth: int = 0) -> str:
        """Return the script's statement that makes the values the column `name` of `frame`."""
        statement = source.assign(f"{frame}[{literal(name)}]", self.call(frame), depth)
        return statement + "".join(f".astype({literal(dtype)})" for dtype in self._casts)

    def portable(self, chain: Chain) -> Function:
        """Return a function from rows to values, made only of DuckDB's and Python's own."""
        import duckdb

        return chain(
            [
                itemgetter(list(self.columns)),
                duckdb.from_df,
                *(methodcaller("project", stage) for stage in self.stages),
                methodcaller("df"),
                itemgetter("value"),
                *(methodcaller("astype", dtype) for dtype in self._casts),
            ]
        )

    @property
    def _casts(self) -> tuple[str, ...]:
        """DuckDB gives pandas a column of missing text as objects."""
        return {"category": ("str", "category"), "str": ("str",)}.get(self.dtype, ())


def sql_function(source: Source) -> str:
    """Return the definition that `Query.call` needs in a script."""
    source.add_imports(["import duckdb"])
    return _SQL_FUNCTION


def connection() -> duckdb.DuckDBPyConnection:
    """Return a connection for one thread, which can reach no file, network or extension."""
    return _database().cursor()


@cache
def _database() -> duckdb.DuckDBPyConnection:
    import duckdb

    return duckdb.connect(
        config={
            "enable_external_access": False,
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "threads": 1,  # a pool of threads would not survive the fork of a worker
            "lock_configuration": True,
        }
    )


def identifier(name: str) -> str:
    """Return a column's name in SQL's quotes."""
    return '"' + name.replace('"', '""') + '"'


def string(text: str) -> str:
    """Return text as an SQL constant."""
    return "'" + text.replace("'", "''") + "'"


def cause(error: Exception) -> str:
    """Return the first sentence of one of DuckDB's errors, without its heading."""
    line = re.sub(r"^[\w ]+ Error: ", "", str(error).partition("\n")[0])
    return line.partition(". You might")[0].rstrip(".")
