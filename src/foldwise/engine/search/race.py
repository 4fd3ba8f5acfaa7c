"""The rules of a race, for a search's candidates and a comparison's models alike.

Every entrant is scored on one fold, the best quarter on a second, and the best two on the rest.
"""

from collections.abc import Mapping, Sequence
from typing import TypeVar

from foldwise.engine.spec import Round

RACE = "race"
LIGHTER_COST = 0.2
"""About what a model's lighter form costs, as a share of the model."""
_TIE = 1e-9

Name = TypeVar("Name")


def survivors(losses: Mapping[Name, float | None], keep: int) -> list[Name]:
    """Return the `keep` entrants of least loss, and any that tie with the last of them.

    >>> survivors({"a": 0.3, "b": 0.1, "c": None, "d": 0.3, "e": 0.4}, 2)
    ['a', 'b', 'd']
    """
    known = sorted(loss for loss in losses.values() if loss is not None)
    if len(known) < keep:
        return list(losses)
    cut = known[keep - 1] + _TIE * abs(known[keep - 1])
    return [name for name, loss in losses.items() if loss is not None and loss <= cut]


def fits_by_round(entrants: int, rounds: Sequence[Round], folds: int, start: int = 0) -> list[int]:
    """Return the fits of each round from `start` on, and then of the final, if nobody ties.

    >>> fits_by_round(24, [Round(folds=(0,), keep=6), Round(folds=(1,), keep=2)], 5)
    [24, 6, 6]
    """
    fits = []
    for each in rounds[start:]:
        fits.append(entrants * len(each.folds))
        entrants = min(entrants, each.keep)
    counted = sum(len(each.folds) for each in rounds if not each.lighter)
    return [*fits, entrants * (folds - counted)]
