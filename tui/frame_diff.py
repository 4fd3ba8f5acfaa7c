"""Reduces each frame to the parts that differ from what the terminal already shows."""

import re
from collections import defaultdict
from functools import lru_cache
from itertools import chain
from operator import ne
from typing import NamedTuple

from rich.cells import cell_len

_MOVE = re.compile(r"\x1b\[(\d+);(\d+)H")
_SET_POINTER = "\x1b]22;"
_RUN = re.compile(r"\x1b\[([\d;]+)m([^\x1b]*)\x1b\[0m|([^\x1b\n]+)")
_COLOUR = r"8;2;\d+;\d+;\d+|8;5;\d+|\d"
_STYLE = re.compile(rf"((?:\d;)*)(3(?:{_COLOUR})|9\d);(4(?:{_COLOUR})|10\d)")
"""Any attributes, a foreground and a background."""
_BACKGROUND = re.compile(rf"(?:[123];)*(?:(?:3(?:{_COLOUR})|9\d);)?(4(?:{_COLOUR})|10\d)")
"""A style in which a space shows only the background: no underline and no reverse."""
_DRAWN = re.compile("[\\u2500-\\u28ff]")
"""Lines, bars and braille dots, which are no part of a word."""
_NEAR_CHANGES = re.compile(rb"\x01+(?:\x00{1,6}\x01+)*")
"""Changes so close together that resending the text between them beats moving the cursor."""
_SURE_WIDTH = re.compile("[ -~•·\\u2500-\\u259f\\u2800-\\u28ff]*")
"""Text after which the cursor's column is certain, since terminals agree on its width."""
_DOWN = "\x1bD"

Cell = tuple[str, str] | tuple[str, str, int]
"""A style and a character, or else a style, a text with wide characters and a place in it."""
Change = tuple[str, int, int, str]
"""The style, first column, end column and text of a change in one row."""
Pieces = defaultdict[str, list[tuple[int, int, int, str]]]
"""The row, first column, end column and text of each change, by style."""


class _Run(NamedTuple):
    """A text in one style. It is `narrow` if each of its characters takes one cell."""

    style: str
    text: str
    cells: list[Cell]
    narrow: bool


class FrameDiff:
    """A copy of the terminal's cells. Textual alone resends a whole widget for any change in it."""

    def __init__(self) -> None:
        self._rows: defaultdict[int, list[Cell | None]] = defaultdict(list)
        self._pointer = ""
        self._edge = 0
        """The column after the last one written to. The cursor may have stopped short of it."""

    def reset(self) -> None:
        self._rows.clear()
        self._edge = 0

    def changes(self, output: str) -> str:
        """Return the part of a frame that changes the screen. Other output is returned as is."""
        if output.startswith(_SET_POINTER):  # Every new screen sets it, even a hidden one.
            before, self._pointer = self._pointer, output
            return "" if output == before else output
        if not _MOVE.match(output):
            return output
        parts = _MOVE.split(output)
        batches: list[Pieces] = [defaultdict(list)]
        y = x = 0
        for row, column, styled in zip(parts[1::3], parts[2::3], parts[3::3], strict=True):
            if (int(row), int(column)) < (y, x):  # It may cover earlier text, so it must follow it.
                batches.append(defaultdict(list))
            y = int(row)
            x = self._write(y, int(column), styled, batches[-1])
        return f"{_spelled(batches, self._edge)}\x1b[0m\x1b[{y};{x}H" if any(batches) else ""

    def _write(self, y: int, x: int, styled: str, changes: Pieces) -> int:
        """Record a styled text, add the words that changed to `changes`, and return its end."""
        runs, cells = _parsed(styled)
        row, end = self._rows[y], x + len(cells)
        row += [None] * (end - len(row))
        before, row[x:end], self._edge = row[x:end], cells, max(self._edge, end)
        if before == cells:
            return end
        differ = bytes(x) + bytes(map(ne, cells, before))
        found: list[Change] = []
        for style, text, own, narrow in runs:
            marks = differ[x : x + len(own)]
            if 1 in marks and narrow and 0 in marks:
                found += [(style, x + a, x + b, text[a:b]) for a, b in _words(text, marks)]
            elif 1 in marks:
                found.append((style, x, x + len(own), text))
            x += len(own)
        for style, first, last, text in _with_spaces_joined(found):
            changes[style].append((y, first, last, text))
        return end


def _with_spaces_joined(changes: list[Change]) -> list[Change]:
    """Join spaces to a change that they touch and would look the same in, to save a move."""
    joined = changes[:1]
    for change in changes[1:]:
        (before, first, middle, left), (style, start, end, right) = joined[-1], change
        alike = middle == start and _blank(before) == _blank(style)
        if alike and not (left.strip(" ") and right.strip(" ")):
            joined[-1] = (style if right.strip(" ") else before, first, end, left + right)
        else:
            joined.append(change)
    return joined


def _words(text: str, marks: bytes) -> dict[tuple[int, int], None]:
    """Return the spans of the whole words that hold a marked character."""
    words = _DRAWN.sub(" ", text) + " "
    return dict.fromkeys(
        (words.rfind(" ", 0, near.start()) + 1, words.find(" ", near.end()))
        for near in _NEAR_CHANGES.finditer(marks)
    )


@lru_cache(maxsize=1024)
def _parsed(styled: str) -> tuple[list[_Run], list[Cell]]:
    runs = [_run(style, text or bare) for style, text, bare in _RUN.findall(styled)]
    return runs, [*chain.from_iterable(run.cells for run in runs)]


@lru_cache(maxsize=2048)
def _run(style: str, text: str) -> _Run:
    if text.isascii() or all(cell_len(character) == 1 for character in set(text)):
        blank = _blank(style)
        return _Run(style, text, [blank if own == " " else (style, own) for own in text], True)
    return _Run(style, text, [(style, text, place) for place in range(cell_len(text))], False)


def _spelled(batches: list[Pieces], edge: int) -> str:
    """Return the changes one style after another, since a colour takes more bytes than a move."""
    sent, current, row, column, last = [], "", 0, 0, ""
    for style, pieces in (each for batch in batches for each in batch.items()):
        if style != current:
            sent.append(_restyle(current, style))
            current = style
        for y, x, end, text in pieces:
            if (y, x) != (row, column):
                move = f"\x1b[{x}G" if y == row else f"\x1b[{y};{x}H"
                if 0 <= y - row <= 1 and 0 < column < edge and _SURE_WIDTH.fullmatch(last):
                    move = min(move, _step(y - row, x - column), key=len)
                sent.append(move)
                last = ""
            sent.append(text)
            row, column, last = y, end, last + text
    return "".join(sent)


@lru_cache(maxsize=1024)
def _step(down: int, right: int) -> str:
    """Return the shortest move from where the cursor is."""
    if right > 0:
        return _DOWN * down + f"\x1b[{right if right > 1 else ''}C"
    return _DOWN * down + min("\b" * -right, f"\x1b[{-right}D", key=len)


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
