"""What auto tries, in which order: the surest gain for the time comes first."""

import math

import numpy as np

from foldwise.engine.auto import portfolio
from foldwise.engine.auto.blend import choose_weights
from foldwise.engine.auto.boosters import FIRST_RUNG, LADDER, Rung, booster, styles
from foldwise.engine.auto.race import Finisher, Race
from foldwise.engine.auto.variations import SPACES, variation
from foldwise.engine.models.entry import LARGE
from foldwise.engine.posing.problem import Problem
from foldwise.engine.units import Candidate

MOST_MEMBERS = 24
"""Past this many, the oldest that the blend does not use is let go."""
_SHARE = 0.3
"""The most of the time left that a candidate may plan to take."""
_LEADING_SHARE = 0.5
"""The same, for one that is likely to lead."""
_CLEARLY_BETTER = 0.97
_FAR_BETTER = 0.75
_DRAWS = 60
"""How many variations are drawn, at most, to find one that is new and fits the time."""


def follow_plan(problem: Problem, race: Race) -> None:
    """Enter candidates until the time is up."""
    straight = race.enter(portfolio.linear(problem), _SHARE / 3, may_sample=True)
    first = race.enter(booster(problem, LADDER[FIRST_RUNG]), _LEADING_SHARE, may_sample=True)
    curved = race.enter(portfolio.curved(problem), _SHARE / 3)
    simplest = min(_loss(straight), _loss(curved))
    rung = _climb(problem, race, _loss(first), simplest)
    leading_style, *other_styles = styles(problem, rung)
    race.enter(portfolio.gaussian_process(problem), _LEADING_SHARE)
    race.enter(portfolio.on_log(problem, booster(problem, rung)), _LEADING_SHARE)
    for candidate in (
        portfolio.forest(problem, "extra-trees"),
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


def _loss(finisher: Finisher | None) -> float:
    return finisher.loss if finisher else math.inf


def _climb(problem: Problem, race: Race, best: float, simplest: float) -> Rung:
    """Return the best rung. Go up if trees clearly beat a line, and down if that gains nothing."""
    above, below = LADDER[FIRST_RUNG + 1 :], LADDER[:FIRST_RUNG][::-1]
    if len(problem.train) > LARGE and best < _FAR_BETTER * simplest:
        above = above[-1:]  # the top is likely to win, and needs the time
    found = LADDER[FIRST_RUNG]
    for way in (above, below) if best < _CLEARLY_BETTER * simplest else (below, above):
        for rung in way:
            reached = _loss(race.enter(booster(problem, rung), _LEADING_SHARE))
            if reached >= best:
                break
            found, best = rung, reached
        if found in way:
            break
    return found


def _tune(problem: Problem, race: Race) -> None:
    """Try variations of leaders, each drawn about as often as the blend leans on it."""
    random = np.random.default_rng(problem.spec.seed)
    while race.finishers and race.left() > 0:
        weights = choose_weights(problem, [each.predictions for each in race.finishers])
        chances = weights + 0.1 / len(weights)
        drawn = random.choice(len(weights), _DRAWS, p=chances / chances.sum())
        leaders = [race.finishers[position].candidate for position in drawn]
        if len(race.finishers) > MOST_MEMBERS:
            del race.finishers[int(weights.argmin())]
        varied = (_varied(race, leader, random) for leader in leaders if leader.model in SPACES)
        if not (candidate := next(filter(None, varied), None)):
            return
        race.run(candidate)


def _varied(race: Race, leader: Candidate, random: np.random.Generator) -> Candidate | None:
    seconds = min(0.85 * race.left(), _LEADING_SHARE * race.budget)
    sized = race.sized(variation(leader, random), seconds)
    return None if sized is None or race.has_tried(sized) else sized
