"""A plot's title, axis labels and legend, and the choice of its ticks."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from rich.cells import cell_len
from rich.text import Text

from foldwise.charts.figure import Figure
from foldwise.charts.look import Look
from foldwise.charts.scale import Scale, cell_at
from foldwise.charts.text_layout import widest

_GAP = 3
_CRAMPED = 11
_LEAST_ROWS = 2
_LEAST_KEY_WIDTH = 12


@dataclass(frozen=True)
class Key:
    """An entry of a legend."""

    sign: str
    style: str
    label: str


class Frame:
    """A plot's layout in `width` by `height` cells, of which `columns` by `rows` are canvas."""

    def __init__(
        self,
        title: str,
        x: Scale,
        y: Scale,
        keys: Sequence[Key],
        width: int,
        height: int,
        look: Look,
    ) -> None:
        self._x, self._look, self._width = x, look, width
        cramped = height < _CRAMPED and not keys  # A legend would share the y label's line.
        self._above = _titles(title, y.axis.label, width, look, cramped)
        self._legend = _legend(keys, width, max(1, height // 5), look)
        self._x_label = look.words(x.axis.label, width)
        self._beside_label = Text()
        self._inline_legend()
        taken = len(self._above) + 2 + bool(self._x_label) + len(self._legend)
        self.rows = max(height - taken, _LEAST_ROWS)
        self._y_ticks = {
            cell_at(position, self.rows): look.words(label, width // 3)
            for position, label in y.ticks(min((self.rows + 1) // 2, 3 + self.rows // 5))
        }
        self.margin = widest(list(self._y_ticks.values()))
        self.columns = max(width - self.margin - 1, 1)

    def figure(self, columns: int | None = None) -> Figure:
        """Return an empty figure with this frame's axes, narrowed to `columns` if given."""
        look, columns = self._look, columns or self.columns
        return Figure(
            columns,
            self.rows,
            look,
            x_ticks=x_ticks(self._x, columns, look),
            y_ticks=self._y_ticks,
            y_style=look.style("muted"),
        )

    def around(self, figure: Figure, under_axis: Sequence[Text] = ()) -> list[Text]:
        """Return the lines of the whole chart."""
        look, body = self._look, figure.lines()
        below = [Text() for _ in range(len(body), self.rows + 2)]  # an axis with no ticks
        below += under_axis
        if self._x_label:
            spare = figure.columns - cell_len(self._x_label)
            indent = max(self.margin + 1 + min(spare, spare // 2), 0)
            before = self._beside_label
            gap = max(indent - before.cell_len, _GAP if before else 0)
            below.append(Text.assemble(before, " " * gap, (self._x_label, look.style("muted"))))
        return [*self._above, *body, *below, *self._legend]

    def _inline_legend(self) -> None:
        """Move a short legend beside the title or the x label, which saves a row."""
        if len(self._legend) != 1:
            return
        room = self._width - self._legend[0].cell_len
        if self._above and (gap := room - self._above[-1].cell_len) >= _GAP:
            self._above[-1] = Text.assemble(self._above[-1], " " * gap, self._legend.pop())
        elif self._x_label and room - self._legend[0].cell_len >= cell_len(self._x_label) + _GAP:
            self._beside_label = self._legend.pop()


def x_ticks(scale: Scale, columns: int, look: Look) -> dict[int, str]:
    """Return labels by column: as many round ticks as fit without crowding."""
    ticks: dict[int, str] = {}
    for most in range(max(len(scale.axis.ticks), min(columns // 7 + 1, 11), 2), 1, -1):
        placed = [
            (cell_at(position, columns), look.words(label, max(columns // 2 - 1, 1)))
            for position, label in scale.ticks(most)
        ]
        ticks = dict(placed)
        sizes = [(column, cell_len(label)) for column, label in placed]
        spans = [(max(min(at - (size - 1) // 2, columns - size), 0), size) for at, size in sizes]
        if all(start + size + 2 <= following for (start, size), (following, _) in pairwise(spans)):
            break
    return ticks


def _titles(title: str, y_label: str, width: int, look: Look, cramped: bool) -> list[Text]:
    """Return the title and the y label, on one line if they fit or if the plot is `cramped`."""
    parts = [Text.assemble((look.words(title, width), "bold"))] if title else []
    room = width - parts[0].cell_len - 2 if parts and cramped else width
    if y_label and room >= min(cell_len(y_label) + 2, _LEAST_KEY_WIDTH):
        parts.append(look.text(f"↑ {y_label}", "muted", room))
    joined = Text("  ").join(parts)
    return [joined] if parts and joined.cell_len <= width else parts


def _legend(keys: Sequence[Key], width: int, most_lines: int, look: Look) -> list[Text]:
    """Return the keys in up to `most_lines`, shortening labels before leaving any out."""
    lines = _flow([_entry(key, width, look) for key in keys], width)
    for room in (32, 24, 18, _LEAST_KEY_WIDTH):
        if len(lines) > most_lines:
            lines = _flow([_entry(key, min(room, width), look) for key in keys], width)
    shown = len(keys)
    while len(lines) > most_lines + 1:
        shown -= 1
        entries = [_entry(key, min(_LEAST_KEY_WIDTH, width), look) for key in keys[:shown]]
        lines = _flow([*entries, look.text(f"+{len(keys) - shown} more", "muted", width)], width)
    return lines


def _entry(key: Key, width: int, look: Look) -> Text:
    label = look.name(key.label, width - len(key.sign) - 1)
    return Text.assemble((look.signs(key.sign), key.style), " ", label)


def _flow(entries: Sequence[Text], width: int) -> list[Text]:
    lines: list[Text] = []
    for entry in entries:
        if lines and lines[-1].cell_len + 2 + entry.cell_len <= width:
            lines[-1] = Text.assemble(lines[-1], "  ", entry)
        else:
            lines.append(entry)
    return lines
