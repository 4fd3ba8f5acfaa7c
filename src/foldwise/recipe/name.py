"""The name step: `--names` and `--rename`. A script reads the file under the new names."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace
from operator import methodcaller

from foldwise.datasets.names import fold, tidy_name
from foldwise.datasets.table import Table
from foldwise.errors import InputError
from foldwise.recipe.query import Function
from foldwise.recipe.spec import Recipe
from foldwise.text.wording import counted


def named(header: Sequence[str], recipe: Recipe) -> list[str]:
    """Return what the recipe calls each of a file's columns."""
    if len(recipe.names) > len(header):
        raise wrong_count(recipe, len(header))
    given = [*map(tidy_name, recipe.names), *header[len(recipe.names) :]]
    _check_distinct(given, "names")
    return renamed(given, recipe.rename)


def renamed(names: Sequence[str], rename: Mapping[str, str]) -> list[str]:
    """Return the names with those changed that `rename` has, whatever their letter case."""
    loose = {fold(old): new for old, new in rename.items() if old not in names}
    found = [tidy_name(rename.get(name) or loose.get(fold(name), "")) or name for name in names]
    _check_distinct(found, "rename")
    return found


def wrong_count(recipe: Recipe, columns: int) -> InputError:
    """Return the error for too many or too few `--names`."""
    return InputError(
        f"--names gives {counted(len(recipe.names), 'name')}, and the table has "
        f"{counted(columns, 'column')}. Give one for each, or use --rename for some.",
        "names",
    )


def with_headers(table: Table, headers: Mapping[str, str]) -> Table:
    """Return the table with each renamed column's first name, by which new files match too."""
    columns = {
        name: column if headers.get(name, name) == name else replace(column, header=headers[name])
        for name, column in table.columns.items()
    }
    return replace(table, columns=columns)


def with_aliases(table: Table, recipe: Recipe) -> Table:
    """Return the table with the `--names` that `--rename` changed, by which new files match too."""
    given, columns = [*map(tidy_name, recipe.names)], dict(table.columns)
    for alias, name in zip(given, renamed(given, recipe.rename), strict=True):
        if alias != name and name in columns:
            columns[name] = replace(columns[name], alias=alias)
    return replace(table, columns=columns)


def portable_names(table: Table) -> list[Function]:
    """Return the function that renames new rows, for a model that is loaded without foldwise."""
    changes = {column.alias: name for name, column in table.columns.items() if column.alias}
    changes |= {column.header: name for name, column in table.columns.items() if column.header}
    return [methodcaller("rename", columns=changes)] if changes else []


def _check_distinct(names: Sequence[str], option: str) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            raise InputError(f'Two columns would be called "{name}". Choose another name.', option)
