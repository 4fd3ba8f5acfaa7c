"""A cursor over the linked blocks of a laid-out view."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from rich.text import Text

from foldwise.charts.chart import Bars, Boxes, Dots, Histogram, Matrix
from foldwise.charts.draw import draw
from foldwise.charts.look import Look
from foldwise.charts.rows import label_line, row_count
from foldwise.charts.text_layout import heading
from foldwise.views.blocks import Grid
from foldwise.views.grid import GridLayout
from foldwise.views.layout import Page, Placed
from foldwise.views.links import Link, Target
from foldwise.widgets.cursor_view import highlighted, index_at


class _Area:
    """A linked block on the page. `tops` has the first line of each row that the cursor visits."""

    def __init__(self, link: Link, placed: Placed, look: Look) -> None:
        self.link, self.placed, self.columns, self.width = link, placed, 1, placed.width
        block = placed.block
        top = placed.y + len(heading(block.title, placed.width, look))
        match block:
            case Grid():
                layout = GridLayout(block, placed.width, look)
                top += len(layout.header(layout.pages[0]))
                self.tops, self.width = [], layout.width
                for row in range(len(block.rows)):
                    self.tops.append(top)
                    top += len(layout.row(row, layout.pages[0])) if block.wrap else 1
            case Bars() | Boxes() | Dots():
                top += label_line(placed.pitch)
                self.tops = [top + row * placed.pitch for row in range(row_count(block))]
            case Matrix():
                rows, self.columns = len(block.rows), len(block.columns)
                high = max((placed.y + placed.height - top - 1) // max(rows, 1), 1)
                self.tops = [top + 1 + row * high for row in range(rows)]
            case Histogram():
                self.tops, self.columns = [placed.y], len(block.edges) - 1
            case _:
                self.tops = []


class LinkCursor:
    """Up and down go through the rows of each linked block in turn."""

    def __init__(self) -> None:
        self._areas: list[_Area] = []
        self._rows: list[tuple[_Area, int]] = []
        self._redrawn: dict[tuple[int, int], list[Text]] = {}
        self.row = self.column = 0

    def __bool__(self) -> bool:
        return bool(self._rows)

    def place(self, links: Sequence[Link], page: Page, look: Look) -> None:
        """Find the linked blocks on a new page. The cursor keeps its position."""
        placed = {id(at.block): at for at in page.placed}
        areas = (_Area(to, placed[id(to.block)], look) for to in links if id(to.block) in placed)
        self._areas = [area for area in areas if area.columns > 0]
        is_new = not self._rows
        self._rows = [(area, row) for area in self._areas for row in range(len(area.tops))]
        if is_new:
            starts = (at for at, (own, row) in enumerate(self._rows) if 0 < row == own.link.start)
            self.row = next(starts, self.row)
        self._redrawn.clear()
        self.move(0, 0)

    def move(self, down: int, right: int) -> bool:
        """Move the cursor as far as it can go, and return whether it moved."""
        before = self.row, self.column
        if self._rows:
            self.row = max(min(self.row + down, len(self._rows) - 1), 0)
            self.column = max(min(self.column + right, self._rows[self.row][0].columns - 1), 0)
        return (self.row, self.column) != before

    @property
    def moves_sideways(self) -> bool:
        return bool(self._rows) and self._rows[self.row][0].columns > 1

    @property
    def lines(self) -> range:
        """The lines of the page that should be in view."""
        area, row = self._rows[self.row]
        last = area.placed.y + area.placed.height if row == len(area.tops) - 1 else 0
        return range(area.tops[row] if row else area.placed.y, max(area.tops[row] + 1, last))

    def row_at(self, x: int, y: int) -> int | None:
        """Return the row of a table or of bars that is drawn at a point of the page."""
        for at, (area, row) in enumerate(self._rows):
            if area.columns == 1 and area.tops[row] == y and 0 <= x - area.placed.x < area.width:
                return at
        return None

    def target(self) -> Target | None:
        area, row = self._rows[self.row]
        if isinstance(area.placed.block, Matrix):
            return area.link.opens(row, self.column)
        return area.link.opens(self.column if isinstance(area.placed.block, Histogram) else row)

    def over(self, line: Text, y: int, look: Look) -> Text:
        """Return line `y` of the page with the cursor drawn on it."""
        area, row = self._rows[self.row]
        at, block = area.placed, area.placed.block
        if not isinstance(block, Matrix | Histogram):
            on_row = y == area.tops[row]
            return highlighted(line, at.x, area.width, look.cursor(True)) if on_row else line
        if not 0 <= y - at.y < at.height:
            return line
        if (position := (self.row, self.column)) not in self._redrawn:
            chart = (
                replace(block, selected=(row, self.column))
                if isinstance(block, Matrix)
                else replace(block, selected=self.column)
            )
            self._redrawn = {position: draw(chart, at.width, at.height, look)}
        own = next(iter(self._redrawn[position][y - at.y :]), Text()).copy()
        own.truncate(at.width, pad=True)
        left = line.copy()
        left.truncate(at.x, overflow="crop", pad=True)
        return Text.assemble(left, own, line[index_at(line, at.x + at.width) :])
