"""Splits a model's predictions among the table's columns, by the best method that it allows."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from foldwise.engine.contributions.additive import Additive, additive_form
from foldwise.engine.contributions.background import background_rows
from foldwise.engine.contributions.coalitions import Payoff, Plan, Shares, payoff_of, plan_within
from foldwise.engine.contributions.parts import Part, cell_hashes, parts_of
from foldwise.engine.contributions.trees import nodes_reached, tree_shares, trees_of
from foldwise.engine.inspection.probing import MOST_PREDICTIONS, affordable_predictions
from foldwise.engine.prediction.predictor import is_never_negative
from foldwise.engine.predictions import Array
from foldwise.engine.problem.problem import Problem
from foldwise.engine.spec import Task
from foldwise.engine.stats.arrays import subsample
from foldwise.errors import InputError, RunError, suggest
from foldwise.quiet import ignoring_warnings

_ROWS_IN_FULL = 40
"""Many rows share as many predictions as this number of single rows may take."""
_LINKED_PREDICTIONS = 50_000_000
"""The same for an additive model, whose predictions cost next to nothing."""
_TREE_NODES = (4_000_000, 40_000_000)
"""The most nodes that exact values may visit, for one row and for all."""
_BATCH_VALUES = 2_000_000
_ROUNDING = 1e-11


@dataclass(frozen=True, eq=False)
class Contributions:
    """For each row, `base` and its `values`, one for each feature, add up to its `prediction`."""

    base: Array
    values: Array
    prediction: Array
    output: Array
    """For a classifier, the position of the class whose probability is explained."""
    floored: Array
    """Whether the prediction was raised to zero, and the values shrunk to match."""
    exact: bool
    coarse: bool
    """Whether the rows were so many that each got few samples."""


def class_position(problem: Problem, label: str | None) -> int | None:
    """Return the class to explain: the one named, the positive one, or None for the likeliest."""
    if label is None:
        return problem.positive
    if problem.classes is None:
        raise InputError("This run predicts a number, so it has no classes.", "class")
    if label not in problem.classes:
        raise InputError(f'There is no class "{label}". {suggest(label, problem.classes)}', "class")
    return problem.classes.index(label)


class Explainer:
    """Explains a model that was fitted on the rows `fitted`, by comparison with those rows."""

    def __init__(self, problem: Problem, model: Any, fitted: Array) -> None:
        self._problem, self._fitted = problem, fitted
        self._parts = list(parts_of(problem, model))
        self.background = problem.X.iloc[background_rows(problem, fitted)]
        self._players = np.arange(len(problem.features))

    @property
    def is_additive(self) -> bool:
        """Whether the time for a row grows with the features, and not with their square."""
        part, *others = self._parts
        return not others and part.owners is not None and self._additive is not None

    def keep_apart(self, features: Array) -> None:
        """Explain only these features one by one. The rest move together, and share alike."""
        self._players = np.full(len(self._players), len(features))
        self._players[features] = np.arange(len(features))

    def explain(self, frame: pd.DataFrame, position: int | None = None) -> Contributions:
        """Return the contributions to each row's value, or to its probability of a class.

        Where they are sampled, many rows get fewer samples each than a few rows do.
        """
        problem = self._problem
        position = problem.positive if position is None else position
        step = max(_BATCH_VALUES // (len(problem.features) * self._outputs), 1)
        frame = frame[list(problem.features)]
        try:
            with ignoring_warnings(), np.errstate(all="ignore"):
                found = [
                    self._chosen(*self._shares(frame.iloc[at : at + step], len(frame)), position)
                    for at in range(0, len(frame), step)
                ]
        except ValueError as error:
            cause = str(error).partition("\n")[0]
            raise RunError(f"The model cannot explain these rows: {cause}") from error
        arrays = ("base", "values", "prediction", "output", "floored")
        joined = {name: np.concatenate([getattr(each, name) for each in found]) for name in arrays}
        return Contributions(**joined, exact=found[0].exact, coarse=found[0].coarse)

    @property
    def _outputs(self) -> int:
        problem = self._problem
        return len(problem.classes) if problem.classes and problem.positive is None else 1

    def _chosen(self, shares: Shares, predicted: Array, position: int | None) -> Contributions:
        """Return one output of each row, with its values adding up to the real prediction."""
        problem, rows = self._problem, np.arange(predicted.shape[1])
        output = predicted.argmax(axis=0) if position is None else np.full(len(rows), position)
        at = output if self._outputs > 1 else np.zeros_like(output)
        base, values, prediction = shares.base[at], shares.values[at, rows], predicted[at, rows]
        if problem.task is Task.BINARY and position != problem.positive:
            base, values, prediction = 1 - base, -values, 1 - prediction
        sizes = abs(values)
        sizes[sizes < _ROUNDING * sizes.max(axis=1, keepdims=True) + 1e-14 * abs(base[:, None])] = 0
        # Some libraries add in single precision, which leaves a small remainder to share out.
        values = np.where(sizes == 0, 0.0, values)
        remainder, total = prediction - base - values.sum(axis=1), sizes.sum(axis=1)
        values += sizes * (remainder / np.where(total > 0, total, 1))[:, None]
        base = np.where(total == 0, prediction, base)
        floored = (prediction < 0) & is_never_negative(problem)
        base = np.where(floored, np.maximum(base, 0), base)
        values[floored] *= (-base / values.sum(axis=1).clip(max=-1e-300))[floored, None]
        prediction = np.where(floored, 0.0, prediction)
        return Contributions(base, values, prediction, output, floored, shares.exact, shares.coarse)

    def _shares(self, frame: pd.DataFrame, count: int) -> tuple[Shares, Array]:
        """Return the values and predictions of `frame`, which is a batch of `count` rows."""
        part, *others = self._parts
        if not others and part.owners is not None:
            nodes = nodes_reached(self._trees, len(self.background))
            if self._additive:
                prepared = part.prepare(frame)
                return self._of_terms(self._additive, prepared, count), part.predict(prepared)
            if self._trees and nodes <= min(_TREE_NODES[0], _TREE_NODES[1] / count):
                prepared = part.prepare(frame)
                found = tree_shares(part, self._trees, prepared, self._prepared_background)
                return found, part.predict(prepared)
        return self._of_mixtures(frame, count)

    @cached_property
    def _prepared_background(self) -> Any:
        return self._parts[0].prepare(self.background)

    @cached_property
    def _additive(self) -> Additive | None:
        return additive_form(self._parts[0], self._prepared_background)

    @cached_property
    def _trees(self) -> list[Any]:
        return trees_of(self._parts[0], self._prepared_background)

    @cached_property
    def _mean_terms(self) -> Array:
        """An additive model's mean terms, which are cheap enough to take from far more rows."""
        problem = self._problem
        assert self._additive is not None
        rows = subsample(self._fitted, affordable_predictions(problem) // 3)
        terms = self._additive.terms(self._parts[0].prepare(problem.X.iloc[rows]))[0]
        weight = None if problem.weight is None else problem.weight[rows]
        return np.asarray(np.average(terms, axis=0, weights=weight))

    def _of_terms(self, form: Additive, prepared: Any, count: int) -> Shares:
        terms = form.terms(prepared)
        if form.is_straight:
            mean = np.zeros(terms.shape[2]) if form.is_centred else self._mean_terms.copy()
            mean[-1] = terms[0, 0, -1]
            zero, one, base = form.link(np.array([[0, 1, mean.sum()]]))[0]
            return Shares(np.array([base]), (one - zero) * (terms - mean)[:, :, :-1], exact=True)
        background = form.terms(self._prepared_background)
        plan = self._plan(min(MOST_PREDICTIONS, _LINKED_PREDICTIONS // count) // self._outputs)

        def payoff(with_background: bool) -> Payoff:
            rows = np.concatenate([background, terms], axis=1) if with_background else terms
            return form.payoff(rows, background)

        found = self._solved(plan, payoff, terms.shape[1], count)
        # A booster's terms hold its interactions, already split on the scale of its raw score.
        return replace(found, exact=found.exact and not form.is_centred)

    def _of_mixtures(self, frame: pd.DataFrame, count: int) -> tuple[Shares, Array]:
        """Predict mixtures of each row and the background rows, which works for any model."""
        most = affordable_predictions(self._problem) // (2 + frame.shape[1] // 500)
        whole = self._plan(min(most, most * _ROWS_IN_FULL // count))
        both = pd.concat([self.background, frame], ignore_index=True)
        hashes, size = cell_hashes(both), len(self.background)
        base = values = predicted = np.zeros(1)
        for part, plan in self._shared_out(whole):
            prepared = part.prepare(both)

            def payoff(with_background: bool, part: Part = part, rows: Any = prepared) -> Payoff:
                game = part.game(rows, hashes, 0 if with_background else size)
                return payoff_of(game, self._players)

            found = self._solved(plan, payoff, len(frame), count)
            base, values = base + part.weight * found.base, values + part.weight * found.values
            predicted = predicted + part.weight * part.predict(prepared[size:])
        coarse = count > _ROWS_IN_FULL and len(whole.references) < size // 2
        values = (values / np.bincount(self._players))[:, :, self._players]
        return Shares(base, values, plan.exhaustive, coarse), predicted

    def _plan(self, predictions: int) -> Plan:
        players = int(self._players.max()) + 1
        return plan_within(predictions, players, len(self.background), self._problem.spec.seed)

    def _shared_out(self, whole: Plan) -> Iterator[tuple[Part, Plan]]:
        """Yield each part with its plan. A blend's members share the samples by their weights."""
        if len(self._parts) == 1:
            yield self._parts[0], whole
            return
        taken = 0
        for number, part in enumerate(self._parts):
            orders = max(round(part.weight * len(whole.references)), 1)
            references = (taken + np.arange(orders)) % len(self.background)
            yield part, Plan(whole.features, references, seed=whole.seed + number)
            taken += orders

    def _solved(self, plan: Plan, game: Callable[[bool], Payoff], rows: int, count: int) -> Shares:
        """Solve a game, which takes the background rows too if asked."""
        size = len(self.background)
        if count < size or np.ptp(np.bincount(plan.references, minlength=size)) == 0:
            return plan.solve(game(False), rows * self._outputs)
        # True values average zero over the background. With few samples they do not, and the same
        # error is in every row, so it is subtracted. That makes a sum of separate effects exact.
        found = plan.solve(game(True), (size + rows) * self._outputs)
        error = found.values[:, :size].mean(axis=1, keepdims=True)
        base = found.base + error.sum(axis=(1, 2))
        return Shares(base, found.values[:, size:] - error, exact=False)
