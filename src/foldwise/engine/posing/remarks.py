"""What to say of choices that were adapted, came to nothing, or cannot be honoured in full."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.alert import Alert
from foldwise.engine.catalogue import MODELS
from foldwise.engine.notices import NO_EFFECT, PREPARATION_CHANGED, TEST_OVERLAPS
from foldwise.engine.options import OPTIONS
from foldwise.engine.preparing.branches import Branches
from foldwise.engine.preparing.preparation import resampling
from foldwise.engine.preparing.transforms import shifted_logs
from foldwise.engine.shapes import write_value
from foldwise.engine.training.search import Search

if TYPE_CHECKING:
    from foldwise.engine.posing.problem import Problem


def adaptations(problem: Problem) -> Iterator[Alert]:
    """Yield an alert for each step that stands in for the one that was asked for."""
    steps, changed = problem.spec.preparation, PREPARATION_CHANGED.alert
    for name in shifted_logs(problem):
        yield changed(f'"{name}" holds zeros, so its transform is log(1 + x).', (name,))
    used = resampling(problem, MODELS[problem.model], steps)
    if used == "over" and steps.resample == "smote":
        yield changed(
            "A class has too few rows for SMOTE to draw between, so its rows are repeated."
        )
    elif used == "over" and steps.resample != "over":
        yield changed(
            f"{problem.model} takes no class weights, so rarer classes' rows are repeated."
        )


def idle_options(problem: Problem) -> Iterator[Alert]:
    """Yield an alert for each option that was set and changes nothing."""
    spec, model = problem.spec, MODELS[problem.model]
    branches = Branches(problem, model, spec.preparation)
    reasons = {}
    if not branches.numbers:
        for name in ("transform", "poly", "splines", "prune_correlated"):
            reasons[name] = "no feature is a number"
    if model.categories == "codes":
        reasons["encode"] = f"{model.name} takes categories as they are"
    if spec.cv in ("loo", "holdout"):
        reasons |= dict.fromkeys(("folds", "repeats"), f"--cv is {spec.cv}")
    if spec.search == "grid":
        reasons["trials"] = "a grid search tries every candidate"
    if spec.test_file:
        reasons["test_size"] = "the test file is the test set"
    for name, reason in reasons.items():
        if (option := OPTIONS[name]).of(spec) != option.default:
            yield NO_EFFECT.alert(f"{option.flag} has no effect: {reason}.")


def idle_parameters(problem: Problem, search: Search) -> Iterator[Alert]:
    """Yield an alert for each parameter that was set and matters to no candidate."""
    model = MODELS[problem.model]
    tried = [model.in_effect(problem.task, each.params) for each in search.probes()]
    for name, parameter in model.parameters_for(problem.task).items():
        if parameter.when and name in search.fixed | search.space:
            other, needed = parameter.when
            if not any(values[other] in needed for values in tried):
                setting = f"{other}={write_value(tried[0][other])}"
                yield NO_EFFECT.alert(f"{name} has no effect with {setting}.")


def overlaps(problem: Problem) -> Iterator[Alert]:
    """Yield an alert if a test file undoes the split by group or by time."""
    split, frame = problem.split, problem.table.frame
    if problem.own_rows == len(frame) or not (name := split.group or split.time):
        return
    train, test = frame[name].iloc[problem.train], frame[name].iloc[problem.test]
    if rows := np.count_nonzero(test.isin(train) if split.group else test <= train.max()):
        what = "share a group with a training row" if split.group else "are no later than training"
        yield TEST_OVERLAPS.alert(
            f"By {name}, {rows:,} of {len(test):,} test rows {what}.", (name,)
        )
