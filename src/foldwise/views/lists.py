"""The way from a list's first rows to all of them."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace

from foldwise.charts.chart import Bars
from foldwise.text.numbers import aligned
from foldwise.views.blocks import BarColumn, Block, Grid
from foldwise.views.lazy_list import lazy
from foldwise.views.links import Link, Target, WholeList


def more(
    left_out: int, title: str, find: Callable[[], Link]
) -> tuple[tuple[Block, ...], tuple[Link, ...]]:
    """Return a row that counts what a list leaves out, if anything, and its link to them all."""
    if left_out <= 0:
        return (), ()
    row = Grid((), [(f"and {left_out:,} more",)])
    return (row,), (Link(row, lambda _: WholeList(title, find)),)


def in_full(title: str, facts: Sequence[tuple[str, str]]) -> WholeList:
    """Return what opens the names and values that one row of a list has no room for."""
    grid = Grid((), facts, text_columns=(0, 1))
    return WholeList(title, lambda: Link(grid, lambda _: None), leads_on=False)


def all_bars(bars: Bars, opens: Callable[[int], Target | None]) -> Link:
    """Return the link of a grid with a row for every bar."""
    rows = list(zip(bars.labels, bars.notes or aligned(bars.values), strict=True))
    sizes = sorted(value for value in bars.values if value is not None)
    values = lazy(len(rows), lambda at: bars.values[at] or 0, sizes[:1] + sizes[-1:])
    widest = [max(rows, key=lambda row: len(row[column])) for column in (0, 1)]
    cells = lazy(len(rows), rows.__getitem__, widest)
    return Link(Grid((), cells, charts=(BarColumn(values, 1),)), opens)


def first_bars(
    bars: Bars, most: int, opens: Callable[[int], Target | None]
) -> tuple[tuple[Block, ...], tuple[Link, ...]]:
    """Return the first `most` bars and a row for the others, with the links of both."""
    first = replace(
        bars, labels=bars.labels[:most], values=bars.values[:most], notes=bars.notes[:most]
    )
    blocks, links = more(len(bars.labels) - most, bars.title, lambda: all_bars(bars, opens))
    return (first, *blocks), (Link(first, opens), *links)
