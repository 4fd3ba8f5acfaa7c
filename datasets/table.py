"""A table with typed columns, and the account of how it was read."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from foldwise.datasets.reading import Kind
from foldwise.errors import InputError, suggest

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, kw_only=True)
class Column:
    """A column's name and kind, and how its cells were spelled."""

    name: str
    kind: Kind
    true_label: str | None = None
    """Of a boolean column: the one of its two levels that means true."""


@dataclass(frozen=True, kw_only=True)
class Note:
    """A guess that the reader made, or something that it set aside."""

    message: str
    option: str | None = None
    """The reading option that changes it."""
    column: str | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Table:
    """Typed columns under unique string names, with rows numbered from 0.

    Numeric columns are int64 or float64, dates are datetime64 and text is `str`. Categories and
    booleans are categoricals of strings, spelled as in the file. An empty column is all NaN.
    """

    name: str
    frame: pd.DataFrame
    columns: dict[str, Column]
    notes: tuple[Note, ...] = ()

    def find(self, name: str, option: str | None = None) -> str:
        """Return the column that `name` means, whatever its letter case or padding."""
        if name in self.columns:
            return name
        wanted = name.strip().casefold()
        found = [own for own in self.columns if own.casefold() == wanted]
        if len(found) == 1:
            return found[0]
        hint = suggest(name, found or self.columns)
        raise InputError(f'Column "{name}" not found in {self.name}. {hint}', option)

    def labels(self, name: str) -> pd.Series[str]:
        """Return a column as a categorical of strings, spelled as in the file."""
        levels = self.frame[name].astype("category")
        spelled = [str(level).removesuffix(".0") for level in levels.cat.categories]
        numeric = self.columns[name].kind is Kind.NUMERIC
        return levels.cat.rename_categories(spelled if numeric else str)
