"""The parts that every view is made of. All strings are plain text, never markup."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, TypeAlias

if TYPE_CHECKING:
    from foldwise.charts.chart import Chart
    from foldwise.views.links import Link, Listing

Tone: TypeAlias = Literal["plain", "muted", "good", "info", "warning", "danger"]


@dataclass(frozen=True)
class Line:
    """A sentence or a few, wrapped to the width. The tone gives it a sign and a colour."""

    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class BarColumn:
    """A column of a grid with a bar for each row, from `baseline` to the row's value."""

    values: Sequence[float | None]
    after: int
    """The column of the grid that this one follows."""
    header: str = ""
    baseline: float = 0
    """Values below it go left. It is marked with a line, unless it is zero and none do."""
    full: float | None = None
    """The value of a full bar, such as 1 for shares. By default it is the largest value."""


@dataclass(frozen=True)
class SparkColumn:
    """A column of a grid with a sparkline for each row, each on its own scale."""

    values: Sequence[Sequence[float | None]]
    after: int
    """The column of the grid that this one follows."""
    header: str = ""


@dataclass(frozen=True)
class Grid:
    """A table of formatted cells."""

    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    text_columns: tuple[int, ...] = (0,)
    """The columns that align left and may be shortened. Numbers line up on the decimal point."""
    marked: tuple[int, ...] = ()
    """The rows to highlight."""
    wrap: bool = False
    """Whether long text wraps instead of being shortened."""
    asides: tuple[int, ...] = ()
    """The text columns that matter least, and so are shortened first."""
    charts: tuple[BarColumn | SparkColumn, ...] = ()
    """Further columns of bars or sparklines. They shrink before any text is shortened."""


@dataclass(frozen=True)
class Branch:
    """A node of an outline that folds and unfolds."""

    text: str
    children: tuple[Branch, ...] = ()
    unfolded: bool = False
    """For a root: whether every level starts open, and not only the first few."""


@dataclass(frozen=True)
class Beside:
    """Stacks of blocks side by side, or one under another where there is no room."""

    stacks: tuple[tuple[Block, ...], ...]


Block: TypeAlias = "Line | Grid | Branch | Beside | Chart"


@dataclass(frozen=True)
class View:
    """Blocks from top to bottom. Plots take the height that the rest leave."""

    title: str
    blocks: tuple[Block, ...]
    links: tuple[Link | Listing, ...] = field(default=(), compare=False)
    """Where the rows, cells and bars of some of the blocks lead."""
    filler: Callable[[], Sequence[Block]] = field(default=tuple, compare=False)
    """Returns charts to draw underneath, in a pane that the blocks would leave half empty."""


def leaves(blocks: Sequence[Block]) -> Iterator[Line | Grid | Branch | Chart]:
    """Yield the blocks in reading order, with those of each `Beside` in its place."""
    for block in blocks:
        if isinstance(block, Beside):
            for stack in block.stacks:
                yield from leaves(stack)
        else:
            yield block


def charts_in(view: View) -> list[Chart]:
    """Return the charts of `view` in reading order."""
    return [block for block in leaves(view.blocks) if not isinstance(block, Line | Grid | Branch)]
