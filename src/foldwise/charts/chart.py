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


@dataclass(frozen=True)
class Series:
    """Points that belong together. A guide is a muted line, such as chance or zero."""

    x: Sequence[float]
    y: Sequence[float]
    label: str = ""
    style: Literal["line", "points", "guide", "marker"] = "line"
    colour: int = 0
    """A position in the palette. A class has its position among the classes everywhere."""


@dataclass(frozen=True)
class Plot:
    title: str
    series: tuple[Series, ...]
    x: Axis = Axis()
    y: Axis = Axis()


@dataclass(frozen=True)
class Bars:
    """One labelled horizontal bar a value. Values may be negative."""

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
    """One sequence a group, stacked."""
    groups: Sequence[str] = ()
    x: Axis = Axis()
    boxes: tuple[Box, ...] = ()
    """The same values as a box plot for each group, on the same axis."""


@dataclass(frozen=True)
class Boxes:
    title: str
    boxes: tuple[Box, ...]


@dataclass(frozen=True)
class Dots:
    """A row of dots a label on one shared axis, such as fold scores by model."""

    title: str
    labels: Sequence[str]
    values: Sequence[Sequence[float | None]]


@dataclass(frozen=True)
class Matrix:
    """Shaded cells with legible numbers."""

    title: str
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float | None]]
    scale: Literal["counts", "shares", "correlation", "scores", "errors"]
    corner: str = ""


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
