"""Stata, SPSS and SAS files, with their value labels. Their own missing values are missing."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from foldwise.datasets.formats.values import label_texts, text_cells
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest
from foldwise.datasets.table import Layout
from foldwise.errors import InputError

FORMATS = {"dta": "Stata", "sav": "SPSS", "sas7bdat": "SAS", "xport": "SAS transport"}
"""The formats, by pyreadstat's names for them."""
_BATCH_CELLS = 2_000_000
"""Large, since each batch is found by passing over the rows before it."""


def stored_columns(file: Any, format: Any, **settings: Any) -> Any:
    """Return a file's columns as lists, with short floats as they are printed."""
    import pyreadstat

    read = getattr(pyreadstat, f"read_{format}")
    columns, about = read(file, output_format="dict", **settings)
    return [
        np.array(values, "float32").astype(str).astype(float).tolist()
        if about.readstat_variable_types[name] == "float" and float in set(map(type, values))
        else list(values)
        for name, values in columns.items()
    ]


def read_statistical(format: str, request: ReadRequest) -> RawTable:
    """Stream a file in one of `FORMATS`."""
    import pyreadstat

    origin, encoding = request.origin, request.options.encoding
    path = str(origin.as_file())
    origin.resources.enter_context(_reported(request, format))
    read = getattr(pyreadstat, f"read_{format}")
    _, about = read(path, metadataonly=True, output_format="dict", encoding=encoding)
    header, total = about.column_names, about.number_rows

    def batches() -> Iterator[RawBatch]:
        step, start = max(_BATCH_CELLS // max(len(header), 1), 1), 0
        while header and (not total or start < total):
            columns = stored_columns(
                path, format, encoding=encoding, row_offset=start, row_limit=step
            )
            if not (rows := len(columns[0])):
                return
            start += rows
            done = 1 if rows < step else start / max(total or start + step, start)
            yield RawBatch(text_cells(columns, raw), done)
            if rows < step:
                return

    labels = about.variable_value_labels
    layout = Layout(
        format=format,
        encoding=encoding,
        value_labels={n: label_texts(labels[own]) for n, own in enumerate(header) if own in labels},
    )
    raw = RawTable(name=origin.name, header=header, batches=batches(), layout=layout)
    return raw


@contextmanager
def _reported(request: ReadRequest, format: str) -> Iterator[None]:
    import pyreadstat

    name = request.origin.name
    try:
        yield
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as e:
        if isinstance(e, UnicodeError) or "encoding" in str(e) or "character set" in str(e):
            advice = "Name its encoding with --encoding, such as latin1."
            raise InputError(f"The text in {name} cannot be read. {advice}", "encoding") from None
        raise InputError(
            f"{name} cannot be read as a {FORMATS[format]} file, and may be damaged or cut short "
            f"({e}). Copy or export it again.",
            "file",
        ) from None
