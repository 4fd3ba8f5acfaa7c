"""What databases share: choosing a table or a query, and fetching its rows in batches."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any

from foldwise.datasets.formats.values import text_cells
from foldwise.datasets.names import fold
from foldwise.datasets.raw import RawBatch, RawTable, batch_rows
from foldwise.datasets.reading import ReadOptions, TableChoiceError
from foldwise.datasets.table import Layout
from foldwise.errors import InputError, suggest
from foldwise.text.wording import counted, listed

_FIRST_ROWS = 100
_BATCH_BYTES = 2**24


def choose_table(name: str, tables: Sequence[str], wanted: str | None) -> str:
    """Return the table that the user names, in any letter case, or else the only one."""
    if not tables:
        raise InputError(f"{name} holds no tables.", "file")
    if wanted is None and len(tables) == 1:
        return tables[0]
    if wanted is None:
        message = (
            f"{name} holds {counted(len(tables), 'table')}: {listed(tables, 25)}. "
            f"Choose one with --table NAME, or as in {name}#{tables[0]}."
        )
    elif alike := [own for own in tables if fold(own) == fold(wanted)]:
        return wanted if wanted in alike else alike[0]
    else:
        message = f'{name} has no table "{wanted}". {suggest(wanted, tables)}'
    raise TableChoiceError(message, tables)


def selection(
    name: str, format: str, tables: Mapping[str, str], options: ReadOptions
) -> tuple[str, Layout]:
    """Return the name and layout of what is to be read. `tables` gives each one's SQL."""
    if options.query:
        return name, Layout(format=format, tables=tuple(tables), query=options.query)
    table = choose_table(name, list(tables), options.table)
    query = f"select * from {tables[table]}"
    return f"{name}#{table}", Layout(format=format, table=table, tables=tuple(tables), query=query)


def identifier(*parts: str) -> str:
    """Return a name in SQL's quotes."""
    return ".".join('"{}"'.format(part.replace('"', '""')) for part in parts)


def failure(name: str, cause: object, options: ReadOptions) -> InputError:
    """Return a database's error as an input error."""
    words = " ".join(str(cause).partition("\nLINE ")[0].split()).rstrip(".")
    if options.query:
        advice = "A query is one SELECT statement, which reads only this database."
        return InputError(f"The query on {name} failed: {words}. {advice}", "query")
    return InputError(f"{name} cannot be read: {words}.", "file")


def share_done(rows: int, total: int | None) -> float:
    """Return the share that is read. A query's length is unknown, so a little always remains."""
    return min(rows / max(total, 1), 1) if total is not None else rows / (rows + _FIRST_ROWS)


def fetched_batches(
    fetch: Callable[[int], Sequence[Any]], raw: RawTable, total: int | None
) -> Iterator[RawBatch]:
    """Yield a cursor's rows as text, in batches of a bounded size."""
    step, count = _FIRST_ROWS, 0
    while rows := fetch(step):
        count += len(rows)
        cells = text_cells(zip(*rows, strict=True), raw)
        yield RawBatch(cells, 1 if len(rows) < step else share_done(count, total))
        step = min(batch_rows(len(raw.header)), _BATCH_BYTES * len(rows) // cells.nbytes + 1)
