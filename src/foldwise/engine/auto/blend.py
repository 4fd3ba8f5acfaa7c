"""Weights for a blend, chosen greedily on out-of-fold predictions."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from foldwise.engine.fitting.pipelines import from_probabilities, from_values
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import evenly_spaced
from foldwise.engine.units import Candidate

ROUNDS = 20
"""How many times a member is picked, with replacement. Each pick adds equal weight."""
_CHOOSING_ROWS = 20_000
_STEADY_ROWS = 1000
"""Past this many rows, the robust loss moves towards plain squared error."""


@dataclass(frozen=True, eq=False)
class CandidateResult:
    """A candidate that has been fitted on every fold."""

    candidate: Candidate
    predictions: Predictions
    pickles: list[bytes]
    """The pickled model of each fold."""
    mean: float | None
    loss: float
    last_seconds: float
    """The time of its last fold, which is the largest fold in a split by time."""


@dataclass(frozen=True, eq=False)
class Blend:
    weights: Array
    """The members' weights in the final model."""
    fold_weights: Array
    """One row of weights for each fold, chosen on the other folds."""
    predictions: Predictions
    """Out-of-fold predictions, each fold blended with its own `fold_weights`."""


def choose_weights(problem: Problem, members: Sequence[Predictions]) -> Array:
    """Return the members' weights, chosen on all of their predictions."""
    return _Chooser(problem, members).weights(np.ones(len(members[0]), dtype=bool))


def loss(problem: Problem, member: Predictions) -> float:
    """Return the loss of one member alone."""
    return float(np.average(_loss(problem, _row_terms(member)).mean(axis=1), weights=member.weight))


def blend(problem: Problem, members: Sequence[Predictions]) -> Blend:
    """Return the blend of members that predicted the same rows in the same order."""
    chooser, first = _Chooser(problem, members), members[0]
    mixed = np.zeros_like(_outputs(first))
    fold_weights = []
    for fold in np.unique(first.fold):
        own = first.fold == fold
        weights = chooser.weights(~np.isin(first.row, first.row[own]))
        mixed[own] = sum(w * _outputs(m)[own] for w, m in zip(weights, members, strict=True) if w)
        fold_weights.append(weights)
    if problem.task is Task.REGRESSION:
        output = from_values(mixed)
    else:
        output = from_probabilities(problem, mixed, problem.target.labels)
    predictions = replace(first, predicted=output.predicted, probability=output.probability)
    # The mean of the fold weights is more stable, but multilabel must pick a single member.
    alone = problem.task is Task.MULTILABEL
    final = choose_weights(problem, members) if alone else np.mean(fold_weights, axis=0).round(6)
    return Blend(final, np.array(fold_weights), predictions)


def _outputs(member: Predictions) -> Array:
    return member.predicted if member.probability is None else member.probability


def _row_terms(member: Predictions) -> Array:
    """Return each row's error, or its true class's probability. Both are linear in the weights."""
    if member.probability is None:
        return (member.predicted - member.actual)[:, None]
    return member.probability_of_truth()


def _loss(problem: Problem, terms: Array) -> Array:
    """Return each row's log loss or regression error, which are less noisy than ranks or labels."""
    if problem.task is not Task.REGRESSION:
        return -np.log(np.maximum(terms, 1e-15))
    return np.abs(terms) if problem.metric == "mae" else terms**2


def _measure(problem: Problem, terms: Array, weight: Array | None) -> Callable[[Array], Array]:
    """Return a function that gives the mean loss of each of several blends."""

    def mean(values: Array) -> Array:
        return np.asarray(np.average(values.mean(axis=2), axis=1, weights=weight))

    if problem.task is not Task.REGRESSION or problem.metric == "mae":
        return lambda blends: mean(_loss(problem, blends))
    # As in Huber's loss, large errors count linearly, so that outliers do not decide the weights.
    # The bias is still squared, or a skewed target would be underestimated.
    bend = np.sqrt(mean(terms**2).min() * max(terms.shape[1] / _STEADY_ROWS, 1))

    def robust(errors: Array) -> Array:
        bias = mean(errors)
        spread = np.abs(errors - bias[:, None, None])
        within = np.minimum(spread, bend)
        return np.asarray(mean(within * (2 * spread - within)) + bias**2)

    return robust


class _Chooser:
    def __init__(self, problem: Problem, members: Sequence[Predictions]) -> None:
        self._problem = problem
        self._sample = evenly_spaced(np.arange(len(members[0])), _CHOOSING_ROWS)
        sampled = [member.take(self._sample) for member in members]
        self._row_terms = np.stack([_row_terms(member) for member in sampled])
        self._weight = sampled[0].weight

    def weights(self, allowed: Array) -> Array:
        allowed = allowed[self._sample]
        terms = self._row_terms[:, allowed]
        weight = None if self._weight is None else self._weight[allowed]
        measure = _measure(self._problem, terms, weight)
        picks, total = np.zeros(len(terms)), np.zeros(terms.shape[1:])
        # scikit-learn cannot average multilabel models, so only the best one is picked.
        rounds = 1 if self._problem.task is Task.MULTILABEL else ROUNDS
        for count in range(1, rounds + 1):
            best = int(measure((total + terms) / count).argmin())
            picks[best] += 1
            total += terms[best]
        return picks / rounds
