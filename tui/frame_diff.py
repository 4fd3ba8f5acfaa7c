"""Reduces each frame to the parts that differ from what the terminal already shows."""

import re
from collections import defaultdict
from functools import lru_cache

from rich.cells import cell_len

_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_SET_POINTER = "\x1b]22;"
_RUN = re.compile(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m|([^\x1b\n]+)")
_COLOUR = r"8;2;\d+;\d+;\d+|8;5;\d+|\d"
_STYLE = re.compile(rf"((?:\d;)*)(3(?:{_COLOUR})|9\d);(4(?:{_COLOUR})|10\d)")
"""Any attributes, a foreground and a background."""
_BACKGROUND = re.compile(rf"(?:[123];)*(?:(?:3(?:{_COLOUR})|9\d);)?(4(?:{_COLOUR})|10\d)")
"""A style in which a space shows only the background: no underline and no reverse."""
_NEAR_CHANGES = re.compile(r"x+(?:={1,6}x+)*")
"""Changes so close together that resending the text between them beats moving the cursor."""

Cell = tuple[str, str] | tuple[str, str, int]
"""A style and a character, or else a style, a text with wide characters and a place in it."""
Pieces = dict[str, list[tuple[int, int, str]]]
"""The row, column and text of each change, by style."""


class FrameDiff:
    """A copy of the terminal's cells. Textual alone resends a whole widget for any change in it."""

    def __init__(self) -> None:
        self._rows: defaultdict[int, list[Cell | None]] = defaultdict(list)
        self._pointer = ""

    def reset(self) -> None:
        self._rows.clear()

    def changes(self, output: str) -> str:
        """Return the part of a frame that changes the screen. Other output is returned as is."""
        if output.startswith(_SET_POINTER):  # Every new screen sets it, even a hidden one.
            before, self._pointer = self._pointer, output
            return "" if output == before else output
        if not _MOVE.match(output):
            return output
        parts = _MOVE.split(output)
        batches: list[Pieces] = [{}]
        y = x = 0
        for row, column, runs in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if (int(row), int(column)) < (y, x):  # It may cover earlier text, so it must follow it.
                batches.append({})
            y, x = int(row), int(column)
            for style, styled, bare in _RUN.findall(runs):
                text = styled or bare
                for skipped, changed in self._write(y, x, style, text):
                    batches[-1].setdefault(style, []).append((y, x + skipped, changed))
                x += cell_len(text)
        return f"{_spelled(batches)}\x1b[0m\x1b[{y};{x}H" if any(batches) else ""

    def _write(self, y: int, x: int, style: str, text: str) -> list[tuple[int, str]]:
        """Record a text, and return the offset and whole words of each part that changed."""
        narrow = text.isascii() or all(cell_len(character) == 1 for character in set(text))
        cells: list[Cell]
        if narrow:
            blank = _blank(style)
            cells = [blank if character == " " else (style, character) for character in text]
        else:
            cells = [(style, text, place) for place in range(cell_len(text))]
        row, end = self._rows[y], x + len(cells)
        row += [None] * (end - len(row))
        before, row[x:end] = row[x:end], cells
        if before == cells:
            return []
        if not narrow:
            return [(0, text)]
        marks = "".join("=x"[cell != was] for cell, was in zip(cells, before, strict=True))
        spans = (
            (text.rfind(" ", 0, near.start()) + 1, f"{text} ".find(" ", near.end()))
            for near in _NEAR_CHANGES.finditer(marks)
        )
        return [(start, text[start:stop]) for start, stop in dict.fromkeys(spans)]


def _spelled(batches: list[Pieces]) -> str:
    """Return the changes one style after another, since a colour takes more bytes than a move."""
    sent, current, row, column = [], "", 0, 0
    for style, pieces in (each for batch in batches for each in batch.items()):
        if style != current:
            sent.append(_restyle(current, style))
            current = style
        for y, x, text in pieces:
            if (y, x) != (row, column):
                sent.append(f"\x1b[{y};{x}H")
            sent.append(text)
            row, column = y, x + cell_len(text)
    return "".join(sent)


@lru_cache(maxsize=1024)
def _blank(style: str) -> Cell:
    """Return a space in this style. Spaces that look the same are equal."""
    return (found[1] if (found := _BACKGROUND.fullmatch(style)) else style), " "


@lru_cache(maxsize=1024)
def _restyle(current: str, style: str) -> str:
    """Return the escape code that changes one style to another, often just one colour."""
    old, new = _STYLE.fullmatch(current), _STYLE.fullmatch(style)
    if old and new and old[1] == new[1]:
        return f"\x1b[{';'.join(new[part] for part in (2, 3) if new[part] != old[part])}m"
    return f"\x1b[0;{style}m" if style else "\x1b[0m"
