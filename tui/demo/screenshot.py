"""A screenshot, as text or as a self-contained SVG.

Fonts disagree on the widths and shapes of braille, blocks and lines, so those are drawn as shapes.
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape

from rich.cells import cell_len
from rich.style import Style
from textual.strip import Strip

from foldwise.charts.palette import DARK
from foldwise.text.safe import safe

_WIDTH, _HEIGHT, _MARGIN = 9, 18, 8
_FONT = "'DejaVu Sans Mono',Menlo,Consolas,monospace"

_Box = tuple[float, float, float, float]
"""Left, top, width and height within a cell."""

_DOTS = ((0, 0), (0, 1), (0, 2), (1, 0), (1, 1), (1, 2), (0, 3), (1, 3))
_ARMS: dict[str, _Box] = {
    "l": (0, 9, 5, 1),
    "r": (4, 9, 5, 1),
    "u": (4, 0, 1, 10),
    "d": (4, 9, 1, 9),
}
_LINES = {"─": "lr", "│": "ud", "┌╭": "rd", "┐╮": "ld", "└╰": "ru", "┘╯": "lu"}
_LINES |= {"├": "udr", "┤": "udl", "┬": "lrd", "┴": "lru", "┼": "lrud"}
_SHAPES: dict[str, list[_Box]] = {
    **{sign: [_ARMS[arm] for arm in arms] for signs, arms in _LINES.items() for sign in signs},
    **{sign: [(0, 18 - 2.25 * n, 9, 2.25 * n)] for n, sign in enumerate("▁▂▃▄▅▆▇█", 1)},
    **{sign: [(0, 0, 1.125 * n, 18)] for n, sign in enumerate("▏▎▍▌▋▊▉", 1)},
    **{
        chr(0x2800 + bits): [
            (1 + 4.5 * x, 1 + 4.5 * y, 2.5, 2.5) for n, (x, y) in enumerate(_DOTS) if bits >> n & 1
        ]
        for bits in range(256)
    },
}
_PIECES = re.compile(r"[!-~]+(?: [!-~]+)*|\S[\u0300-\u036f]*")


@dataclass(frozen=True)
class Frame:
    name: str
    lines: Sequence[Strip]
    caption: str = ""

    def text(self) -> str:
        return "".join(f"{line.text.rstrip()}\n" for line in self.lines)

    def svg(self) -> str:
        fills: dict[str, list[str]] = defaultdict(list)
        shapes: dict[str, list[str]] = defaultdict(list)
        words = []
        for left, top, text, style in self._runs():
            ink, paper = _colours(style)
            if paper != DARK.background.lower():
                fills[paper].append(_box(left, top, (0, 0, cell_len(text) * _WIDTH, _HEIGHT)))
            for piece in _PIECES.finditer(text):
                x = left + cell_len(text[: piece.start()]) * _WIDTH
                if piece[0] in _SHAPES:
                    shapes[ink] += [_box(x, top, box) for box in _SHAPES[piece[0]]]
                else:
                    words.append(_words(x, top, piece[0], ink, style))
        width = self.lines[0].cell_length * _WIDTH + 2 * _MARGIN
        height = len(self.lines) * _HEIGHT + 2 * _MARGIN
        parts = [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" '
            f'viewBox="0 0 {width} {height}" font-family="{_FONT}" font-size="15">',
            f"<title>{escape(safe(self.caption))}</title>",
            f'<rect width="{width}" height="{height}" rx="6" fill="{DARK.background}"/>',
            *(
                f'<path fill="{colour}" d="{"".join(boxes)}"/>'
                for colour, boxes in (*fills.items(), *shapes.items())
            ),
            *words,
            "</svg>\n",
        ]
        return "\n".join(parts)

    def _runs(self) -> Iterator[tuple[int, int, str, Style]]:
        """Yield each stretch of one style, with its place."""
        for row, line in enumerate(self.lines):
            left = _MARGIN
            plain = Strip(
                own._replace(style=(own.style or Style()).clear_meta_and_links()) for own in line
            )
            for text, style, _ in plain.simplify():
                yield left, _MARGIN + row * _HEIGHT, text, style or Style()
                left += cell_len(text) * _WIDTH


def _colours(style: Style) -> tuple[str, str]:
    ink = style.color.get_truecolor().hex if style.color else DARK.text
    paper = style.bgcolor.get_truecolor().hex if style.bgcolor else DARK.background
    return (paper, ink) if style.reverse else (ink, paper)


def _box(left: int, top: int, box: _Box) -> str:
    x, y, width, height = box
    return f"M{left + x:g} {top + y:g}h{width:g}v{height:g}h-{width:g}z"


def _words(left: int, top: int, text: str, ink: str, style: Style) -> str:
    weight = ' font-weight="bold"' if style.bold else ""
    line = ' text-decoration="underline"' if style.underline else ""
    place = f'x="{left}" y="{top + 14}" textLength="{cell_len(text) * _WIDTH}"'
    return f'<text {place} fill="{ink}"{weight}{line}>{escape(text, quote=False)}</text>'
