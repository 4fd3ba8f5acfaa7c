"""Scores a run including the rows that --where removed by their target value.

A new row's target is unknown, so a deployed model will meet such rows too.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from foldwise.engine.fitting.pipelines import predict
from foldwise.engine.predictions import Array, Predictions
from foldwise.engine.problem.problem import Problem
from foldwise.engine.problem.rows import usable_rows
from foldwise.engine.result import Metrics
from foldwise.engine.scoring.scores import score_for
from foldwise.engine.spec import Task
from foldwise.quiet import ignoring_warnings
from foldwise.recipe.filter import parse_condition, passing
from foldwise.recipe.shaped import made_with


def target_conditions(problem: Problem) -> tuple[str, ...]:
    """Return the comparisons of --where that trim a numeric target."""
    if problem.task is not Task.REGRESSION:
        return ()
    spec, table = problem.spec, problem.table
    unknown = {*spec.target, *made_with(table, spec.target)} - set(problem.features)
    return tuple(text for text in spec.where if unknown & set(parse_condition(table, text).columns))


def score_all_rows(problem: Problem, pipeline: Any, held_out: Predictions) -> Metrics | None:
    """Return the scores of the held-out and removed rows together, or None if none was removed.

    The final model predicts the removed rows, which it never saw. They are weighted to have the
    same share as in the table, or in the scored period of a split by time.
    """
    if pipeline is None or not (trimming := target_conditions(problem)):
        return None
    spec, table = problem.spec, problem.table
    others = tuple(text for text in spec.where if text not in trimming)
    rows = _beside(problem, usable_rows(table, replace(spec, where=others))[0], held_out.row)
    passed = passing(table, trimming, "where")[rows]
    if passed.all():
        return None
    try:
        with ignoring_warnings():
            trimmed = predict(problem, pipeline, rows[~passed])
    except ValueError:  # such as a value outside the range of a feature's transform
        return None
    both = Predictions.join([held_out, trimmed])
    weight = np.ones(len(both)) if both.weight is None else both.weight.copy()
    weight[len(held_out) :] *= len(held_out) / np.count_nonzero(passed)
    return score_for(problem, replace(both, weight=weight))


def _beside(problem: Problem, rows: Array, scored: Array) -> Array:
    """Return those of the rows that come from the scored rows' file and period."""
    beside = (rows < problem.own_rows) == (scored[0] < problem.own_rows)
    if (times := problem.splitter.times) is not None:
        beside &= (times[rows] >= times[scored].min()) & (times[rows] <= times[scored].max())
    chosen: Array = rows[beside]
    return chosen
