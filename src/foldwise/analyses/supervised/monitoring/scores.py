"""Comparing models on the same rows with the baseline, their original scores and each other."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import msgspec
import numpy as np

from foldwise.engine.alert import Alert, Severity, gravest_first
from foldwise.engine.metrics import METRICS
from foldwise.engine.notices import SCORE_DROP
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.result import Metrics, NewRowScores, Result
from foldwise.engine.score_checks.scores import TEST_DROP, no_better_than_baseline
from foldwise.engine.scoring.baselines import baseline
from foldwise.engine.scoring.bootstrap import middle, resampled_scores, units_of
from foldwise.engine.scoring.scores import score_for, summarise
from foldwise.engine.spec import Task
from foldwise.errors import InputError
from foldwise.runs.store.run import StoredRun
from foldwise.text import numbers

RESAMPLES = 1000


@dataclass(frozen=True, kw_only=True, eq=False)
class ScoredModel:
    """Predictions for a problem's test rows. Those that came in a file have no `run`."""

    run: StoredRun | None
    problem: Problem
    original: Result
    predictions: Predictions
    model: Any = None
    known: Array
    """The rows that the baseline learns from."""
    was_fitted: Array
    """Whether each scored row equals one that the model was fitted to."""
    seen: tuple[int, int] = (0, 0)
    """How many of the rows are in the run's training set, and how many in its test set."""
    alerts: tuple[Alert, ...] = ()

    @property
    def name(self) -> str:
        return (self.run.name or self.run.id) if self.run else self.original.model

    @cached_property
    def naive(self) -> Predictions:
        return baseline(self.problem, self.original.baseline_rule, self.known, self.problem.test)

    @cached_property
    def scores(self) -> NewRowScores:
        own, naive = (
            summarise(self.problem, r, folded=False) for r in (self.predictions, self.naive)
        )
        return NewRowScores(scores=own, baseline=naive, looks=0)

    @property
    def first_metrics(self) -> Metrics:
        """The run's own scores: on its test set if that is open, and else on its folds."""
        test = self.original.test
        return (test.scores if test else self.original.cv).metrics

    @cached_property
    def result(self) -> Result:
        """The run's result, with these rows in place of its test set."""
        problem, classes = self.problem, self.problem.classes
        return replace(
            self.original,
            test=self.scores,
            rows=replace(self.original.rows, test=len(self.predictions)),
            classes=classes,
            positive=classes[problem.positive]
            if classes and problem.positive is not None
            else None,
        )


@dataclass(frozen=True, kw_only=True)
class ScoreInterval:
    """A model's score on the rows that no model was fitted to, with 95% intervals."""

    score: float | None = None
    interval: tuple[float, float] | None = None
    difference: float | None = None
    """This model's score minus the first model's."""
    difference_interval: tuple[float, float] | None = None


@dataclass(frozen=True, kw_only=True, eq=False)
class Scoring:
    source: str
    metric: str
    models: Sequence[ScoredModel]
    standings: Sequence[ScoreInterval]
    unfitted_rows: int
    alerts: Sequence[Alert]
    notes: tuple[str, ...]

    @property
    def rows(self) -> int:
        return len(self.models[0].predictions)

    def to_dict(self) -> dict[str, Any]:
        first = self.models[0]
        scores = [
            {
                "run": one.run and one.run.id,
                "model": one.original.model,
                "classes": one.result.classes,
                "metrics": one.scores.scores.metrics,
                "confusion": one.scores.scores.confusion,
                "original": one.run and {"metrics": one.first_metrics},
                **dict(zip(("fitted", "sealed"), one.seen, strict=True)),
                **vars(standing),
            }
            for one, standing in zip(self.models, self.standings, strict=True)
        ]
        values = {
            "rows": self.rows,
            "unfitted_rows": self.unfitted_rows,
            "task": first.result.task,
            "classes": first.result.classes,
            "positive": first.result.positive,
            "metric": self.metric,
            "baseline": {"metrics": first.scores.baseline.metrics},
            "scores": scores,
            "alerts": self.alerts,
        }
        plain: dict[str, Any] = msgspec.json.decode(msgspec.json.encode(values))
        return plain


