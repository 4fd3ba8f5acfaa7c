"""PostgreSQL, by URL, in a read-only transaction."""

import hashlib
import os
import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import replace
from typing import Any

from foldwise.datasets.formats.database import failure, fetched_batches, identifier, selection
from foldwise.datasets.location import passwords_of
from foldwise.datasets.raw import RawTable
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.source.limits import enough_memory
from foldwise.demo_guard import refuse_if_confined
from foldwise.errors import InputError

_TABLES = """
    select nspname, relname, pg_table_is_visible(c.oid), (
        select string_agg(quote_ident(attname), ', ' order by array_position(conkey, attnum))
        from pg_constraint join pg_attribute on attrelid = conrelid and attnum = any(conkey)
        where conrelid = c.oid and contype = 'p')
    from pg_class c join pg_namespace n on n.oid = relnamespace
    where relkind in ('r', 'v', 'm', 'p', 'f') and not relispartition
        and nspname !~ '^(pg_|information_schema$)' and has_table_privilege(c.oid, 'select')
    order by 3 desc, 1, 2"""
_CONNECT_SECONDS = 15


def postgres_connection(url: Any, **settings: Any) -> Any:
    """Return a read-only connection that gives values as text, and rows in a steady order.

    Without a password, the driver takes it from PGPASSWORD or ~/.pgpass.
    """
    import psycopg
    from psycopg.types.string import TextLoader

    url = "postgresql://" + url.partition("://")[2]
    database = psycopg.connect(url, client_encoding="utf8", **settings)
    database.read_only = True
    for kind in database.adapters.types:
        for oid in filter(None, (kind.name != "bool" and kind.oid, kind.array_oid)):
            database.adapters.register_loader(oid, TextLoader)
    database.execute(
        "set local datestyle = iso; set local timezone = 'UTC'; set local extra_float_digits = 1;"
        "set local intervalstyle = iso_8601; set local synchronize_seqscans = off"
    )
    return database


@contextmanager
def open_postgres(url: str, options: ReadOptions) -> Iterator[RawTable]:
    """Stream a table, in the order of its primary key, or a query. `url` has no password."""
    refuse_if_confined("connect to a database")
    try:
        import psycopg
    except ImportError:
        advice = "Install it with: pip install 'foldwise[postgres]'"
        raise InputError(f"Reading from PostgreSQL needs psycopg. {advice}", "file") from None

    with enough_memory(url), closing(_connect(url)) as database:
        try:
            yield _read(database, options)
        except psycopg.Error as error:
            raise failure(url, error.diag.message_primary or error, options) from None


def _connect(url: str) -> Any:
    import psycopg

    settings: dict[str, Any] = dict(passwords_of(url))
    if "connect_timeout" not in url and "PGCONNECT_TIMEOUT" not in os.environ:
        settings["connect_timeout"] = _CONNECT_SECONDS
    try:
        given = psycopg.conninfo.conninfo_to_dict("postgresql://" + url.partition("://")[2])
        if "sslkeylogfile" in given:
            raise InputError("A URL may not set sslkeylogfile, which writes a file.", "file")
        return postgres_connection(url, **settings)
    except (psycopg.Error, UnicodeError) as error:
        cause = re.sub(r"(?s)^connection failed: |\n.*", "", str(error)).rstrip(". ")
    advice = "Check the URL, and that the server runs."
    if "password" in cause:
        advice = "Give the password in PGPASSWORD, in ~/.pgpass or in the URL."
    # Raised here, so that the driver's error and its connection are not kept as its context.
    raise InputError(f"Cannot connect to {url}: {' '.join(cause.split())}. {advice}", "file")


def _read(database: Any, options: ReadOptions) -> RawTable:
    tables = {}
    for schema, table, visible, key in database.execute(_TABLES):
        own = table if visible else f"{schema}.{table}"
        tables[own] = identifier(schema, table) + (f" order by {key}" if key else "")
        if options.table == f"{schema}.{table}":
            options = replace(options, table=own)
    name, layout = selection(database.info.dbname, "postgres", tables, options)
    # A cursor on the server takes one SELECT and nothing else, and sends a batch at a time.
    cursor = database.cursor("rows")
    digest = hashlib.sha256()

    def fetch(count: int) -> Sequence[Any]:
        rows: Sequence[Any] = cursor.fetchmany(count)
        digest.update("".join(map(repr, rows)).encode())
        if not rows:
            raw.layout = replace(raw.layout, digest=digest.hexdigest())
            cursor.close()
        return rows

    cursor.execute(layout.query)
    columns = cursor.description or ()
    header = [column.name for column in columns]
    raw = RawTable(name=name, header=header, batches=iter(()), layout=layout)
    fractions = {database.adapters.types[kind].oid for kind in ("float4", "float8", "numeric")}
    raw.fractional = {at for at, column in enumerate(columns) if column.type_code in fractions}
    raw.batches = fetched_batches(fetch, raw, None) if header else iter(())
    return raw
