"""The views of a supervised run: their tabs, and the facts that several of them state."""

from __future__ import annotations

from enum import StrEnum
from typing import TYPE_CHECKING

from foldwise.engine.option_types import write_value
from foldwise.engine.options import OPTIONS

if TYPE_CHECKING:
    from foldwise.engine.result import Result
    from foldwise.views.result_view import RunContext


class Group(StrEnum):
    """The tabs of the Results screen, in their order."""

    OVERVIEW = "Overview"
    FOLDS = "Folds"
    CLASSES = "Classes"
    THRESHOLD = "Threshold"
    RESIDUALS = "Residuals"
    FEATURES = "Features"
    SEARCH = "Search"
    ERRORS = "Errors"
    VERSUS = "Versus"


def held_out_words(run: RunContext[Result]) -> str:
    """Return the rows that most views show, in words for a title."""
    from foldwise.engine.result import NewRowScores  # The first frame does without it.

    if isinstance(run.result.test, NewRowScores):
        return "scored rows"
    return "out of fold" if run.result.test is None else "test set"


def target_transform(run: RunContext[Result]) -> str | None:
    """Return the transform of the final model's target, if it has one."""
    transform = _step(run, "target_transform")
    return None if transform in (None, "none") else str(transform)


def is_balanced(run: RunContext[Result]) -> bool:
    """Return whether the final model's classes were weighted or resampled."""
    return bool(_step(run, "class_weight")) or _step(run, "resample") not in (None, "none")


def _step(run: RunContext[Result], name: str) -> object:
    """Return a choice of preparation: the winner's if it was searched, or else the spec's."""
    option, chosen = OPTIONS[name], run.result.chosen
    if name not in chosen:
        return option.of(run.spec)
    return None if chosen[name] is None else option.read(write_value(chosen[name]))
