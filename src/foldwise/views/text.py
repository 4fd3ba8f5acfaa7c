"""A view as text, for the terminal, a pipe or the clipboard."""

from rich.text import Text

from foldwise.charts.look import PLAIN, Look
from foldwise.views.blocks import View
from foldwise.views.layout import lay_out


def render(view: View, width: int, height: int | None, look: Look) -> Text:
    """Return the blocks of `view` within `width`, without its title.

    Plots stretch to fill `height`. A view that needs more lines than that gets them, and with no
    height each plot takes a size that suits its width.
    """
    lines = lay_out(view.blocks, width, height, look).lines
    for line in lines:
        # Keep trailing spaces that have a background colour.
        styled = [span.end for span in line.spans if look.colours != "none"]
        line.plain = line.plain[: max([len(line.plain.rstrip()), *styled])]
    return Text("\n", no_wrap=True, overflow="ignore").join(lines)


def plain(view: View, width: int = 80, look: Look = PLAIN) -> str:
    """Return `view` with no styles, for copying.

    >>> from foldwise.views.blocks import Line
    >>> plain(View("Verdict", (Line("Beats the baseline.", "good"),)))
    '✓ Beats the baseline.'
    """
    return "\n".join(line.plain.rstrip() for line in lay_out(view.blocks, width, None, look).lines)
