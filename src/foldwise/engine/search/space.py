"""One parameter's values in a search: a list, or a range. Importing it needs no numpy."""

import math
from typing import Any, TypeAlias

from foldwise.engine.spec import Range, Value

Values: TypeAlias = tuple[Value, ...] | Range
_POINTS = 5

_EVERY_WHOLE_NUMBER = 30
"""A grid tries every integer in a range of up to this length."""


def as_range(values: Values) -> Values:
    """Return the range that a list of numbers spans."""
    if isinstance(values, Range):
        return values
    numbers = [v for v in values if isinstance(v, int | float) and not isinstance(v, bool)]
    if len(numbers) < len(values):
        return values
    low, high = min(numbers), max(numbers)
    return Range(low, high, log=high > 10 * low > 0)


def count_values(values: Values) -> float:
    if isinstance(values, tuple):
        return len(values)
    return values.high - values.low + 1 if isinstance(values.low, int) else math.inf


def grid_points(values: Values) -> tuple[Value, ...]:
    if isinstance(values, tuple):
        return values
    import numpy as np

    extent = count_values(values)
    points = values.points or (int(extent) if extent <= _EVERY_WHOLE_NUMBER else _POINTS)
    spaced = (np.geomspace if values.log else np.linspace)(values.low, values.high, points)
    if isinstance(values.low, int):
        return tuple(dict.fromkeys(round(point) for point in spaced.tolist()))
    return tuple(dict.fromkeys(float(f"{point:.12g}") for point in spaced))


def draw(values: Values, random: Any) -> Value:
    """Return one of the values, at random."""
    if isinstance(values, tuple):
        return values[int(random.integers(len(values)))]
    whole = isinstance(values.low, int)
    low, high = values.low, values.high + whole
    if values.log:
        drawn = math.exp(random.uniform(math.log(low), math.log(high)))
    else:
        drawn = random.uniform(low, high)
    return max(low, math.floor(drawn)) if whole else _rounded(drawn, values)


def suggest_value(trial: Any, name: str, values: Values) -> Value:
    if isinstance(values, tuple):
        chosen: Value = trial.suggest_categorical(name, values)
        return chosen
    if isinstance(values.low, int):
        return int(trial.suggest_int(name, values.low, values.high, log=values.log))
    return _rounded(trial.suggest_float(name, values.low, values.high, log=values.log), values)


def _rounded(value: float, within: Range) -> float:
    """Return a value short enough to read and to type again."""
    return min(max(float(f"{value:.4g}"), within.low), within.high)
