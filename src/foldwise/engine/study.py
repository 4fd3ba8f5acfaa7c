"""A whole run: search on the folds, score the winner beside the baseline, and fit it."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from foldwise.engine.alert import Alert
from foldwise.engine.catalogue import MODELS
from foldwise.engine.contest import Contest, joined
from foldwise.engine.fit_alerts import failure_alerts, warning_alerts
from foldwise.engine.fitting import at_threshold, baseline, from_probabilities, without_threshold
from foldwise.engine.predictions import Predictions
from foldwise.engine.problem import Problem
from foldwise.engine.result import Metrics, Result, Trial
from foldwise.engine.scoring import score, summarise
from foldwise.engine.search import Search, plan_search
from foldwise.engine.spec import Task
from foldwise.engine.threshold import DEFAULT_THRESHOLD, apply_threshold
from foldwise.engine.units import Candidate, Outcome, Runner, Stopped, Unit
from foldwise.engine.verdict import CHECKS, judge
from foldwise.errors import RunError


@dataclass(frozen=True, eq=False)
class Trained:
    result: Result
    predictions: Predictions
    """Out of fold."""
    pipeline: Any
    """Fitted on all training rows, or None if the run was stopped before that."""


def study(problem: Problem, runner: Runner) -> Trained:
    """Return the trained winner; after a stop, the best so far.

    Raises `Stopped` if no candidate had finished by then, and `RunError` if all of them fail.
    """
    search = plan_search(problem)
    runner.expect(search.fits(problem))
    contest = Contest(problem, search)
    nested: list[Outcome] = []
    final = None
    try:
        contest.run(runner)
        winner = _winner(contest)
        if problem.spec.nested and search.size > 1:
            nested = _nested(problem, search, runner)
        [final] = _outcomes(runner, [Unit((), (winner,), keep_model=True)])
    except Stopped:
        if not contest.best:
            raise
    trials = contest.trials() if search.space else ()
    raised = [text for each in (*contest.best, final) if each for text in each.warnings]
    return conclude(
        problem,
        _winner(contest),
        joined(nested or contest.best),
        final,
        trials=trials,
        nested=bool(nested),
        alerts=(*failure_alerts(trials), *warning_alerts(raised)),
    )


def winner_of(result: Result) -> Candidate:
    """Return the candidate that a result's model was fitted from."""
    return Candidate(result.model, result.chosen)


def conclude(
    problem: Problem,
    winner: Candidate,
    predictions: Predictions,
    final: Outcome | None,
    *,
    trials: tuple[Trial, ...] = (),
    nested: bool = False,
    alerts: Sequence[Alert] = (),
) -> Trained:
    """Return the run that a winner's out-of-fold predictions and final fit amount to."""
    guesses = [baseline(problem, f.train, f.valid, i) for i, f in enumerate(problem.folds)]
    entry = MODELS.get(winner.model)
    classes, positive = problem.classes, problem.positive
    result = Result(
        task=problem.task,
        task_reason=problem.task_reason,
        target=problem.spec.target,
        model=winner.model,
        rows=problem.rows,
        features=problem.features,
        left_out=problem.left_out,
        classes=classes,
        positive=None if classes is None or positive is None else classes[positive],
        validation=problem.validation.words,
        metric=problem.metric,
        params=entry.in_effect(problem.task, winner.params) if entry else winner.params,
        chosen=winner.params,
        threshold=DEFAULT_THRESHOLD if problem.task is Task.BINARY else None,
        search=trials,
        nested=nested,
        cv=summarise(problem, predictions),
        baseline=summarise(problem, Predictions.join(guesses)),
        fitted=_fitted(problem, final) if final else {},
        alerts=(*alerts, *problem.alerts),
    )
    trained = Trained(result, predictions, final.pipeline if final else None)
    if problem.spec.threshold:
        return with_threshold(problem, trained, problem.spec.threshold)
    return replace(trained, result=judged(problem, result, predictions))


def with_threshold(problem: Problem, trained: Trained, rule: str | None) -> Trained:
    """Return the run labelled by a rule, or by the likelier class if that is None.

    The test scores would no longer hold, so the test set is sealed again.
    """
    predictions, pipeline = trained.predictions, without_threshold(trained.pipeline)
    if rule is None:
        likelier = from_probabilities(problem, predictions.probability, problem.target.labels)
        predictions = replace(predictions, predicted=likelier.predicted)
        threshold = DEFAULT_THRESHOLD
    else:
        predictions, threshold = apply_threshold(problem, predictions, rule)
        pipeline = None if pipeline is None else at_threshold(problem, pipeline, threshold)
    cv = summarise(problem, predictions)
    result = replace(trained.result, threshold=threshold, cv=cv, test=None)
    return Trained(judged(problem, result, predictions), predictions, pipeline)


def judged(
    problem: Problem, result: Result, out_of_fold: Predictions, test: Predictions | None = None
) -> Result:
    """Return the result with the verdict on its scores in place of any earlier one."""
    others = tuple(alert for alert in result.alerts if alert.code not in CHECKS)
    verdict = judge(problem, replace(result, alerts=others), out_of_fold, test)
    return replace(result, alerts=(*verdict, *others))


def _winner(contest: Contest) -> Candidate:
    if contest.best:
        return contest.best[0].candidate
    first, *others = contest.trials()
    what = f"All {len(others) + 1} candidates failed, the first" if others else "The model failed"
    cause = str(first.error).rstrip(".")
    raise RunError(f"{what} on {cause}. Change its parameters or preparation, or the model.")


def _nested(problem: Problem, search: Search, runner: Runner) -> list[Outcome]:
    """Return each fold's outcome for the candidate that won without seeing that fold."""
    units = []
    for fold in range(len(problem.folds)):
        contest = Contest(problem, search, inside=fold)
        contest.run(runner)
        units.append(Unit((fold,), (_winner(contest),)))
    return _outcomes(runner, units)


def _outcomes(runner: Runner, units: Iterable[Unit]) -> list[Outcome]:
    """Return the outcomes of one-candidate units that must not fail, by fold."""
    finished = sorted(runner.run(list(units)), key=lambda done: done[0].fold)
    for unit, (outcome,) in finished:
        if outcome.error:
            where = f"fold {unit.fold[0] + 1}" if unit.fold else "all training rows"
            raise RunError(f"The chosen model failed on {where}: {outcome.error}")
    return [outcome for _, (outcome,) in finished]


def _fitted(problem: Problem, final: Outcome) -> Metrics:
    assert final.predictions is not None
    metrics = score(problem.task, final.predictions, problem.positive)
    if problem.task is Task.REGRESSION:
        model, rows, r2 = final.pipeline[-1], len(final.predictions), metrics["r2"]
        terms = getattr(model, "rank_", np.count_nonzero(getattr(model, "coef_", ())))
        known = r2 is not None and 0 < terms < rows - 1
        adjusted = 1 - (1 - (r2 or 0)) * (rows - 1) / (rows - terms - 1) if known else None
        metrics["adjusted_r2"] = None if adjusted is None else float(adjusted)
    return metrics
