"""DuckDB files, which are only ever read."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

import pyarrow as pa

from foldwise.datasets.formats.columnar import arrow_rows
from foldwise.datasets.formats.database import failure, identifier, selection, share_done
from foldwise.datasets.raw import RawTable, ReadRequest, batch_rows
from foldwise.datasets.source.memory import free_memory

_TABLES = """select table_schema, table_name from information_schema.tables
    where table_catalog = current_database() order by table_schema != 'main', 1, 2"""


def duckdb_file(path: Any, memory: Any = None) -> Any:
    """Return a connection that can read one DuckDB file, and reach nothing else."""
    import duckdb

    off = ["autoinstall_known_extensions", "autoload_known_extensions"]
    config: Any = dict.fromkeys([*off, "python_enable_replacements"], False)
    config |= {"temp_directory": ""} | ({"memory_limit": f"{memory}B"} if memory else {})
    database = duckdb.connect(config=config)
    quoted = str(path).replace("'", "''")
    database.execute(f"attach '{quoted}' as source (type duckdb, read_only); use source")
    database.execute("set enable_progress_bar = false; set timezone = 'UTC'")
    database.execute("set enable_external_access = false; set lock_configuration = true")
    return database


def duckdb_rows(database: Any, query: Any) -> Any:
    """Return a query's rows, with intervals as seconds and short floats as they are printed."""
    rows = database.sql(query)
    casts = {"INTERVAL": "epoch(#{})", "FLOAT": "#{}::varchar::double"}
    if casts.keys().isdisjoint(map(str, rows.types)):
        return rows
    values = [casts.get(str(kind), "#{}").format(n) for n, kind in enumerate(rows.types, 1)]
    names = [name.replace('"', '""') for name in rows.columns]
    return rows.project(", ".join(map('{} as "{}"'.format, values, names)))


def read_duckdb(request: ReadRequest) -> RawTable:
    """Stream a table or a query."""
    import duckdb

    origin, options = request.origin, request.options
    origin.resources.enter_context(_reported(request))
    database = duckdb_file(origin.as_file(), max(free_memory() // 2, 2**26))
    origin.resources.enter_context(closing(database))
    tables = {
        table if schema == "main" else f"{schema}.{table}": identifier(schema, table)
        for schema, table in database.execute(_TABLES).fetchall()
    }
    name, layout = selection(origin.name, "duckdb", tables, options)
    statements = database.extract_statements(layout.query)
    if [each.type for each in statements] != [duckdb.StatementType.SELECT]:
        raise failure(name, "it is not allowed", options)
    total = database.sql(layout.query).count("*").fetchall()[0][0] if layout.table else None
    rows = duckdb_rows(database, layout.query)
    reader = rows.to_arrow_reader(batch_rows(len(rows.columns)))

    def pieces() -> Iterator[tuple[pa.RecordBatch, float]]:
        count = 0
        try:
            for piece in reader:
                count += piece.num_rows
                yield piece, share_done(count, total)
        except (OSError, pa.ArrowInvalid) as error:  # Arrow passes on DuckDB's errors as these.
            raise failure(name, error, options) from None

    raw = arrow_rows(request, "duckdb", reader.schema, pieces())
    raw.name, raw.layout = name, replace(layout, nested=raw.layout.nested)
    return raw


@contextmanager
def _reported(request: ReadRequest) -> Iterator[None]:
    import duckdb

    try:
        yield
    except duckdb.Error as error:
        raise failure(request.origin.name, error, request.options) from None
