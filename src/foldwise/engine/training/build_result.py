"""Builds a result from the best candidate's predictions: scores, baseline and alerts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from foldwise.datasets.reading import Kind
from foldwise.engine.alert import Alert
from foldwise.engine.fitting.pipelines import (
    at_threshold,
    from_probabilities,
    without_threshold,
)
from foldwise.engine.models.catalogue import MODELS
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.preprocessing.pipeline import preparation_of
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.unlabelled import unlabelled_for
from foldwise.engine.result import Member, Metrics, Period, Result, Scores, SelfTraining, Trial
from foldwise.engine.score_checks import CHECKS, check_scores
from foldwise.engine.scoring.all_rows import score_all_rows
from foldwise.engine.scoring.baselines import best_baseline
from foldwise.engine.scoring.scores import summarise
from foldwise.engine.scoring.threshold import DEFAULT_THRESHOLD, apply_threshold
from foldwise.engine.spec import Round, Task, Value
from foldwise.engine.training.fit_alerts import undefined_fold_alerts
from foldwise.engine.units import Candidate


@dataclass(frozen=True, eq=False)
class Trained:
    result: Result
    predictions: Predictions
    """Out of fold."""
    pipeline: Any
    """Fitted on all training rows, or None if that is deferred or the run was stopped before it."""


def winner_of(result: Result, *, final: bool = False) -> Candidate:
    """Return a result's best candidate, or with `final`, its version for the final fit."""
    members = (
        (Candidate(m.model, m.params | (m.refit_params if final else {}), m.rows), m.weight)
        for m in result.blend
        if m.weight
    )
    entry = MODELS.get(result.model)
    today = entry.in_effect(result.task, result.chosen) if entry else {}
    # A default that has changed since the run keeps the value that it had.
    kept = {name: value for name, value in result.params.items() if today.get(name, value) != value}
    return Candidate(result.model, result.chosen | kept, blend=tuple(members))


def build_result(
    problem: Problem,
    winner: Candidate,
    predictions: Predictions,
    pipeline: Any,
    *,
    fitted: Metrics | None = None,
    deferred: bool = False,
    blend: tuple[Member, ...] = (),
    trials: tuple[Trial, ...] = (),
    rounds: tuple[Round, ...] = (),
    fold_choices: tuple[dict[str, Value], ...] = (),
    alerts: Sequence[Alert] = (),
    plain: Predictions | None = None,
) -> Trained:
    """Return the trained run, given the best candidate's out-of-fold predictions and model.

    `plain` has its predictions without self-training, if it was self-trained.
    """
    rule, naive = best_baseline(problem)
    entry = MODELS.get(winner.model)
    classes, positive = problem.classes, problem.positive
    cv = summarise(problem, predictions)
    result = Result(
        task=problem.task,
        text_features=tuple(
            name for name in problem.features if problem.table.columns[name].kind is Kind.TEXT
        ),
        task_reason=problem.task_reason,
        target=problem.spec.target,
        model=winner.model,
        rows=problem.rows,
        features=problem.features,
        left_out=problem.left_out,
        classes=classes,
        positive=None if classes is None or positive is None else classes[positive],
        validation=problem.validation.words,
        split=problem.split,
        metric=problem.metric,
        quantile=problem.quantile,
        params=entry.in_effect(problem.task, winner.params) if entry else winner.params,
        chosen=winner.params,
        threshold=DEFAULT_THRESHOLD if problem.task is Task.BINARY else None,
        search=trials,
        rounds=rounds,
        nested=bool(fold_choices),
        fold_choices=fold_choices,
        cv=cv,
        baseline=naive,
        baseline_rule=rule,
        periods=_periods(problem),
        all_rows=score_all_rows(problem, pipeline, predictions),
        not_fitted=len(problem.train) - len(problem.fitted),
        selected_by=preparation_of(problem, winner).subset_search,
        self_training=None if plain is None else _self_training(problem, cv, plain),
        fitted=fitted or {},
        deferred=deferred,
        blend=blend,
        alerts=(*alerts, *undefined_fold_alerts(problem.metric, cv), *problem.alerts),
    )
    trained = Trained(result, predictions, pipeline)
    if problem.spec.threshold:
        return with_threshold(problem, trained, problem.spec.threshold)
    return replace(trained, result=with_score_alerts(problem, result, predictions))


def _self_training(problem: Problem, cv: Scores, plain: Predictions) -> SelfTraining:
    return SelfTraining(
        unlabelled=len(unlabelled_for(problem, problem.fitted)),
        score=cv.metrics[problem.metric],
        plain=summarise(problem, plain).metrics[problem.metric],
    )


def with_threshold(problem: Problem, trained: Trained, rule: str | None) -> Trained:
    """Return the run with a new threshold rule, or with the most probable class for None.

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
    return Trained(with_score_alerts(problem, result, predictions), predictions, pipeline)


def with_score_alerts(
    problem: Problem, result: Result, out_of_fold: Predictions, test: Predictions | None = None
) -> Result:
    """Return the result with its score checks run again."""
    others = tuple(alert for alert in result.alerts if alert.code not in CHECKS)
    verdict = check_scores(problem, replace(result, alerts=others), out_of_fold, test)
    return replace(result, alerts=(*verdict, *others))


def _periods(problem: Problem) -> tuple[Period, ...]:
    """Return each fold's first and last times, or nothing if rows have no time."""
    if not problem.split.time:
        return ()
    times = problem.table.frame[problem.split.time]

    def span(rows: Array) -> tuple[str, str]:
        return _time_text(times.iloc[rows].min()), _time_text(times.iloc[rows].max())

    return tuple(
        Period(fitted=span(problem.fitted_rows((number,))), scored=span(fold.valid))
        for number, fold in enumerate(problem.folds)
    )


def _time_text(time: pd.Timestamp | float) -> str:
    if pd.isna(time):
        return "undated"
    if isinstance(time, pd.Timestamp):
        return time.strftime("%Y-%m-%d %H:%M:%S").removesuffix(":00").removesuffix(" 00:00")
    return f"{time:.15g}"
