"""Charts as data. The app and the command line draw them as text, the report as SVG."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias


@dataclass(frozen=True)
class Axis:
    label: str = ""
    limits: tuple[float, float] | None = None
    log: bool = False
    ticks: tuple[tuple[float, str], ...] = ()
    """Positions with their labels, in place of round numbers."""
    whole: bool = False
    """Whether only whole numbers make sense as ticks."""
    dates: bool = False
    """Whether the values are seconds since 1970, to be labelled as dates and times."""


@dataclass(frozen=True)
class Series:
    """A line or a set of points. A guide is a dotted reference line, such as chance or zero."""

    x: Sequence[float]
    y: Sequence[float]
    label: str = ""
    style: Literal["line", "points", "guide", "marker"] = "line"
    colour: int = 0
    """An index into the palette. A class uses its index among the classes in every chart."""


@dataclass(frozen=True)
class Band:
    """A shaded interval from `low` to `high` at each x, such as a forecast's."""

    x: Sequence[float]
    low: Sequence[float]
    high: Sequence[float]
    label: str = ""
    colour: int = 0


@dataclass(frozen=True)
class Rule:
    """A vertical line, such as a threshold or the start of a forecast."""

    x: float
    label: str = ""


@dataclass(frozen=True)
class Plot:
    """Lines and points on two axes."""

    title: str
    series: tuple[Series, ...]
    x: Axis = Axis()
    y: Axis = Axis()
    bands: tuple[Band, ...] = ()
    rules: tuple[Rule, ...] = ()


@dataclass(frozen=True)
class Bars:
    """A labelled horizontal bar for each value. Negative values go left from a line at zero."""

    title: str
    labels: Sequence[str]
    values: Sequence[float | None]
    notes: Sequence[str] = ()
    """What to write beside each bar, in place of its value."""


@dataclass(frozen=True)
class Box:
    label: str
    low: float
    q1: float
    median: float
    q3: float
    high: float
    outliers: Sequence[float] = ()


@dataclass(frozen=True)
class Histogram:
    title: str
    edges: Sequence[float]
    counts: Sequence[Sequence[float]]
    """The counts of each group. Groups are stacked, unless `overlaid`."""
    groups: Sequence[str] = ()
    x: Axis = Axis()
    boxes: tuple[Box, ...] = ()
    """The same values as a box plot for each group, on the same axis."""
    overlaid: bool = False
    """Whether each group is an outline from zero. Pass shares if the groups differ in size."""
    rules: tuple[Rule, ...] = ()
    selected: int | None = None
    """The bin under the cursor."""


@dataclass(frozen=True)
class Boxes:
    title: str
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class Dots:
    """A row of dots for each label on one shared axis, such as fold scores by model."""

    title: str
    labels: Sequence[str]
    values: Sequence[Sequence[float | None]]


@dataclass(frozen=True)
class Matrix:
    """A confusion matrix or a heatmap: shaded cells, each with its number."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    scale: Literal["counts", "shares", "correlation", "scores", "errors"]
    corner: str = ""
    """What the rows and columns are, written above the row names."""
    selected: tuple[int, int] | None = None
    """The row and column under the cursor."""


@dataclass(frozen=True)
class Regions:
    """The class predicted over a plane, as a grid with its first row at the bottom."""

    title: str
    cells: Sequence[Sequence[int]]
    classes: Sequence[str]
    x: Axis
    y: Axis
    points: tuple[Series, ...] = ()


Chart: TypeAlias = Plot | Bars | Histogram | Boxes | Dots | Matrix | Regions
