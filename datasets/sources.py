"""Opening whatever holds a table: a path, a URL, standard input, a sample's name or a DataFrame."""

import os
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import pandas as pd

from foldwise.datasets.formats.detect import read_file
from foldwise.datasets.formats.frame import ArrowTable, as_frame, read_frame
from foldwise.datasets.formats.postgres import open_postgres
from foldwise.datasets.layout.non_data_rows import data_rows
from foldwise.datasets.location import is_url, split_table
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest
from foldwise.datasets.reading import ReadOptions
from foldwise.datasets.samples.catalogue import SAMPLES
from foldwise.datasets.samples.frames import sample_frame
from foldwise.datasets.source.byte_source import open_origin
from foldwise.datasets.source.limits import check_size, check_width
from foldwise.datasets.source.memory import free_memory
from foldwise.errors import InputError

Source: TypeAlias = str | os.PathLike[str] | pd.DataFrame | ArrowTable

_FREE_FORM = ("csv", "spaced", "excel", "html")
_STREAMED_IN_PART = rb"SQLite format 3|(?s:.{8})DUCK"
"""A database's size says little of one table's, which is checked as it is read."""


@contextmanager
def open_source(
    source: Source, options: ReadOptions, *, whole: bool, known: Sequence[str] = ()
) -> Iterator[RawTable]:
    """Start reading `source`. If it is to be held `whole`, refuse one that is too large."""
    if options.table and options.query:
        raise InputError("Give --table or --query, not both.", "query")
    location, table = None, None
    if isinstance(source, str | os.PathLike):
        location, table = split_table(os.fspath(source))
    own = replace(options, table=table, query=None) if table else options
    with _opened(source, location, own, whole, known) as raw:
        check_width(raw.name, len(raw.header))
        # A test file is read with the first table's options, whatever its own format.
        _check_choice(raw, table, ReadOptions() if known else options)
        yield raw


@contextmanager
def _opened(
    source: Source, location: str | None, options: ReadOptions, whole: bool, known: Sequence[str]
) -> Iterator[RawTable]:
    if location is None:
        yield read_frame(as_frame(source))
    elif is_url(location):
        with open_postgres(location, options) as raw:
            yield raw
    elif isinstance(source, str) and source in SAMPLES and not Path(source).is_file():
        yield read_frame(sample_frame(source), source, "sample")
    else:
        with open_origin(location) as origin:
            if whole and not re.match(_STREAMED_IN_PART, origin.open().read(16)):
                check_size(origin.name, origin.unpacked_size(), free_memory())
            yield read_file(ReadRequest(origin, options, known))


def _check_choice(raw: RawTable, named: str | None, options: ReadOptions) -> None:
    """Refuse a table's name or a query that the source has no use for."""
    flag = "query" if options.query else "table" if options.table else None
    if named and flag:
        raise InputError(f"{raw.name} names its table already. Leave out --{flag}.", flag)
    if options.query and not raw.layout.query:
        advice = "To choose rows, use --where."
        raise InputError(f"{raw.name} is not a database, so it takes no --query. {advice}", flag)
    if (named or options.table) and not raw.layout.table:
        advice = "Leave out the table's name. A workbook's sheet is chosen with --sheet."
        raise InputError(f"{raw.name} is not a database. {advice}", flag or "file")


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
