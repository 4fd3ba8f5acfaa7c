"""The rows with no target, and which of them a self-trained fit may learn from."""

import numpy as np

from foldwise.engine.models.entry import ONE_CLASS_A_ROW
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.errors import InputError

LABELLED_ONLY = "labelled_only"
"""A candidate with this parameter is fitted without self-training, for comparison."""


def check_self_training(problem: Problem) -> None:
    """Raise an InputError if the problem cannot be self-trained."""
    spec = problem.spec
    clashes = {
        "--weight": spec.weight,
        "--calibrate": spec.calibrate,
        "--fit-where": spec.fit_where,
    }
    if problem.task not in ONE_CLASS_A_ROW:
        cause = f"it needs one class for each row, and this is {problem.task}"
    elif flags := [flag for flag, given in clashes.items() if given]:
        cause = f"it cannot be combined with {flags[0]}, which needs rows with a known target"
    elif problem.unlabelled is None or not len(problem.unlabelled):
        cause = f'it learns from rows whose "{spec.target[0]}" is missing, and there are none'
    else:
        return
    raise InputError(f"Leave out --self-train: {cause}.", "self_train")


def unlabelled_for(problem: Problem, rows: Array) -> Array:
    """Return the unlabelled rows that are neither of a held-out group nor later than `rows`."""
    usable, groups = problem.unlabelled, problem.splitter.groups
    assert usable is not None
    if groups is not None:
        usable = usable[
            ~np.isin(groups[usable], np.setdiff1d(groups[problem.all_rows], groups[rows]))
        ]
    if problem.split.time:
        times = problem.table.frame[problem.split.time]
        usable = usable[(times.iloc[usable] <= times.iloc[rows].max()).to_numpy()]
    return usable