def score_models(
    source: str, models: Sequence[ScoredModel], metric: str | None, notes: tuple[str, ...]
) -> Scoring:
    """Return the models' scores, intervals and alerts. The default metric is the first's."""
    metric = _metric(models[0], metric)
    if METRICS[metric].needs_quantile and len({one.problem.quantile for one in models}) > 1:
        raise InputError(
            f"The runs do not predict the same quantile, so {metric} cannot compare them. "
            "Score each alone, or give --metric mae.",
            "metric",
        )
    unfitted = ~np.any([one.was_fitted for one in models], axis=0)
    standings = _standings(models, metric, unfitted)
    each = [
        [*_score_alerts(one, standing, metric, unfitted), *one.alerts]
        for one, standing in zip(models, standings, strict=True)
    ]
    alerts = []
    for one, own in zip(models, each, strict=True):
        for alert in own:
            shared = all(alert in others for others in each)
            named = alert if shared else replace(alert, message=f"{one.name}: {alert.message}")
            alerts += [named] * (named not in alerts)
    return Scoring(
        source=source,
        metric=metric,
        models=models,
        standings=standings,
        unfitted_rows=int(unfitted.sum()),
        alerts=gravest_first(alerts),
        notes=notes,
    )


def _metric(first: ScoredModel, asked: str | None) -> str:
    task, scores = first.problem.task, first.scores.scores.metrics
    if asked and scores.get(asked) is None:
        known = ", ".join(name for name, value in scores.items() if value is not None)
        raise InputError(f"These rows have no {asked}. Choose from: {known}.", "metric")
    metric = asked or first.original.metric
    plain = "rmse" if task is Task.REGRESSION else "accuracy"
    return plain if scores[metric] is None else metric


def _score(one: ScoredModel, rows: Predictions, metric: str) -> float | None:
    return score_for(one.problem, rows, [metric])[metric]


def _standings(models: Sequence[ScoredModel], metric: str, unfitted: Array) -> list[ScoreInterval]:
    if not unfitted.any():
        return [ScoreInterval() for _ in models]
    pairs = [(one.problem, one.predictions.take(unfitted)) for one in models]
    resampled = resampled_scores(metric, pairs, units_of(*pairs[0]), RESAMPLES)
    scores = [_score(one, rows, metric) for one, (_, rows) in zip(models, pairs, strict=True)]
    standings = []
    for at, own in enumerate(scores):
        standing = ScoreInterval(score=own, interval=middle(resampled[:, at]))
        if at and own is not None and scores[0] is not None:
            paired = middle(resampled[:, at] - resampled[:, 0])
            standing = replace(standing, difference=own - scores[0], difference_interval=paired)
        standings.append(standing)
    return standings


def _is_guessing(one: ScoredModel, metric: str, unfitted: Array) -> bool:
    """Return whether classes could be mere guesses, which beat the baseline's F1 or recall too."""
    if METRICS[metric].form not in ("per-class", "negatives"):
        return False
    pair = one.problem, one.predictions.take(unfitted)
    ends = middle(resampled_scores("mcc", [pair], units_of(*pair), RESAMPLES // 4)[:, 0])
    return ends is not None and ends[0] <= 0


def _score_alerts(
    one: ScoredModel, standing: ScoreInterval, metric: str, unfitted: Array
) -> Iterator[Alert]:
    if standing.score is None or one.original.model == "baseline":
        return
    loss, label = METRICS[metric].loss, METRICS[metric].label
    now = f"{label} {numbers.score(standing.score)}"
    ends = [loss(end) for end in standing.interval or (standing.score,)]
    naive = _score(one, one.naive.take(unfitted), metric)
    if naive is not None and (max(ends) >= loss(naive) or _is_guessing(one, metric, unfitted)):
        clearly = loss(standing.score) >= loss(naive)
        yield no_better_than_baseline.alert(
            f"{'No' if clearly else 'Not clearly'} better than the baseline: {now} against "
            f"{numbers.score(naive)}.",
            severity=None if clearly else Severity.WARNING,
        )
    first, cv = one.first_metrics.get(metric), one.original.cv
    first_naive = one.original.baseline.metrics.get(metric)
    if first is None or standing.interval is None:
        return
    # The first score has an error too: that of one fold for a test set, or of the folds' mean.
    folds = 1 if one.original.test else max(len(cv.folds), 1)
    error = 2 * (cv.spread.get(metric) or 0) / math.sqrt(folds)
    by_chance = math.hypot(loss(standing.score) - min(ends), error)
    lead = 0 if first_naive is None else loss(first_naive) - loss(first)
    if loss(standing.score) - loss(first) > max(by_chance, TEST_DROP * lead):
        yield SCORE_DROP.alert(f"The score has dropped: {now}, from {numbers.score(first)}.")
