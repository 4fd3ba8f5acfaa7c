"""Tables of formatted cells, fitted to a width."""

from collections.abc import Sequence
from itertools import zip_longest

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.canvas import flush_left, flush_right, heading, widest, wrap
from foldwise.charts.look import Look
from foldwise.text.numbers import MISSING
from foldwise.text.safe import kept_distinct
from foldwise.views.blocks import Grid

_LEAST_TEXT = 12
_GAP = 2
_BLOCKS = " ▁▂▃▄▅▆▇█"
"""A cell of nothing but these is a small chart."""
_MARK = "▸ "


class GridLayout:
    """A grid's columns fitted to a width. Numbers are never cut.

    As room runs out, the widest text is shortened and long headings take two lines. Columns that
    still do not fit go to further `pages`, each of which repeats the first column.
    """

    def __init__(self, grid: Grid, width: int, look: Look) -> None:
        self._grid, self._look = grid, look
        self._count = max([len(grid.header), *map(len, grid.rows)])
        self._header = self._words(grid.header)
        self._rows = [self._words(row) for row in grid.rows]
        self._marked = frozenset(grid.marked)
        self._margin = len(_MARK) if grid.marked else 0
        room = width - self._margin
        cells = [widest([row[column] for row in self._rows]) for column in range(self._count)]
        self._widths = [max(pair) for pair in zip(cells, map(cell_len, self._header), strict=True)]
        least = [self._least(column, own, room) for column, own in enumerate(cells)]
        self.least_width = self._margin + _span(least, _GAP)
        self._gap = 1 if _span(least, 1) <= room < _span(least, _GAP) else _GAP
        self.pages = self._paginate(least, room)
        for page in self.pages:
            self._shrink(page, least, room)
        self._short = {
            column: self._shortened(column)
            for column in set(grid.text_columns) - set(grid.asides)
            if column < self._count and cells[column] > self._widths[column] > 2 and not grid.wrap
        }

    @property
    def width(self) -> int:
        """The cells that the widest page takes."""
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
        cells = self._rows[row]
        stacks = [
            wrap(cells[column], self._widths[column]) if self._grid.wrap else [cells[column]]
            for column in page
        ]
        lines = []
        for position, parts in enumerate(zip_longest(*stacks, fillvalue="")):
            mark = self._look.signs(_MARK) if row in self._marked and not position else ""
            line = Text.assemble(mark.ljust(self._margin), self._join(page, parts))
            if row in self._marked:
                line.stylize(self._look.strong)
            lines.append(line)
        return lines

    def _words(self, cells: Sequence[str]) -> list[str]:
        return [self._look.words(cell) for cell in cells] + [""] * (self._count - len(cells))

    def _shortened(self, column: int) -> dict[str, str]:
        """Return the shortened form of each cell that is too long for its column."""
        width = self._widths[column]
        long = (row[column] for row in self._rows if cell_len(row[column]) > width)
        short = {cell: self._cut(cell, width) for cell in long}
        return kept_distinct(short, width, self._look.signs("…"))

    def _cut(self, cell: str, width: int) -> str:
        return self._look.words(cell, width) if " " in cell else self._look.name(cell, width)

    def _least(self, column: int, cells: int, room: int) -> int:
        """Return the fewest cells that a column can do with."""
        if column in self._grid.text_columns:
            return min(self._widths[column], _LEAST_TEXT, max(room // 2, 1))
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
            # A heading on two lines loses nothing, so those give way before any text.
            folding = [c for c in loose if c not in self._grid.text_columns]
            asides = [column for column in loose if column in self._grid.asides]
            if loose:
                widths[max(folding or asides or loose, key=widths.__getitem__)] -= 1

    def _join(self, page: Sequence[int], cells: Sequence[str]) -> Text:
        look = self._look
        parts: list[tuple[str, str]] = []
        for column, cell in zip(page, cells, strict=True):
            width = self._widths[column]
            flush = flush_left if column in self._grid.text_columns else flush_right
            shown = self._short.get(column, {}).get(cell) or self._cut(cell, width)
            style = look.style("muted") if cell == look.signs(MISSING) else ""
            if cell.strip() and not cell.strip(_BLOCKS):
                style = look.series(0)
            parts.append((" " * (self._gap if parts else 0) + flush(shown, width), style))
        return Text.assemble(*parts)


def draw_grid(grid: Grid, width: int, look: Look) -> list[Text]:
    """Return the lines of `grid`."""
    layout = GridLayout(grid, width, look)
    lines = heading(grid.title, width, look)
    for position, page in enumerate(layout.pages):
        lines += [Text()] if position else []
        lines += layout.header(page)
        lines += [line for row in range(len(grid.rows)) for line in layout.row(row, page)]
    return lines


def _span(widths: Sequence[int], gap: int) -> int:
    return sum(widths) + gap * max(len(widths) - 1, 0)
