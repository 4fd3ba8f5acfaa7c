"""An auto run: try candidates, blend them, and build the usual result."""

import pickle
from contextlib import suppress

from foldwise.engine.auto.blend import CandidateResult, blend
from foldwise.engine.auto.budget import Budget
from foldwise.engine.auto.plan import follow_plan
from foldwise.engine.auto.race import Race
from foldwise.engine.auto.refits import Refit, refit
from foldwise.engine.fitting.pipelines import averaged
from foldwise.engine.models.catalogue import AUTO, DEFAULT_BUDGET, MODELS
from foldwise.engine.notices import LIBRARY_MISSING
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Member
from foldwise.engine.spec import Task
from foldwise.engine.training.build_result import Trained, build_result
from foldwise.engine.units import Candidate, Runner, Stopped, Unit
from foldwise.errors import RunError

_NONE = Refit(share=0.0)


def train_auto(problem: Problem, runner: Runner) -> Trained:
    """Return the blend of the candidates that finished within the budget or before a stop."""
    budget = Budget(problem, runner, problem.spec.budget or DEFAULT_BUDGET)
    race = Race(problem, budget)
    try:
        follow_plan(problem, race)
    except Stopped:
        if not race.completed:
            raise
    if not race.completed:
        cause = race.trials[0].error if race.trials else "none suits these options"
        raise RunError(f"No model could be fitted: {cause}. Try one model with train.")
    mix = blend(problem, [each.predictions for each in race.completed])
    by_fold = dict(zip(race.completed, mix.fold_weights.T.tolist(), strict=True))
    everyone = dict(zip(race.completed, mix.weights.tolist(), strict=True))
    ranked = sorted(everyone.items(), key=lambda pair: -pair[1])
    weights = {each: weight for each, weight in ranked if weight or any(by_fold[each])}
    if problem.task is Task.MULTILABEL:
        pipeline, refits = _lone_model(runner, next(iter(weights)))
    else:
        pipeline, refits = _averaged_model(problem, budget, everyone)
    members = tuple(
        Member(
            model=each.candidate.model,
            params=each.candidate.params,
            rows=each.candidate.rows,
            mean=each.mean,
            weight=weight,
            fold_weights=tuple(by_fold[each]),
            refit_share=refits.get(each, _NONE).share,
            refit_params=refits.get(each, _NONE).changes,
        )
        for each, weight in weights.items()
    )
    trials = tuple(race.trials)
    alerts = []
    if failure := MODELS["lightgbm"].load_failure():
        alerts.append(LIBRARY_MISSING.alert(f"{failure} auto used slower boosters in its place."))
    return build_result(
        problem,
        Candidate(AUTO),
        mix.predictions,
        pipeline,
        trials=trials,
        blend=members,
        alerts=tuple(alerts),
    )


def _lone_model(
    runner: Runner, best: CandidateResult
) -> tuple[object, dict[CandidateResult, Refit]]:
    """Return the best member fitted on all training rows, unless the run is stopped."""
    with suppress(Stopped):
        [(_, (final,))] = runner.run([Unit((), (best.candidate,), keep_model=True)])
        return final.pipeline, {best: Refit(share=1.0)}
    return None, {}


def _averaged_model(
    problem: Problem, budget: Budget, weights: dict[CandidateResult, float]
) -> tuple[object, dict[CandidateResult, Refit]]:
    """Return the weighted mean of the members' fold models and refits, and those refits."""
    refits: dict[CandidateResult, Refit] = {}
    with suppress(Stopped):
        refits = refit(problem, budget, weights)
    parts = [
        (packed, weight * (1 - refits.get(each, _NONE).share) / len(each.pickles))
        for each, weight in weights.items()
        for packed in each.pickles
    ]
    parts += [(again.pickle, weights[each] * again.share) for each, again in refits.items()]
    return averaged(problem, [(_unpacked(packed), w) for packed, w in parts if w]), refits


def _unpacked(packed: bytes) -> object:
    """Load a model that reuses its original pickle when saved, since pickling is slow."""
    model = pickle.loads(packed)
    model.__reduce_ex__ = lambda protocol: (pickle.loads, (packed,))
    return model
