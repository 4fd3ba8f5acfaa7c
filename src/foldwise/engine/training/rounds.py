"""Which folds each round of a race scores, and how many entrants go on from it."""

import math

import numpy as np

from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.splits.splitter import Validation
from foldwise.engine.spec import Round

FINALISTS = 2
_FEWEST_IN_SECOND_ROUND = 4
_ROUNDS_IN_ALL_ROWS = 5


def plan_rounds(
    problem: Problem, validation: Validation, entrants: int, *, finalists: int = FINALISTS
) -> tuple[Round, ...]:
    """Return the rounds that come before the final, or none if they could eliminate nobody.

    A round takes as many folds as score about a fifth of the rows, so that small folds decide
    no less reliably than large ones.
    """
    if entrants <= finalists:
        return ()
    folds, order = validation.folds, _fold_order(problem, validation)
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


def _fold_order(problem: Problem, validation: Validation) -> list[int]:
    """Return the folds' positions in the order that a race uses them."""
    folds = len(validation.folds)
    if problem.split.time:  # the earliest folds have few rows, and so favour simple models
        return list(reversed(range(folds)))
    if validation.pooled:  # one row a fold, and the rows may be sorted
        return list(map(int, np.random.default_rng(problem.spec.seed).permutation(folds)))
    return list(range(folds))
