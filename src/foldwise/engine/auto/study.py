"""An auto run: race, blend, and conclude as any run does."""

import pickle
from contextlib import suppress

from foldwise.engine.auto.blend import blend
from foldwise.engine.auto.plan import follow_plan
from foldwise.engine.auto.race import Finisher, Race
from foldwise.engine.catalogue import AUTO, DEFAULT_BUDGET
from foldwise.engine.posing.problem import Problem
from foldwise.engine.result import Member
from foldwise.engine.spec import Task
from foldwise.engine.training.conclusion import Trained, conclude
from foldwise.engine.training.fitting import averaged
from foldwise.engine.units import Candidate, Runner, Stopped, Unit
from foldwise.errors import RunError


def auto_study(problem: Problem, runner: Runner) -> Trained:
    """Return the blend of all that finished in time, or before a stop."""
    race = Race(problem, runner, problem.spec.budget or DEFAULT_BUDGET)
    try:
        follow_plan(problem, race)
    except Stopped:
        if not race.finishers:
            raise
    if not race.finishers:
        cause = race.trials[0].error if race.trials else "none suits these options"
        raise RunError(f"No model could be fitted: {cause}. Try one model with train.")
    mix = blend(problem, [each.predictions for each in race.finishers])
    by_fold = dict(zip(race.finishers, mix.fold_weights.T.tolist(), strict=True))
    ranked = sorted(zip(race.finishers, mix.weights.tolist(), strict=True), key=lambda p: -p[1])
    weights = {each: weight for each, weight in ranked if weight or any(by_fold[each])}
    if problem.task is Task.MULTILABEL:
        pipeline, refit_shares = _lone_model(runner, next(iter(weights)))
    else:
        pipeline, refit_shares = _averaged_model(problem, race, weights)
    members = tuple(
        Member(
            model=each.candidate.model,
            params=each.candidate.params,
            rows=each.candidate.rows,
            mean=each.mean,
            weight=weight,
            fold_weights=tuple(by_fold[each]),
            refit_share=refit_shares.get(each, 0.0),
        )
        for each, weight in weights.items()
    )
    trials = tuple(race.trials)
    return conclude(
        problem, Candidate(AUTO), mix.predictions, pipeline, trials=trials, blend=members
    )


def _lone_model(runner: Runner, best: Finisher) -> tuple[object, dict[Finisher, float]]:
    """Return the best member fitted on all training rows, and that it has all its weight."""
    with suppress(Stopped):
        [(_, (final,))] = runner.run([Unit((), (best.candidate,), keep_model=True)])
        return final.pipeline, {best: 1.0}
    return None, {}


def _averaged_model(
    problem: Problem, race: Race, weights: dict[Finisher, float]
) -> tuple[object, dict[Finisher, float]]:
    """Return the model, and the share of each member's weight that its refit has.

    Fold models steady each other, and a refit has seen more rows, so the model averages both.
    """
    refits: dict[Finisher, bytes] = {}
    with suppress(Stopped):
        refits = race.refit(weights)
    shares = dict.fromkeys(refits, 1.0 if problem.spec.time else 0.5)
    parts = [
        (packed, weight * (1 - shares.get(each, 0)) / len(each.pickles))
        for each, weight in weights.items()
        for packed in each.pickles
    ]
    parts += [(packed, weights[each] * shares[each]) for each, packed in refits.items()]
    return averaged(problem, [(_unpacked(packed), w) for packed, w in parts if w]), shares


def _unpacked(packed: bytes) -> object:
    """Return a model that is stored as the pickle it came in: a new one can take seconds."""
    model = pickle.loads(packed)
    model.__reduce_ex__ = lambda protocol: (pickle.loads, (packed,))
    return model
