"""The files that exported code reads: the run's own if they still hold its data, or else copies."""

from __future__ import annotations

import hashlib
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path

import pandas as pd

from foldwise.datasets.location import is_url, split_table
from foldwise.datasets.read import Source
from foldwise.datasets.reading import Kind
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.datasets.table import Layout, Table
from foldwise.engine.predictions import Array
from foldwise.engine.problem.base import BaseProblem
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.recipe.files import is_pattern
from foldwise.recipe.filter import all_of
from foldwise.recipe.join import Joined
from foldwise.recipe.name import renamed
from foldwise.recipe.read import read_other, read_parts
from foldwise.recipe.shaped import lookups_of, needed_for, source_of, steps_of
from foldwise.recipe.stack import columns_of, stack
from foldwise.runs.store.run import StoredRun
from foldwise.text.wording import counted, listed

_NO_FILE = ("frame", "sample")


@dataclass(frozen=True, eq=False, kw_only=True)
class ReadFile:
    """A file that the code reads, and its table before any step."""

    table: Table
    columns: tuple[str, ...]
    """The columns that the code needs."""
    path: Path
    digest: str
    """The file's SHA-256."""
    url: str | None = None
    """A database server, which the code reads in place of `path`."""
    copy: bytes | None = None
    """The content of a Parquet copy that is yet to be written to `path`."""
    note: str = ""
    """For a copy: why it was made, and what it holds."""


@dataclass(frozen=True, eq=False, kw_only=True)
class DataFile:
    """One of the run's tables, and the files that the code makes it from."""

    table: Table
    columns: tuple[str, ...]
    """The columns that the code needs, after the recipe's steps."""
    parts: tuple[ReadFile, ...]
    """The files to stack."""
    lookups: Mapping[str, tuple[ReadFile, ...]] = field(default_factory=dict)
    """The files of each table to join. A copy already has one row for each key."""
    features: tuple[str, ...] = ()
    conditions: tuple[str, ...] = ()
    """The row filters that the code applies."""

    @property
    def is_copy(self) -> bool:
        """Whether the code reads a copy, which holds only the rows that the run used."""
        return self.parts[0].copy is not None

    @property
    def files(self) -> list[ReadFile]:
        return [*self.parts, *(file for files in self.lookups.values() for file in files)]


@dataclass(frozen=True, eq=False, kw_only=True)
class DataUse:
    """The columns and rows that a script needs. Test-file rows are numbered after the table's."""

    columns: Collection[str]
    copied_columns: Collection[str]
    """The columns that a copy needs. It holds only `rows`, so it needs no filter columns."""
    rows: Array
    added: Mapping[str, Array] = field(default_factory=dict)
    """More columns for a copy, with a value for every row."""


def data_files_of(run: StoredRun, beside: Path | None) -> list[DataFile]:
    """Return the run's table and any test table, each with the files that the code will read.

    If one of their files is gone or changed, both tables are copied next to the path
    `beside`. A joined table is copied only if its own file is gone or changed.
    """
    tables = list(filter(None, (run.table(), run.test_table())))
    used, spec = run.analysis.data_used(run), run.spec
    origins: list[DataFile] = []
    try:
        for table, file in zip(tables, (spec.file, spec.test_file), strict=False):
            origins.append(_original(spec, used, table, file, tables[0] if origins else None))
    except _UnusableError as why:
        origins = _copies(run, used, tables, _place(beside, why), str(why))
    first = origins[0]
    steps = needed_for(first.table, first.columns)[0]
    joins = [step for step in steps if isinstance(step, Joined)]
    origins[0] = replace(
        first,
        lookups={step.lookup: _lookup(spec, step, tables[0], beside) for step in joins},
        features=run.problem().features,
        conditions=(*spec.where, *spec.fit_where),
    )
    return origins


class _UnusableError(Exception):
    """Says why the code cannot read a table from its own file."""


def _place(beside: Path | None, why: _UnusableError) -> Path:
    if beside is None:
        raise InputError(f"{why}, so a copy must go beside the code. Export to a file.", "output")
    return beside.absolute()


def _original(
    spec: Spec, used: DataUse, table: Table, file: str | None, like: Table | None
) -> DataFile:
    """Return the table with its own files, if they hold what the run used."""
    if table.layout.format in _NO_FILE or not file or file.startswith("/dev/"):
        raise _UnusableError(f"{table.name} has no file of its own")
    columns = [n for n in (like or table).columns if n in used.columns and n in table.columns]
    inputs = needed_for(table, columns)[1]
    _check_present([file, *(() if like else spec.recipe.append)])
    try:
        parts = read_parts(file, spec.reading, spec.recipe, like=like)
    except (OSError, InputError):
        if not is_url(file) or spec.recipe.append:
            raise _UnusableError(f"{file} can no longer be read") from None
        # The password may not be at hand, and the code checks the rows itself.
        parts = [(file, source_of(table))]
    now = stack([part for _, part in parts])
    if not _holds(now, source_of(table), inputs):
        raise _UnusableError(f"{file} has changed since the run")
    shaped = table if steps_of(table) else now
    return DataFile(table=shaped, columns=tuple(columns), parts=_read_files(parts, inputs))


