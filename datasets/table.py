"""A table with typed columns, and a record of how it was read."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from foldwise.datasets.names import find_column
from foldwise.datasets.reading import Kind

if TYPE_CHECKING:
    import pandas as pd

LIMIT = 1e36
"""Trees compute in single precision, which ends at 3.4e38. Programs write that, or 9.97e36,
where they have no data."""


@dataclass(frozen=True, kw_only=True)
class Column:
    """A column's name and kind, and how its cells were spelled."""

    name: str
    kind: Kind
    header: str | None = None
    """The file's own name for it, if the user has given it another."""
    alias: str | None = None
    """The name that `--names` gave it, if `--rename` then changed that."""
    true_label: str | None = None
    """Of a boolean column: the one of its two levels that means true."""
    missing: tuple[str, ...] = ()
    """The missing-value tokens that were found in the column or given by the user."""
    strays: int = 0
    """How many cells were unreadable in this kind, and so became missing values."""
    limit: float = LIMIT
    """Of a numeric column: the size from which a number is read as missing."""
    too_large: int = 0
    """How many cells reached the limit."""
    row_weights: bool = False
    """The file gives these numbers as its rows' weights."""
    padded: bool = False
    """Some cells had spaces round them."""
    decimal: str = "."
    both_marks: bool = False
    """Some bare numbers had a point in place of the decimal comma."""
    thousands: str | None = None
    symbol: str | None = None
    """The currency, percent sign or unit that stood beside the numbers. 12% is read as 12."""
    rewrites: tuple[tuple[str, str], ...] | None = None
    """Patterns and replacements that made numbers of cells such as <1.0 and 19M.

    None for a column of plain numbers, and for one stored in format 1.
    """
    notation: str | None = None
    """How times became numbers: clock, duration, or seconds where the file stores them."""
    shares: bool | None = None
    """The numbers are mostly within 1 of 0, so that a later 50% means 0.5 rather than 50."""
    plain: bool = True
    """No cell needed other cleaning, as for a no-break space, a combining accent or (5) for -5."""
    date_formats: tuple[str, ...] = ()
    """For `pandas.to_datetime`, or a name in `calendars`. A cell takes the first that fits."""
    dayfirst: bool | None = None
    utc_offset: int = 0
    """Of times that became UTC: how many seconds ahead of it the latest one's zone is."""
    categories: tuple[str, ...] = ()
    """The levels of a category or a boolean, unless there are very many."""
    levels: dict[str, str] = field(default_factory=dict)
    """The level that each other spelling was merged into."""
    labels: dict[str, str] = field(default_factory=dict)
    """Of a numeric column with few values: the file's spelling, where it is not the plain one."""


@dataclass(frozen=True, kw_only=True)
class Layout:
    """The position of the table in its source.

    Rows and columns are counted from 0, as `pandas.read_csv(header=None, skip_blank_lines=False)`
    and `pandas.read_excel(header=None)` count them.
    """

    format: str = "frame"
    """csv, spaced, excel, parquet, feather, jsonl, json, html, xml, arff, libsvm, sqlite, duckdb,
    postgres, dta, sav, sas7bdat, xport, r, baskets, sample or frame."""
    compression: str | None = None
    encoding: str | None = None
    encoded_word: str = ""
    """A word that shows whether an encoding other than Unicode is right."""
    sep: str | None = None
    quote: str = '"'
    """Empty if no cell is quoted."""
    stray_quotes: tuple[int, ...] = ()
    """The lines in which a lone quote is text. They are split at every separator."""
    escape: str | None = None
    spaces_before_quotes: bool = False
    wrapper: str | None = None
    """The separator of the spreadsheet that saved the lines unsplit, in quotes or padded."""
    sheet: str | None = None
    sheets: tuple[str, ...] = ()
    table: str | None = None
    tables: tuple[str, ...] = ()
    """All the tables of a database, or the data frames of an R file."""
    query: str = ""
    """The SQL that gave a database's rows."""
    digest: str = ""
    """The SHA-256 of the rows from a server, which has no file to check."""
    value_labels: dict[int, dict[str, str]] = field(default_factory=dict)
    """The label of each code, for the fields that have some."""
    weights: int | None = None
    """The field that holds the weights that the file gives its rows."""
    path: tuple[str | int, ...] = ()
    """The keys that lead to the rows in a JSON document, or the number of a page's table."""
    shape: str | None = None
    """How a JSON document holds its rows, unless as a list of objects."""
    last_row: int | None = None
    """The last row that was read of a sheet that has stray cells far beyond its table."""
    header_row: int | None = None
    header_rows: int = 1
    """How many rows, from `header_row` on, were joined into the names."""
    commented_header: bool = False
    """A comment mark was taken off the first name."""
    first_row: int = 0
    """The first row of data, below any titles, header and units."""
    dropped_rows: tuple[int, ...] = ()
    """The empty rows, totals and notes that were set aside, counted from `first_row`."""
    width: int = 0
    """How many fields a row has, counting those set aside."""
    overlong: bool = False
    """Some rows end in more empty fields than that."""
    positions: tuple[int, ...] = ()
    """The field that each of the table's columns came from."""
    merged: tuple[tuple[int, int, int], ...] = ()
    """The first row, last row and field of each cell that spans rows, counted from `first_row`."""
    durations: tuple[int, ...] = ()
    """The fields that are stored as lengths of time, and read as seconds."""
    percentages: tuple[int, ...] = ()
    """The fields that are stored as 0.12, and shown and read as 12%."""
    nested: bool = False
    """Some columns are stored as lists or structs, and read as text."""
    row_names: bool = False
    """Each row starts with a field that the header lacks."""
    renamed: dict[str, str] = field(default_factory=dict)
    """The header's own cell, for each column that is called otherwise."""
    sampled_from: int | None = None
    """How many rows the source has, if the table is a sample of them."""


@dataclass(frozen=True)
class Note:
    """A guess that the reader made, or something that it set aside."""

    message: str
    option: str | None = None
    """The reading option that changes it."""
    column: str | None = None
    routine: bool = False
    """The guess is the usual one, such as commas or UTF-8, and need not be pointed out."""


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
    layout: Layout = Layout()

    def find(self, name: str, option: str | None = None) -> str:
        """Return the column that `name` means, whatever its letter case or padding."""
        return find_column(name, self.columns, self.name, option)

    def labels(self, name: str) -> pd.Series[Any]:
        """Return a column as a categorical of strings, spelled as in the file."""
        levels = self.frame[name].astype("category")
        spelled = [str(level) for level in levels.cat.categories]
        column = self.columns[name]
        if column.kind is Kind.NUMERIC:
            plain = [number.removesuffix(".0") for number in spelled]
            spelled = [column.labels.get(number, number) for number in plain]
        return levels.cat.rename_categories(spelled)
