"""An auto run: race, blend, and conclude as any run does."""

from contextlib import suppress

from foldwise.engine.auto.blend import blend
from foldwise.engine.auto.race import Race
from foldwise.engine.catalogue import AUTO, DEFAULT_BUDGET
from foldwise.engine.posing.problem import Problem
from foldwise.engine.result import Member
from foldwise.engine.spec import Task
from foldwise.engine.training.conclusion import Trained, conclude
from foldwise.engine.training.fitting import averaged
from foldwise.engine.units import Candidate, Runner, Stopped, Unit
from foldwise.errors import RunError


def auto_study(problem: Problem, runner: Runner) -> Trained:
    """Return the blend of all that finished in time, or before a stop.

    Its model averages the members' fold models, so nothing is fitted again.
    """
    race = Race(problem, runner, problem.spec.budget or DEFAULT_BUDGET)
    try:
        race.run()
    except Stopped:
        if not race.finishers:
            raise
    if not race.finishers:
        cause = race.trials[0].error if race.trials else "none suits these options"
        raise RunError(f"No model could be fitted: {cause}. Try one model with train.")
    mix = blend(problem, [each.predictions for each in race.finishers])
    used = sorted(
        zip(race.finishers, mix.weights.tolist(), mix.fold_weights.T.tolist(), strict=True),
        key=lambda part: -part[1],
    )
    members = tuple(
        Member(
            model=each.candidate.model,
            params=each.candidate.params,
            rows=each.candidate.rows,
            mean=each.mean,
            weight=weight,
            fold_weights=tuple(fold_weights),
        )
        for each, weight, fold_weights in used
        if weight or any(fold_weights)
    )
    pipeline = None
    if problem.task is Task.MULTILABEL:
        with suppress(Stopped):
            [(_, (final,))] = runner.run([Unit((), (used[0][0].candidate,), keep_model=True)])
            pipeline = final.pipeline
    else:
        parts = [(p, weight) for each, weight, _ in used if weight for p in each.pipelines]
        pipeline = averaged(problem, parts)
    trials = tuple(race.trials)
    return conclude(
        problem, Candidate(AUTO), mix.predictions, pipeline, trials=trials, blend=members
    )
