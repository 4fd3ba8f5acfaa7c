"""Padding, wrapping and titles for lines of text, measured in terminal cells."""

from collections.abc import Sequence

from rich.cells import cell_len, chop_cells
from rich.text import Text

from foldwise.charts.look import Look


def flush_left(text: str, width: int) -> str:
    """Return `text` with spaces after it, to fill `width` cells."""
    return text + " " * (width - cell_len(text))


def flush_right(text: str, width: int) -> str:
    """Return `text` with spaces before it, to fill `width` cells."""
    return " " * (width - cell_len(text)) + text


def widest(texts: Sequence[str]) -> int:
    """Return the width of the widest of `texts`, in cells."""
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
