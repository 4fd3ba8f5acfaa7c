"""R's .rds and .RData files. They are parsed, and no code in them is run."""

import io
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from foldwise.datasets.formats.database import choose_table
from foldwise.datasets.formats.values import label_texts, text_cells
from foldwise.datasets.raw import RawBatch, RawTable, ReadRequest
from foldwise.datasets.source.limits import check_unstreamed
from foldwise.datasets.table import Layout
from foldwise.errors import InputError
from foldwise.quiet import ignoring_warnings

_PEAK_BYTES_A_BYTE = 12


def r_tables(file: Any, encoding: Any = None) -> Any:
    """Return the data frames in an R file by name, each a list of (name, values, labels)."""
    import rdata

    class Columns(list):  # type: ignore[type-arg]
        pass

    def numbers(values: Any) -> Any:
        return np.ma.filled(np.ma.asarray(values).astype(float), np.nan)

    def times(unit: Any) -> Any:
        return lambda values, _: pd.to_datetime(numbers(values), unit=unit, errors="coerce")

    def seconds(values: Any, about: Any) -> Any:
        sizes = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
        return numbers(values) * sizes[about["units"][0]]

    def labelled(values: Any, about: Any) -> Any:
        cells = pd.Series(values.tolist())
        missing = cells.isin(np.asarray(about.get("na_values", [])))
        if "na_range" in about:
            missing |= cells.between(*np.asarray(about["na_range"]))
        codes = about.get("labels")
        names = [] if codes is None else codes.coords[codes.dims[0]].values
        return cells.mask(missing), {codes.values[n].item(): own for n, own in enumerate(names)}

    def factor(codes: Any, about: Any) -> Any:
        levels = np.array([None, *about["levels"]], object)
        return pd.Categorical(levels[np.ma.filled(codes, 0)])

    def frame(columns: Any, about: Any) -> Any:
        if len(columns) < len(about["names"]):
            raise ValueError("Columns that share a name would be lost.")
        names = np.asarray(about["row.names"])
        if names.dtype.kind == "U" and not np.char.isdigit(names).all():
            columns = {"": names, **columns}
        pairs = (own if isinstance(own, tuple) else (own, {}) for own in columns.values())
        return Columns((str(name), *pair) for name, pair in zip(columns, pairs, strict=True))

    classes: Any = {"data.frame": frame, "Date": times("D"), "POSIXct": times("s")}
    classes |= {"difftime": seconds, "haven_labelled": labelled}
    classes |= {"factor": factor, "ordered": factor}
    found = rdata.read_rds(
        file,
        constructor_dict=classes,
        default_encoding=encoding or "utf-8",
        force_default_encoding=bool(encoding),
    )
    named = found if isinstance(found, dict) else {"": found}
    return {str(name): own for name, own in named.items() if isinstance(own, Columns)}


def r_values(values: Any) -> Any:
    """Return a column of `r_tables` as a list."""
    if isinstance(values, list):
        return [" ".join(map(str, np.ravel(own))) if own is not None else None for own in values]
    if hasattr(values, "coords"):  # A vector with names.
        values = values.values
    return values.tolist()


def read_r(request: ReadRequest) -> RawTable:
    """Read a data frame: the only one in the file, or the one that the user names."""
    origin, options = request.origin, request.options
    check_unstreamed(origin.name, origin.unpacked_size(), _PEAK_BYTES_A_BYTE)
    content = io.BytesIO(origin.open().read())
    try:
        with ignoring_warnings():
            tables = r_tables(content, options.encoding)
    except MemoryError:
        raise
    except Exception as error:  # noqa: BLE001 - rdata has no error type of its own
        raise InputError(
            f"{origin.name} is damaged, or holds R objects that cannot be read "
            f"({type(error).__name__}). Save its data frame alone, with saveRDS or write.csv.",
            "file",
        ) from None
    if not tables:
        raise InputError(f"{origin.name} holds no data frame. Save one with saveRDS.", "file")
    table = choose_table(origin.name, list(tables), None if "" in tables else options.table)
    columns = tables[table]
    if nested := [own for own, values, _ in columns if _is_nested(values, columns[0][1])]:
        advice = "Flatten it in R, or leave it out."
        raise InputError(f'Column "{nested[0]}" of {origin.name} is a table. {advice}', "file")

    def batches() -> Iterator[RawBatch]:
        yield RawBatch(text_cells((r_values(values) for _, values, _ in columns), raw), 1)

    raw = RawTable(
        name=f"{origin.name}#{table}" if len(tables) > 1 else origin.name,
        header=[name for name, _, _ in columns],
        batches=batches(),
        layout=Layout(
            format="r",
            encoding=options.encoding,
            table=table,
            tables=tuple(tables),
            value_labels={n: label_texts(own) for n, (*_, own) in enumerate(columns) if own},
        ),
        categorical={n for n, (_, values, _) in enumerate(columns) if hasattr(values, "codes")},
    )
    return raw


def _is_nested(values: Any, first: Any) -> bool:
    is_list = type(values) is list
    return len(values) != len(first) or not (is_list or hasattr(values, "dtype"))
