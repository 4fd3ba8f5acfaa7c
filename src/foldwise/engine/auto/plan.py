"""The order in which auto tries candidates: the likeliest gain per second comes first."""

import math

import numpy as np

from foldwise.engine.auto import portfolio
from foldwise.engine.auto.boosters import (
    FIRST_SIZE,
    SIZES,
    BoosterSize,
    booster,
    catboost,
    like,
    on_levels,
    styles,
    with_pairs,
)
from foldwise.engine.auto.race import Race, Ranking
from foldwise.engine.auto.variations import variation
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.models.entry import LARGE
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.units import Candidate

_SHARE = 0.3
"""The largest share of the remaining time that one candidate may be planned to take."""
_LEADING_SHARE = 0.4
"""As `_SHARE`, for a candidate that is likely to be the best."""
_PAIRS_SHARE = 0.45
"""As `_SHARE`, for a booster with pair features, which must match the plain one's size."""
_CLEARLY_BETTER = 0.97
_FAR_BETTER = 0.75
_MUCH_BETTER = 0.65
_DRAWS = 60
"""How many variations are drawn, at most, to find one that is new and fits the time."""


def follow_plan(problem: Problem, race: Race) -> None:
    """Try candidates until the time is up."""
    size, best, lines_compete = _find_the_booster(problem, race)
    leading_style, *other_styles = styles(problem, size, best)
    extra_trees = portfolio.forest(problem, "extra-trees")
    regression = problem.task is Task.REGRESSION
    race.enter(portfolio.gaussian_process(problem), _LEADING_SHARE)
    race.enter(portfolio.network(problem, size) if regression else extra_trees, _LEADING_SHARE)
    smooth = portfolio.smooth_perceptron(problem)
    line = portfolio.curved(problem) or portfolio.linear(problem)
    for candidate in (
        portfolio.on_log(problem, best),
        smooth if regression else portfolio.network(problem, size),
        leading_style,
        portfolio.deep_forest(problem),
        portfolio.smooth_network(problem) if lines_compete else None,
        portfolio.on_log(problem, line) if lines_compete else None,
        *other_styles,
        extra_trees if regression else smooth,
        catboost(problem, size),
        portfolio.svm(problem),
        portfolio.forest(problem, "random-forest"),
    ):
        race.enter(candidate, _SHARE)
    _tune(problem, race)


def _find_the_booster(problem: Problem, race: Race) -> tuple[BoosterSize, Candidate, bool]:
    """Return the best booster's size, that booster, and whether linear models come near it."""
    straight = race.enter(portfolio.linear(problem), _SHARE / 3, may_sample=True)
    smallest = booster(problem, SIZES[FIRST_SIZE])
    first = race.screen(smallest, _LEADING_SHARE)
    if first and race.affords(first.candidate, _SHARE / 2):
        race.finish(first)  # gives an early stop a booster to use
    curved = race.enter(portfolio.curved(problem), _SHARE / 3)
    simplest = min(_loss(race.ranking(each)) for each in (straight, curved))
    if first and (native := on_levels(problem, first.candidate)):
        first = min(first, race.screen(native, _LEADING_SHARE, first), key=_loss)
    paired = _screen_with_pairs(problem, race, first)
    # Pairs speed up a small booster more often than they improve a large one.
    start = paired if _loss(paired) < _FAR_BETTER * _loss(first) else first
    size, best = _find_best_size(problem, race, start, simplest)
    if start is first and _loss(paired) < _loss(first):
        twin = paired if best is first else _screen_with_pairs(problem, race, best)
        best = min(best, twin, key=_loss)
    if best and not race.finish(best):
        race.enter(smallest, _LEADING_SHARE, may_sample=True)
    return size, _like(best, booster(problem, size)), _loss(best) >= _MUCH_BETTER * simplest


def _screen_with_pairs(problem: Problem, race: Race, plain: Ranking | None) -> Ranking | None:
    paired = with_pairs(problem, plain.candidate) if plain else None
    return race.screen(paired, 1) if paired and race.affords(paired, _PAIRS_SHARE) else None


def _like(ranking: Ranking | None, new: Candidate) -> Candidate:
    return like(ranking.candidate, new) if ranking else new


def _loss(ranking: Ranking | None) -> float:
    return ranking.loss if ranking else math.inf


def _find_best_size(
    problem: Problem, race: Race, best: Ranking | None, simplest: float
) -> tuple[BoosterSize, Ranking | None]:
    """Return the best booster size, and its ranking.

    Larger sizes come first if boosting clearly beats the linear models, else smaller ones.
    """
    above, below = SIZES[FIRST_SIZE + 1 :], SIZES[:FIRST_SIZE][::-1]
    if len(problem.train) > LARGE and _loss(best) < _FAR_BETTER * simplest:
        above = above[-1:]  # the largest is likely to win, so skip to it
    found = SIZES[FIRST_SIZE]
    for way in (above, below) if _loss(best) < _CLEARLY_BETTER * simplest else (below, above):
        for size in way:
            reached = race.screen(_like(best, booster(problem, size)), _LEADING_SHARE, best)
            if _loss(reached) >= _loss(best):
                break
            found, best = size, reached
        if found in way:
            break
    return found, best


def _tune(problem: Problem, race: Race) -> None:
    """Tune the finished candidates at random, each about in proportion to its blend weight."""
    random = np.random.default_rng(problem.spec.seed)
    while race.completed and race.left() > 0:
        everyone, weights = list(race.completed), np.array(list(race.completed.values()))
        losses = np.array([each.loss for each in everyone])
        chances = weights + 0.1 / len(weights) * (losses * _FAR_BETTER <= losses.min())
        drawn = random.choice(len(weights), _DRAWS, p=chances / chances.sum())
        leaders = [everyone[position].candidate for position in drawn]
        varied = (_varied(race, one, random) for one in leaders if MEMBERS[one.model].variations)
        if not (candidate := next(filter(None, varied), None)):
            return
        race.run(candidate)


def _varied(race: Race, leader: Candidate, random: np.random.Generator) -> Candidate | None:
    seconds = min(0.85 * race.left(), _LEADING_SHARE * race.total)
    sized = race.sized(variation(leader, random), seconds)
    return None if sized is None or race.has_tried(sized) else sized
