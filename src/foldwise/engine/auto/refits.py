"""Refits the blend's members on all training rows, with more trees than the folds had.

One fit costs about a quarter of five folds, so extra trees are cheapest here.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from foldwise.engine.auto.blend import CandidateResult
from foldwise.engine.auto.budget import Budget
from foldwise.engine.auto.variations import can_grow, fuller
from foldwise.engine.models.entry import LARGE
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task, Value
from foldwise.engine.units import Candidate

LEAST_EFFORT, MOST_EFFORT = 1.5, 4.0
"""The bounds on a refit's trees, as multiples of the fold models' trees."""
_LEAST_OF_BUDGET, _MOST_OF_BUDGET = 0.02, 0.33
"""The bounds on the share of the budget that is reserved for refits."""
_COST = 1.3
"""The time of a refit with the same trees, relative to the last fold's."""
_LARGE_EFFORT = 2
"""A large table may leave time that no candidate fits, so its refits may grow this much more."""
_FEW_ROWS = 2500
_FAR_BETTER = 0.75
_HIGH_RATE = 0.22
"""A learning rate above this means that the booster's rounds were cut to save time."""
_GRACE = 0.04
"""The share of the budget by which a refit may overrun, since stopping it would waste it."""


@dataclass(frozen=True)
class Refit:
    share: float
    """The share of the member's weight that moves from its fold models to the refit."""
    changes: dict[str, Value] = field(default_factory=dict)
    """The parameters that differ from the fold models'."""
    pickle: bytes = b""


def reserve(problem: Problem, budget: Budget, weights: dict[CandidateResult, float]) -> float:
    """Return the seconds to keep for refits."""
    if problem.task is Task.MULTILABEL:
        return max(map(_seconds, weights), default=0)
    needs = [
        _seconds(each) * _tree_multiplier(each, weight)
        for each, weight in weights.items()
        if weight
    ]
    need = max(sum(needs) / budget.runner.cores(), *needs, _LEAST_OF_BUDGET * budget.total)
    return min(need, _MOST_OF_BUDGET * budget.total)


def refit(
    problem: Problem, budget: Budget, weights: dict[CandidateResult, float]
) -> dict[CandidateResult, Refit]:
    """Return the refits that the time allows, sharing the time by blend weight.

    `weights` holds every finished candidate, in the order in which they were tried.
    """
    # The cheapest for their weight go first, so that the time they cannot use goes to the others.
    waiting = sorted((m for m in weights if weights[m]), key=lambda m: _seconds(m) / weights[m])
    learning, fitted = _still_learning(problem, weights), {}
    grace = _GRACE * budget.total
    while waiting := [m for m in waiting if _seconds(m) < budget.until_closing() + grace / 2]:
        left, cores = budget.until_closing(), budget.runner.cores()
        on_a_core = sum(weights[each] for each in waiting) / cores
        wave = {
            m: _changes(problem, m, left * min(weights[m] / on_a_core, 1), further=m in learning)
            for m in waiting[:cores]
        }
        forms = (replace(m.candidate, params=m.candidate.params | own) for m, own in wave.items())
        outcomes = budget.perform([((), form) for form in forms], left + grace)
        for (each, changes), outcome in zip(wave.items(), outcomes, strict=True):
            if not outcome.error:
                share = _share(problem, each, went_further=bool(changes) and each in learning)
                fitted[each] = Refit(share, changes, outcome.pipeline)
                budget.stored += len(outcome.pipeline)
        waiting = waiting[cores:]
    return fitted


def _seconds(member: CandidateResult) -> float:
    return _COST * member.last_seconds


def _most_effort(member: CandidateResult) -> float:
    return MOST_EFFORT if can_grow(member.candidate) else 1


def _tree_multiplier(member: CandidateResult, weight: float) -> float:
    """Return the tree multiplier, which grows with the blend weight up to a weight of 0.5.

    A member trained on a sample gets no extra trees, since it needs rows more.
    """
    most = 1 if member.candidate.rows else _most_effort(member)
    return min(max(2 * weight * most, 1), most)


def _changes(
    problem: Problem, member: CandidateResult, seconds: float, *, further: bool
) -> dict[str, Value]:
    is_large = len(problem.train) > LARGE and can_grow(member.candidate)
    most = _most_effort(member) * (_LARGE_EFFORT if is_large else 1)
    effort = min(seconds / _seconds(member), most)
    return fuller(member.candidate, effort, further=further) if effort >= LEAST_EFFORT else {}


def _still_learning(problem: Problem, results: Iterable[CandidateResult]) -> set[CandidateResult]:
    """Return the boosters that can be boosted further without overfitting.

    These were cut short to save time, or are far better than the first, smallest booster.
    """
    boosters = [each for each in results if "learning_rate" in each.candidate.params]
    return {
        each
        for each in boosters
        if len(problem.train) >= _FEW_ROWS
        and (_was_cut_short(each.candidate) or each.loss < _FAR_BETTER * boosters[0].loss)
    }


def _was_cut_short(booster: Candidate) -> bool:
    rate = booster.params["learning_rate"]
    return bool(booster.rows) or (isinstance(rate, float) and rate > _HIGH_RATE)


def _share(problem: Problem, member: CandidateResult, *, went_further: bool) -> float:
    """Return the refit's share of its member's weight.

    Averaging fold models lowers variance, but the refit has seen more rows. In a split by time it
    has seen the latest rows, so it takes all the weight.
    """
    if problem.split.time:
        return 1.0
    return 0.75 if went_further and not member.candidate.rows else 0.5
