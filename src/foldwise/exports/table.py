"""A shaped table as a CSV, Parquet or xlsx file."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.datasets.table import Table
from foldwise.engine.problem.features import with_own_names
from foldwise.engine.problem.rows import filtered_rows
from foldwise.engine.profiling.browsing import Arrangement, arrange
from foldwise.engine.spec import Spec
from foldwise.engine.stats.arrays import Ints
from foldwise.errors import InputError
from foldwise.recipe.expression import EXACT_BELOW
from foldwise.runs.results.output import output_file, source_files
from foldwise.runs.results.prediction_files import write_rows
from foldwise.runs.results.xlsx import write_xlsx

_CHUNK_CELLS = 1_000_000


@dataclass(frozen=True, kw_only=True)
class Saved:
    """What was written."""

    rows: int
    columns: tuple[str, ...]
    notes: tuple[str, ...]


def chosen_cells(
    table: Table, spec: Spec, sort: str | None = None, descending: bool = False
) -> tuple[Ints, list[str]]:
    """Return the rows that pass a spec's filters, in order, and the columns that it keeps."""
    spec = with_own_names(table, spec)
    named = [*spec.features, *spec.target] if spec.features else table.columns
    columns = [name for name in dict.fromkeys(named) if name not in spec.drop]
    if not columns:
        raise InputError("Every column is dropped, so there is nothing to save.", "drop")
    impute = spec.preparation.impute
    if {impute.default, *impute.columns.values()} - {None, "drop"}:
        advice = "Use --impute drop, or --derive 'x=coalesce(x, 0)'."
        raise InputError(f"Missing values are filled only inside a fold. {advice}", "impute")
    filled = [name for name in columns if table.columns[name].kind is not Kind.EMPTY]
    passed = filtered_rows(table, spec.dropping_missing(filled))
    order = arrange(
        table, Arrangement(sort=sort and table.find(sort, "sort"), descending=descending)
    )
    return order[passed[order]], columns


def save_table(
    table: Table,
    spec: Spec,
    path: Path,
    rows: Ints,
    columns: Sequence[str],
    force: bool = False,
) -> Saved:
    """Write some rows and columns in the format that `path` names, never over the spec's files."""
    write = writer_for(path)
    with output_file(path, source_files(spec), force=force) as draft:
        cells = {name: whole_where_possible(table.frame[name].take(rows)) for name in columns}
        notes = write(pd.DataFrame(cells, copy=False), draft)
    return Saved(rows=len(rows), columns=tuple(columns), notes=notes)


def writer_for(path: Path) -> Callable[[pd.DataFrame, Path], tuple[str, ...]]:
    """Return what writes the format that a file's name asks for."""
    writers = {".csv": _csv, ".parquet": _parquet, ".pq": _parquet, ".xlsx": _xlsx}
    if path.suffix.lower() not in writers:
        raise InputError(
            f"{path.name} is not a format that can be saved. End it in .csv, .parquet or .xlsx.",
            "output",
        )
    return writers[path.suffix.lower()]


def whole_where_possible(values: pd.Series[Any]) -> pd.Series[Any]:
    """Return floats that are all whole as nullable integers, so that 3 is not written 3.0."""
    if values.dtype.kind != "f":
        return values
    known = values.dropna().to_numpy()
    is_whole = len(known) and np.all((known == np.floor(known)) & (abs(known) < EXACT_BELOW))
    return values.astype("Int64") if is_whole else values


def _csv(frame: pd.DataFrame, path: Path) -> tuple[str, ...]:
    # pandas chooses whether to write the time of day for each chunk anew.
    frame = frame.astype(dict.fromkeys(frame.select_dtypes("datetime"), "str"))
    size = max(_CHUNK_CELLS // frame.shape[1], 1)
    starts = range(0, max(len(frame), 1), size)
    return write_rows((frame.iloc[start : start + size] for start in starts), path, ".csv")


def _parquet(frame: pd.DataFrame, path: Path) -> tuple[str, ...]:
    # Parquet would also store the levels that only rows left out have.
    for name in frame.select_dtypes("category"):
        counts = frame[name].value_counts(sort=False)
        if not counts.all():
            frame[name] = frame[name].cat.remove_categories(counts.index[counts == 0].tolist())
    return write_rows([frame], path, ".parquet")


def _xlsx(frame: pd.DataFrame, path: Path) -> tuple[str, ...]:
    write_xlsx([frame], path)
    return ()
