"""Charts that fit in one cell of a table: bars and sparklines."""

import math
from collections.abc import Iterator, Sequence

from rich.text import Text

from foldwise.charts.look import Look
from foldwise.charts.scale import drawable

_HEIGHTS = " ▁▂▃▄▅▆▇"
_ASCII_HEIGHTS = " _.-=+*#"


class BarScale:
    """Bars for `values` within `width` cells, each from `baseline` to its value.

    The baseline is marked if it is not zero, or if any bar goes left. The scale reaches at least
    to `full`.
    """

    def __init__(
        self,
        values: Sequence[float | None],
        width: int,
        baseline: float = 0,
        full: float | None = None,
    ) -> None:
        self._width = width
        self._baseline = float(baseline) if drawable(baseline) else 0.0
        offsets = [0.0, *(float(v) - self._baseline for v in (*values, full) if drawable(v))]
        low, high = min(offsets), max(offsets)
        self._span = high - low
        self._marked = low < 0 or self._baseline != 0
        self._room = room = max(width - self._marked, 1)
        left = max(min(round(room * (-low / self._span)), room - (high > 0)), 1) if low < 0 else 0
        self._left = left

    def parts(self, value: float | None, look: Look) -> Iterator[tuple[range, str, str]]:
        """Yield the cells, sign and style of each part of a bar, from the left."""
        offset = float(value) - self._baseline if drawable(value) else 0
        length = round(self._room * (abs(offset) / self._span)) if offset else 0
        left, start = self._left, self._left + self._marked
        if offset < 0:
            yield range(left - min(length or 1, left), left), "▇" if length else "▕", look.series(1)
        if self._marked:
            yield range(left, start), "│", look.style("faint")
        if offset > 0:
            cells = range(start, min(start + (length or 1), self._width))
            yield cells, "▇" if length else "▏", look.series(0)

    def text(self, value: float | None, look: Look) -> Text:
        """Return one bar, padded to the full width."""
        line = Text()
        for cells, sign, style in self.parts(value, look):
            line.append(" " * (cells.start - len(line)))
            line.append(look.signs(sign) * len(cells), style)
        line.truncate(self._width, pad=True)
        return line


def sparkline(values: Sequence[float | None], width: int, look: Look) -> Text:
    """Return `values` as heights within `width` cells, averaging neighbours if there are more.

    Heights start at zero, which is blank, or at the lowest value if that is negative.

    >>> sparkline([1, 0, 4, 7], 10, Look()).plain
    '▁ ▄▇'
    """
    cells = max(min(width, len(values)), 0)
    means: list[float | None] = []
    for cell in range(cells):
        part = values[cell * len(values) // cells : (cell + 1) * len(values) // cells]
        known = [float(value) for value in part if drawable(value)]
        means.append(sum(known) / len(known) if known else None)
    ends = [0.0, *(mean for mean in means if mean is not None)]
    low, span = min(ends), max(ends) - min(ends)
    signs = _ASCII_HEIGHTS if look.ascii else _HEIGHTS
    drawn = "".join(
        " " if mean is None or mean == low == 0 else signs[math.ceil((mean - low) / span * 7) or 1]
        for mean in means
    )
    return Text.assemble((drawn, look.series(0)))
