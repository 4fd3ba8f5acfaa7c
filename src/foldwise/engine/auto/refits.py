"""The members fitted again on all training rows, with more trees than the folds had time for.

A tree there costs a quarter of what it does on five folds, so that is where trees are best spent.
"""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace

from foldwise.engine.auto.blend import CandidateResult
from foldwise.engine.auto.budget import Budget
from foldwise.engine.auto.variations import can_grow, fuller
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task, Value
from foldwise.engine.units import Candidate

LEAST_EFFORT, MOST_EFFORT = 1.5, 4.0
"""How many times its trees a member may get."""
_LEAST_OF_BUDGET, _MOST_OF_BUDGET = 0.02, 0.33
"""What is kept for refits. The least guards a quick one against a late last candidate."""
_COST = 1.3
"""Of a refit with the same trees, against the last fold's."""
_BAGGING_COST = 1.1
_FEW_ROWS = 2500
_FAR_BETTER = 0.75
_HASTY_RATE = 0.22
"""A booster gets a higher learning rate only to make up for rounds that there was no time for."""
_GRACE = 0.04
"""The share of the budget by which a refit may overrun, since stopping it would waste it."""


@dataclass(frozen=True)
class Refit:
    share: float
    """How much of its member's weight it takes from the fold models."""
    changes: dict[str, Value] = field(default_factory=dict)
    """The parameters in which it differs from them."""
    pickle: bytes = b""


def reserve(problem: Problem, clock: Budget, weights: dict[CandidateResult, float]) -> float:
    """Return the seconds to keep for refits."""
    if problem.task is Task.MULTILABEL:
        return max(map(_seconds, weights), default=0)
    needs = [_seconds(each) * _deserved(each, weight) for each, weight in weights.items() if weight]
    need = max(sum(needs) / clock.runner.cores(), *needs, _LEAST_OF_BUDGET * clock.budget)
    return min(need, _MOST_OF_BUDGET * clock.budget)


def refit(
    problem: Problem, clock: Budget, weights: dict[CandidateResult, float]
) -> dict[CandidateResult, Refit]:
    """Return the refits that the time allows. They share it by weight, the heaviest first.

    `weights` has every finisher, in the order of the race.
    """
    waiting = sorted((each for each in weights if weights[each]), key=lambda each: -weights[each])
    learning, fitted = _still_learning(problem, weights), {}
    grace = _GRACE * clock.budget
    while waiting := [m for m in waiting if _seconds(m) < clock.until_closing() + grace / 2]:
        left, cores = clock.until_closing(), clock.runner.cores()
        on_a_core = sum(weights[each] for each in waiting) / cores
        wave = {
            each: _changes(each, left * min(weights[each] / on_a_core, 1), further=each in learning)
            for each in waiting[:cores]
        }
        forms = (replace(m.candidate, params=m.candidate.params | own) for m, own in wave.items())
        outcomes = clock.perform([((), form) for form in forms], left + grace)
        for (each, changes), outcome in zip(wave.items(), outcomes, strict=True):
            if not outcome.error:
                share = _share(problem, each, went_further=bool(changes) and each in learning)
                fitted[each] = Refit(share, changes, outcome.pipeline)
                clock.stored += len(outcome.pipeline)
        waiting = waiting[cores:]
    return fitted


def _seconds(member: CandidateResult) -> float:
    return _COST * member.last_seconds


def _most_effort(member: CandidateResult) -> float:
    return MOST_EFFORT if can_grow(member.candidate) else 1


def _deserved(member: CandidateResult, weight: float) -> float:
    """From half the weight up, the most effort. One on a sample lacks rows more than trees."""
    most = 1 if member.candidate.rows else _most_effort(member)
    return min(max(2 * weight * most, 1), most)


def _changes(member: CandidateResult, seconds: float, *, further: bool) -> dict[str, Value]:
    effort = min(seconds / (_BAGGING_COST * _seconds(member)), _most_effort(member))
    return fuller(member.candidate, effort, further=further) if effort >= LEAST_EFFORT else {}


def _still_learning(problem: Problem, finishers: Iterable[CandidateResult]) -> set[CandidateResult]:
    """Return the boosters that may go further than their folds did. Others would overfit.

    Those were cut short, or they are far better than the first and smallest.
    """
    boosters = [each for each in finishers if "learning_rate" in each.candidate.params]
    return {
        each
        for each in boosters
        if len(problem.train) >= _FEW_ROWS
        and (_was_cut_short(each.candidate) or each.loss < _FAR_BETTER * boosters[0].loss)
    }


def _was_cut_short(booster: Candidate) -> bool:
    rate = booster.params["learning_rate"]
    return bool(booster.rows) or (isinstance(rate, float) and rate > _HASTY_RATE)


def _share(problem: Problem, member: CandidateResult, *, went_further: bool) -> float:
    """Fold models steady each other, but a refit has seen more rows: in time order, the latest."""
    if problem.split.time:
        return 1.0
    return 0.75 if went_further and not member.candidate.rows else 0.5
