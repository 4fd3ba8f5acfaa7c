"""What to say of choices that were adapted, or cannot be honoured in full."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import numpy as np

from foldwise.engine.alert import Alert
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.notices import FOLDS_CHANGED, PREPARATION_CHANGED, TEST_OVERLAPS
from foldwise.engine.preprocessing.pipeline import resampling
from foldwise.engine.preprocessing.transforms import shifted_logs

if TYPE_CHECKING:
    from foldwise.engine.problem.problem import Problem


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


def split_remarks(problem: Problem) -> Iterator[Alert]:
    """Yield an alert if a split costs many rows, or if a test file undoes it."""
    split, frame, splitter = problem.split, problem.table.frame, problem.splitter
    if splitter.is_panel(problem.train):
        yield FOLDS_CHANGED.alert(
            f"Each {split.group} runs through the dates, so few rows are both new and later. "
            "To score forecasts for the same ones, use --time alone."
        )
    if problem.own_rows == len(frame):
        return
    for name in filter(None, (split.group, split.time)):
        train, test = frame[name].iloc[problem.train], frame[name].iloc[problem.test]
        grouped = name == split.group
        if rows := np.count_nonzero(test.isin(train.dropna()) if grouped else test <= train.max()):
            what = "share a group with a training row" if grouped else "are no later than training"
            yield TEST_OVERLAPS.alert(
                f"By {name}, {rows:,} of {len(test):,} test rows {what}.", (name,)
            )
