"""Sentences and outlines, as text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from rich.text import Text

from foldwise.charts.look import Look
from foldwise.charts.text_layout import wrap
from foldwise.views.blocks import Branch, Line, Tone

SIGNS: dict[Tone, str] = {"good": "✓", "info": "i", "warning": "!", "danger": "✗"}
"""The sign of each tone, so that tones differ without colour."""

Path: TypeAlias = tuple[int, ...]
"""A branch's place in its outline: which child to take at each level."""


@dataclass(frozen=True)
class OutlineRow:
    """A branch as one row of an outline, with the tree lines before it and under it."""

    branch: Branch
    path: Path
    lead: str
    below: str


def draw_line(line: Line, width: int, look: Look) -> list[Text]:
    """Return `line` wrapped, after the sign of its tone."""
    words = look.words(line.text)
    if line.tone == "plain" or line.tone == "muted":
        style = look.style("muted") if line.tone == "muted" else ""
        return [Text.assemble((part, style)) for part in wrap(words, width)]
    sign = (look.signs(SIGNS[line.tone]), f"bold {look.style(line.tone)}".strip())
    return [
        Text.assemble(" " if position else sign, " ", part)
        for position, part in enumerate(wrap(words, width - 2))
    ]


def outline_rows(
    root: Branch, is_open: Callable[[Path], bool] = lambda _: True
) -> Iterator[OutlineRow]:
    """Yield the visible branches from the top, without recursion, since trees can be deep."""
    waiting = [OutlineRow(root, (), "", "")]
    while waiting:
        row = waiting.pop()
        yield row
        children = row.branch.children if is_open(row.path) else ()
        for position, child in reversed(list(enumerate(children))):
            lead, below = ("└ ", "  ") if position == len(children) - 1 else ("├ ", "│ ")
            waiting.append(
                OutlineRow(child, (*row.path, position), row.below + lead, row.below + below)
            )


def rules(drawn: str, width: int, look: Look) -> Text:
    """Return a row's tree lines, cut from the left so that they take at most half of `width`."""
    most = max(width // 2, 2)
    shown = drawn if len(drawn) <= most else "…" + drawn[1 - most :]
    return Text.assemble((look.signs(shown), look.style("faint")))


def draw_branch(root: Branch, width: int, look: Look) -> list[Text]:
    """Return the whole outline, unfolded."""
    lines = []
    for row in outline_rows(root):
        lead, below = rules(row.lead, width, look), rules(row.below, width, look)
        for position, part in enumerate(wrap(look.words(row.branch.text), width - len(lead))):
            lines.append(Text.assemble(below if position else lead, part))
    return lines
