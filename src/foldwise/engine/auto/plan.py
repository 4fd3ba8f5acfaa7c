"""What auto tries, in which order: the surest gain for the time comes first."""

import math

import numpy as np

from foldwise.engine.auto import portfolio
from foldwise.engine.auto.boosters import FIRST_RUNG, LADDER, Rung, booster, styles, with_pairs
from foldwise.engine.auto.race import Race, Ranking
from foldwise.engine.auto.variations import variation
from foldwise.engine.models.catalogue import MEMBERS
from foldwise.engine.models.entry import LARGE
from foldwise.engine.preprocessing.pair_features import PAIRS
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Value
from foldwise.engine.units import Candidate

_SHARE = 0.3
"""The most of the time left that a candidate may plan to take."""
_LEADING_SHARE = 0.4
"""The same, for one that is likely to lead."""
_PAIRS_SHARE = 0.45
"""The same, for a booster with pairs. It is not made quicker, since it is held against its twin."""
_CLEARLY_BETTER = 0.97
_FAR_BETTER = 0.75
_DRAWS = 60
"""How many variations are drawn, at most, to find one that is new and fits the time."""


def follow_plan(problem: Problem, race: Race) -> None:
    """Enter candidates until the time is up."""
    rung, pairs = _find_the_booster(problem, race)
    leading_style, *other_styles = styles(problem, rung, pairs)
    race.enter(portfolio.gaussian_process(problem), _LEADING_SHARE)
    race.enter(portfolio.on_log(problem, booster(problem, rung, **pairs)), _LEADING_SHARE)
    race.enter(portfolio.forest(problem, "extra-trees"), _LEADING_SHARE)
    for candidate in (
        portfolio.perceptron(problem),
        leading_style,
        portfolio.smooth_perceptron(problem),
        portfolio.on_log(problem, portfolio.curved(problem) or portfolio.linear(problem)),
        portfolio.deep_forest(problem),
        *other_styles,
        portfolio.svm(problem),
        portfolio.forest(problem, "random-forest"),
    ):
        race.enter(candidate, _SHARE)
    _tune(problem, race)


def _find_the_booster(problem: Problem, race: Race) -> tuple[Rung, dict[str, Value]]:
    """Enter the linear models and the best booster. Return its rung, and any pairs of it."""
    straight = race.enter(portfolio.linear(problem), _SHARE / 3, may_sample=True)
    smallest = booster(problem, LADDER[FIRST_RUNG])
    first = race.scout(smallest, _LEADING_SHARE)
    if first and race.affords(first.candidate, _SHARE / 2):
        race.finish(first)  # for a user who stops early
    curved = race.enter(portfolio.curved(problem), _SHARE / 3)
    simplest = min(_loss(race.standing(each)) for each in (straight, curved))
    paired = _scout_with_pairs(problem, race, first)
    # Pairs speed up a small booster more often than they improve a large one.
    start = paired if _loss(paired) < _FAR_BETTER * _loss(first) else first
    rung, best = _climb(problem, race, start, simplest)
    if start is first and _loss(paired) < _loss(first):
        twin = paired if best is first else _scout_with_pairs(problem, race, best)
        best = min(best, twin, key=_loss)
    if best and not race.finish(best):
        race.enter(smallest, _LEADING_SHARE, may_sample=True)
    return rung, _pairs_of(best)


def _scout_with_pairs(problem: Problem, race: Race, plain: Ranking | None) -> Ranking | None:
    paired = with_pairs(problem, plain.candidate) if plain else None
    return race.scout(paired, 1) if paired and race.affords(paired, _PAIRS_SHARE) else None


def _pairs_of(standing: Ranking | None) -> dict[str, Value]:
    params = standing.candidate.params if standing else {}
    return {PAIRS: params[PAIRS]} if PAIRS in params else {}


def _loss(standing: Ranking | None) -> float:
    return standing.loss if standing else math.inf


def _climb(
    problem: Problem, race: Race, best: Ranking | None, simplest: float
) -> tuple[Rung, Ranking | None]:
    """Return the best rung. Go up if trees clearly beat a line, and down if that gains nothing."""
    above, below = LADDER[FIRST_RUNG + 1 :], LADDER[:FIRST_RUNG][::-1]
    if len(problem.train) > LARGE and _loss(best) < _FAR_BETTER * simplest:
        above = above[-1:]  # the top is likely to win, and needs the time
    found = LADDER[FIRST_RUNG]
    for way in (above, below) if _loss(best) < _CLEARLY_BETTER * simplest else (below, above):
        for rung in way:
            reached = race.scout(booster(problem, rung, **_pairs_of(best)), _LEADING_SHARE, best)
            if _loss(reached) >= _loss(best):
                break
            found, best = rung, reached
        if found in way:
            break
    return found, best


def _tune(problem: Problem, race: Race) -> None:
    """Try variations of leaders, each drawn about as often as the blend leans on it."""
    random = np.random.default_rng(problem.spec.seed)
    while race.finishers and race.left() > 0:
        everyone, weights = list(race.finishers), np.array(list(race.finishers.values()))
        losses = np.array([each.loss for each in everyone])
        chances = weights + 0.1 / len(weights) * (losses * _FAR_BETTER <= losses.min())
        drawn = random.choice(len(weights), _DRAWS, p=chances / chances.sum())
        leaders = [everyone[position].candidate for position in drawn]
        varied = (_varied(race, one, random) for one in leaders if MEMBERS[one.model].variations)
        if not (candidate := next(filter(None, varied), None)):
            return
        race.run(candidate)


def _varied(race: Race, leader: Candidate, random: np.random.Generator) -> Candidate | None:
    seconds = min(0.85 * race.left(), _LEADING_SHARE * race.budget)
    sized = race.sized(variation(leader, random), seconds)
    return None if sized is None or race.has_tried(sized) else sized
