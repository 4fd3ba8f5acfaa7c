"""The reading options and the column kinds. Imports nothing heavy."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum

from foldwise.errors import InputError


class Kind(StrEnum):
    """What a column holds."""

    NUMERIC = "numeric"
    CATEGORY = "category"
    BOOLEAN = "boolean"
    DATE = "date"
    TEXT = "text"
    EMPTY = "empty"


class TableChoiceError(InputError):
    """A database holds several `tables`, and the user has named none of them."""

    def __init__(self, message: str, tables: Sequence[str] = ()) -> None:
        super().__init__(message, "table")
        self.tables = tuple(tables)


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """The user's reading options. Those left as None are guessed."""

    sep: str | None = None
    quote: str | None = None
    """The character round cells that hold the separator, or `none`."""
    decimal: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    table: str | None = None
    query: str | None = None
    skip_rows: int | None = None
    skip_footer: int | None = None
    keep_subtotals: bool = False
    header: bool | None = None
    header_rows: int | None = None
    basket_lines: bool | None = None
    dayfirst: bool | None = None
    na: tuple[str, ...] = ()
    """More spellings of missing, each `TOKEN` or `COLUMN=TOKEN`."""
    not_na: tuple[str, ...] = ()
    """Usual spellings of missing that are values here, each `TOKEN` or `COLUMN=TOKEN`."""
    kind: dict[str, Kind] = field(default_factory=dict)
    merge_levels: tuple[str, ...] = ()
    """Columns whose levels count as one when they differ only in case or spacing."""
    sample: int | None = None
