"""Turning the Python functions' arguments into tables and a spec."""

from __future__ import annotations

import os
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from foldwise.datasets.formats.frame import as_frame
from foldwise.datasets.read import Source
from foldwise.datasets.table import Table
from foldwise.engine.options import change, make_spec, read_spec_file, request
from foldwise.engine.spec import Spec
from foldwise.errors import InputError
from foldwise.recipe.read import read_shaped

FilePath: TypeAlias = str | os.PathLike[str]


def tables_and_spec(
    analysis: str,
    data: Source | None,
    test_file: Source | None,
    spec: FilePath | None,
    options: dict[str, Any],
) -> tuple[Table, Spec, Table | None]:
    """Return the table, the spec and any test table."""
    if test_file is not None:
        options = {**options, "test_file": _path_of(test_file)}
    table, chosen = shaped_table(data, spec, options, analysis)
    held_out = chosen.test_file if test_file is None else test_file
    if held_out is None:
        return table, chosen, None
    return table, chosen, read_shaped(held_out, chosen.reading, chosen.recipe, like=table)


def shaped_table(
    data: Source | None, spec: FilePath | None, options: dict[str, Any], analysis: str | None = None
) -> tuple[Table, Spec]:
    """Return the table and the spec. A DataFrame to append or join gets a name in the spec."""
    frames: dict[str, pd.DataFrame] = {}

    def written(given: Any) -> str:
        if isinstance(given, tuple):
            other, keys = given
            return f"{written(other)}:{keys if isinstance(keys, str) else ','.join(keys)}"
        if hasattr(given, "__arrow_c_stream__"):
            frames[name := f"table{len(frames) + 2}"] = as_frame(given)
            return name
        return str(given)

    for name in ("append", "join"):
        if (given := options.get(name)) is not None:
            is_pair = isinstance(given, tuple) and len(given) == 2 and name == "join"
            is_one = not isinstance(given, list | tuple) or (is_pair and ":" not in str(given[1]))
            options = {**options, name: [written(each) for each in ([given] if is_one else given)]}
    source, chosen = _source_and_spec(data, spec, options, analysis)
    # A bare name is taken for a table of the main database, which these names are not.
    own = {file: one for file in chosen.recipe.files for one in frames if file.endswith(f"#{one}")}
    chosen = chosen.with_paths(lambda file: own.get(file) or file)
    return read_shaped(source, chosen.reading, chosen.recipe, frames=frames), chosen


def _source_and_spec(
    data: Source | None, spec: FilePath | None, options: dict[str, Any], analysis: str | None = None
) -> tuple[Source, Spec]:
    """Return where the table is, and the spec of the file, if any, changed by the options."""
    start = read_spec_file(Path(spec), analysis) if spec else make_spec({"analysis": analysis})
    chosen = request(start, options)
    if data is not None:
        return data, change(chosen, {"file": _path_of(data)})
    if chosen.file is None:
        raise InputError("Give the data: a path, a sample's name or a DataFrame.", "file")
    return chosen.file, chosen


def label_text(given: object) -> str | None:
    return None if given is None else str(given)


def checked_source(data: Source) -> Source:
    return data if isinstance(data, str | os.PathLike) else as_frame(data)


def _path_of(data: Source) -> str | None:
    return os.fspath(data) if isinstance(data, str | os.PathLike) else None