def _lookup(spec: Spec, step: Joined, table: Table, beside: Path | None) -> tuple[ReadFile, ...]:
    stored, file = lookups_of(table)[step.lookup], step.asked.file
    try:
        _check_present([file])
        try:
            naming = partial(renamed, rename=step.names)
            parts = read_other(file, spec.reading, naming, {})
            other = stack([part for _, part in parts])
            now = step.prepare(other) if other.columns.keys() >= {*step.names.values()} else other
        except (OSError, InputError, TypeError):  # such as the mean of what is now text
            raise _UnusableError(f"{file} can no longer be read") from None
        if not _holds(now, stored, list(stored.columns)):
            raise _UnusableError(f"{file} has changed since the run")
        return _read_files(parts, list(step.names.values()))
    except _UnusableError as why:
        path = _place(beside, why).with_suffix(f".{step.lookup}.parquet")
        holds = f"{counted(len(stored.frame), 'row')} of {listed(step.outputs, 30)}, by key"
        return (_copy(stored, stored.frame, path, str(why), holds),)


def _check_present(files: Iterable[str]) -> None:
    for file, _ in map(split_table, files):
        if is_url(file):
            continue
        if file in SAMPLES or not Path(file).is_absolute():
            raise _UnusableError(f"{file} has no file of its own")
        if not (Path(file).is_file() or Path(file).is_dir() or is_pattern(file)):
            raise _UnusableError(f"{file} is gone")


def _holds(now: Table, then: Table, names: list[str]) -> bool:
    return now.columns.keys() >= set(names) and now.frame[names].equals(then.frame[names])


def _read_files(parts: list[tuple[Source, Table]], wanted: list[str]) -> tuple[ReadFile, ...]:
    stacked = columns_of([table for _, table in parts])
    files, empty = [], {name for name, column in stacked.items() if column.kind is Kind.EMPTY}
    for source, table in parts:
        location, _ = split_table(str(source))
        path, url = Path(location), location if is_url(location) else None
        digest = "" if url else _digest(path, table.layout)
        # An empty column adds nothing to a stack, and any one column gives a part its rows.
        filled = [n for n in table.columns if table.columns[n].kind is not Kind.EMPTY]
        names = [n for n in wanted if n in filled or (n in table.columns and n in empty)]
        columns = tuple(names or filled[:1])
        files.append(ReadFile(table=table, columns=columns, path=path, digest=digest, url=url))
    return tuple(files)


def _digest(path: Path, layout: Layout) -> str:
    if layout.query:
        logs = (Path(f"{path.resolve()}{ending}") for ending in ("-wal", ".wal"))
        if any(log.is_file() and log.stat().st_size for log in logs):
            raise _UnusableError(f"{path} has changes that are still in its log")
        if layout.compression:
            raise _UnusableError(f"{path} is a packed database")
    with path.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()


def usual_data(run: StoredRun) -> DataUse:
    """Return the features, the columns that options name, and the rows that the run used."""
    problem: BaseProblem = run.problem()
    named = run.analysis.named_columns(problem.spec).values()
    columns = {*problem.features, *(name for names in named for name in names)}
    compared = {*all_of(problem.table, problem.spec.where).columns, *problem.spec.complete}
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
        wanted = [name for name in columns if name in table.columns]
        source, names = source_of(table), needed_for(table, wanted)[1]
        added = {name: values[own] for name, values in used.added.items()}
        frame = _taken(source, own - start, names).assign(**added)
        tested = " (test rows included)" if len(tables) == 1 and run.problem().rows.test else ""
        holds = (
            f"{counted(len(own), 'row')}{tested} and {counted(len(names), 'column')} that the run "
            f"uses: {listed(names, 30)}"
        )
        file = _copy(source, frame, beside.with_suffix(f".{role}.parquet"), why, holds)
        origins.append(DataFile(table=table, columns=tuple(wanted), parts=(file,)))
    return origins


def _copy(table: Table, frame: pd.DataFrame, path: Path, why: str, holds: str) -> ReadFile:
    content = frame.to_parquet(index=False)
    return ReadFile(
        table=replace(table, layout=Layout()),
        columns=tuple(frame.columns),
        path=path,
        digest=hashlib.sha256(content).hexdigest(),
        copy=content,
        note=f"{why}, so the code reads {path}, which only you can open. It holds the {holds}.",
    )


def _taken(table: Table, rows: Array, names: list[str]) -> pd.DataFrame:
    frame = table.frame[names].iloc[rows]
    # Parquet would also store the levels that only other rows have.
    for name in frame.select_dtypes("category"):
        frame[name] = frame[name].cat.remove_unused_categories()
    return frame
