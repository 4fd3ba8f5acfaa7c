"""Weights for a blend, chosen greedily on out-of-fold predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.engine.fitting.pipelines import from_probabilities, from_values
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly
from foldwise.engine.units import Candidate

ROUNDS = 20
"""How often a member is picked, with replacement. Each pick is worth the same weight."""
_CHOOSING_ROWS = 20_000
_STEADY_ROWS = 1000
"""On more rows luck counts for less, and the loss comes ever nearer to squared error."""


@dataclass(frozen=True, eq=False)
class CandidateResult:
    """A candidate that has been fitted on every fold."""

    candidate: Candidate
    predictions: Predictions
    pickles: list[bytes]
    """Its fold models."""
    mean: float | None
    loss: float
    last_seconds: float
    """The time of its last fold, which in time order is the largest."""


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Array
    """For the final model."""
    fold_weights: Array
    """A row a fold, each chosen on the other folds."""
    predictions: Predictions
    """Each fold blended by its own weights, which never saw it."""


def choose_weights(problem: Problem, members: Sequence[Predictions]) -> Array:
    """Return the members' weights, chosen on all of their predictions."""
    return _Chooser(problem, members).weights(np.ones(len(members[0]), dtype=bool))


def loss(problem: Problem, member: Predictions) -> float:
    """Return the loss of one member alone."""
    return float(np.average(_loss(problem, _evidence(member)).mean(axis=1), weights=member.weight))


def blend(problem: Problem, members: Sequence[Predictions]) -> Blend:
    """Return the blend of members that predicted the same rows in the same order."""
    chooser, first = _Chooser(problem, members), members[0]
    mixed = np.zeros_like(_answers(first))
    fold_weights = []
    for fold in np.unique(first.fold):
        own = first.fold == fold
        weights = chooser.weights(~np.isin(first.row, first.row[own]))
        mixed[own] = sum(w * _answers(m)[own] for w, m in zip(weights, members, strict=True) if w)
        fold_weights.append(weights)
    if problem.task is Task.REGRESSION:
        answers = from_values(mixed)
    else:
        answers = from_probabilities(problem, mixed, problem.target.labels)
    predictions = replace(first, predicted=answers.predicted, probability=answers.probability)
    # The folds' mean is steadier than one choice on all rows, but a lone member has no mean.
    alone = problem.task is Task.MULTILABEL
    final = choose_weights(problem, members) if alone else np.mean(fold_weights, axis=0).round(6)
    return Blend(final, np.array(fold_weights), predictions)


def _answers(member: Predictions) -> Array:
    return member.predicted if member.probability is None else member.probability


def _evidence(member: Predictions) -> Array:
    """Return each row's error, or the probability given to the truth: both blend linearly."""
    if member.probability is None:
        return (member.predicted - member.actual)[:, None]
    return member.probability_of_truth()


def _loss(problem: Problem, evidence: Array) -> Array:
    """Return log loss or squared error, which tell more per row than ranks or labels do."""
    if problem.task is not Task.REGRESSION:
        return -np.log(np.maximum(evidence, 1e-15))
    return np.abs(evidence) if problem.metric == "mae" else evidence**2


def _measure(problem: Problem, evidence: Array, weight: Array | None) -> Callable[[Array], Array]:
    """Return what gives the loss of each of several blends of this evidence."""

    def mean(values: Array) -> Array:
        return np.asarray(np.average(values.mean(axis=2), axis=1, weights=weight))

    if problem.task is not Task.REGRESSION or problem.metric == "mae":
        return lambda blends: mean(_loss(problem, blends))
    # A few wild rows would choose the weights by luck, so past a bend an error counts in a line,
    # as in Huber's loss. The bias counts in full, or a skewed target would be underestimated.
    bend = np.sqrt(mean(evidence**2).min() * max(evidence.shape[1] / _STEADY_ROWS, 1))

    def robust(errors: Array) -> Array:
        bias = mean(errors)
        spread = np.abs(errors - bias[:, None, None])
        within = np.minimum(spread, bend)
        return np.asarray(mean(within * (2 * spread - within)) + bias**2)

    return robust


class _Chooser:
    def __init__(self, problem: Problem, members: Sequence[Predictions]) -> None:
        self._problem = problem
        self._sample = evenly(np.arange(len(members[0])), _CHOOSING_ROWS)
        sampled = [member.take(self._sample) for member in members]
        self._evidence = np.stack([_evidence(member) for member in sampled])
        self._weight = sampled[0].weight

    def weights(self, allowed: Array) -> Array:
        allowed = allowed[self._sample]
        evidence = self._evidence[:, allowed]
        weight = None if self._weight is None else self._weight[allowed]
        measure = _measure(self._problem, evidence, weight)
        picks, total = np.zeros(len(evidence)), np.zeros(evidence.shape[1:])
        # No library class averages multilabel models, so there the best one stands alone.
        rounds = 1 if self._problem.task is Task.MULTILABEL else ROUNDS
        for count in range(1, rounds + 1):
            best = int(measure((total + evidence) / count).argmin())
            picks[best] += 1
            total += evidence[best]
        return picks / rounds
