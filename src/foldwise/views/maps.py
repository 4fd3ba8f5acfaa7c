"""A map: rows as points on a plane, with a colour for each group."""

from collections.abc import Iterable, Sequence

from foldwise.charts.chart import Axis, Series
from foldwise.text.numbers import percent
from foldwise.text.safe import shorten


def coloured_points(
    x: Iterable[float], y: Iterable[float], codes: Iterable[int], labels: Sequence[str]
) -> tuple[Series, ...]:
    """Return a series for each group that has rows. A row's code is its group's position."""
    groups: dict[int, tuple[list[float], list[float]]] = {}
    for across, up, code in zip(x, y, codes, strict=True):
        xs, ys = groups.setdefault(code, ([], []))
        xs.append(across)
        ys.append(up)
    return tuple(
        Series(*groups[code], shorten(labels[code], 16), "points", code) for code in sorted(groups)
    )


def component_axis(number: int, share: float) -> Axis:
    return Axis(f"component {number} ({percent(share)})")
