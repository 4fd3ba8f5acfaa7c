"""From a path, standard input, a sample's name or a DataFrame to a typed table."""

import os
import sys
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from foldwise.datasets.reading import Kind, ReadOptions
from foldwise.datasets.sample_frames import sample_frame
from foldwise.datasets.samples import SAMPLES
from foldwise.datasets.table import Column, Note, Table
from foldwise.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame
_GUESS = ReadOptions()


@dataclass(frozen=True, eq=False)
class Chunk:
    """Some rows of a new file: all its `cells` untouched, and the wanted columns typed."""

    cells: pd.DataFrame
    frame: pd.DataFrame
    notes: tuple[Note, ...] = ()


def _load(source: Source) -> tuple[str, pd.DataFrame]:
    if isinstance(source, pd.DataFrame):
        return "DataFrame", source.reset_index(drop=True).rename(columns=str)
    if str(source) in SAMPLES:
        return str(source), sample_frame(str(source))
    if str(source) != "-" and not Path(source).is_file():
        raise InputError(f"{source} was not found.", "file")
    frame = pd.read_csv(sys.stdin if source == "-" else source, index_col=False)
    frame.columns = [
        f"column_{i + 1}" if name.startswith("Unnamed: ") else name
        for i, name in enumerate(frame.columns)
    ]
    return Path(source).name, frame


def read_table(
    source: Source,
    options: ReadOptions = _GUESS,
    *,
    on_progress: Callable[[float], None] | None = None,
    on_preview: Callable[[Table], None] | None = None,
) -> Table:
    """Return the table in `source`."""
    name, frame = _load(source)
    columns = {}
    for own in frame.columns:
        values, true = frame[own], None
        if values.isna().all():
            kind = Kind.EMPTY
        elif values.dtype.kind in "if":
            kind = Kind.NUMERIC
        elif values.dtype.kind == "M":
            kind = Kind.DATE
        elif values.nunique() > max(50, len(values) / 2):
            kind = Kind.TEXT
        else:
            frame[own] = values.astype("str").astype("category")
            levels = {level.lower(): level for level in frame[own].cat.categories}
            if set(levels) in ({"yes", "no"}, {"true", "false"}):
                true = levels.get("yes") or levels["true"]
            kind = Kind.BOOLEAN if true else Kind.CATEGORY
        columns[own] = Column(name=own, kind=kind, true_label=true)
    return Table(name=name, frame=frame, columns=columns)


def read_like(
    source: Source, columns: Mapping[str, Column], options: ReadOptions = _GUESS
) -> Iterator[Chunk]:
    """Yield the rows of `source`, with `columns` read as they were before."""
    yield Chunk(_load(source)[1], read_table(source).frame[list(columns)])
