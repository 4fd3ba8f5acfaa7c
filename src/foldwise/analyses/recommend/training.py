"""The units of a run: tuning, scoring beside the most popular, and the final fit."""

from dataclasses import replace

import numpy as np
from scipy.special import bdtrc

from foldwise.analyses.base import Findings, SharedFields, outcomes_of
from foldwise.analyses.recommend.models import fit, held_out_ranks, user_scores
from foldwise.analyses.recommend.options import AUTO, MODELS, POPULAR, SEARCHED, TOP
from foldwise.analyses.recommend.problem import RecommendProblem
from foldwise.analyses.recommend.result import Baseline, RecommendResult, Trial
from foldwise.engine.notices import NO_STRUCTURE
from foldwise.engine.predictions import Array
from foldwise.engine.units import Candidate, Outcome, Runner, Unit

_TUNING, _SCORING, _FINAL = (0, 0), (0,), ()


def perform(problem: RecommendProblem, unit: Unit, candidate: Candidate) -> Outcome:
    shape, seed = problem.shape, problem.spec.seed
    if unit.fold == _FINAL:
        model = fit(problem.gathered[0], shape, seed, **candidate.params)
        return Outcome(candidate=candidate, value=model)
    training, held = problem.tuning if unit.fold == _TUNING else problem.scoring
    ranks = held_out_ranks(fit(training, shape, seed, **candidate.params), held)
    score = float(user_scores(ranks)["ndcg"].mean())
    return Outcome(candidate=candidate, value=ranks, score=score)


def train(
    problem: RecommendProblem, model: str, shared: SharedFields, runner: Runner
) -> Findings[RecommendResult]:
    [(name, given)] = MODELS[model].values(problem.spec.params).items()
    tried = [
        Candidate(model, {name: own}) for own in (SEARCHED[name] if given == AUTO else [given])
    ]
    tuning = [Unit(_TUNING, (own,)) for own in tried if tried[1:] and len(problem.tuning[1])]
    runner.expect(len(tuning) + 3)
    # A candidate that is skipped or fails has no score, and the others go on.
    scores = {unit.candidates[0].key: outcome.score for unit, [outcome] in runner.run(tuning)}
    best = max(tried, key=lambda own: scores.get(own.key) or 0)
    units = [Unit(_SCORING, (best, Candidate(POPULAR))), Unit(_FINAL, (best,))]
    ranks, popular, fitted = (outcome.value for outcome in outcomes_of(runner, units))

    pairs, users, items = problem.gathered
    gains = user_scores(ranks)["ndcg"] - user_scores(popular)["ndcg"]
    better, worse = int((gains > 0).sum()), int((gains < 0).sum())
    result = RecommendResult(
        **shared,
        **vars(_scores(ranks)),
        model=model,
        params=best.params,
        search=tuple(Trial(params=own.params, ndcg=scores[own.key]) for own in tried if scores),
        users=len(users),
        items=len(items),
        pairs=len(pairs),
        liked_pairs=int(pairs["liked"].sum()),
        scored_users=len(ranks),
        held_out="latest" if problem.spec.time else "random",
        baseline=_scores(popular),
        better=better,
        worse=worse,
        p_value=float(bdtrc(better - 1, better + worse, 0.5)),
    )
    if not result.beats_baseline:
        result = replace(result, alerts=(*result.alerts, NO_STRUCTURE.alert(result.verdict)))
    arrays = {
        "users": {"name": np.array(users, object)},
        "items": {"name": np.array(items, object), "popularity": fitted["popularity"]},
    }
    return Findings(result, arrays, fitted | {"users": users, "items": items})


def _scores(ranks: Array) -> Baseline:
    scores, users = user_scores(ranks), len(ranks)
    return Baseline(
        metrics={name: float(own.mean()) for name, own in scores.items()},
        spread={
            name: float(own.std(ddof=1) / users**0.5) if users > 1 else None
            for name, own in scores.items()
        },
        hit_rates=tuple((np.bincount(ranks, minlength=TOP + 1)[1:].cumsum() / users).tolist()),
    )
