"""Where the rows, cells and bars of a view lead. Only the app follows links."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, TypeAlias

if TYPE_CHECKING:
    from numpy.typing import ArrayLike, NDArray

    from foldwise.datasets.table import Table


@dataclass(frozen=True, eq=False)
class RowSet:
    """Some rows of a table, in the order to list them."""

    table: Table
    positions: NDArray[Any]
    leading: Mapping[str, ArrayLike] = field(default_factory=dict)
    """Columns to show before the table's own, such as predictions: a value for each position."""
    first_columns: tuple[str, ...] = ()
    """The table's columns to show first."""
    start: int = 0
    """The position that is numbered 1, for rows of a test file that follow the table's own."""


@dataclass(frozen=True)
class Rows:
    """Opens rows as a table to browse, or a single row as its record."""

    title: str
    find: Callable[[], RowSet] = field(compare=False)
    """Called in a thread, when the rows are opened. It may read files but not `run.explain`."""


@dataclass(frozen=True)
class OtherView:
    """Opens another view of the same run, with these choices."""

    name: str
    choices: Mapping[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class WholeList:
    """Opens every row of a list that a view shows only part of."""

    title: str
    find: Callable[[], Link] = field(compare=False)
    """Returns the link of a `Grid` with all the rows. It is called in a thread."""
    leads_on: bool = True
    """Whether its rows open anything."""


Target: TypeAlias = Rows | OtherView | WholeList


@dataclass(frozen=True, eq=False)
class Link:
    """Gives a block of the view a cursor. Enter opens what `opens` returns for its position.

    `opens` takes the row of a `Grid`, `Bars`, `Boxes` or `Dots`, the bin of a `Histogram`, or the
    row and the column of a `Matrix`. For a leaf of a `Branch`, it takes the child to follow at
    each level. It returns None for one that leads nowhere.
    """

    block: object
    opens: Callable[..., Target | None]
    start: int = 0
    """The row that the cursor starts on."""


@dataclass(frozen=True, eq=False)
class Listing:
    """Says that a grid lists the first of `rows`. The app shows them all in its place."""

    block: object
    rows: Rows
