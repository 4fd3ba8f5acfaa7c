"""Summary statistics and a histogram of a numeric column, from one sort."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from foldwise.engine.stats.arrays import Floats

BINS = 30
SHOWN_OUTLIERS = 50
TRANSFORMS: dict[str, Callable[[Floats], Floats]] = {
    "log": lambda ordered: np.log(ordered) if ordered[0] > 0 else np.log1p(ordered),
    "sqrt": np.sqrt,
    "cbrt": np.cbrt,
}


@dataclass(frozen=True, kw_only=True)
class Distribution:
    """Statistics as pandas defines them, Tukey's box and a histogram."""

    count: int
    mean: float
    std: float | None
    skew: float | None
    min: float
    q1: float
    median: float
    q3: float
    max: float
    whiskers: tuple[float, float]
    """The farthest values within 1.5 interquartile ranges of the box."""
    outliers: int
    """How many values lie beyond the whiskers."""
    far: tuple[float, ...]
    """A sample of the outliers that includes the extremes."""
    edges: tuple[float, ...]
    counts: tuple[int, ...]


def in_order(values: Floats) -> Floats:
    """Return the values sorted, without NaN."""
    ordered = np.sort(values)
    return ordered[: np.searchsorted(ordered, np.nan)]


def quantile(ordered: Floats, share: float) -> float:
    """Return a quantile of sorted values, by linear interpolation."""
    below, fraction = divmod(share * (len(ordered) - 1), 1)
    low = float(ordered[int(below)])
    high = float(ordered[int(below) + 1]) if fraction else low
    return low if low == high else low * (1 - fraction) + high * fraction


def distribution(ordered: Floats) -> Distribution:
    """Return the distribution of one or more sorted values.

    >>> shape = distribution(np.array([1.0, 2, 3, 4, 40]))
    >>> shape.median, shape.whiskers, shape.far
    (3.0, (1.0, 4.0), (40.0,))
    """
    q1, median, q3 = (quantile(ordered, share) for share in (0.25, 0.5, 0.75))
    first = int(np.searchsorted(ordered, q1 - 1.5 * (q3 - q1), "left"))
    end = int(np.searchsorted(ordered, q3 + 1.5 * (q3 - q1), "right"))
    mean, std, skew = moments(ordered)
    edges = _edges(ordered)
    return Distribution(
        count=len(ordered),
        mean=mean,
        std=std,
        skew=skew,
        min=float(ordered[0]),
        q1=q1,
        median=median,
        q3=q3,
        max=float(ordered[-1]),
        whiskers=(float(ordered[first]), float(ordered[end - 1])),
        outliers=len(ordered) - (end - first),
        far=(*_spread(ordered[:first]), *_spread(ordered[end:])),
        edges=tuple(edges.tolist()),
        counts=count_between(ordered, edges),
    )


def moments(ordered: Floats) -> tuple[float, float | None, float | None]:
    """Return the mean, sample standard deviation and adjusted skew of sorted values."""
    n, low, high = len(ordered), float(ordered[0]), float(ordered[-1])
    if low == high:
        return low, 0.0 if n > 1 else None, None
    # A power of two scales without rounding, and keeps cubes from overflowing.
    scale = 2.0 ** (math.frexp(max(-low, high))[1] - 1)
    centred = ordered / scale
    mean = float(centred.mean())
    centred -= mean
    second = float(centred @ centred) / n
    third = float(np.einsum("i,i,i", centred, centred, centred)) / n
    skew = third / second**1.5 * math.sqrt(n * (n - 1)) / (n - 2) if n > 2 else None
    return mean * scale, math.sqrt(second * n / (n - 1)) * scale, skew


def count_between(ordered: Floats, edges: Floats) -> tuple[int, ...]:
    """Return a histogram's counts. The last bin includes its upper edge."""
    starts = np.searchsorted(ordered, edges[1:-1])
    return tuple(np.diff(starts, prepend=0, append=len(ordered)).tolist())


def allows(transform: str, least: float) -> bool:
    """Return whether a transform is defined for a column whose minimum is `least`."""
    return least >= 0 or transform == "cbrt"


def transformed(ordered: Floats) -> dict[str, Floats]:
    """Return sorted values under each transform that their signs allow."""
    return {name: apply(ordered) for name, apply in TRANSFORMS.items() if allows(name, ordered[0])}


def untransformed(transform: str | None, values: Sequence[float], least: float) -> list[float]:
    """Return what transformed values were in a column whose least is `least`, if it allows that."""
    if transform is None or not allows(transform, least):
        return list(values)
    with np.errstate(over="ignore"):
        if transform == "log":
            before = (np.exp if least > 0 else np.expm1)(values)
        else:
            before = np.copysign(np.abs(values) ** (2 if transform == "sqrt" else 3), values)
    return [float(value) for value in before]


def previews(values: Floats) -> dict[str, Distribution]:
    """Return the distribution of one or more values under each transform that they allow."""
    return {name: distribution(new) for name, new in transformed(in_order(values)).items()}


def _spread(values: Floats) -> list[float]:
    places = np.linspace(0, len(values) - 1, min(len(values), SHOWN_OUTLIERS)).astype(int)
    return [float(value) for value in np.unique(values[places])]


def _edges(ordered: Floats) -> Floats:
    """Return bin edges of a round width. For integers, narrow bins are centred on each value."""
    low, high = float(ordered[0]), float(ordered[-1])
    rough = high / BINS - low / BINS
    if rough <= max(1e-300, 1e-14 * abs(high)):
        return np.array([low - 0.5, high + 0.5])
    rough *= BINS / min(BINS, 3 + 1.5 * math.sqrt(len(ordered)))
    power = 10.0 ** math.floor(math.log10(rough))
    width = next(step * power for step in (1, 2, 5, 10) if step * power >= rough * 0.8)
    some = ordered[:: len(ordered) // 1000 + 1]
    if width <= 1 and (some == np.rint(some)).all() and low.is_integer() and high.is_integer():
        return np.linspace(low - 0.5, high + 0.5, int(high - low) + 2)
    steps = np.arange(math.floor(low / width), math.ceil(high / width) + 1, dtype=float)
    # 3 * 0.1 is a little over 0.3, which would put a value of 0.3 in the bin below.
    return steps * width if width >= 1 else steps / np.rint(1 / width)
