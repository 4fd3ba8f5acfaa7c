"""What a tab of the Explore screen can show."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from foldwise.charts.chart import Matrix
from foldwise.engine.alert import Fix
from foldwise.engine.stats.correlations import Method
from foldwise.views.blocks import Grid, View


@dataclass(frozen=True)
class Choices:
    """What the user has set by key."""

    method: Method = "pearson"
    transform: str | None = None
    scattered: tuple[str, ...] = ()
    roomy: bool = True
    """Whether the window is large enough for the scatter matrix to have a diagonal."""


@dataclass(frozen=True)
class Entry:
    """A row of a list, the view that goes with it, and a change to the spec that it offers."""

    name: str
    draw: Callable[[], View]
    columns: tuple[str, ...] = ()
    """The table's columns that it is about."""
    fix: Fix | None = None
    brief: Callable[[], View] | None = None
    """The view in a few lines, for a pane that has no room for a chart."""
    alone: Callable[[int], View] | None = None
    """For a first entry that takes the room of all the panes: its view at a given width."""


@dataclass(frozen=True)
class Listing:
    """A grid with an entry for each of its rows."""

    title: str
    grid: Grid
    entries: Sequence[Entry]
    start: int = 0
    """The first entry that is worth a look."""
    wide: bool = False
    """The list stands above its views, not beside them."""
    enter: Literal["inspect", "zoom", "fix", "column"] = "inspect"
    """What choosing a row does."""
    ranked: bool = False
    """Its bars matter enough to take up to half of the width."""


@dataclass(frozen=True)
class PairGrid:
    """A heatmap, and an entry for each of its cells."""

    matrix: Matrix
    entry: Callable[[int, int], Entry]
    start: tuple[int, int]
    """The strongest pair's row and column."""


Page = View | Listing | PairGrid
