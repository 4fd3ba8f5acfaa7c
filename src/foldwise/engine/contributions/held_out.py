"""Finds a model that was not fitted on a given training row."""

from dataclasses import dataclass, replace

import numpy as np

from foldwise.engine.inspection.refits import MOST_FOLDS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Result
from foldwise.engine.training.build_result import winner_of
from foldwise.engine.units import Candidate


@dataclass(frozen=True, eq=False)
class HeldOutFit:
    """What to fit, and on which rows."""

    candidate: Candidate
    rows: Array
    fold: int | None
    """The fold whose model that gives, if one of the folds held the row out."""


def fit_without(problem: Problem, result: Result, out_of_fold: Predictions, row: int) -> HeldOutFit:
    """Return the fit that gave a training row its first out-of-fold prediction.

    Every fold may have been fitted on the row, as on the earliest rows of a split by time. Then
    the fit leaves out a block of such rows instead.
    """
    winner = winner_of(result)
    if not len(entries := np.flatnonzero(out_of_fold.row == row)):
        unscored = np.setdiff1d(problem.train, out_of_fold.row)
        blocks = np.array_split(unscored, -(-MOST_FOLDS * len(unscored) // len(problem.train)))
        block = next(each for each in blocks if row in each)
        return HeldOutFit(winner, problem.train[~np.isin(problem.train, block)], None)
    fold = int(out_of_fold.fold[entries].min())
    if result.fold_choices:
        winner = Candidate(result.model, result.fold_choices[fold])
    if result.blend:
        place = int(np.searchsorted(np.unique(out_of_fold.fold), fold))
        members = [
            (Candidate(member.model, member.params, member.rows), member.fold_weights[place])
            for member in result.blend
        ]
        winner = replace(winner, blend=tuple(member for member in members if member[1]))
    return HeldOutFit(winner, problem.folds[fold].train, fold)
