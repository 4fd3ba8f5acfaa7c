"""Number formats."""

import math
from collections.abc import Callable, Sequence
from functools import partial

from foldwise.text.repeatable import REPEATABLE

MISSING = "–"
"""Stands for a number that cannot be computed."""

_SMALLEST = 1e-4
_LARGEST = 1e12
_UNITS = ((1e12, "tn"), (1e9, "bn"), (1e6, "M"))
_PAST_UNITS = 1e15
_AGES = ((86_400, "d"), (3_600, "h"), (60, "min"))


def number(value: float | None, digits: int = 4) -> str:
    """Return a number to `digits` significant digits, without rounding its whole part.

    >>> [number(value) for value in (49782.3, 29.699, 0.045765, 3.0, 2e-7, None)]
    ['49,782', '29.7', '0.04577', '3', '2e-07', '–']
    """
    if value is None or math.isnan(value):
        return MISSING
    if value == 0:
        return "0"
    if _LARGEST <= abs(value) < _PAST_UNITS:
        return compact(value)
    if not _SMALLEST <= abs(value) < _LARGEST:
        return f"{value:.{min(digits, 3)}g}"
    written = fixed(value, _decimals(value, digits))
    return written.rstrip("0").removesuffix(".") if "." in written else written


def compact(value: float | None) -> str:
    """Return a number in few characters: three digits and a unit, from a million up.

    >>> [compact(value) for value in (1.7912e9, -12_340_000, 999.9e6, 49782.3)]
    ['1.79 bn', '-12.3 M', '1.00 bn', '49,782']
    """
    if value is None or not _UNITS[-1][0] <= abs(value) < _PAST_UNITS:
        return number(value)
    rounded = float(f"{value:.3g}")
    size, unit = next(pair for pair in _UNITS if abs(rounded) >= pair[0])
    return f"{fixed(rounded / size, _decimals(rounded / size, 3))} {unit}"


def score(value: float | None) -> str:
    """Return a metric: three decimals, fewer for large errors and more for tiny ones.

    >>> [score(value) for value in (0.85617, 0.5, 94.481, 49782.3, 0.00021)]
    ['0.856', '0.500', '94.48', '49,782', '0.00021']
    """
    if value is None or not math.isfinite(value) or abs(value) >= _LARGEST:
        return number(value)
    if 0 < abs(value) < 0.001:
        return number(value, 2)
    return fixed(value, min(3, _decimals(value, 4)))


def aligned(values: Sequence[float | None], digits: int = 4) -> list[str]:
    """Return numbers with the same decimals, so that they line up.

    >>> aligned([15.93, 0.5, 131.0])
    ['15.9', '0.5', '131.0']
    """
    return [*map(aligner(values, digits), values)]


def aligner(values: Sequence[float | None], digits: int = 4) -> Callable[[float | None], str]:
    """Return the format that `aligned` gives these values."""
    known = [abs(value) for value in values if value is not None and math.isfinite(value)]
    if not known or not _SMALLEST <= max(known) < _LARGEST:
        return partial(number, digits=digits)
    whole = all(value == int(value) for value in known)
    return partial(fixed, decimals=0 if whole else _decimals(max(known), digits))


def fixed(value: float | None, decimals: int) -> str:
    """Return `value` with thousands separators and exactly `decimals` decimals."""
    return MISSING if value is None or math.isnan(value) else f"{value:z,.{decimals}f}"


def count(value: int, noun: str = "", plural: str = "") -> str:
    """Return a whole number, with the right form of its noun if one is given.

    >>> count(1, "row"), count(7043, "row"), count(2, "class", "classes")
    ('1 row', '7,043 rows', '2 classes')
    """
    if not noun:
        return f"{value:,}"
    return f"{value:,} {noun if value == 1 else plural or noun + 's'}"


def percent(share: float | None, decimals: int = 0) -> str:
    """Return a share of 1 in percent. Rounding never gives 0% or 100%.

    >>> percent(0.1987), percent(0.002), percent(0.9999, 1)
    ('20%', '<1%', '>99.9%')
    """
    if share is None or math.isnan(share):
        return MISSING
    step = 10.0**-decimals
    rounded = round(share * 100, decimals)
    if share > 0 and rounded == 0:
        return f"<{fixed(step, decimals)}%"
    if share < 1 and rounded == 100:
        return f">{fixed(100 - step, decimals)}%"
    return f"{fixed(rounded, decimals)}%"


def p_value(value: float | None) -> str:
    """Return a p-value to three decimals, or `<0.001`."""
    return "<0.001" if value is not None and value < 0.001 else fixed(value, 3)


def duration(seconds: float | None) -> str:
    """Return a length of time in its two largest units.

    >>> [duration(seconds) for seconds in (0.042, 7.25, 59.7, 4000)]
    ['0.04 s', '7.2 s', '1 min', '1 h 7 min']
    """
    if seconds is None or not math.isfinite(seconds) or REPEATABLE.get():
        return MISSING
    if seconds < 10:
        return f"{fixed(seconds, 2 if seconds < 1 else 1)} s"
    if round(seconds) < 60:
        return f"{round(seconds)} s"
    if round(seconds) < 3600:
        parts = zip(divmod(round(seconds), 60), ("min", "s"), strict=True)
    else:
        parts = zip(divmod(round(seconds / 60), 60), ("h", "min"), strict=True)
    return " ".join(f"{size:,} {unit}" for size, unit in parts if size)


def seconds(value: float) -> str:
    """Return a length of time in tenths of a second, for a column in which all share one unit.

    >>> seconds(0.02), seconds(75.31)
    ('0.1 s', '75.3 s')
    """
    return MISSING if REPEATABLE.get() else f"{fixed(max(value, 0.1), 1)} s"


def age(seconds: float) -> str:
    """Return how long ago something was, in one whole unit.

    >>> age(5), age(7300)
    ('now', '2 h')
    """
    if REPEATABLE.get():
        return MISSING
    return next((f"{seconds // unit:.0f} {name}" for unit, name in _AGES if seconds >= unit), "now")


def byte_size(size: float) -> str:
    """Return a number of bytes in decimal units, such as `1.5 MB`."""
    if REPEATABLE.get():
        return MISSING
    for unit in ("B", "kB", "MB", "GB"):
        if size < 999.5:
            return f"{number(size, 2)} {unit}"
        size /= 1000
    return f"{number(size, 2)} TB"


def _decimals(value: float, digits: int) -> int:
    magnitude = math.floor(math.log10(abs(value))) if value else 0
    return max(0, digits - 1 - magnitude)
