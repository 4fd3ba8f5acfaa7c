"""Code that loads a database's rows, or a statistics package's file, as the reader did."""

import inspect
from collections.abc import Callable, Sequence
from typing import Any

from foldwise.codegen.literals import literal
from foldwise.codegen.source import Source, packed
from foldwise.datasets.formats import statistical
from foldwise.datasets.formats.duck import duckdb_file, duckdb_rows
from foldwise.datasets.formats.postgres import postgres_connection
from foldwise.datasets.formats.r_data import r_tables, r_values
from foldwise.datasets.formats.values import text_column
from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table

FORMATS = ("sqlite", "duckdb", "postgres", "r", *statistical.FORMATS)

_CHANGED = (
    "The database's rows have changed, so the scores may not be the run's. "
    "Export again, or remove this check to use them anyway."
)


def load_stored(source: Source, table: Table, path: str, variable: str) -> list[str]:
    """Return statements that set `variable` to all of the source's columns, by position."""
    layout = table.layout
    query, encoding = literal(layout.query), literal(layout.encoding)
    source.add_imports(["from typing import Any", "import pyarrow as pa"])
    functions: list[Callable[..., Any]]
    columns = "zip(*rows)"
    match layout.format:
        case "duckdb":
            return [
                *_defined([duckdb_file, duckdb_rows]),
                f"rows = duckdb_rows(duckdb_file({path}), {query})",
                f"{variable} = flat_frame(rows.to_arrow_table())",
            ]
        case "sqlite":
            source.add_imports(["import sqlite3", "from pathlib import Path"])
            functions = []
            lines = [
                f'uri = Path({path}).absolute().as_uri() + "?immutable=1"',
                "database = sqlite3.connect(uri, uri=True)",
                'database.text_factory = lambda text: text.decode(errors="replace")',
                f"rows = database.execute({query}).fetchall()",
                "database.close()",
            ]
        case "postgres":
            source.add_imports(["import hashlib"])
            functions = [postgres_connection]
            lines = [
                f'with postgres_connection({path}) as database, database.cursor("rows") as cursor:',
                f"    rows = cursor.execute({query}).fetchall()",
                'digest = hashlib.sha256("".join(map(repr, rows)).encode()).hexdigest()',
                f"if digest != {literal(layout.digest)}:",
                f"    raise RuntimeError({literal(_CHANGED)})",
            ]
        case "r":
            source.add_imports(["import numpy as np"])
            functions = [r_tables, r_values]
            lines = [f"columns = r_tables({path}, {encoding})[{literal(layout.table)}]"]
            columns = "(r_values(values) for _, values, _ in columns)"
        case format:
            source.add_imports(["import numpy as np"])
            functions = [statistical.stored_columns]
            lines = [f"columns = stored_columns({path}, {literal(format)}, encoding={encoding})"]
            columns = "columns"
    source.add_imports(["import pyarrow.compute as pc"])
    return [
        *_defined([*functions, text_column]),
        *lines,
        f"texts = [text_column(values).to_pandas() for values in {columns}]",
        f"{variable} = pd.concat(texts, axis=1, ignore_index=True)",
    ]


def label_codes(table: Table, wanted: Sequence[str], variable: str) -> list[str]:
    """Return statements that put value labels in place of codes."""
    lines = []
    for (name, column), position in zip(table.columns.items(), table.layout.positions, strict=True):
        labels = table.layout.value_labels.get(position)
        if labels and name in wanted and column.kind not in (Kind.NUMERIC, Kind.DATE):
            cells = f"{variable}[{literal(name)}]"
            pairs = (f"{literal(code)}: {literal(label)}" for code, label in labels.items())
            lines += [packed("labels = {", pairs, "}"), f"{cells} = {cells}.replace(labels)"]
    return lines


def _defined(functions: Sequence[Callable[..., Any]]) -> list[str]:
    return [inspect.getsource(function) + "\n" for function in functions]
