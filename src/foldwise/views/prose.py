"""Sentences and outlines, as text."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

from rich.text import Text

from foldwise.charts.canvas import wrap
from foldwise.charts.look import Look
from foldwise.views.blocks import Branch, Line, Tone

SIGNS: dict[Tone, str] = {"good": "✓", "info": "i", "warning": "!", "danger": "✗"}
"""What tells the tones apart without their colours."""

Path: TypeAlias = tuple[int, ...]
"""A branch's place in its outline: which child to take at each level."""


@dataclass(frozen=True)
class OutlineRow:
    """A branch as one row of an outline, with the rules that lead to it and pass below it."""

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
    """Yield the branches that show, from the top. Trees may be deeper than Python's stack."""
    waiting = [OutlineRow(root, (), "", "")]
    while waiting:
        twig = waiting.pop()
        yield twig
        children = twig.branch.children if is_open(twig.path) else ()
        for position, child in reversed(list(enumerate(children))):
            lead, below = ("└ ", "  ") if position == len(children) - 1 else ("├ ", "│ ")
            waiting.append(
                OutlineRow(child, (*twig.path, position), twig.below + lead, twig.below + below)
            )


def rules(drawn: str, width: int, look: Look) -> Text:
    """Return an outline's rules, losing the outermost where they would fill half of `width`."""
    most = max(width // 2, 2)
    shown = drawn if len(drawn) <= most else "…" + drawn[1 - most :]
    return Text.assemble((look.signs(shown), look.style("faint")))


def draw_branch(root: Branch, width: int, look: Look) -> list[Text]:
    """Return the whole outline, unfolded."""
    lines = []
    for twig in outline_rows(root):
        lead, below = rules(twig.lead, width, look), rules(twig.below, width, look)
        for position, part in enumerate(wrap(look.words(twig.branch.text), width - len(lead))):
            lines.append(Text.assemble(below if position else lead, part))
    return lines
