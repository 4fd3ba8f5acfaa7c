"""Opening whatever holds a table: a path, standard input, a sample's name or a DataFrame."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from foldwise.datasets.formats.detect import read_file
from foldwise.datasets.formats.frame import read_frame
from foldwise.datasets.layout.non_data_rows import data_rows
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.datasets.samples.frames import sample_frame
from foldwise.datasets.source.byte_source import open_origin
from foldwise.datasets.source.limits import check_size, check_width
from foldwise.datasets.source.memory import free_memory
from foldwise.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame

_FREE_FORM = ("csv", "spaced", "excel", "html")


@contextmanager
def open_source(
    source: Source, options: ReadOptions, *, whole: bool, known: Sequence[str] = ()
) -> Iterator[RawTable]:
    """Start reading `source`. If it is to be held `whole`, refuse one that is too large."""
    if isinstance(source, pd.DataFrame):
        yield read_frame(source)
    elif not isinstance(source, str | os.PathLike):
        raise InputError(
            f"A table is a path or a pandas DataFrame, not a {type(source).__name__}.", "file"
        )
    elif isinstance(source, str) and source in SAMPLES and not Path(source).is_file():
        yield read_frame(sample_frame(source), source, "sample")
    else:
        with open_origin(os.fspath(source)) as origin:
            if whole:
                check_size(origin.name, origin.unpacked_size(), free_memory())
            raw = read_file(ReadRequest(origin, options, known))
            check_width(raw.name, len(raw.header))
            yield raw


def rows_of(raw: RawTable, options: ReadOptions, *, new_rows: bool = False) -> Iterator[RawBatch]:
    """Return the batches of data, without the titles and totals of text files and sheets."""
    if raw.layout.format in _FREE_FORM:
        return data_rows(raw, options, new_rows=new_rows)
    return raw.batches


def no_rows(raw: RawTable, options: ReadOptions) -> InputError:
    """Return the error for a source without any data."""
    for option in ("skip_rows", "skip_footer"):
        if rows := getattr(options, option):
            flag = f"--{option.replace('_', '-')} {rows}"
            return InputError(f"{raw.name} has no rows left after {flag}. Skip fewer.", option)
    if any(raw.header):
        return InputError(
            f"{raw.name} has a header but no rows of data. Export the table again with its rows.",
            "file",
        )
    return InputError(f"{raw.name} is empty: it has no rows. Choose a table with data.", "file")
