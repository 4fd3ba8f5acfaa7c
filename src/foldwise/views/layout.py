"""Blocks arranged on a page: tables and sentences take what they need, and plots the rest."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise, zip_longest
from typing import NamedTuple

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.chart import Bars, Boxes, Chart, Dots, Histogram, Matrix
from foldwise.charts.draw import Stretching, draw
from foldwise.charts.look import Look
from foldwise.charts.matrix import MatrixLayout
from foldwise.charts.rows import pitch_within, row_count, thickened, whole_width
from foldwise.charts.text_layout import heading
from foldwise.views.blocks import Beside, Block, Branch, Grid, Line, leaves
from foldwise.views.grid import GridLayout, draw_grid
from foldwise.views.prose import draw_branch, draw_line

_GUTTER = 3
_LEAST_WIDTH = 28
_LEAST_WIDTH_AMONG_PLOTS = 16
_LEGIBLE_HEIGHT = 9
_LEAST_HEIGHT = 7
_NEARLY_FITS = 5
_GAPS_GIVEN_UP = 1
"""The blank lines between blocks that may go, to make room for a filler."""
_UNBOUNDED = 10_000

Stack = Sequence[Block]
_GROWING = Stretching | Matrix
_IN_ROWS = Bars | Boxes | Dots


@dataclass(frozen=True)
class Placed:
    """Where a chart or a grid was drawn."""

    block: Chart | Grid
    x: int
    y: int
    width: int
    height: int
    pitch: int = 1
    """The lines that each row of bars, boxes or dots takes."""


@dataclass
class Page:
    lines: list[Text] = field(default_factory=list)
    placed: list[Placed] = field(default_factory=list)

    @property
    def charts(self) -> list[Placed]:
        return [placed for placed in self.placed if not isinstance(placed.block, Grid)]

    def append(self, page: "Page") -> None:
        """Put `page` under what is here."""
        self.placed += [replace(placed, y=placed.y + len(self.lines)) for placed in page.placed]
        self.lines += page.lines


class _Range(NamedTuple):
    """The minimum, preferred and maximum size of a block, in cells or lines."""

    least: int
    usual: int
    most: int


def lay_out(
    blocks: Stack,
    width: int,
    height: int | None,
    look: Look,
    *,
    fill: bool = False,
    filler: Callable[[], Stack] = tuple,
) -> Page:
    """Return `blocks` drawn within `width`, and within `height` if they can be.

    Plots stop growing at a good shape, unless they are to `fill` the height. Room that is
    left goes to the blocks of `filler`, or else to taller matrices and thicker bars.
    """
    page = _Layout(look, height, fill).page(blocks, max(width, 1), filler)
    for line in page.lines:
        line.truncate(width)  # Only a terminal too narrow for one label and number gets here.
    return page


class _Layout:
    def __init__(self, look: Look, screen_height: int | None, fill: bool) -> None:
        self._fill = fill
        self._look = look
        self._screen_height = screen_height
        self._least_height = _LEGIBLE_HEIGHT
        self._drawn: dict[tuple[int, int], list[Text]] = {}
        self._measured: dict[int, _Range] = {}

    def page(self, blocks: Stack, width: int, filler: Callable[[], Stack]) -> Page:
        """Return the whole page. Plots go below a legible height only if it would overflow."""
        height = self._screen_height
        if height is not None and self._stack_height(blocks, width).least > height:
            self._least_height = _LEAST_HEIGHT
        if height is not None and not any(isinstance(b, _GROWING) for b in leaves(blocks)):
            blocks = self._filled(blocks, width, height, filler)
        return self.stack(blocks, width, height)

    def _filled(self, blocks: Stack, width: int, height: int, filler: Callable[[], Stack]) -> Stack:
        """Return the blocks, and as many of the filler's as have room to be legible."""
        own = self._stack_height(blocks, width)
        spare = height - max(own.least, own.usual - _GAPS_GIVEN_UP)
        for block in filler() if spare >= _LEGIBLE_HEIGHT else ():
            if (need := self._height(block, width)).least <= spare:
                blocks, spare = (*blocks, block), spare - need.usual - 1
        return blocks

    def stack(self, blocks: Stack, width: int, height: int | None) -> Page:
        blocks = self._unfold(blocks, width)
        needs = [self._height(block, width) for block in blocks]
        gaps = _gaps(blocks)
        least, pitch = sum(need.least for need in needs), 1
        # A page that nearly fits keeps its plots small, so that its last lines stay in view.
        if height is None:
            heights = [need.usual for need in needs]
        elif least > height + _NEARLY_FITS:  # It scrolls, with two plots in view at a time.
            heights = [
                min(own.usual, max(own.least, height // 2, _LEGIBLE_HEIGHT)) for own in needs
            ]
        else:
            # Where room is short, blank lines go first, from the bottom up. A page of
            # tables that scrolls anyway keeps them.
            if least <= height or any(need.least < need.most for need in needs):
                for position in reversed(range(len(gaps))):
                    gaps[position] &= least + sum(gaps) <= height
            heights = _share(needs, height - sum(gaps))
            # A matrix grows only into the lines that no plot can use.
            matrices = [at for at, block in enumerate(blocks) if isinstance(block, Matrix)]
            spare = max(height - sum(gaps) - sum(heights), 0)
            for position in matrices:
                heights[position] += spare // len(matrices)
            rows = sum(row_count(block) for block in blocks if isinstance(block, _IN_ROWS))
            if rows and self._screen_height and not matrices:
                pitch += spare // rows
        page = Page()
        for block, own, gap in zip(blocks, heights, gaps, strict=True):
            page.lines += [Text()] if gap else []
            page.append(self._block(block, width, own, pitch))
        return page

    def _block(self, block: Block, width: int, height: int, pitch: int) -> Page:
        if isinstance(block, Beside):
            return self._beside(block, width, height)
        if pitch > 1 and isinstance(block, _IN_ROWS):
            return self._thick(block, width, pitch_within(block, pitch))
        grown = isinstance(block, Matrix) and height > len(self._fixed(block, width))
        if isinstance(block, Stretching) or (isinstance(block, Matrix) and grown):
            lines = draw(block, width, height, self._look)
        else:
            lines = self._fixed(block, width)
        placed = [Placed(block, 0, 0, width, len(lines))] if isinstance(block, Chart | Grid) else []
        return Page(list(lines), placed)

    def _thick(self, chart: Bars | Boxes | Dots, width: int, pitch: int) -> Page:
        thin, first = self._fixed(chart, width), len(heading(chart.title, width, self._look))
        last = first + row_count(chart)
        rows = [line for row in thin[first:last] for line in thickened(row, pitch)]
        lines = [*thin[:first], *rows[: -1 if pitch > 1 else None], *thin[last:]]
        return Page(lines, [Placed(chart, 0, 0, width, len(lines), pitch)])

    def _fixed(self, block: Line | Grid | Branch | Chart, width: int) -> list[Text]:
        key = (id(block), width)
        if key not in self._drawn:
            if isinstance(block, Line):
                self._drawn[key] = draw_line(block, width, self._look)
            elif isinstance(block, Grid):
                self._drawn[key] = draw_grid(block, width, self._look)
            elif isinstance(block, Branch):
                self._drawn[key] = draw_branch(block, width, self._look)
            else:
                self._drawn[key] = draw(block, width, 0, self._look)
        return self._drawn[key]

    def _beside(self, beside: Beside, width: int, height: int) -> Page:
        widths = self._columns(beside, width)
        pages = [self.stack(s, own, height) for s, own in zip(beside.stacks, widths, strict=True)]
        starts = [sum(widths[:position]) + _GUTTER * position for position in range(len(widths))]
        joined = Page()
        for page, start in zip(pages, starts, strict=True):
            joined.placed += [replace(placed, x=placed.x + start) for placed in page.placed]
        for parts in zip_longest(*(page.lines for page in pages), fillvalue=Text()):
            line = Text()
            for part, start in zip(parts, starts, strict=True):
                line = Text.assemble(line, " " * (start - line.cell_len), part)
            joined.lines.append(line)
        return joined

    def _unfold(self, blocks: Stack, width: int) -> list[Block]:
        """Return the blocks with each `Beside` broken into as many rows as the width needs."""
        unfolded: list[Block] = []
        for block in blocks:
            if not isinstance(block, Beside):
                unfolded.append(block)
                continue
            rows: list[tuple[tuple[Block, ...], ...]] = []
            for stack in filter(None, block.stacks):
                if rows and self._width(Beside((*rows[-1], stack))).least <= width:
                    rows[-1] += (stack,)
                else:
                    rows.append((stack,))
            for row in rows:
                apart = len(row) == 1 or self._is_lopsided(row, width)
                stacked = [own for stack in row for own in stack]
                unfolded += self._unfold(stacked, width) if apart else [Beside(row)]
        return unfolded

    def _is_lopsided(self, stacks: Sequence[Stack], width: int) -> bool:
        """Return whether a short table beside a tall plot would leave its column nearly empty."""
        if not (self._fill and self._screen_height and len(stacks) == 2):
            return False
        if not any(isinstance(block, Stretching) for stack in stacks for block in stack):
            return False
        tables = (own for own in stacks if all(isinstance(block, Grid) for block in own))
        return any(4 * self._stack_height(own, width).most <= self._screen_height for own in tables)

    def _columns(self, beside: Beside, width: int) -> list[int]:
        return _share(self._stack_widths(beside), width - _GUTTER * (len(beside.stacks) - 1))

    def _stack_widths(self, beside: Beside) -> list[_Range]:
        if all(isinstance(block, Stretching) for stack in beside.stacks for block in stack):
            return [_Range(_LEAST_WIDTH_AMONG_PLOTS, 0, _UNBOUNDED)] * len(beside.stacks)
        return [_largest([self._width(block) for block in stack]) for stack in beside.stacks]

    def _width(self, block: Block) -> _Range:
        if isinstance(block, Beside):
            gutters = _GUTTER * (len(block.stacks) - 1)
            return _total([*self._stack_widths(block), _Range(gutters, gutters, gutters)])
        if id(block) not in self._measured:
            self._measured[id(block)] = self._measure(block)
        return self._measured[id(block)]

    def _measure(self, block: Block) -> _Range:
        if isinstance(block, Line):
            length = cell_len(self._look.words(block.text)) + 2
            return _Range(min(length, _LEAST_WIDTH), min(length, _LEAST_WIDTH), min(length, 48))
        if isinstance(block, Grid):
            grid = GridLayout(block, _UNBOUNDED, self._look)
            whole = max(grid.width, min(cell_len(block.title), 40))
            return _Range(grid.least_width, whole, whole)
        if isinstance(block, Matrix):
            roomy = MatrixLayout(block, _UNBOUNDED, self._look)
            whole = max(roomy.width, min(cell_len(block.title), 40))
            tight = min(roomy.label_width, 15) + roomy.across * (roomy.cells.width(False) + 2)
            return _Range(min(tight, whole), whole, whole)
        if isinstance(block, Bars | Boxes | Dots):
            whole = max(whole_width(block, self._look), _LEAST_WIDTH)
            return _Range(_LEAST_WIDTH, whole, _UNBOUNDED)
        return _Range(_LEAST_WIDTH, _LEAST_WIDTH, _UNBOUNDED)

    def _height(self, block: Block, width: int) -> _Range:
        if isinstance(block, Beside):
            stacks = zip(block.stacks, self._columns(block, width), strict=True)
            return _largest([self._stack_height(stack, own) for stack, own in stacks])
        if isinstance(block, Stretching):
            usual = min(width // 3, 16, self._screen_height or _UNBOUNDED)
            # A cell is twice as high as wide, so this is a little taller than a square.
            most = _UNBOUNDED if self._fill else max(width // 2 + 4, 12)
            most = min(most, self._screen_height or most)  # even beside a table that scrolls
            boxes = len(block.boxes[1:]) if isinstance(block, Histogram) else 0
            return _Range(self._least_height + boxes, max(usual, _LEGIBLE_HEIGHT) + boxes, most)
        lines = len(self._fixed(block, width))
        return _Range(lines, lines, lines)

    def _stack_height(self, blocks: Stack, width: int) -> _Range:
        blocks = self._unfold(blocks, width)
        gaps = sum(_gaps(blocks))
        return _total([_Range(0, gaps, gaps), *(self._height(block, width) for block in blocks)])


def _gaps(blocks: Stack) -> list[bool]:
    """Return whether a blank line goes before each block. Sentences stay together."""
    apart = [not (isinstance(a, Line) and isinstance(b, Line)) for a, b in pairwise(blocks)]
    return [False, *apart][: len(blocks)]


def _share(needs: Sequence[_Range], room: int) -> list[int]:
    """Return sizes that share `room`: the minimums, then the rest to the smallest first."""
    sizes = [need.least for need in needs]
    for limits in ([need.usual for need in needs], [need.most for need in needs]):
        while sum(sizes) < room:
            growing = [own for own, limit in enumerate(limits) if sizes[own] < limit]
            if not growing:
                break
            sizes[min(growing, key=sizes.__getitem__)] += 1
    return sizes


def _largest(ranges: Sequence[_Range]) -> _Range:
    return _Range(*map(max, zip(_Range(0, 0, 0), *ranges, strict=True)))


def _total(ranges: Sequence[_Range]) -> _Range:
    return _Range(*map(sum, zip(_Range(0, 0, 0), *ranges, strict=True)))
