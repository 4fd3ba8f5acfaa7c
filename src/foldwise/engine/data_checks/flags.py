"""Finds yes/no columns that determine the target, alone or together."""

from collections.abc import Sequence

import numpy as np

from foldwise.engine.data_checks.checked_rows import CheckedRows, log_arrangements
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import Ints, Mask, as_codes, count_values

PURITY = 0.9
"""The share of a flag's rows that must be of one class for the flag to imply that class."""
MOST_FLAGS = 12


def _states(data: CheckedRows, name: str) -> list[Mask]:
    """Return the rows of each state of a yes/no column, or nothing for any other column."""
    if len(count_values(data.sample.values(name))[0]) > 2:
        return []
    values = data.values(name)
    levels = count_values(values)[0]
    if len(levels) == 1 and np.isnan(values).any():
        return [np.isnan(values), ~np.isnan(values)]
    return [values == level for level in levels] if len(levels) == 2 else []


def forced_value(data: CheckedRows, name: str, target: str) -> str | None:
    """Return a sentence if one state of a yes/no column coincides with one target value."""
    if data.task is not Task.REGRESSION:
        return None
    x, y = data.values(name), data.values(target)
    for rows in _states(data, name):
        values, counts = count_values(y[rows])
        value = values[counts.argmax()]
        wrong = np.count_nonzero(rows != (y == value))
        sure = data.beyond_chance(-log_arrangements(np.bincount(rows)) / 2)
        if rows.sum() > 2 and wrong <= 0.05 * min(rows.sum(), (~rows).sum()) and sure:
            cell = x[rows.argmax()]
            state = "missing" if np.isnan(cell) else data.spell(name, cell)
            how = "almost exactly" if wrong else "exactly"
            return f"{target} is {data.spell(target, value)} {how} when {name} is {state}"
    return None


def deciding_flags(
    data: CheckedRows, names: Sequence[str], target: str, avoided: float
) -> tuple[list[str], int] | None:
    """Return yes/no columns whose OR or AND gives the class, and that rule's error count.

    The rule must avoid the share `avoided` of the majority-class baseline's errors.
    """
    flags = [(name, rows) for name in names for rows in _states(data, name)]
    classes = as_codes(data.values(target))
    sizes = np.bincount(classes)
    mistakes = len(classes) - sizes.max()
    if len(flags) < 4 or mistakes < 15:
        return None
    for default in np.argsort(-sizes)[:2]:
        chosen, wrong = _cover(flags, classes, int(default))
        tries = len(chosen) * np.log(len(flags)) + wrong * np.log(len(classes) / max(1, wrong) * 3)
        if (
            len(chosen) > 1
            and wrong <= (1 - avoided) * mistakes
            and data.beyond_chance(tries - log_arrangements(sizes))
        ):
            return [name for name in names if name in chosen], wrong
    return None


def _cover(flags: Sequence[tuple[str, Mask]], classes: Ints, default: int) -> tuple[set[str], int]:
    """Return flags that each imply a class other than `default`, and the errors that remain."""
    implied = []
    for name, rows in flags:
        counts = np.bincount(classes[rows])
        if counts.argmax() != default and counts.max() >= max(3, PURITY * counts.sum() - 1):
            implied.append((name, rows, counts.argmax()))
    predicted = np.full(len(classes), default)
    chosen: set[str] = set()
    wrong = int(np.count_nonzero(predicted != classes))
    while implied and len(chosen) < MOST_FLAGS:
        trials = (np.where(rows & (predicted == default), k, predicted) for _, rows, k in implied)
        errors = [int(np.count_nonzero(trial != classes)) for trial in trials]
        if min(errors) > wrong - 2:
            break
        name, rows, implies = implied.pop(int(np.argmin(errors)))
        predicted[rows & (predicted == default)] = implies
        chosen.add(name)
        wrong = min(errors)
    return chosen, wrong
