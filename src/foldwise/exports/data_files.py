"""The files that exported code reads: the run's own if they still hold its data, or else copies."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from foldwise.datasets.read import read_table
from foldwise.datasets.table import Layout, Table
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.problem.where import parse_condition
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun
from foldwise.text.wording import counted, listed


@dataclass(frozen=True, eq=False, kw_only=True)
class DataFile:
    """A table, and the file that the code reads it from."""

    table: Table
    columns: tuple[str, ...]
    """Those that the code needs."""
    path: Path
    digest: str
    """The file's SHA-256."""
    copy: bytes | None = None
    """The content of a Parquet copy that is yet to be written to `path`."""
    note: str = ""
    """Of a copy: why there is one, and what it holds."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DataUse:
    """What of a run's tables its code needs. Rows count on from the table into any test table."""

    columns: Collection[str]
    copied_columns: Collection[str]
    """Those that a copy needs, which holds only `rows` and so is not filtered again."""
    rows: Array
    added: Mapping[str, Array] = field(default_factory=dict)
    """More columns for a copy, with a value for every row."""


def data_files_of(run: StoredRun, beside: Path | None) -> list[DataFile]:
    """Return the run's table and any test table, each with the file that the code will read.

    If either file is gone or changed, both tables are copied, to go beside the file `beside`.
    """
    tables = list(filter(None, (run.table(), run.test_table())))
    used = run.analysis.data_used(run)
    origins: list[DataFile] = []
    for table, file in zip(tables, (run.spec.file, run.spec.test_file), strict=False):
        found = _original(run, used, table, file, origins[0].table if origins else None)
        if isinstance(found, DataFile):
            origins.append(found)
        elif beside is None:
            raise InputError(
                f"{found}, so a copy must go beside the code. Export to a file.", "output"
            )
        else:
            return _copies(run, used, tables, beside.absolute(), found)
    return origins


def _original(
    run: StoredRun, used: DataUse, table: Table, file: str | None, like: Table | None
) -> DataFile | str:
    """Return the table's own file if it holds what the run used, or else the reason why not."""
    if table.layout.format in ("frame", "sample") or not file or file.startswith("/dev/"):
        return f"{table.name} has no file of its own"
    columns = tuple(
        name for name in (like or table).columns if name in used.columns and name in table.columns
    )
    try:
        if not Path(file).is_file():
            return f"{file} is gone"
        with Path(file).open("rb") as content:
            digest = hashlib.file_digest(content, "sha256").hexdigest()
        now = read_table(file, run.spec.reading, like=like)
    except (OSError, InputError):
        return f"{file} can no longer be read"
    names = list(columns)
    if now.columns.keys() >= set(names) and now.frame[names].equals(table.frame[names]):
        return DataFile(table=now, columns=columns, path=Path(file), digest=digest)
    return f"{file} has changed since the run"


def usual_data(run: StoredRun) -> DataUse:
    """Return the features, the columns that options name, and the rows that the run used."""
    problem: BaseProblem = run.problem()
    named = run.analysis.named_columns(problem.spec).values()
    columns = {*problem.features, *(name for names in named for name in names)}
    compared = {parse_condition(problem.table, text).column for text in problem.spec.where}
    return DataUse(columns=columns | compared, copied_columns=columns, rows=problem.train)


def _copies(
    run: StoredRun, used: DataUse, tables: list[Table], beside: Path, why: str
) -> list[DataFile]:
    columns = [name for name in tables[0].columns if name in used.copied_columns]
    rows, origins = used.rows, []
    for table, role, start in zip(
        tables, ("data", "test"), (0, len(tables[0].frame)), strict=False
    ):
        own = rows[(rows >= start) & (rows < start + len(table.frame))]
        names = [name for name in columns if name in table.columns]
        added = {name: values[own] for name, values in used.added.items()}
        frame = _taken(table, own - start, names).assign(**added)
        content, path = frame.to_parquet(index=False), beside.with_suffix(f".{role}.parquet")
        tested = " (test rows included)" if len(tables) == 1 and run.problem().rows.test else ""
        note = (
            f"{why}, so the code reads {path}, which only you can open. It holds the "
            f"{counted(len(own), 'row')}{tested} and {counted(len(names), 'column')} that the run "
            f"uses: {listed(names, 30)}."
        )
        origins.append(
            DataFile(
                table=replace(table, layout=Layout()),
                columns=tuple(names),
                path=path,
                digest=hashlib.sha256(content).hexdigest(),
                copy=content,
                note=note,
            )
        )
    return origins


def _taken(table: Table, rows: Array, names: list[str]) -> pd.DataFrame:
    frame = table.frame[names].iloc[rows]
    # Parquet would also store the levels that only other rows have.
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame
