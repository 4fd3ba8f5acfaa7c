"""Tables of formatted cells, fitted to a width."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.inline import BarScale, sparkline
from foldwise.charts.look import PLAIN, Look
from foldwise.charts.text_layout import flush_left, flush_right, heading, widest, wrap
from foldwise.text.numbers import MISSING
from foldwise.text.safe import kept_distinct
from foldwise.views.blocks import BarColumn, Grid, SparkColumn
from foldwise.views.lazy_list import MEASURED, Lazy, mapped, measured

_LEAST_TEXT, _LEAST_ASIDE = 12, 8
_GAP = 2
_MARK = "▸ "
_NARROWEST_CHART = 6
_WIDEST_CHART = 30
_UNBOUNDED = 10_000
_NUMBER = re.compile(r"[<>±+-]?\d[\d,]*((?:\.\d+)?(?:e[+-]\d+|%| .+)?)")
"""A number with its unit, if any. The group is all that follows the whole part."""
_MOST_DRAWN = 1_000
"""The rows of a lazy grid that are printed or copied."""


class GridLayout:
    """A grid's columns fitted to a width. Numbers are never cut.

    As room runs out, bars shrink, long headings take two lines, numbers align right instead of on
    the decimal point, and then the widest text is shortened. Columns that still do not fit go to
    further `pages`, each of which repeats the first column.
    """

    def __init__(self, grid: Grid, width: int, look: Look) -> None:
        grid, self._charts = _with_chart_columns(grid)
        self._grid, self._look = grid, look
        rows = measured(grid.rows)
        self._ready = MEASURED if isinstance(grid.rows, Lazy) else len(rows)
        self._count = max([len(grid.header), *map(len, rows)])
        self._header = self._words(grid.header)
        self._rows = [self._words(row) for row in rows]
        self._marked = frozenset(grid.marked)
        self._margin = len(_MARK) if grid.marked else 0
        room = width - self._margin
        cells = [widest([row[column] for row in self._rows]) for column in range(self._count)]
        aligned = {
            column: on_the_point([row[column] for row in self._rows])
            for column in range(self._count)
            if column not in grid.text_columns
        }
        wanted = dict(enumerate(cells)) | {column: widest(own) for column, own in aligned.items()}
        wanted |= {column: _chart_width(chart) for column, chart in self._charts.items()}
        self._widths = [max(wanted[at], cell_len(name)) for at, name in enumerate(self._header)]
        least = [self._least(column, own, room) for column, own in enumerate(cells)]
        self.least_width = self._margin + _span(least, _GAP)
        uncut = [max(pair) for pair in zip(cells, least, strict=True)]
        needs = [least] if grid.wrap else [least, uncut]
        self._gap = 1 if any(_span(own, 1) <= room < _span(own, _GAP) for own in needs) else _GAP
        self.pages = self._paginate(least, room)
        for page in self.pages:
            self._shrink(page, least, room)
        self._pointed = [at for at, own in aligned.items() if widest(own) <= self._widths[at]]
        for column in self._pointed:
            for row, cell in zip(self._rows, aligned[column], strict=True):
                row[column] = cell
        self._bars = {
            column: BarScale(
                measured(chart.values), self._widths[column], chart.baseline, chart.full
            )
            for column, chart in self._charts.items()
            if isinstance(chart, BarColumn)
        }
        self._short = {
            column: self._shortened(column)
            for column in set(grid.text_columns) - set(grid.asides)
            if column < self._count and cells[column] > self._widths[column] > 2 and not grid.wrap
        }

    @property
    def width(self) -> int:
        """The width of the widest page."""
        spans = (_span([self._widths[column] for column in page], self._gap) for page in self.pages)
        return self._margin + max(spans)

    def header(self, page: Sequence[int]) -> list[Text]:
        """Return the lines of the headings: none if all are empty."""
        if not any(self._header):
            return []
        stacks = []
        for column in page:
            first, *rest = wrap(self._header[column], self._widths[column])
            if " " not in self._header[column]:
                first, rest = self._header[column], []
            stacks.append([" ".join(rest), first] if rest else [first])
        muted = self._look.style("muted")
        return [
            Text.assemble(" " * self._margin, (self._join(page, cells).plain, muted))
            for cells in reversed(list(zip_longest(*stacks, fillvalue="")))
        ]

    def row(self, row: int, page: Sequence[int]) -> list[Text]:
        """Return the lines of a row: one, unless the grid wraps its text."""
        cells = self._rows[row] if row < self._ready else self._unmeasured(row)
        stacks = [
            wrap(cells[column], self._widths[column]) if self._grid.wrap else [cells[column]]
            for column in page
        ]
        lines = []
        for position, parts in enumerate(zip_longest(*stacks, fillvalue="")):
            mark = self._look.signs(_MARK) if row in self._marked and not position else ""
            style = self._look.strong if row in self._marked else ""
            joined = self._join(page, parts, None if position else row, style)
            lines.append(Text.assemble((mark.ljust(self._margin), style), joined))
        return lines

    def chart(self, row: int, column: int) -> Text:
        """Return a row's bar or sparkline, padded to the width of its column."""
        chart, width = self._charts[column], self._widths[column]
        if row >= len(chart.values):
            return Text(" " * width)
        if isinstance(chart, BarColumn):
            return self._bars[column].text(chart.values[row], self._look)
        line = sparkline(chart.values[row], width, self._look)
        return line + " " * (width - len(line))

    def _words(self, cells: Sequence[str]) -> list[str]:
        return [self._look.words(cell) for cell in cells] + [""] * (self._count - len(cells))

    def _unmeasured(self, row: int) -> list[str]:
        """Return the cells of a later row of a lazy grid, lined up with the first row's."""
        cells = self._words(self._grid.rows[row])
        for column in self._pointed:
            first = self._rows[0][column]
            spare = len(first) - len(first.rstrip())
            if (theirs := _tail(first.rstrip())) is not None:
                padded = cells[column] + " " * (theirs + spare - (_tail(cells[column]) or 0))
                cells[column] = padded if len(padded) <= self._widths[column] else cells[column]
        return cells

    def _shortened(self, column: int) -> dict[str, str]:
        """Return the shortened form of each cell that is too long for its column."""
        width = self._widths[column]
        long = (row[column] for row in self._rows if cell_len(row[column]) > width)
        short = {cell: self._cut(cell, width) for cell in long}
        return kept_distinct(short, width, self._look.signs("…"))

    def _cut(self, cell: str, width: int) -> str:
        return self._look.phrase(cell, width) if " " in cell else self._look.name(cell, width)

    def _least(self, column: int, cells: int, room: int) -> int:
        """Return the least width of a column."""
        if column in self._charts:
            heading_width = min(cell_len(self._header[column]), _LEAST_TEXT)
            return max(min(self._widths[column], _NARROWEST_CHART), heading_width, 1)
        if column in self._grid.text_columns:
            least = _LEAST_ASIDE if column in self._grid.asides else _LEAST_TEXT
            return min(self._widths[column], least, max(room // 2, 1))
        header = self._header[column]
        halves = [
            widest([header[:at], header[at + 1 :]]) for at, sign in enumerate(header) if sign == " "
        ]
        return max(cells, min([cell_len(header), _LEAST_TEXT, *halves]))

    def _paginate(self, least: Sequence[int], room: int) -> list[list[int]]:
        pages = [[0]] if self._count else [[]]
        for column in range(1, self._count):
            needed = _span([least[own] for own in (*pages[-1], column)], self._gap)
            if needed > room and len(pages[-1]) > 1:
                pages.append([0])
            pages[-1].append(column)
        return pages

    def _shrink(self, page: Sequence[int], least: Sequence[int], room: int) -> None:
        widths = self._widths
        for column in page:
            widths[column] = max(min(widths[column], room), least[column])
        for _ in range(_span([widths[column] for column in page], self._gap) - room):
            loose = [column for column in page if widths[column] > least[column]]
            # Shorter bars and two-line headings lose nothing, so they come before cutting text.
            charts = [column for column in loose if column in self._charts]
            folding = [c for c in loose if c not in self._grid.text_columns]
            asides = [column for column in loose if column in self._grid.asides]
            if loose:
                widths[max(charts or folding or asides or loose, key=widths.__getitem__)] -= 1

    def _join(
        self, page: Sequence[int], cells: Sequence[str], row: int | None = None, emphasis: str = ""
    ) -> Text:
        """Return one line of cells, with the charts of `row` if it is given."""
        look = self._look
        parts: list[Text | tuple[str, str]] = []
        for column, cell in zip(page, cells, strict=True):
            gap, width = " " * (self._gap if parts else 0), self._widths[column]
            if row is not None and column in self._charts:
                parts += [(gap, ""), self.chart(row, column)]
                continue
            flush = flush_left if column in self._grid.text_columns else flush_right
            shown = self._short.get(column, {}).get(cell) or self._cut(cell, width)
            style = look.style("muted") if cell == look.signs(MISSING) else ""
            parts.append((gap + flush(shown, width), emphasis or style))
        return Text.assemble(*parts)


def draw_grid(grid: Grid, width: int, look: Look) -> list[Text]:
    """Return the lines of `grid`."""
    layout = GridLayout(grid, width, look)
    lines = heading(grid.title, width, look)
    rows = range(len(grid.rows))[: _MOST_DRAWN if isinstance(grid.rows, Lazy) else None]
    for position, page in enumerate(layout.pages):
        lines += [Text()] if position else []
        lines += layout.header(page)
        lines += [line for row in rows for line in layout.row(row, page)]
    if left_out := len(grid.rows) - len(rows):
        lines.append(look.text(f"and {left_out:,} more", "muted", width))
    return lines


def charts_as_text(grid: Grid) -> tuple[Grid, list[int]]:
    """Return `grid` with its bars and sparklines as ordinary cells, and which columns they are."""
    if not grid.charts:
        return grid, []
    layout = GridLayout(grid, _UNBOUNDED, PLAIN)
    expanded, charts = _with_chart_columns(grid)
    rows = [
        [layout.chart(row, at).plain if at in charts else cell for at, cell in enumerate(cells)]
        for row, cells in enumerate(expanded.rows)
    ]
    return replace(expanded, rows=rows), list(charts)


def _with_chart_columns(grid: Grid) -> tuple[Grid, dict[int, BarColumn | SparkColumn]]:
    """Return `grid` with an empty text column for each of its charts, and the charts by column."""
    if not grid.charts:
        return grid, {}
    count = max([1, len(grid.header), *map(len, measured(grid.rows))])
    order: list[int | BarColumn | SparkColumn] = []
    for column in range(count):
        order += [column, *(c for c in grid.charts if min(c.after, count - 1) == column)]
    charts = {at: own for at, own in enumerate(order) if not isinstance(own, int)}
    moved = {own: at for at, own in enumerate(order) if isinstance(own, int)}

    def spread(cells: Sequence[str]) -> Sequence[str]:
        return [cells[own] if isinstance(own, int) and own < len(cells) else "" for own in order]

    header = [charts[at].header if at in charts else s for at, s in enumerate(spread(grid.header))]
    expanded = replace(
        grid,
        header=header,
        rows=mapped(spread, grid.rows),
        text_columns=(*(moved[own] for own in grid.text_columns if own in moved), *charts),
        asides=tuple(moved[own] for own in grid.asides if own in moved),
        charts=(),
    )
    return expanded, charts


def _chart_width(chart: BarColumn | SparkColumn) -> int:
    if isinstance(chart, BarColumn):
        return _WIDEST_CHART
    return min(max(map(len, chart.values), default=0), _WIDEST_CHART)


def on_the_point(cells: Sequence[str]) -> list[str]:
    """Return `cells` padded on the right, so that flush right their decimal points line up."""
    tails = [*map(_tail, cells)]
    longest = max((tail for tail in tails if tail is not None), default=0)
    return [
        cell if tail is None else cell + " " * (longest - tail)
        for cell, tail in zip(cells, tails, strict=True)
    ]


def _tail(cell: str) -> int | None:
    """Return the length of what follows a number's whole part, or None for other text."""
    return len(found[1]) if (found := _NUMBER.fullmatch(cell)) else None


def _span(widths: Sequence[int], gap: int) -> int:
    return sum(widths) + gap * max(len(widths) - 1, 0)
