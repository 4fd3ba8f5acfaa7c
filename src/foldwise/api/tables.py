"""Describing and saving a table from Python."""

from __future__ import annotations

import warnings
from pathlib import Path
from typing import Any

from foldwise.api.arguments import (
    FilePath,
    shaped_table,
)
from foldwise.datasets.read import Source
from foldwise.engine.profiling.profile import Profile, profile
from foldwise.errors import InputError
from foldwise.exports.table import chosen_cells, save_table, writer_for
from foldwise.views.explore import describe_view
from foldwise.views.text import plain


class Description:
    """A table's profile and alerts. Printed, it is what `foldwise describe` prints."""

    def __init__(self, found: Profile) -> None:
        self._profile = found

    def to_dict(self) -> dict[str, Any]:
        """Return what `foldwise describe --json` prints."""
        return self._profile.to_dict()

    def __repr__(self) -> str:
        return plain(describe_view(self._profile))


def describe(
    data: Source | None = None, *, spec: FilePath | None = None, **options: Any
) -> Description:
    """Return the profile and alerts of a path, a sample's name or a DataFrame.

    >>> describe("iris").to_dict()["rows"]
    150
    """
    return Description(profile(*shaped_table(data, spec, options)))


def save(
    data: Source | None = None,
    output: FilePath | None = None,
    *,
    sort: str | None = None,
    descending: bool = False,
    force: bool = False,
    spec: FilePath | None = None,
    **options: Any,
) -> Path:
    """Write a table as it is read, shaped and filtered, and return the path.

    The name's ending chooses CSV, Parquet or xlsx. The options are those of `foldwise save`.
    """
    if output is None:
        raise InputError("Give the file to write, such as clean.csv.", "output")
    path = Path(output).expanduser()
    writer_for(path)
    table, chosen = shaped_table(data, spec, options)
    saved = save_table(table, chosen, path, *chosen_cells(table, chosen, sort, descending), force)
    if saved.notes:
        warnings.warn(" ".join(saved.notes), stacklevel=2)
    return path
