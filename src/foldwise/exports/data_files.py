"""The files that exported code reads: the run's own if they still hold its data, or else copies."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd

from foldwise.analyses.supervised.script.groups import codes_column, needs_codes
from foldwise.datasets.read import read_table
from foldwise.datasets.table import Layout, Table
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.problem.where import parse_condition
from foldwise.engine.scoring.all_rows import target_conditions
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


def data_files_of(run: StoredRun, beside: Path | None) -> list[DataFile]:
    """Return the run's table and any test table, each with the file that the code will read.

    If either file is gone or changed, both tables are copied, to go beside the file `beside`.
    """
    tables = list(filter(None, (run.table(), run.test_table())))
    origins: list[DataFile] = []
    for table, file in zip(tables, (run.spec.file, run.spec.test_file), strict=False):
        found = _original(run, table, file, origins[0].table if origins else None)
        if isinstance(found, DataFile):
            origins.append(found)
        elif beside is None:
            raise InputError(
                f"{found}, so a copy must go beside the code. Export to a file.", "output"
            )
        else:
            return _copies(run, tables, beside.absolute(), found)
    return origins


def _original(run: StoredRun, table: Table, file: str | None, like: Table | None) -> DataFile | str:
    """Return the table's own file if it holds what the run used, or else the reason why not."""
    if table.layout.format in ("frame", "sample") or not file or file.startswith("/dev/"):
        return f"{table.name} has no file of its own"
    columns = tuple(name for name in _columns(run, filtered=False) if name in table.columns)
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


def _columns(run: StoredRun, *, filtered: bool) -> list[str]:
    """Return the columns that the code needs: fewer, if its rows are `filtered` beforehand."""
    problem = run.problem()
    spec, table, split = problem.spec, run.table(), problem.split
    if not filtered and (spec.drop_duplicates or split.copies):
        return list(table.columns)
    conditions = spec.fit_where if filtered else spec.where + spec.fit_where
    rule = run.result().baseline_rule
    used = {
        *problem.features,
        *spec.target,
        *(parse_condition(table, text).column for text in conditions),
        *(rule.series if rule else ()),
        *(split.group, split.time, spec.weight),
    }
    return [name for name in table.columns if name in used]


def _rows(run: StoredRun) -> Array:
    """Return the rows that are split, and those that are scored though --where trims them."""
    problem = run.problem()
    if not (trimming := target_conditions(problem)):
        return problem.all_rows
    others = tuple(text for text in problem.spec.where if text not in trimming)
    return np.union1d(
        problem.all_rows, usable_rows(problem.table, replace(problem.spec, where=others))[0]
    )


def _copies(run: StoredRun, tables: list[Table], beside: Path, why: str) -> list[DataFile]:
    problem, rows, columns = run.problem(), _rows(run), _columns(run, filtered=True)
    origins = []
    for table, role, start in zip(tables, ("data", "test"), (0, problem.own_rows), strict=False):
        own = rows[(rows >= start) & (rows < start + len(table.frame))]
        names = [name for name in columns if name in table.columns]
        frame = _with_groups(problem, _taken(table, own - start, names), own)
        content, path = frame.to_parquet(index=False), beside.with_suffix(f".{role}.parquet")
        tested = " (test rows included)" if len(tables) == 1 and len(problem.test) else ""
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


def _with_groups(problem: Problem, frame: pd.DataFrame, rows: Array) -> pd.DataFrame:
    """Add the groups as numbers, where they come from rows and columns that are not copied."""
    groups = problem.splitter.groups
    if groups is None or not needs_codes(problem):
        return frame
    return frame.assign(**{codes_column(problem): groups[rows]})
