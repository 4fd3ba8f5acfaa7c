"""ASCII replacements for other characters, for plain fonts and locales that are not UTF-8."""

import unicodedata
from functools import lru_cache

from rich.cells import cell_len

_SPELLED = str.maketrans(
    {"±": "+/-", "→": "->", "←": "<-", "≤": "<=", "≥": ">=", "≠": "!=", "²": "^2", "³": "^3"}
    | {"…": "...", "·": "-", "χ": "chi", "α": "alpha", "σ": "sd", "√": "sqrt", "∞": "inf"}
    | {"ß": "ss", "æ": "ae", "œ": "oe", "ø": "o", "ł": "l", "µ": "u", "€": "EUR", "£": "GBP"}
)
_ALIKE = {
    "-": "─━╌╍┄┅═╴╶╸╺–—−‑▔",
    "|": "│┃║╎╏┆┊╵╷╹╻▏▎▕▊",
    "#": "█▉▋▌▍▐▇▆▅▓■▀",
    "=": "▄▃▒",
    "_": "▂▁",
    ".": "░·",
    "~": "…≈±",
    ">": "→▶▸►›»≥❯⭢",
    "<": "←◀◂◄‹«≤❮",
    "^": "↑▲▴",
    "v": "↓▼▾",
    "x": "×✗✘✕",
    "+": "✓✔✚",
    "*": "●•◆★◉",
    "o": "○◇◯°□",
    "'": "‘’′",
    '"': "“”″",
}
_REPLACEMENTS = {sign: plain for plain, signs in _ALIKE.items() for sign in signs}


def spell_in_ascii(text: str) -> str:
    """Return `text` in ASCII, with signs spelled out. Use it before laying text out.

    >>> spell_in_ascii("R² ≥ 0.5, café")
    'R^2 >= 0.5, cafe'
    """
    return redraw_in_ascii(text.translate(_SPELLED))


def redraw_in_ascii(text: str) -> str:
    """Return `text` in ASCII, as wide as it was. Use it on text that is laid out already."""
    return text if text.isascii() else "".join(map(_replacement, text))


@lru_cache(maxsize=4096)
def _replacement(character: str) -> str:
    if character.isascii():
        return character
    if character in _REPLACEMENTS:
        return _REPLACEMENTS[character]
    if "\u2500" <= character <= "\u257f":  # corners and crossings
        return "+"
    if "\u2580" <= character <= "\u259f":  # parts of blocks
        return "#"
    if "\u2800" <= character <= "\u28ff":
        return _stroke(ord(character) - 0x2800)
    base = unicodedata.normalize("NFKD", character)[0]
    width = cell_len(character)
    return base.ljust(width) if base.isascii() and width else "?" * width


def _stroke(dots: int) -> str:
    """Return the sign nearest in shape to a braille cell."""
    rows = [row for row, mask in enumerate((0x09, 0x12, 0x24, 0xC0)) if dots & mask]
    if len(rows) > 2:
        return "|"
    return ("'--_" if len(rows) == 1 else "'-..")[rows[0]] if rows else " "
