"""The rules of a race, for a search's candidates and a comparison's models alike.

Every entrant is scored on one fold, the best quarter on a second, and the best two on the rest.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, TypeVar

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem
    from foldwise.engine.problem.splits.splitter import Validation
    from foldwise.engine.units import Round

RACE = "race"
FINALISTS = 2
LIGHTER_COST = 0.2
"""About what a model's lighter form costs, as a share of the model."""
_FEWEST_IN_SECOND_ROUND = 4
_ROUNDS_IN_ALL_ROWS = 5
_TIE = 1e-9

Name = TypeVar("Name")


def plan_rounds(
    problem: Problem, validation: Validation, entrants: int, *, finalists: int = FINALISTS
) -> tuple[Round, ...]:
    """Return the rounds that come before the final, or none if they could eliminate nobody.

    A round takes as many folds as score about a fifth of the rows, so that small folds decide
    no less reliably than large ones.
    """
    from foldwise.engine.units import Round  # `--help` and the first frame do without it.

    if entrants <= finalists:
        return ()
    folds, order = validation.folds, fold_order(problem, validation)
    scored = sum(len(fold.scored) for fold in folds) / len(folds)
    size = max(1, round(len(folds[0].rows) / scored / _ROUNDS_IN_ALL_ROWS))
    size = min(size, max(1, len(folds) // _ROUNDS_IN_ALL_ROWS))
    quarter = min(entrants, max(math.ceil(entrants / 4), _FEWEST_IN_SECOND_ROUND))
    rounds = tuple(
        Round(folds=tuple(order[number * size : (number + 1) * size]), keep=keep)
        for number, keep in enumerate((quarter, finalists))
        if (number + 1) * size < len(folds)
    )
    return rounds if rounds and rounds[-1].keep < entrants else ()


def fold_order(problem: Problem, validation: Validation) -> list[int]:
    """Return the folds' positions in the order that a race uses them."""
    folds = len(validation.folds)
    if problem.split.time:  # the earliest folds have few rows, and so favour simple models
        return list(reversed(range(folds)))
    if validation.pooled:  # one row a fold, and the rows may be sorted
        import numpy as np

        return list(map(int, np.random.default_rng(problem.spec.seed).permutation(folds)))
    return list(range(folds))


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

    >>> from foldwise.engine.units import Round
    >>> fits_by_round(24, [Round(folds=(0,), keep=6), Round(folds=(1,), keep=2)], 5)
    [24, 6, 6]
    """
    fits = []
    for each in rounds[start:]:
        fits.append(entrants * len(each.folds))
        entrants = min(entrants, each.keep)
    counted = sum(len(each.folds) for each in rounds if not each.lighter)
    return [*fits, entrants * (folds - counted)]
