"""Users' text made safe to show: one line of known width, with no control characters."""

import re
import string
import unicodedata
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile

from rich.cells import cell_len, set_cell_size
from rich.text import Text

_UNSHOWABLE = "\ufffd"
_DIRECTION_CONTROLS = "\u061c\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_REFUSED = _DIRECTION_CONTROLS + "\ufffe\uffff"  # The last two are not allowed in XML.
_MARKS_PER_LETTER = 3
_ALPHANUMERIC = string.ascii_letters + string.digits
_NUMBER_IN_PHRASE = re.compile(r"(?<= )[(<>±+-]*\d+(?:[.,]\d+)*(?:e[+-]\d+|%)?")


def safe(text: str) -> str:
    r"""Return `text` as one printable line.

    Line breaks and tabs become spaces, control characters become a visible sign, and accents join
    their letters. Markup is left as it is, so give Rich and Textual the result of `literal`.

    >>> safe("a[/]\n\x1b[2J")
    'a[/] �[2J'
    """
    if text.isascii() and text.isprintable():
        return text
    kept: list[str] = []
    marks = _MARKS_PER_LETTER  # A leading mark would join whatever is drawn before the text.
    for character in unicodedata.normalize("NFC", text):
        category = unicodedata.category(character)
        if character.isspace():
            character = " "
        elif category in ("Cc", "Cs") or character in _REFUSED:
            character = _UNSHOWABLE
        elif category == "Cf" or "\ufe00" <= character <= "\ufe0f":
            continue  # Terminals disagree on the width of joined and restyled emoji.
        marks = 0 if cell_len(character) else marks + 1
        if marks <= _MARKS_PER_LETTER:
            kept.append(character)
    return "".join(kept)


def literal(text: str, width: int | None = None, style: str = "") -> Text:
    """Return `text` for a cell, label or option: safe, never markup, and within `width` cells.

    >>> literal("w [kg] of the parcel", 8).plain
    'w [kg]…'
    """
    shown = safe(text)
    return Text(shown if width is None else shorten(shown, width), style, end="")


def shorten(text: str, width: int, ellipsis: str = "…") -> str:
    """Return safe `text` within `width` cells, ending in an ellipsis if it was cut."""
    if cell_len(text) <= width:
        return text
    if width <= 1:
        return set_cell_size(text, max(width, 0))
    return set_cell_size(text, width - 1).rstrip() + ellipsis


def shorten_phrase(text: str, width: int, ellipsis: str = "…") -> str:
    """Return what `shorten` does, but without part of a number, which would read as another.

    >>> shorten_phrase("1 to 900, mean 166.1", 18)
    '1 to 900, mean…'
    """
    short = shorten(text, width, ellipsis)
    if short == text:
        return text
    kept = len(short) - len(ellipsis)
    numbers = takewhile(lambda found: found.start() < kept, _NUMBER_IN_PHRASE.finditer(text))
    split = next((found for found in numbers if found.end() > kept), None)
    return text[: split.start()].rstrip() + ellipsis if split else short


def shorten_middle(text: str, width: int, ellipsis: str = "…") -> str:
    """Return safe `text` within `width` cells, keeping its end, where similar names differ.

    >>> shorten_middle("concavity_worst", 10)
    'conca…orst'
    """
    if cell_len(text) <= width or width < 4:
        return shorten(text, width, ellipsis)
    tail = text[-((width - 1) // 2) :]
    while tail and (cell_len(tail) > (width - 1) // 2 or not cell_len(tail[0])):
        tail = tail[1:]
    return shorten(text, width - cell_len(tail), ellipsis) + tail


def kept_distinct(short: Mapping[str, str], width: int, ellipsis: str = "…") -> dict[str, str]:
    """Return `short`, which maps names to their shortened forms, with no form used twice.

    Names that collide show the part in which they differ, or else a number.

    >>> names = ["rate_of_first_visit_total", "rate_of_later_visit_total"]
    >>> list(kept_distinct(dict.fromkeys(names, "rate_o…total"), 12).values())
    ['rate_…first…', 'rate_…later…']
    """
    distinct = dict(short)
    for names in _collisions(distinct):
        start = _shared_start(names)
        end = _shared_start([name[start:][::-1] for name in names])
        parts = [name[start : len(name) - end] + (ellipsis if end else "") for name in names]
        room = min(max(map(cell_len, parts)), width - bool(start))
        head = set_cell_size(names[0][:start], width - room - 1).rstrip() + ellipsis
        for name, part in zip(names, parts, strict=True):
            distinct[name] = (head if start else "") + shorten_middle(part, room, ellipsis)
    for names in _collisions(distinct):
        for number, name in enumerate(names, 1):
            mark = f"~{number}"
            if len(mark) < width:
                distinct[name] = shorten(distinct[name], width - len(mark), ellipsis) + mark
    return distinct


def _collisions(short: Mapping[str, str]) -> list[list[str]]:
    by_form = defaultdict(list)
    for name, form in short.items():
        by_form[form].append(name)
    return [names for names in by_form.values() if len(names) > 1]


def _shared_start(names: list[str]) -> int:
    """Return the length of what all names start with, in whole words if that leaves any."""
    same = sum(1 for _ in takewhile(lambda own: len(set(own)) == 1, zip(*names, strict=False)))
    return len(names[0][:same].rstrip(_ALPHANUMERIC)) or same
