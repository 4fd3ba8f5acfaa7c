"""SQLite files, which are only ever read."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from foldwise.datasets.formats.database import failure, fetched_batches, identifier, selection
from foldwise.datasets.raw import RawTable, ReadRequest
from foldwise.datasets.source.limits import MAX_ROW_CHARACTERS

_TABLES = r"""select name from sqlite_master
    where type in ('table', 'view') and name not like 'sqlite\_%' escape '\' order by name"""
_READING = (sqlite3.SQLITE_SELECT, sqlite3.SQLITE_READ, sqlite3.SQLITE_RECURSIVE)
_OF_VIRTUAL_TABLES = (
    (sqlite3.SQLITE_UPDATE, "sqlite_master"),
    (sqlite3.SQLITE_PRAGMA, "data_version"),
)
"""What SQLite asks leave for when it opens json_each or a full-text table. Neither writes."""
_WAL_MODE = b"\x02"


def read_sqlite(request: ReadRequest) -> RawTable:
    """Stream a table or a query. SQLite's columns have no fixed type, so they are read as text."""
    origin, options = request.origin, request.options
    origin.resources.enter_context(_reported(request))
    database = origin.resources.enter_context(closing(sqlite3.connect(_uri(request), uri=True)))
    database.text_factory = lambda text: text.decode(errors="replace")
    database.execute("pragma query_only = on")
    database.execute("pragma trusted_schema = off")
    database.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)
    database.setlimit(sqlite3.SQLITE_LIMIT_LENGTH, MAX_ROW_CHARACTERS)
    database.set_authorizer(_authorize)
    database.set_progress_handler(lambda: None, 100_000)  # Lets Ctrl+C stop a long query.

    tables = {table: identifier(table) for (table,) in database.execute(_TABLES)}
    name, layout = selection(origin.name, "sqlite", tables, options)
    total = None
    if layout.table:
        (total,) = database.execute(f"select count(*) from {tables[layout.table]}").fetchone()
    cursor = database.execute(layout.query)
    if cursor.description is None:
        raise failure(name, "it gives no rows", options)
    header = [column[0] for column in cursor.description]
    raw = RawTable(name=name, header=header, batches=iter(()), layout=layout)
    raw.batches = fetched_batches(cursor.fetchmany, raw, total)
    return raw


def _uri(request: ReadRequest) -> str:
    """Return how to open the file so that SQLite makes and changes no file beside it."""
    origin = request.origin
    path = origin.as_file()
    if origin.open().read(19)[18:] != _WAL_MODE:
        return f"{path.as_uri()}?mode=ro"
    if not Path(f"{path}-wal").exists():
        return f"{path.as_uri()}?immutable=1"
    if Path(f"{path}-shm").exists():
        return f"{path.as_uri()}?mode=ro&readonly_shm=1"
    # The log holds the latest rows, and reading it needs an index file beside it.
    copy = origin.copy()
    shutil.copyfile(f"{path}-wal", f"{copy}-wal")
    return f"{copy.as_uri()}?mode=ro"


def _authorize(action: int, first: str | None, second: str | None, *_: str | None) -> int:
    if action == sqlite3.SQLITE_FUNCTION:
        allowed = second not in ("load_extension", "fts3_tokenizer")
    else:
        allowed = action in _READING or (action, first) in _OF_VIRTUAL_TABLES
    return sqlite3.SQLITE_OK if allowed else sqlite3.SQLITE_DENY


@contextmanager
def _reported(request: ReadRequest) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        if getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_INTERRUPT:
            raise KeyboardInterrupt from None
        raise failure(request.origin.name, error, request.options) from None
