"""Cells to draw on, and lines of styled text to put together."""

from collections.abc import Sequence
from itertools import groupby

from rich.cells import cell_len, chop_cells
from rich.text import Text

from foldwise.charts.look import Look


class Canvas:
    """A rectangle of one-cell signs, with row 0 at the top."""

    def __init__(self, width: int, height: int) -> None:
        self.width = width
        self.height = height
        self._cells = [[(" ", "")] * width for _ in range(height)]

    def put(self, column: int, row: int, sign: str, style: str = "") -> None:
        self._cells[row][column] = (sign, style)

    def lines(self, look: Look) -> list[Text]:
        return [
            Text.assemble(
                *(
                    (look.signs("".join(sign for sign, _ in run)), style)
                    for style, run in groupby(row, key=lambda cell: cell[1])
                )
            )
            for row in self._cells
        ]


def flush_left(text: str, width: int) -> str:
    """Return `text` with spaces after it, to fill `width` cells."""
    return text + " " * (width - cell_len(text))


def flush_right(text: str, width: int) -> str:
    """Return `text` with spaces before it, to fill `width` cells."""
    return " " * (width - cell_len(text)) + text


def widest(texts: Sequence[str]) -> int:
    """Return the cells that the widest of `texts` takes."""
    return max(map(cell_len, texts), default=0)


def wrap(text: str, width: int) -> list[str]:
    """Return safe `text` as lines within `width` cells, broken between words where it can be."""
    lines: list[str] = []
    line = ""
    for position, word in enumerate(text.split(" ")):
        joined = f"{line} {word}" if position else word
        if cell_len(joined) <= width:
            line = joined
            continue
        if line.strip():
            lines.append(line.rstrip())
        *full, line = chop_cells(word, max(width, 2)) or [""]
        lines += full
    return [*lines, line]


def heading(title: str, width: int, look: Look) -> list[Text]:
    """Return the lines of a title: none if it is empty."""
    lines = wrap(look.words(title), width) if title else []
    return [Text.assemble((line, "bold")) for line in lines]
